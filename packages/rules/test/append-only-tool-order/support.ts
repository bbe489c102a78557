import { commitAll, createProject, lint, lintDirectory, writeFiles } from "../support/index.ts";
import type { Files, Reported } from "../support/index.ts";

export const RULE_OPTIONS = { rule: "append-only-tool-order" };

const toFiles = (source: string | Files): Files => (typeof source === "string" ? { "agent.ts": source } : source);

/** The findings once `before` is committed and `after` is written over it. */
export function lintEdit(before: string | Files, after: string | Files): Reported[] {
  const root = createProject(toFiles(before));
  commitAll(root);
  writeFiles(root, toFiles(after));
  return lintDirectory(root, RULE_OPTIONS);
}

export const lintUncommitted = (source: string | Files): Reported[] => lint(source, RULE_OPTIONS);

export const summarizeFindings = (findings: Reported[]): string[] =>
  findings.map(({ messageId, text }) => `${messageId} ${text}`);

/** An order list, from names separated by spaces. */
export const createOrder = (names: string): string =>
  `export const TOOL_ORDER = ${JSON.stringify(names.split(" ").filter(Boolean))};\n`;

export const createTool = (name: string): string =>
  `{ name: "${name}", description: "Does ${name}.", input_schema: { type: "object" } }`;

export function createLockFile(lists: Record<string, string>): Files {
  const createEntry = (names: string): object[] => names.split(" ").map((name) => ({ name, fingerprint: null }));
  const entries = Object.entries(lists).map(([id, names]) => [id, createEntry(names)]);
  return { "prompt-cache.lock.json": JSON.stringify({ version: 1, lists: Object.fromEntries(entries) }, null, 2) };
}
