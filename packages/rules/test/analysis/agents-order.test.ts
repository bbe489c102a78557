import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("order in whole agents", () => {
  testInvalidCases("no-unstable-tool-order", {
    "servers that are stored as they connect": `
      export class Manager {
        private readonly connections = new Map<string, { client: Client }>();
        async connectAll(servers) {
          await Promise.all(Object.entries(servers).map(async ([name, client]) => {
            await client.connect();
            this.connections.set(name, { client }); // <- fault
          }));
        }
        async reply(messages) {
          const tools = [];
          for (const [name, { client }] of this.connections) {
          // repaired: for (const [name, { client }] of [...this.connections].sort(([a], [b]) => (a < b ? -1 : 1))) {
            const listed = (await client.listTools()).tools.toSorted(byName);
            tools.push(...listed.map((each) => ({ name: \`\${name}__\${each.name}\`, input_schema: each.inputSchema })));
          }
          return anthropic.messages.create({ tools, messages });
        }
      }`,
    "plugins that are started and not awaited": `
      const registry = new Map();
      async function start(plugin) {
        const definition = await plugin.describe();
        registry.set(definition.name, definition); // <- fault
      }
      export async function boot(plugins) {
        for (const plugin of plugins) void start(plugin);
        // repaired: for (const plugin of plugins) await start(plugin);
      }
      export const reply = (messages) => anthropic.messages.create({ tools: [...registry.values()], messages });`,
    "plugins that announce themselves": `
      export class Host {
        private readonly tools = [];
        constructor(plugins) {
          for (const plugin of plugins) plugin.once("ready", (definition) => this.tools.push(definition)); // <- fault
        }
        reply(messages) {
          return anthropic.messages.create({ tools: this.tools, messages });
          // repaired: return anthropic.messages.create({ tools: this.tools.toSorted(byName), messages });
        }
      }`,
    "a record that is spread again as each task ends": `
      export async function reply(packs, prompt) {
        let tools = {};
        await Promise.all(packs.map(async (pack) => {
          const loaded = await pack.load();
          tools = { ...tools, ...loaded }; // <- fault
        }));
        return generateText({ model: claude, tools, prompt });
      }`,
    "a pool of workers": `
      export async function reply(queue, messages) {
        const tools = [];
        async function work() {
          while (queue.length > 0) tools.push(await queue.shift().describe()); // <- fault
        }
        await Promise.all(Array.from({ length: 4 }, work));
        // repaired: await work();
        return anthropic.messages.create({ tools, messages });
      }`,
    "a server's tools that are unregistered and registered on reconnect": {
      "registry.ts": `
        export class ToolRegistry {
          private readonly tools = new Map();
          register(definition) { this.tools.set(definition.name, definition); }
          removeServer(server: string) {
            for (const [name, definition] of this.tools) if (definition.server === server) this.tools.delete(name);
          }
          getTools() { return [...this.tools.values()]; }
          // repaired: getTools() { return [...this.tools.values()].sort(byName); }
        }`,
      "agent.ts": `
        import { ToolRegistry } from "./registry.js";
        const registry = new ToolRegistry();
        export async function reconnect(server) {
          registry.removeServer(server.name);
          for (const definition of await server.discover()) registry.register(definition);
        }
        export const reply = (messages) => anthropic.messages.create({ tools: registry.getTools(), messages }); // <- fault
      `,
    },
    "agents in a description, as their files are read": `
      import { readdir, readFile } from "node:fs/promises";
      async function loadAgents(folder: string) {
        const agents = [];
        await Promise.all((await readdir(folder)).map(async (file) => {
          try {
            agents.push(JSON.parse(await readFile(\`\${folder}/\${file}\`, "utf8"))); // <- fault
          } catch {}
        }));
        return agents;
        // repaired: return agents.sort(byName);
      }
      export async function task() {
        const lines = (await loadAgents("agents")).map((agent) => \`- \${agent.name}: \${agent.purpose}\`);
        return tool({ description: ["Delegate to:", ...lines].join("\\n"), inputSchema: z.object({}) });
      }`,
    "a TypeORM repository": `
      export class Skills {
        constructor(private readonly repository: Repository<Skill>) {}
        async getTools() {
          const rows = await this.repository.find({ where: { enabled: true } }); // <- fault
          // repaired: const rows = await this.repository.find({ where: { enabled: true }, order: { id: "ASC" } });
          return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
        }
      }`,
    "mysql2's pair": `
      import { createPool } from "mysql2/promise";
      const db = createPool({});
      export async function getTools() {
        const [rows] = await db.execute("SELECT name, help, args FROM skills"); // <- fault
        // repaired: const [rows] = await db.execute("SELECT name, help, args FROM skills ORDER BY name");
        return rows.map((row) => ({ name: row.name, description: row.help, input_schema: row.args }));
      }`,
    "rows that are grouped before they are described": `
      export async function query() {
        const { rows } = await pool.query("SELECT table_name, column_name FROM information_schema.columns"); // <- fault
        const tables = new Map<string, string[]>();
        for (const row of rows) tables.set(row.table_name, [...(tables.get(row.table_name) ?? []), row.column_name]);
        const text = [...tables].map(([table, columns]) => \`\${table}(\${columns.join()})\`).join("\\n");
        return tool({ description: \`Run SQL over:\\n\${text}\`, inputSchema: z.object({}) });
      }`,
    "rows in JSON": `
      export async function assign() {
        const teams = await prisma.team.findMany({ select: { id: true, name: true } }); // <- fault
        return tool({ description: \`Assign to one of \${JSON.stringify(teams)}.\`, inputSchema: z.object({}) });
      }`,
    "a proxy that lists its upstream's tools": `
      import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
      export const serve = (server, upstreams) => server.setRequestHandler(ListToolsRequestSchema, async () => {
        const tools = [];
        await Promise.allSettled(upstreams.map(async (upstream) => {
          tools.push(...(await upstream.listTools()).tools.sort(byName)); // <- fault
        }));
        return { tools };
        // repaired: return { tools: tools.sort(byName) };
      });`,
    "a bare sort, which leaves objects where they are": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools(); // <- fault
        return anthropic.messages.create({ tools: tools.sort(), messages });
      }`,
  });
});

describe("fixed variants of unstable orders", () => {
  testValidCases({
    "slots that are reserved before the tasks start": `
      export async function reply(plugins, messages) {
        const loaded = new Map(plugins.map((plugin) => [plugin.name, undefined]));
        await Promise.all(plugins.map(async (plugin) => loaded.set(plugin.name, await plugin.describe())));
        return anthropic.messages.create({ tools: [...loaded.values()], messages });
      }`,
    "a sort in place once the tasks have ended": `
      export class Hub {
        private readonly tools = [];
        async start(plugins) {
          await Promise.all(plugins.map(async (plugin) => this.tools.push(await plugin.describe())));
          this.tools.sort(byName);
        }
        reply(messages) {
          return anthropic.messages.create({ tools: [...TOOLS, ...this.tools], messages });
        }
      }`,
    "arrivals that are put back in the order of their input": `
      export async function reply(plugins, messages) {
        const done = [];
        await Promise.all(plugins.map(async (plugin, index) => done.push({ index, definition: await plugin.describe() })));
        return anthropic.messages.create({ tools: done.sort((a, b) => a.index - b.index).map((each) => each.definition), messages });
      }`,
    "a sort by server and then by name, in a helper": `
      const compare = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);
      export async function reply(servers, messages) {
        const found = [];
        for (const server of servers) for (const each of (await server.client.listTools()).tools) found.push({ server: server.id, ...each });
        found.sort((a, b) => compare(a.server, b.server) || compare(a.name, b.name));
        return anthropic.messages.create({ tools: found.map(({ name, inputSchema }) => ({ name, input_schema: inputSchema })), messages });
      }`,
    "a sort by bytes": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        return anthropic.messages.create({ tools: tools.sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name))), messages });
      }`,
    "a sort that destructures the names": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        return anthropic.messages.create({ tools: tools.sort(({ name: a }, { name: b }) => Number(a > b) - Number(a < b)), messages });
      }`,
    "a sort by a generic key helper": `
      const by = (key) => (a, b) => (key(a) < key(b) ? -1 : key(a) > key(b) ? 1 : 0);
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        return anthropic.messages.create({ tools: tools.sort(by((each) => each.name)), messages });
      }`,
    "a locale in a constant": `
      const LOCALE = "en-US";
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        return anthropic.messages.create({ tools: tools.sort((a, b) => a.name.localeCompare(b.name, LOCALE)), messages });
      }`,
    "a sort of the finished lines": `
      export async function assign() {
        const lines = (await prisma.team.findMany()).map((team) => \`\${team.label} (\${team.id})\`);
        return tool({ description: \`Assign to \${lines.sort().join(", ")}.\`, inputSchema: z.object({}) });
      }`,
    "an order list that only grows as tools are first seen": `
      const seen: string[] = [];
      export async function reply(messages) {
        const listed = new Map((await mcp.listTools()).tools.map((each) => [each.name, each]));
        for (const name of [...listed.keys()].sort()) if (!seen.includes(name)) seen.push(name);
        return anthropic.messages.create({ tools: seen.map((name) => listed.get(name)), messages });
      }`,
    "a registry whose remove method nothing pairs with an add": `
      class Registry {
        private readonly tools = new Map();
        add(definition) { this.tools.set(definition.name, definition); }
        remove(name: string) { this.tools.delete(name); }
        all() { return [...this.tools.values()]; }
      }
      const registry = new Registry();
      TOOLS.forEach((each) => registry.add(each));
      export const reply = (messages) => anthropic.messages.create({ tools: registry.all(), messages });`,
    "a count of rows": `
      export async function search() {
        const rows = await prisma.district.findMany();
        return tool({ description: \`Search \${rows.length} districts.\`, inputSchema: z.object({}) });
      }`,
    "a local listTools": `
      const registry = { listTools: () => ({ tools: TOOLS }) };
      export const reply = (messages) => anthropic.messages.create({ tools: registry.listTools().tools, messages });`,
    "a listing that is all deferred": `
      export async function reply(messages) {
        const { tools: listed } = await mcp.listTools();
        const deferred = listed.map((each) => ({ name: each.name, input_schema: each.inputSchema, defer_loading: true }));
        return anthropic.messages.create({ tools: [FIND, ...deferred], messages });
      }`,
  });
});

describe("a move in a shared list is one finding", () => {
  testInvalidCases("no-unstable-tool-order", {
    "splice and push on an update": `
      const tools = [...TOOLS];
      export function watch(source) {
        source.on("changed", (fresh) => {
          tools.splice(tools.findIndex((each) => each.name === fresh.name), 1);
          tools.push(fresh); // <- fault
        });
      }
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
  });
});
