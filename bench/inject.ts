// Injects faults into a copy of a project, one at a time, and prints the share that `check` reports.
// Usage: npm run bench:inject -- <directory> [--count N] [--seed TEXT] [--kinds clock,ranking,filter] [--dist DIR]
import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { getRelativePath, isComponentFile, isSourceFile, isTestFile, Project } from "@prompt-cache/analysis";
import type { ESLint } from "eslint";
import { FAULT_KINDS, findInjections } from "./injection-sites.ts";
import type { FaultKind, Injection } from "./injection-sites.ts";
import { copySource, createScratchDirectory, DEFAULT_DIST, resolveArgument } from "./subject.ts";

const EXPECTED_RULES: Record<FaultKind, RegExp> = {
  clock: /no-volatile-definition/,
  ranking: /no-sorted-tools|no-unstable-tool-order/,
  filter: /no-changing-tool-set/,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: "string", default: "10" },
    seed: { type: "string", default: "" },
    kinds: { type: "string", default: FAULT_KINDS.join() },
    dist: { type: "string", default: DEFAULT_DIST },
  },
});
const requestedKinds = values.kinds.split(",");
const kinds = FAULT_KINDS.filter((kind) => requestedKinds.includes(kind));
const count = Number(values.count);
if (positionals[0] === undefined) throw new Error("Pass the directory to inject faults into.");
if (kinds.length !== requestedKinds.length) throw new Error(`--kinds takes a list of ${FAULT_KINDS.join(", ")}.`);
if (!(count > 0)) throw new Error(`--count takes a positive number, not ${values.count}.`);

const bin = path.join(resolveArgument(values.dist), "bin.js");
const root = createScratchDirectory();
copySource(resolveArgument(positionals[0]), root);

function findAllInjections(): Injection[] {
  const project = new Project(root);
  return project.listing.files.flatMap((file) => {
    if (!isSourceFile(file) || isComponentFile(file) || isTestFile(getRelativePath(root, file))) return [];
    project.trim();
    const source = /tool|input_?schema/i.test(project.getText(file) ?? "") ? project.getSourceFile(file) : undefined;
    return source && !source.problem ? findInjections(source) : [];
  });
}

function formatLocation({ path: file, line }: Injection): string {
  return `${getRelativePath(root, file)}:${line}`;
}

/** Up to `count` of `injections`, chosen by the seed. Every file gets one before any gets a second. */
function sampleInjections(injections: Injection[]): Injection[] {
  const getRank = (injection: Injection): string => hash("sha1", values.seed + formatLocation(injection));
  const shuffled = injections.toSorted((a, b) => getRank(a).localeCompare(getRank(b)));
  return [...Map.groupBy(shuffled, (injection) => injection.path).values()]
    .flatMap((group) => group.map((injection, index) => ({ injection, index })))
    .sort((a, b) => a.index - b.index)
    .slice(0, count)
    .map(({ injection }) => injection);
}

/** The findings in each of `files`, as `rule:line`. */
function checkFiles(files: string[]): Map<string, string[]> {
  const args = [bin, "check", "--format", "json", ...files];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: root,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (status !== 0 && status !== 1) throw new Error(`check exited with status ${status}:\n${stderr}`);
  const results = JSON.parse(stdout) as ESLint.LintResult[];
  return new Map(results.map(({ filePath, messages }) => [filePath, messages.map((m) => `${m.ruleId}:${m.line}`)]));
}

function isReported(injection: Injection, baseline: string[] = []): boolean {
  const original = fs.readFileSync(injection.path);
  fs.writeFileSync(injection.path, injection.apply());
  const findings = checkFiles([injection.path]).get(injection.path) ?? [];
  fs.writeFileSync(injection.path, original);
  return findings.some((finding) => EXPECTED_RULES[injection.kind].test(finding) && !baseline.includes(finding));
}

function formatShare(reportedCount: number, total: number): string {
  return total === 0 ? "no sites" : `${reportedCount} of ${total} (${Math.round((reportedCount / total) * 100)}%)`;
}

const injections = findAllInjections();
const sample = kinds.flatMap((kind) => sampleInjections(injections.filter((injection) => injection.kind === kind)));
const baselines = sample.length > 0 ? checkFiles([...new Set(sample.map((injection) => injection.path))]) : undefined;
const reported = sample.filter((injection) => {
  const isFound = isReported(injection, baselines?.get(injection.path));
  if (!isFound) console.log(`missed ${injection.kind} at ${formatLocation(injection)}`);
  return isFound;
});
for (const kind of kinds) {
  const countKind = (list: Injection[]): number => list.filter((injection) => injection.kind === kind).length;
  console.log(`${kind}: ${formatShare(countKind(reported), countKind(sample))}; ${countKind(injections)} sites`);
}
console.log(`reported in the edited file: ${formatShare(reported.length, sample.length)}`);
