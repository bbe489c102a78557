import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createOrder, createTool } from "../../../rules/test/append-only-tool-order/support.ts";
import { commitAll, createProject, git, writeFiles } from "../../../rules/test/support/project.ts";
import { checkPins, LOCK, runCommand } from "./support.ts";

/** Writes the order `names`, runs `pin` with `pinArguments` if they are given, and commits. */
async function commitOrder(root: string, names: string, pinArguments?: string[]): Promise<void> {
  writeFiles(root, { "agent.ts": createOrder(names) });
  if (pinArguments) expect((await runCommand(root, "pin", ...pinArguments)).status).toBe(0);
  commitAll(root);
}

async function createBranch(): Promise<string> {
  const root = createProject({ "index.ts": "export {};" });
  await commitOrder(root, "a b", []);
  git(root, "switch", "--create", "feature");
  return root;
}

/** Appends to the list on main, and then merges main with the branch's side of every conflict. */
async function advanceMain(root: string, names: string, { merges = true } = {}): Promise<void> {
  git(root, "switch", "main");
  await commitOrder(root, names, []);
  git(root, "switch", "feature");
  if (merges) git(root, "merge", "--strategy=ours", "main");
}

const getStatus = async (root: string, base = "main"): Promise<number> =>
  (await checkPins(root, "--base", base)).status;

describe("a change other than appending passes only once it is accepted", () => {
  test("after a merge that puts the branch's name first", async () => {
    const root = await createBranch();
    await commitOrder(root, "a b mine", []);
    await advanceMain(root, "a b deployed");
    await commitOrder(root, "a b mine deployed", []);
    expect(await checkPins(root, "--base", "main")).toMatchObject({
      status: 1,
      output: expect.stringContaining("pin --accept --base main"),
    });
    expect((await runCommand(root, "pin", "--base", "main")).status).toBe(1);
    expect((await runCommand(root, "pin", "--accept")).output).toContain("Accepted against main: mine was inserted");
    expect(await getStatus(root)).toBe(0);
  });

  test.each(["a b d", "a b x c d"])("when the base has names that it never pinned: %s", async (names) => {
    const root = await createBranch();
    await commitOrder(root, "a b c d");
    git(root, "branch", "release");
    await commitOrder(root, names, []);
    expect(await getStatus(root, "release")).toBe(1);
    await commitOrder(root, names, ["--accept", "--base", "release"]);
    expect(await getStatus(root, "release")).toBe(0);
  });

  test("when the lock is deleted and written again", async () => {
    const root = await createBranch();
    fs.rmSync(path.join(root, LOCK));
    await commitOrder(root, "b a");
    await commitOrder(root, "b a", []);
    expect(await getStatus(root)).toBe(1);
  });
});

describe("an acceptance", () => {
  test("outlasts appending and a second acceptance", async () => {
    const root = await createBranch();
    git(root, "branch", "--move", "main", "trunk");
    await commitOrder(root, "b a", ["--accept"]);
    await commitOrder(root, "b a c", []);
    expect(await getStatus(root, "trunk")).toBe(0);
    await commitOrder(root, "c b a", ["--accept"]);
    expect(await getStatus(root, "trunk")).toBe(0);
  });

  test.each([true, false])("lapses when the list changes on the base (merged: %s)", async (merges) => {
    const root = await createBranch();
    await commitOrder(root, "b a", ["--accept"]);
    await advanceMain(root, "a b c", { merges });
    expect(await getStatus(root)).toBe(1);
    await commitOrder(root, "b a c", ["--accept"]);
    expect(await getStatus(root)).toBe(0);
  });

  test("covers no other order", async () => {
    const root = await createBranch();
    await commitOrder(root, "b a", ["--accept"]);
    writeFiles(root, { [LOCK]: fs.readFileSync(path.join(root, LOCK), "utf8").replace('"b"', '"x"') });
    await commitOrder(root, "x a");
    expect((await checkPins(root)).status).toBe(0);
    expect(await getStatus(root)).toBe(1);
  });

  test("is not recorded for a list that only grew", async () => {
    const root = await createBranch();
    await advanceMain(root, "a b deployed", { merges: false });
    await commitOrder(root, "a b mine", ["--accept"]);
    git(root, "merge", "--strategy=ours", "main");
    await commitOrder(root, "a b mine deployed", []);
    expect(await getStatus(root)).toBe(1);
  });
});

describe("a list that only the lock pins", () => {
  const createList = (names: string): string => `export const ALL = [${names.split(" ").map(createTool).join()}];`;

  async function createBranchWithoutEntry(): Promise<string> {
    const root = createProject({ "index.ts": "export {};", "tools.ts": createList("a b") });
    await runCommand(root, "pin", "tools.ts#ALL");
    commitAll(root);
    git(root, "switch", "--create", "feature");
    fs.rmSync(path.join(root, LOCK));
    commitAll(root);
    return root;
  }

  test("is still compared on the branch that deletes its entry", async () => {
    const root = await createBranchWithoutEntry();
    expect(await checkPins(root, "--base", "main")).toMatchObject({
      status: 0,
      output: expect.stringContaining("tools.ts#ALL has no lock entry"),
    });
    writeFiles(root, { "tools.ts": createList("b a") });
    expect(await getStatus(root)).toBe(1);
    await runCommand(root, "pin", "--accept", "--base", "main");
    expect(await getStatus(root)).toBe(0);
  });

  test("cannot be deleted with its entry unless that is accepted", async () => {
    const root = await createBranchWithoutEntry();
    fs.rmSync(path.join(root, "tools.ts"));
    expect(await checkPins(root, "--base", "main")).toMatchObject({
      status: 1,
      output: expect.stringContaining("tools.ts#ALL is pinned on main"),
    });
    await runCommand(root, "pin", "--accept", "--base", "main");
    expect(await getStatus(root)).toBe(0);
  });
});

describe("a renamed file or list keeps its baseline", () => {
  test.each([
    ["moved.ts", "TOOL_ORDER"],
    ["agent.ts", "CHAT_TOOL_ORDER"],
    ["lib/chat.ts", "CHAT_TOOL_ORDER"],
  ])("with no lock, as %s#%s", async (file, name) => {
    const root = createProject({});
    await commitOrder(root, "a b c");
    fs.rmSync(path.join(root, "agent.ts"));
    writeFiles(root, { [file]: createOrder("a b c d").replace("TOOL_ORDER", name) });
    expect((await checkPins(root)).status).toBe(0);
    writeFiles(root, { [file]: createOrder("b a c").replace("TOOL_ORDER", name) });
    expect((await checkPins(root)).status).toBe(1);
    expect((await runCommand(root, "pin")).status).toBe(1);
    commitAll(root);
    expect(await getStatus(root, "HEAD~1")).toBe(1);
  });

  test("when the lock is written again", async () => {
    const root = await createBranch();
    for (const file of ["agent.ts", LOCK]) fs.rmSync(path.join(root, file));
    writeFiles(root, { "moved.ts": createOrder("b a") });
    commitAll(root);
    await runCommand(root, "pin");
    expect(await getStatus(root)).toBe(1);
  });

  test("when the file that it imports is moved too", async () => {
    const createFiles = (directory: string, names: string) => ({
      [`${directory}/core.ts`]: `export const CORE = ${JSON.stringify(names.split(" "))};`,
      [`${directory}/agent.ts`]: 'import { CORE } from "./core.js"; export const TOOL_ORDER = [...CORE, "y", "z"];',
    });
    const root = createProject(createFiles("old", "a b"));
    commitAll(root);
    fs.rmSync(path.join(root, "old"), { recursive: true });
    writeFiles(root, createFiles("new", "a b"));
    expect(await getStatus(root)).toBe(0);
    writeFiles(root, createFiles("new", "b a"));
    expect(await getStatus(root)).toBe(1);
  });
});

test("names from a file that git ignores are no change", async () => {
  const root = createProject({
    ".gitignore": "generated.ts",
    "generated.ts": 'export const NAMES = ["a", "b"];',
    "agent.ts": 'import { NAMES } from "./generated.js"; export const TOOL_ORDER = [...NAMES, "z"];',
  });
  commitAll(root);
  expect(await getStatus(root)).toBe(0);
});

test("an order list that the branch removed is named", async () => {
  const root = createProject({ "index.ts": "export {};" });
  await commitOrder(root, "a b");
  fs.rmSync(path.join(root, "agent.ts"));
  expect((await checkPins(root, "--base", "main")).output).toContain(
    "agent.ts#TOOL_ORDER is on main and not on this branch",
  );
});
