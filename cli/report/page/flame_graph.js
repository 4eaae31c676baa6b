// Draws a CallTree, callers on top. The canvas is only as tall as its scrolling box and at most one
// bar starts on each pixel of a row, so the cost of a drawing does not grow with the tree.
const ROW = matchMedia("(pointer: coarse)").matches ? 28 : 20;
const PALE = 0.3;
const COLOURS = ["native", "managed", "jit", "match", "grown", "shrunk", "bad", "text", "line"];

class FlameGraph {
  focus = 0;
  rows = [];

  constructor(tree, box) {
    Object.assign(this, { tree, box, canvas: box.querySelector("canvas") });
    this.readColours();
    box.addEventListener("scroll", () => this.paint());
  }

  // Scrolls a new focus into sight, with a few of its callers.
  show(selection, focus) {
    const hasMoved = focus !== this.focus;
    Object.assign(this, { selection, focus });
    this.layOut();
    const { box } = this;
    const top = this.tree.depth[focus] * ROW;
    if (hasMoved && (top < box.scrollTop || top > box.scrollTop + box.clientHeight - 4 * ROW))
      box.scrollTop = top - box.clientHeight / 2;
  }

  layOut() {
    const width = this.box.clientWidth;
    this.#placeBars();
    if (this.box.clientWidth !== width) this.#placeBars(); // the page's scroll bar has come or gone
    this.paint();
  }

  // Fills `rows` with the bars of the focus, its callers and its callees.
  #placeBars() {
    const { tree, focus } = this;
    const { width: weight, blamed } = this.selection;
    const width = this.box.clientWidth;
    const scale = width / (weight.of(focus) || 1);
    this.rows = [];
    for (let node = focus; !this.rows[0]; node = tree.parent[node])
      this.rows[tree.depth[node]] = [{ node, x: 0, width }];

    for (let node = focus + 1; node < tree.end[focus];) {
      const x = (weight.before(node) - weight.before(focus)) * scale;
      const bar = { node, x, width: weight.of(node) * scale };
      const last = this.rows[tree.depth[node]]?.at(-1);
      const crowded = bar.width < 1 && last && last.x + 1 > x && !blamed.of(node);
      if (crowded || bar.width === 0) {
        node = tree.end[node];
      } else {
        (this.rows[tree.depth[node]] ??= []).push(bar);
        node++;
      }
    }
    this.canvas.parentElement.style.height = `${this.rows.length * ROW}px`;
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

  // A bar has a share in one colour, and the rest in another or in a pale one.
  #coloursOf(node) {
    const { found, width, grown, stressed } = this.selection;
    const shareOf = (part) => part.of(node) / (width.of(node) || 1);
    if (found?.nodes[node]) return { share: 1, first: "match" };
    if (grown && width.of(node)) return { share: shareOf(grown), first: "grown", rest: "shrunk" };
    return { share: stressed ? shareOf(stressed) : 1, first: this.tree.describe(node).kind };
  }

  #paintBar(pen, { node, x, width }, y) {
    const { share, first, rest } = this.#coloursOf(node);
    const inner = width > 3 ? width - 1 : Math.max(width, 1);
    pen.fillStyle = this.colours[rest ?? first];
    pen.globalAlpha = rest ? 1 : PALE;
    pen.fillRect(x, y, inner, ROW - 1);
    pen.fillStyle = this.colours[first];
    pen.globalAlpha = 1;
    pen.fillRect(x, y, inner * share, ROW - 1);
  }

  // A match may be too thin or too deep to see, so the way to it is marked, as is that to a finding.
  #paintMarks(pen, { node, x, width }, y) {
    const { blamed, matches } = this.selection;
    for (const [sum, colour, top] of [
      [matches, "match", y],
      [blamed, "bad", y + ROW - 3],
    ]) {
      pen.fillStyle = this.colours[colour];
      if (sum?.of(node)) pen.fillRect(x, top, Math.max(width - 1, 2), 2);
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

  // The node that an arrow key leads to from the focus, if any. Down prefers the way to a match.
  neighbour(key) {
    const { tree, focus } = this;
    const { width, matchedWidth } = this.selection;
    const drawnBelow = (node) => tree.childrenOf(node).filter((child) => width.of(child) > 0);
    const heavierFirst = (a, b) =>
      (matchedWidth && matchedWidth.of(b) - matchedWidth.of(a)) || width.of(b) - width.of(a);
    if (key === "ArrowUp") return tree.parent[focus];
    if (key === "ArrowDown") return drawnBelow(focus).sort(heavierFirst)[0];
    const siblings = focus ? drawnBelow(tree.parent[focus]) : [];
    return siblings[siblings.indexOf(focus) + (key === "ArrowLeft" ? -1 : 1)];
  }
}
