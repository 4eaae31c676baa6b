// Lists the selected sites below the graph's focus: one a row, or summed by function or by line.
const FIRST_ROWS = 50;
const LINES_PER_LABEL = 2 ** 32; // labels are sorted by name, so this sorts by name and line
const GROUPINGS = { function: "Functions", line: "Lines", site: "Sites" };

class SiteTable {
  constructor(tree, address) {
    Object.assign(this, { tree, data: tree.data, address });
  }

  show(view, selection, focus) {
    const by = Object.hasOwn(GROUPINGS, view.by) ? view.by : "function";
    const columns = this.#columns(by);
    const rows = this.#rows(view, by, selection, focus);
    const order = this.#sort(rows, columns, view.sort, selection.weight);
    const length = Math.min(Number(view.rows) > 0 ? Number(view.rows) : FIRST_ROWS, rows.length);

    byId("by").value = by;
    byId("table-title").replaceChildren(...this.#title(view, by, selection, focus));
    byId("table-head").replaceChildren(...columns.map((column) => this.#heading(column, order)));
    byId("table-rows").replaceChildren(
      ...rows.slice(0, length).map((row) => this.#row(row, columns)),
    );
    byId("table-length").textContent = `${number(length)} of ${counted(rows.length, by)}`;
    byId("more").hidden = length === rows.length;
    this.longer = String(length * 4);
  }

  // A row has its first `site`, the `frame` that it is listed under, and a total for each weight.
  #rows(view, by, selection, focus) {
    const { data, tree } = this;
    const keyOf = {
      function: (site, frame) => data.labelOf(frame),
      line: (site, frame) => `${data.frames[frame]?.label} ${data.placeOf(frame)}`,
      site: (site) => site,
    }[by];
    const rows = new Map();
    for (let site = tree.firstSite[focus]; site < tree.endSite[focus]; site++) {
      const frame = data.charged[site];
      const { name, origin } = data.labelOf(frame);
      if (view.function && (name !== view.function || origin !== (view.origin ?? ""))) continue;
      if (!selection.isListed(site)) continue;
      const key = keyOf(site, frame);
      let row = rows.get(key);
      if (!row) rows.set(key, (row = { site, frame, stressed: 0, findings: [] }));
      for (const weight of data.weights) row[weight] = (row[weight] ?? 0) + data[weight][site];
      row.stressed += data.statusOf(site)?.isStressed ?? 0;
      row.findings.push(...data.findingsOf(site));
    }
    return [...rows.values()];
  }

  // Each has a `key` for the address, a `value` to sort by, and `draw` to fill a cell.
  #columns(by) {
    const { data } = this;
    const total = (key, { title, unit }) => ({
      key,
      title,
      unit: (row) => (unit ? plural(row[key], unit) : key),
      className: "number",
      value: (row) => row[key],
      draw: (row) => number(row[key], data.isChange(key)),
    });
    const name = {
      key: "name",
      title: "Allocated in",
      value: ({ frame }) => {
        const { label = -1, line = 0 } = data.frames[frame] ?? {};
        return label * LINES_PER_LABEL + line;
      },
      draw: (row) => this.#name(row, by),
    };
    const status = {
      key: "status",
      title: "Stress",
      value: ({ site }) => data.status[site],
      draw: ({ site }) =>
        element("span", { title: data.statusOf(site).meaning }, data.statusOf(site).name),
    };
    const id = {
      key: "id",
      title: "Site",
      value: ({ site }) => data.ids[site],
      draw: ({ site }) => data.ids[site],
    };
    const weights = data.weights.filter((key) => key !== "sites" || by !== "site");
    const stress = by === "site" ? status : total("stressed", { title: "Sites stressed" });
    return [
      name,
      ...weights.map((key) => total(key, WEIGHTS[key])),
      ...(data.status ? [stress] : []),
      ...(by === "site" ? [id] : []),
    ];
  }

  // A narrow screen has no columns, and shows each number's unit.
  #row(row, columns) {
    const cell = ({ key, unit, className = "", draw }) => {
      const made = element("td", { className: `${key} ${className}` }, ...[draw(row)].flat());
      if (unit) made.dataset.unit = unit(row);
      return made;
    };
    return element("tr", {}, ...columns.map(cell));
  }

  // A site leads to its place in the graph, and a sum to its sites.
  #name({ site, frame, findings }, by) {
    const { data, address } = this;
    const { name, origin } = data.labelOf(frame);
    const file = data.fileOf(frame);
    const line = data.frames[frame]?.line;
    const itsSites = { by: "site", function: name, origin, rows: "" };
    if (by === "line" && line) itsSites.search = data.placeOf(frame);
    const change = by === "site" ? { site: data.ids[site] } : itsSites;
    const place = by === "function" ? baseName(file) : data.placeOf(frame);
    return [
      address.link(change, name),
      " ",
      element("span", { className: "place", title: file }, place),
      ...findingLinks(address, findings),
    ];
  }

  // `wanted` is a column's key, after a minus for the falling order.
  #sort(rows, columns, wanted, weight) {
    const named = (order) => columns.find(({ key }) => key === order?.replace(/^-/, ""));
    const order = [wanted, `-${weight}`, "-count"].find(named);
    const { value } = named(order);
    const sign = order.startsWith("-") ? -1 : 1;
    for (const row of rows) row.rank = value(row);
    rows.sort((a, b) => (a.rank < b.rank ? -sign : a.rank > b.rank ? sign : 0));
    return order;
  }

  #heading({ key, title, className = "" }, order) {
    const ariaSort = { [key]: "ascending", [`-${key}`]: "descending" }[order];
    const falls = ariaSort ? ariaSort === "ascending" : className === "number";
    const link = this.address.link({ sort: falls ? `-${key}` : key }, title);
    link.id = `sort-${key}`;
    return element("th", { scope: "col", className: `${key} ${className}`, ariaSort }, link);
  }

  #title(view, by, selection, focus) {
    const title = [GROUPINGS[by]];
    if (focus) title.push(` below ${this.tree.describe(focus).name}`);
    if (selection.found) title.push(" that match");
    if (view.function) {
      const everything = { function: "", origin: "", by: "", rows: "" };
      title.push(`, only in ${view.function} `, this.address.link(everything, "All functions"));
    }
    return title;
  }
}
