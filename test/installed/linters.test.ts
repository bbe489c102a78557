import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, git, writeFiles } from "../../packages/rules/test/support/project.ts";
import { getFindingLocations } from "../support/run.ts";
import {
  CATALOGUE,
  EDITION_AGENT,
  createPinnedAgent,
  createSortingAgent,
  VOLATILE_EDITION,
} from "../support/samples.ts";
import { FLAT_CONFIG, readDocsExample, createHostedProject, runBin, runESLint } from "./hosts.ts";

// The volatile edition shows only to a host in which imports are followed, here into TypeScript.
const SOURCES = {
  "src/agent.js": EDITION_AGENT,
  "src/agent.test.js": EDITION_AGENT,
  "src/edition.ts": VOLATILE_EDITION.replace("() =>", "(): number =>"),
  "src/catalogue.js": CATALOGUE,
  "src/sorted.ts": `${createSortingAgent()}export type Name = string;\n`,
};
const VOLATILE = expect.stringMatching(/^src\/agent\.js:2:\d+ no-volatile-definition$/);
const SORTED = expect.stringMatching(/^src\/sorted\.ts:2:\d+ no-sorted-tools$/);

describe.each(["eslint9", "eslint"])("%s with a flat config", (version) => {
  test("and the default parser", async () => {
    const root = createHostedProject({ ...SOURCES, "eslint.config.js": FLAT_CONFIG });
    expect(getFindingLocations(root, await runESLint(root, [], version))).toEqual([VOLATILE]);
  });

  test("and typescript-eslint's parser", async () => {
    const root = createHostedProject({ ...SOURCES, ...readDocsExample("README.md", "eslint.config.mjs") });
    expect(getFindingLocations(root, await runESLint(root, [], version))).toEqual([VOLATILE, SORTED]);
  });

  test("and its worker threads", async () => {
    const root = createHostedProject({ ...SOURCES, ...readDocsExample("README.md", "eslint.config.mjs") });
    expect(getFindingLocations(root, await runESLint(root, ["--concurrency", "2"], version))).toEqual([
      VOLATILE,
      SORTED,
    ]);
  });

  test("in CommonJS, with the plugin named beside its preset", async () => {
    const config = `const plugin = require("eslint-plugin-prompt-cache");
      module.exports = [plugin.configs.recommended, { plugins: { "prompt-cache": plugin } }];`;
    const root = createHostedProject({ ...SOURCES, "eslint.config.cjs": config });
    expect(getFindingLocations(root, await runESLint(root, [], version))).toEqual([VOLATILE]);
  });
});

describe("ESLint 8.57 with .eslintrc.cjs", () => {
  test("and the default parser", async () => {
    const config = `module.exports = { root: true, parserOptions: { ecmaVersion: "latest", sourceType: "module" },
      extends: ["plugin:prompt-cache/legacy-recommended"] };`;
    const root = createHostedProject({ ...SOURCES, ".eslintrc.cjs": config, "notes.md": "# Tools" });
    expect(getFindingLocations(root, await runESLint(root, [], "eslint8"))).toEqual([VOLATILE]);
  });

  test("and typescript-eslint's parser", async () => {
    const root = createHostedProject({ ...SOURCES, ...readDocsExample("docs/setup.md", ".eslintrc.cjs") });
    expect(getFindingLocations(root, await runESLint(root, ["--ext", ".js,.ts"], "eslint8"))).toEqual([
      VOLATILE,
      SORTED,
    ]);
  });
});

test("oxlint", async () => {
  const root = createHostedProject({ ...SOURCES, ...readDocsExample("docs/setup.md", "oxlint.config.mjs") });
  const { stdout } = await runBin(root, "oxlint", "--config", "oxlint.config.mjs", "--format", "unix", "src");
  const found = [...stdout.matchAll(/^(\S+): .*prompt-cache\((.*)\)\]$/gm)].map(
    ([, location, rule]) => `${location} ${rule}`,
  );
  expect(found.sort(), stdout).toEqual(
    getFindingLocations(root, await runBin(root, "prompt-cache", "check", "--format", "json")),
  );
  expect(found).toEqual([VOLATILE, SORTED]);
});

test.each([
  ["oxlint's JSON config", ".oxlintrc.json", "{}"],
  ["oxlint's script config", "oxlint.config.mts", "export default {};\n"],
])("after init --write, %s runs the rules", async (_, file, text) => {
  const root = createHostedProject({ ...SOURCES, [file]: text });
  await runBin(root, "prompt-cache", "init", "--write");
  const { stdout } = await runBin(root, "oxlint", "--format", "unix", "src");
  expect(stdout.match(/(?<=prompt-cache\()[\w-]+/g)?.sort(), stdout).toEqual([
    "no-sorted-tools",
    "no-volatile-definition",
  ]);
});

describe("ESLint and check find the same", () => {
  async function getAgreedFindings(root: string, directory = "."): Promise<string[]> {
    const cwd = path.join(root, directory);
    const [linted, checked] = await Promise.all([runESLint(cwd), runBin(cwd, "prompt-cache", "check", "-f", "json")]);
    expect(getFindingLocations(root, linted)).toEqual(getFindingLocations(root, checked));
    return getFindingLocations(root, checked);
  }

  test("from a subdirectory of a monorepo, whose lock is at its root, with no git", async () => {
    const root = createHostedProject({
      "package.json": '{ "type": "module", "workspaces": ["apps/*", "libs/*"] }',
      "eslint.config.js": FLAT_CONFIG,
      "libs/edition/package.json": '{ "name": "@acme/edition", "exports": "./dist/index.js" }',
      "libs/edition/src/index.ts": VOLATILE_EDITION,
      "apps/bot/package.json": "{}",
      "apps/bot/src/agent.js": EDITION_AGENT.replace("./edition.js", "@acme/edition"),
      "apps/bot/src/pinned.js": createPinnedAgent("search", "book"),
    });
    await runBin(path.join(root, "apps/bot"), "prompt-cache", "pin");
    expect(fs.existsSync(path.join(root, "prompt-cache.lock.json"))).toBe(true);
    writeFiles(root, { "apps/bot/src/pinned.js": createPinnedAgent("search", "compare", "book") });
    expect(await getAgreedFindings(root, "apps/bot/src")).toEqual([
      expect.stringMatching(/^apps\/bot\/src\/agent\.js:2:\d+ no-volatile-definition$/),
      "apps/bot/src/pinned.js:3:3 append-only-tool-order",
    ]);
  });

  test("in a git worktree, against its own HEAD", async () => {
    const main = createHostedProject({
      "eslint.config.js": FLAT_CONFIG,
      "agent.js": createPinnedAgent("search", "book"),
    });
    commitAll(main);
    const worktree = `${main}-worktree`;
    git(main, "worktree", "add", worktree);
    writeFiles(worktree, { "agent.js": createPinnedAgent("search", "compare", "book") });
    expect(await getAgreedFindings(worktree)).toEqual(["agent.js:3:3 append-only-tool-order"]);
    commitAll(worktree);
    expect(await getAgreedFindings(worktree)).toEqual([]);
  });
});
