import fs from "node:fs";
import path from "node:path";
import { describeReadFailure, getRelativePath, ProjectError, readText } from "@prompt-cache/analysis";
import { getRuleId } from "@prompt-cache/rules";
import * as v from "valibot";
import { formatPath } from "../notices.ts";
import { UsageError } from "../usage-error.ts";
import type { CheckFlags } from "./flags.ts";
import { suppressMessages } from "./report.ts";
import type { CheckResult } from "./report.ts";
import type { RuleSettings } from "./rule-settings.ts";

/** ESLint's format: file path, then rule id, then the number of errors to suppress. */
const SuppressionsSchema = v.pipe(
  v.unknown(),
  v.check((input) => !Array.isArray(input)),
  v.record(v.string(), v.record(v.string(), v.looseObject({ count: v.pipe(v.number(), v.integer()) }))),
);

type Entries = v.InferOutput<typeof SuppressionsSchema>;

function readEntries(file: string): Entries {
  if (!fs.existsSync(file)) return {};
  let json: unknown;
  try {
    json = JSON.parse(readText(file));
  } catch (cause) {
    const reason = cause instanceof SyntaxError ? cause.message : describeReadFailure(cause);
    throw new ProjectError(`${formatPath(file)} is not a valid suppressions file: ${reason}.`, { cause });
  }
  if (v.is(SuppressionsSchema, json)) return json as Entries;
  throw new ProjectError(`${formatPath(file)} must map each file path to { "<rule id>": { "count": <integer> } }.`);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** As in ESLint, a path is relative to the working directory, wherever the suppressions file is. */
function getEntryKey({ filePath }: CheckResult): string {
  return getRelativePath(process.cwd(), filePath);
}

/** As in ESLint, only errors count. */
function countErrors({ messages }: CheckResult, ruleId: string): number {
  return messages.filter((message) => message.ruleId === ruleId && message.severity === 2).length;
}

/** ESLint's bulk suppressions file. The entries of other plugins' rules are never changed. */
class Suppressions {
  readonly #file: string;
  readonly #entries: Entries;
  readonly #originalText: string;

  constructor(file: string) {
    this.#file = file;
    this.#entries = readEntries(file);
    this.#originalText = this.#serialize();
  }

  /** Records every error in `results`. */
  addAll(results: CheckResult[]): void {
    for (const result of results) {
      for (const { ruleId, severity } of result.messages) {
        if (!ruleId || severity !== 2) continue;
        (this.#entries[getEntryKey(result)] ??= {})[ruleId] = { count: countErrors(result, ruleId) };
      }
    }
  }

  /** The entries of enabled rules whose count exceeds the number of errors. A deleted file has no errors. */
  findUnused(results: CheckResult[], settings: RuleSettings): { key: string; ruleId: string; errorCount: number }[] {
    const resultsByKey = new Map(results.map((result) => [getEntryKey(result), result]));
    const ruleIds = [...settings].filter(([, { severity }]) => severity === 2).map(([rule]) => getRuleId(rule));
    return Object.entries(this.#entries).flatMap(([key, rules]) => {
      const result = resultsByKey.get(key);
      return ruleIds.flatMap((ruleId) => {
        const count = rules[ruleId]?.count;
        if (count === undefined || (!result && fs.existsSync(key))) return [];
        const errorCount = result ? countErrors(result, ruleId) : 0;
        return errorCount < count ? { key, ruleId, errorCount } : [];
      });
    });
  }

  prune(results: CheckResult[], settings: RuleSettings): void {
    for (const { key, ruleId, errorCount } of this.findUnused(results, settings)) {
      const rules = this.#entries[key] as Entries[string];
      if (errorCount > 0) rules[ruleId] = { count: errorCount };
      else Reflect.deleteProperty(rules, ruleId);
      if (Object.keys(rules).length === 0) Reflect.deleteProperty(this.#entries, key);
    }
  }

  /** Suppresses a rule's messages in a file, unless it has more errors there than its entry counts. */
  apply(result: CheckResult): CheckResult {
    return suppressMessages(result, "file", ({ ruleId }) => {
      if (!ruleId) return false;
      const errorCount = countErrors(result, ruleId);
      return errorCount > 0 && errorCount <= (this.#entries[getEntryKey(result)]?.[ruleId]?.count ?? 0);
    });
  }

  /** Writes the file if an entry has changed. */
  async save(): Promise<void> {
    const text = this.#serialize();
    if (text === this.#originalText) return;
    const { default: writeFileAtomic } = await import("write-file-atomic");
    fs.mkdirSync(path.dirname(this.#file), { recursive: true });
    await writeFileAtomic(this.#file, text);
  }

  /** The same bytes as ESLint writes, so that the two tools do not reformat each other's output. */
  #serialize(): string {
    return JSON.stringify(this.#entries, sortKeys, 2);
  }
}

/** Updates the suppressions file as `flags` request, and returns `results` with its entries applied. */
export async function applySuppressions(results: CheckResult[], flags: CheckFlags): Promise<CheckResult[]> {
  const { suppressionsLocation, suppressAll, pruneSuppressions, settings } = flags;
  if (suppressionsLocation && !suppressAll && !fs.existsSync(suppressionsLocation)) {
    throw new UsageError(`${formatPath(suppressionsLocation)} does not exist. Create it with --suppress-all.`);
  }
  const file = suppressionsLocation || path.resolve("eslint-suppressions.json");
  const suppressions = new Suppressions(file);
  if (suppressAll) suppressions.addAll(results);
  if (pruneSuppressions) suppressions.prune(results, settings);
  await suppressions.save();

  for (const { key, ruleId } of suppressions.findUnused(results, settings)) {
    console.error(
      `${formatPath(file)} counts more errors of ${ruleId} in ${formatPath(path.resolve(key))} than remain. Run \`prompt-cache check --prune-suppressions\`.`,
    );
  }
  return results.map((result) => suppressions.apply(result));
}
