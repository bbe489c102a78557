import path from "node:path";
import { Project, SourceFile } from "@prompt-cache/analysis";
import { expect, test } from "vitest";
import { createProject } from "../../rules/test/support/project.ts";
import { EditBuffer } from "../src/text/edit-buffer.ts";
import { getStyle } from "../src/text/style.ts";
import { hasSameSyntaxTree } from "../src/verify/syntax-tree.ts";
import { verifyRewrite } from "../src/verify/verify-rewrite.ts";

interface Hoist {
  name?: string;
  statementIndex?: number;
  otherFiles?: Record<string, string>;
  transform?: (text: string) => string;
}

/** Moves the code between `«` and `»` into a constant, with none of the planner's checks, and verifies the result. */
function hoistAndVerify(
  marked: string,
  { name = "MOVED", statementIndex = 0, otherFiles, transform = String }: Hoist,
): void {
  const span = { start: marked.indexOf("«"), end: marked.indexOf("»") - 1 };
  const project = new Project(createProject({ "a.js": marked.replace(/[«»]/g, ""), ...otherFiles }));
  const file = project.getSourceFile(path.join(project.root, "a.js"))!;
  const buffer = new EditBuffer(file, getStyle(project, file));
  buffer.declare(statementIndex, 0, `const ${name} = ${transform(buffer.getText(span))};`);
  buffer.replace(span, name);
  verifyRewrite(project, file, buffer.finish());
}

const CYCLE = { "b.js": 'import { ask } from "./a.js";\nask();' };

test.each<[string, string, Hoist, string]>([
  [
    "a local that goes out of scope",
    "export function ask() { let x = 1; return «[x]»; }",
    {},
    "`x` would resolve to no declaration",
  ],
  [
    "a local that a module's variable replaces",
    "const x = 0;\nexport const ask = (x) => «[x]»;",
    { statementIndex: 1 },
    "`x` would resolve to another",
  ],
  ["a constant that a local shadows", "export const ask = (MOVED) => «[]»;", {}, "`MOVED` would resolve to another"],
  [
    "a constant that shadows a global",
    "export const ask = () => [«[]», fetch];",
    { name: "fetch" },
    "`fetch` would resolve to another",
  ],
  [
    "a name that is declared twice",
    "export const ask = () => «[]»;\nconst x = 1;",
    { name: "x" },
    "`x` would resolve to another",
  ],
  ["`this`", "export function ask() { return «[this.x]»; }", {}, "would use `this`"],
  ["a read of a later constant", "export const ask = () => «[x]»;\nconst x = 1;", {}, "would read `x` before"],
  [
    "a call that reads one",
    "export const ask = () => «get()»;\nfunction get() { return x; }\nconst x = 1;",
    {},
    "would read `x` before",
  ],
  [
    "an earlier call",
    "start();\nexport function start() { ask(); }\nfunction ask() { return «[]»; }",
    { statementIndex: 2 },
    "could be read before",
  ],
  [
    "a stored function",
    'import { bot } from "b";\nbot.run = ask;\nbot.start();\nfunction ask() { return «[]»; }',
    { statementIndex: 3 },
    "could be read before",
  ],
  [
    "an import cycle",
    'import "./b.js";\nexport function ask() { return «[]»; }',
    { otherFiles: CYCLE },
    "could be read before",
  ],
  ["a classic script", "function ask() { return «[]»; }", {}, "would be a global variable"],
  [
    "a re-indented template",
    "export const ask = () => «`a  b`»;",
    { transform: (text) => text.replace("  ", " ") },
    "template",
  ],
  ["a syntax error", "export const ask = () => «[]»;", { transform: () => "[" }, "would not parse"],
])("verification rejects %s", (_, marked, hoist, problem) => {
  expect(() => hoistAndVerify(marked, hoist)).toThrow(problem);
});

test("verification accepts a constant that precedes its readers and follows what it reads", () => {
  const marked = "const x = 1;\nask();\nexport function ask() { return «[x, (y) => y + later]»; }\nconst later = 2;";
  expect(() => hoistAndVerify(marked, { statementIndex: 1 })).not.toThrow();
});

test.each([
  ["f({ 'a': 'x', b })", 'f({\n  a: "x",\n  b,\n});', true],
  ["f(md`a  b`)", "f(md`a b`)", false],
  ["f({ b: 1, a: 2 })", "f({ a: 2, b: 1 })", false],
  ["f('a')", "f('a ')", false],
])("%s and %j have the same syntax tree: %s", (first, second, expected) => {
  expect(hasSameSyntaxTree(new SourceFile("a.ts", first), new SourceFile("a.ts", second))).toBe(expected);
});
