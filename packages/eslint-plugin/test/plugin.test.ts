import fs from "node:fs";
import path from "node:path";
import { isTestFile } from "@prompt-cache/analysis";
import { RULES } from "@prompt-cache/rules";
import { ESLint } from "eslint";
import type { Rule } from "eslint";
import { describe, expect, test } from "vitest";
import { configs, rules } from "../src/index.ts";

describe("eslint-plugin-eslint-plugin, as .eslintrc.cjs configures it,", () => {
  const eslint = new ESLint({
    cwd: path.resolve(import.meta.dirname, "../../.."),
    ruleFilter: ({ ruleId }) => ruleId.startsWith("eslint-plugin/"),
  });

  async function lintRuleMetadata({ meta }: Rule.RuleModule): Promise<string[]> {
    const source = `export default { meta: ${JSON.stringify(meta)}, create: () => ({}) };`;
    const [result] = await eslint.lintText(source, { filePath: "packages/eslint-plugin/src/written-out.ts" });
    return result!.messages.map(({ ruleId, message }) => `${ruleId}: ${message}`);
  }

  test.each(Object.entries(rules))("accepts %s", async (_, rule) => {
    expect(await lintRuleMetadata(rule)).toEqual([]);
  });

  test("rejects a rule with no type", async () => {
    const [rule] = Object.values(rules);
    const untyped = { ...rule!, meta: { ...rule!.meta, type: undefined } };
    expect(await lintRuleMetadata(untyped)).toEqual([expect.stringContaining("require-meta-type")]);
  });
});

test.each(Object.entries(rules))("the docs URL of %s opens its page", (name, { meta }) => {
  expect(fs.readFileSync(new URL(meta!.docs!.url!), "utf8")).toMatch(new RegExp(`^# ${name}\n`));
});

test("recommended has the documented severities, and strict makes every rule an error", () => {
  expect(configs.recommended.rules).toEqual({
    "prompt-cache/append-only-tool-order": "error",
    "prompt-cache/no-changing-tool-set": "warn",
    "prompt-cache/no-conditional-schema": "error",
    "prompt-cache/no-sorted-tools": "error",
    "prompt-cache/no-tool-mutation": "error",
    "prompt-cache/no-unstable-tool-order": "error",
    "prompt-cache/no-volatile-definition": "error",
    "prompt-cache/valid-cache-breakpoint": "error",
    "prompt-cache/no-history-rewrite": "warn",
    "prompt-cache/no-volatile-prefix": "error",
    "prompt-cache/no-changing-system-prompt": "warn",
    "prompt-cache/prefer-static-schema": "warn",
  });
  expect(configs.strict.rules).toEqual(
    Object.fromEntries(
      RULES.map(({ name, options }) => [
        `prompt-cache/${name}`,
        options?.strictOptions ? ["error", options.strictOptions] : "error",
      ]),
    ),
  );
});

test.each([
  ["src/a.js", false],
  ["src/test.js", false],
  ["src/testing/a.js", false],
  ["contest/a.js", false],
  ["src/ab-tests/a.js", false],
  ["src/latest-utils.js", false],
  ["a.test.js", true],
  ["integration-tests/a.js", true],
  ["src/test-utils.js", true],
  ["src/test-helpers/a.js", true],
  ["src/testHelpers/a.js", true],
  ["src/testUtils.js", true],
  ["src/__test__/a.js", true],
  ["src/a.spec-d.js", true],
  ["src/a.e2e-spec.js", true],
  ["src/a.spec.mjs", true],
  ["test/a.js", true],
  ["packages/a/tests/deep/a.js", true],
  ["src/__mocks__/a.js", true],
])("the presets and check agree on whether %s is a test", async (file, isTest) => {
  const eslint = new ESLint({ overrideConfigFile: true, overrideConfig: configs.recommended });
  const config = await eslint.calculateConfigForFile(file);
  expect([config.rules?.["prompt-cache/no-sorted-tools"] === undefined, isTestFile(file)]).toEqual([isTest, isTest]);
});
