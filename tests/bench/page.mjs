// Times the opening of a large report, beside that of a small one. page.sh runs this.
import { Browser } from "../cli/report/browser.mjs";
import { manySites, page } from "../cli/report/pages.mjs";

const ROUNDS = 7;
const browser = await Browser.start(`${process.cwd()}/profile`);

// The time from the start of the navigation to the first frame with the graph in it.
async function secondsToOpen(url) {
  await browser.open(url);
  return browser.run(
    () => new Promise((done) => requestAnimationFrame(() => done(performance.now() / 1000))),
  );
}

for (const sites of [100, 100_000]) {
  const url = page(manySites(sites));
  const times = [];
  while (times.length < ROUNDS) times.push(await secondsToOpen(url));
  times.sort((a, b) => a - b);
  console.log(
    `${sites} sites: median ${times[ROUNDS >> 1].toFixed(2)} s, worst ${times.at(-1).toFixed(2)} s`,
  );
}
await browser.stop();
