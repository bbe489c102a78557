import { describe, expect, test } from "vitest";
import { agentSource, rewriteAndCompare, toolSource } from "./support.ts";

const LOOK = toolSource("look");
const createDescriptionProgram = (description: string, top: string, body: string): string =>
  agentSource({ top, body, tools: `[${toolSource("look", description)}]` });

describe("a factory's tool is not shared with a caller that writes to it", () => {
  const FACTORY = `function make() { return ${LOOK}; }\nconst names = () => [make().name];\n`;
  const DESK = `export class Desk { list() { return [${LOOK}]; } count() { return this.list().length; } }\n`;
  const FILES = {
    "look.ts": `${FACTORY}export { make };\nexport default make;`,
    "star.ts": 'export * from "./look.js";',
    "nested.ts": 'export * as looks from "./look.js";',
    "index.ts": 'export { default } from "./look.js";',
  };
  const caller = (top: string, made: string): string =>
    agentSource({ top, body: `const one = ${made};\n  one.description += user;`, tools: "[one]" });

  test.each([
    ["a namespace's values", 'import * as all from "./look.js";', "Object.values(all)[0]()"],
    ["a computed key", 'import * as all from "./look.js";', 'all["MAKE".toLowerCase()]()'],
    ["a destructured namespace", 'import * as all from "./look.js"; const { make } = all;', "make()"],
    ["a barrel's values", 'import * as all from "./star.js";', "Object.values(all)[0]()"],
    ["a namespace that a barrel exports", 'import { looks } from "./nested.js";', "looks.make()"],
    ["a barrel's default export", 'import build from "./index.js";', "build()"],
    ["an import with a comment in it", 'import { make /* => { name } */ } from "./look.js";', "make()"],
    ["a dynamic import", "", 'await import("./look.js").then((all) => all.make())'],
    ["an import whose path is computed", 'const names = ["look"];', "(await import(`./${names[0]}.js`)).make()"],
    ["a `require` of any path", "const load = (path) => require(path);", 'load("./look.js").make()'],
  ])("through %s", async (_, top, made) => {
    const { files } = await rewriteAndCompare({ ...FILES, "agent.ts": caller(top, made) });
    expect(files["look.ts"]).toContain("description: LOOK_DESCRIPTION");
  });

  test.each([
    ["a required module's values", "module.exports = { make };", "Object.values(all)[0]()"],
    ["the file's own `exports`", "exports.make = make;\nexports.again = () => exports.make();", "all.again()"],
  ])("through %s", async (_, exports, made) => {
    const { files } = await rewriteAndCompare({
      "look.js": FACTORY + exports,
      "agent.ts": caller('const all = require("./look.js");', made),
    });
    expect(files["look.js"]).toContain("description: LOOK_DESCRIPTION");
  });

  test.each([
    ["an exported instance", "export const desk = new Desk();", 'import { desk } from "./desk.js";', "desk.list()[0]"],
    [
      "a function's instance",
      "export const hire = () => new Desk();",
      'import { hire } from "./desk.js";',
      "hire().list()[0]",
    ],
    [
      "an instance that another file is handed",
      "",
      'import { Desk } from "./desk.js"; import { first } from "./first.js";',
      "first(new Desk())",
    ],
  ])("through %s", async (_, more, top, made) => {
    const { files } = await rewriteAndCompare({
      "desk.ts": DESK + more,
      "first.ts": "export const first = (source) => source.list()[0];",
      "agent.ts": caller(top, made),
    });
    expect(files["desk.ts"]).toContain("description: LOOK_DESCRIPTION");
  });

  test("through a subclass of a subclass", async () => {
    const { files } = await rewriteAndCompare({
      "desk.ts": DESK,
      "front.ts": 'import { Desk } from "./desk.js";\nexport class Front extends Desk {}',
      "agent.ts": caller(
        'import { Front } from "./front.js";\nclass Mine extends Front { first() { return super.list()[0]; } }',
        "new Mine().first()",
      ),
    });
    expect(files["desk.ts"]).toContain("description: LOOK_DESCRIPTION");
  });

  test("nor with the unknown importers of a factory whose known callers only read", async () => {
    const top = 'import { make } from "./look.js";';
    const { files } = await rewriteAndCompare({ ...FILES, "agent.ts": agentSource({ top, tools: "[make()]" }) });
    expect(files["look.ts"]).toContain("description: LOOK_DESCRIPTION");
  });
});

describe("a definition that reads another module's state stays", () => {
  const REQUIRED = 'const state = require("./state.js");';
  const NOTE = 'import { seen } from "./state.js";\nexport const note = (user) => seen.push(user);';

  test.each([
    [
      "a default export",
      'export default { who: "" };',
      'import state from "./state.js";',
      "state.who",
      "state.who = user;",
    ],
    [
      "a list in a namespace",
      "export const seen = [];",
      'import * as state from "./state.js";',
      "state.seen.join()",
      "for (const list of Object.values(state)) list.push(user);",
    ],
    [
      "an export that its module assigns",
      'exports.who = "";\nexports.set = (who) => { exports.who = who; };',
      REQUIRED,
      "state.who",
      "state.set(user);",
    ],
    [
      "an export that a method assigns",
      'module.exports = { who: "", set(who) { this.who = who; } };',
      REQUIRED,
      "state.who",
      "state.set(user);",
    ],
    [
      "an export that its importer assigns",
      'module.exports = { who: "" };',
      REQUIRED,
      "state.who",
      "state.who = user;",
    ],
    [
      "exports that are merged into",
      'exports.who = "";',
      REQUIRED,
      "state.who",
      "Object.assign(state, { who: user });",
    ],
    ["a function that is replaced", 'exports.who = () => "";', REQUIRED, "state.who()", "state.who = () => user;"],
    ["an exported list", "exports.seen = [];", REQUIRED, "state.seen.join()", "state.seen.push(user);"],
    [
      "a part that is imported by name",
      "const all = { seen: [] };\nmodule.exports = all;",
      `${REQUIRED} import { note } from "./note.js";`,
      "state.seen.join()",
      "note(user);",
    ],
  ])("%s", async (_, state, top, read, write) => {
    const program = createDescriptionProgram(`\`For \${${read}}\``, top, write);
    const { text, reasons } = await rewriteAndCompare({
      "state.js": state,
      ...(top.includes("note") && { "note.ts": NOTE }),
      "agent.ts": program,
    });
    expect(text).not.toMatch(/LOOK_(TOOL|DESCRIPTION)/);
    expect(reasons).toEqual([expect.stringMatching(/^its description (reads|calls) /)]);
  });

  test.each([
    'exports.who = "all";',
    'module.exports = { who: "all" };',
    'const who = "all";\nmodule.exports = { who };',
  ])("unless it is copied once: %s", async (state) => {
    const { text } = await rewriteAndCompare({
      "state.js": state,
      "agent.ts": createDescriptionProgram("`For ${who}`", 'const { who } = require("./state.js");', ""),
    });
    expect(text).toContain("tools: [LOOK_TOOL]");
  });
});

test.each([
  ["a call through `exports`", "exports.list = list;\nexports.count = exports.list().length;"],
  ["a top-level return", "module.exports = { list };\nif (!process.env.NO_SUCH_FLAG) return;"],
])("in CommonJS, constants go above %s", async (_, top) => {
  const { files } = await rewriteAndCompare({
    "list.cjs": `${top}\nfunction list() { return [${toolSource("a")}, ${toolSource("b")}]; }`,
    "agent.ts": agentSource({ top: 'const { list } = require("./list.cjs");', tools: "list()" }),
  });
  expect(files["list.cjs"]).toMatch(/const TOOL_ORDER[^]*(exports\.count|return;)/);
});

test("in CommonJS, constants go above a computed `require` of a module that calls back", async () => {
  const { files } = await rewriteAndCompare({
    "list.js": `module.exports = { list };\nfor (const name of ["early"]) require("./" + name + ".js");\nfunction list() { return [${toolSource("a")}, ${toolSource("b")}]; }`,
    "early.js": 'exports.count = require("./list.js").list().length;',
    "agent.ts": agentSource({ top: 'const { list } = require("./list.js");', tools: "list()" }),
  });
  expect(files["list.js"]).toMatch(/const TOOL_ORDER[^]*for \(const name/);
});
