import { RULES } from "./all-rules.ts";
import type { Rule, Severity } from "./rule.ts";

export const PLUGIN_NAME = "prompt-cache";
export const PRESETS = ["recommended", "strict"] as const;
export type Preset = (typeof PRESETS)[number];

export function getRuleId(rule: Rule): string {
  return `${PLUGIN_NAME}/${rule.name}`;
}

/** A rule's configuration in ESLint's syntax. */
export type RuleEntry = Exclude<Severity, "off"> | ["error", object];

/** The rules that `preset` enables, each with its configuration. */
export function getPresetRules(preset: Preset): [Rule, RuleEntry][] {
  return RULES.flatMap((rule): [Rule, RuleEntry][] => {
    if (preset === "recommended") return rule.recommended === "off" ? [] : [[rule, rule.recommended]];
    const options = rule.options?.strictOptions;
    return [[rule, options ? ["error", options] : "error"]];
  });
}
