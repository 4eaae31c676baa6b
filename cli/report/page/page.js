// Connects the controls, the flame graph and the table. Users' text goes only into textContent.
const TABLE_ROWS = 15;
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

const data = JSON.parse(byId("site-data").textContent);
const tree = new CallTree(data);
const graph = new FlameGraph(tree, byId("graph"), data.stress);
const measure = () => MEASURES[byId("measure").value];
const matchedMeasure = (site, index) => (graph.matches?.sites[index] ?? 1) * measure()(site);

function siteRow(index) {
  const site = data.sites[index];
  const outcome = data.outcomes[site[OUTCOME]].replace("-", " ");
  const stress = outcome !== "untested" ? outcome : site[INJECTIONS] ? "stressed" : "not stressed";
  const row = document.createElement("tr");
  for (const [textContent, className] of [
    [data.places[site[PLACE]], ""],
    [number(site[HITS]), "count"],
    [number(site[BYTES]), "count"],
    [stress, `stress ${outcome === "failed" ? "bad" : site[INJECTIONS] ? "" : "muted"}`],
    [site[ID], "muted"],
  ])
    Object.assign(row.insertCell(), { textContent, className });
  row.addEventListener("click", () => {
    zoom(tree.nodeOfSite[index]);
    graph.box.scrollIntoView({ block: "nearest" });
  });
  return row;
}

function showTable() {
  const below = graph.focus ? ` below ${tree.describe(graph.focus).name}` : "";
  byId("table-title").textContent = `Top ${graph.matches ? "matching " : ""}sites${below}`;
  const top = tree.heaviestSites(graph.focus, TABLE_ROWS, matchedMeasure);
  byId("table-rows").replaceChildren(...top.map(siteRow));
}

function zoom(node) {
  if (node === undefined) return;
  graph.zoom(node);
  byId("reset").disabled = node === 0;
  byId("tooltip").hidden = true;
  showTable();
}

function search() {
  const text = byId("search").value.trim();
  graph.matches = text ? tree.search(text) : null;
  byId("matches").textContent = "";
  if (graph.matches) {
    const sites = graph.matches.sites.reduce((sum, found) => sum + found, 0);
    const share = percent(tree.summed(matchedMeasure).of(0), graph.weight.of(0));
    byId("matches").textContent = `${counted(sites, "site")}, ${share}`;
  }
  graph.paint();
  showTable();
}

function remeasure() {
  graph.measureBy(measure());
  graph.layOut();
  search();
}

function showTooltip(event) {
  const node = graph.nodeAt(event);
  const tooltip = byId("tooltip");
  tooltip.hidden = node === undefined;
  if (tooltip.hidden) return;
  const { name, origin, kind } = tree.describe(node);
  const facts = [
    percent(graph.weight.of(node), graph.weight.of(0)),
    counted(tree.hits.of(node), "allocation"),
    counted(tree.bytes.of(node), "byte"),
    counted(tree.endSite[node] - tree.firstSite[node], "site"),
  ];
  if (data.stress) facts.push(`${number(tree.stressedSites.of(node))} stressed`);
  if (tree.failed.of(node)) facts.push(`${number(tree.failed.of(node))} failed`);
  [name, node ? `${kind}  ${origin}` : "", facts.join(" · ")].forEach(
    (text, line) => (tooltip.children[line].textContent = text),
  );
  const { offsetWidth, offsetHeight } = tooltip;
  const below = event.clientY + offsetHeight + 24 < innerHeight;
  tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - offsetWidth - 24)}px`;
  tooltip.style.top = `${event.clientY + (below ? 18 : -offsetHeight - 10)}px`;
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function recolour() {
  graph.readColours();
  graph.paint();
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : systemIsDark.matches;
  style.colorScheme = dark ? "light" : "dark";
  recolour();
}

// A page served over plain HTTP has no clipboard, and leaves the command selected instead.
async function copyReplay({ target: button }) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(command.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function handleKey(event) {
  if (event.target === byId("search")) return;
  if (event.key === "/") byId("search").focus();
  else if (event.key === "Escape") zoom(0);
  else if (event.target === graph.canvas && event.key.startsWith("Arrow"))
    zoom(graph.neighbour(event.key));
  else return;
  event.preventDefault();
}

document.body.classList.toggle("counted-only", !data.stress);
graph.readColours();
remeasure();

graph.canvas.addEventListener("click", (event) => zoom(graph.nodeAt(event)));
graph.canvas.addEventListener("mousemove", showTooltip);
graph.canvas.addEventListener("mouseleave", () => (byId("tooltip").hidden = true));
byId("reset").addEventListener("click", () => zoom(0));
byId("search").addEventListener("input", search);
byId("measure").addEventListener("change", remeasure);
byId("theme").addEventListener("click", switchTheme);
for (const button of document.querySelectorAll(".copy")) button.addEventListener("click", copyReplay);
systemIsDark.addEventListener("change", recolour);
addEventListener("keydown", handleKey);
addEventListener("resize", () => graph.layOut());
