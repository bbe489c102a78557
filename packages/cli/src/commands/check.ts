import type { Project } from "@prompt-cache/analysis";
import { setBaseRef } from "@prompt-cache/rules";
import type { ResultCache } from "../check/cache/result-cache.ts";
import { checkProjects } from "../check/check-project.ts";
import { parseCheckFlags } from "../check/flags.ts";
import type { CheckFlags } from "../check/flags.ts";
import { formatGitHub } from "../check/formats/github.ts";
import { formatSarif } from "../check/formats/sarif.ts";
import { formatStylish } from "../check/formats/stylish.ts";
import { formatFlagHints, formatInventoryCount, formatProblemCount } from "../check/formats/summary.ts";
import { sortResults } from "../check/impact.ts";
import { checkLocks } from "../check/locks.ts";
import { suppressExisting } from "../check/only-new.ts";
import { countNotices, countProblems, toResult } from "../check/report.ts";
import type { Report } from "../check/report.ts";
import { applySuppressions } from "../check/suppressions.ts";
import { printNotice } from "../notices.ts";
import { selectFiles } from "../select-files.ts";
import type { Selection } from "../select-files.ts";
import { getUnstagedFiles } from "../unstaged.ts";

export const help = `Usage: prompt-cache check [paths] [options]

Runs the lint rules on files, directories or globs (default: the working directory).
Excludes tests and git-ignored files, and applies eslint-disable comments.

Output:
  --explain               Print each finding's trace from source to sink, with code frames
  --sort <order>          file (default), or cost for the costliest finding first
  -f, --format <name>     stylish (default), json, sarif or github
  --quiet                 Report errors only, with no summary if there are none

Rules:
  --preset <name>         recommended (default), strict or none
  --rule <setting>        Override one rule of the preset. May be repeated:
                            --rule no-inline-tools
                            --rule no-changing-tool-set=off
                            --rule 'name: [warn, { option: true }]'
  --max-warnings <count>  Fail if warnings and skipped files exceed this count

Existing findings:
  --base <ref>            Compare pinned lists with this commit, and print which tools changed
  --only-new              With --base: report only the findings that this branch added
  --suppress-all          Record every current error in eslint-suppressions.json
  --prune-suppressions    Remove the suppressions of errors that no longer occur
  --suppressions-location <file>
                          Use this file instead of eslint-suppressions.json

Files:
  --cache                 Reuse the results whose inputs are unchanged since the last run
  --skip-unstaged         In a commit hook: exclude untracked files and those with unstaged changes
  --no-prefilter          Parse every file, including those that mention no tool or prompt

Exit status: 0 for no findings or only warnings, 1 for errors, 2 if the check could not run.`;

async function openCaches(
  selections: Selection[],
  { settings, prefilter }: CheckFlags,
): Promise<Map<Project, ResultCache>> {
  const { ResultCache } = await import("../check/cache/result-cache.ts");
  const settingsKey = JSON.stringify([prefilter, [...settings].map(([rule, setting]) => [rule.name, setting])]);
  return new Map(selections.map(({ project }) => [project, new ResultCache(project, settingsKey)]));
}

function removeWarnings(report: Report): Report {
  const results = report.results.map(({ filePath, messages, suppressedMessages }) => {
    const errors = messages.filter(({ severity }) => severity === 2);
    return toResult(filePath, errors, suppressedMessages);
  });
  return { ...report, results };
}

function formatReport(report: Report, flags: CheckFlags): string {
  switch (flags.format) {
    case "json":
      return JSON.stringify(sortResults(report.results, flags.order));
    case "sarif":
      return formatSarif(report, flags);
    case "github":
      return formatGitHub(report, flags);
    case "stylish":
      return formatStylish(report, flags);
  }
}

async function summarizeChangedTools(selections: Selection[]): Promise<string[]> {
  const { summarizeSinceBase } = await import("../pins/summary.ts");
  const summaries: string[] = [];
  for (const { project, files } of selections) summaries.push(await summarizeSinceBase(project, files));
  return summaries.filter(Boolean);
}

function printReport(report: Report, changeSummaries: string[], flags: CheckFlags): void {
  const output = formatReport(report, flags);
  const hints = flags.format === "stylish" ? formatFlagHints(report, flags) : "";
  const hasSummary = !flags.quiet || countProblems(report).errorCount > 0;
  const summary = hasSummary ? [`${formatProblemCount(report)}${hints}\n${formatInventoryCount(report)}`] : [];
  const footer = [...changeSummaries, ...summary].join("\n\n");
  // In the machine-readable formats, standard output holds nothing else.
  const [stdout, stderr] = flags.format === "stylish" ? [`${output}\n\n${footer}`.trim(), ""] : [output, footer];
  if (stdout) console.log(stdout);
  if (stderr) console.error(stderr);
}

function getExitStatus(report: Report, maxWarnings: number): number {
  const skippedCount = countNotices(report, "skipped");
  if (report.results.length === 0 && skippedCount > 0) return 2;
  const { errorCount, warningCount } = countProblems(report);
  if (errorCount > 0) return 1;
  if (warningCount + skippedCount <= maxWarnings) return 0;
  console.error(`Too many warnings: ${warningCount + skippedCount}, where --max-warnings allows ${maxWarnings}.`);
  return 1;
}

export async function run(args: string[]): Promise<number> {
  const flags = parseCheckFlags(args);
  const { base } = flags;
  const unstaged = getUnstagedFiles(flags.skipUnstaged);
  const selections = selectFiles(flags.paths, unstaged);
  if (base !== undefined) for (const { project } of selections) setBaseRef(project, base);

  const caches = flags.cache ? await openCaches(selections, flags) : undefined;
  const { pinnedSelections, ...report } = checkProjects(selections, flags, caches);
  const locks = checkLocks(pinnedSelections, flags.settings, unstaged, flags.paths);
  report.results = await applySuppressions(report.results, flags);
  if (base !== undefined && flags.onlyNew) report.results = suppressExisting(report.results, base, flags);
  report.results.push(...locks.results);

  for (const notice of report.notices) printNotice(notice);
  for (const note of locks.notes) console.error(note);
  const changeSummaries = base === undefined ? [] : await summarizeChangedTools(pinnedSelections);
  printReport(flags.quiet ? removeWarnings(report) : report, changeSummaries, flags);
  for (const cache of caches?.values() ?? []) await cache.save();
  return getExitStatus(report, flags.maxWarnings);
}
