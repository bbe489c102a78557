import { createAnthropic } from "@ai-sdk/anthropic";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI, Type } from "@google/genai";
import { tool as langChainTool } from "@langchain/core/tools";
import { generateText, tool } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { createToolSession, fingerprint, ToolPrefixViolation } from "../src/index.ts";
import { API_KEY, captureBedrockBody, createBedrockTools } from "./clients.ts";
import { createStubProvider } from "./stub-provider.ts";

const marker = { type: "ephemeral" as const };
const defineTool = (name: string, extra = {}) => ({
  name,
  input_schema: { type: "object" as const, properties: { city: { type: "string" } as object } },
  ...extra,
});
const getMarkers = (body: string) =>
  JSON.parse(body).tools.map((sent: Anthropic.Tool) => [sent.name, sent.cache_control]);

describe("the breakpoint", () => {
  test("is the only one on the tools that Anthropic's client sends", async () => {
    const core = [
      defineTool("a", { cache_control: marker }),
      defineTool("b"),
      defineTool("lazy", { defer_loading: true }),
    ];
    const before = JSON.stringify(core);
    const session = createToolSession({ provider: "anthropic", core, ttl: "1h" });
    const { fetch, bodies } = createStubProvider();
    const tools = session.tools([defineTool("tail", { cache_control: marker })]);
    await new Anthropic({ apiKey: API_KEY, fetch }).messages.create({ model: "m", max_tokens: 1, messages: [], tools });

    expect(getMarkers(bodies[0]!)).toEqual([
      ["a", undefined],
      ["b", { type: "ephemeral", ttl: "1h" }],
      ["lazy", undefined],
      ["tail", undefined],
    ]);
    expect(JSON.stringify(core)).toBe(before);
    expect(fingerprint(session.tools())).toBe(session.fingerprint);
  });

  test("reaches Anthropic through the AI SDK", async () => {
    const plain = tool({ inputSchema: z.object({}) });
    const marked = { ...plain, providerOptions: { anthropic: { cacheControl: marker } } };
    const session = createToolSession({ provider: "anthropic", core: { a: marked, b: plain } });
    const { fetch, bodies } = createStubProvider();
    const model = createAnthropic({ apiKey: API_KEY, fetch })("claude-sonnet-5");
    await generateText({ model, prompt: "Hi", tools: session.tools({ tail: marked }) });

    expect(getMarkers(bodies[0]!)).toEqual([
      ["a", undefined],
      ["b", marker],
      ["tail", undefined],
    ]);
    expect(fingerprint(session.tools())).toBe(session.fingerprint);
  });

  test("is an element of its own on Bedrock", async () => {
    const [a, b, tail] = createBedrockTools(["a", "b", "tail"].map((name) => ({ name, description: name })));
    const cachePoint = { cachePoint: { type: "default" as const } };
    const session = createToolSession({ provider: "bedrock", core: [a!, cachePoint, b!] });
    const body = await captureBedrockBody(
      { tools: [], system: "s", turns: ["Hi"] },
      session.tools([tail!, cachePoint]),
    );
    expect(JSON.parse(body).toolConfig.tools).toEqual([a, b, cachePoint, tail]);
  });

  const longMarker = { ...marker, ttl: "1h" as const };

  test.each([
    ["the system prompt", [], { system: [{ type: "text", text: "s", cache_control: longMarker }] }],
    [
      "a message",
      [],
      { messages: [{ role: "user", content: [{ type: "text", text: "s", cache_control: longMarker }] }] },
    ],
    ["the request", [], { cache_control: longMarker }],
    ["a tool of the tail", [defineTool("tail", { cache_control: longMarker })], undefined],
  ])("has a 1-hour TTL if %s has one", (_, tail, request) => {
    const session = createToolSession({ provider: "anthropic", core: [defineTool("a")], ttl: "5m" });
    expect(session.tools(tail, request)[0]).toMatchObject({ cache_control: longMarker });
    expect(session.tools([], { cache_control: marker })[0]).toMatchObject({ cache_control: { ttl: "5m" } });
  });

  test("follows a later 1-hour TTL on Bedrock and through the AI SDK", () => {
    const cachePoint = { type: "default", ttl: "1h" };
    const bedrock = createToolSession({ provider: "bedrock", core: [{ toolSpec: { name: "a" } }] });
    expect(bedrock.tools([], { system: [{ text: "s" }, { cachePoint }] })[1]).toEqual({ cachePoint });

    const providerOptions = { anthropic: { cacheControl: longMarker } };
    const record = createToolSession({ provider: "anthropic", core: { a: tool({ inputSchema: z.object({}) }) } });
    const messages = [{ role: "user", content: "Hi", providerOptions }];
    expect(record.tools(undefined, { messages }).a.providerOptions).toEqual(providerOptions);
  });

  test("is not placed on a deferred MCP toolset", () => {
    const toolset = { type: "mcp_toolset", mcp_server_name: "docs", default_config: { defer_loading: true } };
    const partlyLoaded = { ...toolset, mcp_server_name: "mail", configs: { send: { defer_loading: false } } };
    const session = createToolSession({ provider: "anthropic", core: [defineTool("a"), toolset, partlyLoaded] });
    expect(session.tools()).toEqual([defineTool("a", { cache_control: marker }), toolset, partlyLoaded]);
    expect(() => createToolSession({ provider: "anthropic", core: [toolset] })).toThrow("not deferred");
  });

  test("is not written where tools take none", () => {
    const core = [{ type: "function", function: { name: "a" } }];
    expect(createToolSession({ provider: "openai", core }).tools()[0]).toBe(core[0]);
    const groups = [{ functionDeclarations: [{ name: "a" }] }, { googleSearch: {} }];
    expect(createToolSession({ provider: "gemini", core: groups }).tools()).toEqual(groups);
  });

  test("keeps the non-enumerable properties of the tool that carries it", () => {
    const hidden = Object.defineProperty(defineTool("a"), "$callback", { value: "kept" });
    expect(createToolSession({ provider: "anthropic", core: [hidden] }).tools()[0]).toHaveProperty("$callback", "kept");
  });
});

describe("a changed core", () => {
  type Core = ReturnType<typeof defineTool>[];

  test.each<[string, (core: Core) => unknown, object]>([
    [
      "deep mutation",
      (core) => (core[1]!.input_schema.properties.city = { type: "number" }),
      { tool: "b", kind: "edited", path: "tools[1].input_schema.properties.city.type" },
    ],
    ["key order", (core) => (core[0] = { input_schema: core[0]!.input_schema, name: "a" }), { kind: "key order only" }],
    ["a push", (core) => core.push(defineTool("d")), { tool: "d", kind: "appended" }],
    ["an insertion", (core) => core.unshift(defineTool("d")), { tool: "d", kind: "inserted" }],
    ["a removal", (core) => core.splice(1, 1), { tool: "b", kind: "removed" }],
    ["a move", (core) => core.unshift(core.pop()!), { tool: "c", kind: "reordered" }],
  ])("throws, naming the tool, on %s", (_, mutate, expected) => {
    const core = ["a", "b", "c"].map((name) => defineTool(name));
    const session = createToolSession({ provider: "anthropic", core });
    session.tools();
    mutate(core);
    expect(() => session.tools()).toThrow(ToolPrefixViolation);
    expect(() => session.tools()).toThrow(expect.objectContaining(expected));
  });

  test("is found in a rebuilt core, while an equal one passes", () => {
    const build = (hint: string) => ({ a: tool({ inputSchema: z.object({ city: z.string().describe(hint) }) }) });
    const session = createToolSession({ provider: "openai", core: build("town") });
    session.verify(build("town"));
    expect(() => session.verify(build("city"))).toThrow(/tool "a" \(edited, .*city\.description\)/);
  });
});

test("the tail can vary, but cannot repeat a name", () => {
  const session = createToolSession({ provider: "openai", core: [defineTool("a")] });
  expect(session.tools([defineTool("z"), defineTool("y")]).map(({ name }) => name)).toEqual(["a", "z", "y"]);
  expect(session.tools().map(({ name }) => name)).toEqual(["a"]);
  expect(() => session.tools([defineTool("a")])).toThrow('Duplicate tool name "a"');
});

test.each(["functionDeclarations", "function_declarations"])(
  "a Gemini group under %s is opened for its names",
  (key) => {
    const core = [{ [key]: [{ name: "a" }, { name: "b" }] }];
    const session = createToolSession({ provider: "gemini", core });
    expect(session.tools()).toEqual(core);
    expect(() => session.tools([{ [key]: [{ name: "b" }] }])).toThrow('Duplicate tool name "b"');
  },
);

test("rejects invalid options", () => {
  expect(() => createToolSession({ provider: "anthropic", core: [] })).toThrow("at least one tool");
  expect(() => createToolSession({ provider: "claude" as never, core: [defineTool("a")] })).toThrow("provider must be");
  const instance = langChainTool(() => "", { name: "a", schema: z.object({}) });
  expect(() => createToolSession({ provider: "anthropic", core: [instance] })).toThrow("tool class");
});

test("the AI SDK sends the breakpoint when the core ends in a provider's tool", async () => {
  const { fetch, bodies } = createStubProvider();
  const anthropic = createAnthropic({ apiKey: API_KEY, fetch });
  const core = { find: tool({ inputSchema: z.object({}) }), web_search: anthropic.tools.webSearch_20250305({}) };
  const tools = createToolSession({ provider: "anthropic", core }).tools();
  await generateText({ model: anthropic("claude-sonnet-5"), prompt: "Hi", tools });
  expect(getMarkers(bodies[0]!)).toEqual([
    ["find", marker],
    ["web_search", undefined],
  ]);
});

test("what Gemini's SDK does to its declarations is no change to the core", async () => {
  const { fetch, bodies } = createStubProvider();
  const { models } = new GoogleGenAI({ apiKey: API_KEY, vertexai: false, httpOptions: { fetch } });
  const parameters = { type: "object" as Type, properties: { city: { type: Type.STRING } } };
  const session = createToolSession({
    provider: "gemini",
    core: [{ functionDeclarations: [{ name: "find", parameters }] }],
  });
  const send = () => models.generateContent({ model: "gemini", contents: "Hi", config: { tools: session.tools() } });
  await send();
  await send();
  expect(bodies[1]).toBe(bodies[0]);
});

test("an edit to JSON Schema that zod converted is detected", () => {
  const input_schema = z.toJSONSchema(z.object({ city: z.string() }));
  const session = createToolSession({ provider: "anthropic", core: [{ name: "find", input_schema }] });
  input_schema.required = [];
  expect(() => session.tools()).toThrow(ToolPrefixViolation);
});
