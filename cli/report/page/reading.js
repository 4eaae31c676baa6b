// Serves the reader of the findings: the theme, copying, and printing.
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : systemIsDark.matches;
  style.colorScheme = dark ? "light" : "dark";
}

// A page served over plain HTTP has no clipboard, and leaves the command selected instead.
async function copyReplay({ target: button }) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

// Paper is light, and cannot be unfolded.
function prepareForPaper(recolour) {
  const { style } = document.documentElement;
  const { colorScheme } = style;
  const folded = all("details:not([open])");
  const setUp = (open, scheme) => {
    for (const details of folded) details.open = open;
    style.colorScheme = scheme;
    recolour();
  };
  setUp(true, "light");
  addEventListener("afterprint", () => setUp(false, colorScheme), { once: true });
}

// `recolour` is called whenever the colours have changed.
function startReading(recolour) {
  byId("theme").addEventListener("click", () => (switchTheme(), recolour()));
  systemIsDark.addEventListener("change", recolour);
  for (const button of all(".copy")) button.addEventListener("click", copyReplay);
  addEventListener("beforeprint", () => prepareForPaper(recolour));
}
