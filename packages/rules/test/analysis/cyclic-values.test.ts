import path from "node:path";
import { Project } from "@prompt-cache/analysis";
import { FileLint, RULES } from "@prompt-cache/rules";
import { describe, expect, test } from "vitest";
import { lint } from "../support/lint.ts";
import { createProject } from "../support/project.ts";
import { addImplicitImports } from "../support/implicit-imports.ts";

const USES = {
  "a description": "return tool({ description: `Search ${value}.`, inputSchema: z.object({}) });",
  "a schema": 'return tool({ description: "Search.", inputSchema: value });',
  "a list of tools": "return anthropic.messages.create({ tools: value, messages });",
  "a request": "return anthropic.messages.create({ ...value, messages });",
  "a tool that is written to":
    "value.input_schema.strict = true; return anthropic.messages.create({ tools: [value], messages });",
  "a sort's key":
    "return anthropic.messages.create({ tools: [...TOOLS].sort((a, b) => (value(a) < value(b) ? -1 : 1)), messages });",
};

const FORMS = [
  "value.first",
  "value[0]",
  "value()",
  "[...value]",
  "{ ...value }",
  "value.map(() => value)",
  "() => value()",
];

/** The same circle within a function, at the top of a module, and through two modules. */
function cycles(form: string, use: string): Record<string, string>[] {
  const reply = (body: string) => `export function replyWithTools(messages) { ${body} }`;
  return [
    { "agent.ts": reply(`const value = ${form}; ${use}`) },
    { "agent.ts": `const value = ${form};\n${reply(use)}` },
    {
      "agent.ts": `import { other } from "./other.ts"; export const value = other.second;\n${reply(use)}`,
      "other.ts": `import { value } from "./agent.ts"; export const other = ${form};`,
    },
  ];
}

describe("every rule terminates on a variable that is assigned from itself", () => {
  test.each(Object.entries(USES))("used as %s", (_name, use) => {
    for (const circle of FORMS.flatMap((form) => cycles(form, use))) {
      const files = addImplicitImports(circle);
      const root = createProject(files);
      const lint = new FileLint(new Project(root), path.join(root, "agent.ts"), files["agent.ts"]!);
      for (const rule of RULES) lint.getFindings(rule);
      expect(lint.source).toBeDefined();
    }
  });
});

// Followed through every sequence of keys, this would exceed the test's timeout.
test("mutually recursive functions that walk a tree are summarized", () => {
  const keys = ["items", "anyOf", "oneOf", "allOf", "not", "then", "contains", "prefixItems", "names", "extra"];
  const walkers = keys.map(
    (key, index) =>
      `function walk${index}(node) { return node.${key} ? { ${keys.map((next, other) => `${next}: walk${other}(node.${next})`)} } : node; }`,
  );
  const findings = lint(`${walkers.join("\n")}
    export const search = { name: "search", input_schema: walk0({ title: \`As of \${Date.now()}\` }) };`);
  expect(findings.map(({ rule }) => rule)).toContain("no-volatile-definition");
});
