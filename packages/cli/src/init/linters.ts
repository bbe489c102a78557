import path from "node:path";
import {
  findProperty,
  getDeclaredDependencies,
  getMemberPath,
  isCall,
  resolveInitializer,
  TEST_FILES,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Manifest, Node } from "@prompt-cache/analysis";
import { getPresetRules, getRuleId } from "@prompt-cache/rules";
import { formatDocsPath } from "../notices.ts";
import { appendElement, appendToProperty, applySourceEdits, importPlugin } from "./source-edits.ts";
import type { SourceEdit } from "./source-edits.ts";
import { findConfigFile, planConfigEdit } from "./step.ts";
import type { SetupStep } from "./step.ts";

const SCRIPT_EXTENSIONS = ["js", "mjs", "cjs", "ts", "mts", "cts"];
const FLAT_CONFIG_FILES = SCRIPT_EXTENSIONS.map((extension) => `eslint.config.${extension}`);
const ESLINTRC_FILES = [".js", ".cjs", ".yaml", ".yml", ".json", ""].map((extension) => `.eslintrc${extension}`);
const OXLINT_FILES = [
  ".oxlintrc.json",
  ".oxlintrc.jsonc",
  ...SCRIPT_EXTENSIONS.map((extension) => `oxlint.config.${extension}`),
];

const IMPORT = 'import promptCache from "eslint-plugin-prompt-cache";';
const PRESET = "promptCache.configs.recommended";
const LEGACY_PRESET = '"plugin:prompt-cache/legacy-recommended"';
const PACKAGE_NAME = '"eslint-plugin-prompt-cache"';

/** The helpers that take any number of flat configs: ESLint's, typescript-eslint's and Nuxt's. */
const FLAT_CONFIG_HELPER = /^(?:defineConfig|config|\w+\.config|withNuxt)$/;

const appendFlatPreset: SourceEdit = ({ source, exported }) => {
  if (exported.type === "ArrayExpression") return appendElement(source, exported, PRESET);
  if (!isCall(exported) || !FLAT_CONFIG_HELPER.test(getMemberPath(exported.callee).join("."))) return undefined;
  const last = exported.arguments.at(-1);
  return appendElement(source, last?.type === "ArrayExpression" ? last : exported, PRESET);
};

function planFlatConfig(file: string): SetupStep {
  return planConfigEdit(file, {
    addition: "the recommended preset",
    snippet: `${IMPORT}\n// Append to the exported configs:\n${PRESET}`,
    edit: (text) => applySourceEdits(file, text, [importPlugin, appendFlatPreset]),
  });
}

/** `file` is an eslintrc file, or a package.json with an `eslintConfig` field. */
function planEslintrc(file: string): SetupStep {
  const extendPreset: SourceEdit = (config) => {
    const { exported } = config;
    const isManifest = path.basename(file) === "package.json" && exported.type === "ObjectExpression";
    const object = isManifest ? findProperty(exported, "eslintConfig")?.value : exported;
    return object && appendToProperty(config, object, "extends", LEGACY_PRESET);
  };
  return planConfigEdit(file, {
    addition: "the recommended preset",
    snippet: `extends: [${LEGACY_PRESET}]`,
    edit: (text) => applySourceEdits(file, text, [extendPreset]),
  });
}

/** The object literal of `export default {}` or `export default defineConfig({})`. */
function getOxlintObject(exported: Node): Node {
  const argument =
    isCall(exported) && getMemberPath(exported.callee).join(".") === "defineConfig" && exported.arguments[0];
  return argument && unwrapExpression(argument).type === "ObjectExpression" ? resolveInitializer(argument) : exported;
}

/** One override enables the rules, and a second disables them in tests: older oxlint releases reject `excludeFiles`. */
function createOxlintOverrides(isJson: boolean): string[] {
  if (!isJson) {
    const disabled = `Object.fromEntries(Object.keys(${PRESET}.rules).map((id) => [id, "off"]))`;
    return [
      `{\n  files: ["**/*"],\n  rules: ${PRESET}.rules,\n}`,
      `{\n  files: ${PRESET}.ignores,\n  rules: ${disabled},\n}`,
    ];
  }
  const entries = getPresetRules("recommended").map(([rule, entry]) => [getRuleId(rule), entry] as const);
  return [
    { files: ["**/*"], rules: Object.fromEntries(entries) },
    { files: TEST_FILES, rules: Object.fromEntries(entries.map(([id]) => [id, "off"])) },
  ].map((override) => JSON.stringify(override, null, 2).replace(/\[\n +("\S+")\n +\]/, "[$1]"));
}

function planOxlint(file: string): SetupStep {
  const isJson = path.basename(file).startsWith(".oxlintrc");
  const overrides = createOxlintOverrides(isJson);
  const append =
    (key: string, code: string): SourceEdit =>
    (config) =>
      appendToProperty(config, getOxlintObject(config.exported), key, code);
  const edits = [
    ...(isJson ? [] : [importPlugin]),
    append("jsPlugins", PACKAGE_NAME),
    ...overrides.map((override) => append("overrides", override)),
  ];
  return planConfigEdit(file, {
    addition: "the plugin and its recommended rules",
    snippet: `${isJson ? "" : `${IMPORT}\n`}// Append to jsPlugins:\n${PACKAGE_NAME}\n// Append to overrides:\n${overrides.join(",\n")}`,
    edit: (text) => applySourceEdits(file, text || "{\n}\n", edits),
  });
}

function isRunByScript(manifest: Manifest, linter: "eslint" | "oxlint"): boolean {
  const scripts = Object.values(("scripts" in manifest && manifest.scripts) || {});
  return scripts.some((script) =>
    String(script)
      .split(/[\s;&|]/)
      .includes(linter),
  );
}

/** The step for the nearest linter config in `directories`. With both ESLint and oxlint, only one of them runs the rules. */
export function planLinterSetup(directories: string[], root: string, manifest: Manifest): SetupStep {
  const oxlintConfig = findConfigFile(directories, OXLINT_FILES);
  // A project that has moved to oxlint often keeps its old ESLint config.
  const runsOnlyOxlint = isRunByScript(manifest, "oxlint") && !isRunByScript(manifest, "eslint");
  if (!runsOnlyOxlint) {
    const flatConfig = findConfigFile(directories, FLAT_CONFIG_FILES);
    if (flatConfig) return planFlatConfig(flatConfig);
    const eslintrc = findConfigFile(directories, ESLINTRC_FILES);
    if (eslintrc || "eslintConfig" in manifest) return planEslintrc(eslintrc ?? path.join(root, "package.json"));
  }
  if (runsOnlyOxlint || oxlintConfig || "oxlint" in getDeclaredDependencies(manifest)) {
    return planOxlint(oxlintConfig ?? path.join(root, ".oxlintrc.json"));
  }
  return {
    kind: "note",
    description: `Found no ESLint or oxlint config, which only an editor needs. To add one, see ${formatDocsPath("setup")}.`,
  };
}
