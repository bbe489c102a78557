import type { ESLint } from "eslint";
import { auditLocks } from "../pins/audit.ts";
import type { Selection } from "../select-files.ts";
import { toResult } from "./report.ts";
import { findRuleById, PIN_RULE_ID } from "./rule-settings.ts";
import type { RuleSettings } from "./rule-settings.ts";

/** What ESLint cannot report, because it sees one file at a time. `paths` are the command's path arguments. */
export function checkLocks(
  selections: Selection[],
  settings: RuleSettings,
  unstagedFiles: ReadonlySet<string>,
  paths: string[],
): { results: ESLint.LintResult[]; notes: string[] } {
  const rule = findRuleById(PIN_RULE_ID);
  const severity = rule && settings.get(rule)?.severity;
  if (!severity) return { results: [], notes: [] };
  const { errors, notes } = auditLocks(selections, paths, unstagedFiles);
  const results = [...Map.groupBy(errors, ({ file }) => file)].map(([file, fileErrors]) =>
    toResult(
      file,
      fileErrors.map(({ line, column, message }) => ({ ruleId: PIN_RULE_ID, severity, line, column, message })),
    ),
  );
  return { results, notes };
}
