import { expect, test } from "vitest";
import { parseText } from "../src/ast/parser.ts";

const SOURCES = {
  "a.ts": '// é\r\nconst label: string = `😀 ${(value as Box<1n>)?.text}` + /a/u + "\\ud800";',
  "a.jsx": "/* ü */ export default () => <p title='中'>{text}</p>;",
  "broken.ts": 'const a = "😀"; const = 1;',
};

test("a long run, which switches to raw transfer, gets the same trees and errors", () => {
  const parseAll = () => Object.entries(SOURCES).map(([path, text]) => parseText(path, text));
  const expected = parseAll();
  parseText("long.js", "a;".repeat(200_000));
  expect(parseAll()).toEqual(expected);
});

test("parses an operator chain that is deeper than the call stack allows", () => {
  parseText("long.js", "a;".repeat(200_000));
  expect(parseText("chain.js", `a${"+a".repeat(9000)}`).program.body).toHaveLength(1);
});
