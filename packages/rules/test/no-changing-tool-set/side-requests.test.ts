import { createAnthropic } from "@ai-sdk/anthropic";
import { generateText, jsonSchema, tool } from "ai";
import { describe, expect, test } from "vitest";
import { createStubProvider } from "../../../runtime/test/stub-provider.ts";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const RULE = "no-changing-tool-set";

describe("a project's own client", () => {
  testInvalidCases(RULE, {
    "with the tools as an argument": `
      export async function run(llm, messages) {
        for (let step = 0; step < 8; step++) messages.push(await llm.chat(messages, TOOLS));
        return llm.chat([...messages, { role: "user", content: "Answer now." }]); // <- fault
        // repaired: return llm.chat([...messages, { role: "user", content: "Answer now." }], TOOLS);
      }`,
    "with the tools as an option": `
      export class Chat {
        history = [];
        reply() { return this.llm.complete({ system: RULES, messages: this.history, tools: TOOLS }); }
        recap() { return this.llm.complete({ system: RULES, messages: [...this.history, { role: "user", content: "Sum up." }] }); } // <- fault
      }`,
  });

  testValidCases({
    "with another system prompt": `
      // no sink
      export async function run(llm, messages) {
        await llm.createMessage(RULES, messages, TOOLS);
        return llm.createMessage("Write a title.", messages);
      }`,
    "with options that may hold the tools": `
      export async function run(llm, messages, options) {
        await llm.chat(messages, { tools: TOOLS });
        return llm.chat(messages, options);
      }`,
    "where a request has no tools to send": `
      // no sink
      export const run = (llm, messages, tools) => (tools.length > 0 ? llm.chat(messages, tools) : llm.chat(messages));`,
  });
});

describe("a request that is rebuilt without its tools", () => {
  testInvalidCases(RULE, {
    "by a rest pattern": `
      export function finish(client, previous, outputs) {
        const { tools: _tools, ...options } = previous; // <- fault
        // repaired: const options = previous;
        return client.post({ ...options, input: [...previous.input, ...outputs] });
      }`,
    "by an override in a constant": `
      const TEXT_ONLY = Object.freeze({ tools: [] });
      export function askAside(ai, chat, question) {
        const config = { ...chat.config, ...TEXT_ONLY }; // <- fault
        return ai.models.generateContent({ model: "gemini-3-pro", contents: [...chat.history, question], config });
      }`,
    "by delete": `
      export function finish(client, previous, question) {
        const body = { ...previous, messages: [...previous.messages, question] };
        delete body.tools; // <- fault
        return client.post(body);
      }`,
    "for a recursive call at a limit": `
      export function complete(messages, options, callCount) {
        if (callCount >= 10) return complete(messages, { ...options, tools: undefined }, 0); // <- fault
        return post(messages, options);
      }`,
  });

  testValidCases({
    "for another model": `
      export const askAside = (client, previous, question) => client.post({ ...previous, model: "small", tools: [], messages: [...previous.messages, question] });`,
    "for a model without tools": `
      export function send(client, request, extra, config) {
        if (!config.supportsTools) return client.post({ ...request, tools: [], messages: [...request.messages, extra] });
        return client.post(request);
      }`,
    "as a fallback": `
      // no sink
      export async function complete(messages, options) {
        try { return await post(messages, options); } catch { return complete(messages, { ...options, tools: undefined }); }
      }`,
    "to convert them": `
      // no sink
      export function convert(request, extra) {
        const { tools, ...rest } = request;
        return { ...rest, messages: [...request.messages, extra], functions: tools };
      }`,
  });
});

describe("a fork of an agent", () => {
  testInvalidCases(RULE, {
    "that lacks the tools added to the original": `
      class Assistant {
        tools = [FIND];
        messages = [];
        attach(extra) { this.tools.push(extra); }
      }
      export function fork(original: Assistant) {
        const copy = new Assistant(); // <- fault
        // repaired: const copy = new Assistant(); copy.tools = [...original.tools];
        copy.messages = [...original.messages];
        return copy;
      }`,
  });

  testValidCases({
    "whose tools are fixed at construction": `
      // no sink
      class Assistant { tools = [FIND]; messages = []; count() { return this.tools.length; } }
      export function fork(original: Assistant) {
        const copy = new Assistant();
        copy.messages = [...original.messages];
        return copy;
      }`,
  });
});

describe("AI SDK options that change the tools unseen", () => {
  const createForcedStep = (modelId: string) => `
    import { anthropic } from "@ai-sdk/anthropic";
    export const reply = (prompt) => generateText({
      model: anthropic("${modelId}"),
      tools: TOOL_SET,
      prompt,
      prepareStep: ({ stepNumber }) => (stepNumber === 0 ? { toolChoice: { type: "tool", toolName: "find_flat" } } : {}), // <- fault
    });`;

  testInvalidCases(RULE, {
    "a step hook from a retrieval library": `
      import { createIndex } from "tool-retrieval";
      const index = createIndex(TOOL_SET);
      export const reply = (prompt) => generateText({ model: claude, tools: TOOL_SET, prompt, prepareStep: index.prepareStep({ maxTools: 5 }) }); // <- fault
    `,
    "a named tool choice on a model that rejects one": createForcedStep("claude-opus-5-5"),
    "no tool choice on Bedrock's last step": `
      import { bedrock } from "@ai-sdk/amazon-bedrock";
      export const reply = (prompt) => generateText({
        model: bedrock("anthropic.claude-opus-5"),
        tools: TOOL_SET,
        prompt,
        prepareStep: ({ stepNumber }) => ({ toolChoice: stepNumber > 8 ? "none" : "auto" }), // <- fault
      });`,
  });

  testValidCases({
    "but not a named tool choice on a model that accepts one": createForcedStep("claude-opus-5"),
    "or a library's hook that selects no tools": `
      import { createCacheHook } from "step-hooks";
      export const reply = (prompt) => generateText({ model: claude, tools: TOOL_SET, prompt, prepareStep: createCacheHook({ ttl: "1h" }) });`,
  });

  test.each([
    ["claude-opus-5", 2],
    ["claude-opus-5-5", 1],
    ["claude-sonnet-5-6", 1],
    ["claude-fable-5-1", 1],
  ])("for a named tool choice on %s, the real adapter sends %i of 2 tools", async (modelId, expectedCount) => {
    const { fetch, bodies } = createStubProvider();
    const inputSchema = jsonSchema({ type: "object", properties: {} });
    const request = generateText({
      model: createAnthropic({ apiKey: "test", fetch })(modelId),
      tools: { find: tool({ inputSchema }), book: tool({ inputSchema }) },
      toolChoice: { type: "tool", toolName: "find" },
      prompt: "Hi",
    });
    // The stub replies in text, which the SDK may reject for a forced choice.
    await Promise.allSettled([request]);

    expect(JSON.parse(bodies[0]!).tools).toHaveLength(expectedCount);
  });
});
