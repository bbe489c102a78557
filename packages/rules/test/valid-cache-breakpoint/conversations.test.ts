import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("a marker on each message", () => {
  testInvalidCases("valid-cache-breakpoint", {
    "from an agent's loop": `
      export async function loop(question: string) {
        const messages: any[] = [{ role: "user", content: question }];
        while (true) {
          const reply = await anthropic.messages.create({ tools: TOOLS, messages });
          if (reply.stop_reason !== "tool_use") return reply;
          messages.push({ role: "assistant", content: reply.content });
          messages.push({ role: "user", content: [{ type: "tool_result", tool_use_id: "1", content: "ok",
            cache_control: { type: "ephemeral" } }] }); // <- fault
        }
      }`,
    "from map": `
      export const go = (messages: any[]) => anthropic.messages.create({ model: "m", max_tokens: 1, tools: TOOLS,
        messages: messages.map((m) => ({ ...m, content: [{ type: "text", text: m.text, cache_control: { type: "ephemeral" } }] })) }); // <- fault
    `,
    "from map, in the AI SDK": `
      export const go = (history: any[]) => generateText({ model: claude, tools: TOOL_SET, messages: history.map((m) => ({ ...m,
        providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } })) }); // <- fault
    `,
  });

  testValidCases({
    "unless the last one is deleted": `
      export async function loop(question: string) {
        const messages: any[] = [{ role: "user", content: question }];
        let last: any;
        while (true) {
          const reply = await anthropic.messages.create({ tools: TOOLS, messages });
          if (last) delete last.cache_control;
          last = { type: "tool_result", tool_use_id: "1", content: "ok", cache_control: { type: "ephemeral" } };
          messages.push({ role: "user", content: [last] });
        }
      }`,
    "or a helper gets the conversation": `
      import { unmark } from "unmark";
      export async function loop(question: string) {
        const messages: any[] = [{ role: "user", content: question }];
        while (true) {
          const reply = await anthropic.messages.create({ tools: TOOLS, messages });
          unmark(messages);
          messages.push({ role: "user", content: [{ type: "text", text: "ok", cache_control: { type: "ephemeral" } }] });
        }
      }`,
    "on the first message alone": `
      export async function loop(question: string) {
        const messages: any[] = [{ role: "user", content: [{ type: "text", text: question, cache_control: { type: "ephemeral" } }] }];
        while (true) { const reply = await anthropic.messages.create({ tools: TOOLS, messages });
          messages.push({ role: "assistant", content: reply.content }); }
      }`,
    "in the first rounds": `
      export async function loop(question: string) {
        const messages: any[] = [];
        for (let i = 0; i < 20; i++) { await anthropic.messages.create({ tools: TOOLS, messages });
          if (i < 3) messages.push({ role: "user", content: [{ type: "text", text: "ok", cache_control: { type: "ephemeral" } }] }); }
      }`,
    "in a loop of three rounds": `
      export async function loop(question: string) {
        const messages: any[] = [];
        for (let i = 0; i < 3; i++) { await anthropic.messages.create({ tools: TOOLS, messages });
          messages.push({ role: "user", content: [{ type: "text", text: "ok", cache_control: { type: "ephemeral" } }] }); }
      }`,
    "in a new conversation for each item": `
      export async function loop(questions: string[]) {
        for (const q of questions) { const messages: any[] = [];
          messages.push({ role: "user", content: [{ type: "text", text: q, cache_control: { type: "ephemeral" } }] });
          await anthropic.messages.create({ tools: TOOLS, messages }); }
      }`,
    "on the last two": `
      export const go = (history: any[]) => { const messages = [...history.slice(0, -2), ...history.slice(-2).map((m) => ({ ...m, content: [{ type: "text", text: m.text, cache_control: { type: "ephemeral" } }] }))];
        return anthropic.messages.create({ tools: TOOLS, messages }); };`,
    "on the last two, by position": `
      export const go = (messages: any[]) => anthropic.messages.create({ model: "m", max_tokens: 1, tools: TOOLS,
        messages: messages.map((m, i) => i >= messages.length - 2 ? { ...m, content: [{ type: "text", text: m.text, cache_control: { type: "ephemeral" } }] } : m) });`,
    "copied by an adapter": `
      export const go = (history: any[]) => { const messages = history.map((m) => ({ role: m.role, content: [{ type: "text", text: m.text, cache_control: m.cache_control }] }));
        return anthropic.messages.create({ tools: TOOLS, messages }); };`,
  });
});
