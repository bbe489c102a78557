import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi, onTestFinished } from "vitest";
import { commitAll, createProject, git, lintDirectory, writeFiles } from "../support/index.ts";
import { summarizeFindings, lintUncommitted, createLockFile, RULE_OPTIONS, createOrder } from "./support.ts";

const BEFORE = { "agent.ts": createOrder("a b") };
const AFTER = { "agent.ts": createOrder("a x b") };
const LOCK = createLockFile({ "agent.ts#TOOL_ORDER": "a b" });
const INSERTED = ['inserted "x"'];
const getFindings = (root: string): string[] => summarizeFindings(lintDirectory(root, RULE_OPTIONS));

function createCommittedProject(files: Record<string, string>): string {
  const root = createProject(files);
  commitAll(root);
  return root;
}

test("the lock takes precedence over HEAD", () => {
  expect(getFindings(createCommittedProject({ ...AFTER, ...LOCK }))).toEqual(INSERTED);

  const root = createCommittedProject(BEFORE);
  writeFiles(root, { ...AFTER, ...createLockFile({ "agent.ts#TOOL_ORDER": "a x b" }) });
  expect(getFindings(root)).toEqual([]);
});

test("there is nothing to compare without git, without a commit, or for a new file", () => {
  const root = createProject(AFTER);
  expect(getFindings(root)).toEqual([]);
  git(root, "init");
  expect(getFindings(root)).toEqual([]);
  git(root, "commit", "--allow-empty", "--message", "Start");
  expect(getFindings(root)).toEqual([]);
});

test("one process follows HEAD and the lock", () => {
  const root = createCommittedProject(BEFORE);
  git(root, "branch", "old");
  writeFiles(root, AFTER);
  expect(getFindings(root)).toEqual(INSERTED);
  commitAll(root);
  expect(getFindings(root)).toEqual([]);
  writeFiles(root, LOCK);
  expect(getFindings(root)).toEqual(INSERTED);
  fs.rmSync(path.join(root, "prompt-cache.lock.json"));
  git(root, "pack-refs", "--all");
  expect(getFindings(root)).toEqual([]);
  git(root, "symbolic-ref", "HEAD", "refs/heads/old");
  expect(getFindings(root)).toEqual(INSERTED);
});

test("a merge in which both sides appended may extend either", () => {
  const root = createCommittedProject(BEFORE);
  for (const [branch, names] of [
    ["theirs", "a b t"],
    ["ours", "a b o"],
  ] as const) {
    git(root, "switch", "--create", branch, "main");
    writeFiles(root, { "agent.ts": createOrder(names) });
    commitAll(root);
  }
  expect(() => git(root, "merge", "theirs")).toThrow();
  const resolveMerge = (names: string): string[] => (
    writeFiles(root, { "agent.ts": createOrder(names) }),
    getFindings(root)
  );
  expect(resolveMerge("a b t o")).toEqual([]);
  expect(resolveMerge("a b o t")).toEqual([]);
  expect(resolveMerge("a t b o")).toEqual(['inserted "t"']);
});

test("git is not started again while HEAD is unchanged", () => {
  const root = createCommittedProject(BEFORE);
  expect(getFindings(root)).toEqual([]);
  vi.stubEnv("PATH", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  writeFiles(root, AFTER);
  expect(getFindings(root)).toEqual(INSERTED);
});

test("in a worktree, also under the variables that a hook inherits", () => {
  const root = createCommittedProject(BEFORE);
  const worktree = path.join(createProject({}), "work tree");
  git(root, "worktree", "add", "-b", "feature", worktree);
  writeFiles(worktree, AFTER);
  expect(getFindings(worktree)).toEqual(INSERTED);
  commitAll(worktree);
  vi.stubEnv("GIT_DIR", path.join(root, ".git"));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(getFindings(worktree)).toEqual([]);
});

test("in a package below the checkout, with a BOM, CRLF and an awkward path", () => {
  const file = "apps/ä #1/-agent $(x).ts";
  const withBomAndCrlf = (names: string): string => `\uFEFF// ü\r\n${createOrder(names).replace("\n", "\r\n")}`;
  const root = createCommittedProject({ "apps/ä #1/package.json": "{}", [file]: withBomAndCrlf("a b") });
  writeFiles(root, { [file]: withBomAndCrlf("a x b") });
  expect(getFindings(root)).toEqual(INSERTED);
});

describe("a lock that cannot be used", () => {
  const validLock = LOCK["prompt-cache.lock.json"]!;

  test.each([
    ["", /is damaged/],
    [validLock.slice(0, 60), /is damaged/],
    ["null", /is damaged/],
    ['{ "version": 1, "lists": [] }', /is damaged/],
    [validLock.replace('"a"', "7"), /is damaged \(lists.*name/],
    [validLock.replace('"version": 1', '"version": 3'), /newer format version 3/],
    [validLock.replace("\n", "\n<<<<<<< HEAD\n=======\n>>>>>>> main\n"), /merge conflict at line 2/],
  ])("is an error: %j", (text, message) => {
    expect(
      lintUncommitted({ ...BEFORE, "other.ts": "export const n = 1;", "prompt-cache.lock.json": text }),
    ).toMatchObject([{ file: "agent.ts", text: "TOOL_ORDER", message: expect.stringMatching(message) }]);
  });

  test("is an error in a file that only the lock pins", () => {
    const lock = createLockFile({ "all.ts#ALL": "a b" })["prompt-cache.lock.json"]!.slice(0, -5);
    expect(lintUncommitted({ "all.ts": "export const ALL = [];", "prompt-cache.lock.json": lock })).toMatchObject([
      { file: "all.ts", messageId: "badLock" },
    ]);
  });

  test("a BOM and CRLF are no damage", () => {
    const withBomAndCrlf = `\uFEFF${validLock.replaceAll("\n", "\r\n")}`;
    expect(summarizeFindings(lintUncommitted({ ...AFTER, "prompt-cache.lock.json": withBomAndCrlf }))).toEqual(
      INSERTED,
    );
  });
});
