// Drives headless Chromium through its DevTools pipe, with real keys, clicks and touches.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

const KEY_CODES = {
  Tab: 9,
  Enter: 13,
  Escape: 27,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
};
const PATIENCE_MS = 60_000;

export class Browser {
  #events = new EventEmitter();
  #lastId = 0;
  #session;
  errors = []; // what the page's scripts have thrown
  requests = [];

  static async start(profile) {
    const browser = new Browser(profile);
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
    browser.#session = sessionId;
    for (const domain of ["Page", "Runtime", "Network"]) await browser.send(`${domain}.enable`);
    return browser;
  }

  constructor(profile) {
    const flags = [
      ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
      ...["--disable-background-networking", "--disable-component-update"],
      ...["--remote-debugging-pipe", `--user-data-dir=${profile}`],
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ];
    this.child = spawn("chromium", flags, {
      stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
    });
    let unread = "";
    this.child.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (unread + text).split("\0");
      unread = messages.pop();
      for (const message of messages.map((json) => JSON.parse(json)))
        this.#events.emit(message.method ?? String(message.id), message);
    });
    this.#events.on("Runtime.exceptionThrown", ({ params: { exceptionDetails } }) =>
      this.errors.push(exceptionDetails.exception?.description ?? exceptionDetails.text),
    );
    this.#events.on("Network.requestWillBeSent", ({ params }) =>
      this.requests.push(params.request.url),
    );
  }

  async stop() {
    this.child.stdio[3].end();
    await once(this.child, "exit");
  }

  #next(event) {
    return once(this.#events, event, { signal: AbortSignal.timeout(PATIENCE_MS) });
  }

  async send(method, params) {
    const id = ++this.#lastId;
    this.child.stdio[3].write(
      `${JSON.stringify({ id, method, params, sessionId: this.#session })}\0`,
    );
    const [{ result, error }] = await this.#next(String(id));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  // Runs a function in the page.
  async run(code, ...values) {
    const expression = `(${code})(...${JSON.stringify(values)})`;
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
      expression,
      returnByValue: true,
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(`${result.description} in ${expression}`);
    return result.value;
  }

  async until(code, ...values) {
    for (
      const deadline = Date.now() + PATIENCE_MS;
      !(await this.run(code, ...values));
      await sleep(10)
    )
      if (Date.now() > deadline) throw new Error(`never true: ${code} of ${values}`);
  }

  async #load(method, params) {
    await Promise.all([this.#next("Page.loadEventFired"), this.send(method, params)]);
  }

  // A query of its own makes it a new document, even if only the fragment differs from the last.
  async open(url, { width = 1280, height = 900, touch = false } = {}) {
    const address = Object.assign(new URL(url), { search: `?${this.#lastId}` });
    await this.send("Emulation.setDeviceMetricsOverride", {
      width,
      height,
      deviceScaleFactor: 1,
      mobile: touch,
    });
    await this.send("Emulation.setTouchEmulationEnabled", { enabled: touch });
    this.requests = [];
    await this.#load("Page.navigate", { url: address.href });
  }

  reload() {
    return this.#load("Page.reload");
  }

  // A browser may refill a form when it comes back from another document.
  async leaveAndReturn() {
    const { currentIndex, entries } = await this.send("Page.getNavigationHistory");
    await this.#load("Page.navigate", { url: "about:blank" });
    await this.#load("Page.navigateToHistoryEntry", { entryId: entries[currentIndex].id });
  }

  // Back is -1, and Forward 1.
  travel(steps) {
    return this.run(
      (steps) =>
        new Promise((arrived) => {
          addEventListener("popstate", () => arrived(), { once: true });
          history.go(steps);
        }),
      steps,
    );
  }

  // What a reader sees of each element that is shown.
  texts(selector) {
    return this.run(
      (selector) =>
        [...document.querySelectorAll(selector)]
          .filter((found) => found.checkVisibility())
          .map((found) => found.innerText.replace(/\s+/g, " ").trim()),
      selector,
    );
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  // Scrolls to the first element with `text`, and gives the point `across` and `down` it.
  #pointAt(selector, { text = "", across = 0.5, down } = {}) {
    return this.run(
      (selector, text, across, down) => {
        const target = [...document.querySelectorAll(selector)].find((found) =>
          found.innerText.includes(text),
        );
        target.scrollIntoView({ block: "center" });
        const [{ left, top, width, height }] = target.getClientRects();
        return { x: left + across * width, y: top + (down ?? height / 2) };
      },
      selector,
      text,
      across,
      down,
    );
  }

  async hover(selector, where) {
    const point = await this.#pointAt(selector, where);
    await this.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point });
  }

  async click(selector, where) {
    const point = await this.#pointAt(selector, where);
    for (const type of ["mousePressed", "mouseReleased"])
      await this.send("Input.dispatchMouseEvent", {
        type,
        ...point,
        button: "left",
        clickCount: 1,
      });
  }

  // The click that a tap causes comes some time after it.
  async tap(selector, where) {
    const point = await this.#pointAt(selector, where);
    await this.run(() => {
      window.wasTapped = false;
      addEventListener("click", () => (window.wasTapped = true), { once: true });
    });
    await this.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [point] });
    await this.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await this.until(() => window.wasTapped);
  }

  // Each key is a name such as "Enter", or a character.
  async press(...keys) {
    for (const key of keys) {
      const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
      for (const type of ["keyDown", "keyUp"])
        await this.send("Input.dispatchKeyEvent", {
          type,
          key,
          text,
          windowsVirtualKeyCode: KEY_CODES[key],
        });
    }
  }

  async tabTo(selector) {
    const most = 100;
    for (let presses = 0; presses < most; presses++) {
      await this.press("Tab");
      if (await this.run((selector) => document.activeElement.matches(selector), selector)) return;
    }
    throw new Error(`Tab never reaches ${selector}`);
  }

  choose(selector, value) {
    return this.run(
      (selector, value) =>
        Object.assign(document.querySelector(selector), { value }).dispatchEvent(
          new Event("change"),
        ),
      selector,
      value,
    );
  }
}
