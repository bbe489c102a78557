import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { RULES } from "../src/index.ts";
import { commitAll, createProject, lintDirectory, writeFiles } from "./support/index.ts";
import type { Files, Reported } from "./support/index.ts";

const DOCS = path.join(import.meta.dirname, "../../../docs/rules");
const FENCE = /^```(\w+) (incorrect|correct|context|committed)\b(.*)\n([^]*?)^```$/gm;

interface Example {
  kind: string;
  line: number;
  files: Files;
  committed: Files;
  options?: object;
}

/** The marks are described in docs/contributing.md. */
function getExamples(markdown: string): Example[] {
  const examples: Example[] = [];
  const context: Files = {};
  const committed: Files = {};
  for (const { 1: language, 2: kind, 3: attributes, 4: code, index } of markdown.matchAll(FENCE)) {
    const file = /\bfile=(\S+)/.exec(attributes!)?.[1] ?? `agent.${language}`;
    const options = /\boptions=(\{.*\})/.exec(attributes!)?.[1];
    if (kind === "context") context[file] = code!;
    else if (kind === "committed") committed[file] = code!;
    else {
      examples.push({
        kind: kind!,
        line: markdown.slice(0, index).split("\n").length,
        files: { ...context, [file]: code! },
        committed: { ...committed },
        options: options && JSON.parse(options),
      });
    }
  }
  return examples;
}

function findings(rule: string, { kind, files, committed, options }: Example): Reported[] {
  const root = createProject(committed);
  if (Object.keys(committed).length > 0) commitAll(root);
  writeFiles(root, files);
  const own = lintDirectory(root, { rule, options });
  // Following one rule's advice must not trip another.
  return kind === "incorrect" ? own : [...own, ...lintDirectory(root).filter((found) => found.rule !== rule)];
}

test("there is one page for each rule, and no other", () => {
  const pages = fs.existsSync(DOCS) ? fs.readdirSync(DOCS) : [];
  expect(pages.sort()).toEqual(RULES.map(({ name }) => `${name}.md`).sort());
});

describe.each(RULES.map(({ name }) => name))("docs/rules/%s.md", (rule) => {
  const page = path.join(DOCS, `${rule}.md`);
  const examples = fs.existsSync(page) ? getExamples(fs.readFileSync(page, "utf8")) : [];

  test("shows incorrect and correct code", () => {
    expect(new Set(examples.map(({ kind }) => kind))).toEqual(new Set(["incorrect", "correct"]));
  });

  test.each(examples)("the example at line $line is $kind", (example) => {
    if (example.kind === "correct") expect(findings(rule, example)).toEqual([]);
    else expect(findings(rule, example)).not.toEqual([]);
  });
});
