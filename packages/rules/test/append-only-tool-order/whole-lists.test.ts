import { describe, expect, test } from "vitest";
import type { Files } from "../support/index.ts";
import { createLockFile, createOrder, createTool, lintEdit, lintUncommitted, summarizeFindings } from "./support.ts";

/** The findings when `$` in `template` changes from `before` to `after`, each as its kind and the name in it. */
function lintReplacement(template: string | Files, before: string, after: string): string[] {
  const fill = (text: string): Files => {
    const files = Object.entries(typeof template === "string" ? { "agent.ts": template } : template);
    return Object.fromEntries(files.map(([file, code]) => [file, code.replace("$", () => text)]));
  };
  return lintEdit(fill(before), fill(after)).map(({ messageId, message }) => `${messageId} ${message.split("`")[1]}`);
}

const defineTools = (names: string): string =>
  names
    .split(" ")
    .map((name) => `const ${name} = ${createTool(name)};\n`)
    .join("");

describe("run-time parts keep their positions", () => {
  const TEMPLATE = 'import { left, right, NAME, load } from "plugins"; export const TOOL_ORDER = [$];';

  test.each([
    ['"a", "b"', '"a", ...left, "b"', ["inserted ...left"]],
    ['"a", ...left', '"a", "b", ...left', ["inserted b"]],
    ['"a", ...left, ...right', '"a", ...right, ...left', ["moved ...right"]],
    ['"a", ...load("x"), ...load("y")', '"a", ...load("y"), ...load("x")', ["moved ...load('y')"]],
    ['"a", ...left, "b"', '"a", "b"', ["removed ...left"]],
    ['"a", ...left', '"a", ...right', ["renamed ...left"]],
    ['"a", ...left', '"a", "b"', ["renamed ...left"]],
    ['"a", "b", "c"', '"a", NAME, "c"', ["unreadable b"]],
    ['"a", "b"', "...left", ["unreadable a", "unreadable b"]],
    ['"a", "b", ...left', '"a", ...left', ["removed b"]],
    ['"a"', '"a", ...left', []],
    ['"a", ...left', '"a", ...left, "b"', []],
    ['"a", NAME, "c"', '"a", "b", "c"', []],
    ['"a", ...load("x")', "\"a\", ...(await load(\n  'x', // why\n) as string[]).filter(Boolean)", []],
  ])("[%s] to [%s]", (before, after, expected) => {
    expect(lintReplacement(TEMPLATE, before, after)).toEqual(expected);
  });

  test("renaming the variable that holds one is no change", () => {
    const createCode = (name: string) =>
      `import { load } from "plugins"; const ${name} = await load(); const TOOL_ORDER = [...${name}, "a"];`;
    expect(lintEdit(createCode("extra"), createCode("plugins"))).toEqual([]);
  });

  test("two calls of one function are told apart", () => {
    const template = 'import { load } from "plugins"; const wrap = (id) => [...load(id)]; const TOOL_ORDER = ["a", $];';
    expect(lintReplacement(template, "...wrap(1), ...wrap(2)", "...wrap(2), ...wrap(1)")).toEqual(["moved ...wrap(2)"]);
  });

  test.each([
    ['host.load("x")', 'host.load("y")', "...host.load('x')"],
    ["host.left", "host.right", "...host.left"],
  ])("%s is told from %s when both come from one parameter", (before, after, source) => {
    const template = 'export function run(host) { const toolOrder = ["a"]; toolOrder.push(...$); }';
    expect(lintReplacement(template, before, after)).toEqual([`renamed ${source}`]);
  });

  test("the suggestion moves a new name after them", () => {
    const [finding] = lintEdit(TEMPLATE.replace("$", '"a", ...left'), TEMPLATE.replace("$", '"a", "b", ...left'));
    expect(finding?.suggestions[0]?.output).toBe(TEMPLATE.replace("$", '"a", ...left, "b"'));
  });
});

describe("a list that is built from an order list", () => {
  const PRELUDE = `${defineTools("a b x y")}${createOrder("a b")}const TOOLS = { a, b }; const first = [x]; const second = [y];\n`;
  const LOOKUP = "TOOL_ORDER.map((name) => TOOLS[name])";

  test.each([
    `send({ tools: [...${LOOKUP}, $] });`,
    `const tools = [...${LOOKUP}, $]; client.messages.create({ model, messages, tools });`,
    `const core = ${LOOKUP}; export const all = [...core, $];`,
    `function getCore() { return ${LOOKUP}; } export const all = getCore().concat([$]);`,
    "const all = []; for (const name of TOOL_ORDER) all.push(TOOLS[name]); all.push($);",
    "export const all = [...orderTools([b, a], TOOL_ORDER), $];",
  ])("is compared whole in %s", (code) => {
    const template = `import { orderTools } from "prompt-cache-runtime";\n${PRELUDE}${code}`;
    expect(lintReplacement(template, "...first, ...second", "...second, ...first")).toEqual(["moved y"]);
    expect(lintReplacement(template, "...first", "...first, ...second")).toEqual([]);
  });

  test("is compared on the names that are sent, not on the keys", () => {
    const template = `const TOOLS = { a: ${createTool("a")}, b: ${createTool("$")} }; ${createOrder("a b")} send({ tools: ${LOOKUP} });`;
    expect(lintReplacement(template, "b", "bravo")).toEqual(["renamed b"]);
  });

  test("is compared in a file that imports the order list", () => {
    const files = {
      "order.ts": createOrder("a b"),
      "agent.ts": `import { TOOL_ORDER } from "./order.js"; ${defineTools("a b x")} const TOOLS = { a, b }; send({ tools: [$...${LOOKUP}] });`,
    };
    expect(lintReplacement(files, "", "x, ")).toEqual(["inserted x"]);
  });

  test("does not repeat a finding of the order list", () => {
    const template = `${defineTools("a b x")} const TOOLS = { a, b }; const TOOL_ORDER = [$]; send({ tools: [...${LOOKUP}, x] });`;
    expect(lintReplacement(template, '"a", "b"', '"b", "a"')).toEqual(["moved b"]);
  });

  test.each([
    "send({ tools: { $ }, toolOrder: TOOL_ORDER });",
    "send({ tools: orderTools([$], TOOL_ORDER) });",
    "send({ tools: [$].toSorted((p, q) => TOOL_ORDER.indexOf(p.name) - TOOL_ORDER.indexOf(q.name)) });",
  ])("has the order list's order in %s", (code) => {
    const template = `import { orderTools } from "prompt-cache-runtime";\n${PRELUDE}${code}`;
    expect(lintReplacement(template, "a, b", "b, a")).toEqual([]);
    expect(lintReplacement(template, "a, b", "b")).toEqual(["removed a"]);
  });

  test.each([
    [".slice(1)", "inserted ...slice(1)"],
    [".filter((tool, index) => index > 0)", "inserted ...filter(…)"],
    ['.filter((tool) => tool.name !== "a")', "removed a"],
  ])("with a run-time part cannot lose a tool through %s", (call, expected) => {
    const template = `import { extra } from "plugins"; ${PRELUDE}send({ tools: [...${LOOKUP}, ...extra]$ });`;
    expect(lintReplacement(template, "", call)).toEqual([expected]);
  });

  test("is not a list of labels", () => {
    const template = `${PRELUDE}export const menu = [$...TOOL_ORDER.map((name) => ({ name, label: name }))];`;
    expect(lintReplacement(template, "", '{ name: "all" }, ')).toEqual([]);
  });
});

describe("the branches of a condition", () => {
  const TEMPLATE = `${defineTools("a b x y z")}const on = process.env.ON; export const TOOL_ORDER = [$];`;

  test.each([
    ["...(on ? [a] : [b]), ...(on ? [x] : [y])", "...(on ? [x] : [y]), ...(on ? [a] : [b])", true],
    ["...(on ? [a, b] : [x])", "...(on ? [b, a] : [x])", true],
    ["...(on ? [a, b] : [a, b, x])", "...(on ? [a, b] : [b, a, x])", true],
    ["...(on ? [a, b] : [a, b])", "...(on ? [a, b] : [a, x, b])", true],
    ["...(on ? [a] : [b])", "...(!on ? [b] : [a])", false],
    ["...(on ? [a] : [b])", "...(on ? [a, x] : [b])", false],
    ["...(on ? [a, b] : [b, a])", "...(on ? [a, b] : [b, a]), z", false],
  ])("[%s] to [%s]", (before, after, isReported) => {
    expect(lintReplacement(TEMPLATE, before, after).length > 0).toBe(isReported);
  });
});

describe("names are read from", () => {
  test.each<Files>([
    {
      "order.json": "[$]",
      "agent.ts": 'import order from "./order.json" with { type: "json" }; export const TOOL_ORDER = order;',
    },
    {
      "order.json": "\uFEFF[$]\r\n",
      "agent.ts": 'import TOOL_ORDER from "./order.json"; export const MY_TOOL_ORDER = [...TOOL_ORDER];',
    },
    { "order.json": '{ "tools": [$] }', "agent.cjs": 'const TOOL_ORDER = require("./order.json").tools;' },
    {
      "order.json": "[$]",
      "agent.ts": 'const TOOL_ORDER = JSON.parse(readFileSync(new URL("./order.json", import.meta.url), "utf8"));',
    },
    { "agent.ts": 'import { z } from "zod"; const Name = z.enum([$]); export const TOOL_ORDER = Name.options;' },
    {
      "agent.ts":
        'import { z } from "zod"; const Name = z.enum([$]); export const TOOL_ORDER = Object.values(Name.enum);',
    },
  ])("%j", (files) => {
    expect(lintReplacement(files, '"a", "b"', '"b", "a"')).toEqual(["moved b"]);
    expect(lintReplacement(files, '"a", "b"', '"a", "b", "c"')).toEqual([]);
  });
});

test("a name with a space does not unpin a committed list", () => {
  expect(lintReplacement("export const TOOL_ORDER = [$];", '"a", "b"', '"a", "Web Search", "b"')).toEqual([
    "inserted Web Search",
  ]);
});

test("a list that only the lock pins is checked after a request is added above it", () => {
  const code = `${defineTools("a b x")}function run() { send({ tools: [x] }); send({ tools: [b, a] }); }`;
  const findings = lintUncommitted({ "agent.ts": code, ...createLockFile({ "agent.ts#run.tools": "a b" }) });
  expect(summarizeFindings(findings)).toEqual(["moved b"]);
});

test.each(["A X B", "B A", "A X", "A", "A B A"])("a message about long names fits in 240 characters: %s", (names) => {
  const createCode = (letters: string) =>
    `function ${"long".repeat(40)}() { ${createOrder(letters.replace(/\w/g, (letter) => letter.repeat(128))).replace("export ", "")} }`;
  const [finding] = lintEdit(createCode("A B"), createCode(names));
  expect(finding?.message.length).toBeLessThanOrEqual(240);
  expect(finding?.message).toMatch(/^`[A-Z]{30,}…`/);
});
