import { describe, expect, test } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";
import { lint } from "../support/index.ts";
import type { LintOptions } from "../support/index.ts";

describe("allowDate", () => {
  const getMessageIds = (expression: string, options: LintOptions) =>
    lint(
      `import Anthropic from "@anthropic-ai/sdk";
      export const reply = (messages) => new Anthropic().messages.create({ system: \`It is \${${expression}}.\`, messages });`,
      options,
    )
      .filter(({ rule }) => rule === "no-volatile-prefix")
      .map(({ messageId }) => messageId);
  const rejectingDates = { rule: "no-volatile-prefix", options: { allowDate: false } };

  test.each([
    "new Date().toDateString()",
    "new Date().toISOString().slice(0, 10)",
    'new Date().toISOString().split("T")[0]',
    'new Date().toLocaleDateString("en-GB")',
  ])("%s is reported only with false, which strict sets", (expression) => {
    expect(getMessageIds(expression, {})).toEqual([]);
    expect(getMessageIds(expression, rejectingDates)).toEqual(["history"]);
    expect(getMessageIds(expression, { preset: "strict" })).toEqual(["history"]);
  });

  test.each(["new Date().toISOString().slice(0, 13)", "new Date().toLocaleString()"])(
    "%s is finer than a day, and is reported by default",
    (expression) => expect(getMessageIds(expression, {})).toEqual(["history"]),
  );

  test("the year is not reported with false", () => {
    expect(getMessageIds("new Date().getFullYear()", rejectingDates)).toEqual([]);
  });
});

describe("a cache key", () => {
  testInvalidCases("no-volatile-prefix", {
    "that is random for each request": `
      export const reply = (input) => openai.responses.create({
        prompt_cache_key: crypto.randomUUID(), // <- fault
        // repaired: prompt_cache_key: "lettings",
        instructions: RULES,
        input,
      });`,
    "that contains the time, in the AI SDK's provider options": `
      export const reply = (messages) => generateText({
        model: "openai/gpt-5",
        providerOptions: { openai: { promptCacheKey: \`lettings-\${Date.now()}\` } }, // <- fault
        messages,
      });`,
  });

  testValidCases({
    "that is random for each conversation": `
      export class Chat {
        private readonly key = crypto.randomUUID();
        reply(input) { return openai.responses.create({ prompt_cache_key: this.key, instructions: RULES, input }); }
      }`,
    "that is random only if the caller has none": `
      export const reply = (input, key?: string) =>
        openai.responses.create({ prompt_cache_key: key ?? crypto.randomUUID(), instructions: RULES, input });`,
  });
});
