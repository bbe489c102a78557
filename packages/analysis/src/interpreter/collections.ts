import type { Node } from "../ast/nodes.ts";
import type { Frame } from "./frame.ts";
import { getNamespaceEntries } from "./modules.ts";
import { createConstantThunk, createExternal, createLiteral, createThunk, createUnion, UNKNOWN } from "./values.ts";
import type { Collection, Entry, Guard, OrderEffect, Thunk, UnionMember, UnionValue, Value } from "./values.ts";

export function createCollection(
  shape: Collection["shape"],
  node: Node,
  frame: Frame,
  entries: Entry[] = [],
): Collection {
  return { kind: "collection", shape, node, frame, entries, orderEffects: [] };
}

/** A new collection with the order effects of `source`. */
export function deriveCollection(
  source: Collection,
  node: Node,
  frame: Frame,
  entries: Entry[],
  shape = source.shape,
): Collection {
  frame.context.consumeSteps(entries.length / 16);
  return {
    ...createCollection(shape, node, frame, entries),
    orderEffects: source.orderEffects,
    isMerged: source.isMerged,
  };
}

export function addGuards(entry: Entry, guards: Guard[]): Entry {
  return guards.length === 0 ? entry : { ...entry, guards: [...entry.guards, ...guards] };
}

/** Whether the entries and their order are fully known. */
export function isExact({ entries, orderEffects, isMerged: result }: Collection): boolean {
  return (
    !result && orderEffects.length === 0 && entries.every((entry) => !entry.isSummary && entry.guards.length === 0)
  );
}

export function resolveKey(key: Thunk): Pick<Entry, "key" | "computedKey"> {
  const value = key();
  return value.kind === "literal"
    ? { key: String(value.value), computedKey: undefined }
    : { key: undefined, computedKey: key };
}

export function getKeyValue(entry: Entry): Thunk {
  return entry.key === undefined
    ? (entry.computedKey ?? createConstantThunk(UNKNOWN))
    : createConstantThunk(createLiteral(entry.key));
}

/** Adds an entry. One that repeats a key keeps the index of the first, as in JavaScript. */
export function putEntry(entries: Entry[], entry: Entry, indexesByKey?: Map<string, number>): void {
  const { key } = entry;
  const index =
    key === undefined
      ? -1
      : indexesByKey
        ? (indexesByKey.get(key) ?? -1)
        : entries.findIndex((other) => other.key === key);
  const earlier = entries[index];
  if (!earlier) {
    if (key !== undefined) indexesByKey?.set(key, entries.length);
    entries.push(entry);
  } else if (entry.guards.length === 0) {
    entries[index] = entry;
  } else {
    const value = createThunk(() => createUnion(entry.node, [entry, { ...earlier, guards: [] }]));
    entries[index] = { ...earlier, value };
  }
}

/** An array with one summary entry for the elements of `value`, which is not a known collection. */
function createUnknownList(value: Value, node: Node, frame: Frame): Collection {
  const { type, path } = value.kind === "external" ? value : UNKNOWN;
  const element = createConstantThunk(createExternal(node, { type, path }));
  const entry = { node, value: element, guards: [], isSummary: true, spreadSource: value };
  return createCollection("array", node, frame, [entry]);
}

/** `value` with a summary entry ahead of its own, which take precedence for their keys. */
export function addUnknownEntries(value: Collection): Collection {
  return { ...value, entries: [...createUnknownList(UNKNOWN, value.node, value.frame).entries, ...value.entries] };
}

/** Adds unknown entries at every depth: a retained object can gain fields through aliases that are not tracked. */
export function addUnknownFields(value: Value): Value {
  if (value.kind !== "collection" || value.shape !== "record" || value.tool) return value;
  const entries = value.entries.map((entry) => ({
    ...entry,
    value: createThunk(() => addUnknownFields(entry.value())),
  }));
  return addUnknownEntries({ ...value, entries });
}

/** The key by which entries of different union members are matched. */
function getEntryIdentity(entry: Entry): unknown {
  if (entry.key !== undefined) return entry.key;
  if (entry.sourceEntry) return getEntryIdentity(entry.sourceEntry);
  const value = entry.spreadSource ?? entry.value();
  return value.kind === "literal" ? value.value : (value.node ?? entry.node);
}

/** The maximum number of guards on a merged entry, which bounds the cost of nested merges. */
const MAX_GUARDS = 24;

/** The occurrences of one entry in the members of a union. */
type Occurrences = [Occurrence, ...Occurrence[]];
interface Occurrence {
  entry: Entry;
  member: UnionMember;
  index: number;
}

function getDecidingGuards(occurrences: Occurrences, { members }: UnionValue): Guard[] {
  if (occurrences.length === members.length) return [];
  const own = occurrences.flatMap(({ member }) => member.guards);
  return own.length > 0 ? own : members.flatMap((member) => member.guards);
}

function mergeEntry(occurrences: Occurrences, union: UnionValue, node: Node): Entry {
  const [{ entry: first }] = occurrences;
  const guards = new Set<Guard>();
  for (const { entry } of occurrences) for (const guard of entry.guards) guards.add(guard);
  for (const guard of getDecidingGuards(occurrences, union)) guards.add(guard);
  const versions = (): UnionMember[] =>
    occurrences.map(({ entry, member }) => ({ node: entry.node, value: entry.value, guards: member.guards }));
  return {
    ...first,
    branchIndexes: { union, indexes: new Map(occurrences.map(({ member, index }) => [member, index])) },
    guards: [...guards].slice(-MAX_GUARDS),
    value: occurrences.every(({ entry }) => entry.value === first.value)
      ? first.value
      : createThunk(() => createUnion(node, versions())),
  };
}

const collectionsByUnion = new WeakMap<UnionValue, Collection>();

/** The entries of all members. An entry that some member lacks gets the guards that select the members. */
function mergeUnion(value: UnionValue, node: Node, frame: Frame): Collection {
  let result = collectionsByUnion.get(value);
  if (result) return result;
  collectionsByUnion.set(value, (result = createCollection("array", value.node, frame)));
  const members = value.members.map((member) => {
    const list = frame.context.nested(() => asCollection(member.value(), member.node, frame));
    return { member, list: asCollection(list, member.node, frame) };
  });
  const [only] = members;
  if (only && members.length === 1 && only.member.guards.length === 0) {
    return Object.assign(result, only.list, { entries: [...only.list.entries] });
  }

  const occurrencesByIdentity = new Map<unknown, Occurrences>();
  for (const alternative of members) {
    if (!frame.context.consumeSteps(alternative.list.entries.length)) break;
    const identities = new Set<unknown>();
    for (const [index, entry] of alternative.list.entries.entries()) {
      // Two entries of one list are never the same entry, even where one factory made both.
      const defaultIdentity = getEntryIdentity(entry);
      const identity = identities.has(defaultIdentity) ? entry : defaultIdentity;
      identities.add(identity);
      const occurrences = occurrencesByIdentity.get(identity);
      if (occurrences) occurrences.push({ entry, member: alternative.member, index });
      else occurrencesByIdentity.set(identity, [{ entry, member: alternative.member, index }]);
    }
  }
  for (const occurrences of occurrencesByIdentity.values()) result.entries.push(mergeEntry(occurrences, value, node));
  const filled = members.map(({ list }) => list).filter((list) => list.entries.length > 0);
  result.shape = filled.find((list) => list.shape !== "array")?.shape ?? "array";
  result.orderEffects = [...new Set<OrderEffect>(members.flatMap(({ list }) => list.orderEffects))];
  result.isMerged = filled.length > 1 || filled.some((list) => list.isMerged);
  return result;
}

/** Any value as a collection. `node` is where it is used as one. */
export function asCollection(value: Value, node: Node, frame: Frame): Collection {
  switch (value.kind) {
    case "collection":
      return value;
    case "union":
      return (
        frame.context.throughCallers(value.isOverCallers, () => mergeUnion(value, node, frame)) ??
        createUnknownList(UNKNOWN, node, frame)
      );
    case "namespace":
      return createCollection("record", node, frame, getNamespaceEntries(value));
    case "literal":
      return createCollection("array", node, frame);
    default:
      return createUnknownList(value, node, frame);
  }
}

export function createPair(entry: Entry, frame: Frame): Entry {
  const members = [getKeyValue(entry), entry.value].map((value) => ({ node: entry.node, value, guards: [] }));
  return mapEntry(entry, createConstantThunk(createCollection("array", entry.node, frame, members)));
}

/** An array's entry that is made from `entry`, and is present whenever that is. */
export function mapEntry(entry: Entry, value: Thunk): Entry {
  return { ...entry, key: undefined, computedKey: undefined, value, sourceEntry: entry };
}

/** The elements that iteration over `value` yields, as an array. */
export function getElements(value: Value, node: Node, frame: Frame): Collection {
  const source = asCollection(value, node, frame);
  if (source.shape === "array") return source;
  const entries = source.entries.map((entry) =>
    source.shape === "map" ? createPair(entry, frame) : mapEntry(entry, entry.value),
  );
  return deriveCollection(source, node, frame, entries, "array");
}

/** The union of the elements of `list`. */
export function joinElements(list: Collection, node: Node): Value {
  return list.entries.length === 0
    ? UNKNOWN
    : createUnion(
        node,
        list.entries.map((entry) => ({ ...entry, guards: [] })),
      );
}
