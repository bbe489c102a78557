import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, createProject, git, writeFiles } from "../../packages/rules/test/support/project.ts";
import type { Files } from "../../packages/rules/test/support/project.ts";
import { getFindingLocations } from "../support/run.ts";
import {
  CATALOGUE,
  createPinnedAgent,
  createSortingAgent,
  EDITION_AGENT,
  SORT,
  STABLE_EDITION,
  VOLATILE_EDITION,
} from "../support/samples.ts";
import { runCli, runESLintCli, runJsonCheck } from "./hosts.ts";

const SORTED = "prompt-cache/no-sorted-tools";
const PROJECT = { "catalogue.js": CATALOGUE, "agent.js": createSortingAgent() };

/** One line that has the same finding as `createSortingAgent`'s line 2. */
function createSortedRequest(name: string): string {
  return `export const ${name} = (messages) => client.messages.create({ model: "claude-sonnet-4-5", messages, tools: ${SORT} });\n`;
}

describe("eslint-suppressions.json", () => {
  const readSuppressions = (root: string) => fs.readFileSync(path.join(root, "eslint-suppressions.json"), "utf8");

  test("is written with the same bytes as ESLint's, and both hosts then pass", async () => {
    const files = { ...PROJECT, "Zeta/b.js": createSortingAgent("../catalogue.js") + createSortedRequest("again") };
    const [root, other] = [createProject(files), createProject(files)];
    expect((await runCli(root, "check", "--suppress-all")).status).toBe(0);
    await runESLintCli(other, "--suppress-all");
    expect(readSuppressions(root)).toBe(readSuppressions(other));
    expect((await runESLintCli(root)).status).toBe(0);
    expect(await runCli(root, "check")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Not shown: 3 in the suppressions file."),
    });
  });

  test("no longer covers a file that gains an error of the same rule", async () => {
    const root = createProject(PROJECT);
    await runCli(root, "check", "--suppress-all");
    writeFiles(root, { "agent.js": createSortingAgent() + createSortedRequest("again") });
    const result = await runJsonCheck(root);
    expect([result.status, getFindingLocations(root, result).length]).toEqual([1, 2]);
  });

  test("is pruned only of the entries that this run shows to be unused", async () => {
    const kept = {
      "broken.js": { [SORTED]: { count: 1 } },
      "catalogue.js": { "no-console": { count: 4 }, "prompt-cache/no-inline-tools": { count: 1 } },
    };
    const entries = { ...kept, "agent.js": { [SORTED]: { count: 3 } }, "deleted.js": { [SORTED]: { count: 1 } } };
    const root = createProject({
      ...PROJECT,
      "broken.js": "tools(",
      "eslint-suppressions.json": `\uFEFF${JSON.stringify(entries)}`,
    });
    expect(await runCli(root, "check")).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("--prune-suppressions"),
    });
    await runCli(root, "check", "--prune-suppressions");
    expect(JSON.parse(readSuppressions(root))).toEqual({ ...kept, "agent.js": { [SORTED]: { count: 1 } } });
  });

  test.each(["{ <<<<<<< HEAD", "[]", '{ "a.js": { "rule": 1 } }'])(
    "is not overwritten if it holds %s",
    async (text) => {
      const root = createProject({ ...PROJECT, "eslint-suppressions.json": text });
      const result = await runCli(root, "check", "--suppress-all");
      expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("eslint-suppressions.json") });
      expect(readSuppressions(root)).toBe(text);
    },
  );

  test("can be at another location", async () => {
    const root = createProject(PROJECT);
    await runCli(root, "check", "--suppress-all", "--suppressions-location", "config/baseline.json");
    expect((await runCli(root, "check", "--suppressions-location", "config/baseline.json")).status).toBe(0);
    expect((await runCli(root, "check")).status).toBe(1);
  });
});

describe("--only-new", () => {
  function createBranch(files: Files): string {
    const root = createProject(files);
    commitAll(root);
    git(root, "switch", "--create", "feature");
    return root;
  }

  async function getNewFindings(root: string, cwd = root): Promise<string[]> {
    const locations = getFindingLocations(root, await runJsonCheck(cwd, "--base", "main", "--only-new"));
    return locations.map((location) => location.replace(/:\d+ /, " "));
  }

  test("passes if findings only moved or were reformatted, and leaves the index unchanged", async () => {
    const root = createBranch(PROJECT);
    writeFiles(root, { "agent.js": `// Agent.\n\n${createSortingAgent().replace(".toSorted", "\n  .toSorted")}` });
    git(root, "add", "agent.js");
    expect(await runCli(root, "check", "--base", "main", "--only-new")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Not shown: 1 already at the base."),
    });
    expect(git(root, "status", "--porcelain")).toBe("M  agent.js\n");
  });

  test("reports the added one of two equal findings, and those in a new file", async () => {
    const root = createBranch({ ...PROJECT, "agent.js": createSortingAgent() + createSortedRequest("old") });
    writeFiles(root, {
      "agent.js": createSortingAgent() + createSortedRequest("added") + createSortedRequest("old"),
      "untracked.js": createSortingAgent(),
    });
    expect(await getNewFindings(root)).toEqual(["agent.js:6 no-sorted-tools", "untracked.js:2 no-sorted-tools"]);
  });

  test("reports a finding that an edit to another file causes", async () => {
    const root = createBranch({ "app/agent.js": EDITION_AGENT, "app/edition.js": STABLE_EDITION });
    writeFiles(root, { "app/edition.js": VOLATILE_EDITION });
    commitAll(root);
    expect(await getNewFindings(root, path.join(root, "app"))).toEqual([
      expect.stringContaining("no-volatile-definition"),
    ]);
  });

  test("follows a renamed file and its renamed import", async () => {
    const root = createBranch({ "agent.js": EDITION_AGENT, "edition.js": VOLATILE_EDITION });
    git(root, "mv", "agent.js", "bot é.js");
    git(root, "mv", "edition.js", "version.js");
    writeFiles(root, { "bot é.js": EDITION_AGENT.replace("./edition.js", "./version.js") });
    commitAll(root);
    expect(getFindingLocations(root, await runJsonCheck(root))).toHaveLength(1);
    expect(await getNewFindings(root)).toEqual([]);
  });

  test("reports a change to a pinned list", async () => {
    const root = createBranch({ "agent.js": createPinnedAgent("search", "book") });
    writeFiles(root, { "agent.js": createPinnedAgent("search", "compare", "book") });
    expect(await getNewFindings(root)).toEqual(["agent.js:3 append-only-tool-order"]);
  });
});
