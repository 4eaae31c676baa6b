// Keeps the view in the address, as in #weight=bytes&search=parse. Every control changes the
// address, and the page is drawn from that alone, so links, reloads, Back and Forward all agree.
//
// A view is an object of strings, in which an empty one stands for the default:
//   zoom, site        a node, as SITE.DEPTH; the site whose stack is shown
//   weight            what a bar's width means
//   search, status    which sites count
//   by, sort, rows    the table's grouping, order and length
//   function, origin  the one function whose sites the table lists
//   at                the id of an element to scroll to; by itself it is an ordinary anchor
const UNFILTERED = { zoom: "", site: "", search: "", status: "", function: "", origin: "" };

class Address {
  #show;

  // `show(view, arrives)` draws a view. `arrives` is true if it should also scroll there.
  constructor(show) {
    this.#show = show;
    addEventListener("popstate", () => this.follow());
    addEventListener("click", (event) => this.#click(event));
  }

  static parse(hash) {
    const text = hash.slice(1);
    return Object.fromEntries(new URLSearchParams(text.includes("=") ? text : { at: text }));
  }

  static format(view) {
    const entries = Object.entries(view).filter(([, value]) => value);
    const isAnchor = entries.length === 1 && view.at;
    return `#${isAnchor ? encodeURIComponent(view.at) : new URLSearchParams(entries)}`;
  }

  get view() {
    return Address.parse(location.hash);
  }

  // The browser itself scrolls back to where the reader left an entry that was shown before.
  follow() {
    const isNew = !history.state;
    if (isNew) history.replaceState({}, "");
    this.#show(this.view, isNew);
  }

  // Changes that follow each other with the same `gesture`, such as typing, are one step for Back.
  go(change, { gesture, arrives = false } = {}) {
    const hash = this.#after(change);
    const continues = gesture && history.state?.gesture === gesture;
    const isSame = hash === Address.format(this.view);
    history[continues || isSame ? "replaceState" : "pushState"]({ gesture }, "", hash);
    this.#show(this.view, arrives);
  }

  // A real link, so that it can be copied or opened in a new tab.
  link(change, ...children) {
    return element("a", { href: this.#after(change), change }, ...children);
  }

  #after(change) {
    return Address.format({ ...this.view, at: "", ...change });
  }

  // The findings' links to their sites drop whatever would hide those.
  #click(event) {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const target = link.change ?? Address.parse(link.hash);
    const change = !link.change && target.site ? { ...UNFILTERED, ...target } : target;
    this.go(change, { arrives: Boolean(change.at || change.site || change.status) });
  }
}
