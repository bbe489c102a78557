import { describe } from "vitest";
import { testValidCases } from "../support/cases.ts";

describe("sorts that do not reach a request", () => {
  testValidCases({
    "a copy for a help text": `
      export const help = () => [...TOOLS].sort(byName).map((each) => \`\${each.name}: \${each.description}\`).join("\\n");
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS, messages });`,
    "names for a log": `
      export function reply(messages) {
        console.log("tools", TOOLS.map((each) => each.name).sort());
        return anthropic.messages.create({ tools: TOOLS, messages });
      }`,
    "a builder whose callers only print": `
      function sortedTools() {
        return [...TOOLS].sort(byName);
      }
      export function printTools() {
        for (const each of sortedTools()) console.log(each.name, each.description);
      }`,
    "a builder whose caller in another file takes names": {
      "list.ts": `
        // no sink
        export const listTools = () => TOOLS.toSorted(byName);`,
      "complete.ts": `
        import { listTools } from "./list.js";
        export const completions = () => listTools().map(({ name }) => name);`,
    },
    "a settings page": {
      "page.tsx": `
        // no sink
        export function ToolList() {
          const sorted = TOOLS.toSorted((a, b) => a.name.localeCompare(b.name));
          return <ul>{sorted.map((each) => <li key={each.name}>{each.description}</li>)}</ul>;
        }`,
    },
    "a table on the console": `
      // no sink
      export const show = () => console.table(TOOLS.toSorted(byName));`,
    "a hash of the set": `
      // no sink
      import { createHash } from "node:crypto";
      export const digest = () => createHash("sha256").update(JSON.stringify(TOOLS.toSorted(byName))).digest("hex");`,
    "an HTTP route for an admin page": `
      import express from "express";
      express().get("/admin/tools", (_request, response) => response.json({ tools: TOOLS.toSorted(byName) }));`,
    "tool calls": `
      export async function reply(messages) {
        const response = await anthropic.messages.create({ tools: TOOLS, messages });
        return response.content.filter((block) => block.type === "tool_use").sort(byName);
      }`,
    "inside a handler": `
      export const listTools = tool({
        description: "List the other tools.",
        inputSchema: z.object({}),
        execute: async () => TOOLS.toSorted(byName),
      });`,
    "the names in activeTools": `
      export const reply = (prompt) => generateText({ model: claude, tools: TOOL_SET, activeTools: Object.keys(TOOL_SET).sort(), prompt });`,
    "a catalogue of models": `
      // no sink
      const MODELS = [
        { name: "small", description: "Quick.", parameters: "7B" },
        { name: "large", description: "Thorough.", parameters: "70B" },
      ];
      export const getModels = () => [...MODELS].sort(byName);`,
    "tools in a workshop": `
      // no sink
      const tools = [{ name: "saw", description: "Cuts wood.", price: 12 }, { name: "awl", description: "Makes holes.", price: 3 }];
      export const getTools = () => tools.toSorted((a, b) => a.price - b.price);`,
    messages: `
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS, messages: messages.toSorted((a, b) => a.at - b.at) });`,
    "a sorted copy from which one tool is picked": `
      // no sink
      export const longest = () => TOOLS.toSorted((a, b) => b.description.length - a.description.length)[0].name;`,
  });
});

describe("sorts that protect the order", () => {
  testValidCases({
    "a rank by indexOf": `
      const TOOL_ORDER = ["find_flat", "book_viewing", "make_offer"];
      export const getTools = () => TOOLS.toSorted((a, b) => TOOL_ORDER.indexOf(a.name) - TOOL_ORDER.indexOf(b.name));`,
    "a rank from a Map, with a sorted tail": `
      const TOOL_ORDER = ["find_flat", "book_viewing", "make_offer"];
      const RANK = new Map(TOOL_ORDER.map((name, index) => [name, index]));
      const rank = (name: string) => RANK.get(name) ?? TOOL_ORDER.length;
      export async function reply(messages) {
        const { tools: listed } = await mcp.listTools();
        const tools = [...TOOLS, ...listed].sort((a, b) => rank(a.name) - rank(b.name) || byName(a, b));
        return anthropic.messages.create({ tools, messages });
      }`,
    "a rank from a record of constants": `
      const POSITION: Record<string, number> = { find_flat: 0, book_viewing: 1, make_offer: 2 };
      export const getTools = () => TOOLS.toSorted((a, b) => POSITION[a.name] - POSITION[b.name]);`,
    "a pinned rank through lodash": `
      import { sortBy } from "lodash";
      const TOOL_ORDER = ["find_flat", "book_viewing", "make_offer"];
      export const getTools = () => sortBy(TOOLS, (each) => TOOL_ORDER.indexOf(each.name));`,
    "tiers: deferred tools last": `
      export const getTools = () => TOOLS.toSorted((a, b) => Number(a.defer_loading ?? false) - Number(b.defer_loading ?? false));`,
    "tiers with early returns, and names within the remote tier": `
      const isRemote = (each) => each.name.startsWith("mcp__");
      export async function reply(messages) {
        const { tools: listed } = await mcp.listTools();
        const tools = [...TOOLS, ...listed].sort((a, b) => {
          if (isRemote(a) !== isRemote(b)) return isRemote(a) ? 1 : -1;
          return isRemote(a) ? byName(a, b) : 0;
        });
        return anthropic.messages.create({ tools, messages });
      }`,
    "the listings of several MCP servers": `
      export async function reply(clients, messages) {
        const listings = await Promise.all(clients.map((client) => client.listTools()));
        const tools = listings.flatMap((listing) => listing.tools).sort(byName);
        return anthropic.messages.create({ tools: [...TOOLS, ...tools], messages });
      }`,
    "a parameter typed as MCP tools": `
      import type { Tool } from "@modelcontextprotocol/sdk/types.js";
      export function toAnthropic(listed: Tool[]) {
        return listed.toSorted(byName).map((each) => ({ name: each.name, description: each.description, input_schema: each.inputSchema }));
      }`,
    "an MCP listing through lodash": `
      import _ from "lodash";
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        return anthropic.messages.create({ tools: _.sortBy(tools, "name"), messages });
      }`,
    rows: `
      export async function reply(messages) {
        const rows = await prisma.skill.findMany();
        const tools = rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema })).sort(byName);
        return anthropic.messages.create({ tools, messages });
      }`,
    "concurrent registration": `
      const registry = new Map();
      export async function load(plugins) {
        await Promise.all(plugins.map(async (plugin) => {
          const { name, description, schema } = await plugin.describe();
          registry.set(name, { name, description, input_schema: schema });
        }));
      }
      export const reply = (messages) => anthropic.messages.create({ tools: [...registry.values()].sort(byName), messages });`,
    "repeated registration": `
      export class Registry {
        private readonly tools = new Map();
        reconnect(definition) {
          this.tools.delete(definition.name);
          this.tools.set(definition.name, definition);
        }
        reply(messages) {
          return anthropic.messages.create({ tools: [...this.tools.values()].sort(byName), messages });
        }
      }`,
    "a sort before the marker is placed": `
      export async function reply(messages) {
        const { tools: listed } = await mcp.listTools();
        const tools = listed.map((each) => ({ name: each.name, input_schema: each.inputSchema }));
        tools.sort(byName);
        tools[tools.length - 1].cache_control = { type: "ephemeral" };
        return anthropic.messages.create({ tools, messages });
      }`,
    "the names in an enum": `
      const CITIES = ["York", "Leeds"];
      export const search = tool({ description: "Search.", inputSchema: z.object({ city: z.enum([...CITIES].sort()) }) });`,
  });
});
