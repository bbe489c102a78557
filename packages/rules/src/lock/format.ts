import { getMemberId, ProjectError } from "@prompt-cache/analysis";
import * as v from "valibot";
import type { MemberIds } from "./changes.ts";

const LATEST_VERSION = 2;
const MAX_PROBLEM_LENGTH = 85;

export interface PinnedTool {
  /** Null for a part of the list that is known only at run time. */
  name: string | null;
  /** A hash of what the tool sends, or null if its definition cannot be evaluated. */
  fingerprint: string | null;
  /** For a run-time part, the expression that supplies it. */
  source?: string;
}

export interface LockEntry {
  tools: PinnedTool[];
  /** Read from version 1, and not recorded since. It may cover only part of its list. */
  isPartial?: boolean;
  /** Version 1 would give `tools` another meaning. */
  requiresVersion2?: boolean;
  /** The id of the list that this one is built from, if both have the same `tools`. */
  aliasOf?: string;
}

/** A record of `pin --accept`: the digests of the orders that it replaced, and of the order that it accepted. */
export interface Acceptance {
  from: string[];
  to: string;
}

/** The entry of each list, by the list's id. */
export class Lock extends Map<string, LockEntry> {
  acceptances = new Map<string, Acceptance>();

  clone(): Lock {
    return Object.assign(new Lock(this), { acceptances: new Map(this.acceptances) });
  }
}

export function getMemberIds(tools: readonly PinnedTool[]): MemberIds {
  return tools.map(getMemberId);
}

const ListIdSchema = v.pipe(v.string(), v.regex(/.#./, "Expected a key of the form path#NAME"));

function createRecordSchema<Value>(value: v.GenericSchema<Value>): v.GenericSchema<unknown, Record<string, Value>> {
  const isNotArray = v.custom<Record<string, Value>>(
    (input) => !Array.isArray(input),
    "Expected an object but received an array",
  );
  return v.pipe(isNotArray, v.record(ListIdSchema, value));
}

const LockSchema = v.strictObject({
  version: v.picklist([1, LATEST_VERSION]),
  lists: createRecordSchema(
    v.array(
      v.strictObject({
        name: v.nullable(v.string()),
        fingerprint: v.nullable(v.string()),
        source: v.optional(v.string()),
      }),
    ),
  ),
  aliases: v.optional(createRecordSchema(ListIdSchema), {}),
  accepted: v.optional(createRecordSchema(v.strictObject({ from: v.array(v.string()), to: v.string() })), {}),
  partial: v.optional(v.array(ListIdSchema), []),
});

function createLock({ version, lists, aliases, accepted, partial }: v.InferOutput<typeof LockSchema>): Lock {
  const lock = new Lock();
  for (const [id, tools] of Object.entries(lists)) {
    lock.set(
      id,
      version === 1 || partial.includes(id) ? { tools, isPartial: true } : { tools, requiresVersion2: true },
    );
  }
  for (const [id, aliasOf] of Object.entries(aliases)) {
    // Deleting an entry unpins its aliases too.
    const tools = lists[aliasOf]?.map((tool) => ({ ...tool, fingerprint: null }));
    if (tools && !lock.has(id)) lock.set(id, { tools, aliasOf, requiresVersion2: true });
  }
  lock.acceptances = new Map(Object.entries(accepted));
  return lock;
}

/** Throws a ProjectError, which calls the lock `label`, unless `text` is a valid lock that this release can read. */
export function parseLock(text: string, label: string): Lock {
  const markerIndex = text.split("\n").findIndex((line) => /^(?:<{7}|={7}|>{7}|\|{7})/.test(line));
  if (markerIndex >= 0) {
    throw new ProjectError(
      `${label} has a merge conflict at line ${markerIndex + 1}. Keep the side that is deployed, then run \`prompt-cache pin\`.`,
    );
  }
  const createDamageError = (problem: string): ProjectError =>
    new ProjectError(
      `${label} is damaged (${problem.slice(0, MAX_PROBLEM_LENGTH)}). Restore it from version control, or delete it and run \`prompt-cache pin\`.`,
    );

  let json: { version?: unknown } | null;
  try {
    json = JSON.parse(text) as typeof json;
  } catch (error) {
    throw createDamageError((error as Error).message.replace(/\s+/g, " "));
  }
  if (typeof json?.version === "number" && json.version > LATEST_VERSION) {
    throw new ProjectError(
      `${label} has the newer format version ${json.version}, and this release reads up to version ${LATEST_VERSION}. Upgrade eslint-plugin-prompt-cache.`,
    );
  }
  const result = v.safeParse(LockSchema, json, { abortEarly: true });
  if (result.success) return createLock(result.output);
  const [issue] = result.issues;
  throw createDamageError([v.getDotPath(issue), issue.message].filter(Boolean).join(": "));
}

const { stringify } = JSON;

function formatBlock(brackets: "{}" | "[]", lines: string[]): string {
  const body = lines.length === 0 ? "" : `\n${lines.join(",\n")}`.replaceAll("\n", "\n  ") + "\n";
  return brackets.charAt(0) + body + brackets.charAt(1);
}

function formatRecord<Value>(entries: Iterable<[string, Value]>, formatValue: (value: Value) => string): string {
  const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  return formatBlock(
    "{}",
    sorted.map(([id, value]) => `${stringify(id)}: ${formatValue(value)}`),
  );
}

function formatTool({ name, fingerprint, source }: PinnedTool): string {
  const sourceField = source === undefined ? "" : `, "source": ${stringify(source)}`;
  return `{ "name": ${stringify(name)}, "fingerprint": ${stringify(fingerprint)}${sourceField} }`;
}

/** The lock's text, in the lowest version that holds it. Ids are sorted and each tool has a line, for readable diffs. */
export function formatLock(lock: Lock): string {
  // An alias whose target was recorded without it keeps its own tools.
  const isAlias = ({ tools, aliasOf = "" }: LockEntry): boolean => {
    const target = lock.get(aliasOf);
    return (
      target !== undefined &&
      !target.aliasOf &&
      stringify(getMemberIds(target.tools)) === stringify(getMemberIds(tools))
    );
  };
  const { aliases = [], lists = [] } = Object.groupBy(lock, ([, entry]) => (isAlias(entry) ? "aliases" : "lists"));
  const isVersion2 = lock.acceptances.size > 0 || lock.values().some((entry) => entry.requiresVersion2);
  const partialIds = isVersion2 ? lists.flatMap(([id, { isPartial }]) => (isPartial ? stringify(id) : [])).sort() : [];
  const formatAcceptance = ({ from, to }: Acceptance): string =>
    `{ "from": [${from.map((digest) => stringify(digest)).join(", ")}], "to": ${stringify(to)} }`;
  const fields = [
    `"version": ${isVersion2 ? 2 : 1}`,
    `"lists": ${formatRecord(lists, ({ tools }) => formatBlock("[]", tools.map(formatTool)))}`,
    aliases.length > 0 && `"aliases": ${formatRecord(aliases, ({ aliasOf }) => stringify(aliasOf))}`,
    lock.acceptances.size > 0 && `"accepted": ${formatRecord(lock.acceptances, formatAcceptance)}`,
    partialIds.length > 0 && `"partial": ${formatBlock("[]", partialIds)}`,
  ];
  return `${formatBlock(
    "{}",
    fields.filter((field) => field !== false),
  )}\n`;
}
