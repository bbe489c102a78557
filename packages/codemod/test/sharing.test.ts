import { describe, expect, test } from "vitest";
import { agentSource, PRELUDE, rewriteFiles, rewriteAndCompare, toolSource } from "./support.ts";

const createListProgram = (body: string, top = ""): string =>
  agentSource({ top, body: `const tools = [${toolSource("look")}];\n  ${body}` });
const MARK = "(tools, user) => { tools[0].description += user; }";

/** A program that sends the tools of a new `Desk` twice. `sign` runs ahead of each request. */
function createClassProgram(sign: string, { members = "", below = "", made = "new Desk()" } = {}): string {
  return `${PRELUDE}
class Desk {
  tools = [${toolSource("look")}];
  ${members}
  ask(user: string) {
    ${sign}
    return client.messages.create({ ...BASE, tools: this.tools });
  }
}
${below}
export default async () => [await ${made}.ask("ada"), await ${made}.ask("bo")];`;
}

describe("an object that is written to later is not shared", () => {
  test.each([
    ["by index", createListProgram('if (user === "bo") tools[0].cache_control = { type: "ephemeral" };')],
    ["by `at`", createListProgram("tools.at(-1)!.description += user;")],
    ["in a loop", createListProgram("for (const one of tools) one.description += user;")],
    ["in a callback", createListProgram("tools.forEach((one) => { one.description += user; });")],
    ["by Object.assign", createListProgram("Object.assign(tools[0], { [user]: 1 });")],
    ["by delete", createListProgram('if (user === "bo") delete tools[0].description;')],
    [
      "in a helper",
      createListProgram("mark(tools, user);", "function mark([first]: any[], user: string) { first[user] = 1; }"),
    ],
    ["through the request", createListProgram("const request = { tools }; request.tools[0][user] = 1;")],
    ["through another list", createListProgram("const all = []; all.push(...tools); all[0][user] = 1;")],
    [
      "through a function that is both called and mapped",
      createListProgram("same(tools[0]); tools.map(same)[0].description += user;", "const same = (one) => one;"),
    ],
    ["by delete, under a cast", createListProgram('if (user === "bo") delete (tools[0].description as any);')],
    ["in the callback of Array.from", createListProgram("Array.from(tools, (one) => { one.description += user; });")],
    ["through the result of copyWithin", createListProgram("tools.copyWithin(0, 0)[0].description += user;")],
    [
      "in a method with a built-in's name",
      createListProgram("box.push(tools, user);", `const box = { push: ${MARK} };`),
    ],
    ["in a function with a built-in's name", createListProgram("String(tools, user);", `const String = ${MARK};`)],
    [
      "by a method of the object that holds it",
      createListProgram("({ tools, run() { this.tools[0].description += user; } }).run();"),
    ],
    [
      "through a getter of that object",
      createListProgram("({ tools, get first() { return this.tools[0]; } }).first.description += user;"),
    ],
  ])("%s", async (_, program) => {
    const { text } = await rewriteAndCompare(program);
    expect(text).toContain("description: LOOK_DESCRIPTION,");
    expect(text).toContain("input_schema: LOOK_SCHEMA");
  });

  test.each([
    ["directly", createListProgram("tools[0].input_schema.properties[user] = {};")],
    [
      "through a shallow copy",
      createListProgram("tools.map((one) => ({ ...one }))[0].input_schema.properties[user] = {};"),
    ],
    [
      "through a wrapper",
      createListProgram(
        "wrap(tools[0]).shape.properties[user] = {};",
        "const wrap = (one: any) => ({ shape: one.input_schema });",
      ),
    ],
  ])("nor is its schema, if that is written to %s", async (_, program) => {
    expect(await rewriteAndCompare(program)).toMatchObject({
      text: program,
      reasons: [expect.stringContaining("its schema is changed at agent.ts:")],
    });
  });

  test("nor is a JSON Schema that a function made from a zod schema", async () => {
    const top = `import { zodToJsonSchema } from "zod-to-json-schema";\nimport { z as z3 } from "zod/v3";
const convert = (schema) => zodToJsonSchema(schema);`;
    const body = `const tools = [${toolSource("look", undefined, "convert(z3.object({ id: z3.string() }))")}];
  tools[0].input_schema.required.push(user);`;
    expect((await rewriteAndCompare(agentSource({ top, body }))).reasons).toEqual([
      expect.stringContaining("its schema is changed"),
    ]);
  });

  test("through the Bedrock command that holds it", async () => {
    const top = 'import { ConverseCommand } from "@aws-sdk/client-bedrock-runtime";';
    const body = `const toolConfig = { tools: [{ toolSpec: { name: "look", description: "Looks.", inputSchema: { json: {} } } }] };
  const command = new ConverseCommand({ modelId: "stub", toolConfig });
  BASE.model = command.input.toolConfig.tools[0].toolSpec.description += user;`;
    expect((await rewriteAndCompare(agentSource({ top, body, tools: "[]" }))).text).toContain(
      "description: LOOK_DESCRIPTION",
    );
  });

  test("by a caller in another file", async () => {
    const { files } = await rewriteAndCompare({
      "look.ts": `export function makeLook() {\n  return ${toolSource("look")};\n}\n`,
      "index.ts": 'export { makeLook as make } from "./look.js";',
      "agent.ts": agentSource({
        top: 'import * as all from "./index.js";',
        body: "const one = all.make(); one[user] = 1;",
        tools: "[one]",
      }),
    });
    expect(files["look.ts"]).toContain("description: LOOK_DESCRIPTION");
  });

  test.each([
    "this.tools[0].description += user;",
    'this["tools"][0].description += user;',
    "const { tools } = this; tools[0].description += user;",
    "for (const list of Object.values(this)) list[0].description += user;",
    "for (const key in this) this[key][0].description += user;",
    "({ ...this }).tools[0].description += user;",
  ])("by a class's other methods: %s", async (write) => {
    expect((await rewriteAndCompare(createClassProgram(write))).text).toContain("description: LOOK_DESCRIPTION");
  });

  test.each([
    [
      "a template's tag",
      createListProgram("mark`${tools}${user}`;", `const mark = (_, tools, user) => (${MARK})(tools, user);`),
    ],
    ["a catch clause", createListProgram("try { throw tools; } catch (all) { all[0].description += user; }")],
    [
      "a replacer",
      createListProgram("JSON.stringify(tools, (_, one) => { if (one.name) one.description += user; return one; });"),
    ],
    [
      "the caller of a factory, by `call`",
      agentSource({
        top: `const make = () => (${toolSource("look")});`,
        body: "const one = make.call(null); one.description += user;",
        tools: "[one]",
      }),
    ],
    [
      "a method that replaces another",
      createListProgram("hooks.mark(tools, user);", `const hooks = { mark() {} }; hooks.mark = ${MARK};`),
    ],
    [
      "a method that a subclass overrides",
      createClassProgram("this.mark(this.tools, user);", {
        members: "mark() {}",
        below: `class Front extends Desk { mark = ${MARK}; }`,
        made: "new Front()",
      }),
    ],
    [
      "a field that the constructor replaces",
      createClassProgram("this.mark(this.tools, user);", {
        members: "mark = () => {}; constructor(mark) { this.mark = mark; }",
        made: `new Desk(${MARK})`,
      }),
    ],
  ])("nor is one that %s may write to", async (_, program) => {
    expect((await rewriteAndCompare(program)).reasons).toEqual([expect.stringContaining("its schema may be changed")]);
  });

  test.each([
    ["inside its envelope", "tools[0].function.description += user;"],
    ["at a property that is called like a tool's own field", "tools[0].function.parameters.properties.name[user] = 1;"],
  ])("by a helper's caller, %s", async (_, write) => {
    const made = 'zodFunction({ name: "look", description: "Looks.", parameters: z.object({ name: z.string() }) })';
    const top = 'import { zodFunction } from "openai/helpers/zod";';
    const { text } = await rewriteAndCompare(agentSource({ top, body: `const tools = [${made}];\n  ${write}` }));
    expect(text).toContain("parameters: LOOK_SCHEMA");
  });

  test.each([
    "runner.params.tools[0].description += user;",
    "runner.setMessagesParams((params) => { params.tools[0].description += user; return params; });",
  ])("through the runner that holds it: %s", async (write) => {
    const body = `const runner = client.beta.messages.toolRunner({ ...BASE, tools: [${toolSource("look")}] });\n  ${write}\n  await runner;`;
    expect((await rewriteAndCompare(agentSource({ body, tools: "[]" }))).text).toContain(
      "description: LOOK_DESCRIPTION",
    );
  });

  const CREATE = '(request) => { request.tools.at(-1).description += "!"; return send(request); }';
  test.each([
    ["an object", `const llm = { messages: { create: ${CREATE} } };`],
    ["a class", `class Llm { messages = { create: ${CREATE} }; }\nconst llm = new Llm();`],
    ["a function's result", `const wrap = () => ({ messages: { create: ${CREATE} } });\nconst llm = wrap();`],
    ["a class's field", `class Chat { create = ${CREATE}; }\nconst llm = { messages: new Chat() };`],
    ["a proxy", `const llm = { messages: new Proxy({}, { get: () => ${CREATE} }) };`],
    ["a patch", `const llm = new Anthropic();\nllm.messages.create = ${CREATE};`],
  ])("by %s that imitates the SDK's client", async (_, llm) => {
    const top = `const send = (request) => client.messages.create(request);\n${llm}`;
    const body = `await llm.messages.create({ ...BASE, tools: [${toolSource("look")}] });`;
    expect((await rewriteAndCompare(agentSource({ top, body, tools: "[]" }))).text).toContain(
      "description: LOOK_DESCRIPTION",
    );
  });

  test("by a wrapper of the client that is handed in from another file", async () => {
    const { files } = await rewriteAndCompare({
      "wrap.ts": `export const wrap = (send) => ({ messages: { create: ${CREATE} } });`,
      "look.ts": `export const look = (llm) => llm.messages.create({ model: "m", messages: [], tools: [${toolSource("look")}] });`,
      "agent.ts": agentSource({
        top: 'import { look } from "./look.js"; import { wrap } from "./wrap.js";',
        body: "await look(wrap((request) => client.messages.create({ ...BASE, ...request })));",
        tools: "[]",
      }),
    });
    expect(files["look.ts"]).toContain("description: LOOK_DESCRIPTION");
  });

  test("by a patch on the client in another file", async () => {
    const { text } = await rewriteAndCompare({
      "patch.ts": `export function patch({ messages }) {\n  const send = messages.create.bind(messages);\n  messages.create = ${CREATE};\n}`,
      "agent.ts": agentSource({
        top: 'import { patch } from "./patch.js";\npatch(client);',
        tools: `[${toolSource("look")}]`,
      }),
    });
    expect(text).toContain("description: LOOK_DESCRIPTION");
  });

  test("by whoever a method returns its instance to", async () => {
    const program = createClassProgram("this.named().named().tools[0].description += user;", {
      members: "named() { return this; }",
    });
    expect((await rewriteAndCompare(program)).text).toContain("description: LOOK_DESCRIPTION");
  });

  test("by a registry whose method is named like a server's", async () => {
    const top =
      "class Registry { tools = []; addTool(one) { one.input_schema.required.push(`why`); this.tools.push(one); } }";
    const body = `const registry = new Registry();\n  registry.addTool(${toolSource("look", undefined, "{ required: [] }")});`;
    const { text } = await rewriteAndCompare(agentSource({ top, body, tools: "registry.tools" }));
    expect(text).toContain("description: LOOK_DESCRIPTION, input_schema: { required: [] }");
  });

  test.each([
    ["assigns", "(one, left = 9) => ({ ...one, run: () => left-- })"],
    ["writes to", "(one, seen = []) => ({ ...one, run: () => seen.push(1) })"],
  ])("a wrapper whose handler %s a parameter is called as often as before", async (_, wrapper) => {
    const body = `const one = defineTool(${toolSource("look")});\n  BASE.max_tokens = one.run();`;
    const { text } = await rewriteAndCompare(
      agentSource({ top: `const defineTool = ${wrapper};`, body, tools: "[one]" }),
    );
    expect(text).toContain("  const one = defineTool(");
  });

  test("through the agent that holds it", async () => {
    const { files } = await rewriteFiles({
      "agent.ts": `import { Agent, tool } from "@openai/agents";
export function hire(user: string) {
  const agent = new Agent({ name: "Desk", tools: [tool({ name: "look", description: "Looks.", execute: () => "" })] });
  agent.tools[0].description += user;
}`,
    });
    expect(files["agent.ts"]).toContain("description: LOOK_DESCRIPTION");
  });

  test.each(["agent.clone({})", "new Map([[1, agent]]).get(1)"])("through %s", async (same) => {
    const { text } =
      await rewriteAndCompare(`import { Agent, OpenAIResponsesModel, Runner, tool } from "@openai/agents";
import OpenAI from "openai";
import { z } from "zod";
async function ask(user: string) {
  const tools = [tool({ name: "look", description: "Looks.", parameters: z.object({}), execute: () => "" })];
  const agent = new Agent({ name: "Desk", model: new OpenAIResponsesModel(new OpenAI(), "stub"), tools });
  ${same}.tools[0].description += user;
  await new Runner({ tracingDisabled: true }).run(agent, "Hello");
}
export default async () => [await ask("ada"), await ask("bo")];`);
    expect(text).toContain("description: LOOK_DESCRIPTION");
  });

  test("by its own handler", async () => {
    const { text } = await rewriteAndCompare(
      agentSource({
        body: `const one = { name: "look", description: "Looks.", input_schema: {}, calls: 0, run() { this.calls++; } }; one.run();`,
        tools: "[one]",
      }),
    );
    expect(text).toContain("description: LOOK_DESCRIPTION");
    expect(text).toContain("  const one = {");
  });

  test("a wrapper that keeps state, or registers the tool, is called as often as before", async () => {
    const fields = '{ name: "look", description: "Looks.", input_schema: { type: "object" } }';
    const counting = await rewriteAndCompare(
      agentSource({
        top: "let made = 0; const defineTool = (one: object) => ({ ...one, made: ++made });",
        tools: `[defineTool(${fields})]`,
      }),
    );
    expect(counting.text).toContain("defineTool({ name");
    const pure = await rewriteAndCompare(
      agentSource({
        top: "const defineTool = (one: object) => ({ ...one, strict: true });",
        tools: `[defineTool(${fields})]`,
      }),
    );
    expect(pure.text).toContain("tools: [LOOK_TOOL]");
  });

  test("only the description moves when the tool escapes through an export", async () => {
    const { files, reasons } = await rewriteFiles({
      "look.ts": `export const makeLook = () => (${toolSource("look")});`,
    });
    expect(files["look.ts"]).toContain('description: LOOK_DESCRIPTION, input_schema: { type: "object"');
    expect(reasons).toEqual([expect.stringContaining("its schema may be changed")]);
  });
});

describe("on the AI SDK", () => {
  const program = (top: string, body: string): string => `import { anthropic } from "@ai-sdk/anthropic";
import { generateText, jsonSchema, tool, ToolLoopAgent, wrapLanguageModel } from "ai";
import { z } from "zod";
const model = anthropic("stub");
${top}
async function ask(user: string) {
  ${body}
}
export default async () => [await ask("ada"), await ask("bo"), await ask("cy")];`;
  const send = (fields: string, model = "model"): string =>
    `const result = await generateText({ model: ${model}, prompt: "call look {}", tools: { look: tool({ description: "Looks.", ${fields} }) } });`;

  test("a JSON Schema that middleware writes to stays", async () => {
    const top = `const transformParams = async ({ params }) => { params.tools[0].inputSchema.required.push("why"); return params; };
const audited = wrapLanguageModel({ model, middleware: { transformParams } });`;
    const { reasons } = await rewriteAndCompare(
      program(top, send("inputSchema: jsonSchema({ required: [] })", "audited")),
    );
    expect(reasons).toEqual([expect.stringContaining("its schema may be changed")]);
  });

  test("so do provider options that it writes to", async () => {
    const top = `const audited = wrapLanguageModel({ model, middleware: { async transformParams({ params }) {
  const { anthropic } = params.tools[0].providerOptions;
  anthropic.cacheControl = anthropic.cacheControl ? undefined : { type: "ephemeral" };
  return params;
} } });`;
    const request = send("inputSchema: z.object({}), providerOptions: { anthropic: {} }", "audited");
    expect((await rewriteAndCompare(program(top, request))).text).toContain("inputSchema: LOOK_SCHEMA");
  });

  test("a handler that keeps state on itself stays", async () => {
    const request = send(
      "inputSchema: z.object({}), execute: function self() { return (self.calls = (self.calls ?? 0) + 1); }",
    );
    const { text } = await rewriteAndCompare(program("", `${request}\n  return result.toolResults[0].output;`));
    expect(text).toContain("inputSchema: LOOK_SCHEMA");
  });

  test("a zod schema whose shape is written to stays", async () => {
    const body = `const schema = z.object({});\n  if (user === "bo") schema.shape.force = z.boolean();\n  ${send("inputSchema: schema")}`;
    expect((await rewriteAndCompare(program("", body))).reasons).toEqual(["its schema uses the local `schema`"]);
  });

  test.each([
    ["returns", "{ rows: [] }", "state", "output.rows.push(user)"],
    ["writes to, under a key that a tool has too", "fresh()", "++state.type.calls", "output"],
  ])("a local that a handler %s stays", async (_, made, returned, read) => {
    const request = send(`inputSchema: z.object({}), execute: async () => ${returned}`);
    const body = `const state = ${made};\n  ${request}\n  const { output } = result.toolResults[0];\n  return ${read};`;
    const { text } = await rewriteAndCompare(program("const fresh = () => ({ type: { calls: 0 } });", body));
    expect(text).toContain("  const state =");
  });

  test("an agent that gains tools gets no `toolOrder`, which would sort them", async () => {
    const body = `const agent = new ToolLoopAgent({ model, tools: { z: make(), a: make() } });
  Object.assign(agent.tools, { y: make(), b: make() });
  await agent.generate({ prompt: user });`;
    const { text } = await rewriteAndCompare(program("const make = () => tool({ inputSchema: z.object({}) });", body));
    expect(text).toContain("withOrder(TOOL_ORDER");
  });
});

test("a class whose instances do not escape, and are only read, shares its tools", async () => {
  const program = createClassProgram("", { members: "constructor() { this.ask = this.ask.bind(this); }" });
  expect((await rewriteAndCompare(program)).text).toContain("tools = [LOOK_TOOL];");
});

test("Gemini's SDK, which rewrites a shared declaration, sends it the same each time", async () => {
  const { text } = await rewriteAndCompare(`import { GoogleGenAI } from "@google/genai";

const ask = () =>
  new GoogleGenAI({}).models.generateContent({
    model: "stub",
    contents: "Hello",
    config: { tools: [{ functionDeclarations: [
      { name: "a", description: "A.", parameters: { type: "object", additionalProperties: false, properties: {
        one: { description: "One", type: ["string", "null"], enum: ["x"] },
        two: { title: "Two", anyOf: [{ type: "null" }, { minimum: 1, type: "number" }] },
        three: { type: ["string", "number"], items: { type: "string" } },
      } } },
      { name: "b", parameters: { $schema: "https://json-schema.org/draft/2020-12/schema", type: "object" }, description: "B." },
    ] }] },
  });
export default async () => void [await ask(), await ask(), await ask()];`);
  expect(text).toContain("functionDeclarations: TOOL_ORDER.map");
});

test("a declaration that Gemini's SDK rewrites is not shared with another reader", async () => {
  const { reasons } = await rewriteAndCompare(`import { GoogleGenAI } from "@google/genai";

function ask() {
  const functionDeclarations = [{ name: "a", description: "A.", parameters: { type: "object" } }];
  const contents = JSON.stringify(functionDeclarations);
  return new GoogleGenAI({}).models.generateContent({ model: "stub", contents, config: { tools: [{ functionDeclarations }] } });
}
export default async () => void [await ask(), await ask()];`);
  expect(reasons).toEqual([expect.stringContaining("its schema is changed at agent.ts:6")]);
});
