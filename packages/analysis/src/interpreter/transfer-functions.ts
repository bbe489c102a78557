import { isLastIndex } from "../ast/initializers.ts";
import { INSERTING_METHODS } from "../ast/mutations.ts";
import type { Mutation, PathKey } from "../ast/mutations.ts";
import {
  findAncestor,
  findProperty,
  getCalleeName,
  isCall,
  isFunction,
  isLoop,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import { evaluateResult } from "./calls.ts";
import { addGuards, asCollection, putEntry, resolveKey, addUnknownFields } from "./collections.ts";
import type { ExecutionPath } from "./execution-paths.ts";
import { createOperand, evaluate, evaluateLazily } from "./expressions.ts";
import { openFrame } from "./frame.ts";
import type { Frame } from "./frame.ts";
import { nestEntries, reverseList, sortList } from "./list-methods.ts";
import { evaluateArray } from "./literals.ts";
import { readEntry } from "./members.ts";
import { concatenate } from "./operators.ts";
import {
  createConstantThunk,
  createLiteral,
  createThunk,
  createUnion,
  flattenUnion,
  isNullish,
  UNDEFINED,
  UNKNOWN,
} from "./values.ts";
import type { Collection, Entry, Guard, OrderEffect, Thunk, Value } from "./values.ts";

/** One execution of a mutation. */
export interface MutationInstance extends ExecutionPath {
  mutation: Mutation;
  /** The order effects of the mutation, if it adds an entry. */
  getInsertionEffects: () => OrderEffect[];
  /** Whether the added value outlives the function that adds it. */
  isRetained: boolean;
}

function resolvePathKey(key: PathKey, frame: Frame): Pick<Entry, "key" | "computedKey"> {
  return typeof key === "string" ? { key } : resolveKey(evaluateLazily(key, frame));
}

/** The value that an assignment, an update or `Object.defineProperty` writes. */
export function getWrittenValue(getOldValue: Thunk, { mutation, frame }: MutationInstance): Thunk {
  if (mutation.kind === "define") {
    const descriptor = unwrapExpression(mutation.descriptor);
    const part =
      descriptor.type === "ObjectExpression"
        ? (findProperty(descriptor, "get") ?? findProperty(descriptor, "value"))
        : undefined;
    if (!part) return createConstantThunk(UNKNOWN);
    return isFunction(part.value)
      ? createThunk(() => evaluateResult(openFrame(frame, part.value)))
      : evaluateLazily(part.value, frame);
  }
  if (mutation.kind !== "assign") return createConstantThunk(UNKNOWN);
  const value = createOperand(mutation.value, frame);
  if (mutation.operator === "=") return value.value;
  const previous = { node: mutation.reference, value: getOldValue };
  if (/^(\?\?|\|\||&&)=$/.test(mutation.operator)) {
    return createThunk(() =>
      createUnion(
        mutation.node,
        [previous, value].map((member) => ({ ...member, guards: [] })),
      ),
    );
  }
  return mutation.operator === "+="
    ? createThunk(() => concatenate(mutation.node, [previous, value]))
    : createConstantThunk(UNKNOWN);
}

function insertEntries(
  target: Collection,
  added: Entry[],
  orderEffects: OrderEffect[],
  instance: MutationInstance,
  atFront = false,
): Collection {
  const entries = [...target.entries];
  const hasExistingKey = ({ key, computedKey }: Entry): boolean =>
    entries.some((entry) =>
      key === undefined ? computedKey && entry.computedKey && isNullish(entry.value()) : entry.key === key,
    );
  // An entry whose key exists already keeps its index, whenever it is written.
  const insertionEffects = added.every(hasExistingKey) ? [] : instance.getInsertionEffects();
  const nested = nestEntries(instance, added).map((entry) => ({
    sourceEntry: instance.sourceEntry,
    ...entry,
    value: instance.isRetained ? createThunk(() => addUnknownFields(entry.value())) : entry.value,
    spreadSource: entry.spreadSource ?? instance.sourceEntry?.spreadSource,
  }));
  if (atFront) entries.unshift(...nested);
  else for (const entry of nested) putEntry(entries, entry);
  instance.frame.context.consumeSteps(entries.length / 64);
  return {
    ...target,
    entries,
    orderEffects: [
      ...new Set([...target.orderEffects, ...instance.orderEffects, ...orderEffects, ...insertionEffects]),
    ],
  };
}

/** Removes the entry under `key`. If the key is unknown, every entry becomes conditional. */
function removeEntries(target: Collection, key: Thunk | undefined, { mutation, guards }: MutationInstance): Collection {
  const { key: name } = resolveKey(key ?? createConstantThunk(UNKNOWN));
  const matches = (entry: Entry): boolean =>
    (entry.key ?? (target.shape === "set" ? resolveKey(entry.value).key : undefined)) === name;
  const exact = name === undefined ? [] : target.entries.filter(matches);
  if (exact.length > 0 && guards.length === 0) {
    return { ...target, entries: target.entries.filter((entry) => !exact.includes(entry)) };
  }
  const keyGuards: Guard[] = name === undefined ? [mutation.node] : [];
  const isAffected = (entry: Entry): boolean =>
    name === undefined || exact.includes(entry) || (exact.length === 0 && entry.key === undefined);
  return {
    ...target,
    entries: target.entries.map((entry) => (isAffected(entry) ? addGuards(entry, [...guards, ...keyGuards]) : entry)),
  };
}

function callMutator(target: Collection, method: string, args: Node[], instance: MutationInstance): Collection {
  const { frame, mutation } = instance;
  const [first, second] = args.map((argument) => evaluateLazily(argument, frame));
  if (method === "sort") return sortList(target, mutation.node, target.frame);
  if (method === "reverse") return reverseList(target, mutation.node, target.frame);
  if (method === "set" && first && second) {
    return insertEntries(
      target,
      [{ node: mutation.node, ...resolveKey(first), value: second, guards: [] }],
      [],
      instance,
    );
  }
  if (INSERTING_METHODS.has(method) || (method === "splice" && args.length > 2)) {
    const added = evaluateArray(mutation.node, method === "splice" ? args.slice(2) : args, frame);
    const result = insertEntries(target, added.entries, added.orderEffects, instance, method === "unshift");
    return { ...result, isMerged: result.isMerged || method === "splice" };
  }
  return removeEntries(target, method === "delete" ? first : undefined, instance);
}

/** Applies a mutation at `restPath` inside the entry under `key`. */
function mutateInsideEntry(
  target: Collection,
  key: PathKey,
  restPath: PathKey[],
  instance: MutationInstance,
): Collection {
  const { mutation, frame } = instance;
  const { key: name } = resolvePathKey(key, frame);
  const mutateLazily = (value: Thunk, guards: Guard[] = []): Thunk =>
    createThunk(() =>
      frame.context.nested(() =>
        mutateAtPath(value(), restPath, { ...instance, guards: [...instance.guards, ...guards] }),
      ),
    );
  const isLast = name === undefined && typeof key !== "string" && isLastIndex(key);
  const position = isLast ? target.entries.length - 1 : Number(name);
  const index =
    target.shape === "array" ? position : target.entries.findIndex((entry) => name !== undefined && entry.key === name);
  const entry = target.entries[index];
  if (entry) {
    // The mutation affects only one of the elements that a summary entry represents.
    const guards: Guard[] = entry.isSummary && typeof key !== "string" ? [key] : [];
    return { ...target, entries: target.entries.with(index, { ...entry, value: mutateLazily(entry.value, guards) }) };
  }
  if (name === undefined || target.shape === "array") return target;
  const value = mutateLazily(() => readEntry(target, name, mutation.node, frame));
  return { ...target, entries: [...target.entries, { node: mutation.node, key: name, value, guards: [] }] };
}

/** A write by index keeps the order of an array, unless it is part of a shuffle. */
function writeElement(target: Collection, instance: MutationInstance): Collection {
  const { node } = instance.mutation;
  const loop = findAncestor(node, isLoop);
  const isRandomCall = (inner: Node): boolean => isCall(inner) && /^random(?:Int)?$/.test(getCalleeName(inner));
  if (loop && someNode(loop, isRandomCall)) return sortList(target, loop, target.frame);
  const element = { node, value: getWrittenValue(createConstantThunk(UNKNOWN), instance), guards: [], isSummary: true };
  return { ...target, isMerged: true, entries: [...target.entries, element] };
}

function mutateEntry(target: Collection, key: PathKey, restPath: PathKey[], instance: MutationInstance): Collection {
  const { mutation, frame } = instance;
  if (restPath.length > 0 || mutation.kind === "method" || mutation.kind === "merge") {
    return mutateInsideEntry(target, key, restPath, instance);
  }
  const resolvedKey = resolvePathKey(key, frame);
  if (mutation.kind === "delete") {
    return removeEntries(
      target,
      resolvedKey.computedKey ?? createConstantThunk(createLiteral(resolvedKey.key)),
      instance,
    );
  }
  if (target.shape === "array") return writeElement(target, instance);
  const getOldValue = createThunk(() =>
    resolvedKey.key === undefined ? UNDEFINED : readEntry(target, resolvedKey.key, mutation.node, frame),
  );
  return insertEntries(
    target,
    [{ node: mutation.node, ...resolvedKey, value: getWrittenValue(getOldValue, instance), guards: [] }],
    [],
    instance,
  );
}

/** `value` after the mutation `instance` at `path` inside it. */
export function mutateAtPath(value: Value, path: PathKey[], instance: MutationInstance): Value {
  const { mutation, frame } = instance;
  const alternatives = flattenUnion(value);
  const isPlain = alternatives.every(
    (member) => member.kind === "collection" || member.kind === "external" || isNullish(member),
  );
  if (!isPlain || (value.kind === "external" && value.module !== undefined && !value.path.includes("()"))) return value;
  const isExternal = !alternatives.some(({ kind }) => kind === "collection");
  const source = asCollection(value, mutation.reference, frame);
  const [key, ...restPath] = path;
  const isIndexed = typeof key === "object" && (isLastIndex(key) || resolveBinding(key)?.scope.type === "ForStatement");
  const target: Collection = isExternal && path.length > 0 && !isIndexed ? { ...source, shape: "record" } : source;
  if (key !== undefined) return mutateEntry(target, key, restPath, instance);
  if (mutation.kind === "merge") {
    return mutation.call.arguments.slice(1).reduce((record, argument) => {
      const added = asCollection(evaluate(argument, frame), argument, frame);
      return insertEntries(record, added.entries, added.orderEffects, instance);
    }, target);
  }
  // Clients and loggers also have methods named `set`, `add` and `delete`.
  if (
    mutation.kind !== "method" ||
    target.shape === "record" ||
    (isExternal && /^(set|add|delete)$/.test(mutation.method))
  ) {
    return value;
  }
  return callMutator(target, mutation.method, mutation.call.arguments, instance);
}
