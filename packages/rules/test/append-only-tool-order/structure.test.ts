import { describe, expect, test } from "vitest";
import { summarizeFindings, lintUncommitted, lintEdit, createOrder, createTool } from "./support.ts";

describe("changes at run time", () => {
  test.each([
    ['TOOL_ORDER.splice(1, 0, "x")', "method"],
    ["TOOL_ORDER.splice(1, 1)", "method"],
    ['TOOL_ORDER.unshift("x")', "method"],
    ["TOOL_ORDER.sort()", "method"],
    ["TOOL_ORDER.reverse()", "method"],
    ["TOOL_ORDER.shift()", "method"],
    ['TOOL_ORDER.toSpliced(1, 0, "x")', "method"],
    ['TOOL_ORDER[0] = "x"', "assignment"],
    ["TOOL_ORDER.length = 1", "assignment"],
    ['[...TOOL_ORDER.slice(0, 1), "x", ...TOOL_ORDER.slice(1)]', "slices"],
    ['TOOL_ORDER.slice(0, 1).concat("x", TOOL_ORDER.slice(1))', "slices"],
  ])("%s", (code, messageId) => {
    expect(summarizeFindings(lintUncommitted(`${createOrder("a b c")}${code};`))).toEqual([`${messageId} ${code}`]);
  });

  test.each([
    'TOOL_ORDER.push("x");',
    'TOOL_ORDER.splice(TOOL_ORDER.length, 0, "x");',
    'TOOL_ORDER[TOOL_ORDER.length] = "x";',
    "console.log([...TOOL_ORDER].sort(), TOOL_ORDER.toSorted(), TOOL_ORDER.slice().reverse());",
    'const first = TOOL_ORDER.slice(0, 2); const menu = ["all", ...TOOL_ORDER];',
    'const menu = TOOL_ORDER.toSpliced(0, 0, "all"); console.log(menu.join(", "));',
    'console.log([...TOOL_ORDER.slice(0, 1), "-", ...TOOL_ORDER.slice(1)].join(" "));',
    'const toolOrder = ["a", ...process.argv.slice(2)];',
    "function shadowed(TOOL_ORDER) { TOOL_ORDER.sort(); }",
    "function calls(steps) { const toolOrder = steps.map((step) => step.name); toolOrder.sort(); }",
    "function seen(steps) { const toolOrder = []; for (const step of steps) toolOrder.unshift(step.name); }",
  ])("not %s", (code) => {
    expect(lintUncommitted(`${createOrder("a b c")}${code}`)).toEqual([]);
  });

  test.each([
    ['const TOOL_ORDER = ["b", "a"].sort();', "method"],
    [
      'const TOOL_ORDER = ["a"]; const names = TOOL_ORDER.toSpliced(0, 0, "x"); log(names.join()); send(names);',
      "method",
    ],
    ['const BASE = ["a", "b"]; const TOOL_ORDER = [...BASE.slice(0, 1), "x", ...BASE.slice(1)];', "slices"],
    ['const TOOL_ORDER = ["b", "a"]; const alias = TOOL_ORDER; alias.sort();', "method"],
    ['class A { toolOrder = ["a"]; add(name) { this.toolOrder.unshift(name); } }', "method"],
  ])("%s", (code, messageId) => {
    expect(lintUncommitted(code)).toMatchObject([{ messageId }]);
  });

  test("each change is reported", () => {
    expect(lintUncommitted(`${createOrder("a b")}TOOL_ORDER.unshift("x"); TOOL_ORDER.unshift("y");`)).toHaveLength(2);
  });

  test("in a file that imports the list", () => {
    const plugin = 'import { TOOL_ORDER as order } from "./index.js";\norder.unshift("x");';
    const files = { "order.ts": createOrder("a b"), "index.ts": 'export * from "./order.js";', "plugin.ts": plugin };
    expect(lintUncommitted(files)).toMatchObject([{ file: "plugin.ts", line: 2 }]);
  });

  test.each(['splice(1, 0, "x", "y")', 'unshift("x", "y")'])("%s can become a push", (call) => {
    const [finding] = lintUncommitted(`${createOrder("a b")}TOOL_ORDER.${call};`);
    expect(finding?.suggestions[0]?.output).toBe(`${createOrder("a b")}TOOL_ORDER.push("x", "y");`);
  });
});

describe("conditions", () => {
  test.each([
    ['["a", ...(on ? ["x", "y"] : []), "b"];', ['conditional ...(on ? ["x", "y"] : [])']],
    ['["a", on ? "x" : "y", "b"];', ['conditional on ? "x" : "y"']],
    ['["a", on && "x", "b"].filter(Boolean);', ['conditional on && "x"']],
    ['["a"]; if (on) TOOL_ORDER.push("x"); TOOL_ORDER.push("b");', ['conditional "x"']],
    ['["a", "b", ...(on ? ["x"] : []), ...(process.env.Y ? ["y"] : [])];', []],
    ['["a", ...(on ? ["x"] : ["x", "y"])];', []],
  ])("%s", (list, expected) => {
    expect(summarizeFindings(lintUncommitted(`const on = process.env.ON; const TOOL_ORDER = ${list}`))).toEqual(
      expected,
    );
  });
});

describe("a list and its tools", () => {
  const record = `const TOOLS = { a: ${createTool("a")}, b: ${createTool("b")}, c: ${createTool("c")} };\n`;
  const uses = [
    "TOOL_ORDER.map((name) => TOOLS[name]);",
    "TOOL_ORDER.filter((name) => name in TOOLS).flatMap((name) => TOOLS[name] ?? []);",
    "for (const name of TOOL_ORDER) send(TOOLS[name]);",
    "const all = Object.values(TOOLS); TOOL_ORDER.map((name) => all.find((tool) => tool.name === name));",
    "const byName = new Map(Object.entries(TOOLS)); TOOL_ORDER.map((name) => byName.get(name));",
    "Object.values(TOOLS).sort((x, y) => TOOL_ORDER.indexOf(x.name) - TOOL_ORDER.indexOf(y.name));",
    "generateText({ tools: TOOLS, toolOrder: TOOL_ORDER });",
    "orderTools(TOOLS, TOOL_ORDER);",
    "const inOrder = (tools) => Object.fromEntries(TOOL_ORDER.map((name) => [name, tools[name]])); inOrder(TOOLS);",
  ];

  test.each(uses)("%s", (use) => {
    expect(lintUncommitted(record + createOrder("a b c") + use)).toEqual([]);
    expect(summarizeFindings(lintUncommitted(record + createOrder("a b") + use))).toEqual(["omitted TOOL_ORDER"]);
    expect(summarizeFindings(lintUncommitted(record + createOrder("a b c ghost") + use))).toEqual(['unknown "ghost"']);
  });

  test("a violation is reported once, however often the list is used", () => {
    expect(lintUncommitted(record + createOrder("a b") + uses[0] + uses[2])).toHaveLength(1);
  });

  test("a mistyped name is one finding", () => {
    const code = (names: string) => record + createOrder(names) + uses[0];
    expect(summarizeFindings(lintEdit(code("a b c"), code("a bb c")))).toEqual(['renamed "bb"']);
  });

  test("across files", () => {
    const files = {
      "order.ts": createOrder("a b"),
      "tools.ts": `export ${record}`,
      "agent.ts": `import { TOOL_ORDER } from "./order.js"; import { TOOLS } from "./tools.js"; ${uses[0]}`,
    };
    expect(lintUncommitted(files)).toMatchObject([
      { file: "agent.ts", message: expect.stringContaining("TOOL_ORDER (order.ts:1) omits the tool `c`") },
    ]);
  });

  test.each([
    ["run-time tools", `${createOrder("a b c remote")}orderTools({ ...TOOLS, ...(await load()) }, TOOL_ORDER);`],
    [
      "a tool that is sometimes absent",
      `${createOrder("a b c d")}orderTools({ ...TOOLS, ...(on && { d: ${createTool("d")} }) }, TOOL_ORDER);`,
    ],
    ["a tool of another request", `${createOrder("a b c d")}${uses[0]} const other = ${createTool("d")};`],
    ["a tool in another list", `${createOrder("a b")}${uses[0]} const ADMIN_TOOL_ORDER = ["c"];`],
    ["a tool that is placed by hand", `${createOrder("a b")}[...TOOL_ORDER.map((name) => TOOLS[name]), TOOLS.c];`],
    ["a list that only picks the first tool", 'generateText({ tools: TOOLS, toolOrder: ["b"] });'],
    [
      "a deferred tool",
      `${createOrder("a b c")}orderTools({ ...TOOLS, d: { ...${createTool("d")}, defer_loading: true } }, TOOL_ORDER);`,
    ],
    ["labels", `${createOrder("a z")}const LABELS = { a: "A", b: "B" }; TOOL_ORDER.map((name) => LABELS[name]);`],
    [
      "hardware",
      `${createOrder("saw drill")}const STOCK = { saw: { price: 9 }, axe: { price: 7 } }; TOOL_ORDER.map((name) => STOCK[name]);`,
    ],
  ])("silent on %s", (_, code) => {
    expect(lintUncommitted(record + code)).toEqual([]);
  });

  test.each([
    ["['a', 'b']", "['a', 'b', 'c']"],
    ['[\n  "a",\n  "b", // second\n]', '[\n  "a",\n  "b", // second\n  "c",\n]'],
    ['[\r\n"a",\r\n"b",\r\n]', '[\r\n"a",\r\n"b",\r\n"c",\r\n]'],
    ['[\n\t"a",\n\t"b"\n]', '[\n\t"a",\n\t"b",\n\t"c"\n]'],
  ])("an omitted name is appended to %j", (before, after) => {
    const code = (list: string) => `${record}const TOOL_ORDER = ${list};\n${uses[0]}`;
    expect(lintUncommitted(code(before))[0]?.suggestions[0]?.output).toBe(code(after));
  });
});
