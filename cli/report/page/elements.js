// Makes elements and words. Users' text becomes only text nodes, never markup.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const plainFormat = new Intl.NumberFormat("en");
const signedFormat = new Intl.NumberFormat("en", { signDisplay: "exceptZero" });
const number = (value, isSigned) => (isSigned ? signedFormat : plainFormat).format(value);
const plural = (value, noun) => (Math.abs(value) === 1 ? noun : `${noun}s`);
const counted = (value, noun) => `${number(value)} ${plural(value, noun)}`;
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

function percent(part, whole) {
  const share = whole ? (100 * part) / whole : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}
