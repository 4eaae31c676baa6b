// Uses the page as a reader would, and leaves what it saw in a <pre> for page.sh to check.
const $ = (selector) => document.querySelector(selector);
const canvas = $("canvas");
const rows = () => [...document.querySelectorAll("tbody tr")].map((row) => row.innerText);

function point(type, across, row) {
  const { left, top, width } = canvas.getBoundingClientRect();
  const at = { clientX: left + across * width, clientY: top + row * 20 + 10 };
  canvas.dispatchEvent(new MouseEvent(type, at));
}

function enter(selector, value, type) {
  $(selector).value = value;
  $(selector).dispatchEvent(new Event(type));
}

function colourAt(across, row) {
  return canvas.getContext("2d").getImageData(across * canvas.width, row * 20 + 2, 1, 1).data.join();
}

function nameAt(across, row) {
  point("mousemove", across, row);
  return $("#tooltip b").textContent;
}

const seen = { title: document.title, images: document.images.length, rows: rows() };
seen.finding = $(".finding summary")?.textContent;
seen.colours = { native: colourAt(0.1, 1), managed: colourAt(0.1, 2), jit: colourAt(0.9, 1) };
point("mousemove", 0.5, 0);
seen.root = $("#tooltip").lastChild.textContent;
seen.beforeZoom = nameAt(0.9, 1);
point("click", 0.1, 2);
seen.afterZoom = nameAt(0.9, 1);
seen.zoomedRows = rows();
$("#reset").click();
seen.afterReset = nameAt(0.9, 1);
enter("#search", "FIELDS", "input");
seen.matches = $("#matches").textContent;
enter("#measure", "sites", "change");
seen.matchesBySites = $("#matches").textContent;
const background = () => getComputedStyle(document.body).backgroundColor;
seen.backgrounds = [background(), ($("#theme").click(), background())];

const result = Object.assign(document.createElement("pre"), { id: "seen" });
result.textContent = btoa(unescape(encodeURIComponent(JSON.stringify(seen))));
document.body.replaceChildren(result);
