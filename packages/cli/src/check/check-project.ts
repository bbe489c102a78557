import type { Project } from "@prompt-cache/analysis";
import { FileLint, getSkippedFiles } from "@prompt-cache/rules";
import { countRoles } from "../inventory/roles.ts";
import { deduplicateNotices } from "../notices.ts";
import { shouldParseAll } from "../select-files.ts";
import type { Selection } from "../select-files.ts";
import type { ResultCache } from "./cache/result-cache.ts";
import { checkFile, runDeferredRules } from "./check-file.ts";
import type { FileReport } from "./check-file.ts";
import { toResult } from "./report.ts";
import type { Report } from "./report.ts";
import type { RuleSettings } from "./rule-settings.ts";

export interface CheckOptions {
  settings: RuleSettings;
  prefilter: boolean;
}

/** Returns undefined if `file` cannot be read. */
function getFileReport(
  project: Project,
  file: string,
  { settings, prefilter }: CheckOptions,
  cache: ResultCache | undefined,
): FileReport | undefined {
  let lint: FileLint | undefined;
  const getLint = (): FileLint | undefined => {
    const text = project.getText(file);
    return text === undefined ? undefined : (lint ??= new FileLint(project, file, text, { prefilter }));
  };
  const check = (): FileReport | undefined => getLint() && checkFile(lint as FileLint, settings);
  const report = cache ? cache.getReport(file, check) : check();
  return report?.deferredRules.length && getLint() ? runDeferredRules(lint as FileLint, report) : report;
}

/** `pinnedSelections` are `selections`, reduced to the files that may have a pinned list. */
export function checkProjects(
  selections: Selection[],
  options: CheckOptions,
  caches?: Map<Project, ResultCache>,
): Report & { pinnedSelections: Selection[] } {
  const parseAll = shouldParseAll(selections);
  const reports = new Map<string, FileReport>();
  for (const { project, files } of selections) {
    for (const file of files) {
      if (parseAll) project.getSourceFile(file);
      const report = getFileReport(project, file, options, caches?.get(project));
      if (report) reports.set(file, report);
    }
  }
  const results = selections.flatMap(({ project, files }) =>
    files.flatMap((file) => {
      const report = reports.get(file);
      return report && !project.skipped.has(file) ? toResult(file, report.messages, report.suppressedMessages) : [];
    }),
  );
  return {
    results,
    notices: deduplicateNotices([
      ...reports.values().flatMap(({ notices }) => notices),
      ...selections.flatMap(({ project }) => getSkippedFiles(project)),
    ]),
    roleCounts: countRoles([...reports.values().flatMap(({ roles }) => roles)]),
    pinnedSelections: selections.map(({ project, files }) => ({
      project,
      files: files.filter((file) => reports.get(file)?.mayHavePinnedLists ?? true),
    })),
  };
}
