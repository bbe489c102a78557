import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { hostedMcpTool } from "@openai/agents";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { fingerprint, orderTools } from "../src/index.ts";

const createTools = (...names: string[]) => names.map((name) => ({ name }));
const getNames = (tools: { name: string }[]) => tools.map((tool) => tool.name);

test("puts pinned names first, and sorts the rest by code unit", () => {
  const tools = createTools("b", "search", "Z", "a", "read", "é");
  expect(getNames(orderTools(tools, ["search", "read"]))).toEqual(["search", "read", "Z", "a", "b", "é"]);
});

test("gives one order for every input order, without cloning tools or mutating the input", async () => {
  const tools = createTools("a", "b", "c", "d", "e", "f");
  const expected = [3, 1, 0, 2, 4, 5].map((index) => tools[index]);
  const property = fc.property(fc.shuffledSubarray(tools, { minLength: tools.length }), (arrived) => {
    orderTools(Object.freeze(arrived), ["d", "gone", "b"]).forEach((tool, index) => expect(tool).toBe(expected[index]));
  });
  await fc.assert(property, { seed: 1 });
});

test("orders a record, also one with names that objects inherit", () => {
  const tools = Object.fromEntries(["b", "__proto__", "constructor", "a"].map((name) => [name, { name }]));
  const ordered = orderTools(tools, ["constructor", "toString", "b"]);
  expect(Object.keys(ordered)).toEqual(["constructor", "b", "__proto__", "a"]);
  expect(ordered.b).toBe(tools.b);
});

test("rejects an order that a record cannot hold", () => {
  expect(() => orderTools({ a: {}, 404: {} }, ["a"])).toThrow('integer-like name "404"');
  expect(Object.keys(orderTools({ a: {}, 404: {} }, ["404"]))).toEqual(["404", "a"]);
});

test("reads each SDK's name, and a project-defined shape's through getName", () => {
  const tools = [{ type: "function", function: { name: "c" } }, { toolSpec: { name: "b" } }, { type: "web_search" }];
  expect(orderTools(tools, ["web_search", "b"])).toEqual(tools.toReversed());
  const house = [{ id: "y" }, { id: "x" }];
  expect(orderTools(house, [], { getName: (tool) => tool.id })).toEqual(house.toReversed());
  expect(() => orderTools(house, [])).toThrow("index 0 has no name");
});

test("rejects Gemini's groups, which are not tools", () => {
  expect(() => orderTools([{ functionDeclarations: createTools("b", "a") }], [])).toThrow("has no name");
});

test("keeps the index of Bedrock's cachePoint", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => ({ toolSpec: { name } }));
  const marker = { cachePoint: { type: "default" } };
  expect(orderTools([c, b, marker, a], ["a", "b"])).toEqual([a, b, marker, c]);
});

test("reports missing and unknown names, and only if there are any", () => {
  const onMismatch = vi.fn();
  orderTools(createTools("a"), ["a"], { onMismatch });
  orderTools(createTools("z", "a", "y"), ["gone", "a"], { onMismatch });
  expect(onMismatch.mock.calls).toEqual([[{ missing: ["gone"], unknown: ["y", "z"] }]]);
});

test("throws on duplicate names, and on an invalid collection", () => {
  expect(() => orderTools(createTools("a", "a"), [])).toThrow('Duplicate tool name "a" in the tools');
  expect(() => orderTools(createTools("a"), ["a", "a"])).toThrow('Duplicate tool name "a" in the order');
  expect(() => orderTools(new Map([["a", {}]]) as never, [])).toThrow("an array or a record");
  expect(() => orderTools(Promise.resolve([]) as never, [])).toThrow("an array or a record");
});

test("orders the tools of a real MCP server that lists in two orders", async () => {
  const server = new McpServer({ name: "flats", version: "1" });
  const register = (name: string) =>
    server.registerTool(name, { description: name, inputSchema: { id: z.string() } }, () => ({ content: [] }));
  const [search] = ["search", "book", "cancel"].map(register);
  const client = new Client({ name: "agent", version: "1" });
  const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(serverSide), client.connect(clientSide)]);

  const { tools: first } = await client.listTools();
  search!.remove();
  register("search");
  const { tools: second } = await client.listTools();
  await client.close();

  expect([first, second].map(getNames)).toEqual([
    ["search", "book", "cancel"],
    ["book", "cancel", "search"],
  ]);
  expect(fingerprint(first)).not.toBe(fingerprint(second));
  expect(JSON.stringify(orderTools(second, ["search"]))).toBe(JSON.stringify(orderTools(first, ["search"])));
});

test("distinguishes OpenAI Agents' hosted MCP tools by their servers", () => {
  const [docs, maps] = ["docs", "maps"].map((serverLabel) =>
    hostedMcpTool({ serverLabel, serverUrl: "https://mcp.example.test" }),
  );
  expect(orderTools([docs, maps], ["maps"])).toEqual([maps, docs]);
});
