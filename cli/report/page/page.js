// Connects the controls to the address, and draws the view that it holds.
const data = new SiteData(byId("site-data").textContent);
const tree = new CallTree(data);
const address = new Address(show);
const graph = new FlameGraph(tree, byId("graph"));
const table = new SiteTable(tree, address);
let selection;

// An address may be from another report, so what this one lacks gives way to the default.
function select(view) {
  const offered = (id, value) => [...byId(id).options].some((option) => option.value === value);
  const choice = {
    weight: offered("weight", view.weight) ? view.weight : data.weight,
    status: data.status && offered("status", view.status) ? view.status : "",
    text: (view.search ?? "").trim(),
  };
  const key = JSON.stringify(choice);
  if (selection?.key !== key) selection = Object.assign(new SiteSelection(tree, choice), { key });
  byId("weight").value = choice.weight;
  byId("status").value = choice.status;
  if (byId("search").value !== (view.search ?? "")) byId("search").value = view.search ?? "";
}

function showMatches() {
  const { matches, matchedWidth, width } = selection;
  byId("matches").textContent = matches
    ? `${counted(matches.of(0), "site")}, ${percent(matchedWidth.of(0), width.of(0))}`
    : "";
}

function arriveAt(view) {
  const target = byId(view.at || (Object.values(view).some(Boolean) ? "sites" : ""));
  target?.scrollIntoView();
  target?.focus({ preventScroll: true });
}

// A chosen site takes the graph to its place, but leaves the table as it was.
function show(view, arrives) {
  const focused = document.activeElement;
  const site = data.ids.indexOf(view.site);
  const zoom = tree.named(view.zoom ?? "");
  const focus = site < 0 ? zoom : tree.placeOf(site);
  select(view);
  showMatches();
  showSite(data, address, site);
  showFocus(tree, address, selection, focus);
  table.show(view, selection, zoom);
  graph.show(selection, focus);
  byId("reset").disabled = focus === 0 && site < 0;
  byId("tooltip").hidden = true;
  if (arrives) arriveAt(view);
  else if (!focused.isConnected || focused.hidden || focused.disabled) keepKeyboardNear(focused);
}

// The control that had the keyboard's focus has been drawn anew, or has gone.
function keepKeyboardNear(control) {
  const heir = control.disabled ? graph.canvas : control.isConnected ? null : byId(control.id);
  (heir ?? byId("table-title")).focus({ preventScroll: true });
}

function zoomTo(node) {
  if (node !== undefined) address.go({ zoom: node ? tree.nameOf(node) : "", site: "", rows: "" });
}

function showTooltip(event) {
  const node = event.pointerType === "touch" ? undefined : graph.nodeAt(event);
  const tooltip = byId("tooltip");
  tooltip.hidden = node === undefined;
  if (tooltip.hidden) return;
  tooltip.replaceChildren(...describeNode(tree, selection, node));
  const { offsetWidth, offsetHeight } = tooltip;
  const below = event.clientY + offsetHeight + 24 < innerHeight;
  tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - offsetWidth - 24)}px`;
  tooltip.style.top = `${event.clientY + (below ? 18 : -offsetHeight - 10)}px`;
}

// Keys with a modifier are the browser's: Alt+Left is Back.
function handleKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select"))
    return;
  if (event.key === "/") byId("search").focus();
  else if (event.key === "Escape") zoomTo(0);
  else if (event.target === graph.canvas && event.key.startsWith("Arrow") && !event.shiftKey)
    zoomTo(graph.neighbour(event.key));
  else return;
  event.preventDefault();
}

function offerControls() {
  byId("weight").append(...data.weights.map((name) => new Option(WEIGHTS[name].title, name)));
  byId("by").append(...Object.entries(GROUPINGS).map(([name, title]) => new Option(title, name)));
  for (const item of all("#statuses li")) {
    const { status } = item.dataset;
    const change = { ...UNFILTERED, status, by: "site" };
    byId("status").append(new Option(status, status));
    item.querySelector("b").replaceChildren(address.link(change, status));
  }
  for (const heading of all(".extension h3")) {
    const change = { ...UNFILTERED, search: heading.textContent, at: "sites" };
    heading.replaceChildren(address.link(change, heading.textContent));
  }
  for (const part of all("#sites, #theme, #findings [hidden]")) part.hidden = false;
  for (const part of all(".after-stress")) part.hidden = !data.status;
  for (const part of all(".in-diff")) part.hidden = !data.isDiff;
  for (const part of all(".outside-diff")) part.hidden = Boolean(data.isDiff);
  byId("top-sites").remove();
}

function listen() {
  const on = (id, type, listener) => byId(id).addEventListener(type, listener);
  const typing = { gesture: "typing" };
  on("search", "input", ({ target }) => address.go({ search: target.value, rows: "" }, typing));
  on("weight", "change", ({ target }) => address.go({ weight: target.value, sort: "" }));
  on("status", "change", ({ target }) => address.go({ status: target.value, rows: "" }));
  on("by", "change", ({ target }) => address.go({ by: target.value, rows: "" }));
  on("more", "click", () => address.go({ rows: table.longer }, { gesture: "more" }));
  on("reset", "click", () => zoomTo(0));
  graph.canvas.addEventListener("click", (event) => zoomTo(graph.nodeAt(event)));
  graph.canvas.addEventListener("pointermove", showTooltip);
  graph.canvas.addEventListener("pointerleave", () => (byId("tooltip").hidden = true));
  addEventListener("keydown", handleKey);
  addEventListener("resize", () => graph.layOut());
}

offerControls();
listen();
startReading(() => (graph.readColours(), graph.paint()));
address.follow();
