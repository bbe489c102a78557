import { describe, expect, test } from "vitest";
import { agentSource, rewriteAndCompare, toolSource } from "./support.ts";

const JSON_SCHEMA = '{ type: ["object"], properties: {}, required: [] }';

function aiSource({ top = "", body = "", fields = "", options = "", model = "model", zod = "zod" }): string {
  return `import { anthropic } from "@ai-sdk/anthropic";
import { generateText, jsonSchema, tool, wrapLanguageModel } from "ai";
import { z } from "${zod}";
const model = anthropic("stub");
${top}
async function ask(user: string) {
  ${body}
  const tools = { look: tool({ description: "Looks.", ${fields} }) };
  const result = await generateText({ model: ${model}, prompt: "call look {}", tools, ${options} });
  return result.toolResults.map(({ output }) => output);
}
export default async () => [await ask("ada"), await ask("bo"), await ask("cy")];`;
}

describe("a handler does not share its input with other calls, through", () => {
  const execute = "execute: ({ notes }) => notes.rows.push(1)";
  test.each([
    ["a literal default", { fields: `inputSchema: z.object({ notes: z.any().default({ rows: [] }) }), ${execute}` }],
    ["a fallback", { fields: `inputSchema: z.object({ notes: z.never().catch({ rows: [] }) }), ${execute}` }],
    [
      "a default in zod 3",
      {
        zod: "zod/v3",
        fields: "inputSchema: z.object({ notes: z.any().default([]) }), execute: ({ notes }) => notes.push(1)",
      },
    ],
    [
      "a default that a factory returns",
      {
        top: "const create = () => ({ rows: [] });",
        fields: `inputSchema: z.object({ notes: z.any().default(create()) }), ${execute}`,
      },
    ],
    [
      "a default in a field's factory",
      {
        top: "const field = (value) => z.any().default(value);",
        fields: `inputSchema: z.object({ notes: field({ rows: [] }) }), ${execute}`,
      },
    ],
    [
      "a default that a closure captures",
      {
        top: "const field = (value) => z.any().default(() => value);",
        fields: `inputSchema: z.object({ notes: field({ rows: [] }) }), ${execute}`,
      },
    ],
    [
      "a local default",
      {
        body: "const empty = { rows: [] };",
        fields: `inputSchema: z.object({ notes: z.any().default(empty) }), ${execute}`,
      },
    ],
    [
      "a transform",
      {
        body: "const empty = { rows: [] };",
        fields: `inputSchema: z.object({}).transform(() => ({ notes: empty })), ${execute}`,
      },
    ],
  ])("%s", async (_, parts) => {
    expect((await rewriteAndCompare(aiSource(parts))).text).not.toMatch(/LOOK_(TOOL|SCHEMA)/);
  });

  test("but a default that a callback allocates, or a primitive one, moves", async () => {
    const fields = `inputSchema: z.object({ notes: z.any().default(() => ({ rows: [] })), size: z.number().default(1) }), ${execute}`;
    expect((await rewriteAndCompare(aiSource({ fields }))).text).toContain("look: LOOK_TOOL");
  });
});

describe("on the AI SDK, a JSON Schema stays", () => {
  const fields = `inputSchema: jsonSchema(${JSON_SCHEMA})`;
  const wrapped = `wrapLanguageModel({ model, middleware: { wrapGenerate: ({ doGenerate, params }) => (params.tools[0].inputSchema.required.push("why"), doGenerate()) } })`;
  test.each([
    ["if middleware receives it", { fields, model: wrapped }],
    [
      "if `prepareStep` can select a model with middleware",
      { fields, options: `prepareStep: () => ({ model: ${wrapped} })` },
    ],
    [
      "if a callback receives it",
      { fields, options: 'onStart: ({ tools }) => void tools.look.inputSchema.jsonSchema.required.push("why")' },
    ],
    [
      "if it is built lazily from state",
      {
        top: "const seen = [];",
        body: "seen.push(user);",
        fields: 'inputSchema: jsonSchema(() => ({ type: "object", required: [...seen] }))',
      },
    ],
  ])("%s", async (_, parts) => {
    expect((await rewriteAndCompare(aiSource(parts))).text).not.toMatch(/LOOK_(TOOL|SCHEMA)/);
  });

  test("if the result exposes it", async () => {
    const program = aiSource({ fields, options: "include: { requestBody: true }" }).replace(
      "return result",
      "result.request.body.tools[0].input_schema.required.push(user);\n  return result",
    );
    expect((await rewriteAndCompare(program)).text).not.toMatch(/LOOK_(TOOL|SCHEMA)/);
  });

  test("but a tool with a zod schema moves whatever the model", async () => {
    const program = aiSource({ fields: "inputSchema: z.object({ id: z.string() })", model: wrapped });
    expect((await rewriteAndCompare(program)).text).toContain("look: LOOK_TOOL");
  });
});

test("a tool that a repair callback receives stays", async () => {
  const options =
    'repairToolCall: async ({ tools, toolCall }) => { tools.look.description += user; return { ...toolCall, input: `{"id":""}` }; }';
  const { text } = await rewriteAndCompare(aiSource({ fields: "inputSchema: z.object({ id: z.string() })", options }));
  expect(text).toContain("description: LOOK_DESCRIPTION, inputSchema: LOOK_SCHEMA");
});

describe("a JSON Schema stays if the client is", () => {
  const EDIT = 'tools[0].input_schema.required.push("why")';
  const PATCH = `const create = llm.messages.create.bind(llm.messages); llm.messages.create = (body) => (body.${EDIT}, create(body));`;
  test.each([
    [
      "a subclass",
      `class Tenant extends Anthropic { async prepareOptions({ body }) { body.${EDIT}; } }\nconst llm = new Tenant();`,
    ],
    [
      "wrapped",
      `const wrap = (inner) => ({ messages: new Proxy({}, { get: (_, key) => (body) => (body.${EDIT}, inner.messages[key](body)) }) });\nconst llm = wrap(new Anthropic());`,
    ],
    [
      "patched by code that cannot be analyzed",
      `const llm = new Anthropic();\nnew Function("llm", ${JSON.stringify(PATCH)})(llm);`,
    ],
    ["exported", "export const llm = new Anthropic();"],
    ["given options that are not known", "const llm = new Anthropic({ middleware: [] });"],
  ])("%s", async (_, top) => {
    const body = `await llm.messages.create({ ...BASE, tools: [${toolSource("look", undefined, JSON_SCHEMA)}] });`;
    const { text } = await rewriteAndCompare(agentSource({ top, body, tools: "[]" }));
    expect(text).toContain(`description: LOOK_DESCRIPTION, input_schema: ${JSON_SCHEMA}`);
  });
});

test.each([
  ["under `type`", '{ ...{ title: "Look" }, type: ["object"] }', "tools[0].input_schema.type.push(user);"],
  ["through a destructured name", JSON_SCHEMA, "const { required } = tools[0].input_schema; required.push(user);"],
])("an array in a schema that is written to %s stays", async (_, schema, write) => {
  const body = `const tools = [${toolSource("look", undefined, schema)}];\n  ${write}`;
  const { reasons } = await rewriteAndCompare(agentSource({ body }));
  expect(reasons.join()).toContain("its schema is changed");
});

test("a zod enum whose options are written to stays", async () => {
  const body = 'const kind = z.enum(["a"]);\n  kind.options.push(user);';
  const { reasons } = await rewriteAndCompare(
    aiSource({ zod: "zod/v3", body, fields: "inputSchema: z.object({ kind })" }),
  );
  expect(reasons).toEqual(["its schema uses the local `kind`"]);
});

describe("an MCP server's listing", () => {
  const server = (connect: string): string => `import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
async function connect(transport) {
  const server = new Server({ name: "desk", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [{ name: "look", description: "Looks.", inputSchema: { type: "object", properties: { kind: { enum: [] } } } }],
  }));
  await server.connect(${connect});
}`;

  test("keeps its schemas fresh for an in-process client", async () => {
    const { text } = await rewriteAndCompare(
      agentSource({
        top: server("transport"),
        body: `const [near, far] = InMemoryTransport.createLinkedPair();
  const mcp = new Client({ name: "app", version: "1" });
  await Promise.all([connect(far), mcp.connect(near)]);
  const { tools } = await mcp.listTools();
  tools[0].inputSchema.properties.kind.enum.push(user);`,
      }),
    );
    expect(text).toContain("description: LOOK_DESCRIPTION, inputSchema: {");
  });

  test("moves whole if its only transport serializes", async () => {
    const { text } = await rewriteAndCompare(agentSource({ top: server("new StdioServerTransport()"), tools: "[]" }));
    expect(text).toContain("tools: [LOOK_TOOL]");
  });
});
