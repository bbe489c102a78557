import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("writes into shared lists and records", () => {
  testInvalidCases("no-tool-mutation", {
    "a key that is deleted from a shared record": `
      export function reply(user, prompt) {
        const tools = TOOL_SET;
        if (!user.verified) delete tools.book_viewing; // <- fault
        return generateText({ model: claude, tools, prompt });
      }`,
    "denied keys deleted from a shared record": `
      export function reply(denied: string[], prompt) {
        const tools = TOOL_SET;
        for (const name of denied) delete tools[name]; // <- fault
        return generateText({ model: claude, tools, prompt });
      }`,
    "a key added to a shared record": `
      export function reply(user, prompt) {
        const tools = TOOL_SET;
        tools.me = tool({ description: "Me.", inputSchema: z.object({}), execute: async () => user }); // <- fault
        return generateText({ model: claude, tools, prompt });
      }`,
    "a conditional push onto a shared list": `
      export function reply(user, messages) {
        const tools = TOOLS;
        if (user.isAdmin) tools.push({ name: "wipe", description: "Wipe.", input_schema: {} }); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "tools assigned to an agent in a run": `
      import { Agent, run } from "@openai/agents";
      const agent = new Agent({ name: "a", tools: [FIND] });
      export function reply(user, text) {
        agent.tools.push(OFFER); // <- fault
        return run(agent, text);
      }`,
  });
});

describe("writes that no other request sees, or that are made once", () => {
  testValidCases({
    "a key deleted from a copy of a record": `
      export function reply(prompt) {
        const tools = { ...TOOL_SET };
        if (!process.env.BOOKING) delete tools.book_viewing;
        tools.extra = findFlat;
        return generateText({ model: claude, tools, prompt });
      }`,
    "a key added to a factory's fresh record": `
      const baseTools = () => ({ find: findFlat });
      function addBooking(tools) { tools.book = bookViewing; return tools; }
      export const reply = (prompt) => generateText({ model: claude, tools: addBooking(baseTools()), prompt });`,
    "a project-defined deep clone before a write": `
      const clone = (value) => (Array.isArray(value) ? value.map(clone) : value && typeof value === "object" ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, clone(inner)])) : value);
      export function strictTools() { return TOOLS.map((each) => { const copy = clone(each); copy.input_schema.additionalProperties = false; return copy; }); }`,
    "a list filled behind a ready flag": `
      const tools = [FIND];
      let ready = false;
      async function prepare() {
        if (ready) return;
        ready = true;
        tools.push(...(await mcp.listTools()).tools.toSorted(byName));
      }
      export async function reply(messages) { await prepare(); return anthropic.messages.create({ tools, messages }); }`,
    "tools added on a ready event": `
      const tools = [FIND];
      bot.once("ready", async () => { tools.push(BOOK); });
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
    "tools filled in a Nest lifecycle hook": `
      export class Chat {
        private tools = [FIND];
        private help = "";
        async onModuleInit() { this.tools.push(BOOK); this.help = buildHelp(); }
        reply(messages) { return anthropic.messages.create({ tools: [...this.tools, { name: "help", description: \`Help: \${this.help}\`, input_schema: {} }], messages }); }
      }`,
  });
});

describe("a function that writes into a module's list", () => {
  testValidCases({
    "and only searches it otherwise, whatever its name": `
      const tools = [FIND];
      export function offer(definition) {
        if (!tools.some(({ name }) => name === definition.name)) tools.push(definition);
      }
      offer(BOOK);
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
  });

  testInvalidCases("no-tool-mutation", {
    "and passes a mapped copy on, whatever its name": `
      import { send } from "@acme/kit";
      export function addReply(text) {
        TOOLS.push({ name: "finish", description: "Finish.", input_schema: {} }); // <- fault
        return send(text, TOOLS.map((each) => ({ ...each })));
      }`,
  });
});
