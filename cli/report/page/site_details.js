// Describes the graph's focus and the chosen site, for readers who cannot hover.
const MOST_FINDING_LINKS = 8;

function findingLinks(address, findings) {
  const numbers = [...new Set(findings)].sort((a, b) => a - b);
  const links = numbers.slice(0, MOST_FINDING_LINKS).flatMap((finding, at) => {
    const link = address.link({ at: `finding-${finding}` }, `Finding ${finding}`);
    return [at ? ", " : " ", Object.assign(link, { className: "bad" })];
  });
  return numbers.length > MOST_FINDING_LINKS ? [...links, " …"] : links;
}

function describeNode(tree, selection, node) {
  const { name, origin } = tree.describe(node);
  return [
    element("b", {}, name),
    " ",
    element("span", { className: "place", title: origin }, baseName(origin)),
    element("div", {}, selection.factsOf(node)),
  ];
}

function showFocus(tree, address, selection, focus) {
  const findings = [];
  for (let site = tree.firstSite[focus]; site < tree.endSite[focus]; site++)
    findings.push(...tree.data.findingsOf(site));
  const links = findingLinks(address, findings);
  byId("focus").replaceChildren(
    ...describeNode(tree, selection, focus),
    ...(selection.width.of(focus) ? [] : ["Nothing here has a width: choose another. "]),
    ...(links.length ? ["Leads to", ...links] : []),
  );
}

// `quoted` has the lines of source that the stack has shown so far.
function frameItem(data, frame, quoted, isCharged) {
  const { name, kind } = data.labelOf(frame);
  const { source } = data.frames[frame];
  const place = element(
    "span",
    { className: "place", title: data.fileOf(frame) },
    data.placeOf(frame),
  );
  const item = element("li", {}, element("b", { className: kind }, name), " ", place);
  item.classList.toggle("charged", isCharged);
  if (source && !quoted.has(source))
    item.append(element("div", { className: "source" }, element("code", {}, source)));
  quoted.add(source);
  return item;
}

// `site` is -1 for none.
function showSite(data, address, site) {
  byId("site").hidden = site < 0;
  if (site < 0) return;
  const status = data.statusOf(site);
  const frames = data.stackOf(site).reverse();
  const charged = frames.indexOf(data.charged[site]);
  byId("site-title").textContent = `Site ${data.ids[site]}`;
  byId("site-status").replaceChildren(
    ...(status ? [element("b", {}, status.name), `: ${status.meaning}.`] : []),
    ...findingLinks(address, data.findingsOf(site)),
  );
  const list = byId("site-stack");
  const quoted = new Set();
  list.replaceChildren(
    ...frames.map((frame, at) => frameItem(data, frame, quoted, at === charged)),
  );
  list.scrollTop = (list.children[charged]?.offsetTop ?? 0) - list.clientHeight / 3;
}
