import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("a conversation that goes on without its tools", () => {
  testInvalidCases("no-changing-tool-set", {
    "a summary with concat": `
      export class Chat {
        history = [];
        reply() { return anthropic.messages.create({ model: "m", messages: this.history, tools: TOOLS }); }
        recap() { return anthropic.messages.create({ model: "m", messages: this.history.concat({ role: "user", content: "Sum up." }) }); } // <- fault
      }`,
    "a summary from a local copy": `
      export class Chat {
        history = [];
        reply() { return anthropic.messages.create({ model: "m", messages: this.history, tools: TOOLS }); }
        recap() {
          const messages = [...this.history, { role: "user", content: "Sum up." }];
          return anthropic.messages.create({ model: "m", messages }); // <- fault
        }
      }`,
    "a summary behind a system message": `
      const SYSTEM = { role: "system", content: RULES };
      export class Chat {
        history = [];
        reply() { return openai.chat.completions.create({ model: "m", messages: [SYSTEM, ...this.history], tools: TOOLS }); }
        recap() { return openai.chat.completions.create({ model: "m", messages: [SYSTEM, ...this.history, { role: "user", content: "Sum up." }] }); } // <- fault
      }`,
    "a summary through plain fetch": `
      const post = (body) => fetch("https://example.com/v1/chat/completions", { method: "POST", body: JSON.stringify(body) });
      export class Chat {
        private readonly messages = [];
        reply() { return post({ model: "gpt-5", messages: this.messages, tools: TOOLS }); }
        recap() { return post({ model: "gpt-5", messages: this.messages.concat({ role: "user", content: "Sum up." }) }); } // <- fault
        // repaired: recap() { return post({ model: "gpt-5", messages: this.messages.concat({ role: "user", content: "Sum up." }), tools: TOOLS, tool_choice: "none" }); }
      }`,
    "a summary in another file, which cannot tell alone": {
      "compact.ts": `
        export const compact = (history) => anthropic.messages.create({ model: "claude-opus-5", messages: [...history, { role: "user", content: "Sum up." }] });`,
      "agent.ts": `
        import { compact } from "./compact.js";
        export async function reply(history) {
          if (history.length > 50) await compact(history); // <- fault
          return anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages: history });
        }`,
    },
    "a follow-up by previous_response_id": `
      export async function ask(text: string) {
        const first = await openai.responses.create({ model: "gpt-5", input: text, tools: TOOLS });
        return openai.responses.create({ model: "gpt-5", previous_response_id: first.id, input: [{ type: "function_call_output" }] }); // <- fault
        // repaired: return openai.responses.create({ model: "gpt-5", previous_response_id: first.id, input: [], tools: TOOLS });
      }`,
    "a LangChain model that is called unbound at the end": `
      import { ChatAnthropic } from "@langchain/anthropic";
      const llm = new ChatAnthropic({ model: "claude-opus-5" });
      const bound = llm.bindTools(TOOLS);
      export const node = (state) => (state.steps > 5 ? llm : bound).invoke(state.messages); // <- fault
      // repaired: export const node = (state) => bound.invoke(state.messages);
    `,
    "a LangChain final answer without the tools": `
      import { ChatOpenAI } from "@langchain/openai";
      const llm = new ChatOpenAI();
      export async function ask(messages) {
        messages.push(await llm.bindTools(TOOLS).invoke(messages));
        return llm.invoke(messages); // <- fault
        // repaired: return llm.bindTools(TOOLS, { tool_choice: "none" }).invoke(messages);
      }`,
  });
});

describe("calls that share no prefix with it", () => {
  testValidCases({
    "a summary by a cheaper model in another file": {
      "compact.ts": `
        export const compact = (history) => anthropic.messages.create({ model: "claude-haiku-4-5", messages: [...history, { role: "user", content: "Sum up." }] });`,
      "agent.ts": `
        import { compact } from "./compact.js";
        export async function reply(history) { await compact(history); return anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages: history }); }`,
    },
    "a summary with a prompt of its own ahead": `
      export class Chat {
        history = [];
        reply() { return openai.chat.completions.create({ model: "m", messages: [{ role: "system", content: RULES }, ...this.history], tools: TOOLS }); }
        recap() { return openai.chat.completions.create({ model: "m", messages: [{ role: "system", content: "Sum up." }, ...this.history] }); }
      }`,
    "an unbound LangChain model on another conversation": `
      import { ChatAnthropic } from "@langchain/anthropic";
      const llm = new ChatAnthropic({ model: "claude-opus-5" });
      const bound = llm.bindTools(TOOLS);
      export async function node(state) { const topic = await llm.invoke([{ role: "user", content: state.question }]); return bound.invoke(state.messages); }`,
    "a log of the body without the tools": `
      export function reply(messages) {
        console.log(JSON.stringify({ model: "m", messages }));
        return anthropic.messages.create({ model: "m", messages, tools: TOOLS });
      }`,
    "a cache key made of the conversation": `
      export function reply(messages) {
        const key = JSON.stringify({ model: "m", messages });
        return seen.get(key) ?? anthropic.messages.create({ model: "m", messages, tools: TOOLS });
      }`,
  });
});
