// Makes the pages that page_test.mjs opens, in the current folder.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const HERE = `${process.env.SOURCE}/tests/cli/report`;
const STORED = `${HERE}/../stored/results-1.json`;
let count = 0;

function save(text) {
  const path = `${++count}.json`;
  writeFileSync(path, text);
  return path;
}

const output = (...command) => execFileSync(command[0], command.slice(1), { maxBuffer: 1 << 30 });

// Each of these, and run, gives a results file.
export const awkward = () => save(output("jq", "-f", `${HERE}/awkward.jq`, STORED));
export const manySites = (sites) =>
  save(output("awk", "-v", `sites=${sites}`, "-f", `${HERE}/many_sites.awk`));

export function stored(change = () => {}) {
  const results = JSON.parse(readFileSync(STORED, "utf8"));
  change(results);
  return save(JSON.stringify(results));
}

// The first finding has a test and a lost object, and the extension has entry points.
export const withLostObject = () =>
  stored((results) => {
    results.verdict = { exit: 1, reason: "2 findings" };
    results.frames[2].source = "VALUE text = rb_str_new(start, length);";
    results.extensions = [
      { module: "/x/ext.so", stressed: ["fields"], unstressed: ["size"], unreached: ["label"] },
    ];
    Object.assign(results.findings[0], {
      test: { name: "ExtTest#test_fields", file: "test.rb", line: 3 },
      lost: {
        type: "String",
        fate: "freed",
        injection: 1,
        stack: [0, 0, 2, 3, 4],
        used: [5, 6, 3, 4],
      },
      source_replay: "stackshake gc --only fields -- ruby test.rb",
    });
  });

// `options` start with the subcommand, and `program` is one of this folder's.
export function run(options, program, ...words) {
  const path = `${++count}.json`;
  const command = [`${process.env.BUILD}/tests/cli/report/report_${program}`, ...words];
  spawnSync("stackshake", [...options, "-o", path, "--", ...command]);
  return path;
}

// The address of the page that `stackshake report` writes for these arguments.
export function page(...words) {
  const path = `${++count}.html`;
  output("stackshake", "report", "-o", path, ...words);
  return pathToFileURL(path).href;
}
