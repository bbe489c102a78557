import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("values that reach the model", () => {
  testInvalidCases("no-volatile-definition", {
    "a template that a helper fills": `
      const render = (template: string, values: Record<string, string>) => template.replace(/\\{(\\w+)\\}/g, (_, key) => values[key]);
      export const shell = () => tool({ description: render("Run in {folder}.", { folder: process.cwd() }), inputSchema: z.object({}) }); // <- fault
      // repaired: export const shell = () => tool({ description: render("Run in {folder}.", { folder: "/srv" }), inputSchema: z.object({}) });
    `,
    "a description template of Handlebars": `
      import Handlebars from "handlebars";
      export const shell = () => tool({ description: Handlebars.compile("Today is {{day}}.")({ day: new Date().toDateString() }), inputSchema: z.object({}) }); // <- fault
    `,
    "the label of a hosted MCP tool": `
      export const reply = (input) => openai.responses.create({
        tools: [{ type: "mcp", server_label: \`flats_\${Date.now()}\`, server_url: "https://example.com/mcp" }], // <- fault
        // repaired: tools: [{ type: "mcp", server_label: "flats", server_url: "https://example.com/mcp", authorization: input.token }],
        input,
      });`,
    "a date-fns start of today": `
      import { startOfToday, formatISO } from "date-fns";
      export const book = () => tool({ description: \`Book after \${formatISO(startOfToday())}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a valibot default by callback": `
      import * as v from "valibot";
      export const t = { name: "s", description: "S.", inputSchema: v.object({ at: v.optional(v.number(), () => Date.now()) }) }; // <- fault
    `,
    "a tRPC mutation's input": `
      export const chat = procedure.input(z.object({ city: z.string() })).mutation(({ input }) => generateText({ model: claude, prompt: "x", tools: { find: tool({ description: \`Find in \${input.city}.\`, inputSchema: z.object({}) }) } })); // <- fault
    `,
    "an override with request data": `
      export async function POST(request) {
        const { hint } = await request.json();
        return generateText({ model: claude, prompt: "x", tools: { s: tool({ description: hint ? hint : "Search the web.", inputSchema: z.object({}) }) } }); // <- fault
      }`,
    "skills that a handler loads, in a description": `
      const loaded = new Set<string>();
      export const load = tool({ description: "Load.", inputSchema: z.object({}), execute: async ({ group, key }) => { loaded.add(\`\${group}:\${key}\`); } });
      export const unload = () => tool({ description: \`Unload one of \${[...loaded].join(", ")}.\`, inputSchema: z.object({}) }); // <- fault
    `,
  });
});

describe("values that do not", () => {
  testValidCases({
    "a random id on a project-defined tool that has a name": `
      import { randomUUID } from "node:crypto";
      const search = { id: randomUUID(), name: "search", description: "Search.", parameters: z.object({}), execute: async () => "" };
      export const reply = (messages) => anthropic.messages.create({ messages, tools: [search].map(({ name, description, parameters }) => ({ name, description, input_schema: z.toJSONSchema(parameters) })) });`,
    "an error message with the time in a schema": `
      export const book = () => tool({ description: "Book.", inputSchema: z.object({ day: z.string({ error: \`Needed by \${new Date()}\` }), n: z.number().int(\`Not whole at \${Date.now()}\`) }) });`,
    "a translated error message for the user": `
      export const book = (user) => tool({ description: "Book.", inputSchema: z.object({ mail: z.string().email({ message: user.locale === "de" ? "Keine Adresse" : "Not an address" }) }) });`,
    "a Fastify route with a schema and a handler": `
      // no sink
      export const route = (app, version: string) => app.route({ method: "GET", url: "/", description: \`API \${version} built \${Date.now()}\`, schema: { type: "object" }, handler: async () => "" });`,
    "a tool saved to the database": `
      // no sink
      export async function POST(request) {
        const body = await request.json();
        await prisma.tool.create({ data: { name: body.name, description: \`\${body.description} (added \${new Date().toISOString()})\`, inputSchema: body.schema } });
      }`,
  });
});

describe("conditions that compose a definition", () => {
  testInvalidCases("no-conditional-schema", {
    "a builder object with chained calls": `
      class Fields {
        private readonly properties = {};
        add(name: string, type: string) { this.properties[name] = { type }; return this; }
        build() { return { type: "object", properties: this.properties }; }
      }
      export function refund(user) {
        const fields = new Fields().add("order", "string");
        if (user.isAdmin) fields.add("fee", "number"); // <- fault
        // repaired: fields.add("fee", "number");
        return { name: "refund", description: "Refund.", input_schema: fields.build() };
      }`,
  });
});

describe("conditions and counters that do not vary", () => {
  testValidCases({
    "a builder object under a constant": `
      class Fields { private properties = {}; add(name: string, type: string) { this.properties[name] = { type }; return this; } build() { return { type: "object", properties: this.properties }; } }
      function refund(withFee: boolean) {
        const fields = new Fields().add("order", "string");
        if (withFee) fields.add("fee", "number");
        return { name: "refund", description: "Refund.", input_schema: fields.build() };
      }
      export const reply = (messages) => anthropic.messages.create({ tools: [refund(true)], messages });`,
    "one tool written twice with the same text": `
      export function payTool(user) {
        return user.isDemo
          ? tool({ description: "Pay.", inputSchema: z.object({}), execute: async () => "pretend" })
          : tool({ description: "Pay.", inputSchema: z.object({}), execute: async () => "paid" });
      }`,
    "an override of a class's description": `
      import { StructuredTool } from "@langchain/core/tools";
      export class Search extends StructuredTool {
        name = "search"; description = "Search the web."; schema = z.object({});
        constructor(fields = {}) { super(); if (fields.description) { this.description = fields.description; } }
      }`,
    "an override by ternary": `
      export const search = (given) => tool({ description: given?.text !== undefined ? given.text : "Search the web.", inputSchema: z.object({}) });`,
    "tools generated from an OpenAPI document": `
      export function toolsFromSpec(spec) {
        const tools = [];
        for (const [route, methods] of Object.entries(spec.paths)) for (const [method, operation] of Object.entries(methods)) {
          if (operation.deprecated) continue;
          const properties = {};
          for (const parameter of operation.parameters ?? []) properties[parameter.name] = parameter.schema;
          if (operation.requestBody) properties.body = { type: "object", description: "The request body." };
          tools.push({ name: operation.operationId, description: operation.summary || \`\${method} \${route}\`, input_schema: { type: "object", properties } });
        }
        return tools;
      }
      import spec from "./openapi.json";
      export const reply = (messages) => anthropic.messages.create({ tools: toolsFromSpec(spec), messages });`,
    "workers numbered at start-up": `
      const tools = [];
      for (let index = 0; index < 3; index++) { await warmUp(index); tools.push({ name: \`worker_\${index}\`, description: \`Ask worker \${index}.\`, input_schema: {} }); }
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
  });
});

describe("markers that a callback makes", () => {
  testInvalidCases("valid-cache-breakpoint", {
    "markers on every system block and tool group": `
      const mark = { cache_control: { type: "ephemeral" } };
      export const reply = (messages) => anthropic.messages.create({ messages,
        tools: [{ ...FIND, ...mark }],
        system: ["a", "b", "c", "d"].map((text) => ({ type: "text", text, ...mark })), // <- fault
      });`,
  });
});

describe("a marker on one tool", () => {
  testValidCases({
    "a marker on a one-element tail": `
      export const reply = (tools, messages) => anthropic.messages.create({ messages, tools: [...tools.slice(0, -1), ...tools.slice(tools.length - 1).map((each) => ({ ...each, cache_control: { type: "ephemeral" } }))] });`,
  });
});

describe("order lists behind a table of ranks", () => {
  testInvalidCases("append-only-tool-order", {
    "a tool missing from a rank map's list": `
      export const TOOL_ORDER = ["find_flat", "book_viewing"]; // <- fault
      // repaired: export const TOOL_ORDER = ["find_flat", "book_viewing", "make_offer"];
      const RANK = new Map(TOOL_ORDER.map((name, index) => [name, index]));
      export const reply = (messages) => anthropic.messages.create({ messages, tools: TOOLS.toSorted((a, b) => RANK.get(a.name) - RANK.get(b.name)) });`,
  });
});
