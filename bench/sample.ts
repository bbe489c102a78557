import { FileModel } from "@prompt-cache/analysis";
import type { Project } from "@prompt-cache/analysis";
import { FileLint, getPresetRules } from "@prompt-cache/rules";
import { selectFiles } from "../packages/cli/src/select-files.ts";

/** ESLint's fixed cost for a file, as the number of characters that it parses in that time. */
const FIXED_COST_LENGTH = 1500;

/** Lints `text` as the content of `file`, and returns the time in milliseconds. */
function timeLint(project: Project, file: string, text: string): number {
  const start = performance.now();
  project.refresh();
  const lint = new FileLint(project, file, text);
  for (const [rule] of getPresetRules("recommended")) lint.getFindings(rule);
  return performance.now() - start;
}

function isToolFile(project: Project, file: string, text: string): boolean {
  const lint = new FileLint(project, file, text);
  const model = lint.passesPrefilter({}) && lint.source && FileModel.of(project, lint.source);
  return model ? model.definitions.length + model.requests.length > 0 : false;
}

/**
 * Among the files that define or send tools, the `count` that take longest to lint again for their length, slowest
 * first, and then `count` more at even intervals of that ranking.
 */
export function sampleToolFiles(root: string, count: number): string[] {
  const candidates = selectFiles([root]).flatMap(({ project, files }) =>
    files.flatMap((file) => {
      const text = project.getText(file);
      if (text === undefined || !/[jt]sx?$/.test(file) || !isToolFile(project, file, text)) return [];
      // The minimum discounts cold caches and garbage collections.
      const ms = Math.min(...[1, 2, 3].map((lineCount) => timeLint(project, file, text + "\n".repeat(lineCount))));
      return { file, cost: ms / (text.length + FIXED_COST_LENGTH) };
    }),
  );
  if (candidates.length === 0) throw new Error("No file in this directory defines or sends tools.");
  const ranking = candidates.sort((a, b) => b.cost - a.cost).map(({ file }) => file);
  const spread = Array.from(
    { length: count },
    (_, index) => ranking[Math.floor(((index + 0.5) * ranking.length) / count)] ?? [],
  );
  return [...new Set([...ranking.slice(0, count), ...spread.flat()])];
}
