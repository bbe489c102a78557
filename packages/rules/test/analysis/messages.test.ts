import path from "node:path";
import plugin from "@prompt-cache/eslint-plugin";
import { Linter } from "eslint";
import { describe, expect, test } from "vitest";
import { lintCase } from "../support/cases.ts";
import type { Case } from "../support/cases.ts";
import { createProject, lint } from "../support/index.ts";

function getMessage(project: Case): string {
  const messages = lintCase(project).map(({ message }) => message);
  expect(messages).toHaveLength(1);
  return messages[0]!;
}

describe("a cause in another file", () => {
  const book = `
    import { describe } from "../lib/text.js";
    export const book = (user) => tool({ description: describe(user), inputSchema: z.object({}) });`;

  test.each([
    ["a volatile value", "return `At ${Date.now()}`;"],
    ["a condition", 'return user.isAdmin ? "Any flat." : "Listed flats.";'],
  ])("%s is named by its path from the root, and its line", (_name, body) => {
    const text = `export function describe(user) {\n  ${body}\n}`;
    expect(getMessage({ "src/lib/text.ts": text, "src/tools/book.ts": book })).toContain("(src/lib/text.ts:2)");
  });

  test("a query is named", () => {
    const message = getMessage({
      "db/districts.ts": "\nexport const districts = () => prisma.district.findMany();",
      "agent.ts": `
        import { districts } from "./db/districts.js";
        export async function search() {
          const slugs = (await districts()).map((row) => row.slug);
          return tool({ description: "Search.", inputSchema: z.object({ district: z.enum(slugs) }) });
        }`,
    });
    expect(message).toContain("db/districts.ts:2");
  });

  test("a sort is named", () => {
    const message = getMessage({
      "lib/sorted.ts": "\nexport const sorted = (items) => items.toSorted(byName);",
      "agent.ts": `
        import { sorted } from "./lib/sorted.js";
        export const reply = (messages) => anthropic.messages.create({ tools: sorted(TOOLS), messages });`,
    });
    expect(message).toContain("lib/sorted.ts:2");
  });
});

test("a filter with no visible request is told to move the check into the handler", () => {
  const code = "export const buildTools = (chat) => TOOLS.filter((each) => chat.scopes.includes(each.name));";
  expect(getMessage(code)).toMatch(/handler/);
});

describe("what a message claims", () => {
  const refund = (condition: string): string => `
    export const refund = (isAdmin: boolean) => ({
      name: "refund",
      description: "Refund an order.",
      input_schema: { type: "object", properties: { ...(${condition} && { waive_fee: { type: "boolean" } }) } },
    });`;

  test("a condition is named with its tool and its fix", () => {
    expect(getMessage(refund("isAdmin"))).toMatch(/^`isAdmin` changes .*`refund`.* in the handler\.$/);
  });

  test("a deployment's condition claims no cost per request", () => {
    expect(getMessage(refund("process.env.FEES"))).toMatch(/is fixed for a deployment/);
    expect(getMessage(refund("process.env.FEES"))).not.toMatch(/request/);
  });

  test("allowDeploymentConditions, which is on by default, accepts only those", () => {
    const rule = "no-conditional-schema";
    expect(lint(refund("process.env.FEES"), { rule })).toEqual([]);
    expect(lint(refund("process.env.FEES"), { rule, options: { allowDeploymentConditions: false } })).toHaveLength(1);
    expect(lint(refund("process.env.FEES && isAdmin"), { rule })).toHaveLength(1);
  });

  test("a value read at start-up is distinguished from one read per request", () => {
    const book = "tool({ description: `At ${Date.now()}`, inputSchema: z.object({}) })";
    expect(getMessage(`export const book = ${book};`)).toMatch(/replicas and restarts/);
    expect(getMessage(`export const book = () => ${book};`)).toMatch(/re-bills the conversation/);
  });

  test.each(["toSorted(byName)", "toReversed()", "toSorted(() => Math.random() - 0.5)"])(
    "%s is to be pinned, not deleted",
    (call) => {
      expect(getMessage(`export const getTools = () => TOOLS.${call};`)).toMatch(/Pin today's order.*sort only/);
    },
  );
});

describe("a wrong promptCache setting", () => {
  test.each([
    [{ wrapper: ["skill"] }, /"promptCache\.wrapper" is not a setting\. The settings are wrappers, builders/],
    [{ builders: "abilities" }, /"promptCache\.builders" must be/],
    [{ ignore: [1] }, /"promptCache\.ignore\.0" must be/],
    [{ wrappers: [""] }, /"promptCache\.wrappers\.0" must be a string that is not empty, not ""/],
    [{ tokensAfterTools: 1.5 }, /"promptCache\.tokensAfterTools" must be a whole number, 0 or more, not 1\.5/],
    ["strict", /"promptCache" must be/],
    [[], /"promptCache" must be an object, not \[\]/],
  ])("%j is one error that names it", (promptCache, problem) => {
    const cwd = createProject({ "package.json": JSON.stringify({ promptCache }) });
    const findings = new Linter({ cwd }).verify("export {};", plugin.configs.recommended, path.join(cwd, "agent.js"));
    expect(findings.map(({ message }) => message)).toEqual([expect.stringMatching(problem)]);
  });
});
