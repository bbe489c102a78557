import { describe } from "vitest";
import { testInvalidCases } from "../support/cases.ts";

describe("completion order", () => {
  testInvalidCases("no-unstable-tool-order", {
    "a push after an await in Promise.all": `
      export async function reply(plugins, messages) {
        const tools = [];
        await Promise.all(plugins.map(async (plugin) => {
          tools.push(await plugin.describe()); // <- fault
        }));
        return anthropic.messages.create({ tools, messages });
      }`,
    "a Map filled in Promise.allSettled": `
      export async function reply(plugins, messages) {
        const found = new Map();
        await Promise.allSettled(plugins.map(async (plugin) => {
          const definition = await plugin.describe();
          found.set(definition.name, definition); // <- fault
        }));
        return anthropic.messages.create({ tools: Array.from(found.values()), messages });
      }`,
    "a push in then": `
      export async function reply(plugins, messages) {
        const tools = [];
        await Promise.all(plugins.map((plugin) => plugin.describe().then((definition) => tools.push(definition)))); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "an async forEach": `
      const tools = [];
      ["flats", "viewings"].forEach(async (name) => {
        const loaded = await import(\`./plugins/\${name}.js\`);
        tools.push(loaded.default); // <- fault
      });
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
    "Object.assign into a record": `
      export async function reply(packs, prompt) {
        const tools = {};
        const loading = packs.map(async (pack) => {
          Object.assign(tools, await pack.load()); // <- fault
        });
        await Promise.all(loading);
        return generateText({ model: claude, tools, prompt });
      }`,
    "a method that is called concurrently": `
      export class Hub {
        private readonly tools = [];
        private async connect(plugin) {
          const definition = await plugin.describe();
          this.tools.push(definition); // <- fault
        }
        async start(plugins) {
          await Promise.all(plugins.map((plugin) => this.connect(plugin)));
          // repaired: for (const plugin of plugins) await this.connect(plugin);
        }
        reply(messages) {
          return anthropic.messages.create({ tools: this.tools, messages });
        }
      }`,
    "two loaders in one Promise.all": `
      import { ping } from "@acme/health";
      const tools = [];
      async function add(service: string, definition) {
        await ping(service);
        tools.push(definition); // <- fault
      }
      await Promise.all([add("search", FIND), add("diary", BOOK)]);
      // repaired: await add("search", FIND); await add("diary", BOOK);
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
    "promises that are collected in a loop": `
      export async function reply(plugins, messages) {
        const tools = [];
        const pending = [];
        for (const plugin of plugins) {
          pending.push((async () => { tools.push(await plugin.describe()); })()); // <- fault
        }
        await Promise.all(pending);
        return anthropic.messages.create({ tools, messages });
      }`,
    "p-limit": `
      import pLimit from "p-limit";
      const limit = pLimit(4);
      export async function reply(plugins, messages) {
        const tools = [];
        await Promise.all(plugins.map((plugin) => limit(async () => {
          tools.push(await plugin.describe()); // <- fault
        })));
        return anthropic.messages.create({ tools, messages });
      }`,
    "p-map": `
      import pMap from "p-map";
      export async function reply(plugins, messages) {
        const tools = [];
        await pMap(plugins, async (plugin) => {
          tools.push(await plugin.describe()); // <- fault
        }, { concurrency: 4 });
        return anthropic.messages.create({ tools, messages });
      }`,
    "registrations on an MCP server": `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      const server = new McpServer({ name: "lettings", version: "1.0.0" });
      await Promise.all(["flats", "viewings"].map(async (name) => {
        const { config, handler } = await import(\`./plugins/\${name}.js\`);
        server.registerTool(name, { description: config.description, inputSchema: config.schema }, handler); // <- fault
      }));`,
  });
});

describe("MCP listings", () => {
  testInvalidCases("no-unstable-tool-order", {
    "a listing that is converted and sent": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools(); // <- fault
        const functions = tools.map((each) => ({ type: "function", function: { name: each.name, parameters: each.inputSchema } }));
        // repaired: const functions = tools.toSorted(byName).map((each) => ({ type: "function", function: { name: each.name, parameters: each.inputSchema } }));
        return openai.chat.completions.create({ tools: functions, messages });
      }`,
    "pages of a listing": `
      export async function reply(messages) {
        const tools = [];
        let cursor;
        do {
          const page = await mcp.listTools({ cursor }); // <- fault
          tools.push(...page.tools);
          cursor = page.nextCursor;
        } while (cursor);
        return anthropic.messages.create({ tools, messages });
        // repaired: return anthropic.messages.create({ tools: tools.sort(byName), messages });
      }`,
    "a raw tools/list request": `
      import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
      export async function reply(messages) {
        const { tools } = await mcp.request({ method: "tools/list" }, ListToolsResultSchema); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "the AI SDK's MCP client": `
      import { createMCPClient } from "@ai-sdk/mcp";
      export async function reply(transport, prompt) {
        const client = await createMCPClient({ transport });
        const remote = await client.tools(); // <- fault
        return generateText({ model: claude, tools: { ...TOOL_SET, ...remote }, prompt });
      }`,
    "LangChain's MCP client": `
      import { MultiServerMCPClient } from "@langchain/mcp-adapters";
      import { createAgent } from "langchain";
      const client = new MultiServerMCPClient({ flats: { url: process.env.FLATS_URL } });
      const tools = await client.getTools(); // <- fault
      // repaired: const tools = (await client.getTools()).sort(byName);
      export const agent = createAgent({ model: "gpt-5", tools });`,
    "Mastra's MCP client": `
      import { Agent } from "@mastra/core/agent";
      import { MCPClient } from "@mastra/mcp";
      const client = new MCPClient({ servers: {} });
      export const agent = new Agent({ name: "Lettings", model: claude, tools: await client.listTools() }); // <- fault
    `,
    "toolOrder on AI SDK 6, which ignores it": {
      "package.json": `
        { "dependencies": { "ai": "^6.0.0" } }
        // repaired: { "dependencies": { "ai": "^7.0.0" } }
      `,
      "agent.ts": `
        import { createMCPClient } from "@ai-sdk/mcp";
        export async function reply(transport, prompt) {
          const client = await createMCPClient({ transport });
          const tools = await client.tools(); // <- fault
          return generateText({ model: claude, tools, toolOrder: [], prompt });
        }`,
    },
  });
});

describe("entries that are removed and added again", () => {
  testInvalidCases("no-unstable-tool-order", {
    "a Map on reconnect": `
      export class Registry {
        private readonly tools = new Map();
        refresh(definition) {
          this.tools.delete(definition.name);
          // repaired:
          this.tools.set(definition.name, definition); // <- fault
        }
        reply(messages) {
          return anthropic.messages.create({ tools: [...this.tools.values()], messages });
        }
      }`,
    "a record": `
      const tools = { ...TOOL_SET };
      export function reload(name: string, fresh) {
        delete tools[name];
        tools[name] = fresh; // <- fault
      }
      export const reply = (prompt) => generateText({ model: claude, tools, prompt });`,
    "an array that is filtered and appended to": `
      export class Registry {
        private tools = [];
        refresh(server: string, fresh) {
          this.tools = [...this.tools.filter((each) => each.server !== server), ...fresh]; // <- fault
        }
        reply(messages) {
          return anthropic.messages.create({ tools: this.tools, messages });
        }
      }`,
  });
});
