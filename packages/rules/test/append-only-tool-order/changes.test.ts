import { describe, expect, test } from "vitest";
import { summarizeFindings, lintUncommitted, lintEdit, createLockFile, createOrder, createTool } from "./support.ts";

describe("a list of names", () => {
  test.each([
    ["a b c", []],
    ["a b c d e", []],
    ["a x b c", ['inserted "x"']],
    ["x a b c y", ['inserted "x"']],
    ["c a b", ['moved "c"']],
    ["b c a", ['moved "a"']],
    ["a x c", ['renamed "x"']],
    ["a b x", ['renamed "x"']],
    ["a c", ["removed TOOL_ORDER"]],
    ["a b", ["removed TOOL_ORDER"]],
    ["a c x", ["removed TOOL_ORDER"]],
    ["", ["removed TOOL_ORDER", "removed TOOL_ORDER", "removed TOOL_ORDER"]],
    ["a b c a", ['duplicate "a"']],
    ["u v w x y z a b c", ["reordered TOOL_ORDER"]],
  ])("a b c, edited to [%s]", (names, expected) => {
    expect(summarizeFindings(lintEdit(createOrder("a b c"), createOrder(names)))).toEqual(expected);
  });

  test("an insertion is reported on its line, with what it moves", () => {
    const list = (names: string[]) =>
      `const TOOL_ORDER = [\n${names.map((name) => `  "${name}",\n`).join("")}] as const;`;
    expect(lintEdit(list(["find", "book", "offer"]), list(["find", "compare", "book", "offer"]))).toMatchObject([
      {
        line: 3,
        column: 3,
        message:
          "`compare` was inserted at position 2 of TOOL_ORDER, which moves the 2 tools after it out of the cached prefix. Append it instead, or run `prompt-cache pin --accept`.",
      },
    ]);
  });

  test("ten thousand names", () => {
    const names = Array.from({ length: 10_000 }, (_, index) => `tool_${index}`);
    const before = createOrder(names.join(" "));
    expect(summarizeFindings(lintEdit(before, createOrder(names.toSpliced(5000, 0, "x").join(" "))))).toEqual([
      'inserted "x"',
    ]);
    expect(summarizeFindings(lintEdit(before, createOrder(names.toReversed().join(" "))))).toEqual([
      "reordered TOOL_ORDER",
    ]);
  });
});

describe("which lists are pinned", () => {
  const lintInsertion = (code: string) =>
    summarizeFindings(lintEdit(code.replace("$", '"a", "b"'), code.replace("$", '"a", "x", "b"')));

  test.each([
    "const ADMIN_TOOL_ORDER = [$];",
    "const toolOrder = Object.freeze([$]);",
    "const adminToolOrder: readonly string[] = [$];",
    "function run() { const toolOrder = [$]; return toolOrder; }",
    "class Agent { static readonly TOOL_ORDER = [$]; }",
    "class Agent { #toolOrder = [$]; }",
    "class Agent { constructor() { this.toolOrder = [$]; } }",
    "exports.TOOL_ORDER = [$];",
    "const NAMES = [$]; export { NAMES as TOOL_ORDER };",
    "class Agent { get toolOrder() { return [$]; } }",
    "function run(toolOrder = [$]) {}",
    "function run({ toolOrder = [$] }) {}",
    "function run(options) { const toolOrder = options.order ?? [$]; }",
    "const run = () => generateText({ toolOrder: [$] });",
    "const NAMES = [$]; generateText({ toolOrder: NAMES }); streamText({ toolOrder: [...NAMES] });",
    "const NAMES = [$]; export const run = (given) => generateText({ toolOrder: given ?? NAMES });",
    "const TOOL_ORDER = [$]; const toolOrder = TOOL_ORDER; generateText({ toolOrder });",
    'import { orderTools } from "prompt-cache-runtime"; const NAMES = [$]; orderTools(await load(), NAMES);',
  ])("%s", (code) => {
    expect(lintInsertion(code)).toEqual(['inserted "x"']);
  });

  test.each([
    "const TAB_ORDER = [$];",
    'const TOOL_ORDER = [$, "|", "undo", "|"];',
    'const sample = { expectedToolOrder: [$, "a"] };',
    'const normalizedExpectedToolOrder = [$, "a"];',
    'const sortedToolOrder = [$, "a"].sort();',
    "const TOOLBAR_ORDER = [$]; const STOOL_ORDER = [1]; const TOOL_NAMES = [2];",
    'const TOOL_ORDER = [$, "claw hammer", "tenon saw", "spirit level"];',
    `const TOOL_ORDER = [$]; const search = ${createTool("search")}; const shelves = TOOL_ORDER.join(", ");`,
  ])("not %s", (code) => {
    expect(lintInsertion(code)).toEqual([]);
  });

  test("not settings that share the name", () => {
    const createSettings = (keys: string) => `const options = { toolOrder: { ${keys} } };`;
    expect(lintEdit(createSettings("a: {}, b: {}"), createSettings("b: {}, a: {}"))).toEqual([]);
  });

  test("not the buttons of a toolbar", () => {
    const createToolbar = (names: string) => ({
      "bar.tsx": `${createOrder(names)}const bar = <p>{TOOL_ORDER.map((id) => <b id={id} />)}</p>;`,
    });
    expect(lintEdit(createToolbar("pen eraser"), createToolbar("pen brush eraser"))).toEqual([]);
  });

  test("a list in another file is reported where it is passed, until the lock has it", () => {
    const names = (list: string) => ({ "names.ts": `export const NAMES = [${list}];` });
    const agent = { "agent.ts": 'import { NAMES } from "./names.js";\ngenerateText({ toolOrder: NAMES });' };
    expect(lintEdit({ ...agent, ...names('"a", "b"') }, names('"b", "a"'))).toMatchObject([
      { file: "agent.ts", text: "NAMES", message: expect.stringContaining("NAMES (names.ts:1)") },
    ]);
    expect(
      lintUncommitted({ ...agent, ...names('"b", "a"'), ...createLockFile({ "names.ts#NAMES": "a b" }) }),
    ).toMatchObject([{ file: "names.ts", text: '"b"' }]);
  });

  test.each([
    ["export default [$];", "TOOL_ORDER"],
    ["export const NAMES = [$];", "{ NAMES as TOOL_ORDER }"],
  ])("%s imported as %s", (code, clause) => {
    const files = (names: string) => ({
      "names.ts": code.replace("$", names),
      "agent.ts": `import ${clause} from "./names.js";`,
    });
    expect(summarizeFindings(lintEdit(files('"a", "b"'), files('"a", "x", "b"')))).toEqual(["inserted TOOL_ORDER"]);
  });

  test("a second request in a function is not taken for the first", () => {
    const createFunction = (...lists: string[]) =>
      `function run() { ${lists.map((list) => `send({ toolOrder: ${list} });`).join(" ")} }`;
    expect(lintEdit(createFunction('["a", "b"]'), createFunction('["c"]', '["a", "b"]'))).toEqual([]);
    expect(
      summarizeFindings(lintEdit(createFunction('["c"]', '["a", "b"]'), createFunction('["c"]', '["b", "a"]'))),
    ).toEqual(['moved "b"']);
    expect(lintEdit(createFunction('["c"]', '["a", "b"]'), createFunction('["a", "b"]', '["c"]'))).toEqual([]);

    const lock = createLockFile({ "agent.ts#run.toolOrder": "a b" });
    expect(lintUncommitted({ "agent.ts": createFunction('["c"]', '["a", "b"]'), ...lock })).toEqual([]);
    expect(summarizeFindings(lintUncommitted({ "agent.ts": createFunction('["c"]', '["b", "a"]'), ...lock }))).toEqual([
      'moved "b"',
    ]);
  });
});

describe("lists made of parts", () => {
  const wholeList = { "agent.ts": 'import { CORE } from "./core.js";\nconst TOOL_ORDER = [...CORE, "z"];' };
  const createCore = (list: string) => ({ "core.ts": `export const CORE = [${list}];` });

  test("appending to an imported part inserts into the whole", () => {
    expect(summarizeFindings(lintEdit({ ...wholeList, ...createCore('"a"') }, createCore('"a", "b"')))).toEqual([
      "inserted ...CORE",
    ]);
  });

  test("a change inside a pinned part is reported once", () => {
    const code = (names: string) => `const CORE_TOOL_ORDER = [${names}]; const TOOL_ORDER = [...CORE_TOOL_ORDER, "z"];`;
    expect(summarizeFindings(lintEdit(code('"a", "b"'), code('"a", "x", "b"')))).toEqual(['inserted "x"']);
  });

  test("names may move into constants and enums", () => {
    const after = 'enum Name { A = "a" } const B = `b`; export const TOOL_ORDER = [Name.A, B]; TOOL_ORDER.push("c");';
    expect(lintEdit(createOrder("a b c"), after)).toEqual([]);
  });

  test.each([
    ["[...new Set([...A, ...B])]", []],
    ["Array.from(new Set([...A, ...B]))", []],
    ["[...A, ...B]", ["duplicate ...B"]],
    ["A.concat(B)", ['duplicate "b"']],
  ])("a name that two parts have, in %s", (list, expected) => {
    const code = `const A = ["a", "b"]; const B = ["b", "c"]; const TOOL_ORDER = ${list};`;
    expect(summarizeFindings(lintEdit(createOrder("a b c"), code))).toEqual(expected);
  });
});

describe("a list of tools in the lock", () => {
  const definitions = `const a = ${createTool("a")}; const b = ${createTool("b")}; const x = ${createTool("x")};`;
  const lintLocked = (id: string, code: string) =>
    summarizeFindings(
      lintUncommitted({ "agent.ts": `${definitions}\n${code}`, ...createLockFile({ [`agent.ts#${id}`]: "a b" }) }),
    );

  test.each([
    ["ALL", "export const ALL = [a, x, b];", ["inserted x"]],
    ["ALL", "export const ALL = [a, b, x];", []],
    ["ALL", "export const ALL = { first: a, second: x, third: b };", ["inserted second: x"]],
    ["ALL", "export const ALL = [...(process.env.A ? [a] : []), b, { cachePoint: {} }];", []],
    ["build.all", "function build(on) { const all = [b]; if (on) all.push(a); return all; }", ["moved b"]],
    ["ALL", "const ALL = [a, b]; ALL[1] = { ...b, cache_control: {} };", []],
    ["ALL", "const ALL = [a, b]; ALL.unshift(x);", ["method ALL.unshift(x)"]],
    ["run.all", "function run(n) { log({ all: n }); const all = [b, a]; }", ["moved b"]],
    ["build", "function build() { return [b, a]; }", ["moved b"]],
    ["build", "function build(few) { if (few) return [a, x]; return [a, b, x]; }", []],
    ["build", "function build(few) { if (few) return [x, a]; return [x, a, b]; }", ["inserted x"]],
    ["default", "export default [b, a];", ["moved b"]],
  ])("%s in %s", (id, code, expected) => {
    expect(lintLocked(id, code)).toEqual(expected);
  });

  test("in a file that never mentions tools", () => {
    const files = {
      "parts.ts": `export const a = ${createTool("a")}; export const b = ${createTool("b")};`,
      "all.ts": 'import { a, b } from "./parts.js"; export const ALL = [b, a];',
      ...createLockFile({ "all.ts#ALL": "a b" }),
    };
    expect(summarizeFindings(lintUncommitted(files))).toEqual(["moved b"]);
  });
});

describe("suggestions", () => {
  const getSuggestedOutput = (before: string, after: string) => lintEdit(before, after)[0]?.suggestions[0]?.output;

  test("an inserted name moves to the end", () => {
    expect(getSuggestedOutput(createOrder("a b c"), createOrder("a x b c"))).toBe(createOrder("a b c x"));
  });

  test.each(["\n", "\r\n"])("comments move with their names (%j)", (lineEnd) => {
    const joinLines = (...parts: string[]) => ["const TOOL_ORDER = [ // pinned", ...parts, "];"].join(lineEnd);
    expect(
      getSuggestedOutput(
        createOrder("a b").replace("export ", ""),
        joinLines("\t// New", "\t'x', // beta", "\t'a',", "\t'b' // last"),
      ),
    ).toBe(joinLines("\t'a',", "\t'b', // last", "\t// New", "\t'x' // beta"));
  });

  test("a spread moves whole", () => {
    const code = (elements: string) => `const CORE = ["a", "b"]; const TOOL_ORDER = [${elements}];`;
    expect(getSuggestedOutput(code('...CORE, "c"'), code('"x", ...CORE, "c"'))).toBe(code('...CORE, "c", "x"'));
  });

  test.each([
    ['"a", "b"', '"a", ("x"), "b"'],
    ['"a", "b", ...(process.env.Z ? ["z"] : [])', '"a", "x", "b", ...(process.env.Z ? ["z"] : [])'],
    ['"a", "b", "c"', '"x", "a", "B", "c"'],
    ['"a", "b", "c"', '"a", "c", "b", "c"'],
  ])("[%s] is not restored from [%s], which would leave a violation", (before, after) => {
    const [first] = lintEdit(`const TOOL_ORDER = [${before}];`, `const TOOL_ORDER = [${after}];`);
    expect(first?.suggestions).toEqual([]);
  });

  test("a duplicate is removed", () => {
    expect(getSuggestedOutput(createOrder("a b"), createOrder("a b a c"))).toBe(createOrder("a b c"));
  });
});
