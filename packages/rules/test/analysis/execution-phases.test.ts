import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("writes made while serving", () => {
  testInvalidCases("no-changing-tool-set", {
    "a plan mode that blanks tools in a class": `
      export class Loop {
        private phase: "plan" | "act" = "plan";
        private get tools() { switch (this.phase) { case "plan": return [FIND]; default: return TOOLS; } } // <- fault
        async run(messages) { await anthropic.messages.create({ tools: this.tools, messages }); this.phase = "act"; }
      }`,
  });
});

describe("writes into a schema that definitions share", () => {
  testInvalidCases("no-tool-mutation", {
    "a required list pushed into a shared schema": `
      const BASE = { type: "object", properties: {}, required: ["q"] };
      export function searchTool() { const schema = { ...BASE }; schema.required.push("why"); return { name: "s", description: "S.", input_schema: schema }; } // <- fault
    `,
  });
});

describe("callbacks and caches that are initialization code", () => {
  testValidCases({
    "a server made by a handler factory": `
      import { createMcpHandler } from "mcp-handler";
      export const POST = createMcpHandler((server) => { server.tool("find", \`Search \${server.name}.\`, {}, async () => ({})); });`,
    "a plugin's registration callback": `
      app.use(plugin((options) => tool({ description: \`Search \${options.site}.\`, inputSchema: z.object({}) })));`,
    "tools cached with an expiry": `
      let cache = { at: 0, tools: [] };
      async function getTools() { if (Date.now() - cache.at > 60000) cache = { at: Date.now(), tools: (await mcp.listTools()).tools.sort(byName) }; return cache.tools; }
      export const reply = async (messages) => anthropic.messages.create({ tools: await getTools(), messages });`,
    "tools memoised for each tenant": `
      const built = new Map();
      function toolsFor(tenant: string) { const known = built.get(tenant); if (known) return known; const tools = { find: tool({ description: "Find.", inputSchema: z.object({}), execute: async () => tenant }) }; built.set(tenant, tools); return tools; }
      export const reply = (tenant, prompt) => generateText({ model: claude, prompt, tools: toolsFor(tenant) });`,
    "a closure registry with plugins in turn": `
      function createRegistry() { const tools = []; return { add: (each) => { tools.push(each); }, list: () => tools }; }
      const registry = createRegistry();
      for (const name of ["a", "b"]) registry.add(await describe(name));
      export const reply = (messages) => anthropic.messages.create({ tools: registry.list(), messages });`,
  });
});

describe("the parameters of a `run` with no visible caller", () => {
  testInvalidCases("no-changing-tool-set", {
    "vary if it sends a conversation": `
      export async function run(messages, mode) {
        const tools = mode === "browse" ? [FIND] : [FIND, BOOK]; // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
  });

  testValidCases({
    "are settings if it only starts a server": `
      export function run(site) {
        server.registerTool("find", { description: \`Search \${site}.\`, inputSchema: {} }, async () => ({}));
      }`,
  });
});
