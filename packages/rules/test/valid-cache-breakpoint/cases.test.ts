import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("a marker on every tool", () => {
  testInvalidCases("valid-cache-breakpoint", {
    "by a map": `
      export function reply(messages) {
        const tools = TOOLS.map((each) => ({ ...each, cache_control: { type: "ephemeral" } })); // <- fault
        // repaired: const tools = TOOLS.map((each, i, all) => ({ ...each, ...(i === all.length - 1 && { cache_control: { type: "ephemeral" } }) }));
        return anthropic.messages.create({ tools, messages });
      }`,
    "in a builder that nothing calls": `
      export function cachedTools() {
        return TOOLS.map((each) => ({ ...each, cache_control: { type: "ephemeral" } })); // <- fault
      }`,
    "by a map over two tools": `
      export const reply = (messages) => anthropic.messages.create({
        tools: [FIND, BOOK].map((each) => ({ ...each, cache_control: { type: "ephemeral" } })), // <- fault
        messages,
      });`,
    "by a helper that converts one tool": `
      const convert = (each) => ({ name: each.name, input_schema: each.schema, cache_control: { type: "ephemeral" } }); // <- fault
      export const send = (tools, messages) => anthropic.messages.create({ tools: tools.map(convert), messages });`,
    "by a loop over copies": `
      export function reply(messages) {
        const tools = structuredClone(TOOLS);
        for (const each of tools) each.cache_control = { type: "ephemeral" }; // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "whenever caching is on": `
      export function reply(messages) {
        const marker = process.env.CACHE ? { cache_control: { type: "ephemeral" } } : {}; // <- fault
        return anthropic.messages.create({ tools: TOOLS.map((each) => ({ ...each, ...marker })), messages });
      }`,
    "in an AI SDK record": `
      export function reply(prompt) {
        const entries = Object.entries(TOOL_SET).map(([name, each]) => [
          name,
          { ...each, providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } }, // <- fault
        ]);
        return generateText({ model: claude, tools: Object.fromEntries(entries), prompt });
      }`,
    "as a Bedrock cachePoint after each": `
      import { ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
      export function command(messages) {
        const tools = TOOLS.flatMap((each) => [
          { toolSpec: { name: each.name, inputSchema: { json: each.input_schema } } },
          { cachePoint: { type: "default" } }, // <- fault
        ]);
        return new ConverseCommand({ messages, toolConfig: { tools } });
      }`,
  });
});

describe("more than four markers", () => {
  testInvalidCases("valid-cache-breakpoint", {
    "over tools, system and messages": `
      const cache_control = { type: "ephemeral" };
      export const reply = (document: string, question: string) => anthropic.messages.create({
        tools: [FIND, { ...BOOK, cache_control }],
        // repaired: tools: [FIND, BOOK],
        system: [{ type: "text", text: RULES, cache_control }, { type: "text", text: "Be brief.", cache_control }],
        messages: [{ role: "user", content: [{ type: "text", text: document, cache_control }, { type: "text", text: question, cache_control }] }], // <- fault
      });`,
    "with the request's own marker": `
      const block = (text: string) => ({ type: "text", text, cache_control: { type: "ephemeral" } });
      export const reply = (messages) => anthropic.messages.create({ cache_control: { type: "ephemeral" }, tools: TOOLS, system: [block("A"), block("B"), block("C"), block("D")], messages }); // <- fault
    `,
    "on Bedrock": `
      import { ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
      const POINT = { cachePoint: { type: "default" } };
      export const command = (text: string) => new ConverseCommand({
        toolConfig: { tools: [{ toolSpec: { name: "find", inputSchema: { json: {} } } }, POINT] },
        system: [{ text: RULES }, POINT, { text: "Be brief." }, POINT],
        messages: [{ role: "user", content: [{ text }, POINT, { text: "Well?" }, POINT] }], // <- fault
      });`,
  });
});

describe("a marker on a deferred tool", () => {
  testInvalidCases("valid-cache-breakpoint", {
    "written in one definition": `
      export const reply = (messages) => anthropic.messages.create({
        tools: [FIND, { ...OFFER, defer_loading: true, cache_control: { type: "ephemeral" } }], // <- fault
        // repaired: tools: [{ ...FIND, cache_control: { type: "ephemeral" } }, { ...OFFER, defer_loading: true }],
        messages,
      });`,
    "put on the last tool, which is deferred": `
      const all = [FIND, BOOK, { ...OFFER, defer_loading: true }];
      // repaired: const all = [{ ...OFFER, defer_loading: true }, FIND, BOOK];
      export function reply(messages) {
        const tools = all.map((each, i) => (i === all.length - 1 ? { ...each, cache_control: { type: "ephemeral" } } : each)); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "assigned to the last of a deferred tail": `
      export function reply(messages) {
        const tools = [{ ...FIND }, ...[BOOK, OFFER].map((each) => ({ ...each, defer_loading: true }))];
        tools[tools.length - 1].cache_control = { type: "ephemeral" }; // <- fault
        // repaired: tools[0].cache_control = { type: "ephemeral" };
        return anthropic.messages.create({ tools, messages });
      }`,
    "in AI SDK provider options": `
      export const sign = tool({
        description: "Sign the lease.",
        inputSchema: z.object({}),
        providerOptions: { anthropic: { deferLoading: true, cacheControl: { type: "ephemeral" } } }, // <- fault
      });`,
  });
});

describe("markers that are valid", () => {
  testValidCases({
    "none on the tools": `
      export const reply = (messages) => anthropic.messages.create({
        tools: TOOLS,
        system: [{ type: "text", text: RULES, cache_control: { type: "ephemeral" } }],
        messages,
      });`,
    "one on the only tool": `
      export const reply = (messages) => anthropic.messages.create({ tools: [FIND].map((each) => ({ ...each, cache_control: { type: "ephemeral" } })), messages });`,
    "one by a ternary on the value": `
      export const reply = (messages) => anthropic.messages.create({
        tools: TOOLS.map((each, i) => ({ ...each, cache_control: i === TOOLS.length - 1 ? { type: "ephemeral" } : undefined })),
        messages,
      });`,
    "one on a tool picked by name": `
      export const reply = (messages) => anthropic.messages.create({
        tools: TOOLS.map((each) => (each.name === "make_offer" ? { ...each, cache_control: { type: "ephemeral" } } : each)),
        messages,
      });`,
    "one on the slice that holds the last tool": `
      export const send = (tools, messages) => anthropic.messages.create({
        tools: [...tools.slice(0, -1), ...tools.slice(-1).map((each) => ({ ...each, cache_control: { type: "ephemeral" } }))],
        messages,
      });`,
    "one on the last tool that is not deferred": `
      const all = [FIND, BOOK, { ...OFFER, defer_loading: true }];
      export function reply(messages) {
        const last = all.findLastIndex((each) => !each.defer_loading);
        return anthropic.messages.create({ tools: all.map((each, i) => (i === last ? { ...each, cache_control: { type: "ephemeral" } } : each)), messages });
      }`,
    "those that an adapter passes on": `
      export const send = (tools, messages) => anthropic.messages.create({
        tools: tools.map((each) => ({ name: each.name, input_schema: each.schema, cache_control: each.cacheControl })),
        messages,
      });`,
    "five that are never sent together": `
      const block = (text: string) => ({ type: "text", text, cache_control: { type: "ephemeral" } });
      export const reply = (messages) => anthropic.messages.create({
        tools: TOOLS,
        system: process.env.SHORT ? [block("A"), block("B")] : [block("C"), block("D"), block("E")],
        messages,
      });`,
    "one on a tool that says that it is not deferred": `
      export const reply = (messages) => anthropic.messages.create({ tools: [FIND, { ...BOOK, defer_loading: false, cache_control: { type: "ephemeral" } }], messages });`,
  });
});
