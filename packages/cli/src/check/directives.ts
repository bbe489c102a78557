import { ProjectError } from "@prompt-cache/analysis";
import type { Position, SourceFile } from "@prompt-cache/analysis";
import type { Linter } from "eslint";
import { commentParser, configureRule, findRuleById } from "./rule-settings.ts";
import type { RuleSettings } from "./rule-settings.ts";

/** A directive comment. The `oxlint-` prefix is normalized to `eslint-`. */
interface Directive {
  label: string;
  value: string;
  justification: string;
  start: Position;
  end: Position;
}

export function parseDirectives(source: SourceFile): Directive[] {
  return source.comments.flatMap(({ type, value: text, start, end }) => {
    const parsed = /^\s*(es|ox)lint/.test(text) ? commentParser.parseDirective(text) : undefined;
    // A line comment can only disable one line.
    if (!parsed || (type === "Line" && !parsed.label.endsWith("-line"))) return [];
    const { label, value, justification } = parsed;
    return {
      label: label.replace(/^oxlint-/, "eslint-"),
      value,
      justification,
      start: source.getPosition(start),
      end: source.getPosition(end),
    };
  });
}

/**
 * The settings for a file, after its comments of the form `eslint prompt-cache/rule: "off"`. As in ESLint, the first
 * comment that configures a rule applies, and each later one is an error.
 */
export function applyInlineSettings(
  projectSettings: RuleSettings,
  source: SourceFile,
): { settings: RuleSettings; errors: Linter.LintMessage[] } {
  const settings = new Map(projectSettings);
  const errors: Linter.LintMessage[] = [];
  const configuredIds = new Set<string>();
  for (const { label, value, start, end } of parseDirectives(source)) {
    const parsed = label === "eslint" ? commentParser.parseJSONLikeConfig(value) : undefined;
    for (const [id, entry] of Object.entries(parsed?.ok ? parsed.config : {})) {
      const rule = findRuleById(id);
      if (!rule) continue;
      if (configuredIds.has(id)) {
        const message = `Rule "${id}" is already configured by another configuration comment in the preceding code. This configuration is ignored.`;
        errors.push({ ruleId: null, severity: 2, message, ...start, endLine: end.line, endColumn: end.column });
        continue;
      }
      configuredIds.add(id);
      try {
        configureRule(settings, rule, entry);
      } catch (cause) {
        throw new ProjectError(`${source.path}:${start.line}: ${(cause as Error).message}`, { cause });
      }
    }
  }
  return { settings, errors };
}

/** The directives that disable a message. */
export function findDisablingDirectives(
  { ruleId, line, column }: Linter.LintMessage,
  directives: Directive[],
): Directive[] {
  let ranges: Directive[] = [];
  const lines: Directive[] = [];
  for (const directive of directives) {
    const { label, value, start, end } = directive;
    const ids = Object.keys(commentParser.parseListConfig(value));
    if (ids.length > 0 && !ids.includes(ruleId as string)) continue;
    const isBefore = start.line < line || (start.line === line && start.column <= column);
    if (label === "eslint-disable" && isBefore) ranges.push(directive);
    else if (label === "eslint-enable" && isBefore) ranges = [];
    else if (label === "eslint-disable-line" && start.line === line && end.line === line) lines.push(directive);
    else if (label === "eslint-disable-next-line" && end.line + 1 === line) lines.push(directive);
  }
  return [...ranges, ...lines];
}
