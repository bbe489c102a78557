import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { FileModel, getListId, mayContainToolLists, ProjectError, describeSyntaxError } from "@prompt-cache/analysis";
import type { Project } from "@prompt-cache/analysis";
import { planFileMigration } from "@prompt-cache/codemod";
import type { MigrationPlan } from "@prompt-cache/codemod";
import type { Lock } from "@prompt-cache/rules";
import { parseDirectives, findDisablingDirectives } from "../check/directives.ts";
import { printSkipped } from "../notices.ts";

const RULES = { tool: "prompt-cache/no-inline-tools", list: "prompt-cache/require-tool-order" };

/** Plans the migration of a parsed file, except for what `lock` pins or a comment disables. */
export function planModel(model: FileModel, lock: Lock): MigrationPlan {
  const { project, file } = model;
  // A blanket `eslint-disable` says nothing about tools.
  const directives = parseDirectives(file).filter(({ label, value }) => value !== "" || label === "eslint-enable");
  return planFileMigration(model, {
    isLocked: (name) => lock.has(getListId(project, file.path, name)),
    isDisabled: ({ start }, kind) =>
      findDisablingDirectives({ ruleId: RULES[kind], message: "", severity: 2, ...file.getPosition(start) }, directives)
        .length > 0,
  });
}

/** A file's plan, or why it cannot be migrated; undefined if it has no definition or list. */
export function planFile(
  project: Project,
  file: string,
  lock: Lock,
  parsesAll: boolean,
): MigrationPlan | string | undefined {
  const text = project.getText(file);
  if (text?.includes("\uFFFD") && !isUtf8(fs.readFileSync(file))) return "it is not valid UTF-8";
  if (text !== undefined && !parsesAll && !mayContainToolLists(project.getSearchableText(file), project.config)) {
    return undefined;
  }
  const source = project.getSourceFile(file);
  if (!source) {
    const reason = project.skipped.get(file) ?? "it cannot be read";
    // A bundle, or a file over the size limit, is not source that anyone maintains.
    return text === undefined ? reason : void printSkipped(file, reason);
  }
  if (source.problem) return describeSyntaxError(source);
  try {
    const plan = planModel(FileModel.of(project, source), lock);
    const { tools, orderings, skippedLists, unchangedTools, unchangedLists } = plan;
    return [tools, orderings, skippedLists, unchangedTools, unchangedLists].some(({ length }) => length > 0)
      ? plan
      : undefined;
  } catch (error) {
    if (error instanceof ProjectError || process.env.PROMPT_CACHE_DEBUG) throw error;
    return `the analysis failed (${String(error)})`;
  }
}
