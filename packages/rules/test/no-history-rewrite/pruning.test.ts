import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const RULE = "no-history-rewrite";

describe("pruning relative to the end", () => {
  testInvalidCases(RULE, {
    "by index": `
      export function reply(history) {
        const cutoff = history.length - 6;
        // repaired: const cutoff = Math.floor((history.length - 6) / 20) * 20;
        const messages = history.map((m, i) => (i < cutoff && m.role === "tool" ? { ...m, content: "[cleared]" } : m)); // <- fault
        return openai.chat.completions.create({ model: "gpt-5", messages });
      }`,
    "through a function": `
      import { shorten } from "./shorten.js";
      export const reply = (history) => anthropic.messages.create({
        messages: history.map((m, i) => (i >= history.length - 4 ? m : shorten(m))), // <- fault
      });`,
    "in a loop that drops old results": `
      export function reply(history) {
        const messages = [];
        for (const [index, message] of history.entries()) {
          const age = history.length - 1 - index;
          if (message.role === "tool" && age > 5) continue; // <- fault
          messages.push(message);
        }
        return openai.chat.completions.create({ model: "gpt-5", messages });
      }`,
    "by a set of the latest ids": `
      export function reply(history) {
        const recentIds = new Set(history.filter((m) => m.role === "tool").slice(-3).map((m) => m.id));
        const messages = history.map((m) => (recentIds.has(m.id) ? m : { ...m, content: "[omitted]" })); // <- fault
        return openai.chat.completions.create({ model: "gpt-5", messages });
      }`,
    "by a helper that edits the old screenshots in a step hook": `
      function dropImage(message) { message.content = "[screenshot]"; }
      export const reply = (prompt) => generateText({ model: claude, prompt, prepareStep({ messages }) {
        const indexes = messages.flatMap((m, i) => (m.hasImage ? [i] : []));
        for (const index of indexes.slice(0, -2)) dropImage(messages[index]); // <- fault
        return { messages };
      } });`,
    "by replacing elements of a copy": `
      export function reply(history) {
        const messages = [...history];
        for (let i = 0; i < messages.length - 10; i++) { // <- fault
          if (messages[i].role === "tool") messages[i] = { role: "tool", content: "[cleared]" };
        }
        return openai.chat.completions.create({ model: "gpt-5", messages });
      }`,
    "of the head of a partition": `
      export function reply(history) {
        const older = history.slice(0, -4).map((m) => ({ ...m, content: m.content.slice(0, 200) })); // <- fault
        return anthropic.messages.create({ messages: [...older, ...history.slice(-4)] });
      }`,
    "by a filter on the last user message": `
      export function reply(history) {
        const turnStart = history.findLastIndex((m) => m.role === "user");
        const messages = history.filter((m, i) => m.role !== "tool" || i > turnStart); // <- fault
        return generateText({ model: claude, messages });
      }`,
    "by a count from the end, in a hook": `
      export default (pi) => pi.on("context", (event) => {
        let kept = 0;
        for (let i = event.messages.length - 1; i >= 0; i--) {
          const message = event.messages[i];
          if (message.role !== "toolResult") continue;
          if (++kept > 3) message.content = [{ type: "text", text: "[omitted]" }]; // <- fault
        }
      });`,
    "of all but the latest results": `
      export function reply(history) {
        const messages = structuredClone(history);
        const results = messages.filter((m) => m.role === "tool");
        for (const result of results.slice(0, -2)) result.content = "[omitted]"; // <- fault
        return openai.chat.completions.create({ model: "gpt-5", messages });
      }`,
    "of just enough messages to fit": `
      export function reply(history, budget) {
        const messages = structuredClone(history);
        let size = JSON.stringify(messages).length;
        let next = 1;
        while (size > budget && next < messages.length) { // <- fault
          size -= messages[next].content.length;
          messages[next].content = "[omitted]";
          next++;
        }
        return anthropic.messages.create({ messages });
      }`,
    "by the AI SDK's pruneMessages": `
      import { pruneMessages } from "ai";
      export const reply = (history) => generateText({
        model: claude,
        messages: pruneMessages({ messages: history, toolCalls: "before-last-2-messages" }), // <- fault
        // repaired: messages: pruneMessages({ messages: history, reasoning: "all" }),
      });`,
    "by another package's helper, at its call": {
      "package.json": '{ "workspaces": ["*"] }',
      "kit/package.json": '{ "name": "kit", "main": "index.ts" }',
      "kit/index.ts": `
        export const shortenOldMessages = (messages, keep = 4) =>
          messages.map((m, i) => (i < messages.length - keep ? { ...m, content: m.content.slice(0, 99) } : m));`,
      "app/package.json": '{ "name": "app", "dependencies": { "kit": "*" } }',
      "app/agent.ts": `
        import { shortenOldMessages } from "kit";
        export const reply = (llm, history) => llm.chat(shortenOldMessages(history)); // <- fault
        // repaired: export const reply = (llm, history) => llm.chat(shortenOldMessages(history, 4 + (history.length % 16)));
      `,
    },
    "to a limit that is shared among the messages": `
      export function reply(history) {
        const limit = Math.floor(400_000 / history.length);
        // repaired: const limit = 16_000;
        return anthropic.messages.create({ messages: history.map((m) => ({ ...m, content: m.content.slice(0, limit) })) }); // <- fault
      }`,
  });
});

describe("edits that give the same result on each turn", () => {
  testValidCases({
    "a marker on the last messages": `
      export const reply = (history) => anthropic.messages.create({
        messages: history.map((m, i) => (i >= history.length - 2 ? { ...m, content: [{ type: "text", text: m.content, cache_control: { type: "ephemeral" } }] } : m)),
      });`,
    "a trimmed prefill": `
      export const reply = (history) => anthropic.messages.create({
        messages: history.map((m, i) => (i === history.length - 1 ? { ...m, content: m.content.trimEnd() } : m)),
      });`,
    "pruning that is stored when a threshold is passed": `
      export class Chat {
        history = [];
        reply(tokens) {
          if (tokens > 150_000) this.history = this.history.map((m, i, all) => (i < all.length - 6 ? { ...m, content: "[cleared]" } : m));
          return anthropic.messages.create({ messages: this.history });
        }
      }`,
    "a forward count that is given in batches": `
      export function reply(history, dropCount) {
        const turnStart = history.findLastIndex((m) => m.role === "user");
        let seen = 0;
        const messages = history.map((m, i) => {
          if (i >= turnStart) return m;
          const parts = m.parts.map((part) => (++seen > dropCount ? part : { type: "text", text: "[omitted]" }));
          return { ...m, parts };
        });
        return generateText({ model: claude, messages });
      }`,
  });
});
