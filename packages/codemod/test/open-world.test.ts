import { describe, expect, test } from "vitest";
import { agentSource, PRELUDE, rewriteAndCompare, rewriteFiles, toolSource } from "./support.ts";

describe("a value stays unfrozen if its writer is in", () => {
  const write = (specifier: string): string =>
    `import { settings } from "${specifier}";\nexport const select = (user) => { settings.who = user; };`;

  test.each([
    ["a Svelte component", "Picker.svelte", `<script module>${write("./settings.js")}</script>`, {}],
    ["a Vue component", "Picker.vue", `<script>${write("./settings.js")}</script>`, {}],
    ["a file that git ignores", "generated/picker.js", write("../settings.js"), { ".gitignore": "generated/\n" }],
    ["a route under test/", "app/test/route.js", write("../../settings.js"), {}],
    ["a file that imports it by a bundler's alias", "picker.js", write("~/settings.js"), {}],
    [
      "a sibling package",
      "sibling/picker.js",
      write("../settings.js"),
      { "sibling/package.json": '{ "name": "sibling" }' },
    ],
  ])("%s", async (_, writer, text, otherFiles) => {
    const { reasons } = await rewriteAndCompare({
      ...otherFiles,
      [writer]: text,
      "settings.js": 'export const settings = { who: "" };',
      "agent.ts": agentSource({
        top: `import { settings } from "./settings.js";\nimport { select } from "./${writer}";`,
        body: "select(user);",
        tools: `[${toolSource("look", "`For ${settings.who}`")}]`,
      }),
    });
    expect(reasons).toEqual([expect.stringMatching(/^its description reads `settings`, which is (exported|changed)/)]);
  });
});

describe("a description that reads an export", () => {
  const rewriteReader = (declaration: string, read: string) =>
    rewriteAndCompare(
      agentSource({ top: `export ${declaration}`, tools: `[${toolSource("look", `\`Up to \${${read}}\``)}]` }),
    );

  test.each([
    ["const LIMITS = { rows: 5 } as const;", "LIMITS.rows"],
    ["const LIMITS = Object.freeze({ page: { rows: 5 } });", "LIMITS.page.rows"],
    ["class Limits { static ROWS = 5; }", "Limits.ROWS"],
    ["const limits = { getRows: () => 5 };", "limits.getRows()"],
    ["const getLimits = () => LIMITS;\nconst LIMITS = { rows: 5 };", "LIMITS.rows"],
  ])("stays if an importer could change it: %s", async (declaration, read) => {
    expect((await rewriteReader(declaration, read)).text).not.toMatch(/LOOK_(TOOL|DESCRIPTION)/);
  });

  test.each([
    ["const ROWS = 5;", "ROWS"],
    ["const LIMITS = Object.freeze({ page: Object.freeze({ rows: 5 }) });", "LIMITS.page.rows"],
    ["function getRows() { return 5; }", "getRows()"],
  ])("moves if none could: %s", async (declaration, read) => {
    expect((await rewriteReader(declaration, read)).text).toContain("tools: [LOOK_TOOL]");
  });
});

test("a value stays unfrozen if `eval` can assign to it", async () => {
  const program = agentSource({
    top: 'let who = "";',
    body: 'eval("who = user");',
    tools: `[${toolSource("look", "`For ${who}`")}]`,
  });
  expect((await rewriteAndCompare(program)).text).toBe(program);
});

test("a description moves without a schema that reads an exported array", async () => {
  const schema = '{ type: "object", required: [...FIELDS] }';
  const { text, reasons } = await rewriteAndCompare(
    agentSource({ top: 'export const FIELDS = ["id"];', tools: `[${toolSource("look", undefined, schema)}]` }),
  );
  expect(text).toContain(`description: LOOK_DESCRIPTION, input_schema: ${schema}`);
  expect(reasons).toEqual([
    "its schema reads `FIELDS`, which is exported and not frozen, so any importer can change it",
  ]);
});

describe("a constant is initialized before a function can run that is", () => {
  const ASK = `function ask() {\n  return client.messages.create({ ...BASE, tools: [${toolSource("a")}, ${toolSource("b")}] });\n}`;
  const BOT = "export const bot = {};\nexport const start = () => bot.onMessage();";

  test.each([
    ["stored on an import", 'import { bot, start } from "./bot.js";\nbot.onMessage = ask;\nconst early = start();'],
    [
      "stored by a setter that calls it",
      "let early;\nconst bot = { set onMessage(run) { early = run(); } };\nbot.onMessage = ask;",
    ],
    [
      "stored through an alias",
      "const bot = {};\nconst same = bot;\nsame.onMessage = ask;\nconst early = bot.onMessage();",
    ],
    [
      "called by a static block",
      "let early;\nclass Bot { static run() { return ask(); } static { early = this.run(); } }",
    ],
  ])("%s", async (_, top) => {
    const { text } = await rewriteAndCompare({
      "bot.js": BOT,
      "agent.ts": `${PRELUDE}${top}\n${ASK}\nexport default () => early;`,
    });
    expect(text).toContain("TOOL_ORDER.map");
  });

  const LIST = `export function list() {\n  return JSON.stringify(${toolSource("look")});\n}`;
  test.each([
    [
      "a component",
      "./Early.svelte",
      "Early.svelte",
      '<script>import { list } from "./agent.js";\nexport const early = list();</script>',
    ],
    ["a bundler's alias", "~/early.js", "early.js", 'import { list } from "./agent.js";\nexport const early = list();'],
    [
      "a table of callbacks",
      "./early.js",
      "early.js",
      'import * as all from "./agent.js";\nconst table = {};\ntable.all = all;\nexport const early = table.all.list();',
    ],
  ])("in an import cycle through %s", async (_, specifier, name, text) => {
    const { reasons } = await rewriteAndCompare({
      [name]: text,
      "agent.ts": `${PRELUDE}import { early } from "${specifier}";\n${LIST}\nexport default () => client.messages.create({ ...BASE, system: early });`,
    });
    expect(reasons).toEqual([expect.stringContaining("can run before its module has loaded")]);
  });

  test("but an import in a comment or a string, or of a type, makes no cycle", async () => {
    const top =
      '// Adapted from "./gone.js".\nimport type { Gone } from "./gone.js";\nexport const sample = `import "./gone.js"`;';
    expect((await rewriteFiles({ "agent.ts": `${top}\n${LIST}` })).files["agent.ts"]).toContain(
      "JSON.stringify(LOOK_TOOL)",
    );
  });
});

test.each([
  ["with no import or export", ""],
  ["that exports only under CommonJS", 'if (typeof module !== "undefined") module.exports = { ask };'],
])("a script %s gets no constants, which would be global", async (_, footer) => {
  const text = `function ask() {\n  return JSON.stringify({ model: "m", messages: [], tools: [${toolSource("a")}, ${toolSource("b")}] });\n}\n${footer}`;
  const { files, reasons } = await rewriteFiles({ "chat.js": text, "chat.mjs": text });
  expect(files["chat.js"]).toBe(text);
  expect(reasons).toContainEqual(expect.stringContaining("would be global"));
  expect(files["chat.mjs"]).toContain("const TOOL_ORDER");
});

describe("code that cannot be read", () => {
  const EXTEND = 'const extend = new Function("tool", "key", "tool.input_schema.properties[key] = {}; return tool");';

  test("may write to a constant that is `as const`", async () => {
    const { reasons } = await rewriteAndCompare(
      agentSource({
        top: 'const CITIES = ["Leeds"] as const;\nconst add = new Function("list", "city", "list.push(city)");',
        body: "add(CITIES, user);",
        tools: `[${toolSource("look", '`In ${CITIES.join(", ")}.`')}]`,
      }),
    );
    expect(reasons).toEqual([expect.stringContaining("reads `CITIES`, which may be changed")]);
  });

  test("gets a tool that is made once as a constant, which identical definitions do not share", async () => {
    const { text } = await rewriteAndCompare(
      agentSource({
        top: `${EXTEND}\nconst first = extend(${toolSource("look")}, "a");\nconst second = extend(${toolSource("look")}, "b");`,
        tools: `user === "ada" ? [first] : user === "bo" ? [second] : [${toolSource("look")}]`,
      }),
    );
    expect(text).toContain('extend(LOOK_TOOL, "a")');
    expect(text.match(/^const \w+ = \{\s+name: "look"/gm)).toHaveLength(3);
  });

  test("gets a new schema on each round of a loop at the top of a module", async () => {
    const { reasons } = await rewriteAndCompare(
      agentSource({
        top: `${EXTEND}\nconst tools = [];\nfor (const key of "ab") tools.push(extend(${toolSource("look")}, key));`,
      }),
    );
    expect(reasons).toEqual([expect.stringContaining("may be changed by code that it reaches")]);
  });
});
