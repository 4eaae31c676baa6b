// Reads the data that html/site_data.c writes.
//
// `labels` has a {name, origin, kind} for each function, sorted by name, and `frames` a
// {label, file, line, source} for each place in one. `findings` lists the site ids of each finding.
//
// A site is an index into the columns `ids`, `charged` (the frame that it is listed under, or -1),
// `count` and `bytes`; `live` and `peak` if frees were tracked; and `injections` and `status` (an
// index into `statuses`) after stress. In a diff the counts are changes, and may be negative.
//
// Sites are sorted by their paths of labels, and `paths` tells each from the one before it: how
// many outer levels have the same labels, how many of those have another frame, and how many levels
// follow; then a level and a frame for each that has changed; then the frames that follow.
const WEIGHTS = {
  count: { title: "Allocations", unit: "allocation" },
  bytes: { title: "Bytes", unit: "byte" },
  live: { title: "Live bytes", unit: "live byte" },
  peak: { title: "Peak bytes", unit: "peak byte" },
  sites: { title: "Sites", unit: "site" },
  injections: { title: "Injections", unit: "injection" },
};
const NO_LABEL = { name: "(no stack)", origin: "", kind: "root" };

class SiteData {
  constructor(json) {
    Object.assign(this, JSON.parse(json));
    this.length = this.ids.length;
    this.sites = new Uint8Array(this.length).fill(1);
    this.weights = Object.keys(WEIGHTS).filter((name) => this[name]);
    this.findingsOfId = new Map();
    this.findings.forEach((ids, index) => {
      for (const id of new Set(ids))
        this.findingsOfId.set(id, [...(this.findingsOfId.get(id) ?? []), index + 1]);
    });
  }

  // Calls `visit(site, stack, shared)` in order, until it returns true. `stack` lists the site's
  // frames, callers first, and is reused. Its first `shared` have the labels of the site before.
  visitStacks(visit) {
    const { paths } = this;
    const stack = [];
    for (let site = 0, at = 0; site < this.length; site++) {
      const shared = paths[at++];
      let changes = paths[at++];
      let added = paths[at++];
      stack.length = shared;
      for (; changes > 0; changes--, at += 2) stack[paths[at]] = paths[at + 1];
      for (; added > 0; added--) stack.push(paths[at++]);
      if (visit(site, stack, shared)) return;
    }
  }

  stackOf(wanted) {
    let found;
    this.visitStacks((site, stack) => site === wanted && (found = stack));
    return found;
  }

  labelOf(frame) {
    return frame < 0 ? NO_LABEL : this.labels[this.frames[frame].label];
  }

  // The frame's file, else its module, unless that is all the name it has.
  fileOf(frame) {
    const { name, origin } = this.labelOf(frame);
    return this.frames[frame]?.file ?? (name.startsWith(`${baseName(origin)}+`) ? "" : origin);
  }

  // "parse.c:40"
  placeOf(frame) {
    const line = this.frames[frame]?.line;
    return baseName(this.fileOf(frame)) + (line ? `:${line}` : "");
  }

  statusOf(site) {
    return this.statuses[this.status?.[site]];
  }

  // The numbers of the findings that blame the site.
  findingsOf(site) {
    return this.findingsOfId.get(this.ids[site]) ?? [];
  }

  isChange(weight) {
    return Boolean(this.isDiff) && weight !== "sites";
  }
}
