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
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
