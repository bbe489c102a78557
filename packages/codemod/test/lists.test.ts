import { describe, expect, test } from "vitest";
import { agentSource, PRELUDE, rewriteFiles, rewriteAndCompare, toolSource } from "./support.ts";

const [A, B, C] = ["a", "b", "c"].map((name) => toolSource(name)) as [string, string, string];

function parseOrderLists(text: string): Record<string, string[]> {
  const found = text.matchAll(/const (\w*TOOL_ORDER) = (\[[^\]]*?),?\s*\]/g);
  return Object.fromEntries(Array.from(found, ([, name, list]) => [name, JSON.parse(`${list}]`)]));
}

/** A program that sends a record through the AI SDK. */
function aiAgentSource(tools: string, { top = "", options = "" } = {}): string {
  return `import { anthropic } from "@ai-sdk/anthropic";
import { generateText, tool } from "ai";
import { z } from "zod";

const make = (description: string) => tool({ description, inputSchema: z.object({}) });
${top}

export default async () => {
  for (const user of ["ada", "bo"]) {
    await generateText({
      model: anthropic("claude-opus-5"),
      prompt: user,
      tools: ${tools},${options}
    });
  }
};
`;
}

describe("an array gets an order list", () => {
  test.each([
    ["of extracted tools", agentSource({ top: `const x = ${B};\nconst y = ${A};`, tools: "[x, y]" }), ["b", "a"]],
    [
      "of factories' tools",
      agentSource({
        top: "const make = (name: string) => ({ name, description: name, input_schema: {} });",
        tools: '[make("b"), make("a")]',
      }),
      ["b", "a"],
    ],
    ["at the top of the module", agentSource({ top: `export const tools = [${B}, ${A}];` }), ["b", "a"]],
    ["behind a filter", agentSource({ tools: `[${A}, ${B}].filter(({ name }) => user.includes(name))` }), ["a", "b"]],
    [
      "after run-time tools",
      agentSource({ body: "const more = [{ name: user }];", tools: `[...more, ${B}, ${A}]` }),
      ["b", "a"],
    ],
    ["with a choice of tools", agentSource({ tools: `[${A}, ...(user === "bo" ? [${B}] : [${C}])]` }), ["a", "b", "c"]],
    ["with falsy entries", agentSource({ tools: `[user === "bo" && ${B}, ${A}].filter(Boolean)` }), ["b", "a"]],
    [
      "with a marker on a copy",
      agentSource({
        top: `const x = ${A};\nconst y = ${B};`,
        tools: '[x, { ...y, cache_control: { type: "ephemeral" } }]',
      }),
      ["a", "b"],
    ],
    [
      "with integer-like names",
      agentSource({ tools: `[${B}, ${toolSource("7")}, ${toolSource("1")}]` }),
      ["b", "7", "1"],
    ],
    [
      "built by pushes",
      agentSource({ body: `const tools = [];\n  tools.push(${A});\n  if (user === "bo") tools.push(${B}, ${C});` }),
      ["a", "b", "c"],
    ],
  ])("%s", async (_, program, names) => {
    expect(parseOrderLists((await rewriteAndCompare(program)).text)).toEqual({ TOOL_ORDER: names });
  });

  test("in the file that builds it", async () => {
    const { files } = await rewriteAndCompare({
      "a.ts": `export default ${A};`,
      "b.ts": `export const b = ${B};`,
      "tools.ts":
        'import a from "./a.js";\nimport { b } from "./b.js";\n\nexport function getTools() {\n  return [b, a];\n}\n',
      "agent.ts": agentSource({ top: 'import { getTools } from "./tools.js";', tools: "getTools()" }),
    });
    expect(files["tools.ts"]).toContain('const TOOL_ORDER = ["b", "a"] as const;\nconst TOOLS = { b, a };');
  });

  test("for each stretch between markers", async () => {
    const { text } = await rewriteAndCompare(
      agentSource({ tools: `[${A}, ${B}, { cachePoint: {} }, ${C}, ${toolSource("d")}]` }),
    );
    expect(Object.values(parseOrderLists(text))).toEqual([
      ["a", "b"],
      ["c", "d"],
    ]);
  });

  test("which identical lists share, as they do their tools", async () => {
    const send = `await client.messages.create({ ...BASE, tools: [${A}, ${B}] });`;
    const { text } = await rewriteAndCompare(
      `${PRELUDE}async function one() { ${send} }\nasync function two() { ${send} }\nexport default async () => [await one(), await two()];`,
    );
    expect(text.match(/^const \w+/gm)).toEqual(
      ["client", "BASE", "A_TOOL", "B_TOOL", "TOOL_ORDER", "TOOLS"].map((name) => `const ${name}`),
    );
  });
});

describe("a sort whose result is known gives the order", () => {
  const mixed = `[${toolSource("get_b")}, ${toolSource("getA")}, ${toolSource("Zed")}]`;
  test.each([
    [".sort((a, b) => a.name.localeCompare(b.name))", ["get_b", "getA", "Zed"]],
    [".toSorted((a, b) => b.name.localeCompare(a.name))", ["Zed", "getA", "get_b"]],
    [".sort((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0))", ["Zed", "getA", "get_b"]],
    [".sort(({ name: a }, { name: b }) => { if (a > b) return 1; return -1; })", ["Zed", "getA", "get_b"]],
    [".reverse()", ["Zed", "getA", "get_b"]],
  ])("%s", async (sort, names) => {
    const { text } = await rewriteAndCompare(agentSource({ tools: mixed + sort }));
    expect(parseOrderLists(text)).toEqual({ TOOL_ORDER: names });
    expect(text).not.toMatch(/sort|reverse/i);
  });

  test("and takes away a comparator that is no longer used", async () => {
    const top = "const byName = (a: any, b: any) => a.name.localeCompare(b.name);";
    expect((await rewriteAndCompare(agentSource({ top, tools: `[${B}, ${A}].sort(byName)` }))).text).not.toContain(
      "byName",
    );
  });

  test("as the comparator, where the list has other uses", async () => {
    const body = `const tools = [${B}, ${A}];\n  BASE.model = tools[0].name;\n  tools.sort((a, b) => a.name.localeCompare(b.name));`;
    const { text } = await rewriteAndCompare(agentSource({ body }));
    expect(parseOrderLists(text)).toEqual({ TOOL_ORDER: ["a", "b"] });
    expect(text).toContain("TOOL_ORDER.indexOf(a.name) - TOOL_ORDER.indexOf(b.name)");
  });

  test("of several lists together", async () => {
    const top = `const READ = [${C}];\nconst WRITE = [${B}, ${A}];`;
    const { text } = await rewriteAndCompare(
      agentSource({ top, tools: "[...READ, ...WRITE].sort((a, b) => a.name.localeCompare(b.name))" }),
    );
    expect(parseOrderLists(text)).toEqual({ TOOL_ORDER: ["a", "b", "c"] });
  });

  test("also of a record's entries", async () => {
    const sorted = "Object.fromEntries(Object.entries(ALL).sort(([a], [b]) => a.localeCompare(b)))";
    const { text } = await rewriteAndCompare(
      aiAgentSource(sorted, { top: 'const ALL = { b: make("B"), a: make("A") };' }),
    );
    expect(parseOrderLists(text)).toEqual({ TOOL_ORDER: ["a", "b"] });
  });
});

describe("a list stays as it is", () => {
  test.each([
    [
      "with a name twice",
      agentSource({ tools: `[${A}, ${B}, ${toolSource("a", '"Again."')}]` }),
      "two tools called `a`",
    ],
    [
      "with a name that objects inherit",
      agentSource({ tools: `[${A}, ${toolSource("__proto__")}]` }),
      "a property called `__proto__`",
    ],
    ["with a hole", agentSource({ tools: `[${A}, , ${B}]` }), "a hole"],
    ["as a tuple", agentSource({ tools: `[${A}, ${B}] as const` }), "tuple"],
    [
      "with run-time tools in the middle",
      agentSource({ tools: `[${A}, ...[user].map((name) => ({ name })), ${B}]` }),
      "are separated by",
    ],
    [
      "sorted by something else",
      agentSource({ tools: `[${B}, ${A}].sort((a, b) => a.description.length - b.description.length)` }),
      "sort whose result is not known",
    ],
    [
      "sorted by a comparator that ties",
      agentSource({ tools: `[${B}, ${A}].sort((a, b) => (a.name > b.name ? 1 : 0))` }),
      "sort whose result is not known",
    ],
    [
      "sorted with run-time tools",
      agentSource({ tools: `[${C}, ${A}, { name: user }].sort((a, b) => a.name.localeCompare(b.name))` }),
      "sort whose result is not known",
    ],
    [
      "sorted after other code has had it",
      agentSource({
        body: `const tools = [${C}, ${B}];\n  Reflect.apply(Array.prototype.push, tools, [{ name: user }]);\n  tools.sort((a, b) => a.name.localeCompare(b.name));`,
      }),
      "sort whose result is not known",
    ],
    [
      "sorted by names that a wrapper has changed",
      agentSource({
        top: "const defineTool = (one: any) => ({ ...one, name: one.name.toLowerCase() });",
        tools: `[defineTool(${A}), defineTool(${toolSource("B")})].sort((a, b) => (a.name < b.name ? -1 : 1))`,
      }),
      "sort whose result is not known",
    ],
    [
      "sorted by names that are changed later",
      agentSource({
        top: `const a = ${A};\nconst b = ${B};\na.name = "z";`,
        tools: "[b, a].sort((x, y) => x.name.localeCompare(y.name))",
      }),
      "sort whose result is not known",
    ],
    [
      "sorted by a comparator that is replaced",
      agentSource({
        top: "const by = { name: (x, y) => x.name.localeCompare(y.name) };\nby.name = (x, y) => y.name.localeCompare(x.name);",
        tools: `[${A}, ${B}].sort(by.name)`,
      }),
      "sort whose result is not known",
    ],
    [
      "added to on a condition that reads it",
      agentSource({
        body: `const hasRoom = () => tools.length < 2;\n  const tools = [${A}];\n  if (hasRoom()) tools.push(${B});`,
      }),
      "more tools are added to it",
    ],
    [
      "added to further down",
      agentSource({ body: `const tools = [${A}, ${B}];\n  console.assert(user);\n  tools.push(${C});` }),
      "more tools are added to it at agent.ts:12",
    ],
  ])("%s", async (_, program, reason) => {
    const { text, reasons } = await rewriteAndCompare(program);
    expect(parseOrderLists(text)).toEqual({});
    expect(reasons).toContainEqual(expect.stringContaining(reason));
  });

  test("silently, with one tool, or with an order already", async () => {
    for (const program of [
      agentSource({ top: `const x = ${A};`, tools: "[x]" }),
      aiAgentSource('{ b: make("B"), a: make("A") }', { options: ' toolOrder: ["a"],' }),
    ]) {
      expect(await rewriteAndCompare(program)).toMatchObject({ text: program, reasons: [] });
    }
  });
});

describe("a record", () => {
  const record = '{ b: make("B"), a: make("A") }';

  test("takes `toolOrder` on AI SDK 7, conditional tools included", async () => {
    const { text } = await rewriteAndCompare(
      aiAgentSource('{ c: make("C"), ...(user === "bo" && { b: make("B") }), a: make("A") }'),
    );
    expect(parseOrderLists(text)).toEqual({ TOOL_ORDER: ["c", "b", "a"] });
    expect(text).toContain("toolOrder: TOOL_ORDER,");
  });

  test.each([
    [
      "tools are added to it",
      aiAgentSource("all", { top: `const all = ${record};\nfor (const name of ["z", "y"]) all[name] = make(name);` }),
    ],
    [
      "a spread may bring other tools",
      aiAgentSource(record, { options: " ...(user === 'bo' ? { tools: { z: make('Z'), y: make('Y') } } : {})," }),
    ],
    [
      "a spread object is given other tools",
      aiAgentSource(record, {
        top: "const more = {};\nmore.tools = { z: make('Z'), y: make('Y') };",
        options: " ...more,",
      }),
    ],
    [
      "a computed key is changed",
      aiAgentSource('{ [NAMES.c]: make("C"), b: make("B"), a: make("A") }', {
        top: 'const NAMES = { c: "c" };\nNAMES.c = "z";',
      }),
    ],
    [
      "a run-time tool may take a name over",
      aiAgentSource('{ b: make("B"), a: make("A"), ...Object.fromEntries([["z", make("Z")], ["b", make(user)]]) }'),
    ],
  ])("does not, as it sorts the tools that it omits, where %s", async (_, program) => {
    const { text } = await rewriteAndCompare(program);
    expect(text).toMatch(/withOrder\(\w*TOOL_ORDER, \{/);
    expect(text).not.toContain("toolOrder");
  });

  test("is rebuilt in order on AI SDK 6 and in Mastra, which ignore `toolOrder`", async () => {
    const mastra = `import { Agent } from "@mastra/core/agent";\nimport { a, b } from "./tools.js";\nexport const agent = new Agent({ name: "x", tools: { b, a } });`;
    const manifest = '{ "dependencies": { "ai": "^6.0.0" } }';
    const { files } = await rewriteFiles(
      { "package.json": manifest, "six.ts": aiAgentSource(record), "mastra.ts": mastra },
      { installed: false },
    );
    expect(files["six.ts"]).toContain(`tools: withOrder(TOOL_ORDER, ${record}),`);
    expect(files["mastra.ts"]).toContain("tools: withOrder(TOOL_ORDER, { b, a })");
  });
});

describe("a `null` or `undefined` entry keeps its index", () => {
  const list = `[user === "bo" ? ${A} : null, ${B}, ...(user === "cy" ? [${C}] : [])]`;
  test.each([
    ["before a slice", agentSource({ tools: `${list}.slice(1)` })],
    ["before a filter by index", agentSource({ tools: `${list}.filter((one, index) => one && index > 0)` })],
    [
      "where a factory returns it",
      agentSource({
        top: `function refund(user) { if (user !== "bo") return; return ${A}; }`,
        body: `const slots = [refund(user), ${B}, ...(user === "cy" ? [${C}] : [])];\n  BASE.max_tokens = slots.length;`,
        tools: "slots.filter(Boolean)",
      }),
    ],
  ])("%s", async (_, program) => {
    expect(parseOrderLists((await rewriteAndCompare(program)).text)).toEqual({ TOOL_ORDER: ["a", "b", "c"] });
  });
});

test("a push that an exception can skip is not folded into a list that outlives the exception", async () => {
  const { reasons } = await rewriteAndCompare(
    agentSource({
      top: 'const isAllowed = (user) => { if (user === "bo") throw new Error(); return true; };',
      body: `try {\n    var tools = [${A}, ${B}];\n    if (isAllowed(user)) tools.push(${C});\n  } catch {}`,
    }),
  );
  expect(reasons).toContainEqual(expect.stringContaining("more tools are added to it"));
});

test.each([
  ["`let` and `var`", `let x = ${A};\n  var y = ${B};\n  const tools = [x, y];`],
  ["several declarators", `const x = ${A}, y = ${B};\n  const tools = [x, y];`],
  [
    "a `case` clause",
    `let tools;\n  switch (1) {\n    case 1:\n      const x = ${A};\n      const y = ${B};\n      tools = [x, y];\n  }`,
  ],
])("a module-level record does not name locals that are declared with %s", async (_, body) => {
  const { text } = await rewriteAndCompare(agentSource({ body }), "agent.ts");
  expect(text).toContain("inOrder(TOOL_ORDER, { a: x, b: y })");
});

test("a sort of an exported array stays, since an importer can add to the array", async () => {
  const { reasons } = await rewriteAndCompare(
    agentSource({
      top: `export const ALL = [${B}, ${A}];`,
      tools: "ALL.toSorted((a, b) => a.name.localeCompare(b.name))",
    }),
  );
  expect(reasons).toEqual([expect.stringContaining("sort whose result is not known")]);
});
