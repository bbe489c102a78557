import { describe } from "vitest";
import { testValidCases } from "../support/cases.ts";

describe("orders that are fixed", () => {
  testValidCases({
    "the results of Promise.all": `
      export async function reply(plugins, messages) {
        const tools = await Promise.all(plugins.map(async (plugin) => await plugin.describe()));
        return anthropic.messages.create({ tools, messages });
      }`,
    "the results of Promise.allSettled, pushed afterwards": `
      export async function reply(plugins, messages) {
        const tools = [];
        for (const result of await Promise.allSettled(plugins.map((plugin) => plugin.describe()))) {
          if (result.status === "fulfilled") tools.push(result.value);
        }
        return anthropic.messages.create({ tools, messages });
      }`,
    "one await after another": `
      export async function reply(plugins, messages) {
        const tools = [];
        for (const plugin of plugins) tools.push(await plugin.describe());
        return anthropic.messages.create({ tools, messages });
      }`,
    "a push before the first await": `
      export async function reply(plugins, messages) {
        const tools = [];
        await Promise.all(plugins.map(async (plugin) => {
          tools.push(plugin.definition);
          await plugin.start();
        }));
        return anthropic.messages.create({ tools, messages });
      }`,
    "a write by index": `
      export async function reply(plugins, messages) {
        const tools = new Array(plugins.length);
        await Promise.all(plugins.map(async (plugin, index) => {
          tools[index] = await plugin.describe();
        }));
        return anthropic.messages.create({ tools, messages });
      }`,
    "a list that belongs to one task": `
      export async function reply(plugins, messages) {
        const groups = await Promise.all(plugins.map(async (plugin) => {
          const own = [];
          own.push(await plugin.describe());
          return own;
        }));
        return anthropic.messages.create({ tools: groups.flat(), messages });
      }`,
    "a Map that is filled concurrently and read by a fixed list": `
      const PLUGINS = ["flats", "viewings"];
      export async function reply(messages) {
        const loaded = new Map();
        await Promise.all(PLUGINS.map(async (name) => loaded.set(name, (await import(\`./plugins/\${name}.js\`)).default)));
        return anthropic.messages.create({ tools: PLUGINS.map((name) => loaded.get(name)), messages });
      }`,
    "a Map that is filled in order": `
      const registry = new Map();
      for (const each of TOOLS) registry.set(each.name, each);
      export const reply = (messages) => anthropic.messages.create({ tools: [...registry.values()], messages });`,
    "a Set that removes repeats": `
      export const reply = (messages) => anthropic.messages.create({ tools: [...new Set([...TOOLS, FIND])], messages });`,
    "a Map that is cleared and filled again": `
      const registry = new Map();
      export function reset() {
        registry.clear();
        for (const each of TOOLS) registry.set(each.name, each);
      }
      export const reply = (messages) => anthropic.messages.create({ tools: [...registry.values()], messages });`,
    "readdir, which sorts": `
      import { readdirSync } from "node:fs";
      export const template = tool({ description: \`Fill one of \${readdirSync("templates").join(", ")}.\`, inputSchema: z.object({}) });`,
    "one row": `
      export async function search(id: number) {
        const { rows } = await pool.query("SELECT help FROM skills WHERE id = $1", [id]);
        return tool({ description: rows[0].help, inputSchema: z.object({}) });
      }`,
    "a key that can tie, over rows that are already in order": `
      export async function getTools() {
        const rows = await prisma.skill.findMany({ orderBy: { id: "asc" } });
        rows.sort((a, b) => a.tier - b.tier);
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
  });
});

describe("unstable orders that are not sent", () => {
  testValidCases({
    "a listing that is looked up by pinned names": `
      const TOOL_ORDER = ["find_flat", "book_viewing"];
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        return anthropic.messages.create({ tools: TOOL_ORDER.flatMap((name) => tools.find((each) => each.name === name) ?? []), messages });
      }`,
    "a listing that is only printed": `
      // no sink
      export async function show() {
        const { tools } = await mcp.listTools();
        for (const each of tools) console.log(each.name, each.description);
      }`,
    "rows that only select among fixed tools": `
      const rows = await prisma.enabledTool.findMany();
      const enabled = new Set(rows.map((row) => row.name));
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.filter((each) => enabled.has(each.name)), messages });`,
    "rows in a handler": `
      export const list = tool({ description: "List flats.", inputSchema: z.object({}), execute: () => prisma.flat.findMany() });`,
    "tool results in completion order": `
      export async function reply(calls, messages) {
        const results = [];
        await Promise.all(calls.map(async (call) => results.push(await mcp.callTool(call))));
        return anthropic.messages.create({ tools: TOOLS, messages: [...messages, { role: "user", content: results }] });
      }`,
    "a record that is rebuilt from sorted entries": `
      import { createMCPClient } from "@ai-sdk/mcp";
      export async function reply(transport, prompt) {
        const client = await createMCPClient({ transport });
        const entries = Object.entries(await client.tools()).sort(([a], [b]) => (a < b ? -1 : 1));
        return generateText({ model: claude, tools: { ...TOOL_SET, ...Object.fromEntries(entries) }, prompt });
      }`,
    "a listing that a class sorts when it stores it": `
      export class Chat {
        private tools = [];
        async connect() {
          const listing = await mcp.listTools();
          this.tools = listing.tools.toSorted(byName).map((each) => ({ name: each.name, input_schema: each.inputSchema }));
        }
        reply(messages) {
          return anthropic.messages.create({ tools: this.tools, messages });
        }
      }`,
  });
});
