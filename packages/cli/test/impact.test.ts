import { expect, test } from "vitest";
import { describeImpact, flattenMessages, sortResults } from "../src/check/impact.ts";
import { toResult } from "../src/check/report.ts";
import type { CheckMessage } from "../src/check/report.ts";

function createMessage(message: string, fields: Partial<CheckMessage>): CheckMessage {
  return { ruleId: "rule", severity: 2, line: 1, column: 1, message, ...fields };
}

const RESULTS = [
  toResult("clean.js", []),
  toResult("a.js", [
    createMessage("free", { impact: "none" }),
    createMessage("restart", { impact: "process", tokens: 9000 }),
    createMessage("small turn", { impact: "turn", tokens: 10 }),
  ]),
  toResult("b.js", [
    createMessage("user warning", { impact: "conversation", severity: 1 }),
    createMessage("user error", { impact: "conversation" }),
    createMessage("large turn", { impact: "turn", tokens: 2000, severity: 1 }),
  ]),
];

test("cost orders messages by impact, then tokens, then severity", () => {
  expect(flattenMessages(RESULTS, "cost").map(({ message }) => message.message)).toEqual([
    "large turn",
    "small turn",
    "user error",
    "user warning",
    "restart",
    "free",
  ]);
});

test("cost orders files by their costliest message", () => {
  expect(sortResults(RESULTS, "cost").map(({ filePath, messages }) => [filePath, messages[0]?.message])).toEqual([
    ["b.js", "large turn"],
    ["a.js", "small turn"],
    ["clean.js", undefined],
  ]);
});

test("an impact names the tokens behind it", () => {
  expect(describeImpact(createMessage("", { impact: "conversation", tokens: 1200 }))).toBe(
    "Splits the cache between users; about 1,200 tokens of constant text behind it.",
  );
});
