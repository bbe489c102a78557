import { describe, expect, test } from "vitest";
import { agentSource, createZodProgram, PRELUDE, rewriteFiles, rewriteAndCompare, toolSource } from "./support.ts";

const createDescriptionProgram = (description: string, top = "", body = ""): string =>
  agentSource({ top, body, tools: `[${toolSource("look", description)}]` });
const createSchemaProgram = (schema: string, top = "", body = ""): string =>
  agentSource({ top, body, tools: `[${toolSource("look", undefined, schema)}]` });

describe("a definition that can differ between calls stays", () => {
  test.each([
    ["a parameter", createDescriptionProgram("`For ${user}`"), "uses the local `user`"],
    ["the clock", createDescriptionProgram("`At ${Date.now()}`"), "calls `Date.now`"],
    ["a new date", createDescriptionProgram("`On ${new Date().toISOString()}`"), "calls `new Date().toISOString`"],
    [
      "the environment",
      createDescriptionProgram("`In ${process.env.WHO}`", "", "process.env.WHO = user;"),
      "reads `process.env.WHO`",
    ],
    [
      "a module's let",
      createDescriptionProgram("`Turn ${turn}`", "let turn = 0;", "turn++;"),
      "reads `turn`, which may change",
    ],
    [
      "a destructuring assignment",
      createDescriptionProgram("`For ${who}`", 'let who = "";', "[who] = [user];"),
      "reads `who`",
    ],
    [
      "a constant's property",
      createDescriptionProgram("`For ${state.who}`", 'const state = { who: "" };', "state.who = user;"),
      "`state`, which is changed at agent.ts:10",
    ],
    [
      "a write through an alias",
      createDescriptionProgram(
        "`For ${state.a.who}`",
        'const state = { a: { who: "" } };',
        "const { a } = state; a.who = user;",
      ),
      "is changed at",
    ],
    [
      "a growing list",
      createSchemaProgram('{ type: "object", required: [...seen] }', "const seen: string[] = [];", "seen.push(user);"),
      "`seen`, which is changed",
    ],
    [
      "a list inside a constant",
      createDescriptionProgram(
        "`${all.seen.join()}`",
        "const seen: string[] = []; const all = { seen };",
        "seen.push(user);",
      ),
      "`seen`, which is changed",
    ],
    [
      "a getter",
      createDescriptionProgram("`At ${clock.now}`", "const clock = { get now() { return Date.now(); } };"),
      "reads `clock.now`",
    ],
    [
      "a constant that its own method writes to",
      createDescriptionProgram(
        "`For ${state.who}`",
        'const state = { who: "", run(who) { this.who = who; } };',
        "state.run(user);",
      ),
      "`state`, which is changed",
    ],
    [
      "a static field",
      createDescriptionProgram("`For ${State.who}`", 'class State { static who = ""; }', "State.who = user;"),
      "reads `State.who`",
    ],
    [
      "a static list",
      createDescriptionProgram(
        "`${State.seen.length} so far`",
        "class State { static seen = []; }",
        "State.seen.push(user);",
      ),
      "reads `State.seen`",
    ],
    [
      "a static getter",
      createDescriptionProgram("`At ${Clock.now}`", "class Clock { static get now() { return Date.now(); } }"),
      "reads `Clock.now`",
    ],
    [
      "a function's property",
      createDescriptionProgram("`For ${log.who}`", "function log() {}", "log.who = user;"),
      "reads `log.who`",
    ],
    [
      "a method that is replaced",
      createDescriptionProgram("`For ${hooks.who()}`", 'const hooks = { who: () => "" };', "hooks.who = () => user;"),
      "calls `hooks.who`",
    ],
    [
      "a map",
      createDescriptionProgram("`${seen.size} so far`", "const seen = new Set();", "seen.add(user);"),
      "`seen.size`",
    ],
    [
      "a function with state",
      createDescriptionProgram("`Turn ${next()}`", "let turn = 0; const next = () => ++turn;"),
      "calls `next`",
    ],
    [
      "a default parameter",
      createDescriptionProgram("`At ${at()}`", "const at = (time = Date.now()) => time;"),
      "calls `at`",
    ],
    ["a callback", createDescriptionProgram("`${[1].map(() => Date.now())}!`"), "calls `Date.now`"],
    ["an await", createDescriptionProgram("`${await Date.now()}!`"), "depends on `await"],
    ["a zod default", createZodProgram("z.number().default(() => Date.now())"), "calls `Date.now`"],
    [
      "a zod default in a shared field",
      createZodProgram('when.describe("When")', "const when = z.number().default(() => Date.now());"),
      "has a default",
    ],
    [
      "a zod default behind a function",
      createZodProgram('when().describe("When")', "const when = () => z.number().default(Date.now);"),
      "`when`",
    ],
    [
      "a callback that a helper runs",
      createDescriptionProgram(
        "`${each(() => Date.now())}!`",
        "const each = (make: () => number) => [1].map(make).join();",
      ),
      "calls `Date.now`",
    ],
    [
      "a growing list that a shared field keeps",
      createZodProgram("query", "const seen = []; const query = z.string().meta({ examples: seen });").replace(
        "await client",
        "seen.push(user);\nawait client",
      ),
      "reads `seen`",
    ],
    ["a zod bound", createZodProgram("z.number().max(Date.now())"), "calls `Date.now`"],
    [
      "a local that hides a constant",
      createDescriptionProgram("`Up to ${limit}`", "const limit = 1;", "const limit = user.length;"),
      "uses the local `limit`",
    ],
    ["arguments", createDescriptionProgram("`For ${arguments[0]}`"), "uses `arguments`"],
    [
      "a value that the function rules out",
      createDescriptionProgram(
        "`In ${ZONE.trim()}`",
        "const ZONE = process.env.NO_SUCH_ZONE;",
        "if (!ZONE) return client.messages.create(BASE);",
      ),
      "reads `ZONE`",
    ],
    [
      "a value that is ruled out before a helper gets it",
      createDescriptionProgram(
        "`In ${loud(ZONE)}`",
        "const ZONE = process.env.NO_SUCH_ZONE; const loud = (text) => text.toUpperCase();",
        "if (!ZONE) return client.messages.create(BASE);",
      ),
      "reads `ZONE`",
    ],
    [
      "a search that may have found nothing",
      createDescriptionProgram(
        "`In ${ZONE.id}`",
        'const ZONE = [{ id: "a" }].find(({ id }) => id === "b");',
        "if (!ZONE) return client.messages.create(BASE);",
      ),
      "reads `ZONE.id`",
    ],
    [
      "a row that a table may lack",
      createDescriptionProgram(
        "`In ${ZONES[ZONE].trim()}`",
        'const ZONES = { a: "A" }; const ZONE = process.env.NO_SUCH_ZONE ?? "b";',
        "if (!(ZONE in ZONES)) return client.messages.create(BASE);",
      ),
      "reads `ZONES[ZONE]`",
    ],
    [
      "an object's own text",
      createDescriptionProgram("`At ${clock}`", "const clock = { toString: () => `${Date.now()}` };"),
      "reads `clock`",
    ],
    [
      "the own text of what a start-up call gave",
      createDescriptionProgram(
        "`At ${clock}`",
        "const start = () => ({ toString: () => `${Date.now()}` }); const clock = start();",
      ),
      "reads `clock`",
    ],
    [
      "an object that a start-up call made",
      createDescriptionProgram(
        "`See ${docs}`",
        'const link = (path) => new URL(path, "a://b"); const docs = link("/");',
        "docs.hash = user;",
      ),
      "reads `docs`",
    ],
    [
      "the result of a method that is named like a string's",
      createDescriptionProgram(
        "`${job.runs} runs`",
        "class Plan { repeat() { return { runs: 0 }; } }\nconst job = new Plan().repeat();",
        "job.runs++;",
      ),
      "reads `job`, which is changed",
    ],
    [
      "a method that is named like an array's",
      createDescriptionProgram(
        "`In ${room.join()}`",
        "const open = () => ({ join: () => Date.now() }); const room = open();",
      ),
      "reads `room`",
    ],
    [
      "a static field that is merged into",
      createDescriptionProgram(
        "`For ${State.who}`",
        'class State { static who = ""; static set(all) { Object.assign(this, all); } }',
        "State.set({ who: user });",
      ),
      "reads `State.who`",
    ],
    [
      "the length of a list that a start-up call gave",
      createDescriptionProgram(
        "`${rows.length} rows`",
        "const store = { rows: [] }; const all = () => store.rows; const rows = all();",
        "store.rows.push(user);",
      ),
      "reads `rows`",
    ],
    [
      "a schema whose shape is written to",
      agentSource({
        top: "const Base = z.object({});",
        body: "Base.shape[user] = z.string();",
        tools: `[${toolSource("look", "Object.keys(Base.shape).join(` `)")}]`,
      }),
      "`Base`, which is changed",
    ],
    [
      "a var that is declared again",
      createDescriptionProgram("`As ${mode}`", 'var mode = "a";') + 'var mode = "b";',
      "reads `mode`",
    ],
    [
      "a local type",
      createSchemaProgram('{ type: "object" } as Shape', "", 'type Shape = { type: "object" };'),
      "uses `Shape`",
    ],
  ])("%s", async (_, program, reason) => {
    const { text, reasons } = await rewriteAndCompare(program);
    expect(text).toBe(program);
    expect(reasons).toEqual([expect.stringContaining(reason)]);
  });

  test("`this`, a private field and a type parameter", async () => {
    const program = `${PRELUDE}
class Desk<Shape> {
  #who = "a";
  who = "b";
  ask() {
    return client.messages.create({ ...BASE, tools: [${toolSource("look", "`For ${this.#who}`")}] });
  }
  tell() {
    return client.messages.create({ ...BASE, tools: [${toolSource("tell", undefined, '{ type: "object" } as Shape')}] });
  }
}
export default async () => [await new Desk().ask(), await new Desk().tell()];`;
    expect(await rewriteAndCompare(program)).toMatchObject({
      text: program,
      reasons: ["its description uses `this`", "its schema uses `Shape`"],
    });
  });

  test("a constant that another file writes to", async () => {
    const files = {
      "state.ts": "export const seen: string[] = [];",
      "note.ts": 'import { seen as list } from "./state.js";\nexport const note = (user: string) => list.push(user);',
      "agent.ts": createDescriptionProgram(
        "`After ${seen.join()}`",
        'import { seen } from "./state.js";\nimport { note } from "./note.js";',
        "note(user);",
      ),
    };
    expect((await rewriteAndCompare(files)).reasons).toEqual([
      "its description reads `seen`, which is changed at note.ts:2",
    ]);
  });

  test("a zod default that a package computes", async () => {
    const program = createZodProgram("z.string().default(generateId)", 'import { generateId } from "ai";');
    expect((await rewriteFiles({ "agent.ts": program })).reasons).toEqual([
      expect.stringContaining("calls `generateId`"),
    ]);
  });

  test("a function that is sent to a browser", async () => {
    const program = `export const list = (page) => page.evaluate(() => JSON.stringify(${toolSource("look")}));`;
    expect((await rewriteFiles({ "agent.js": program })).reasons).toEqual([
      expect.stringContaining("runs outside this module"),
    ]);
  });
});

describe("a definition that is the same on every call moves", () => {
  test.each([
    [
      "module constants",
      createDescriptionProgram(
        "`Up to ${Math.round(LIMITS.rows / 2)} ${UNIT}`",
        'const LIMITS = { rows: 9 }; const UNIT = "rows";',
      ),
    ],
    ["a value read at start-up", createDescriptionProgram("`Since ${STARTED}`", "const STARTED = Date.now();")],
    [
      "a list that is only read",
      createDescriptionProgram(
        '`One of ${KINDS.map((kind) => `"${kind}"`).join(", ")}`',
        'const KINDS = ["a", "b"];',
        "KINDS.includes(user);",
      ),
    ],
    [
      "a pure function",
      createDescriptionProgram(
        "loud(`quiet`)",
        "function loud(text: string) { const upper = text.toUpperCase(); return `${upper}!`; }",
      ),
    ],
    [
      "a setting with a fallback, handed to a helper",
      createDescriptionProgram(
        "`In ${loud(ZONE)}`",
        'const ZONE = process.env.NO_SUCH_ZONE ?? "a"; const loud = (text) => text.toUpperCase();',
      ),
    ],
    [
      "text that built-in methods made at start-up",
      createDescriptionProgram(
        "`On ${DAY} in ${HOME}`",
        'import os from "node:os"; const HOME = os.tmpdir(); const DAY = new Date().toISOString().split("T")[0];',
      ),
    ],
    [
      "a static constant",
      createDescriptionProgram("`As ${Mode.FAST}`", 'class Mode { static readonly FAST = "fast"; }'),
    ],
    ["an enum", createDescriptionProgram("`As ${Mode.Fast}`", 'enum Mode { Fast = "fast" }')],
    ["a constant default", createZodProgram('field.default(() => "here")', "const field = z.string();")],
    ["a refinement that reads the clock", createZodProgram("z.number().refine((at) => at < Date.now())")],
  ])("%s", async (_, program) => {
    expect((await rewriteAndCompare(program)).text).toContain("tools: [LOOK_TOOL]");
  });

  test("with the local constants that it is made from", async () => {
    const { text } = await rewriteAndCompare(
      createDescriptionProgram("`Up to ${limit}`", "", "// The API's own cap.\n  const limit = 50;"),
    );
    expect(text).toContain("\n// The API's own cap.\nconst limit = 50;\n\nconst LOOK_TOOL");
  });

  test("renaming a local whose name the module uses", async () => {
    const { text } = await rewriteAndCompare(
      createDescriptionProgram(
        "JSON.stringify({ limit })",
        "const limit = 1; export const other = limit;",
        "const limit = 50;",
      ),
    );
    expect(text).toContain("const LIMIT = 50;");
    expect(text).toContain("{ limit: LIMIT }");
  });
});
