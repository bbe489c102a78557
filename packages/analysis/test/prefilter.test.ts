import { expect, test } from "vitest";
import { mayContainPrompts, mayContainToolLists, mayContainTools, SourceFile } from "../src/index.ts";
import { SearchableText } from "../src/text/searchable-text.ts";
import { HEURISTICS } from "../src/heuristics/heuristics.ts";
import { findBuilderCandidates } from "../src/sinks/builder-candidates.ts";
import { findDefinitions } from "../src/models/definitions.ts";
import { findRequests } from "../src/models/requests.ts";
import { findWrites } from "../src/models/writes.ts";

const CONFIG = { wrappers: [], builders: [], ignore: [], sources: [], sinks: [], sanitizers: [] };

function inspectText(text: string) {
  const file = new SourceFile("file.ts", text);

  const anchors = [
    findDefinitions(file, CONFIG),
    findRequests(file),
    findBuilderCandidates(file, CONFIG),
    findWrites(file),
  ];
  return {
    hasAnchor: !file.problem && anchors.flat().length > 0,
    passes: mayContainTools(new SearchableText(text), CONFIG),
  };
}

const ANCHORS = [
  'import { tool as make } from "ai"; make(options);',
  'import {\n  z, // schemas\n  dynamicTool,\n} from "ai"; dynamicTool(options);',
  'import * as ai from "ai"; ai.generateText(options);',
  'const { generateText } = require("ai"); generateText(options);',
  'const { streamText: send } = await import("ai"); send(options);',
  'const send = require("ai").generateText; send(options);',
  'import Anthropic from "@anthropic-ai/sdk"; const one: Anthropic.Tool = { name };',
  "client.messages\n  .create(options);",
  "client.chat?.completions?.create(options);",
  "agent.generate(prompt, { activeTools });",
  'class Search extends Base { constructor() { super("search", "It searches.", searchSchema); } }',
  'class Search { description? = "It searches."; schema?: Schema = searchSchema; }',
  "class Kit { getTools(limit = size(2)) { return list; } }",
  "class Kit { getTools(): Kit[] { return list; } }",
  "const kit = { getTools: (a, b) => list };",
  'const routes = { "tools/all": async () => list };',
  "const allTools = load(); export { other, allTools };",
  "const allTools = load(); module.exports = { allTools };",
  "function edit(tool) { tool.description += suffix; }",
  "function edit(tool) { (tool.inputSchema as Schema).properties![key] ??= value; }",
  "function edit(tool) { tool.parameters.required\n  .push(key); }",
  "class Tooling { edit() { this.schema.title = title; } }",
  "function edit(tools) { for (const one of tools) one.name = prefix + one.name; }",
  "function edit(tools) { tools.forEach((one) => { one.name += suffix; }); }",
  "(client.responses as any).create(options);",
  "post({ model, tools, messages });",
  "fetch(url, { body: JSON.stringify({ model, input }) });",
  "send({ functionDeclarations });",
  'const one = { name, ["input_schema"]: schema };',
  'const one = { type: "function", name, parameters };',
  "const one = defineTool({ description, run });",
  "class Search extends kit.BaseTool { constructor() { super(name, searchSchema); } }",
  '(server.registerTool as any)("search", options, run);',
  'server.tool?.("search", shape, run);',
  'server.setRequestHandler("tools/list", () => list);',
  "const buildTools: Builder<Context> = (context) => list;",
  "export const $tools = load();",
  "function edit(one) { (TOOLS as Thing[]).push(one); }",
  "function edit() { delete (TOOLS[0].description); }",
  "function edit(tool) { Object.assign(tool, more); }",
  "const allTools = {}; function edit() { delete allTools.search; }",
  "function cleanSchema(node, tool) { node.type = type; }",
];

test.each(ANCHORS)("passes %j", (text) => {
  expect(inspectText(text)).toEqual({ hasAnchor: true, passes: true });
});

test.each(ANCHORS)("passes %j with a comment or line break after any token", (text) => {
  const ends = Array.from(text.matchAll(/"[^"]*"|[\w$]+|\S/g), ({ 0: token, index }) => index + token.length);
  const variants = ["\n  ", "\r\n\t", " /* a { b } */ ", " // a { b }\r\n"].flatMap((gap) =>
    ends.map((end) => text.slice(0, end) + gap + text.slice(end)),
  );
  const recognized = variants.filter((variant) => inspectText(variant).hasAnchor);
  expect(recognized.length).toBeGreaterThan(ends.length);
  expect(recognized.filter((variant) => !inspectText(variant).passes)).toEqual([]);
});

test.each([
  'import type { ModelMessage } from "ai"; show(call.input);',
  'import { getTools } from "./registry"; show(registry.tools.length);',
  "interface Spec { description?: string; parameters?: string[] }",
  'class Failure extends Error { constructor() { super("tool", "It failed."); this.name = "tools"; } }',
  "function runTool() { args.push(flag); }",
  'const found = registry.getTool(name); const page = { description: "A page" };',
])("rejects %j", (text) => {
  expect(inspectText(text)).toEqual({ hasAnchor: false, passes: false });
});

test.each([
  "function buildSystemPrompt() { return text; }",
  "const SYSTEM_INSTRUCTION = text;",
  "class Session { #systemPrompt = text; }",
  'list.push({ role: "system", content });',
  "send({ prompt_cache_key: key });",
  "run({ model, instructions });",
  "messageList.addSystem(text);",
  "output.system.push(text);",
  'host.on("before_agent_start", handler);',
  "const agent: AgentConfig = { prompt };",
  "block.cache_control = marker;",
])("passes the prompt in %j", (text) => {
  expect(mayContainPrompts(new SearchableText(text), CONFIG)).toBe(true);
});

// A quadratic pattern would exceed the test's timeout on these.
test.each([
  "tool/*",
  "tool",
  "tools ",
  "((tool as any).parameters as any).x,\n",
  " ",
  "// tools ",
  'super("\\"',
  "delete ",
])("terminates on a megabyte of %j", (unit) => {
  const words = "tool model messages description schema parameters name function exports super role";
  const text = new SearchableText(
    `${words} ${unit.repeat(1_000_000 / unit.length)};\nserver.addTool(x, { role: "system" });`,
  );
  expect([mayContainToolLists(text, CONFIG), mayContainPrompts(text, CONFIG)]).toEqual([true, true]);
});

test.each([
  "host.setActiveTools(names);",
  "const processor = { processInputStep: run };",
  "for (const entry of ALL_TOOLS) registry.register(entry);",
  "for (const entry of ALL_TOOLS) server[entry.kind](entry);",
  "const copy = { ...search, description };",
  'const hosted = { type: "mcp", server_label };',
  "const search = { getDescription, parameters };",
  "class SearchTool extends Base { description = text; }",
  "function load(): Map<string, AgentToolSchema> { return all; }",
])("passes the tool sink in %j", (text) => {
  expect(mayContainTools(new SearchableText(text), CONFIG)).toBe(true);
});

test("passes the sinks that a project configures, for their role only", () => {
  const text = new SearchableText("session.setPersona(text);");
  const config = { ...CONFIG, sinks: [{ name: "session.setPersona()", role: "system-prompt" }] };
  expect([mayContainPrompts(text, CONFIG), mayContainPrompts(text, config)]).toEqual([false, true]);
  expect(mayContainTools(text, config)).toBe(false);
});

test.each([
  ["tool-list", mayContainTools],
  ["system-prompt", mayContainPrompts],
] as const)("passes a declaration of each example of the heuristic %s", (id, mayContain) => {
  const rejected = HEURISTICS[id].examples.filter((name) => !mayContain(new SearchableText(`let ${name};`), CONFIG));
  expect(rejected).toEqual([]);
});
