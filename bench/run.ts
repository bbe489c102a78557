// Measures the product against its speed requirements. docs/performance.md gives the method.
// Usage: npm run bench -- [directory] [--only ROWS] [--runs N] [--quick] [--files N] [--dist DIR]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { isSourceFile, listFiles } from "@prompt-cache/analysis";
import { generateProject } from "./generate.ts";
import { computeMedian, getTimes, runInterleaved, timeScript } from "./measure.ts";
import type { Measurement } from "./measure.ts";
import { printRecordRows } from "./record.ts";
import { printReplayMemory } from "./replay.ts";
import { sampleToolFiles } from "./sample.ts";
import {
  copySource,
  createScratchDirectory,
  DEFAULT_DIST,
  linkDependencies,
  REPOSITORY,
  resolveArgument,
  runGit,
  writeConfig,
} from "./subject.ts";
import { printAddedTime, printHeader, printRow, printSlowdown, printSpeedup, selectMedianAndWorst } from "./table.ts";
import type { Comparison } from "./table.ts";
import { measureWatchFetch } from "./watch-fetch.ts";

const ESLINT = path.join(REPOSITORY, "node_modules/eslint/bin/eslint.js");
const JSCODESHIFT = path.join(REPOSITORY, "node_modules/jscodeshift/bin/jscodeshift.js");
const SCALE_FILE_COUNT = 20_000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string" },
    runs: { type: "string" },
    quick: { type: "boolean" },
    files: { type: "string", default: "1000" },
    dist: { type: "string", default: DEFAULT_DIST },
  },
});
const roundCount = Number(values.runs ?? (values.quick ? 1 : 3));
if (!Number.isInteger(roundCount) || roundCount < 1) {
  throw new Error(`--runs takes a positive integer, not ${values.runs}.`);
}
const bin = path.join(resolveArgument(values.dist), "bin.js");

const scratch = createScratchDirectory();
const root = path.join(scratch, "project");
const pluginUrl = JSON.stringify(pathToFileURL(path.join(path.dirname(bin), "index.js")));
const parseOnlyConfig = writeConfig(path.join(scratch, "parse-only.mjs"));
const oneRuleConfig = writeConfig(path.join(scratch, "one-rule.mjs"), '{ rules: { "no-debugger": "error" } }');
const recommendedConfig = writeConfig(path.join(scratch, "recommended.mjs"), `await loadTimedPreset(${pluginUrl})`);

const timeCheck = (...args: string[]): Measurement => timeScript(root, bin, "check", ...args);
const timeESLint = (config: string, target = "."): Measurement =>
  timeScript(root, ESLINT, "--quiet", "--config", config, target);

/** Times `check --cache` on `target`, after an edit to `editedFile`. */
function timeCachedCheck(editedFile: string, target: string): Measurement {
  fs.appendFileSync(editedFile, "\n// Edited.\n");
  return timeCheck("--cache", target);
}

function compareJobs(subject: () => Measurement, baseline: () => Measurement): Comparison {
  const measurements = runInterleaved(roundCount, { subject, baseline });
  return { subject: getTimes(measurements.subject), baseline: getTimes(measurements.baseline) };
}

let sample: string[] | undefined;
const getSample = (): string[] => (sample ??= sampleToolFiles(root, values.quick ? 3 : 8));
const countSourceFiles = (directory: string): number => listFiles(directory).filter(isSourceFile).length;

function formatPeakMemory(measurements: Measurement[]): { megabytes: number; text: string } {
  const megabytes = Math.round(computeMedian(measurements.map(({ peakBytes }) => peakBytes)) / 1e6);
  return { megabytes, text: `${megabytes} MB` };
}

const ROWS: Record<string, () => void | Promise<void>> = {
  check() {
    const editedFile = getSample()[0] as string;
    timeCheck("--cache");
    const { cold, cached, parsed } = runInterleaved(roundCount, {
      cold: () => timeCheck(),
      cached: () => timeCachedCheck(editedFile, "."),
      parsed: () => timeESLint(parseOnlyConfig),
    });
    const baseline = getTimes(parsed);
    printSpeedup("`check`, cold, against ESLint that only parses", { subject: getTimes(cold), baseline }, 12);
    printSpeedup("`check --cache` after one edit, against the same", { subject: getTimes(cached), baseline }, 30);
    printRow({ label: "Peak memory of `check`, cold", result: formatPeakMemory(cold).text });
  },

  plugin() {
    const { linted, trivial } = runInterleaved(roundCount, {
      linted: () => timeESLint(recommendedConfig),
      trivial: () => timeESLint(oneRuleConfig),
    });
    const subject = getTimes(linted);
    const outsidePlugin = linted.map(({ ms, pluginMs }) => ms - pluginMs);
    printAddedTime("Time that `recommended` adds, against `no-debugger`", { subject, baseline: getTimes(trivial) }, 8);
    printAddedTime("Time inside the plugin, against the rest of its run", { subject, baseline: outsidePlugin }, 8);
  },

  warm() {
    const args = [path.join(import.meta.dirname, "warm-lint.js"), recommendedConfig, parseOnlyConfig, ...getSample()];
    const output = execFileSync(process.execPath, args, { cwd: root, encoding: "utf8" });
    const [withRules = [], withoutRules = []] = JSON.parse(output) as number[][][];
    const byFile = withRules.map((subject, index) => ({ subject, baseline: withoutRules[index] ?? [] }));
    for (const [label, comparison] of selectMedianAndWorst(byFile)) {
      printSlowdown(`Warm re-lint of a tool file, against no rules (${label})`, comparison, 2);
    }
  },

  file() {
    timeCheck("--cache");
    const byFile = getSample().map((file) =>
      compareJobs(
        () => timeCachedCheck(file, file),
        () => timeESLint(parseOnlyConfig, file),
      ),
    );
    for (const [label, comparison] of selectMedianAndWorst(byFile)) {
      printSpeedup(`\`check --cache\` on one edited file, against ESLint on it (${label})`, comparison, 2);
    }
  },

  migrate() {
    const timeMigration = (): Measurement => {
      runGit(root, "reset", "--hard");
      const measurement = timeScript(root, bin, "migrate", "--write");
      runGit(root, "reset", "--hard");
      runGit(root, "clean", "--force");
      return measurement;
    };
    const transform = path.join(import.meta.dirname, "parse-only.cjs");
    const options = ["--silent", "--extensions=js,jsx,mjs,cjs,ts,tsx,mts,cts", "--ignore-pattern=node_modules"];
    const timeParse = (): Measurement => timeScript(root, JSCODESHIFT, ...options, "-t", transform, ".");
    printSpeedup("`migrate --write`, against jscodeshift that only parses", compareJobs(timeMigration, timeParse), 1);
  },

  memory() {
    const workspace = path.join(scratch, "workspace");
    const copyCount = Math.ceil(SCALE_FILE_COUNT / countSourceFiles(root));
    for (let index = 0; index < copyCount; index++) copySource(root, path.join(workspace, `copy-${index}`));
    fs.writeFileSync(path.join(workspace, "package.json"), '{ "workspaces": ["*"] }');
    const { checked } = runInterleaved(roundCount, { checked: () => timeScript(workspace, bin, "check") });
    const { megabytes, text } = formatPeakMemory(checked);
    printRow({
      label: `Peak memory of \`check\` on ${countSourceFiles(workspace)} files`,
      result: text,
      requirement: { text: "1 GB", isMet: megabytes <= 1000 },
      times: `${(computeMedian(getTimes(checked)) / 1000).toFixed(1)} s`,
    });
  },

  record: () => printRecordRows(bin, roundCount),
  replay: () => printReplayMemory(bin, scratch, roundCount),

  async fetch() {
    for (const [kind, comparison] of Object.entries(await measureWatchFetch())) {
      printSlowdown(`\`watchFetch\` on a ${kind} 500 KB request, against \`JSON.parse\``, comparison, 3);
    }
  },
};

const selectedRows = (values.only?.split(",") ?? Object.keys(ROWS)).map((name) => {
  const measure = ROWS[name];
  if (!measure) throw new Error(`--only takes a list of ${Object.keys(ROWS).join(", ")}.`);
  return measure;
});

const directory = positionals[0] === undefined ? undefined : resolveArgument(positionals[0]);
if (directory) copySource(directory, root);
else generateProject(root, Number(values.files));
runGit(root, "init");
runGit(root, "add", "--all");
runGit(root, "commit", "--no-gpg-sign", "--no-verify", "--message", "Subject");
fs.writeFileSync(path.join(root, ".git/info/exclude"), "node_modules\n");
// The type check of `migrate` needs the SDKs. A project that has none installed uses this repository's.
linkDependencies(directory && fs.existsSync(path.join(directory, "node_modules")) ? directory : REPOSITORY, root);

const title = directory ? path.basename(directory) : "Generated project";
console.log(`${title}, ${countSourceFiles(root)} files; rounds: ${roundCount}`);
console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}\n`);
printHeader();
for (const measure of selectedRows) await measure();
