// Builds the tree of calls that lead to the sites.
//
// Nodes are numbers, in preorder, and 0 is the root. The nodes below n are those before end[n],
// and its sites are those from firstSite[n] to before endSite[n]. Any total over a node is then
// the difference of two running sums, which keeps millions of nodes small and quick.
const ROOT_LABEL = { name: "all sites", origin: "", kind: "root" };

class CallTree {
  constructor(data) {
    this.data = data;
    let count = 1;
    data.visitStacks((site, stack, shared) => void (count += stack.length - shared));
    for (const field of ["label", "parent", "depth", "end", "firstSite", "endSite"])
      this[field] = new Int32Array(count);
    this.nodeOfSite = new Int32Array(data.length);
    this.#link();
  }

  #link() {
    const { data } = this;
    let count = 1;
    let open = 0;
    const closeTo = (depth, site) => {
      for (; this.depth[open] > depth; open = this.parent[open]) {
        this.end[open] = count;
        this.endSite[open] = site;
      }
    };
    data.visitStacks((site, stack, shared) => {
      closeTo(shared, site);
      for (let level = shared; level < stack.length; level++, open = count++) {
        this.label[count] = data.frames[stack[level]].label;
        this.parent[count] = open;
        this.depth[count] = level + 1;
        this.firstSite[count] = site;
      }
      this.nodeOfSite[site] = open;
    });
    closeTo(0, data.length);
    this.end[0] = count;
    this.endSite[0] = data.length;
  }

  // Sums `weigh(site)`: `before(node)` over all earlier sites, and `of(node)` over the node's.
  summed(weigh) {
    const sums = new Float64Array(this.data.length + 1);
    for (let site = 0; site < this.data.length; site++) sums[site + 1] = sums[site] + weigh(site);
    return {
      before: (node) => sums[this.firstSite[node]],
      of: (node) => sums[this.endSite[node]] - sums[this.firstSite[node]],
    };
  }

  describe(node) {
    return node ? this.data.labels[this.label[node]] : ROOT_LABEL;
  }

  childrenOf(node) {
    const children = [];
    for (let child = node + 1; child < this.end[node]; child = this.end[child])
      children.push(child);
    return children;
  }

  // A node's name in an address. Unlike its number, it holds in the report of another run too.
  nameOf(node) {
    return `${this.data.ids[this.firstSite[node]]}.${this.depth[node]}`;
  }

  // The node of "SITE.DEPTH"; the root if there is no such site.
  named(name) {
    const [id, depth] = name.split(".");
    return this.#above(this.data.ids.indexOf(id), Number(depth));
  }

  // The node of the function that the site is listed under.
  placeOf(site) {
    return this.#above(site, this.data.stackOf(site).lastIndexOf(this.data.charged[site]) + 1);
  }

  #above(site, depth) {
    let node = this.nodeOfSite[site] ?? 0;
    while (node && this.depth[node] > depth) node = this.parent[node];
    return node;
  }
}
