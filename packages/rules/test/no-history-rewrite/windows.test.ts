import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const RULE = "no-history-rewrite";

describe("a window that slides", () => {
  testInvalidCases(RULE, {
    "by a negative slice": `
      export const reply = (history) => anthropic.messages.create({ messages: history.slice(-20) }); // <- fault
      // repaired: export const reply = (history) => anthropic.messages.create({ messages: history.slice(Math.floor(Math.max(0, history.length - 20) / 20) * 20) });
    `,
    "behind a system message": `
      export function reply(turns, size) {
        const start = Math.max(0, turns.length - size);
        const messages = [{ role: "system", content: RULES }, ...turns.slice(start)]; // <- fault
        return openai.chat.completions.create({ model: "gpt-5", messages });
      }`,
    "in a helper whose caller has a client of its own": {
      "window.ts": `
        export function takeRecent(messages, count = 30) {
          return messages.length > count ? messages.slice(-count) : messages; // <- fault
        }`,
      "agent.ts": `
        import { takeRecent } from "./window.js";
        export const reply = (llm, chat) => llm.chat(takeRecent(chat.messages));`,
    },
    "in a step hook": `
      export const reply = (prompt) => generateText({
        model: claude,
        prompt,
        prepareStep: ({ messages }) => (messages.length > 20 ? { messages: messages.slice(-10) } : {}), // <- fault
      });`,
    "in a typed helper with no caller": `
      import type { ModelMessage } from "ai";
      export const limit = (messages: ModelMessage[], count: number) => messages.slice(-count); // <- fault
    `,
    "stored after each turn": `
      export class Chat {
        history = [];
        reply(content) {
          this.history.push({ role: "user", content });
          if (this.history.length > 40) this.history = this.history.slice(-40); // <- fault
          // repaired: if (this.history.length > 40) this.history = this.history.slice(-20);
          return anthropic.messages.create({ messages: this.history });
        }
      }`,
    "stored by a method that each append calls": `
      export class Chat {
        messages = [];
        add(message) { this.messages.push(message); this.trim(); }
        trim() { this.messages = this.messages.slice(-50); } // <- fault
        reply() { return anthropic.messages.create({ messages: this.messages }); }
      }`,
    "in a proxy": `
      export function limitBody(body) {
        if (body.model) body.messages = body.messages.slice(-50); // <- fault
      }`,
    "by shift": `
      const history = [];
      export function reply(content) {
        history.push({ role: "user", content });
        while (history.length > 30) history.shift(); // <- fault
        return anthropic.messages.create({ messages: history });
      }`,
    "by shifting a copy until it fits": `
      export function reply(history, budget) {
        const messages = [...history];
        while (countTokens(messages) > budget) messages.shift(); // <- fault
        return anthropic.messages.create({ messages });
      }`,
    "by a token budget that is filled from the end": `
      export function reply(history, budget) {
        const messages = [];
        let used = 0;
        for (const message of history.toReversed()) {
          used += message.content.length;
          if (used > budget) break; // <- fault
          messages.unshift(message);
        }
        return anthropic.messages.create({ messages });
      }`,
    "by counting user turns": `
      export function reply(history, limit) {
        let turns = 0;
        let start = history.length;
        for (let i = history.length - 1; i >= 0; i--) {
          if (history[i].role === "user" && ++turns > limit) break;
          start = i;
        }
        return anthropic.messages.create({ messages: history.slice(start) }); // <- fault
      }`,
    "by LangChain's trimmer": `
      import { trimMessages } from "@langchain/core/messages";
      export const reply = async (llm, state) => llm.invoke(await trimMessages(state.messages, { maxTokens: 8000 })); // <- fault
    `,
    "in SQL": `
      export async function reply(id) {
        const { rows } = await pool.query("SELECT role, content FROM messages WHERE chat_id = $1 ORDER BY id DESC LIMIT 50", [id]); // <- fault
        // repaired: const { rows } = await pool.query("SELECT role, content FROM messages WHERE chat_id = $1 ORDER BY id DESC", [id]);
        return anthropic.messages.create({ messages: rows.reverse() });
      }`,
    "in an ORM query": `
      export async function reply(chatId) {
        const latest = await prisma.message.findMany({ where: { chatId }, orderBy: { createdAt: "desc" }, take: 40 }); // <- fault
        return generateText({ model: claude, messages: latest.reverse().map(({ role, content }) => ({ role, content })) });
      }`,
  });
});

describe("a tail that is no sliding history", () => {
  testValidCases({
    "shown in a list": {
      "list.tsx": `
        // no sink
        import type { UIMessage } from "ai";
        export const List = ({ messages }: { messages: UIMessage[] }) => <ul>{messages.slice(-50).map((m) => <li>{m.role}</li>)}</ul>;`,
    },
    "joined into a prompt": `
      // no sink
      export const ask = (messages) => generateText({ model: claude, prompt: messages.slice(-10).map((m) => m.content).join("\\n") });`,
    "of log lines": `
      // no sink
      export const getRecent = (errorHistory) => errorHistory.slice(-100);`,
    "too short to cache": `
      export const reply = (history) => anthropic.messages.create({ messages: history.slice(-4) });`,
    "for a classifier": `
      export const classifyIntent = (history) => anthropic.messages.create({ messages: history.slice(-10) });`,
    "behind a summary of the rest": `
      export async function reply(history) {
        const digest = await digestOf(history.slice(0, -10));
        return anthropic.messages.create({ messages: [digest, ...history.slice(-10)] });
      }`,
    "from the latest compaction on": `
      export const reply = (history) => anthropic.messages.create({ messages: history.slice(history.findLastIndex((m) => m.isDigest)) });`,
    "stored by a command": `
      export class Chat {
        history = [];
        shorten() { this.history = this.history.slice(-20); }
        reply() { return anthropic.messages.create({ messages: this.history }); }
      }`,
    "whose size a caller rounds": `
      const takeRecent = (messages, count) => messages.slice(-count);
      export const reply = (history) => anthropic.messages.create({ messages: takeRecent(history, 20 + (history.length % 20)) });`,
    "without a leading tool result": `
      export function reply(history) {
        const messages = [...history];
        while (messages.length > 0 && messages[0].role !== "user") messages.shift();
        return anthropic.messages.create({ messages });
      }`,
    "a page of rows for a client": `
      // no sink
      export const list = async (res) => res.json(await prisma.message.findMany({ orderBy: { createdAt: "desc" }, take: 40 }));`,
  });
});
