import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { lint } from "../support/index.ts";
import type { Files } from "../support/index.ts";

const FIXTURES = path.join(import.meta.dirname, "../../../../test-fixtures");
const MARKER = " // <- fault";

function readFiles(...segments: string[]): Files {
  const directory = path.join(FIXTURES, ...segments);
  const names = fs.readdirSync(directory, { recursive: true, encoding: "utf8" });
  return Object.fromEntries(
    names
      .filter((name) => fs.statSync(path.join(directory, name)).isFile())
      .map((name) => [name.replaceAll(path.sep, "/"), fs.readFileSync(path.join(directory, name), "utf8")]),
  );
}

function getMarkedLocations(files: Files): string[] {
  return Object.entries(files).flatMap(([file, text]) =>
    text.split("\n").flatMap((line, index) => (line.includes(MARKER) ? `${file}:${index + 1}` : [])),
  );
}

/** Where a fixture marks a call, and the finding is on the line that the call leads to, or on the `if` around it. */
const REPORTED_AT: Record<string, string[]> = {
  "report-active-tools-per-step": ["agent.ts:12"],
  "report-clock-after-stable-system-text": ["orchestrator.ts:14"],
  "report-gateway-prepends-recall": ["gateway.ts:12"],
  "report-phase-swaps-session-tools": ["session.ts:8"],
  "report-truncation-follows-remaining-budget": ["budget.ts:13"],
  "report-window-in-sql-limit": ["store.ts:15"],
  "report-completion-order-registry": ["agent.ts:11"],
  "report-conditional-property": ["agent.ts:15"],
  "report-recency-order": ["agent.ts:14"],
  "report-sort-after-breakpoint": ["agent.ts:23"],
};

const PROJECTS = fs.readdirSync(path.join(FIXTURES, "lint")).map((name) => {
  const { rules, allowed = [] } = JSON.parse(fs.readFileSync(path.join(FIXTURES, "lint", name, "case.json"), "utf8"));
  return { name, rules: rules as string[], allowed: allowed as string[] };
});

describe("test-fixtures/lint", () => {
  test.each(PROJECTS.filter(({ rules }) => rules.length > 0))("$name has one finding, at its fault", (project) => {
    const files = readFiles("lint", project.name, "bad");
    const findings = lint(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [name, text.replaceAll(MARKER, "")])),
    );
    expect(findings.map(({ rule }) => rule)).toEqual([expect.toBeOneOf(project.rules)]);

    // A cause in a file that says nothing of tools is named in the message.
    const { file, line, message } = findings[0]!;
    const named = [`${file}:${line}`, ...(message.match(/[\w./-]+\.\w+:\d+/g) ?? [])];
    expect(named).toContainEqual(expect.toBeOneOf(REPORTED_AT[project.name] ?? getMarkedLocations(files)));
  });

  test.each(PROJECTS)("$name is clean without its fault", ({ name, allowed }) => {
    expect(lint(readFiles("lint", name, "good")).filter(({ rule }) => !allowed.includes(rule))).toEqual([]);
  });
});

describe("test-fixtures/migrate", () => {
  test.each(fs.readdirSync(path.join(FIXTURES, "migrate")))("the codemod adds no finding to %s", (name) => {
    const input = readFiles("migrate", name, "input");
    const before = lint(input).map(({ rule }) => rule);
    const after = lint({ ...input, ...readFiles("migrate", name, "output") });
    for (const { rule, message } of after) {
      expect(before, message).toContain(rule);
      before.splice(before.indexOf(rule), 1);
    }
    expect(after.filter(({ rule }) => rule === "append-only-tool-order")).toEqual([]);
  });
});
