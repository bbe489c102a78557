import fs from "node:fs";
import path from "node:path";
import type { ESLint } from "eslint";
import { expect, test } from "vitest";
import { createProject } from "../../packages/rules/test/support/project.ts";
import { REPOSITORY } from "../support/run.ts";
import { createESLint, parseAsESLintResults, runJsonCheck } from "./hosts.ts";

/** The result of each file that has a finding, with its locations, messages, fixes and suggestions. */
function normalizeResults(results: ESLint.LintResult[]) {
  return results
    .filter(({ messages, suppressedMessages }) => [...messages, ...suppressedMessages].some(({ ruleId }) => ruleId))
    .filter(({ filePath }) => !filePath.endsWith(".json"))
    .map(({ source, ...result }) => JSON.parse(JSON.stringify(result)))
    .sort((a, b) => (a.filePath < b.filePath ? -1 : 1));
}

function copyFixtures(): string {
  const root = createProject({});
  fs.cpSync(path.join(REPOSITORY, "test-fixtures"), root, { recursive: true });
  return root;
}

test.each(["recommended", "strict"] as const)("ESLint and check agree on every fixture under %s", async (preset) => {
  const root = copyFixtures();
  const [checked, linted] = await Promise.all([
    runJsonCheck(root, "--preset", preset),
    createESLint(root, preset).lintFiles("."),
  ]);
  expect(checked.stderr).not.toContain("the analysis failed");
  expect(normalizeResults(linted)).not.toEqual([]);
  expect(normalizeResults(parseAsESLintResults(checked))).toEqual(normalizeResults(linted));
});

test("an unsaved buffer, which is read from the host parser's AST, has the findings of the saved file", async () => {
  const host = createESLint(copyFixtures(), "strict");
  const saved = (await host.lintFiles(".")).filter(({ filePath }) => !filePath.endsWith(".json"));
  expect(saved.some(({ messages }) => messages.length > 0)).toBe(true);
  for (const { filePath, messages } of saved) {
    const [unsaved] = await host.lintText(`${fs.readFileSync(filePath, "utf8")} `, { filePath });
    expect(unsaved?.messages, filePath).toEqual(messages);
  }
});

test("the prefilter loses no finding in any fixture", async () => {
  const root = copyFixtures();
  const [on, off] = await Promise.all([
    runJsonCheck(root, "--preset", "strict"),
    runJsonCheck(root, "--preset", "strict", "--no-prefilter"),
  ]);
  expect(on.status).toBe(1);
  expect(normalizeResults(JSON.parse(on.stdout))).toEqual(normalizeResults(JSON.parse(off.stdout)));
});
