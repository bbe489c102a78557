import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { findRequests, Project } from "@prompt-cache/analysis";
import { afterEach, expect, test, vi } from "vitest";
import { createStubProvider } from "../../../runtime/test/stub-provider.ts";
import { getAdditionAdvice, getRestrictionAdvice, getTextReplyAdvice } from "../../src/wording/advice.ts";
import { createProject, lintDirectory } from "../support/index.ts";

const NODE_MODULES = path.join(import.meta.dirname, "../../../../node_modules");

/** Each returns a module whose `send(isActive)` makes one request, with `options` and with `items` after its history. */
const createChatModule = (options: string) => `
  import OpenAI from "openai";
  const client = new OpenAI({ apiKey: "test" });
  const tools = ["find", "book"].map((name) => ({ type: "function", function: { name, parameters: {} } }));
  export const send = (isActive) =>
    client.chat.completions.create({ model: "gpt-5", tools, messages: [{ role: "user", content: "Hi" }], ${options} });`;

const createResponsesModule = (options: string, item = "[]") => `
  import OpenAI from "openai";
  const client = new OpenAI({ apiKey: "test" });
  const tools = ["find", "book"].map((name) => ({ type: "function", name, parameters: {} }));
  export const send = (isActive) =>
    client.responses.create({ model: "gpt-5", tools, input: [{ role: "user", content: "Hi" }].concat(isActive ? ${item} : []), ${options} });`;

const createAnthropicModule = (item: string, isDeferred = false) => `
  import Anthropic from "@anthropic-ai/sdk";
  const client = new Anthropic({ apiKey: "test" });
  const input_schema = { type: "object" };
  const tools = [{ name: "find", input_schema }, { name: "book", input_schema, defer_loading: ${isDeferred} }];
  export const send = (isActive) => client.beta.messages.create({
    model: "claude-opus-5", max_tokens: 9, betas: ["mid-conversation-tool-changes-2026-07-01"], tools,
    messages: [{ role: "user", content: "Hi" }].concat(isActive ? ${item} : []),
  });`;

const createAiModule = (model: string, options: string, item = "[]") => `
  import { createAnthropic } from "@ai-sdk/anthropic";
  import { createOpenAI } from "@ai-sdk/openai";
  import { generateText, jsonSchema, tool } from "ai";
  const anthropic = createAnthropic({ apiKey: "test" });
  const openai = createOpenAI({ apiKey: "test" });
  const inputSchema = jsonSchema({ type: "object", properties: {} });
  const tools = { find: tool({ inputSchema }), book: tool({ inputSchema }) };
  export const send = (isActive) => generateText({
    model: ${model}, tools, allowSystemInMessages: true,
    messages: [{ role: "user", content: "Hi" }].concat(isActive ? ${item} : []), ${options}
  });`;

const createToolChange = (type: string) =>
  `{ role: "system", content: [{ type: "${type}", tool: { type: "tool_reference", name: "book" } }] }`;
const ALLOWED_TOOLS = 'providerOptions: { openai: { allowedTools: isActive ? { toolNames: ["find"] } : undefined } }';

/** The advice for the module's request, and the bodies that the real SDK sends without and with the advised change. */
async function sendRequests(source: string, getAdvice: typeof getRestrictionAdvice) {
  const root = createProject({ "agent.mjs": source });
  const file = path.join(root, "agent.mjs");
  const project = new Project(root);
  const advice = getAdvice(findRequests(project.getSourceFile(file)!)[0], project);
  const findings = lintDirectory(root);

  const { fetch, bodies } = createStubProvider();
  vi.stubGlobal("fetch", fetch);
  fs.symlinkSync(NODE_MODULES, path.join(root, "node_modules"), "junction");
  const { send } = createRequire(file)(file);
  await send(false);
  await send(true);
  const [before, after] = bodies.map((body) => JSON.parse(body));
  return { advice, findings, before, after };
}

afterEach(() => vi.unstubAllGlobals());

test.each([
  {
    name: "allowed_tools on Chat Completions",
    getAdvice: getRestrictionAdvice,
    expectedAdvice: "`allowed_tools`",
    source: createChatModule(
      'tool_choice: isActive ? { type: "allowed_tools", allowed_tools: { mode: "auto", tools: [{ type: "function", function: { name: "find" } }] } } : "auto"',
    ),
    expectedBody: { tool_choice: { type: "allowed_tools" } },
  },
  {
    name: "allowed_tools on Responses",
    getAdvice: getRestrictionAdvice,
    expectedAdvice: "`allowed_tools`",
    source: createResponsesModule(
      'tool_choice: isActive ? { type: "allowed_tools", mode: "auto", tools: [{ type: "function", name: "find" }] } : "auto"',
    ),
    expectedBody: { tool_choice: { type: "allowed_tools" } },
  },
  {
    name: "additional_tools on Responses",
    getAdvice: getAdditionAdvice,
    expectedAdvice: "`additional_tools`",
    source: createResponsesModule(
      "",
      '{ type: "additional_tools", role: "developer", tools: [{ type: "function", name: "sign", parameters: {} }] }',
    ),
    expectedBody: { input: [{}, { type: "additional_tools" }] },
  },
  {
    name: "tool_choice none on OpenAI",
    getAdvice: getTextReplyAdvice,
    expectedAdvice: '`tool_choice: "none"`',
    source: createChatModule('tool_choice: isActive ? "none" : "auto"'),
    expectedBody: { tool_choice: "none" },
  },
  {
    name: "tool_removal on Anthropic",
    getAdvice: getRestrictionAdvice,
    expectedAdvice: "`tool_removal`",
    source: createAnthropicModule(createToolChange("tool_removal")),
    expectedBody: { messages: [{}, { content: [{ type: "tool_removal" }] }] },
  },
  {
    name: "tool_addition on Anthropic",
    getAdvice: getAdditionAdvice,
    expectedAdvice: "`tool_addition`",
    source: createAnthropicModule(createToolChange("tool_addition"), true),
    expectedBody: { tools: [{}, { defer_loading: true }], messages: [{}, { content: [{ type: "tool_addition" }] }] },
  },
  {
    name: "a last message on Anthropic",
    getAdvice: getTextReplyAdvice,
    expectedAdvice: "last message",
    source: createAnthropicModule('{ role: "user", content: "Reply in text." }'),
    expectedBody: { messages: [{}, { content: "Reply in text." }] },
  },
  {
    name: "allowedTools on the AI SDK's Responses model",
    getAdvice: getRestrictionAdvice,
    expectedAdvice: "`openai.allowedTools`",
    source: createAiModule('openai("gpt-5")', ALLOWED_TOOLS),
    expectedBody: { tool_choice: { type: "allowed_tools", tools: [{ name: "find" }] } },
  },
  {
    name: "toolChoice none on the AI SDK's Chat model",
    getAdvice: getTextReplyAdvice,
    expectedAdvice: '`toolChoice: "none"`',
    source: createAiModule('openai.chat("gpt-5")', 'toolChoice: isActive ? "none" : "auto"'),
    expectedBody: { tool_choice: "none" },
  },
  {
    name: "toolChoice none on the AI SDK's Responses model",
    getAdvice: getTextReplyAdvice,
    expectedAdvice: '`toolChoice: "none"`',
    source: createAiModule('openai("gpt-5")', 'toolChoice: isActive ? "none" : "auto"'),
    expectedBody: { tool_choice: "none" },
  },
  {
    name: "toolChanges on the AI SDK's Anthropic model",
    getAdvice: getRestrictionAdvice,
    expectedAdvice: "`anthropic.toolChanges`",
    source: createAiModule(
      'anthropic("claude-opus-5")',
      "",
      '{ role: "system", content: "", providerOptions: { anthropic: { toolChanges: [{ type: "tool_removal", toolName: "book" }] } } }',
    ),
    expectedBody: { messages: [{}, { content: [{ type: "tool_removal" }] }] },
  },
])("$name reaches the body and keeps the tools", async ({ source, getAdvice, expectedAdvice, expectedBody }) => {
  const { advice, findings, before, after } = await sendRequests(source, getAdvice);

  expect(advice).toContain(expectedAdvice);
  expect(advice.length).toBeLessThanOrEqual(100);
  expect(findings).toEqual([]);
  expect(after).toMatchObject(expectedBody);
  expect(after.tools).toHaveLength(2);
  expect(after.tools).toEqual(before.tools);
});

test("allowedTools is not advised on the AI SDK's Chat model, which drops it", async () => {
  const source = createAiModule('openai.chat("gpt-5")', ALLOWED_TOOLS);
  const { advice, before, after } = await sendRequests(source, getRestrictionAdvice);

  expect(after).toEqual(before);
  expect(advice).toBe("reject the call in the tool's handler");
});
