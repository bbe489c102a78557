import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("the SDKs' definitions", () => {
  testInvalidCases("no-volatile-definition", {
    "Anthropic's betaZodTool": `
      import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
      export const book = betaZodTool({ name: "book", description: \`At \${Date.now()}\`, inputSchema: z.object({}), run: () => "" }); // <- fault
    `,
    "OpenAI Chat": `
      export const book = { type: "function", function: { name: "book", description: \`At \${Date.now()}\` } }; // <- fault
    `,
    "OpenAI Responses": `
      export const book = { type: "function", name: "book", description: \`At \${Date.now()}\`, parameters: {} }; // <- fault
    `,
    "OpenAI's zodFunction": `
      import { zodFunction } from "openai/helpers/zod";
      export const book = zodFunction({ name: "book", description: \`At \${Date.now()}\`, parameters: z.object({}) }); // <- fault
    `,
    "OpenAI Agents": `
      import { tool as defineFunction } from "@openai/agents";
      export const book = defineFunction({ name: "book", description: \`At \${Date.now()}\`, parameters: z.object({}) }); // <- fault
    `,
    "an OpenAI agent as a tool": `
      import { Agent } from "@openai/agents";
      const booker = new Agent({ name: "Booker" });
      export const lead = new Agent({ name: "Lead", tools: [booker.asTool({ toolName: "book", toolDescription: \`At \${Date.now()}\` })] }); // <- fault
    `,
    "the AI SDK's dynamicTool and jsonSchema": `
      import { dynamicTool, jsonSchema } from "ai";
      export const book = dynamicTool({ description: "Book.", inputSchema: jsonSchema({ type: "object", description: \`At \${Date.now()}\` }) }); // <- fault
    `,
    "the Claude Agent SDK": `
      import { tool } from "@anthropic-ai/claude-agent-sdk";
      export const book = tool("book", \`At \${Date.now()}\`, { flat: z.string() }, async () => ({ content: [] })); // <- fault
    `,
    "LangChain's DynamicStructuredTool": `
      import { DynamicStructuredTool } from "@langchain/core/tools";
      export const book = new DynamicStructuredTool({ name: "book", description: \`At \${Date.now()}\`, schema: z.object({}), func: async () => "" }); // <- fault
    `,
    "a subclass of LangChain's StructuredTool": `
      import { StructuredTool } from "@langchain/core/tools";
      export class Book extends StructuredTool {
        name = "book";
        description = \`At \${Date.now()}\`; // <- fault
        schema = z.object({});
        async _call() { return ""; }
      }`,
    "Gemini, with computed keys": `
      const AT = "at";
      export const book = { name: "book", parametersJsonSchema: { type: "object", properties: { [AT]: { default: Date.now() } } } }; // <- fault
    `,
    "Gemini's Type enum": `
      import { Type } from "@google/genai";
      export const book = { name: "book", description: \`At \${Date.now()}\`, parameters: { type: Type.OBJECT, properties: {} } }; // <- fault
    `,
    Bedrock: `
      export const book = { toolSpec: { name: "book", description: \`At \${Date.now()}\`, inputSchema: { json: { type: "object" } } } }; // <- fault
    `,
    Mastra: `
      import { createTool } from "@mastra/core/tools";
      export const book = createTool({ id: "book", description: \`At \${Date.now()}\`, execute: async () => "" }); // <- fault
    `,
    "MCP's registerTool": `
      export function register(server) {
        server.registerTool("book", { description: \`At \${Date.now()}\`, inputSchema: { flat: z.string() } }, async () => ({})); // <- fault
      }`,
    "MCP's positional tool": `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      const server = new McpServer({ name: "lettings", version: "1.0.0" });
      server.tool("book", "Book.", { at: z.number().default(() => Date.now()) }, async () => ({})); // <- fault
    `,
    FastMCP: `
      import { FastMCP } from "fastmcp";
      new FastMCP({ name: "lettings" }).addTool({ name: "book", description: \`At \${Date.now()}\`, execute: async () => "" }); // <- fault
    `,
    TypeBox: `
      import { Type } from "@sinclair/typebox";
      export const book = { name: "book", description: "Book.", parameters: Type.Object({ at: Type.Number({ default: Date.now() }) }) }; // <- fault
    `,
    "a zod schema that is converted": `
      export const book = { name: "book", input_schema: z.toJSONSchema(z.object({ at: z.number().default(() => Date.now()) })) }; // <- fault
    `,
  });
});

describe("project-defined forms", () => {
  testInvalidCases("no-volatile-definition", {
    "a wrapper": {
      "define.ts": `
        export const defineTool = <Definition>(definition: Definition) => definition;`,
      "book.ts": `
        import { defineTool } from "./define.js";
        export const book = defineTool({ name: "book", description: \`At \${Date.now()}\`, schema: { flat: z.string() }, handler: () => "" }); // <- fault
      `,
    },
    "a wrapper that takes a callback": `
      import { defineTool } from "@acme/agent-kit";
      export const book = defineTool(() => ({ name: "book", description: \`At \${Date.now()}\`, schema: { flat: z.string() }, handler: () => "" })); // <- fault
    `,
    "positional arguments to super": `
      import { BaseTool } from "@acme/agent-kit";
      export class BookTool extends BaseTool {
        constructor() {
          super("book", "Book", \`Book a viewing at \${Date.now()}.\`, { type: "object", properties: {} }); // <- fault
        }
      }`,
    getSchema: `
      import { BaseTool } from "@acme/agent-kit";
      export class BookTool extends BaseTool {
        getSchema() {
          return { name: "book", description: \`At \${Date.now()}\`, parameters: { type: "object", properties: {} } }; // <- fault
        }
      }`,
    "a spread of shared fields": `
      const META = { name: "book", inputSchema: z.object({}) };
      export const book = () => ({ ...META, description: \`At \${Date.now()}\` }); // <- fault
    `,
    "a getter in a literal": `
      export const book = {
        name: "book",
        get description() { return \`At \${Date.now()}\`; }, // <- fault
        inputSchema: z.object({}),
      };`,
    "Object.defineProperty": `
      export const book = { name: "book", description: "", inputSchema: z.object({}) };
      Object.defineProperty(book, "description", { enumerable: true, get: () => \`At \${Date.now()}\` }); // <- fault
    `,
    "a type alone": `
      import type { FunctionDeclaration } from "@google/genai";
      export const book = { name: "book", description: \`At \${Date.now()}\` } satisfies FunctionDeclaration; // <- fault
    `,
  });
});

describe("languages", () => {
  testInvalidCases("no-volatile-definition", {
    TSX: {
      "page.tsx": `
        export function Chat() {
          const book = tool({ description: \`At \${Date.now()}\`, inputSchema: z.object({}) }); // <- fault
          return <button onClick={() => streamText({ model: claude, tools: { book }, prompt: "Book." })}>Book</button>;
        }`,
    },
    "JSX in a .js file": {
      "page.js": `
        export const book = { name: "book", description: \`At \${Date.now()}\`, input_schema: { type: "object" } }; // <- fault
        export const Label = () => <b>{book.name}</b>;`,
    },
    CommonJS: {
      "agent.cjs": `
        const ai = require("ai");
        exports.book = ai.tool({ description: \`At \${Date.now()}\` }); // <- fault
      `,
    },
    "an ES module with a dynamic import": {
      "agent.mjs": `
        const { tool } = await import("ai");
        export const book = tool({ description: \`At \${Date.now()}\` }); // <- fault
      `,
    },
    "TypeScript's import-equals": {
      "agent.cts": `
        import ai = require("ai");
        export = ai.tool({ description: \`At \${Date.now()}\` }); // <- fault
      `,
    },
    "quoted keys": `
      export const book = { "name": "book", "description": \`At \${Date.now()}\`, "input_schema": { "type": "object" } }; // <- fault
    `,
  });
});

describe("objects that resemble definitions", () => {
  testValidCases({
    "a local function named tool": `
      // no sink
      const tool = (options: { description: string }) => options.description;
      export const label = tool({ description: \`At \${Date.now()}\` });`,
    "a local Date": `
      const Date = { now: () => 0 };
      export const book = tool({ description: \`At \${Date.now()}\`, inputSchema: z.object({}) });`,
    "a catalogue of models": `
      // no sink
      export const models = [{ name: "small", description: \`Fetched at \${Date.now()}\`, parameters: { temperature: 0.2 } }];`,
    "a migration with a schema name": `
      // no sink
      export const migration = { name: \`backup_\${Date.now()}\`, description: "Copy the tables.", schema: "public" };`,
    "an MCP prompt": `
      // no sink
      export function register(server) {
        server.registerPrompt("plan", { description: \`At \${Date.now()}\`, argsSchema: { day: z.string() } }, () => ({}));
      }`,
  });
});
