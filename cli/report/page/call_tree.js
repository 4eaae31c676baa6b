// Builds the call tree from the page's data.
//
// `labels` lists [name, module or file, kind]. `sites` is sorted by call path, and each is
// [id, hits, bytes, injections, outcome, place, shared, label...]: its path is the first `shared`
// levels of the path before it, then the labels. `outcome` and `place` are indexes into `outcomes`
// and `places`.
const [ID, HITS, BYTES, INJECTIONS, OUTCOME, PLACE, SHARED, PATH] = [0, 1, 2, 3, 4, 5, 6, 7];

const MEASURES = {
  hits: (site) => site[HITS],
  bytes: (site) => site[BYTES],
  sites: () => 1,
  injections: (site) => site[INJECTIONS],
};

// Nodes are numbers, in preorder, and 0 is the root. The nodes below n are those before end[n],
// and its sites are those from firstSite[n] to before endSite[n]. Any total over a node is then
// the difference of two running sums, which keeps millions of nodes small and quick.
class CallTree {
  constructor({ labels, sites, outcomes }) {
    Object.assign(this, { labels, sites });
    const count = sites.reduce((sum, site) => sum + site.length - PATH, 1);
    for (const field of ["label", "parent", "depth", "end", "firstSite", "endSite"])
      this[field] = new Int32Array(count);
    this.nodeOfSite = new Int32Array(sites.length);
    this.#link();
    this.failed = this.summed((site) => outcomes[site[OUTCOME]] === "failed");
    this.stressedSites = this.summed((site) => site[INJECTIONS] > 0);
    this.hits = this.summed(MEASURES.hits);
    this.bytes = this.summed(MEASURES.bytes);
  }

  #link() {
    let count = 1;
    let open = 0;
    const closeTo = (depth, siteIndex) => {
      for (; this.depth[open] > depth; open = this.parent[open]) {
        this.end[open] = count;
        this.endSite[open] = siteIndex;
      }
    };
    this.sites.forEach((site, index) => {
      closeTo(site[SHARED], index);
      for (let at = PATH; at < site.length; at++, open = count++) {
        this.label[count] = site[at];
        this.parent[count] = open;
        this.depth[count] = this.depth[open] + 1;
        this.firstSite[count] = index;
      }
      this.nodeOfSite[index] = open;
    });
    closeTo(0, this.sites.length);
    this.end[0] = count;
    this.endSite[0] = this.sites.length;
  }

  // Sums `weigh(site, index)`: `before(node)` over all earlier sites, `of(node)` over the node's.
  summed(weigh) {
    const sums = new Float64Array(this.sites.length + 1);
    this.sites.forEach((site, index) => (sums[index + 1] = sums[index] + weigh(site, index)));
    return {
      before: (node) => sums[this.firstSite[node]],
      of: (node) => sums[this.endSite[node]] - sums[this.firstSite[node]],
    };
  }

  describe(node) {
    const [name, origin, kind] = node ? this.labels[this.label[node]] : ["all sites", "", "root"];
    return { name, origin, kind };
  }

  // Finds the labels that contain `text`, and the sites whose path has one.
  search(text) {
    const needle = text.toLowerCase();
    const has = (field) => field.toLowerCase().includes(needle);
    const labels = this.labels.map(([name, origin]) => has(name) || has(origin.split("/").pop()));
    const sites = new Uint8Array(this.sites.length);
    for (let node = 1; node < this.end[0]; ) {
      const found = labels[this.label[node]];
      if (found) sites.fill(1, this.firstSite[node], this.endSite[node]);
      node = found ? this.end[node] : node + 1;
    }
    return { labels, sites };
  }

  // The indexes of the `count` heaviest sites below `node`; those of weight 0 are left out.
  heaviestSites(node, count, weigh) {
    const best = [];
    for (let index = this.firstSite[node]; index < this.endSite[node]; index++) {
      const weight = weigh(this.sites[index], index);
      if (weight <= (best[count - 1]?.weight ?? 0)) continue;
      best.push({ index, weight });
      best.sort((a, b) => b.weight - a.weight).splice(count);
    }
    return best.map(({ index }) => index);
  }
}

