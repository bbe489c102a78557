import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { loadTokenCounter } from "../../packages/cost/src/index.ts";
import { commitAll, createProject, git, writeFiles } from "../../packages/rules/test/support/project.ts";
import type { Files } from "../../packages/rules/test/support/project.ts";
import { runCli } from "./hosts.ts";

const LOCK = "prompt-cache.lock.json";
const ID = "src/agent.ts#TOOL_ORDER";
const DESCRIPTIONS = {
  find: "Find a flat.",
  book: "Book a viewing of a flat, at a time that suits.",
  offer: "Make an offer.",
};

function createAgent(names: string, descriptions: Record<string, string> = {}): Files {
  const tools = names.split(" ").map((name) => {
    const description = descriptions[name] ?? DESCRIPTIONS[name as keyof typeof DESCRIPTIONS] ?? name;
    return `${name}: { name: "${name}", description: "${description}", input_schema: { type: "object" } }`;
  });
  return {
    "src/tools.ts": `export const TOOLS = { ${tools.join(", ")} };`,
    "src/agent.ts": `import { TOOLS } from "./tools.js";
      const TOOL_ORDER = ${JSON.stringify(names.split(" "))};
      export const tools = TOOL_ORDER.map((name) => TOOLS[name]);`,
  };
}

const countTokens = await loadTokenCounter();
const countToolTokens = (name: keyof typeof DESCRIPTIONS, description = DESCRIPTIONS[name]): number =>
  countTokens({ name, description, parameters: { type: "object" } });

const readLockText = (root: string): string => fs.readFileSync(path.join(root, LOCK), "utf8");
const readLockedNames = (root: string, id = ID): string =>
  JSON.parse(readLockText(root))
    .lists[id].map(({ name }: { name: string }) => name)
    .join(" ");

async function createPinnedProject(files: Files = {}): Promise<string> {
  const root = createProject({ ...createAgent("find book offer"), ...files });
  expect((await runCli(root, "pin")).status).toBe(0);
  commitAll(root);
  return root;
}

describe("pin", () => {
  test("records a new list and appended names, also from a subdirectory", async () => {
    const root = await createPinnedProject();
    expect(readLockedNames(root)).toBe("find book offer");
    writeFiles(root, createAgent("find book offer sign"));
    expect(await runCli(path.join(root, "src"), "pin")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("sign was appended"),
    });
    expect(readLockedNames(root)).toBe("find book offer sign");
  });

  test.each([
    ["find sign book offer", "sign was inserted at position 2"],
    ["offer find book", "offer was moved from position 3 to 1"],
    ["find view offer", "book was renamed to view"],
    ["find book", "offer was removed from position 3"],
  ])("records [%s] only with --accept", async (names, change) => {
    const root = await createPinnedProject();
    const before = readLockText(root);
    writeFiles(root, createAgent(names));
    expect(await runCli(root, "pin")).toMatchObject({ status: 1, stdout: expect.stringContaining(change) });
    expect(readLockText(root)).toBe(before);
    expect((await runCli(root, "pin", "--accept")).status).toBe(0);
    expect(readLockedNames(root)).toBe(names);
  });

  test("does not take an uncommitted insertion for a new list", async () => {
    const root = createProject(createAgent("find book"));
    commitAll(root);
    writeFiles(root, createAgent("find sign book"));
    expect((await runCli(root, "pin")).status).toBe(1);
    expect(fs.existsSync(path.join(root, LOCK))).toBe(false);
  });

  test("records a name that becomes readable, and refuses one that becomes unreadable", async () => {
    const list = (middle: string): Files => ({
      "src/agent.ts": `import { BOOK } from "names"; export const TOOL_ORDER = ["find", ${middle}, "offer"];`,
    });
    const root = await createPinnedProject(list("BOOK"));
    writeFiles(root, list('"book"'));
    expect(await runCli(root, "pin")).toMatchObject({ status: 0, stdout: expect.not.stringContaining("lost") });
    writeFiles(root, list("BOOK"));
    expect(await runCli(root, "pin")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("book can no longer be read"),
    });
  });

  test("moving a file does not unpin its list", async () => {
    const root = await createPinnedProject();
    git(root, "mv", "src/agent.ts", "src/moved.ts");
    expect(await runCli(root, "pin")).toMatchObject({ status: 1, stdout: expect.stringContaining(`${ID} has gone`) });
    await runCli(root, "pin", "--accept");
    expect(Object.keys(JSON.parse(readLockText(root)).lists)).toEqual(["src/moved.ts#TOOL_ORDER"]);
  });

  test("drops the entry of a deleted list only if the paths cover it", async () => {
    const root = await createPinnedProject();
    fs.rmSync(path.join(root, "src/agent.ts"));
    writeFiles(root, { "web/page.ts": "export {};" });
    await runCli(path.join(root, "web"), "pin", "--accept");
    await runCli(root, "pin", "--accept", "web/*.ts");
    expect(readLockedNames(root)).toBe("find book offer");
    await runCli(root, "pin", "--accept", "src/*.ts");
    expect(JSON.parse(readLockText(root)).lists).toEqual({});
  });

  test("follows a list that only the lock pins to its new file", async () => {
    const root = createProject({ "src/tools.ts": createAgent("find book")["src/tools.ts"]! });
    await runCli(root, "pin", "src/tools.ts#TOOLS");
    fs.renameSync(path.join(root, "src/tools.ts"), path.join(root, "src/kit.ts"));
    expect(await runCli(root, "pin")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("it has moved to src/kit.ts#TOOLS"),
    });
    await runCli(root, "pin", "--accept");
    expect(Object.keys(JSON.parse(readLockText(root)).lists)).toEqual(["src/kit.ts#TOOLS"]);
  });

  test("refuses a list in a file that is never checked", async () => {
    const root = createProject({ "test/tools.ts": createAgent("find book")["src/tools.ts"]! });
    expect(await runCli(root, "pin", "test/tools.ts#TOOLS")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("it is a test"),
    });
    expect((await runCli(root, "check", "test")).stderr).toContain("Skipped test: it contains only tests");
  });

  test("does not take a splice for an append", async () => {
    const root = await createPinnedProject();
    fs.appendFileSync(path.join(root, "src/agent.ts"), 'TOOL_ORDER.splice(1, 0, "sign");');
    expect((await runCli(root, "pin")).status).toBe(1);
    expect(readLockedNames(root)).toBe("find book offer");
  });

  test("asks before it pins an order that a sort then changes", async () => {
    const sorted =
      'import { TOOLS } from "./src/tools.js"; const all = Object.values(TOOLS).toSorted(); const ALL = [...all];';
    const root = createProject({ ...createAgent("find book"), "all.ts": sorted });
    expect(await runCli(root, "pin", "all.ts#ALL")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("is sorted"),
    });
  });

  test("keeps the entry of a file that does not parse", async () => {
    const root = await createPinnedProject();
    writeFiles(root, { "src/agent.ts": "const TOOL_ORDER = [" });
    expect(await runCli(root, "pin", "--accept")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("syntax error"),
    });
    expect(readLockedNames(root)).toBe("find book offer");
  });

  test.each(["{", '{ "version": 3 }', "<<<<<<< HEAD\n"])("never overwrites the lock %j", async (text) => {
    const root = createProject({ ...createAgent("find"), [LOCK]: text });
    expect(await runCli(root, "pin", "--accept")).toMatchObject({ status: 2, stderr: expect.stringContaining(LOCK) });
    expect((await runCli(root, "check")).status).toBe(2);
    expect(readLockText(root)).toBe(text);
  });

  test("takes any list by name, and says what is wrong with a name", async () => {
    const lists =
      "class A { all = [TOOLS.book, TOOLS.find]; } function b() { const all = [TOOLS.find]; } const later = load();";
    const root = createProject({
      ...createAgent("find book"),
      "lists.ts": `import { TOOLS } from "./src/tools.js"; ${lists}`,
    });
    expect((await runCli(root, "pin", "lists.ts#all")).stderr).toContain("could mean A.all or b.all");
    expect((await runCli(root, "pin", "lists.ts#none")).stderr).toContain("declares nothing called none");
    expect((await runCli(root, "pin", "lists.ts#later")).stderr).toContain("is not an array or record");
    expect((await runCli(root, "pin", "src/tools.ts#TOOLS.find")).stderr).toContain("is not an array or record");
    expect((await runCli(root, "pin", "lists.ts#A.all", "src/tools.ts#TOOLS")).status).toBe(0);
    expect([readLockedNames(root, "lists.ts#A.all"), readLockedNames(root, "src/tools.ts#TOOLS")]).toEqual([
      "book find",
      "find book",
    ]);
  });

  test("is blind to formatting, comments and handlers, and leaves a reformatted lock alone", async () => {
    const root = await createPinnedProject();
    const tools = createAgent("find book offer")["src/tools.ts"]!;
    const restyled = tools
      .replaceAll('"', "'")
      .replaceAll(", input", ", // why\r\n\trun: () => 1, input")
      .replace("'Find a flat.'", "`Find ` + 'a flat.'");
    const lock = JSON.stringify(JSON.parse(readLockText(root)), null, "\t");
    writeFiles(root, { "src/tools.ts": restyled, [LOCK]: lock });
    expect((await runCli(root, "pin")).stdout).toContain("3 tools, unchanged");
    expect(readLockText(root)).toBe(lock);
  });
});

describe("an edited definition", () => {
  const SETTINGS = { "package.json": '{ "promptCache": { "tokensAfterTools": 60000 } }' };
  const followingTokens = countToolTokens("book", "Book it.") + countToolTokens("offer");
  const summary = `book was edited\n  About 60,0${followingTokens} tokens are lost from the first change (position 2) on: ${followingTokens} in 2 tools and 60,000 after the tools.`;

  test("is information in check --base and in pin, and nothing in check", async () => {
    const root = await createPinnedProject(SETTINGS);
    writeFiles(root, createAgent("find book offer", { book: "Book it." }));
    commitAll(root);
    expect(await runCli(root, "check")).toEqual({ status: 0, stdout: expect.not.stringContaining("book"), stderr: "" });
    const expected = { status: 0, stdout: expect.stringContaining(summary) };
    expect(await runCli(root, "check", "--base", "HEAD~1")).toMatchObject(expected);
    expect(await runCli(root, "pin")).toMatchObject(expected);
  });

  test("that cannot be evaluated is marked, and not counted", async () => {
    const root = await createPinnedProject();
    writeFiles(root, createAgent("find book offer", { find: "Search.", offer: '" + load() + "' }));
    const { stdout } = await runCli(root, "pin");
    expect(stdout).toContain("offer is not evaluated: its description is known only at run time (src/tools.ts:1)");
    expect(stdout).toContain(
      `${countToolTokens("find", "Search.") + countToolTokens("book")} in 2 tools. Not counted: 1 `,
    );
    expect((await runCli(root, "map", ID)).stdout).toMatch(/\? +0 +\? +offer +\(not evaluated: /);
  });
});

describe("check --base", () => {
  test("passes a change that the branch accepted, and shows it", async () => {
    const root = await createPinnedProject();
    writeFiles(root, createAgent("find sign book offer"));
    expect((await runCli(root, "check", "--base", "HEAD")).status).toBe(1);
    await runCli(root, "pin", "--accept");
    expect(await runCli(root, "check", "--base", "HEAD")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("sign was inserted"),
    });
  });

  test("guards names that the base appended and never pinned", async () => {
    const root = await createPinnedProject();
    writeFiles(root, createAgent("find book offer sign"));
    commitAll(root);
    writeFiles(root, createAgent("find book offer pay sign"));
    expect((await runCli(root, "check", "--base", "HEAD")).status).toBe(1);
  });

  test("does not blame a branch for what the base has gained since", async () => {
    const root = createProject(createAgent("find book"));
    commitAll(root);
    git(root, "branch", "feature");
    writeFiles(root, createAgent("find book offer"));
    commitAll(root);
    git(root, "switch", "feature");
    expect(await runCli(root, "check", "--base", "main")).toMatchObject({
      status: 0,
      stdout: expect.not.stringContaining("offer"),
    });
  });

  test("sees a merge of the base that puts the branch's names first, before it is committed", async () => {
    const root = createProject(createAgent("find"));
    commitAll(root);
    git(root, "branch", "feature");
    writeFiles(root, createAgent("find book"));
    commitAll(root);
    git(root, "switch", "feature");
    writeFiles(root, createAgent("find offer"));
    commitAll(root);
    expect(() => git(root, "merge", "main")).toThrow();
    writeFiles(root, createAgent("find offer book"));
    expect((await runCli(root, "check", "--base", "main")).status).toBe(1);
    writeFiles(root, createAgent("find book offer"));
    expect((await runCli(root, "check", "--base", "main")).status).toBe(0);
  });

  test.each(["--output=taken", "^HEAD", "HEAD:src", ""])("refuses the ref %j", async (ref) => {
    const root = createProject(createAgent("find"));
    commitAll(root);
    expect(await runCli(root, "check", `--base=${ref}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("is not a commit"),
    });
  });
});

test("map counts edits in the lock's history, and prices a more stable order", async () => {
  const root = await createPinnedProject();
  for (const descriptions of [
    { find: "Search." },
    { find: DESCRIPTIONS.find },
    { book: "Book." },
    {},
    { find: "Look." },
    {},
  ] as Record<string, string>[]) {
    writeFiles(root, createAgent("find book offer", descriptions));
    await runCli(root, "pin");
    commitAll(root);
  }
  const [find, book, offer] = [countToolTokens("find"), countToolTokens("book"), countToolTokens("offer")];
  const map = JSON.parse((await runCli(root, "map", ID, "--format", "json")).stdout);
  expect(map).toMatchObject({
    totalTokens: find + book + offer,
    rows: [
      { name: "find", offset: 0, edits: 4 },
      { name: "book", offset: find, edits: 2 },
      { name: "offer", offset: find + book, edits: 0 },
    ],
    lostTokens: 4 * (find + book + offer) + 2 * (book + offer),
    stableFirst: { order: ["offer", "book", "find"], lostTokens: 4 * find + 2 * (book + find) },
  });
  expect((await runCli(root, "map", ID)).stdout).toContain("offer, book, find");
  expect(git(root, "status", "--short")).toBe("");
});

test("a list that a sparse checkout leaves out keeps its entry", async () => {
  const root = await createPinnedProject({ "web/page.ts": "export {};" });
  const before = readLockText(root);
  git(root, "sparse-checkout", "set", "web");
  expect(fs.existsSync(path.join(root, "src"))).toBe(false);
  expect((await runCli(root, "check")).status).toBe(0);
  expect((await runCli(root, "pin", "--accept")).status).toBe(0);
  expect(readLockText(root)).toBe(before);
});

describe("--skip-unstaged", () => {
  test.each(["check", "pin"])("makes %s pass over a list whose removal is not staged, until it is", async (command) => {
    const root = await createPinnedProject();
    fs.rmSync(path.join(root, "src/agent.ts"));
    expect(await runCli(path.join(root, "src"), command, "--skip-unstaged")).toMatchObject({
      status: 0,
      stderr: "Excluded because they are not staged: agent.ts.\n",
    });
    git(root, "add", "--all");
    expect((await runCli(root, command, "--skip-unstaged")).status).toBe(1);
  });

  test("keeps out of the lock an untracked list that a staged file passes on", async () => {
    const root = createProject({
      "agent.ts": `import { generateText } from "ai";
        import { NAMES } from "./names.js";
        generateText({ model, tools, toolOrder: NAMES });`,
    });
    commitAll(root);
    writeFiles(root, { "names.ts": 'export const NAMES = ["find", "book"];' });
    await runCli(root, "pin", "--skip-unstaged");
    expect(fs.existsSync(path.join(root, LOCK))).toBe(false);
    await runCli(root, "pin");
    expect(readLockedNames(root, "names.ts#NAMES")).toBe("find book");
  });

  test("is refused outside a checkout", async () => {
    expect(await runCli(createProject(createAgent("find")), "check", "--skip-unstaged")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("requires a git checkout"),
    });
  });
});
