import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { createAnthropic } from "@ai-sdk/anthropic";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { getSourceText, SourceFile, walk } from "@prompt-cache/analysis";
import type { Node } from "@prompt-cache/analysis";
import { jsonSchema } from "ai";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { commitAll, createProject, writeFiles } from "../../../rules/test/support/project.ts";
import type { Files } from "../../../rules/test/support/project.ts";
import { projectArbitrary } from "./generated-projects.ts";
import { checkPins, runCommand } from "./support.ts";

const NODE_MODULES = path.join(import.meta.dirname, "../../../../node_modules");
const MANIFEST = { "package.json": '{ "type": "module", "dependencies": { "ai": "^7.0.0" } }' };
const REPLY = {
  id: "1",
  type: "message",
  role: "assistant",
  content: [],
  stop_reason: "end_turn",
  usage: { input_tokens: 1, output_tokens: 1 },
};
const EDITS_PER_PROJECT = 12;

/** The names that the project sends through its real SDK, with `isOn` true and false. Undefined if it throws. */
async function getSentNames(files: Files): Promise<string[][] | undefined> {
  const root = createProject({ ...MANIFEST, ...files });
  fs.symlinkSync(NODE_MODULES, path.join(root, "node_modules"), "junction");
  const sent: string[][] = [];
  const addNames = (tools: { name: string }[] = []) => sent.push(tools.map(({ name }) => name));
  const fetch = async (_: unknown, init?: RequestInit) => (
    addNames(JSON.parse(init?.body as string).tools),
    Response.json(REPLY)
  );
  const host = {
    fetch,
    model: createAnthropic({ apiKey: "test", fetch })("claude-opus-5"),
    loadArray: (name: string) => [{ name, input_schema: { type: "object" } }],
    loadRecord: (name: string) => ({ [name]: { inputSchema: jsonSchema({ type: "object" }) } }),
    async listTools(server: McpServer) {
      const [clientTransport, serverTransport] = InMemoryTransport.createLinkedPair();
      const client = new Client({ name: "test", version: "1.0.0" });
      await Promise.all([server.connect(serverTransport), client.connect(clientTransport)]);
      addNames((await client.listTools()).tools);
    },
  };
  try {
    const { run } = createRequire(root)(path.join(root, "main.js"));
    for (const isOn of [true, false]) await run({ ...host, isOn });
  } catch {
    return undefined;
  }
  return sent.length === 2 ? sent : undefined;
}

function getSiblings(node: Node): Node[] {
  if (node.type === "ArrayExpression") return node.elements.filter((element) => element !== null);
  if (node.type === "ObjectExpression") return node.properties;
  return node.type === "BlockStatement" ? node.body : [];
}

/** Every text that results from swapping, deleting, renaming or inserting something that concerns a tool. */
function listEdits(file: string, text: string): string[] {
  const edits: string[] = [];
  const concernsTools = (node: Node): boolean => /tool\d|remote\d|[gG]roup\d|TOOL/.test(getSourceText(node));
  const replace = ({ start, end }: { start: number; end: number }, code: string) =>
    edits.push(text.slice(0, start) + code + text.slice(end));
  walk(new SourceFile(file, text).program, (node) => {
    const isName = node.type === "Literal" || (node.parent?.type === "Property" && node.parent.key === node);
    if (isName && concernsTools(node)) replace(node, getSourceText(node).replace(/\d/, "9$&"));
    if (node.type === "Property" && getSourceText(node) === "tools: tools") {
      replace(node.value, '[...host.loadArray("first"), ...tools]');
      replace(node.value, '{ ...host.loadRecord("first"), ...tools }');
    }
    const siblings = getSiblings(node);
    for (const [index, sibling] of siblings.entries()) {
      const next = siblings[index + 1];
      if (!concernsTools(sibling)) continue;
      const code = getSourceText(sibling);
      replace({ start: sibling.start, end: next?.start ?? sibling.end }, "");
      replace(
        sibling,
        `${code.replaceAll(/(tool|remote)\d/g, "$&9")}${node.type === "BlockStatement" ? "\n" : ", "}${code}`,
      );
      if (next) {
        replace(
          { start: sibling.start, end: next.end },
          getSourceText(next) + text.slice(sibling.end, next.start) + code,
        );
      }
    }
  });
  return edits;
}

test("after migrate, an edit that changes the names or order sent, other than by appending, fails check", async () => {
  let breakingEditCount = 0;
  const indexes = fc.array(fc.noBias(fc.nat()), { minLength: EDITS_PER_PROJECT, maxLength: EDITS_PER_PROJECT });
  const property = fc.asyncProperty(projectArbitrary, indexes, async (project, editIndexes) => {
    const root = createProject({ ...MANIFEST, ...project });
    commitAll(root);
    expect((await runCommand(root, "migrate", "--write")).status).toBe(0);
    // With no repository, only the lock can show a change.
    fs.rmSync(path.join(root, ".git"), { recursive: true });
    const migrated = Object.fromEntries(
      Object.keys(project).map((file) => [file, fs.readFileSync(path.join(root, file), "utf8")]),
    );
    const before = await getSentNames(migrated);
    expect(before).toBeDefined();
    expect((await checkPins(root)).status).toBe(0);

    const edits = Object.entries(migrated).flatMap(([file, text]) =>
      listEdits(file, text).map((edited) => ({ ...migrated, [file]: edited })),
    );
    for (const files of new Set(editIndexes.map((index) => edits[index % edits.length]!))) {
      const after = await getSentNames(files);
      if (!after || before!.every((names, run) => names.every((name, index) => name === after[run]![index]))) continue;
      breakingEditCount++;
      writeFiles(root, files);
      const context = JSON.stringify({ before, after }) + Object.values(files).join("\n");
      expect((await checkPins(root)).status, context).toBe(1);
    }
  });
  await fc.assert(property, { seed: 20270108, numRuns: 24, endOnFailure: true });
  expect(breakingEditCount).toBeGreaterThan(100);
});
