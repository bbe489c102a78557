import { describe } from "vitest";
import { testInvalidCases } from "../support/cases.ts";

describe("filters and conditional entries", () => {
  testInvalidCases("no-changing-tool-set", {
    "a filter by permission": `
      export function reply(user, messages) {
        const tools = TOOLS.filter((each) => user.permissions.includes(each.name)); // <- fault
        // repaired: const tools = TOOLS;
        return anthropic.messages.create({ tools, messages });
      }`,
    "a filter by the words of the question": `
      export function reply(question: string) {
        const tools = TOOLS.filter((each) => question.toLowerCase().includes(each.name.split("_")[0])); // <- fault
        return anthropic.messages.create({ tools, messages: [{ role: "user", content: question }] });
      }`,
    "a conditional spread": `
      export const reply = (chat) => anthropic.messages.create({
        tools: [FIND, ...(chat.hasViewed ? [OFFER] : [])], // <- fault
        messages: chat.messages,
      });`,
    "&& and filter(Boolean)": `
      export const reply = (chat) => anthropic.messages.create({
        tools: [FIND, chat.hasViewed && OFFER].filter(Boolean), // <- fault
        messages: chat.messages,
      });`,
    "a push when there is an attachment": `
      export function reply(messages) {
        const tools = [FIND];
        if (messages.at(-1).attachments?.length) tools.push(OFFER); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "a key that is added to a record": `
      export function reply(user, prompt) {
        const tools = { find_flat: findFlat };
        if (user.verified) tools.book_viewing = bookViewing; // <- fault
        return generateText({ model: claude, tools, prompt });
      }`,
    "a key that is deleted from a copy": `
      export function reply(user, prompt) {
        const tools = { ...TOOL_SET };
        if (!user.verified) delete tools.book_viewing; // <- fault
        return generateText({ model: claude, tools, prompt });
      }`,
    "a loop that skips tools": `
      export function reply(session, messages) {
        const tools = [];
        for (const each of TOOLS) {
          if (session.disabled.has(each.name)) continue; // <- fault
          tools.push(each);
        }
        return anthropic.messages.create({ tools, messages });
      }`,
    "a table of sets by phase": `
      const BY_PHASE = { search: [FIND], close: [BOOK, OFFER] };
      export const reply = (chat) => anthropic.messages.create({ tools: BY_PHASE[chat.phase], messages: chat.messages }); // <- fault
    `,
    "a switch over the phase": `
      function toolsFor(phase: string) {
        switch (phase) { // <- fault
          case "search":
            return [FIND];
          default:
            return [BOOK, OFFER];
        }
      }
      export const reply = (chat) => anthropic.messages.create({ tools: toolsFor(chat.phase), messages: chat.messages });`,
    "names from the request, mapped to tools": `
      const REGISTRY = { find_flat: FIND, book_viewing: BOOK };
      export async function POST(request: Request) {
        const { enabled, messages } = await request.json();
        return anthropic.messages.create({ tools: enabled.map((name) => REGISTRY[name]), messages }); // <- fault
      }`,
    "lodash's pick": `
      import { pick } from "lodash";
      export const reply = (chat) => generateText({ model: claude, tools: pick(TOOL_SET, chat.enabled), messages: chat.messages }); // <- fault
    `,
    "filtered entries": `
      export function reply(chat) {
        const entries = Object.entries(TOOL_SET).filter(([name]) => chat.enabled.includes(name)); // <- fault
        return generateText({ model: claude, tools: Object.fromEntries(entries), messages: chat.messages });
      }`,
    "a slice to what the budget allows": `
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.slice(0, messages.length > 40 ? 1 : 3), messages }); // <- fault
    `,
    "a choice between whole constants": `
      export const reply = (user, messages) => anthropic.messages.create({ tools: [FIND, user.isAgent ? OFFER : BOOK], messages }); // <- fault
    `,
    "tools that are unlocked as the conversation goes on": `
      export class Chat {
        private readonly unlocked = new Set(["find_flat"]);
        unlock(name: string) { this.unlocked.add(name); }
        reply(messages) {
          return anthropic.messages.create({ tools: TOOLS.filter((each) => this.unlocked.has(each.name)), messages }); // <- fault
        }
      }`,
    "a tool that goes once it was used": `
      export async function run(messages) {
        let tools = TOOLS;
        while (true) {
          const response = await anthropic.messages.create({ tools, messages });
          if (response.stop_reason !== "tool_use") return response;
          tools = tools.filter((each) => each.name !== response.content[0].name); // <- fault
        }
      }`,
    "a server whose health flaps": `
      let healthy = true;
      setInterval(async () => { healthy = (await fetch(process.env.HEALTH_URL)).ok; }, 5000);
      export const reply = (messages) => anthropic.messages.create({ tools: healthy ? TOOLS : [FIND], messages }); // <- fault
    `,
    "opening hours": `
      export function getTools() {
        const open = new Date().getHours() < 18;
        return open ? [FIND, BOOK] : [FIND]; // <- fault
      }`,
  });
});

describe("last and summary calls", () => {
  testInvalidCases("no-changing-tool-set", {
    "no tools on the last turn": `
      export async function run(messages) {
        for (let turn = 0; turn < 8; turn++) {
          const tools = turn === 7 ? undefined : TOOLS; // <- fault
          // repaired: const tools = TOOLS;
          messages.push(await anthropic.messages.create({ tools, messages }));
        }
      }`,
    "a spread that drops the tools at a limit": `
      export async function run(messages) {
        let calls = 0;
        while (true) {
          const limits = { ...(calls < 5 && { tools: TOOLS }) }; // <- fault
          messages.push(await anthropic.messages.create({ ...limits, messages }));
          calls += 1;
        }
      }`,
    "tools that are assigned to the request under a condition": `
      export function reply(chat) {
        const request = { model: "claude-opus-5", messages: chat.messages };
        if (chat.steps < 5) request.tools = TOOLS; // <- fault
        return anthropic.messages.create(request);
      }`,
    "tools that are deleted from the request": `
      export function reply(chat) {
        const request = { model: "claude-opus-5", tools: TOOLS, messages: chat.messages };
        if (chat.steps >= 5) delete request.tools; // <- fault
        return anthropic.messages.create(request);
      }`,
    "a closing call after the loop": `
      export async function run(messages) {
        for (let turn = 0; turn < 8; turn++) {
          messages.push(await openai.chat.completions.create({ model: "gpt-5", tools: TOOLS, messages }));
        }
        return openai.chat.completions.create({ model: "gpt-5", messages }); // <- fault
        // repaired: return openai.chat.completions.create({ model: "gpt-5", tools: TOOLS, tool_choice: "none", messages });
      }`,
    "a closing call with an empty list": `
      export async function run(messages) {
        messages.push(await anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages }));
        return anthropic.messages.create({ model: "claude-opus-5", tools: [], messages }); // <- fault
      }`,
    "a summary in another function": `
      const history = [];
      export const reply = () => generateText({ model: claude, tools: TOOL_SET, messages: history });
      export const compact = () => generateText({ model: claude, messages: [...history, { role: "user", content: "Sum up." }] }); // <- fault
    `,
    "a helper that one conversation calls with and without tools": `
      const ask = (messages, withTools: boolean) =>
        anthropic.messages.create({ model: "claude-opus-5", tools: withTools ? TOOLS : undefined, messages }); // <- fault
      export async function run(messages) {
        for (let turn = 0; turn < 8; turn++) messages.push(await ask(messages, turn < 7));
      }`,
  });
});

describe("options of frameworks", () => {
  testInvalidCases("no-changing-tool-set", {
    "activeTools from the request": `
      export const reply = (chat) => streamText({
        model: claude,
        tools: TOOL_SET,
        activeTools: chat.searchOnly ? ["find_flat"] : ["find_flat", "book_viewing"], // <- fault
        // repaired: activeTools: ["find_flat", "book_viewing"],
        messages: chat.messages,
      });`,
    experimental_activeTools: `
      export const reply = (chat) => streamText({ model: claude, tools: TOOL_SET, experimental_activeTools: chat.enabled, messages: chat.messages }); // <- fault
    `,
    "prepareStep with an early return": `
      import { ToolLoopAgent } from "ai";
      export const agent = new ToolLoopAgent({
        model: claude,
        tools: TOOL_SET,
        prepareStep({ steps }) {
          if (steps.length > 4) return { activeTools: [] }; // <- fault
          return {};
        },
      });`,
    isEnabled: `
      import { tool } from "@openai/agents";
      export const refund = tool({
        name: "refund",
        description: "Refund.",
        parameters: z.object({}),
        isEnabled: async ({ runContext }) => runContext.context.tier === "gold", // <- fault
        // repaired: isEnabled: async () => process.env.TIER === "gold",
        execute: async () => "refunded",
      });`,
    "LangChain middleware": `
      import { createMiddleware } from "langchain";
      export const gate = createMiddleware({
        name: "gate",
        wrapModelCall: (request, handler) => {
          const tools = request.tools.filter((each) => request.state.verified || each.name !== "refund"); // <- fault
          return handler({ ...request, tools });
        },
      });`,
    "a LangGraph node": `
      import { ChatAnthropic } from "@langchain/anthropic";
      const llm = new ChatAnthropic({ model: "claude-opus-5" });
      export const node = (state) => llm.bindTools(state.approved ? TOOLS : [FIND]).invoke(state.messages); // <- fault
    `,
    "Mastra's tools function": `
      import { Agent } from "@mastra/core/agent";
      export const agent = new Agent({
        name: "Lettings",
        model: claude,
        tools: ({ requestContext }) => (requestContext.get("verified") ? TOOL_SET : { find_flat: findFlat }), // <- fault
      });`,
    "Mastra's activeTools": `
      import { Agent } from "@mastra/core/agent";
      const agent = new Agent({ name: "Lettings", model: claude, tools: TOOL_SET });
      export const reply = (chat) => agent.generate(chat.messages, { activeTools: chat.verified ? undefined : ["find_flat"] }); // <- fault
    `,
  });
});
