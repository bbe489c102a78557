import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, git, writeFiles } from "../../packages/rules/test/support/project.ts";
import type { Files } from "../../packages/rules/test/support/project.ts";
import { run } from "../support/run.ts";
import {
  CATALOGUE,
  EDITION_AGENT,
  createPinnedAgent,
  createSortingAgent,
  STABLE_EDITION,
  VOLATILE_EDITION,
} from "../support/samples.ts";
import { readDocsExample, createHostedProject, MODULES, runBin } from "./hosts.ts";

/** Each configures a repository as the docs describe. */
const HOOKS: Record<string, (root: string) => unknown> = {
  "lint-staged"(root) {
    writeFiles(root, readDocsExample("docs/ci.md", "lint-staged.config.mjs"));
    const hook = readDocsExample("docs/ci.md", "pre-commit")["pre-commit"]!;
    fs.writeFileSync(path.join(root, ".git/hooks/pre-commit"), hook, { mode: 0o755 });
  },
  husky(root) {
    // husky runs the file with `sh -e`.
    const hook = readDocsExample("docs/ci.md", ".husky/pre-commit")[".husky/pre-commit"];
    fs.writeFileSync(path.join(root, ".git/hooks/pre-commit"), `#!/bin/sh -e\n${hook}`, { mode: 0o755 });
  },
  lefthook(root) {
    writeFiles(root, readDocsExample("docs/ci.md", "lefthook.yml"));
    return runBin(root, "lefthook", "install");
  },
};

describe.each(Object.entries(HOOKS))("with the %s recipe", (_, installHook) => {
  /** A repository with the hook, and a function that commits changes through it. */
  async function createRepository(files: Files) {
    const root = createHostedProject({});
    commitAll(root);
    await installHook(root);
    const commit = (changes: Files) => {
      writeFiles(root, changes);
      commitAll(root);
    };
    commit(files);
    return { root, commit };
  }

  test("an append is committed and reaches the lock, and an insertion is rejected", async () => {
    const file = "app/(chat)/[id]/Bob's $HOME agent.js";
    const { root, commit } = await createRepository({ [file]: createPinnedAgent("search", "book") });
    commit({ [file]: createPinnedAgent("search", "book", "cancel") });
    expect(git(root, "show", "HEAD:prompt-cache.lock.json")).toMatch(/search[^]*book[^]*cancel/);
    expect(git(root, "status", "--porcelain")).toBe("");

    expect(() => commit({ [file]: createPinnedAgent("search", "compare", "book", "cancel") })).toThrow(
      /`compare` was inserted/,
    );
    expect(fs.readFileSync(path.join(root, "prompt-cache.lock.json"), "utf8")).not.toContain("compare");
  });

  test("the commit's output shows what an append costs", async () => {
    const { root } = await createRepository({ "agent.js": createPinnedAgent("search", "book") });
    writeFiles(root, { "agent.js": createPinnedAgent("search", "book", "cancel") });
    git(root, "add", "agent.js");
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    const { status, stdout, stderr } = await run(root, "git", [...identity, "commit", "--message", "Append"]);
    expect([status, stdout + stderr]).toEqual([0, expect.stringMatching(/cancel[^]*tokens/)]);
  });

  test("work that is not staged neither stops a commit nor reaches its lock", async () => {
    const { root } = await createRepository({ "agent.js": createPinnedAgent("search", "book"), "other.js": "" });
    const lock = git(root, "show", "HEAD:prompt-cache.lock.json");
    writeFiles(root, {
      "agent.js": createPinnedAgent("search", "book", "cancel"),
      "untracked.js": createPinnedAgent("draft", "publish"),
      "sorted.js": createSortingAgent(),
      "catalogue.js": CATALOGUE,
      "other.js": "export {};",
    });
    git(root, "add", "other.js");
    git(root, "commit", "--message", "Other");
    expect(git(root, "show", "HEAD:prompt-cache.lock.json")).toBe(lock);
  });

  test("`git commit --all` counts every change as staged", async () => {
    const { root } = await createRepository({ "agent.js": createPinnedAgent("search", "book") });
    writeFiles(root, { "agent.js": createPinnedAgent("compare", "search", "book") });
    expect(() => git(root, "commit", "--all", "--message", "Insert")).toThrow(/`compare` was inserted/);
  });

  test("a change to a helper is rejected for its finding in a file that is not staged", async () => {
    const { commit } = await createRepository({ "agent.js": EDITION_AGENT, "edition.js": STABLE_EDITION });
    expect(() => commit({ "edition.js": VOLATILE_EDITION })).toThrow(/agent\.js[^]*no-volatile-definition/);
  });
});

test("SARIF validates against its schema", async () => {
  const root = createHostedProject({
    "my agent.js": createSortingAgent(),
    "catalogue.js": CATALOGUE,
    "broken.js": "tools(",
  });
  const log = JSON.parse((await runBin(root, "prompt-cache", "check", "--format", "sarif")).stdout);
  const require = createRequire(path.join(MODULES, "@microsoft/jest-sarif/package.json"));
  const ajv = new (require("ajv"))({ schemaId: "auto", allErrors: true });
  ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
  ajv.validate(require("./lib/schemas/sarif-2.1.0-rtm.5.json"), log);
  expect(ajv.errors).toBeNull();

  const [{ tool, results, invocations }] = log.runs;
  expect(tool.driver.rules[results[0].ruleIndex].id).toBe("prompt-cache/no-sorted-tools");
  expect(results[0].locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: "my%20agent.js" },
    region: { startLine: 2 },
  });
  expect(invocations[0].toolExecutionNotifications).toHaveLength(1);
});
