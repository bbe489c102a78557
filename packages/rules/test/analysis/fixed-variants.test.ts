import { describe } from "vitest";
import { testInvalidCases } from "../support/cases.ts";

describe("tool sets, fixed as the message advises", () => {
  testInvalidCases("no-changing-tool-set", {
    "a picker that remembers what was asked for, repaired by deferring": `
      export class Chat {
        private readonly discovered = new Set<string>();
        note(name: string) { this.discovered.add(name); }
        reply(messages) {
          const rare = [BOOK, OFFER].filter((each) => this.discovered.has(each.name)); // <- fault
          // repaired: const rare = [BOOK, OFFER].map((each) => ({ ...each, defer_loading: true }));
          return anthropic.messages.create({ tools: [{ type: "tool_search_tool_regex_20251119", name: "tool_search_tool_regex" }, FIND, ...rare], messages });
        }
      }`,
    "a hosted search that the user toggles": `
      export async function POST(request: Request) {
        const { input, search } = await request.json();
        const tools = search ? [FIND, { type: "web_search" }] : [FIND]; // <- fault
        // repaired: const tools = [FIND, { type: "web_search" }];
        return openai.responses.create({ model: "gpt-5", tools, input });
      }`,
    "a phase that a tool's handler moves on": `
      const state = { phase: "search" };
      const advance = tool({ description: "Go on.", inputSchema: z.object({}), execute: async () => { state.phase = "close"; } });
      export const reply = (messages) => generateText({
        model: claude,
        tools: { advance, ...(state.phase === "close" ? { book_viewing: bookViewing } : {}) }, // <- fault
        // repaired: tools: { advance, book_viewing: bookViewing },
        messages,
      });`,
    "an imported prepareStep": {
      "steps.ts": `
        export const narrow = ({ stepNumber }) => (stepNumber < 3 ? {} : { activeTools: ["book_viewing"] });
        // repaired: export const narrow = ({ stepNumber }) => (stepNumber < 3 ? {} : { toolChoice: "required" });
      `,
      "agent.ts": `
        import { narrow } from "./steps.js";
        export const reply = (prompt) => generateText({ model: claude, tools: TOOL_SET, prepareStep: narrow, prompt }); // <- fault
      `,
    },
    "an agent that is cloned with fewer tools": `
      import { Agent, run } from "@openai/agents";
      const agent = new Agent({ name: "Lettings", tools: TOOLS });
      export const reply = (chat) => run(agent.clone({ tools: chat.readOnly ? [FIND] : TOOLS }), chat.history); // <- fault
    `,
    "Bedrock's toolConfig on the last round": `
      import { ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
      const toolConfig = { tools: [{ toolSpec: { name: "find", inputSchema: { json: {} } } }] };
      export async function run(client, messages) {
        for (let round = 0; round < 5; round++) {
          await client.send(new ConverseCommand({ messages, toolConfig: round < 4 ? toolConfig : undefined })); // <- fault
          // repaired: await client.send(new ConverseCommand({ messages, toolConfig }));
        }
      }`,
    "a summary of the older part of the history": `
      export class Chat {
        private history = [];
        constructor(private readonly model: string) {}
        reply() { return anthropic.messages.stream({ model: this.model, system: RULES, tools: TOOLS, messages: this.history }); }
        compact() {
          const older = this.history.slice(0, -4);
          return anthropic.messages.create({ model: this.model, system: RULES, messages: [...older, { role: "user", content: "Sum up." }] }); // <- fault
          // repaired: return anthropic.messages.create({ model: this.model, system: RULES, tools: TOOLS, messages: [...older, { role: "user", content: "Sum up." }] });
        }
      }`,
  });
});

describe("values, moved out of the definition", () => {
  testInvalidCases("no-volatile-definition", {
    "the open tabs, repaired by a tool that lists them": `
      class Browser {
        tabs: string[] = [];
        open(url: string) { this.tabs.push(url); }
      }
      export function browserTools(browser: Browser) {
        return {
          list: tool({ description: "List the tabs.", inputSchema: z.object({}), execute: async () => browser.tabs }),
          focus: tool({ description: "Focus a tab.", inputSchema: z.object({ tab: z.enum(browser.tabs) }) }), // <- fault
          // repaired: focus: tool({ description: "Focus a tab.", inputSchema: z.object({ tab: z.string().refine((tab) => browser.tabs.includes(tab)) }) }),
        };
      }`,
    "a default, moved into the handler": `
      export const offer = tool({
        description: "Make an offer.",
        inputSchema: z.object({ day: z.string().default(new Date().toISOString()) }), // <- fault
        // repaired: inputSchema: z.object({ day: z.string().optional() }),
        execute: async ({ day = new Date().toISOString() }) => day,
      });`,
    "a user's id as a constant of the schema": `
      export function reply(user, messages) {
        const properties = { owner: { type: "string", const: user.id } }; // <- fault
        // repaired: const properties = {};
        return anthropic.messages.create({ tools: [{ name: "orders", input_schema: { type: "object", properties } }], messages, metadata: { user_id: user.id } });
      }`,
    "the size of a file tree that a watcher keeps": `
      import { watch } from "node:fs";
      const files = new Set<string>();
      watch("src", (_event, name) => files.add(name));
      export const grep = () => tool({ description: \`Search \${files.size} files.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "the cwd that a command-line agent passes down": {
      "shell.ts": `
        export class Shell {
          constructor(private readonly options: { root: string }) {}
          toJSON() {
            return { name: "shell", description: \`Run in \${this.options.root}.\`, input_schema: { type: "object" } }; // <- fault
          }
        }`,
      "main.ts": `
        import { Shell } from "./shell.js";
        const shell = new Shell({ root: process.cwd() });
        // repaired: const shell = new Shell({ root: "the project's root" });
        await anthropic.messages.create({ tools: [shell.toJSON()], messages: [] });`,
    },
  });
});

describe("orders, made stable", () => {
  testInvalidCases("no-unstable-tool-order", {
    "a comparator that forgets the name within a server": `
      export async function reply(servers, messages) {
        const found = [];
        for (const server of servers) found.push(...(await server.client.listTools()).tools.map((each) => ({ ...each, server: server.label })));
        found.sort((a, b) => a.server.localeCompare(b.server, "en")); // <- fault
        // repaired: found.sort((a, b) => a.server.localeCompare(b.server, "en") || a.name.localeCompare(b.name, "en"));
        return anthropic.messages.create({ tools: found.map(({ name, inputSchema }) => ({ name, input_schema: inputSchema })), messages });
      }`,
    "a Set of names that concurrent probes fill": `
      import { probe } from "@acme/system";
      export async function run() {
        const languages = new Set<string>();
        await Promise.all(["python", "ruby"].map(async (name) => { if (await probe(name)) languages.add(name); })); // <- fault
        return tool({ description: \`Run \${Array.from(languages).join(" or ")}.\`, inputSchema: z.object({}) });
        // repaired: return tool({ description: \`Run \${["python", "ruby"].filter((name) => languages.has(name)).join(" or ")}.\`, inputSchema: z.object({}) });
      }`,
    "Drizzle's relational query": `
      import { db } from "@acme/database";
      export async function getTools() {
        const rows = await db.query.skills.findMany({ where: (skill, { eq }) => eq(skill.enabled, true) }); // <- fault
        // repaired: const rows = await db.query.skills.findMany({ orderBy: (skill, { asc }) => asc(skill.id) });
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
    "a listing that a change notification stores": `
      import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
      let listed = [];
      mcp.setNotificationHandler(ToolListChangedNotificationSchema, async () => {
        listed = (await mcp.listTools()).tools; // <- fault
        // repaired: listed = (await mcp.listTools()).tools.sort(byName);
      });
      export const reply = (messages) => anthropic.messages.create({ tools: [FIND, ...listed], messages });`,
    "a listing through the Anthropic SDK's helper": `
      import { mcpTools } from "@anthropic-ai/sdk/helpers/beta/mcp";
      export async function run(messages) {
        const { tools } = await mcp.listTools(); // <- fault
        return anthropic.beta.messages.toolRunner({ tools: mcpTools(tools, mcp), messages });
        // repaired: return anthropic.beta.messages.toolRunner({ tools: mcpTools(tools.toSorted(byName), mcp), messages });
      }`,
    "a listing that is grouped with lodash": `
      import _ from "lodash";
      export async function reply(messages) {
        const { tools } = await mcp.listTools(); // <- fault
        return anthropic.messages.create({ tools: Object.values(_.keyBy(tools, "name")), messages });
        // repaired: return anthropic.messages.create({ tools: _.sortBy(Object.values(_.keyBy(tools, "name")), "name"), messages });
      }`,
    "a sorted copy that is thrown away": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools(); // <- fault
        tools.toSorted(byName);
        // repaired: tools.sort(byName);
        return anthropic.messages.create({ tools, messages });
      }`,
    "a tail that is added after the sort": `
      export async function reply(other, messages) {
        const tools = (await mcp.listTools()).tools.sort(byName);
        tools.push(...(await other.listTools()).tools); // <- fault
        // repaired: tools.push(...(await other.listTools()).tools.sort(byName));
        return anthropic.messages.create({ tools, messages });
      }`,
  });
});

describe("sorts, narrowed to the tail", () => {
  testInvalidCases("no-sorted-tools", {
    "one registry for own and remote tools, repaired by a partition": `
      const entries = TOOLS.map((definition) => ({ definition, remote: false }));
      const compare = (a, b) => byName(a.definition, b.definition);
      export async function reply(messages) {
        const all = [...entries, ...(await mcp.listTools()).tools.map((definition) => ({ definition, remote: true }))];
        const ordered = all.sort(compare); // <- fault
        // repaired: const ordered = [...all.filter((each) => !each.remote), ...all.filter((each) => each.remote).sort(compare)];
        return anthropic.messages.create({ tools: ordered.map((each) => each.definition), messages });
      }`,
    "one list, repaired by sorting what is not built in": `
      const BUILT_IN = new Set(TOOLS.map((each) => each.name));
      export function arrange(all: Anthropic.Tool[]): Anthropic.Tool[] {
        return all.toSorted(byName); // <- fault
        // repaired: return [...all.filter((each) => BUILT_IN.has(each.name)), ...all.filter((each) => !BUILT_IN.has(each.name)).sort(byName)];
      }
      export const reply = async (messages) => anthropic.messages.create({ tools: arrange([...TOOLS, ...(await mcp.listTools()).tools]), messages });`,
    "one list, repaired by a pinned head and a sorted rest": `
      const TOOL_ORDER = ["find_flat", "book_viewing", "make_offer"];
      export async function reply(messages) {
        const all = new Map([...TOOLS, ...(await mcp.listTools()).tools].map((each) => [each.name, each]));
        const names = [...all.keys()].sort(); // <- fault
        // repaired: const names = [...TOOL_ORDER, ...[...all.keys()].filter((name) => !TOOL_ORDER.includes(name)).sort()];
        return anthropic.messages.create({ tools: names.map((name) => all.get(name)), messages });
      }`,
    "by name, repaired by a number that each tool is given once": `
      const KIT = [{ since: 1, definition: FIND }, { since: 2, definition: BOOK }, { since: 3, definition: OFFER }];
      export const getTools = () => KIT.toSorted((a, b) => byName(a.definition, b.definition)).map((each) => each.definition); // <- fault
      // repaired: export const getTools = () => KIT.toSorted((a, b) => a.since - b.since).map((each) => each.definition);
    `,
    "by name, repaired by tiers from a table": `
      const TIER = { core: 0, extra: 1 };
      const KIT = [{ kind: "extra", definition: OFFER }, { kind: "core", definition: FIND }];
      export const getTools = () => KIT.toSorted((a, b) => byName(a.definition, b.definition)).map((each) => each.definition); // <- fault
      // repaired: export const getTools = () => KIT.toSorted((a, b) => TIER[a.kind] - TIER[b.kind]).map((each) => each.definition);
    `,
  });
});
