import type { FileModel, Node } from "@prompt-cache/analysis";
import { getListId } from "@prompt-cache/analysis";
import { planFileMigration } from "@prompt-cache/codemod";
import type { Fix, MigrationPlan } from "@prompt-cache/codemod";
import { getCurrentLock } from "./lock/lock-file.ts";
import type { Finding } from "./rule.ts";

/** What `migrate` would do in a file. Both rules that report it share one plan. */
export function getMigrationPlan(model: FileModel): MigrationPlan {
  const { project, file } = model;
  return project.memoizePerSnapshot(`migration plan of ${file.path}`, () => {
    const lock = getCurrentLock(project);
    return planFileMigration(model, {
      isLocked: (name) => lock instanceof Map && lock.has(getListId(project, file.path, name)),
    });
  });
}

/** A test of whether a comment may disable `rule` at a node, so that no other finding's fix may edit that node. */
export function createDisabledTest({ file }: FileModel, rule: string): (node: Node) => boolean {
  const directives = file.comments.flatMap(({ value, start, end }) => {
    const [directive, scope, rest = ""] = /^(?:es|ox)lint-disable(-line|-next-line)?\b(.*)/s.exec(value.trim()) ?? [];
    const rules = rest.split("--")[0]?.trim() ?? "";

    return directive && (rules === "" || rules.includes(rule))
      ? { scope, start, line: file.getPosition(end).line }
      : [];
  });
  return (node) =>
    directives.some(({ scope, start, line }) =>
      scope ? file.getPosition(node.start).line === line + (scope === "-line" ? 0 : 1) : start < node.start,
    );
}

/** The codemod's edit as a fix or, where only a type checker could show it to be safe, as a suggestion. */
export function toFixOrSuggestion({ edit, isTypeSafe }: Fix): Pick<Finding<"apply">, "fix" | "suggestions"> {
  if (!edit) return {};
  return isTypeSafe ? { fix: [edit] } : { suggestions: [{ messageId: "apply", edits: [edit] }] };
}
