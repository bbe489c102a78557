import { TEST_FILES } from "@prompt-cache/analysis";
import { PLUGIN_NAME, getPresetRules, getRuleId, RULES } from "@prompt-cache/rules";
import type { Preset } from "@prompt-cache/rules";
import type { Linter, Rule } from "eslint";
import manifest from "../../../package.json" with { type: "json" };
import { toESLintRule } from "./eslint-rule.ts";
import type Published from "./public.d.ts";

function getRuleEntries(preset: Preset): Linter.RulesRecord {
  return Object.fromEntries(getPresetRules(preset).map(([rule, entry]) => [getRuleId(rule), entry]));
}

function createFlatConfig(preset: Preset): Linter.Config {
  return {
    name: `${PLUGIN_NAME}/${preset}`,
    ignores: [...TEST_FILES],
    plugins: { [PLUGIN_NAME]: plugin },
    rules: getRuleEntries(preset),
  };
}

function createLegacyConfig(preset: Preset): Linter.LegacyConfig {
  return {
    plugins: [PLUGIN_NAME],
    overrides: [{ files: ["*"], excludedFiles: [...TEST_FILES], rules: getRuleEntries(preset) }],
  };
}

export const meta = { name: manifest.name, version: manifest.version, namespace: PLUGIN_NAME };
// typescript-eslint's RuleModule is not assignable to ESLint's, which `defineConfig` requires.
export const rules = Object.fromEntries(
  RULES.map((rule) => [rule.name, toESLintRule(rule) as unknown as Rule.RuleModule]),
);

const plugin = { meta, rules };

export const configs = {
  recommended: createFlatConfig("recommended"),
  strict: createFlatConfig("strict"),
  "legacy-recommended": createLegacyConfig("recommended"),
  "legacy-strict": createLegacyConfig("strict"),
};

export default Object.assign(plugin, { configs }) satisfies typeof Published;
// `require` must return the same object that the presets hold: ESLint rejects two plugins with the same name.
export { plugin as "module.exports" };
