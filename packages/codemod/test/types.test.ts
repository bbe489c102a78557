import compilerManifest from "@typescript/native/package.json" with { type: "json" };
import { expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { migrateFiles, toolSource } from "./support.ts";

const TSCONFIG = {
  "tsconfig.json": '{ "compilerOptions": { "strict": true, "module": "nodenext", "lib": ["es2022"] } }',
};
const CLIENT = `export interface Spec { name: string; description: string; input_schema: { type: "object"; properties: object } }
export function send(request: { model: string; messages: string[]; tools: Spec[] }) { return JSON.stringify(request); }
`;
const ask = (tools: string): string =>
  `export function ask() {\n  return send({ model: "m", messages: [], tools: ${tools} });\n}\n`;
const IMPORT = 'import { send } from "./client.js";\n';
const run = (files: Record<string, string>) =>
  migrateFiles({ ...TSCONFIG, "client.ts": CLIENT, ...files }, { installed: false });

test("a constant gets the type that its surroundings gave it, imported if need be", async () => {
  const { text, caveat } = (await run({ "agent.ts": IMPORT + ask(`[${toolSource("a")}]`) }))["agent.ts"]!;
  expect(text).toContain('import { send, type Spec } from "./client.js";');
  expect(text).toContain("} satisfies Spec;");
  expect(caveat).toBeUndefined();
});

test("a schema gets the type of its field", async () => {
  const text = `import type { Spec } from "./client.js";\nconst tools: Spec[] = [];\nexport function add() {\n  const one: Spec = ${toolSource("a")};\n  one.name = "b";\n  tools.push(one);\n}\n`;
  expect((await run({ "agent.ts": text }))["agent.ts"]!.text).toContain('} satisfies Spec["input_schema"];');
});

test("before TypeScript 5 it is annotated, as `satisfies` may not exist", async () => {
  const files = {
    "package.json": '{ "devDependencies": { "typescript": "~4.7.0" } }',
    "agent.ts": IMPORT + ask(`[${toolSource("a")}]`),
  };
  expect((await run(files))["agent.ts"]!.text).toContain("const A_TOOL: Spec = {");
});

test("errors that the file already has do not stop it", async () => {
  const { moved } = (await run({ "agent.ts": `${IMPORT}const wrong: number = "";\n${ask(`[${toolSource("a")}]`)}` }))[
    "agent.ts"
  ]!;
  expect(moved).toHaveLength(1);
});

test("a list that must be a tuple keeps its form, and its tools still move", async () => {
  const text = `import type { Spec } from "./client.js";\nfunction pair(tools: [Spec, Spec]) { return JSON.stringify(tools); }\nexport const ask = () => pair([${toolSource("a")}, ${toolSource("b")}]);\n`;
  const migration = (await run({ "agent.ts": text }))["agent.ts"]!;
  expect(migration.text).toContain("pair([A_TOOL, B_TOOL])");
  expect(migration.left).toEqual([
    expect.objectContaining({ kind: "list", line: 3, reason: expect.stringContaining("type error (TS2345") }),
  ]);
});

test("a file is left alone if every way gains an error", async () => {
  const text = `export function ask() {\n  // @ts-expect-error\n  JSON.stringify(${toolSource("a", '"Does a."', '{ type: "object", size: "x" as number }')});\n}\n`;
  const migration = (await run({ "agent.ts": text }))["agent.ts"]!;
  expect(migration.text).toBe(text);
  expect(migration.left).toEqual([
    expect.objectContaining({ tool: "a", reason: expect.stringContaining("would add a type error") }),
  ]);
});

test("an error that an importer would gain counts too, be it a test behind a barrel", async () => {
  const text = `export const tools = [${toolSource("a")}, ${toolSource("b")}] satisfies unknown[] | [];\n`;
  const files = { "tools.ts": text, "index.ts": 'export * from "./tools.js";' };
  expect((await run(files))["tools.ts"]!.ordered).toHaveLength(1);
  const uses = 'import { tools } from "./index.js";\nexport const pair: [object, object] = tools;';
  const { ordered, left } = (await run({ ...files, "tools.test.ts": uses }))["tools.ts"]!;
  expect(ordered).toEqual([]);
  expect(left).toEqual([
    expect.objectContaining({ kind: "list", reason: expect.stringContaining("(in tools.test.ts)") }),
  ]);
});

const PAIR = `[${toolSource("a")}, ${toolSource("b")}] satisfies unknown[] | []`;

test.each([
  ["a function's result", `export const make = () => ({ tools: ${PAIR} });`, "kit.make().tools"],
  ["a default export", `const tools = ${PAIR};\nexport default { tools };`, "kit.default.tools"],
  ["a class's field", `class Kit { tools = ${PAIR}; }\nexport const one = new Kit();`, "kit.one.tools"],
  ["a namespace", `export namespace Kit { export const tools = ${PAIR}; }`, "kit.Kit.tools"],
  ["a type alone", `const tools = ${PAIR};\nexport interface Kit { tools: typeof tools }`, "({} as kit.Kit).tools"],
])("an importer's error counts where the type reaches it through %s", async (_, text, use) => {
  expect((await run({ "tools.ts": text }))["tools.ts"]!.ordered).toHaveLength(1);
  const uses = `import * as kit from "./tools.js";\nexport const pair: [object, object] = ${use};`;
  expect((await run({ "tools.ts": text, "uses.test.ts": uses }))["tools.ts"]!.ordered).toEqual([]);
});

test("JavaScript that is checked gets its types in JSDoc", async () => {
  const tsconfig = '{ "compilerOptions": { "strict": true, "allowJs": true, "checkJs": true, "module": "nodenext" } }';
  const files = {
    "tsconfig.json": tsconfig,
    "agent.js": IMPORT + ask(`[${toolSource("a")}, ${toolSource("b", "`At ${Date.now()}`")}]`),
  };
  const { text, ordered } = (await run(files))["agent.js"]!;
  expect(text).toContain('/** @satisfies {import("./client.js").Spec} */\nconst A_TOOL = {');
  expect(text).toContain('const TOOL_ORDER = /** @type {const} */ (["a", "b"]);');
  expect(ordered).toHaveLength(1);
});

test("it says what it could not check", async () => {
  const sdk = `import Anthropic from "@anthropic-ai/sdk";\nexport const ask = () => new Anthropic().messages.create({ tools: [${toolSource("a")}, ${toolSource("b")}].slice(1) });\n`;
  const results = await migrateFiles(
    { "client.ts": CLIENT, "client-agent.ts": IMPORT + ask(`[${toolSource("a")}]`), "sdk.ts": sdk },
    { installed: false },
  );
  expect(results["sdk.ts"]).toMatchObject({
    text: expect.stringContaining("TOOL_ORDER"),
    caveat: "the types of @anthropic-ai/sdk are not installed",
  });
  expect(results["client-agent.ts"]).toMatchObject({
    text: expect.stringContaining("satisfies Spec"),
    caveat: expect.stringContaining("no tsconfig.json"),
  });
});

test("a tsconfig with comments and a missing `extends` is used as far as it goes", async () => {
  const tsconfig = '{ // Ours.\n "extends": "./gone.json", "compilerOptions": { "module": "nodenext", }, }';
  expect(
    (await run({ "tsconfig.json": tsconfig, "agent.ts": IMPORT + ask(`[${toolSource("a")}]`) }))["agent.ts"]!.text,
  ).toContain("satisfies Spec");
});

test("types are followed through barrels, aliases and inferred results", async () => {
  const { left } = (
    await run({
      "index.ts": 'export * from "./unrelated.js";\nexport * from "./api.js";',
      "unrelated.ts": "export const other = 1;",
      "api.ts": 'import { make as build } from "./make.js";\nconst pair = build();\nexport { pair };',
      "make.ts": 'import * as tuples from "./tuples.js";\nexport function make() {\n  return tuples.pair;\n}',
      "tuples.ts": "export const pair = (tools: [object, object]) => tools.length;",
      "agent.ts": `import { pair } from "./index.js";\nexport const ask = () => pair([${toolSource("a")}, ${toolSource("b")}]);`,
    })
  )["agent.ts"]!;
  expect(left).toContainEqual(expect.objectContaining({ kind: "list", reason: expect.stringContaining("TS2345") }));
});

test("a schema that a condition narrows is not taken to be safe without a check", async () => {
  const text = `import { z } from "zod";
const LIMIT = Date.now() > 0 ? 5 : false;
export function add(server: { registerTool(...all: unknown[]): void }) {
  if (LIMIT) server.registerTool("a", { inputSchema: z.object({ size: z.number().max(LIMIT) }) }, () => server);
}
`;
  const migration = (await migrateFiles({ ...TSCONFIG, "agent.ts": text }))["agent.ts"]!;
  expect(migration).toMatchObject({ text, left: [{ reason: expect.stringContaining("type error (TS2345") }] });
});

test.each([
  ["es2022", { caveat: undefined, ordered: [{ tools: ["save", "look"] }] }],
  ["es2018", { left: [{ reason: expect.stringContaining("fromEntries") }] }],
])("a record of tools that have their own types is compiled only if `lib` may fall short: %s", async (lib, outcome) => {
  const files = {
    "tsconfig.json": JSON.stringify({ compilerOptions: { module: "nodenext", lib: [lib] } }, undefined, 2),
    "tools.ts": "export const look = {};\nexport const save = (user: string) => ({ user });\n",
    "agent.ts": `import { streamText } from "ai";
import { look, save } from "./tools.js";
export const ask = (user: string) => streamText({ model: "m", prompt: user, tools: { save: save(user), look } });\n`,
  };
  expect((await run(files))["agent.ts"]).toMatchObject(outcome);
});

test("imports resolve under `baseUrl` and Node 10 resolution, which the compiler no longer has", async () => {
  const compilerOptions = {
    strict: true,
    module: "commonjs",
    moduleResolution: "node",
    baseUrl: "src",
    paths: { "@/*": ["./*"] },
  };
  const results = await run({
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "src/pair.ts": "export const pair = (tools: [object, object]) => tools.length;",
    ...Object.fromEntries(
      ["pair", "@/pair"].map((specifier, index) => [
        `src/agent${index}.ts`,
        `import { pair } from "${specifier}";\nexport const ask = () => pair([${toolSource("a")}, ${toolSource("b")}]);`,
      ]),
    ),
  });
  for (const name of ["src/agent0.ts", "src/agent1.ts"]) {
    expect(results[name]!.left).toContainEqual(expect.objectContaining({ reason: expect.stringContaining("TS2345") }));
  }
});

test("the compiler's executables have the version of its bundled client", () => {
  expect(manifest.optionalDependencies).toEqual(compilerManifest.optionalDependencies);
});
