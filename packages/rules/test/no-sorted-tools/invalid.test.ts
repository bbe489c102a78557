import { describe } from "vitest";
import { testInvalidCases } from "../support/cases.ts";

describe("tools written in the source", () => {
  testInvalidCases("no-sorted-tools", {
    "toSorted in the request": `
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.toSorted(byName), messages }); // <- fault
      // repaired: export const reply = (messages) => anthropic.messages.create({ tools: TOOLS, messages });
    `,
    "a sort in place, before the request": `
      export function reply(messages) {
        const tools = [FIND, BOOK];
        tools.sort(byName); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "a sort at the top of a module": `
      const tools = [FIND, BOOK].sort(byName); // <- fault
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
    "a builder that nothing calls": `
      export function getTools() {
        return [...TOOLS].sort(byName); // <- fault
      }`,
    "a fixed locale": `
      export function getTools() {
        return TOOLS.slice().sort((a, b) => a.name.localeCompare(b.name, "en")); // <- fault
      }`,
    reverse: `
      export function getTools() {
        return [...TOOLS].reverse(); // <- fault
      }`,
    toReversed: `
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.toReversed(), messages }); // <- fault
    `,
    "a random comparator": `
      export function getTools() {
        return [...TOOLS].sort(() => Math.random() - 0.5); // <- fault
      }`,
    "a Fisher-Yates shuffle": `
      export function reply(messages) {
        const tools = [...TOOLS];
        for (let i = tools.length - 1; i > 0; i--) {
          const j = Math.floor(Math.random() * (i + 1));
          [tools[i], tools[j]] = [tools[j], tools[i]]; // <- fault
        }
        return anthropic.messages.create({ tools, messages });
      }`,
    "names that are sorted and mapped back to tools": `
      const registry = { find_flat: FIND, book_viewing: BOOK };
      export function reply(messages) {
        const names = Object.keys(registry).sort(); // <- fault
        // repaired: const names = Object.keys(registry);
        return anthropic.messages.create({ tools: names.map((name) => registry[name]), messages });
      }`,
    "sorted names that fill a record in a loop": `
      export function reply(prompt) {
        const tools = {};
        for (const name of Object.keys(TOOL_SET).sort()) tools[name] = TOOL_SET[name]; // <- fault
        return generateText({ model: claude, tools, prompt });
      }`,
    "sorted names that fill a record through reduce": `
      export function reply(prompt) {
        const names = Object.keys(TOOL_SET).sort(); // <- fault
        const tools = names.reduce((all, name) => ({ ...all, [name]: TOOL_SET[name] }), {});
        return generateText({ model: claude, tools, prompt });
      }`,
    "the entries of a record": `
      export function reply(prompt) {
        const entries = Object.entries(TOOL_SET).sort(([a], [b]) => (a < b ? -1 : 1)); // <- fault
        return streamText({ model: claude, tools: Object.fromEntries(entries), prompt });
      }`,
    "the keys of a Map": `
      const registry = new Map(TOOLS.map((each) => [each.name, each]));
      export function getTools() {
        return [...registry.keys()].sort().map((name) => registry.get(name)!); // <- fault
      }`,
    "by the length of the description": `
      export function getTools() {
        return TOOLS.toSorted((a, b) => a.description.length - b.description.length); // <- fault
      }`,
    "together with an MCP listing": `
      export async function reply(messages) {
        const { tools: listed } = await mcp.listTools();
        const tools = [...TOOLS, ...listed].sort(byName); // <- fault
        // repaired: const tools = [...TOOLS, ...listed.toSorted(byName)];
        return anthropic.messages.create({ tools, messages });
      }`,
    "a list of unknown origin": `
      import { loadCatalogue } from "@acme/catalogue";
      export async function reply(messages) {
        const tools = (await loadCatalogue()).sort(byName); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "a typed parameter in an adapter": `
      import type Anthropic from "@anthropic-ai/sdk";
      export function prepare(tools: Anthropic.Tool[]): Anthropic.Tool[] {
        return [...tools].sort(byName); // <- fault
      }`,
  });
});

describe("utility libraries", () => {
  testInvalidCases("no-sorted-tools", {
    "lodash's sortBy": `
      import _ from "lodash";
      export const reply = (messages) => anthropic.messages.create({ tools: _.sortBy(TOOLS, "name"), messages }); // <- fault
    `,
    "orderBy from lodash-es, renamed": `
      import { orderBy as arrange } from "lodash-es";
      export const getTools = () => arrange(TOOLS, ["name"], ["asc"]); // <- fault
    `,
    "lodash/shuffle": `
      import shuffle from "lodash/shuffle";
      export const reply = (messages) => anthropic.messages.create({ tools: shuffle(TOOLS), messages }); // <- fault
    `,
    "a lodash chain": `
      import _ from "lodash";
      export function reply(messages) {
        const tools = _.chain(TOOLS).uniqBy("name").sortBy("name").value(); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "sortBy after uniqBy": `
      import { sortBy, uniqBy } from "lodash";
      export const getTools = () => sortBy(uniqBy([...TOOLS, FIND], "name"), (each) => each.name); // <- fault
    `,
  });
});

describe("sorts that are violations whatever they cover", () => {
  testInvalidCases("no-sorted-tools", {
    "an MCP listing in the host's locale": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        tools.sort((a, b) => a.name.localeCompare(b.name)); // <- fault
        // repaired: tools.sort(byName);
        return anthropic.messages.create({ tools, messages });
      }`,
    "the host's locale in a builder of MCP tools": `
      export async function buildTools() {
        const { tools } = await mcp.listTools();
        return tools.sort((a, b) => a.name.localeCompare(b.name)); // <- fault
      }`,
    "a collator with no locale": `
      const collator = new Intl.Collator();
      // repaired: const collator = new Intl.Collator("en");
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        return anthropic.messages.create({ tools: tools.toSorted((a, b) => collator.compare(a.name, b.name)), messages }); // <- fault
      }`,
    "an undefined locale with options": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        tools.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true })); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "by relevance to the question": `
      import { similarity } from "@acme/embeddings";
      export function reply(question: string, messages) {
        const scored = TOOLS.map((each) => ({ definition: each, score: similarity(question, each.description) }));
        scored.sort((a, b) => b.score - a.score); // <- fault
        return anthropic.messages.create({ tools: scored.map(({ definition }) => definition), messages });
      }`,
    "an MCP listing by how often each tool was called": `
      const calls = new Map<string, number>();
      export const record = (name: string) => calls.set(name, (calls.get(name) ?? 0) + 1);
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        tools.sort((a, b) => (calls.get(b.name) ?? 0) - (calls.get(a.name) ?? 0) || byName(a, b)); // <- fault
        // repaired: tools.sort(byName);
        return anthropic.messages.create({ tools, messages });
      }`,
    "rows by when they were last used": `
      export async function reply(messages) {
        const rows = await prisma.skill.findMany({ orderBy: { id: "asc" } });
        rows.sort((a, b) => b.lastUsedAt.getTime() - a.lastUsedAt.getTime()); // <- fault
        // repaired:
        const tools = rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
        return anthropic.messages.create({ tools, messages });
      }`,
    "after a marker was assigned": `
      export async function reply(messages) {
        const { tools: listed } = await mcp.listTools();
        const tools = listed.map((each) => ({ name: each.name, input_schema: each.inputSchema }));
        tools[tools.length - 1].cache_control = { type: "ephemeral" };
        tools.sort(byName); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "after a Bedrock cachePoint was pushed": `
      import { ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
      export async function command(messages) {
        const { tools: listed } = await mcp.listTools();
        const tools = listed.map((each) => ({ toolSpec: { name: each.name, inputSchema: { json: each.inputSchema } } }));
        tools.push({ cachePoint: { type: "default" } });
        tools.sort((a, b) => ((a.toolSpec?.name ?? "") < (b.toolSpec?.name ?? "") ? -1 : 1)); // <- fault
        return new ConverseCommand({ messages, toolConfig: { tools } });
      }`,
  });
});
