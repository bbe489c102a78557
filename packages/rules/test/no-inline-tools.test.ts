import { expect, test } from "vitest";
import { lint } from "./support/index.ts";

const rule = "no-inline-tools";
const tool = (name: string, description = `"Does ${name}."`): string =>
  `{ name: "${name}", description: ${description}, input_schema: { type: "object" } }`;
const ask = (tools: string): string => `import Anthropic from "@anthropic-ai/sdk";

export function ask(user: string) {
  return new Anthropic().messages.create({ model: "m", tools: [
    ${tools}
  ] });
}
`;

test("reports each definition that can move, and one fix moves them all", () => {
  const [a, b, ...others] = lint(ask(`${tool("a")},\n    ${tool("b")},\n    ${tool("c", "`For ${user}`")}`), { rule });
  expect([a, b]).toMatchObject([{ line: 5, text: tool("a"), messageId: "whole" }, { line: 6 }]);
  expect(a!.message).toContain("`a` is defined inline");
  expect(others).toEqual([]);
  expect(a!.fixed).toMatch(/const A_TOOL = \{[^;]+satisfies Anthropic.Tool;\n\nconst B_TOOL/);
  expect(a!.fixed).not.toContain("TOOL_ORDER");
  expect(lint(a!.fixed!, { rule })).toEqual([]);
});

test("asks only for the description and schema where the handler needs locals", () => {
  const code = `import { tool } from "ai";
import { z } from "zod";

export const save = (notes: string[]) =>
  tool({ description: "Save.", inputSchema: z.object({}), execute: () => notes.push("") });
`;
  const [finding] = lint(code, { rule });
  expect(finding).toMatchObject({
    messageId: "parts",
    fixed: expect.stringContaining("description: SAVE_DESCRIPTION, inputSchema: SAVE_SCHEMA"),
  });
  expect(lint(finding!.fixed!, { rule })).toEqual([]);
});

test("suggests, and does not fix, where only a type check could show the edit to be safe", () => {
  const files = (extension: string) => ({
    [`send.${extension}`]: "export const send = (request) => JSON.stringify(request);",
    [`agent.${extension}`]: `import { send } from "./send.js";\nexport const ask = () => send({ model: "m", messages: [], tools: [${tool("a")}] });`,
  });
  const [typed] = lint(files("ts"), { rule });
  expect(typed!.fixed).toBeUndefined();
  expect(typed!.suggestions).toEqual([
    { message: expect.stringContaining("type checker"), output: expect.stringContaining("tools: [A_TOOL]") },
  ]);
  expect(lint(files("js"), { rule })).toMatchObject([
    { fixed: expect.stringContaining("tools: [A_TOOL]"), suggestions: [] },
  ]);
});

test("a fix leaves alone a definition for which the rule is disabled", () => {
  const [finding, ...others] = lint(
    ask(`${tool("a")},\n    // eslint-disable-next-line prompt-cache/${rule}\n    ${tool("b")}`),
    { rule },
  );
  expect(others).toEqual([]);
  expect(finding!.fixed).toContain("A_TOOL");
  expect(finding!.fixed).not.toContain("B_TOOL");
});

test("is silent on module constants and adapters", () => {
  const code = `export const TOOLS = [${tool("a")}, ${tool("b")}];
export const adapt = (tools) => tools.map((one) => ({ name: one.name, description: one.description ?? "", input_schema: one.schema }));`;
  expect(lint(code, { rule })).toEqual([]);
});

test.each([
  ["a suppression on it", ask(`// @ts-expect-error\n    ${tool("a")}`)],
  [
    "a sibling whose properties it would no longer have",
    `export function ask() {\n  const tools = [${tool("a")}, { ...${tool("b")}, strict: true }];\n  return tools.filter((one) => one.strict).length;\n}`,
  ],
  ["checked JavaScript", { "agent.js": `// @ts-check\nexport const ask = () => JSON.stringify(${tool("a")});` }],
])("only suggests the move of a definition with %s", (_, files) => {
  const [finding] = lint(files, { rule });
  expect(finding!.fixed).toBeUndefined();
  expect(finding!.suggestions).toMatchObject([{ output: expect.stringContaining("const A_") }]);
});

test("one fix moves every definition that no comment disables", () => {
  const disabled = `// eslint-disable-next-line prompt-cache/${rule}\n    ${tool("c")}`;
  expect(lint(ask(`${tool("a")},\n    ${tool("b")},\n    ${disabled}`), { rule })[0]!.fixed).toMatch(
    /A_TOOL[^]*B_TOOL/,
  );
});
