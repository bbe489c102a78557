import { describe, expect, test } from "vitest";
import { z } from "zod";
import { createProject } from "../../../rules/test/support/project.ts";
import type { Files } from "../../../rules/test/support/project.ts";
import { findListsWithSameName, Project, serializeToolList } from "../../src/index.ts";
import type { SerializedTool } from "../../src/index.ts";

const IMPORTS = 'import { tool } from "ai"; import { z } from "zod"; import { Type } from "@sinclair/typebox";\n';

function serializeList(code: string, files: Files = {}): SerializedTool[] {
  const project = new Project(createProject({ "agent.ts": IMPORTS + code, ...files }));
  return serializeToolList(findListsWithSameName(project, "agent.ts#LIST")[0]!);
}

const serializeWithSchema = (schema: string): SerializedTool | undefined =>
  serializeList(`const LIST = { find: tool({ description: "Finds.", inputSchema: ${schema} }) };`)[0];

const PARAMETERS = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const FIND = { sent: { name: "find", description: "Finds.", parameters: PARAMETERS } };
const JSON_SCHEMA = JSON.stringify(PARAMETERS);
const ZOD = "z.object({ city: z.string() })";

describe("every SDK's tool is serialized alike", () => {
  test.each([
    `const LIST = [{ name: "find", description: "Finds.", input_schema: ${JSON_SCHEMA}, cache_control: {} }];`,
    `const LIST = [{ type: "function", function: { name: "find", description: "Finds.", parameters: ${JSON_SCHEMA} } }];`,
    `const LIST = [{ functionDeclarations: [{ name: "find", description: "Finds.", parametersJsonSchema: ${JSON_SCHEMA} }] }];`,
    `const LIST = { find: tool({ description: () => "Finds.", inputSchema: ${ZOD}, execute: () => Date.now() }) };`,
    `const make = (session) => tool({ description: "Finds.", inputSchema: ${ZOD}, execute: () => session }); const LIST = { find: make(load()) };`,
    `const LIST = [{ name: "find", description: "Finds.", parameters: Type.Object({ city: Type.String() }), execute() {} }];`,
    `class FindTool { name = "find"; description = "Finds."; schema = ${ZOD}; } const LIST = [new FindTool()];`,
    `const LIST = ["find"]; server.registerTool("find", { description: "Finds.", inputSchema: { city: z.string() } }, run);`,
    `const LIST = ["find"]; server.tool("find", "Finds.", ${ZOD}.shape, run);`,
    `const LIST = ["find"]; const tools = { find: tool({ description: "Finds.", inputSchema: ${ZOD} }) };`,
  ])("%s", (code) => {
    expect(serializeList(code)).toEqual([FIND]);
  });

  test.each(["defer_loading: true", "providerOptions: { anthropic: { deferLoading: true } }"])("%s", (flag) => {
    const code = `const LIST = { find: tool({ description: "Finds.", inputSchema: ${ZOD}, ${flag} }) };`;
    expect(serializeList(code)).toEqual([{ sent: { ...FIND.sent, defer_loading: true } }]);
  });

  test("a provider's built-in tool is sent as written", () => {
    const builtIn = { type: "web_search_20250305", name: "web_search", max_uses: 5 };
    expect(serializeList(`const LIST = [${JSON.stringify(builtIn)}];`)).toEqual([{ sent: builtIn }]);
  });
});

test("constants, templates and schemas are followed across files", () => {
  const files = {
    "text.ts":
      'import dedent from "dedent"; const VERB = "Find"; export const TEXT = dedent`\n    ${VERB + "s"}.\n  `;',
    "schemas.ts": 'import * as z from "zod"; export const Place = z.object({ city: z.string() });',
    "find.ts": `import { TEXT } from "./text.js"; import { Place } from "./schemas.js"; ${IMPORTS}
      export default tool({ description: TEXT, inputSchema: z.object({ ...Place.shape }) });`,
  };
  expect(serializeList('import find from "./find.js"; const LIST = { find };', files)).toEqual([FIND]);
});

test("a list of names takes the tools that it orders, not others with the same names", () => {
  const files = { "other.ts": 'export const other = { name: "find", description: "Other.", input_schema: {} };' };
  const tools = `const TOOLS = { find: { name: "find", description: "Finds.", input_schema: ${JSON_SCHEMA} } }; const LIST = ["find"];`;
  expect(serializeList(`${tools} LIST.map((name) => TOOLS[name]);`, files)).toEqual([FIND]);
  expect(serializeList(tools, files)).toEqual([{ reason: "several different definitions have that name" }]);
});

describe("a zod schema is read as zod converts it", () => {
  test.each([
    'z.string().min(1, "Too short").max(9).describe("Text").optional()',
    "z.number().gt(0).max(5).multipleOf(0.5).default(1)",
    "z.string().regex(/^a+$/).trim().refine((text) => text.length > 1).transform(Number)",
    'z.array(z.enum(["a", "b"])).min(1).readonly()',
    "z.object({ a: z.boolean() }).nullish()",
    'z.union([z.literal("a"), z.object({})]).meta({ title: "Either" })',
    "z.record(z.string(), z.unknown())",
    "z.strictObject({ a: z.string(), b: z.string() }).extend({ c: z.null(), a: z.number() }).omit({ b: true })",
    'z.object({ a: z.string(), b: z.string(), c: z.string() }).describe("All").pick({ c: true, a: true }).partial({ a: true })',
    'z.discriminatedUnion("kind", [z.object({ kind: z.literal(1) }), z.looseObject({ kind: z.literal(2) })])',
    "z.object({ a: z.string().max(3) }).shape.a.array()",
  ])("%s", (property) => {
    const source = `z.object({ value: ${property} })`;
    const real = new Function("z", `return ${source}`)(z) as z.ZodType;
    const { $schema, ...parameters } = z.toJSONSchema(real, { io: "input" });
    expect(serializeWithSchema(source)).toEqual({ sent: { ...FIND.sent, parameters } });
  });
});

test("TypeBox's options are keywords", () => {
  const source = "Type.Object({ n: Type.Optional(Type.Integer({ minimum: 1 })) }, { additionalProperties: false })";
  const parameters = {
    type: "object",
    properties: { n: { type: "integer", minimum: 1 } },
    additionalProperties: false,
  };
  expect(serializeWithSchema(source)).toEqual({ sent: { ...FIND.sent, parameters } });
});

describe("a value that is not constant is not guessed", () => {
  test.each([
    ["z.object({ id: z.string().default(() => crypto.randomUUID()) })", "is known only at run time"],
    ["z.object({ ...(process.env.A ? { a: z.string() } : {}) })", "depends on a condition"],
    ["z.object({ a: z.enum(await load()) })", "is known only at run time"],
    ["z.object({ a: z.string().describe(process.env.A ? 'x' : 'y') })", "has more than one possible value"],
    ["z.object({ a: z.string().novel() })", "calls novel, whose JSON Schema is not known"],
    ["z.object({ a: z.string().check(z.minLength(1)) })", "calls check, whose JSON Schema is not known"],
  ])("%s", (schema, problem) => {
    expect(serializeWithSchema(schema)).toEqual({ reason: `its schema ${problem} (agent.ts:2)` });
  });

  test("a recursive schema", () => {
    const code = `const Tree = z.object({ children: z.array(z.lazy(() => Tree)) });
      const LIST = { grow: tool({ description: "Grows.", inputSchema: Tree }) };`;
    expect(serializeList(code)).toEqual([{ reason: expect.stringMatching(/^its schema /) }]);
  });

  test("a text that doubles forty times", () => {
    const doublings = Array.from({ length: 40 }, (_, i) => `const d${i + 1} = d${i} + d${i};`).join("");
    const code = `const d0 = "ab"; ${doublings}
      const LIST = [{ name: "echo", description: d40, input_schema: { type: "object" } }];`;
    expect(serializeList(code)).toEqual([{ reason: "its description is too large" }]);
  });

  test("a third party's tool, a run-time tail, and a name with no definition", () => {
    expect(serializeList('import { search } from "package"; const LIST = { search, ...(await load()) };')).toEqual([
      { reason: "its definition is not in the project's source" },
      { reason: "it is known only at run time" },
    ]);
    expect(serializeList('const LIST = ["ghost"];')).toEqual([{ reason: "no definition with that name was found" }]);
  });
});

describe("a recursive function over a schema", () => {
  const serializeThrough = (declaration: string) =>
    serializeList(`${declaration}
      const LIST = [{ name: "find", description: "Finds.", input_schema: rebuild(${JSON_SCHEMA}) }];`);

  test.each([
    `const rebuild = (value) => Array.isArray(value) ? value.map(rebuild) : value && typeof value === "object"
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, rebuild(inner)])) : value;`,
    `function rebuild<T>(value: T): T {
      if (value === null || typeof value !== "object") return value;
      const result: Record<string, unknown> = Array.isArray(value) ? [] : {};
      for (const key in value) if (Object.hasOwn(value, key)) result[key] = rebuild(value[key]);
      return result as T;
    }`,
  ])("is a deep copy if it singles out no key: %#", (declaration) => {
    expect(serializeThrough(declaration)).toEqual([FIND]);
  });

  test("is not a copy if it drops a key", () => {
    const [tool] = serializeThrough(`function rebuild(value) {
      if (typeof value !== "object") return value;
      const result = {};
      for (const key in value) if (key !== "required") result[key] = rebuild(value[key]);
      return result;
    }`);
    expect(tool).toHaveProperty("reason");
  });
});
