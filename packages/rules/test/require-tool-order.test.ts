import { expect, test } from "vitest";
import { formatLock, Lock } from "../src/index.ts";
import { lint } from "./support/index.ts";

const rule = "require-tool-order";
const ask = (tools: string): string => `const b = { name: "b", description: "B.", input_schema: { type: "object" } };
const a = { name: "a", description: "A.", input_schema: { type: "object" } };
const byName = (x, y) => (x.name < y.name ? -1 : 1);

export function ask(client) {
  const tools = ${tools};
  return client.messages.create({ model: "m", tools });
}
`;

test("reports a list, and its fix satisfies every rule", () => {
  const [finding] = lint(ask("[b, a]"), { rule });
  expect(finding).toMatchObject({ line: 6, text: "[b, a]", messageId: "implicit" });
  expect(finding!.fixed).toContain('const TOOL_ORDER = ["b", "a"] as const;');
  expect(lint(finding!.fixed!, { preset: "strict" })).toEqual([]);
});

test("replaces a sort with the order that it gives", () => {
  const [finding] = lint(ask("[b, a].sort((x, y) => (x.name < y.name ? -1 : 1))"), { rule });
  expect(finding).toMatchObject({ messageId: "sorted", fixed: expect.stringContaining('TOOL_ORDER = ["a", "b"]') });
  expect(lint(finding!.fixed!, { preset: "strict" })).toEqual([]);
});

test("only suggests an edit that may leave something unused", () => {
  const [finding] = lint(ask("[b, a].sort(byName)"), { rule });
  expect(finding!.fixed).toBeUndefined();
  expect(finding!.suggestions).toMatchObject([{ output: expect.stringContaining('TOOL_ORDER = ["a", "b"]') }]);
});

test("is silent on one tool, on a list that no order can drive, and on one that the lock pins", () => {
  expect(lint(ask("[a]"), { rule })).toEqual([]);
  expect(lint(ask("[b, a] as const"), { rule })).toEqual([]);
  const lock = formatLock(
    new Lock([["agent.ts#ask.tools", { tools: ["b", "a"].map((name) => ({ name, fingerprint: null })) }]]),
  );
  expect(lint({ "agent.ts": ask("[b, a]"), "prompt-cache.lock.json": lock }, { rule })).toEqual([]);
});

test.each([
  [
    "whose element type is used elsewhere",
    { "agent.ts": ask("[b, a]").replace("return", "tools.filter((one) => one.name);\n  return") },
  ],
  ["that is exported with an inferred type", { "agent.ts": `${ask("[]")}export const tools = [b, a];` }],
  [
    "that needs a newer `lib` than a referenced tsconfig may select",
    {
      "agent.ts":
        'import { generateText } from "ai";\nimport { a, b } from "./tools.js";\nexport const ask = (more) => generateText({ model: "m", tools: { b, a }, ...more });',
      "tsconfig.json": '{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }',
    },
  ],
])("only suggests an order for a list %s", (_, files) => {
  const [finding] = lint(files, { rule });
  expect(finding!.fixed).toBeUndefined();
  expect(finding!.suggestions).toMatchObject([{ output: expect.stringContaining("TOOL_ORDER") }]);
});
