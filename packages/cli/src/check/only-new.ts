import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findCheckout, getRealPath, isSourceFile, Projects, readText } from "@prompt-cache/analysis";
import { Checkout } from "@prompt-cache/rules";
import { groupByProject } from "../select-files.ts";
import { checkProjects } from "./check-project.ts";
import type { CheckOptions } from "./check-project.ts";
import { suppressMessages } from "./report.ts";
import type { CheckMessage, CheckResult } from "./report.ts";
import { PIN_RULE_ID } from "./rule-settings.ts";
import { splitLines } from "./source-lines.ts";

/** Edits further into a long range, such as a function body, do not make its finding new. */
const MAX_KEY_LENGTH = 80;

/** The files that the analysis can read, other than source files. */
const CONFIGURATION_FILE = /(?:\.jsonc?|\.gitignore|pnpm-workspace\.yaml)$/;

/** Whitespace, quote style and trailing commas are left out, so that a formatter changes no key. */
function normalizeCode(code: string): string {
  return code.replace(/[\s"'`,;]/g, "");
}

/** The keys that identify a finding across edits, most specific first. None holds a position. */
function getMessageKeys(message: CheckMessage, lines: string[]): string[] {
  const { ruleId, line, column, endLine = line, endColumn } = message;
  const rangeLines = lines.slice(line - 1, endLine);
  const range = rangeLines.map((text, index) =>
    text.slice(index === 0 ? column - 1 : 0, line + index === endLine && endColumn ? endColumn - 1 : undefined),
  );
  const rangeKey = `${ruleId}\0${normalizeCode(range.join("")).slice(0, MAX_KEY_LENGTH)}`;
  const lineKey = `${rangeKey}\0${normalizeCode(rangeLines[0] ?? "")}`;
  return [`${lineKey}\0${normalizeCode(lines[line - 2] ?? "")}`, lineKey, rangeKey];
}

/** The messages of `current` that pair with one in `base`. Each base message pairs at most once. */
function findExistingMessages(current: CheckResult, base: CheckResult): Set<CheckMessage> {
  const [unpaired, unpairedAtBase] = [current, base].map(({ filePath, messages }) => {
    const lines = splitLines(readText(filePath));
    return new Map(messages.map((message) => [message, getMessageKeys(message, lines)]));
  }) as [Map<CheckMessage, string[]>, Map<CheckMessage, string[]>];
  const existing = new Set<CheckMessage>();
  for (const keyIndex of [0, 1, 2]) {
    const candidates = Map.groupBy(unpairedAtBase.keys(), (message) => unpairedAtBase.get(message)?.[keyIndex]);
    for (const [message, keys] of unpaired) {
      const counterpart = candidates.get(keys[keyIndex])?.shift();
      if (!counterpart) continue;
      existing.add(message);
      unpaired.delete(message);
      unpairedAtBase.delete(counterpart);
    }
  }
  return existing;
}

/** Checks the base's version of each file in a temporary copy of the base, where imports resolve as they did there. */
function findExistingInCheckout(
  top: string,
  results: CheckResult[],
  ref: string,
  options: CheckOptions,
): CheckMessage[] {
  const checkout = Checkout.find(top) as Checkout;
  const commit = checkout.getMergeBase(ref);
  const directory = getRealPath(fs.mkdtempSync(path.join(os.tmpdir(), "prompt-cache-base-")));
  try {
    checkout.exportFiles(commit, directory, (file) => isSourceFile(file) || CONFIGURATION_FILE.test(file));
    const oldPaths = checkout.findRenames(commit);
    const resultsByBasePath = new Map(
      results.map((result) => {
        const relativePath = path.relative(top, oldPaths.get(result.filePath) ?? result.filePath);
        return [path.join(directory, relativePath), result];
      }),
    );
    const selections = groupByProject([...resultsByBasePath.keys()], new Projects(directory));
    return checkProjects(selections, options).results.flatMap((base) => [
      ...findExistingMessages(resultsByBasePath.get(base.filePath) as CheckResult, base),
    ]);
  } finally {
    fs.rmSync(directory, { recursive: true, force: true });
  }
}

/** Suppresses the messages that already existed at the commit where this branch left `ref`, other than those about pinned lists. */
export function suppressExisting(results: CheckResult[], ref: string, options: CheckOptions): CheckResult[] {
  const candidates = results.filter(({ messages }) => messages.some(({ ruleId }) => ruleId !== PIN_RULE_ID));
  const existing = new Set(
    [...Map.groupBy(candidates, ({ filePath }) => findCheckout(path.dirname(filePath)))].flatMap(([top, group]) =>
      top === undefined ? [] : findExistingInCheckout(top, group, ref, options),
    ),
  );
  return results.map((result) =>
    suppressMessages(result, "base", (message) => message.ruleId !== PIN_RULE_ID && existing.has(message)),
  );
}
