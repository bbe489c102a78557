import { ConfigCommentParser } from "@eslint/plugin-kit";
import { PLUGIN_NAME, getPresetRules, getRuleId, RULES } from "@prompt-cache/rules";
import type { Preset, Rule } from "@prompt-cache/rules";
import { UsageError } from "../usage-error.ts";

export interface RuleSetting {
  severity: 1 | 2;
  options?: object;
}

/** The enabled rules. */
export type RuleSettings = Map<Rule, RuleSetting>;

export const PIN_RULE_ID = `${PLUGIN_NAME}/append-only-tool-order`;

const SEVERITIES = ["off", "warn", "error"];

export const commentParser = new ConfigCommentParser();

export function findRuleById(id: string): Rule | undefined {
  return RULES.find((rule) => getRuleId(rule) === id);
}

function validateOptions(rule: Rule, options: unknown): void {
  if (typeof options !== "object" || options === null) throw new UsageError(`${rule.name} takes an object of options.`);
  const defaults: Record<string, unknown> = { ...rule.options?.defaults };
  for (const [key, value] of Object.entries(options)) {
    if (!Object.hasOwn(defaults, key)) {
      const known = Object.keys(defaults).join(", ") || "none";
      throw new UsageError(`"${key}" is not an option of ${rule.name}. Its options: ${known}.`);
    }
    if (typeof value !== typeof defaults[key]) {
      throw new UsageError(`The option "${key}" of ${rule.name} must be a ${typeof defaults[key]}.`);
    }
  }
}

/** Applies an entry in ESLint's form: a severity, or an array of a severity and options. */
export function configureRule(settings: RuleSettings, rule: Rule, entry: unknown): void {
  const [level, options = settings.get(rule)?.options] = [entry].flat();
  const severity = SEVERITIES.findIndex((name, number) => level === name || level === number);
  if (severity < 0) throw new UsageError(`The severity of ${rule.name} must be off, warn or error.`);
  if (options !== undefined) validateOptions(rule, options);
  if (severity === 0) settings.delete(rule);
  else settings.set(rule, { severity: severity as 1 | 2, options: options as object | undefined });
}

function parseRuleFlag(flag: string): Record<string, unknown> {
  const inESLintForm = /^[\w/-]+$/.test(flag) ? `${flag}: error` : flag.replace(/^([\w/-]+)=/, "$1: ");
  const parsed = commentParser.parseJSONLikeConfig(inESLintForm);
  if (parsed.ok && Object.keys(parsed.config).length > 0) return parsed.config;
  throw new UsageError(
    `--rule ${JSON.stringify(flag)} must be "name: severity" or "name: [severity, { options }]", with a severity of off, warn or error.`,
  );
}

/** The settings of `preset`, overridden by each `--rule` flag in order. */
export function createRuleSettings(preset: Preset | "none", flags: string[]): RuleSettings {
  const settings: RuleSettings = new Map();
  if (preset !== "none") for (const [rule, entry] of getPresetRules(preset)) configureRule(settings, rule, entry);
  for (const [name, entry] of flags.flatMap((flag) => Object.entries(parseRuleFlag(flag)))) {
    const rule = findRuleById(name) ?? findRuleById(`${PLUGIN_NAME}/${name}`);
    if (!rule) throw new UsageError(`"${name}" is not a rule. The rules are ${RULES.map((r) => r.name).join(", ")}.`);
    configureRule(settings, rule, entry);
  }
  return settings;
}
