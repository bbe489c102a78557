import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { isSourceFile, listFiles, Project } from "@prompt-cache/analysis";
import { FileLint, RULES } from "@prompt-cache/rules";
import { describe, expect, test } from "vitest";
import { commitAll, createProject, writeFiles } from "../../packages/rules/test/support/project.ts";
import type { Files } from "../../packages/rules/test/support/project.ts";
import { runOrThrow, REPOSITORY } from "../support/run.ts";
import {
  EDITION_AGENT,
  createPinnedAgent,
  createRequest,
  STABLE_EDITION,
  createTool,
  VOLATILE_EDITION,
} from "../support/samples.ts";
import { runCli, createESLint, PLUGIN } from "./hosts.ts";

/** A project that is open in one ESLint instance. `getReportingRules` lints a file again. */
function openProject(files: Files) {
  const root = createProject(files);
  const instance = createESLint(root);
  const getReportingRules = async (file = "agent.js") =>
    (await instance.lintFiles(file))[0]!.messages.map(({ ruleId }) => ruleId!.replace("prompt-cache/", ""));
  return { root, getReportingRules };
}

describe("the next lint shows", () => {
  test("an import whose target is created, and an edit to it", async () => {
    const { root, getReportingRules } = openProject({ "agent.js": EDITION_AGENT });
    expect(await getReportingRules()).toEqual([]);
    writeFiles(root, { "edition.js": VOLATILE_EDITION });
    expect(await getReportingRules()).toEqual(["no-volatile-definition"]);
    writeFiles(root, { "edition.js": STABLE_EDITION });
    expect(await getReportingRules()).toEqual([]);
  });

  test("an edit to a caller, and within two seconds a new one", async () => {
    const createCaller = (argument: string) =>
      `import { makeTools } from "./tools.js";\n${createRequest(`makeTools(${argument})`)}`;
    const { root, getReportingRules } = openProject({
      "tools.js": `export const makeTools = (edition) => [${createTool("search", "`Searches edition ${edition}.`")}];`,
      "agent.js": createCaller("7"),
    });
    expect(await getReportingRules("tools.js")).toEqual([]);
    writeFiles(root, { "agent.js": createCaller("Date.now()") });
    expect(await getReportingRules("tools.js")).toEqual(["no-volatile-definition"]);
    writeFiles(root, { "agent.js": createCaller("7") });
    expect(await getReportingRules("tools.js")).toEqual([]);
    writeFiles(root, { "other.js": createCaller("Date.now()") });
    await setTimeout(2010);
    expect(await getReportingRules("tools.js")).toEqual(["no-volatile-definition"]);
  });

  test("a new HEAD, and a new or edited lock", async () => {
    const { root, getReportingRules } = openProject({ "agent.js": createPinnedAgent("search", "book") });
    commitAll(root);
    writeFiles(root, { "agent.js": createPinnedAgent("book", "search") });
    expect(await getReportingRules()).toContain("append-only-tool-order");
    commitAll(root);
    expect(await getReportingRules()).toEqual([]);
    await runCli(root, "pin");
    writeFiles(root, { "agent.js": createPinnedAgent("search", "book") });
    commitAll(root);
    expect(await getReportingRules()).toContain("append-only-tool-order");
    await runCli(root, "pin", "--accept");
    expect(await getReportingRules()).toEqual([]);
  });
});

test("memory stays flat over a thousand edits", async () => {
  const root = createProject({ "edition.js": VOLATILE_EDITION, "agent.js": EDITION_AGENT });
  const script = path.join(import.meta.dirname, "edit-loop.js");
  const { findings, growth } = JSON.parse(await runOrThrow(root, process.execPath, ["--expose-gc", script, PLUGIN]));
  expect(findings).toBe(1000);
  // Keeping each version's text alone would take 20 MB.
  expect(growth).toBeLessThan(3_000_000);
});

test("incomplete code never throws", () => {
  const root = createProject({});
  fs.cpSync(path.join(REPOSITORY, "test-fixtures/demo"), root, { recursive: true });
  const project = new Project(root);
  let analysedCount = 0;
  for (const file of listFiles(path.join(root, "src")).filter(isSourceFile)) {
    const text = fs.readFileSync(file, "utf8");
    for (const { 0: token, index } of text.matchAll(/\w+|\S/g)) {
      const lineEnd = text.indexOf("\n", index);
      for (const rest of ["", text.slice(index + token.length), text.slice(lineEnd)]) {
        project.refresh();
        const lint = new FileLint(project, file, text.slice(0, index) + rest);
        for (const rule of RULES) lint.getFindings(rule);
        if (lint.source) analysedCount++;
      }
    }
  }
  expect(analysedCount).toBeGreaterThan(100);
});
