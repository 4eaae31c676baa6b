// Draws a CallTree, callers on top. The canvas is only as tall as its scrolling box and at most one
// bar starts on each pixel of a row, so the cost of a drawing does not grow with the tree.
const ROW = 20;
const PALE = 0.3;
const COLOURS = ["native", "managed", "jit", "match", "bad", "text", "line"];

class FlameGraph {
  focus = 0;
  matches = null; // as CallTree.search gives

  constructor(tree, box, showStress) {
    Object.assign(this, { tree, box, showStress });
    this.canvas = box.querySelector("canvas");
    box.addEventListener("scroll", () => this.paint());
  }

  measureBy(weigh) {
    this.weight = this.tree.summed(weigh);
    this.stressed = this.tree.summed((site) => (site[INJECTIONS] ? weigh(site) : 0));
  }

  // Fills `rows` with the bars of the focus, its callers and its callees.
  layOut() {
    const { tree, weight, focus } = this;
    const width = this.box.clientWidth;
    const scale = width / (weight.of(focus) || 1);
    this.rows = [];
    for (let node = focus; !this.rows[0]; node = tree.parent[node])
      this.rows[tree.depth[node]] = [{ node, x: 0, width }];

    for (let node = focus + 1; node < tree.end[focus]; ) {
      const x = (weight.before(node) - weight.before(focus)) * scale;
      const bar = { node, x, width: weight.of(node) * scale };
      const last = this.rows[tree.depth[node]]?.at(-1);
      const crowded = bar.width < 1 && last && last.x + 1 > x && !tree.failed.of(node);
      if (crowded || bar.width === 0) {
        node = tree.end[node];
      } else {
        (this.rows[tree.depth[node]] ??= []).push(bar);
        node++;
      }
    }
    this.canvas.parentElement.style.height = `${this.rows.length * ROW}px`;
    this.paint();
  }

  // A canvas cannot read CSS variables, but an element's computed colour resolves them.
  readColours() {
    this.colours = {};
    for (const name of COLOURS) {
      this.canvas.style.color = `var(--${name})`;
      this.colours[name] = getComputedStyle(this.canvas).color;
    }
    this.colours.root = this.colours.line;
  }

  paint() {
    const { canvas, box } = this;
    canvas.style.height = "0";
    const height = box.clientHeight;
    canvas.style.height = `${height}px`;
    canvas.width = box.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = getComputedStyle(canvas).font;
    pen.textBaseline = "middle";
    this.letterWidth = pen.measureText("m").width;

    const first = Math.floor(box.scrollTop / ROW);
    this.rows.slice(first, first + height / ROW + 2).forEach((row, index) => {
      const y = (first + index) * ROW - box.scrollTop;
      for (const bar of row) this.#paintBar(pen, bar, y);
      for (const bar of row) this.#paintMarks(pen, bar, y);
    });
  }

  // The stressed share of a bar has its full colour, and the rest is pale.
  #paintBar(pen, { node, x, width }, y) {
    const matched = node > 0 && this.matches?.labels[this.tree.label[node]];
    const inner = width > 3 ? width - 1 : Math.max(width, 1);
    const share = this.showStress && !matched ? this.stressed.of(node) / this.weight.of(node) : 1;
    pen.fillStyle = this.colours[matched ? "match" : this.tree.describe(node).kind];
    pen.globalAlpha = PALE;
    pen.fillRect(x, y, inner, ROW - 1);
    pen.globalAlpha = 1;
    pen.fillRect(x, y, inner * share, ROW - 1);
  }

  #paintMarks(pen, { node, x, width }, y) {
    if (this.tree.failed.of(node)) {
      pen.fillStyle = this.colours.bad;
      pen.fillRect(x, y + ROW - 3, Math.max(width - 1, 2), 2);
    }
    const room = Math.floor((width - 8) / this.letterWidth);
    if (room < 3) return;
    const { name } = this.tree.describe(node);
    pen.fillStyle = this.colours.text;
    pen.fillText(name.length > room ? `${name.slice(0, room - 1)}…` : name, x + 4, y + ROW / 2);
  }

  nodeAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.box.scrollTop) / ROW)];
    return row?.findLast(({ x, width }) => x <= offsetX && offsetX <= x + Math.max(width, 1))?.node;
  }

  // The node that an arrow key leads to from the focus, if any.
  neighbour(key) {
    const { tree, focus } = this;
    const childrenOf = (node) => {
      const children = [];
      for (let child = node + 1; child < tree.end[node]; child = tree.end[child])
        children.push(child);
      return children;
    };
    if (key === "ArrowUp") return tree.parent[focus];
    if (key === "ArrowDown")
      return childrenOf(focus).sort((a, b) => this.weight.of(b) - this.weight.of(a))[0];
    const siblings = focus ? childrenOf(tree.parent[focus]) : [];
    return siblings[siblings.indexOf(focus) + { ArrowLeft: -1, ArrowRight: 1 }[key]];
  }

  zoom(node) {
    this.focus = node;
    this.layOut();
    const top = this.tree.depth[node] * ROW;
    if (top < this.box.scrollTop || top > this.box.scrollTop + this.box.clientHeight - 4 * ROW)
      this.box.scrollTop = top - this.box.clientHeight / 2;
  }
}

