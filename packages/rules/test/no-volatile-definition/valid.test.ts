import { describe } from "vitest";
import { testValidCases } from "../support/cases.ts";

describe("values that stay the same", () => {
  testValidCases({
    "the calendar year": `
      export const search = () => tool({ description: \`Search. The year is \${new Date().getUTCFullYear()}.\`, inputSchema: z.object({}) });`,
    "the year, cut from a date": `
      export const search = () => tool({ description: \`The year is \${new Date().toISOString().slice(0, 4)}.\`, inputSchema: z.object({}) });`,
    "the year from dayjs": `
      import dayjs from "dayjs";
      export const search = () => tool({ description: \`The year is \${dayjs().year()}.\`, inputSchema: z.object({}) });`,
    "a fixed date": `
      export const search = () => tool({ description: \`Since \${new Date("2020-01-01").toISOString()}.\`, inputSchema: z.object({}) });`,
    "a date from numbers": `
      export const search = () => tool({ description: \`Since \${new Date(Date.UTC(2020, 0, 1)).toISOString()}.\`, inputSchema: z.object({}) });`,
    "an environment variable": `
      export const search = () => tool({ description: \`Search \${process.env.CITY ?? "Leeds"}.\`, inputSchema: z.object({}) });`,
    "the platform": `
      import os from "node:os";
      export const shell = () => tool({ description: \`Run on \${process.platform} \${os.arch()}.\`, inputSchema: z.object({}) });`,
    "a constant default": `
      export const search = tool({ description: "Search.", inputSchema: z.object({ tags: z.array(z.string()).default(() => []) }) });`,
    "the model": `
      export function reply(model: string, messages) {
        const ask = { name: "ask", description: \`Ask another \${model}.\`, input_schema: { type: "object" } };
        return anthropic.messages.create({ model, tools: [ask], messages });
      }`,
    "a let that is set once": `
      let limit: number;
      limit = 20;
      export const search = () => tool({ description: \`At most \${limit} results.\`, inputSchema: z.object({}) });`,
    "a counter that numbers constant lines": `
      export function search() {
        const tips = ["Be brief.", "Name the city."];
        let text = "Search.";
        for (let i = 0; i < tips.length; i++) text += \`\\n\${i + 1}. \${tips[i]}\`;
        return tool({ description: text, inputSchema: z.object({}) });
      }`,
  });
});

describe("parameters", () => {
  testValidCases({
    "that every caller fixes": `
      const search = (city: string) => tool({ description: \`Search \${city}.\`, inputSchema: z.object({}) });
      export const reply = (prompt) => generateText({ model: claude, prompt, tools: { leeds: search("Leeds"), york: search("York") } });`,
    "from command-line flags": `
      import { parseArgs } from "node:util";
      const { values } = parseArgs({ options: { city: { type: "string" } } });
      const search = (city: string) => tool({ description: \`Search \${city}.\`, inputSchema: z.object({}) });
      export const tools = { search: search(values.city) };`,
    "from a commander action": `
      import { program } from "commander";
      const search = (city: string) => tool({ description: \`Search \${city}.\`, inputSchema: z.object({}) });
      program.option("--city <name>").action((options) => generateText({ model: claude, prompt: "Go.", tools: { search: search(options.city) } }));`,
    "that are passed through whole": `
      export const define = (name: string, description: string, schema: object) => ({ name, description, input_schema: schema });`,
    "with a constant field beside request data": `
      const search = ({ city, user }) => tool({ description: \`Search \${city}.\`, inputSchema: z.object({}), execute: async () => user.id });
      export const reply = (user, prompt) => generateText({ model: claude, prompt, tools: { search: search({ city: "Leeds", user }) } });`,
    "of a constructor that is given a constant": `
      class Search {
        constructor(private readonly city: string) {}
        get definition() {
          return { name: "search", description: \`Search \${this.city}.\`, input_schema: { type: "object" } };
        }
      }
      const search = new Search("Leeds");
      export const reply = (messages) => anthropic.messages.create({ tools: [search.definition], messages });`,
  });
});

describe("unresolved calls", () => {
  testValidCases({
    "a third party's result": `
      import { describe } from "@acme/docs";
      export const search = () => tool({ description: \`Search. \${describe("search")}\`, inputSchema: z.object({}) });`,
    "a file's text": `
      import { readFileSync } from "node:fs";
      import { join } from "node:path";
      const help = readFileSync(join(process.cwd(), "help.md"), "utf8");
      export const search = tool({ description: \`Search. \${help}\`, inputSchema: z.object({}) });`,
    "a tenant's ordered rows": `
      export async function search(tenantId: string) {
        const rows = await prisma.district.findMany({ where: { tenantId }, orderBy: { slug: "asc" } });
        return tool({ description: \`Search in \${rows.map((row) => row.slug).join(", ")}.\`, inputSchema: z.object({}) });
      }`,
    "an MCP listing that a reconnect replaces": `
      let listed = [];
      export async function reconnect() {
        listed = (await mcp.listTools()).tools.sort(byName);
      }
      export function reply(messages) {
        const tools = listed.map((each) => ({ name: \`flats__\${each.name}\`, description: \`[flats] \${each.description}\`, input_schema: each.inputSchema }));
        return anthropic.messages.create({ tools, messages });
      }`,
    "an adapter that prefixes names": `
      export const toOpenAI = (tools) => tools.map((each) => ({ type: "function", function: { name: \`app_\${each.name}\`, parameters: each.schema } }));`,
  });
});

describe("what is not sent", () => {
  testValidCases({
    "the time in a handler": `
      export const clock = tool({ description: "Tell the time.", inputSchema: z.object({}), execute: async () => new Date().toISOString() });`,
    "the time in refine": `
      export const book = tool({ description: "Book.", inputSchema: z.object({ at: z.number().refine((at) => at > Date.now()) }) });`,
    "the time in a validation message": `
      export const book = () => tool({ description: "Book.", inputSchema: z.object({ at: z.string().min(1, \`Required at \${Date.now()}\`) }) });`,
    "a default in an output schema": `
      export const book = tool({ description: "Book.", inputSchema: z.object({}), outputSchema: z.object({ at: z.number().default(() => Date.now()) }) });`,
    "bookkeeping fields that the adapter drops": `
      const entry = { ...FIND, registeredAt: Date.now(), id: crypto.randomUUID() };
      export const reply = (messages) => anthropic.messages.create({ tools: [{ name: entry.name, input_schema: entry.input_schema }], messages });`,
    "a field that is picked from a schema with a random default": `
      const ROW = z.object({ id: z.string().default(() => crypto.randomUUID()), title: z.string() });
      export const create = tool({ description: "Create.", inputSchema: ROW.pick({ title: true }) });
      export const rename = tool({ description: "Rename.", inputSchema: ROW.omit({ id: true }) });
      export const search = tool({ description: "Search.", inputSchema: z.object({ title: ROW.shape.title }) });`,
    "a log record about a call": `
      // no sink
      export const record = (call) => console.log({ name: call.name, description: \`Called at \${Date.now()}\`, args: call.input });`,
  });
});
