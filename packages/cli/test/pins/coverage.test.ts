import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createOrder, createTool } from "../../../rules/test/append-only-tool-order/support.ts";
import { commitAll, createProject, writeFiles } from "../../../rules/test/support/project.ts";
import type { Files } from "../../../rules/test/support/project.ts";
import { checkPins, readLockedNames, readLockJson, replaceInFile, runCommand } from "./support.ts";

async function createPinnedProject(files: Files): Promise<string> {
  const root = createProject(files);
  expect((await runCommand(root, "pin")).status).toBe(0);
  commitAll(root);
  return root;
}

const expectResult = (status: number, text: string) => ({ status, output: expect.stringContaining(text) });

describe("the list that a request sends", () => {
  const LOOKUP = "TOOL_ORDER.map((name) => TOOLS[name])";
  const AGENT = `${createOrder("a b")}const TOOLS = { a: ${createTool("a")}, b: ${createTool("b")} };
    export function ask() { return client.messages.create({ model, messages, tools: ${LOOKUP} }); }`;

  test("is an alias in the lock while it only repeats its order list", async () => {
    const { lists, aliases } = readLockJson(await createPinnedProject({ "agent.ts": AGENT }));
    expect(Object.keys(lists)).toEqual(["agent.ts#TOOL_ORDER"]);
    expect(aliases).toEqual({ "agent.ts#ask.tools": "agent.ts#TOOL_ORDER" });
  });

  test.each([
    ['name: "b"', 'name: "bravo"', "`b` became `bravo`"],
    [LOOKUP, `[...plugins, ...${LOOKUP}]`, "`...plugins` was inserted"],
    [LOOKUP, "[TOOLS.b, TOOLS.a]", "`b` was moved"],
    [LOOKUP, "otherTools", "can no longer be read"],
    [/tools: .*\]\)/, "", "agent.ts#ask.tools is pinned, but"],
    [/ask(.*tools: )(.*\]\))/, "chat$1[...plugins, ...$2]", "`...plugins` was inserted"],
  ])("is guarded after a commit that replaces %s with %s", async (search, replacement, message) => {
    const root = await createPinnedProject({ "agent.ts": AGENT });
    replaceInFile(root, "agent.ts", search, replacement);
    commitAll(root);
    expect(await checkPins(root)).toMatchObject(expectResult(1, message));
    expect((await runCommand(root, "pin")).status).toBe(1);
    await runCommand(root, "pin", "--accept");
    expect((await checkPins(root, "--base", "HEAD~1")).status).toBe(0);
  });

  test.each([
    [".", "tools"],
    ["tools.ts#ALL", "tools: ALL"],
  ])("is guarded where the request only forwards it (pin %s)", async (target, property) => {
    const root = createProject({
      "tools.ts": `export const ALL = [${createTool("a")}, ${createTool("b")}, ...load()];`,
      "agent.ts": `import { ALL } from "./tools.js"; ${AGENT}
        export function chat() { const tools = ${LOOKUP}; return client.messages.create({ model, messages, ${property} }); }`,
    });
    await runCommand(root, "pin", target);
    expect(Object.keys(readLockJson(root).lists)).toHaveLength(1);
    const name = property.split(" ").at(-1);
    replaceInFile(root, "agent.ts", `messages, ${property} }`, `messages, tools: [${createTool("x")}, ...${name}] }`);
    expect(await checkPins(root)).toMatchObject(expectResult(1, "`x` was inserted"));
  });

  test.each([LOOKUP, `[...${LOOKUP}, ...plugins]`])("may be renamed without --accept: %s", async (tools) => {
    const root = await createPinnedProject({ "agent.ts": AGENT.replace(LOOKUP, tools) });
    replaceInFile(root, "agent.ts", "ask", "chat");
    expect((await checkPins(root, "--base", "HEAD")).status).toBe(0);
    expect((await runCommand(root, "pin")).status).toBe(0);
    const { lists, aliases } = readLockJson(root);
    expect(Object.keys({ ...lists, ...aliases })).toEqual(["agent.ts#TOOL_ORDER", "agent.ts#chat.tools"]);
    expect((await checkPins(root, "--base", "HEAD")).status).toBe(0);
  });

  test("is found through other files", async () => {
    const root = await createPinnedProject({
      "core.ts": `${AGENT} export const core = ${LOOKUP};`,
      "chat.ts":
        'import { core } from "./core.js"; import { extra } from "plugins"; export const all = [...core, ...extra];',
    });
    expect(readLockedNames(root, "chat.ts#all")).toBe("a b ...extra");
  });

  test("is named, and left out, if it has no fixed order", async () => {
    const root = createProject({ "agent.ts": `${AGENT} const tools = ${LOOKUP}; tools.unshift(${createTool("x")});` });
    expect(await runCommand(root, "pin")).toMatchObject(
      expectResult(0, "agent.ts#tools is not pinned\n  line 3 rearranges it"),
    );
    expect((await checkPins(root)).status).toBe(0);
  });

  test("is not pinned in an adapter that converts its callers' tools", async () => {
    const root = createProject({
      "adapter.js": `export const ask = (given) => client.messages.create({ model, messages, tools: given.map((tool) => ({ ...tool })) });
        export const retry = () => ask([...load("a"), ...load("b")]);`,
    });
    commitAll(root);
    expect((await runCommand(root, "migrate", "--write")).output).not.toContain("ask.tools");
  });

  test("is pinned by migrate, whose report names every tool and run-time part", async () => {
    const root = createProject({
      "agent.js": `import Anthropic from "@anthropic-ai/sdk"; import { extra } from "plugins";
        export const ask = (messages) => new Anthropic().messages.create({ messages, tools: [${createTool("a")}, ...extra] });`,
    });
    commitAll(root);
    const { output } = await runCommand(root, "migrate", "--write");
    expect(output).toMatch(/agent.js#ask.tools {2}1 tool: a\n +\.\.\.extra \(agent.js:\d+\) cannot be read/);
    expect(readLockedNames(root, "agent.js#ask.tools")).toBe("a ...extra");
  });
});

describe("an entry that guards nothing is an error", () => {
  test.each<[string, Files, Files, string]>([
    ["a new nested project", { "main.ts": "export {};" }, { "app/package.json": "{}" }, "app"],
    ["a nested project that takes every source file", {}, { "app/package.json": "{}" }, "app"],
    ["a new workspace", { "app/package.json": "{}" }, { "package.json": '{ "workspaces": ["app"] }' }, "."],
  ])("after %s, until pin --accept moves it", async (_, before, after, newRoot) => {
    const root = await createPinnedProject({ "app/agent.ts": createOrder("a b"), ...before });
    writeFiles(root, after);
    commitAll(root);
    expect(await checkPins(root)).toMatchObject(expectResult(1, "its file now belongs to the project in"));
    expect((await checkPins(path.join(root, "app"))).status).toBe(1);
    expect((await runCommand(root, "pin")).status).toBe(1);
    await runCommand(root, "pin", "--accept");
    expect((await checkPins(root, "--base", "HEAD~1")).status).toBe(0);
    expect(readLockedNames(path.join(root, newRoot), `${newRoot === "." ? "app/" : ""}agent.ts#TOOL_ORDER`)).toBe(
      "a b",
    );
  });

  test("in a nested project that has no source file left", async () => {
    const root = await createPinnedProject({
      "main.ts": "export {};",
      "app/package.json": "{}",
      "app/agent.ts": createOrder("a b"),
    });
    fs.rmSync(path.join(root, "app/agent.ts"));
    expect(await checkPins(root)).toMatchObject(expectResult(1, "its file no longer exists"));
  });

  test.each<[Files, string]>([
    [{ "package.json": '{ "promptCache": { "ignore": ["agent.ts"] } }' }, "promptCache.ignore matches it"],
    [{ ".gitignore": "agent.ts" }, "git ignores it"],
    [{ "agent.ts": "export const TOOL_ORDER = [" }, "syntax error"],
  ])("after %j", async (files, reason) => {
    const root = await createPinnedProject({ "main.ts": "export {};", "agent.ts": createOrder("a b") });
    writeFiles(root, files);
    expect(await checkPins(root)).toMatchObject(expectResult(1, reason));
  });
});

test("a syntax error in a committed order list is an error without a lock too", async () => {
  const root = createProject({ "main.ts": "export {};", "agent.ts": createOrder("a b") });
  commitAll(root);
  writeFiles(root, { "agent.ts": 'export const TOOL_ORDER = ["b", "a"' });
  expect(await checkPins(root)).toMatchObject(expectResult(1, "TOOL_ORDER is pinned, but this file cannot be read"));
});

test("an order list that cannot be read is named", async () => {
  const root = createProject({ "agent.ts": 'import { NAMES } from "plugins"; export const TOOL_ORDER = NAMES;' });
  expect(await checkPins(root)).toMatchObject(
    expectResult(0, "agent.ts#TOOL_ORDER is not guarded: its names come from `...NAMES`"),
  );
  expect(await runCommand(root, "pin")).toMatchObject(expectResult(0, "agent.ts#TOOL_ORDER is not pinned"));
});

test("a list in another project is guarded where it is passed", async () => {
  const root = await createPinnedProject({
    "agent.ts": 'import { NAMES } from "./lib/names.js"; send({ toolOrder: NAMES });',
    "lib/package.json": "{}",
    "lib/names.ts": 'export const NAMES = ["a", "b"];',
  });
  expect((await checkPins(root)).status).toBe(0);
  writeFiles(root, { "lib/names.ts": 'export const NAMES = ["b", "a"];' });
  commitAll(root);
  expect(await checkPins(root)).toMatchObject(expectResult(1, "`b` was moved"));
});
