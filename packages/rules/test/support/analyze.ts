import {
  getRelativePath,
  getSourceFile,
  isSourceFile,
  listFiles,
  MARKER_KEYS,
  Project,
  readText,
  TEST_FILES,
} from "@prompt-cache/analysis";
import path from "node:path";
import { FileLint, getPresetRules } from "../../src/index.ts";

/** A finding, with the location of the first step of its trace. Without a trace, that is where it is reported. */
export interface Cause {
  rule: string;
  file: string;
  offset: number;
}

export interface ProjectAnalysis {
  causes: Cause[];
  /** The reason of each limit that was reached, and of each file that was skipped. */
  notices: string[];
  /** Whether the analysis found a definition, tool list, system prompt, history or cache marker in one of the files `names`. */
  hasSink(names: string[]): boolean;
}

function hasSink(lint: FileLint): boolean {
  if (lint.mapInventory(({ role }) => role).length > 0) return true;
  return (lint.source?.getIdentifiersIn(MARKER_KEYS).length ?? 0) > 0;
}

/** Runs the recommended rules without ESLint, whose messages have no trace, notice or inventory. */
export function analyzeDirectory(root: string): ProjectAnalysis {
  const project = new Project(root);
  const lints = listFiles(root)
    .filter(isSourceFile)
    .map((absolute) => ({ absolute, file: getRelativePath(root, absolute) }))
    .filter(({ file }) => !TEST_FILES.some((glob) => path.posix.matchesGlob(file, glob)))
    .map(({ absolute, file }) => ({ file, lint: new FileLint(project, absolute, readText(absolute)) }));
  const causes = lints.flatMap(({ file, lint }) =>
    getPresetRules("recommended").flatMap(([rule]) =>
      lint.getFindings(rule).map(({ at, trace }) => {
        const node = trace?.[0]?.node;
        const sourceFile = node ? getRelativePath(root, getSourceFile(node).path) : file;
        return { rule: rule.name, file: sourceFile, offset: (node ?? at).start };
      }),
    ),
  );
  return {
    causes,
    notices: [...lints.flatMap(({ lint }) => lint.notices.map(({ reason }) => reason)), ...project.skipped.values()],
    hasSink: (names) => lints.some(({ file, lint }) => names.includes(file) && hasSink(lint)),
  };
}
