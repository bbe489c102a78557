import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const RULE = "valid-cache-breakpoint";

describe("a marker on every block", () => {
  testInvalidCases(RULE, {
    "of a system prompt that a caller passes": `
      export const markSystem = (body) => ({
        ...body,
        system: body.system.map((block) => ({ ...block, cache_control: { type: "ephemeral" } })), // <- fault
        // repaired: system: body.system.map((block, i) => (i === body.system.length - 1 ? { ...block, cache_control: { type: "ephemeral" } } : block)),
      });`,
    "of text in the last message": `
      export function markTail(messages) {
        for (const part of messages.at(-1).content) {
          if (part.type !== "text") continue;
          part.cache_control = { type: "ephemeral" }; // <- fault
        }
      }`,
    "that is pushed for each document": `
      export function buildContent(documents) {
        const content = [];
        for (const { text } of documents) content.push({ type: "text", text, cache_control: { type: "ephemeral" } }); // <- fault
        return content;
      }`,
    "that is long enough": `
      export const markLong = (messages) => messages.map((message) =>
        message.text.length > 4000 ? { role: message.role, content: [{ type: "text", text: message.text, cache_control: { type: "ephemeral" } }] } : message); // <- fault
    `,
    "that ends a user message, through a helper in another file": {
      "mark.ts": `
        export function markLastBlock(message) {
          message.content[message.content.length - 1].cache_control = { type: "ephemeral" }; // <- fault
        }`,
      "agent.ts": `
        import { markLastBlock } from "./mark.js";
        export function markHistory(messages) {
          for (const message of messages) if (message.role === "user") markLastBlock(message);
          // repaired: for (const message of messages.slice(-2)) if (message.role === "user") markLastBlock(message);
        }`,
    },
  });

  testValidCases({
    "with a counter": `
      export function markSystem(blocks) {
        let remaining = 4;
        return blocks.map((block) => (remaining-- > 0 ? { ...block, cache_control: { type: "ephemeral" } } : block));
      }`,
    "until the first match from the end": `
      export function markTail(blocks) {
        for (let i = blocks.length - 1; i >= 0; i--) {
          if (blocks[i].type === "thinking") continue;
          blocks[i].cache_control = { type: "ephemeral" };
          break;
        }
      }`,
    "with a position that a helper receives as a flag": `
      const toBlock = (text, isLast) => ({ type: "text", text, ...(isLast && { cache_control: { type: "ephemeral" } }) });
      export const toBlocks = (texts) => texts.map((text, index) => toBlock(text, index === texts.length - 1));`,
    "that asks for one": `
      export const toBlocks = (sections) => sections.map(({ text, isCached }) => (isCached ? { type: "text", text, cache_control: { type: "ephemeral" } } : { type: "text", text }));`,
    "of a list that every caller keeps short": `
      const toBlocks = (texts) => texts.map((text) => ({ type: "text", text, cache_control: { type: "ephemeral" } }));
      export const reply = (messages) => anthropic.messages.create({ system: toBlocks([RULES, "Be brief."]), messages });`,
    "that is the system message": `
      export const markSystem = (messages) => messages.map((message) => (message.role === "system" ? { ...message, cache_control: { type: "ephemeral" } } : message));`,
    "in separate requests of a batch": `
      export const toBatch = (questions) => questions.map((question) => ({
        params: { system: [{ type: "text", text: RULES, cache_control: { type: "ephemeral" } }], messages: [{ role: "user", content: question }] },
      }));`,
    "of files with an HTTP header of the same name": `
      // no sink
      export const toUploads = (files) => files.map((file) => ({ file, cacheControl: "max-age=3600" }));`,
  });
});

describe("a marker that each turn leaves behind", () => {
  testInvalidCases(RULE, {
    "assigned in a loop": `
      export async function run(messages) {
        while (true) {
          messages.at(-1).content.at(-1).cache_control = { type: "ephemeral" }; // <- fault
          const reply = await anthropic.messages.create({ tools: TOOLS, messages });
          messages.push({ role: "assistant", content: reply.content });
        }
      }`,
    "pushed by a method": `
      export class Chat {
        messages = [];
        reply(text) {
          this.messages.push({ role: "user", content: [{ type: "text", text, cache_control: { type: "ephemeral" } }] }); // <- fault
          return anthropic.messages.create({ messages: this.messages });
        }
      }`,
  });

  testValidCases({
    "unless it is set on the same block each time": `
      export async function run(messages) {
        while (true) {
          messages[0].content[0].cache_control = { type: "ephemeral" };
          messages.push(await anthropic.messages.create({ tools: TOOLS, messages }));
        }
      }`,
    "or on a copy": `
      export async function run(history) {
        while (true) {
          const messages = structuredClone(history);
          messages.at(-1).content.at(-1).cache_control = { type: "ephemeral" };
          history.push(await anthropic.messages.create({ tools: TOOLS, messages }));
        }
      }`,
  });
});

describe("the upper bound along a path", () => {
  testInvalidCases(RULE, {
    "over later assignments and a bounded loop": `
      export function addMarkers(body, options) {
        if (options.cacheTools) body.tools[0].cache_control = { type: "ephemeral" };
        body.system[0].cache_control = { type: "ephemeral" };
        for (const message of body.messages.slice(-3)) message.content[0].cache_control = { type: "ephemeral" }; // <- fault
        // repaired: for (const message of body.messages.slice(-2)) message.content[0].cache_control = { type: "ephemeral" };
      }`,
    "over helpers in another file": {
      "cache.ts": `
        export const toBlock = (text) => ({ type: "text", text, cache_control: { type: "ephemeral" } });
        export const markRecent = (messages) =>
          messages.map((message, index) => (index >= messages.length - 3 ? { ...message, content: [toBlock(message.text)] } : message));`,
      "agent.ts": `
        import { markRecent, toBlock } from "./cache.js";
        export const reply = (history) => anthropic.messages.create({
          system: [toBlock(RULES), toBlock("Be brief.")],
          // repaired: system: [toBlock(RULES)],
          messages: markRecent(history), // <- fault
        });`,
    },
  });

  testValidCases({
    "under opposite conditions": `
      const toBlock = (text) => ({ type: "text", text, cache_control: { type: "ephemeral" } });
      export function reply(messages, locale) {
        const system = [toBlock(RULES), toBlock("A"), toBlock("B")];
        if (locale === "de") system.push(toBlock("C"));
        if (locale === "fr") system.push(toBlock("D"));
        return anthropic.messages.create({ system, messages });
      }`,
    "with one block marked twice": `
      export function addMarkers(body) {
        body.tools[0].cache_control = { type: "ephemeral" };
        body.system[0].cache_control = { type: "ephemeral" };
        for (const message of body.messages.slice(-2)) message.cache_control = { type: "ephemeral" };
        body.system[0].cache_control = { type: "ephemeral" };
      }`,
    "with a helper whose marker is optional": `
      const toBlock = (text, cache_control?) => ({ type: "text", text, cache_control });
      export const reply = (messages) => anthropic.messages.create({
        system: [toBlock("A"), toBlock("B"), toBlock("C"), toBlock("D"), toBlock("E", { type: "ephemeral" })],
        messages,
      });`,
  });
});

describe("TTL order", () => {
  testInvalidCases(RULE, {
    "one hour on the system prompt, behind the default on the tools": `
      export const reply = (messages) => anthropic.messages.create({
        system: [{ type: "text", text: RULES, cache_control: { type: "ephemeral", ttl: "1h" } }], // <- fault
        tools: [FIND, { ...BOOK, cache_control: { type: "ephemeral" } }],
        // repaired: tools: [FIND, { ...BOOK, cache_control: { type: "ephemeral", ttl: "1h" } }],
        messages,
      });`,
    "in later assignments": `
      export function addMarkers(body) {
        body.messages.at(-1).content[0].cache_control = { type: "ephemeral", ttl: "1h" }; // <- fault
        body.system[0].cache_control = { type: "ephemeral", ttl: "5m" };
      }`,
  });

  testValidCases({
    "one hour ahead of five minutes": `
      export const reply = (messages) => anthropic.messages.create({
        cache_control: { type: "ephemeral" },
        system: [{ type: "text", text: RULES, cache_control: { type: "ephemeral", ttl: "1h" } }],
        messages,
      });`,
  });
});

describe("deferral", () => {
  testInvalidCases(RULE, {
    "a proxy that moves the marker to a client's last tool": `
      export function moveMarker(body) {
        for (const each of body.tools) delete each.cache_control;
        const last = body.tools.at(-1);
        // repaired: const last = body.tools.findLast((each) => !each.defer_loading);
        last.cache_control = { type: "ephemeral" }; // <- fault
      }`,
    "every tool deferred": `
      export const reply = (messages) => anthropic.messages.create({
        tools: TOOLS.map((each) => ({ ...each, defer_loading: true })), // <- fault
        // repaired: tools: [{ type: "tool_search_tool_regex_20251119", name: "tool_search_tool_regex" }, ...TOOLS.map((each) => ({ ...each, defer_loading: true }))],
        messages,
      });`,
  });

  testValidCases({
    "the last tool of an adapter that sets no deferral": `
      export function convertTools(definitions) {
        const converted = definitions.map(({ name, schema }) => ({ name, input_schema: schema }));
        converted[converted.length - 1].cache_control = { type: "ephemeral" };
        return converted;
      }`,
  });
});

describe("a last message whose content is a string", () => {
  testInvalidCases(RULE, {
    "is skipped by the test for an array": `
      export function buildMessages(history, question: string) {
        const messages = [...structuredClone(history), { role: "user", content: \`Question: \${question}\` }];
        const last = messages.at(-1);
        // repaired: const last = messages.at(-1); if (typeof last.content === "string") last.content = [{ type: "text", text: last.content }];
        if (Array.isArray(last.content)) last.content.at(-1).cache_control = { type: "ephemeral" }; // <- fault
        return messages;
      }`,
  });

  testValidCases({
    "cannot occur where all content is built as blocks": `
      export function buildMessages(history) {
        const messages = history.map(({ role, text }) => ({ role, content: [{ type: "text", text }] }));
        const last = messages.at(-1);
        if (Array.isArray(last.content)) last.content.at(-1).cache_control = { type: "ephemeral" };
        return messages;
      }`,
  });
});

describe("a marker in another dialect", () => {
  testInvalidCases(RULE, {
    "Anthropic's key under Bedrock's name": `
      export const options = { bedrock: { cacheControl: { type: "ephemeral" } } }; // <- fault
      // repaired: export const options = { bedrock: { cachePoint: { type: "default" } } };
    `,
    "Anthropic's options on a Bedrock model": `
      import { bedrock } from "@ai-sdk/amazon-bedrock";
      export const reply = (content) => generateText({
        model: bedrock("anthropic.claude-opus-5"),
        messages: [{ role: "user", content, providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } }], // <- fault
        // repaired: messages: [{ role: "user", content, providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } }, bedrock: { cachePoint: { type: "default" } } } }],
      });`,
    "the API's key on an AI SDK message": `
      export const reply = (content) => generateText({ model: claude, messages: [{ role: "user", content, cache_control: { type: "ephemeral" } }] }); // <- fault
    `,
    "the AI SDK's key in Anthropic's SDK": `
      export const reply = (messages) => anthropic.messages.create({ system: [{ type: "text", text: RULES, cacheControl: { type: "ephemeral" } }], messages }); // <- fault
    `,
  });

  testValidCases({
    "Anthropic's options on an unknown model": `
      export const reply = (model, content) => generateText({ model, messages: [{ role: "user", content, providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } }] });`,
  });
});
