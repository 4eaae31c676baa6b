// Uses the HTML report as its readers do. page.sh runs this; arguments name the tests to run.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { Browser } from "./browser.mjs";
import { awkward, manySites, page, run, stored, withLostObject } from "./pages.mjs";

const JENKINS_POLICY =
  "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self'";
const PHONE = { width: 375, height: 700, touch: true };
const [STORED, LOST] = [page(stored()), page(withLostObject())];
const browser = await Browser.start(`${process.cwd()}/profile`);

const bar = (across, row, height = 20) => ({ across, down: (row + 0.5) * height });
const focus = () => browser.text("#focus b");
const column = (key) => browser.texts(`#table-rows .${key}`);
const colourAt = (across, row) =>
  browser.run(
    (across, row) => {
      const canvas = document.querySelector("canvas");
      return [
        ...canvas.getContext("2d").getImageData(across * canvas.width, row * 20 + 4, 1, 1).data,
      ];
    },
    across,
    row,
  );
const isInSight = (selector) =>
  browser.run((selector) => {
    const { top } = document.querySelector(selector).getBoundingClientRect();
    return top >= -1 && top < innerHeight;
  }, selector);

async function search(text) {
  await browser.run(() => document.querySelector("#search").select());
  await browser.send("Input.insertText", { text });
  return browser.text("#matches");
}

const tests = {
  async only_a_whole_and_steady_run_is_green() {
    const clean = { exit: 0, reason: "no findings" };
    for (const [title, verdict, site, rest] of [
      ["No findings", clean],
      ["Inconclusive", { exit: 2, reason: "the command fails at times" }],
      ["Inconclusive", clean, { outcome: "unsteady" }],
      ["Interrupted", { exit: 130, reason: "interrupted" }],
      [
        "Cut short",
        { exit: 0, reason: "no findings, but the budget ran out before all sites were stressed" },
      ],
      ["No findings in this shard", clean, { left_out: "other-shard" }],
      ["Nothing was stressed", clean, {}, { injections: 0 }],
      ["No extension of yours was stressed", clean, {}, { extensions: [{ module: "/x/ext.so" }] }],
      ["Verdict not recorded"],
    ]) {
      const results = stored((results) => {
        Object.assign(results, { findings: [], verdict }, rest);
        Object.assign(results.sites[3], site);
      });
      const html = readFileSync(new URL(page(results)), "utf8");
      const [, colour, heading] = html.match(/<h1 class="(\w*)">(.*?)<\/h1>/);
      assert.deepEqual([heading, colour === "good"], [title, title === "No findings"]);
      assert.ok(html.includes(`<title>${title}: `) && html.includes(verdict?.reason ?? title));
    }
  },

  async each_site_says_why_it_was_left_out() {
    const causes = ["past-budget", "thinned", "seen", "suppressed", "other-shard", "out-of-scope"];
    const names = [
      "out of budget",
      "thinned",
      "passed before",
      "suppressed",
      "another shard",
      "out of scope",
    ];
    const results = stored((results) => {
      results.findings = [];
      results.sites = causes.map((left_out, index) => ({
        id: String(index).repeat(16),
        hits: 9 - index,
        left_out,
        stack: [2],
      }));
    });
    await browser.open(`${page(results)}#by=site`);
    assert.deepEqual(await column("status"), names);
    assert.deepEqual(await browser.texts("#statuses b"), names);
    await browser.click("#statuses a", { text: "passed before" });
    assert.deepEqual(await column("id"), ["2".repeat(16)]);
    await browser.choose("#status", "in scope");
    assert.deepEqual(await column("status"), names.slice(0, -1));
  },

  async merged_runs_show_their_own_flags_and_verdicts() {
    const options = ["oom", "--seen", "seen"];
    const [first, second] = [run(options, "deep_calls"), run(options, "deep_calls")];
    await browser.open(page(second));
    assert.match(await browser.text("#statuses"), /\d sites? passed before/);
    await browser.open(page(first, run(["sites", "--live"], "deep_calls")));
    const [oom, sites] = await browser.texts("#runs li");
    assert.match(oom, /^stackshake oom --seen seen -- \S+ 2 findings \(exit 1\)$/);
    assert.match(sites, /^stackshake sites --live -- /);
  },

  async a_finding_has_its_test_three_stacks_and_labelled_replays() {
    await browser.open(LOST);
    const story = await browser.text("#finding-1");
    assert.match(
      story,
      /^Finding 1: a String was freed while fields still used it, made at ext.c:11/,
    );
    assert.match(story, /Test: ExtTest#test_fields at test.rb:3/);
    assert.match(
      story,
      /Made here .*ext.c:11 VALUE text.*Freed by .*ext.c:2 .*Used afterwards .*ext.c:14/,
    );
    assert.deepEqual(await browser.texts("#finding-1 .replay b"), [
      "Replay:",
      "Replay after a rebuild:",
    ]);
    await browser.click(".copy");
    assert.match(
      await browser.run(() => String(getSelection())),
      /^stackshake gc --only 9f2c.*test.rb$/,
    );
  },

  async own_lines_show_however_deep_they_lie() {
    await browser.open(page(run(["oom"], "deep_calls")));
    const shown = await browser.texts("#finding-1 .chapter:first-child li");
    assert.match(shown[0], /^compare at deep_calls.c:1[35] kept\[\d\] = malloc/);
    assert.match(shown[1], /^\d\d frames in libc/);
    assert.match(shown[2], /^main at deep_calls.c:25 qsort\(items/);
    const titles = await browser.texts("#contents a");
    assert.deepEqual(titles.map((title) => title.split(":").pop()).sort(), ["14", "16"]);
  },

  async findings_in_the_same_line_are_told_apart_by_their_sites() {
    const twins = stored(({ findings }) => {
      findings[1] = { ...findings[0], injections: [{ site: "00000000000000c3", action: "major" }] };
      findings[0].injections.shift();
    });
    await browser.open(page(twins));
    const titles = await browser.texts("#contents a");
    assert.deepEqual(
      titles.map((title) => title.match(/\(site 0*(\w+)\)$/)[1]),
      ["b2", "c3"],
    );
  },

  async a_finding_leads_to_its_place_in_the_graph_and_back() {
    await browser.open(`${LOST}#search=yjit&weight=bytes`, { height: 500 });
    await browser.click("#finding-2 h4 a");
    assert.deepEqual(
      [await focus(), await browser.text("#site-title")],
      ["<main>", "Site ffffffffffffffff"],
    );
    assert.deepEqual([await isInSight("canvas"), await isInSight("#finding-2")], [true, false]);
    assert.equal(await browser.run(() => location.hash), "#weight=bytes&site=ffffffffffffffff");
    await browser.click("#site-status a", { text: "Finding 2" });
    assert.ok(await isInSight("#finding-2"));
  },

  async search_finds_names_site_ids_and_lines() {
    await browser.open(`${STORED}#by=site`);
    assert.equal(await search("FIELDS"), "3 sites, 19.6%");
    for (const [text, ids] of [
      ["9f2c41d0", ["9f2c41d07b6e13aa"]],
      ["00000000000000b2:1:minor", ["00000000000000b2"]],
      ["ext.c:14", ["00000000000000b2"]],
      ["ext.c:11", ["00000000000000c3", "9f2c41d07b6e13aa"]],
      ["ext.c:1", []],
      ["t.c:11", []],
    ]) {
      await search(text);
      assert.deepEqual(await column("id"), ids, text);
    }
  },

  async the_graph_zooms_and_tells_frames_apart() {
    await browser.open(STORED);
    const [native, managed, jit] = [
      await colourAt(0.15, 1),
      await colourAt(0.15, 2),
      await colourAt(0.9, 1),
    ];
    assert.notDeepEqual(native, managed);
    assert.deepEqual(
      [native[3], managed[3], jit[3] < 128],
      [255, 255, true],
      "what was left out is pale",
    );
    await browser.hover("canvas", bar(0.9, 1));
    assert.match(
      await browser.text("#tooltip"),
      /^yjit_block 80.3% · 1,001 allocations · 40,040 bytes/,
    );
    await browser.click("canvas", bar(0.1, 2));
    assert.match(
      await browser.text("#focus"),
      /^<main> test.rb 19.7% .* 4 sites stressed Leads to Finding 1, Finding 2$/,
    );
    assert.deepEqual(await column("count"), ["205", "40", "1"]);
    await browser.click("#reset");
    assert.equal(await focus(), "all sites");
    const background = () => browser.run(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await browser.click("#theme");
    assert.notEqual(await background(), light);
  },

  async the_table_sums_sorts_and_opens_a_function() {
    await browser.open(STORED);
    assert.deepEqual(await column("count"), ["1,001", "205", "40", "1"]);
    await browser.click("#sort-count");
    assert.deepEqual(await column("count"), ["1", "40", "205", "1,001"]);
    await browser.click("#sort-name");
    assert.deepEqual(await column("name a:first-child"), [
      "<main>",
      "field",
      "fields",
      "rb_str_new",
    ]);
    await browser.click("#table-rows a", { text: "fields" });
    assert.deepEqual(await column("place"), ["ext.c:11", "ext.c:14"]);
    await browser.click("#table-title a");
    await browser.choose("#by", "site");
    for (const key of ["bytes", "injections", "status", "id"]) {
      await browser.click(`#sort-${key}`);
      const order = await column(key);
      await browser.click(`#sort-${key}`);
      assert.deepEqual(await column(key), order.reverse(), key);
    }
  },

  async the_users_functions_are_charged_by_each_weight_and_in_a_diff() {
    const [before, after] = [
      ["1000", "5000"],
      ["3000", "4000"],
    ].map((counts) => run(["sites", "--live"], "containers", ...counts));
    await browser.open(`${page(before)}#search=containers.cc&status=in+scope`);
    for (const [weight, names, totals] of [
      ["count", ["drop", "keep"], ["5,000", "1,000"]],
      ["bytes", ["drop", "keep"], ["520,000", "104,000"]],
      ["live", ["keep", "drop"], ["104,000", "0"]],
    ]) {
      await browser.choose("#weight", weight);
      assert.deepEqual(
        (await column("name")).map((name) => name.slice(0, 4)),
        names,
      );
      assert.deepEqual(await column(weight), totals);
    }
    await browser.choose("#weight", "peak");
    assert.match((await column("name"))[0], /^keep/);

    await browser.open(page("--diff", "--sort", "count", before, after));
    assert.deepEqual(await column("count"), ["+2,000", "-1,000"]);
    assert.deepEqual(await column("live"), ["+208,000", "0"]);
    const isReddish = async (across) => colourAt(across, 0).then(([red, , blue]) => red > blue);
    assert.deepEqual([await isReddish(0.6), await isReddish(0.7)], [true, false]);
  },

  async each_extension_has_its_coverage() {
    await browser.open(LOST);
    assert.equal(
      await browser.text(".extension"),
      "ext.so 1 of 3 entry points stressed 3 of 3 sites stressed Reached by no test: 1 label " +
        "Reached, but not stressed: 1 size Stressed: 1",
    );
  },

  async links_reloads_back_and_forward_agree() {
    const view = async () => [
      await browser.run(() =>
        ["search", "weight", "by"].map((id) => document.getElementById(id).value),
      ),
      await browser.text("#sites"),
      await browser.run(() => document.querySelector("canvas").toDataURL()),
    ];
    await browser.open(STORED);
    const views = [await view()];
    for (const step of [
      () => browser.click("canvas", bar(0.1, 2)),
      () => browser.press("/", ..."field"),
      () => browser.choose("#weight", "sites"),
      () => browser.choose("#by", "line"),
    ]) {
      await step();
      assert.notDeepEqual(await view(), views.at(-1));
      views.push(await view());
    }
    for (const [steps, index] of [
      [-1, 3],
      [-2, 1],
      [-1, 0],
      [2, 2],
      [2, 4],
    ]) {
      await browser.travel(steps);
      assert.deepEqual(await view(), views[index]);
    }
    await browser.reload();
    assert.deepEqual(await view(), views[4]);
    await browser.leaveAndReturn();
    assert.deepEqual(await view(), views[4]);

    const link = await browser.run(() => location.href);
    await browser.open(link);
    assert.deepEqual(await view(), views[4]);
    await browser.open(
      `${STORED}#zoom=none.x&weight=live&by=constructor&sort=-&rows=-1&site=0&status=%`,
    );
    assert.deepEqual(await view(), views[0]);
  },

  async the_keyboard_reaches_everything_and_leaves_the_browser_its_keys() {
    await browser.open(LOST);
    await browser.tabTo(".stack summary");
    await browser.press("Enter");
    assert.equal((await browser.texts(".stack details[open] li")).length, 2);
    await browser.tabTo("canvas");
    for (const [key, name] of [
      ["ArrowDown", "yjit_block"],
      ["ArrowLeft", "ruby+0x1130"],
      ["ArrowDown", "<main>"],
      ["ArrowUp", "ruby+0x1130"],
      ["Escape", "all sites"],
    ]) {
      await browser.press(key);
      assert.equal(await focus(), name);
    }
    const isLeftAlone = await browser.run(() =>
      document.activeElement.dispatchEvent(
        new KeyboardEvent("keydown", {
          key: "ArrowLeft",
          altKey: true,
          bubbles: true,
          cancelable: true,
        }),
      ),
    );
    assert.ok(isLeftAlone);
    await browser.tabTo("#sort-bytes");
    await browser.press("Enter", "Enter");
    assert.equal((await column("bytes"))[0], "40");
    for (const _ of ["the function", "its site"]) {
      await browser.tabTo("#table-rows a");
      await browser.press("Enter");
    }
    assert.equal(await browser.text("#site-title"), "Site ffffffffffffffff");
  },

  async a_phone_needs_no_sideways_scrolling_and_no_hover() {
    const width = () => browser.run(() => document.documentElement.scrollWidth);
    await browser.open(LOST, PHONE);
    await browser.tap("canvas", bar(0.9, 1, 28));
    assert.match(await browser.text("#focus"), /^yjit_block 80.3% · 1,001 allocations/);
    await browser.tap("#table-rows a");
    await browser.tap("#table-rows a");
    assert.deepEqual(
      [await browser.text("#site-title"), await width()],
      ["Site 00000000000000d4", PHONE.width],
    );
    await browser.open(`${page(awkward())}#by=site`, PHONE);
    assert.equal(await width(), PHONE.width);
  },

  async print_unfolds_the_stacks_and_folds_them_again() {
    const foldedFrames = () => browser.texts(".stack details li");
    await browser.open(LOST);
    await browser.run(() =>
      addEventListener(
        "beforeprint",
        () => (window.folds = document.querySelectorAll("details:not([open])").length),
      ),
    );
    await browser.send("Page.printToPDF", { pageRanges: "1" });
    assert.equal(await browser.run(() => window.folds), 0);
    assert.deepEqual(await foldedFrames(), []);
  },

  async findings_read_well_without_scripts_and_styles() {
    const server = createServer((request, response) => {
      response.setHeader("Content-Security-Policy", JENKINS_POLICY);
      response.setHeader("Content-Type", "text/html");
      response.end(readFileSync(new URL(LOST)));
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    await browser.open(`http://127.0.0.1:${server.address().port}/`);
    assert.deepEqual(await browser.texts("button, input, select, canvas, table, a[href*='=']"), []);
    const text = await browser.text("body");
    assert.match(text, /^2 findings Verdict: 2 findings \(exit 1\) stackshake gc -- ruby test.rb /);
    assert.match(text, / field at ext.c:2 \[inlined\] fields at ext.c:11 VALUE text = /);
    assert.match(text, / Replay: stackshake gc --only 9f2c/);
    assert.match(text, / Top sites .* 1,001 allocations, 40,040 bytes \(site 00000000000000d4\)/);
  },

  async awkward_text_stays_text() {
    await browser.open(`${page(awkward())}#site=9f2c41d07b6e13aa&function=<img src=x>`);
    assert.equal(await browser.run(() => document.images.length), 0);
    for (const selector of ["#runs", ".finding h3", "#focus", "#site-stack"])
      assert.match(await browser.text(selector), /<\/script><img/);
    await browser.click("#table-title a");
    assert.match((await column("name"))[0], /<\/script><img/);
  },

  async a_hundred_thousand_sites_open_from_one_file() {
    await browser.open(`${page(manySites(100_000))}#by=site`);
    assert.match(await browser.text("#focus"), / 100,000 sites /);
    assert.equal(browser.requests.length, 1);
    await browser.click("#more");
    assert.equal(await browser.text("#table-length"), "200 of 100,000 sites");
    assert.equal((await column("id")).length, 200);
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(tests)) {
  try {
    await tests[name]();
    assert.deepEqual(browser.errors, []);
    console.log(`ok      ${name}`);
  } catch (error) {
    console.log(error, ...browser.errors.splice(0), `\nFAILED  ${name}`);
    process.exitCode = 1;
  }
}
await browser.stop();
