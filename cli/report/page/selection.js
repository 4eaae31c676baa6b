// Decides which sites a view is about, and sums their counts over the tree.
const IN_SCOPE = "in scope"; // stands for every status but one
const ID_PATTERN = /^[0-9a-f]{6,16}(?=$|[:,])/; // an item of --only has more after it
const LINE_PATTERN = /^(.+):(\d+)$/;

// Tests a frame for "FILE:LINE", or else for part of a function's, a file's or a module's name.
function frameTest(data, needle) {
  const [, path, wantedLine] = needle.match(LINE_PATTERN) ?? [];
  const has = (name) => name.toLowerCase().includes(needle);
  const inPath = (name) => has(needle.includes("/") ? name : baseName(name));
  return ({ label, file = "", line }) => {
    if (path)
      return (
        line === Number(wantedLine) &&
        `/${file.toLowerCase()}`.endsWith(path[0] === "/" ? path : `/${path}`)
      );
    return has(data.labels[label].name) || inPath(data.labels[label].origin) || inPath(file);
  };
}

// Marks the sites that have the id or a frame that `text` names, and the nodes where they do.
function search(tree, text) {
  const { data } = tree;
  const needle = text.toLowerCase();
  const [id] = needle.match(ID_PATTERN) ?? [];
  const frames = Uint8Array.from(data.frames, frameTest(data, needle));
  const found = { sites: new Uint8Array(data.length), nodes: new Uint8Array(tree.end[0]) };
  const nodes = [];
  data.visitStacks((site, stack, shared) => {
    let node = tree.nodeOfSite[site];
    if (id && data.ids[site].startsWith(id)) found.sites[site] = found.nodes[node] = 1;
    for (let level = stack.length - 1; level >= shared; level--, node = tree.parent[node])
      nodes[level] = node;
    for (let level = 0; level < stack.length; level++)
      if (frames[stack[level]]) found.sites[site] = found.nodes[nodes[level]] = 1;
  });
  return found;
}

// The graph has the sites of one status, or all. The table has those that also match the search.
class SiteSelection {
  constructor(tree, { weight, status, text }) {
    const { data } = tree;
    const wanted = data.statuses.map(({ name }) =>
      status === IN_SCOPE ? name !== "out of scope" : name === status,
    );
    const isDrawn = (site) => !status || wanted[data.status[site]];
    const sum = (weigh) => tree.summed((site) => (isDrawn(site) ? weigh(site) : 0));
    const size = (site) => Math.abs(data[weight][site]);
    const found = text ? search(tree, text) : null;

    Object.assign(this, { tree, data, weight, found, isDrawn });
    this.isListed = (site) => isDrawn(site) && (!found || found.sites[site] === 1);
    this.width = sum(size);
    this.matches = found && sum((site) => found.sites[site]);
    this.matchedWidth = found && sum((site) => found.sites[site] * size(site));
    this.blamed = sum((site) => data.findingsOf(site).length > 0);
    if (data.status) this.stressed = sum((site) => data.statusOf(site).isStressed * size(site));
    if (data.isChange(weight)) this.grown = sum((site) => Math.max(data[weight][site], 0));
  }

  // Running sums lose their small digits after a site that has asked for SIZE_MAX bytes.
  #exactSum(node, weigh) {
    let sum = 0;
    for (let site = this.tree.firstSite[node]; site < this.tree.endSite[node]; site++)
      if (this.isDrawn(site)) sum += weigh(site);
    return sum;
  }

  // "12.5% · 40 allocations · 1,600 bytes · 2 sites"
  factsOf(node) {
    const { data } = this;
    const facts = data.weights.map((name) => {
      const total = this.#exactSum(node, (site) => data[name][site]);
      const sign = data.isChange(name) && total > 0 ? "+" : "";
      return sign + counted(total, WEIGHTS[name].unit);
    });
    const isStressed = (site) => data.statusOf(site).isStressed;
    if (data.status) facts.push(`${counted(this.#exactSum(node, isStressed), "site")} stressed`);
    return [percent(this.width.of(node), this.width.of(0)), ...facts].join(" · ");
  }
}
