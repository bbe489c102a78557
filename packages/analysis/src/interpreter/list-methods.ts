import { isLastIndex, resolveInitializer } from "../ast/initializers.ts";
import type { Node } from "../ast/nodes.ts";
import { invoke } from "./calls.ts";
import type { Call } from "./calls.ts";
import {
  addGuards,
  asCollection,
  createCollection,
  createPair,
  deriveCollection,
  getElements,
  getKeyValue,
  isExact,
  joinElements,
  mapEntry,
  addUnknownEntries,
} from "./collections.ts";
import { findFlagWrites, isCheapToFold } from "./folding.ts";
import type { Frame } from "./frame.ts";
import { readComputedMember, readElement } from "./members.ts";
import { getConstants } from "./operators.ts";
import {
  createConstantThunk,
  createDerived,
  createLiteral,
  createThunk,
  createUnion,
  flattenUnion,
  getTruthiness,
  isSame,
  UNDEFINED,
  UNKNOWN,
} from "./values.ts";
import type { Collection, Entry, Operand, OrderEffect, Thunk, Value } from "./values.ts";

/** Methods whose receiver is assumed to be a list. */
export const LIST_METHODS =
  /^(map|flatMap|flat|filter|sort|toSorted|reverse|toReversed|concat|slice|values|keys|entries|join|reduce|some|every)$/;

/** The result of the callback of `map`, `filter` or a similar method for each entry. */
function evaluateCallback(list: Collection, callback: Operand | undefined, { node, frame }: Call): Thunk[] {
  const exact = isExact(list);
  return list.entries.map((entry, index) =>
    createThunk(() => {
      const fn = callback?.value() ?? UNKNOWN;
      if (fn.kind === "external") {
        return fn.path.join() === "Boolean" ? entry.value() : createDerived(node, "operation", [entry]);
      }
      return invoke(
        fn,
        [entry.value, createConstantThunk(exact ? createLiteral(index) : UNKNOWN), createConstantThunk(list)],
        node,
        frame,
      );
    }),
  );
}

export function mapList(list: Collection, callback: Operand | undefined, call: Call): Collection {
  const values = evaluateCallback(list, callback, call);
  return deriveCollection(
    list,
    call.node,
    call.frame,
    list.entries.map((entry, index) => mapEntry(entry, values[index] as Thunk)),
  );
}

export function filterList(list: Collection, callback: Operand | undefined, call: Call): Collection {
  const tests = evaluateCallback(list, callback, call);
  const folds = callback !== undefined && isCheapToFold(resolveInitializer(callback.node));
  const entries = list.entries.flatMap((entry, index) => {
    const test = tests[index] as Thunk;
    const truth = folds ? getTruthiness(test()) : undefined;
    if (truth !== undefined && findFlagWrites(callback?.node ?? call.node).length === 0) return truth ? [entry] : [];
    return [addGuards(entry, [call.node])];
  });
  return deriveCollection(list, call.node, call.frame, entries);
}

/** The entries of `inner`, with the guards and the summary flag of `outer`. */
export function nestEntries(outer: Pick<Entry, "guards" | "isSummary">, inner: Entry[]): Entry[] {
  return inner.map((entry) => ({
    ...addGuards(entry, outer.guards),
    isSummary: outer.isSummary || entry.isSummary,
  }));
}

function flattenList(list: Collection, node: Node, frame: Frame): Collection {
  const flat = { ...deriveCollection(list, node, frame, []), orderEffects: [...list.orderEffects] };
  for (const entry of list.entries) {
    const value = entry.value();
    const isNested = flattenUnion(value).some(
      (member) => member.kind === "external" || (member.kind === "collection" && member.shape === "array"),
    );
    const inner = isNested ? getElements(value, entry.node, frame) : undefined;
    if (!frame.context.consumeSteps((inner?.entries.length ?? 0) / 16)) return addUnknownEntries(flat);
    flat.entries = flat.entries.concat(
      inner ? nestEntries(entry, inner.entries).map((item) => ({ sourceEntry: entry.sourceEntry, ...item })) : [entry],
    );
    flat.orderEffects.push(...(inner?.orderEffects ?? []));
    flat.isMerged ||= inner?.isMerged;
  }
  return flat;
}

function concatLists(parts: Operand[], { node, frame }: Call): Collection {
  const entries = parts.map((part) => ({ ...part, guards: [] }));
  return flattenList(createCollection("array", node, frame, entries), node, frame);
}

/** Unlike an array's `concat`, this takes the elements of a Set or a Map too. */
export function chainIterables(parts: Operand[], call: Call): Collection {
  const arrays = parts.map(({ node, value }) => ({
    node,
    value: createThunk(() => getElements(value(), node, call.frame)),
  }));
  return concatLists(arrays, call);
}

export function sortList(input: Collection, node: Node, frame: Frame, isReversal = false): Collection {
  const orderEffects: OrderEffect[] = [{ kind: "sort", node, isReversal, input }];
  return { ...deriveCollection(input, node, frame, input.entries), orderEffects };
}

export function reverseList(input: Collection, node: Node, frame: Frame): Collection {
  const reversed = sortList(input, node, frame, true);
  const [effect, ...others] = input.orderEffects;
  const original = effect?.kind === "sort" && effect.isReversal && others.length === 0 ? effect.input : undefined;
  // Two reversals cancel out. The idiom keeps the last entry of each name.
  return original?.entries.length === input.entries.length
    ? { ...reversed, orderEffects: original.orderEffects }
    : reversed;
}

/** `list` after a call that keeps an unknown subset of its entries. */
export function selectEntries(list: Collection, { node, frame }: Call): Collection {
  const entries = list.entries.map((entry) => addGuards(entry, [node]));
  return deriveCollection(list, node, frame, entries);
}

function sliceList(list: Collection, call: Call): Collection {
  const last = list.entries.at(-1);
  const [from, to] = call.args;
  const takesLast = from !== undefined && !to && (isLastIndex(from.node) || getConstants([from])?.[0] === -1);
  if (last?.isSummary && takesLast) {
    return deriveCollection(list, call.node, call.frame, [{ ...last, isSummary: false }]);
  }
  const bounds = isExact(list) || call.args.length === 0 ? getConstants(call.args) : undefined;
  return bounds
    ? deriveCollection(list, call.node, call.frame, list.entries.slice(...(bounds as number[])))
    : selectEntries(list, call);
}

function findElement(list: Collection, call: Call): Value {
  const { entries } = filterList(list, call.args[0], call);
  const [first] = entries;
  if (first && first.guards.length === 0 && !first.isSummary) return first.value();
  return createUnion(call.node, [...entries, { node: call.node, value: createConstantThunk(UNDEFINED), guards: [] }]);
}

function reduceList(list: Collection, { node, args, frame }: Call): Value {
  const [reducer, initial] = args.map(({ value }) => value());
  if (!reducer || !initial) return UNKNOWN;
  let accumulator = initial;
  for (const entry of list.entries) {
    const before = accumulator.kind === "collection" ? new Set(accumulator.entries) : undefined;
    accumulator = invoke(
      reducer,
      [createConstantThunk(accumulator), entry.value, createConstantThunk(UNKNOWN)],
      node,
      frame,
    );
    if (!before) continue;
    const after = asCollection(accumulator, node, frame);
    accumulator = {
      ...after,
      entries: after.entries.flatMap((added) => (before.has(added) ? [added] : nestEntries(entry, [added]))),
    };
  }
  if (accumulator.kind === "collection") {
    return { ...accumulator, orderEffects: [...accumulator.orderEffects, ...list.orderEffects] };
  }
  return isExact(list)
    ? accumulator
    : createDerived(
        node,
        "operation",
        [accumulator, list].map((value) => ({ node, value: createConstantThunk(value) })),
      );
}

function joinList(list: Collection, { node, args }: Call): Value {
  const constants = isExact(list) ? getConstants([...list.entries, ...args]) : undefined;
  if (!constants) return createDerived(node, "text", [{ node, value: createConstantThunk(list) }, ...args]);
  return createLiteral(
    constants.slice(0, list.entries.length).join(constants[list.entries.length] as string | undefined),
  );
}

function hasMember(list: Collection, { node, args, frame }: Call): Value {
  const members = list.shape === "map" ? createView(list, "keys", node, frame) : list;
  const sought = args[0]?.value();
  if (sought?.kind !== "literal" || members.isMerged || members.orderEffects.length > 0) {
    return createDerived(node, "operation", []);
  }
  const candidates = members.entries.filter(({ value }) => value().kind !== "literal" || isSame(value(), sought));
  const isCertain = candidates.some(({ value, guards }) => guards.length === 0 && value().kind === "literal");
  return isCertain || candidates.length === 0 ? createLiteral(isCertain) : createDerived(node, "operation", []);
}

/** `keys`, `values` or `entries` of a collection, as an array. */
export function createView(source: Collection, view: string, node: Node, frame: Frame): Collection {
  const entries = source.entries.map((entry) => {
    if (view === "entries") return createPair(entry, frame);
    return mapEntry(entry, view === "keys" && source.shape !== "set" ? getKeyValue(entry) : entry.value);
  });
  return deriveCollection(source, node, frame, entries, "array");
}

/** A method of an array, Map or Set; undefined if it is none. */
export function callOnCollection(list: Collection, method: string, call: Call): Value | undefined {
  const { node, args, frame } = call;
  const [first] = args;
  switch (method) {
    case "map":
      return mapList(list, first, call);
    case "flatMap":
      return flattenList(mapList(list, first, call), node, frame);
    case "flat":
      return flattenList(list, node, frame);
    case "filter":
      return filterList(list, first, call);
    case "concat":
      return concatLists([{ node, value: createConstantThunk(list) }, ...args], call);
    case "slice":
    case "drop":
      return sliceList(list, call);
    case "take":
      return sliceList(list, { ...call, args: [{ node, value: createConstantThunk(createLiteral(0)) }, ...args] });
    case "toArray":
      return list;
    case "union":
      return { ...chainIterables([{ node, value: createConstantThunk(list) }, ...args], call), shape: "set" };
    case "sort":
    case "toSorted":
    case "sortBy":
    case "orderBy":
    case "shuffle":
      return sortList(list, node, frame);
    case "reverse":
    case "toReversed":
      return reverseList(list, node, frame);
    // lodash's chains
    case "uniq":
    case "uniqBy":
    case "value":
      return list;
    case "keys":
    case "values":
    case "entries":
      return createView(list, method, node, frame);
    case "find":
    case "findLast":
      return findElement(list, call);
    case "get":
      return first && readComputedMember({ ...list, shape: "map" }, first, node, frame);
    case "at": {
      const [index] = getConstants(args) ?? [];
      return typeof index === "number" ? readElement(list, index, node) : joinElements(list, node);
    }
    case "pop":
    case "shift":
      return joinElements(list, node);
    case "reduce":
      return reduceList(list, call);
    case "join":
      return joinList(list, call);
    case "has":
    case "includes":
      return hasMember(list, call);
    case "indexOf":
    case "some":
    case "every":
    case "findIndex":
      return createDerived(node, "operation", [{ node, value: createConstantThunk(list) }, ...args]);
    default:
      return undefined;
  }
}
