import { isInsertion, REMOVING_METHODS, sortsInPlace } from "../ast/mutations.ts";
import type { Mutation } from "../ast/mutations.ts";
import { resolveBinding } from "../ast/scope.ts";
import { findConcurrentSpawnSite } from "../call-graph/completion-order.ts";
import type { ScopedMutation } from "./abstract-location.ts";
import { enterCall, evaluateArguments } from "./calls.ts";
import { createCollection } from "./collections.ts";
import { enumerateExecutionPaths, getAllocatingFrame } from "./execution-paths.ts";
import type { ExecutionPath } from "./execution-paths.ts";
import { evaluate } from "./expressions.ts";
import { getAncestorsBelow, getNestedFrame } from "./frame.ts";
import type { Frame } from "./frame.ts";
import { concatenate } from "./operators.ts";
import { changesState } from "./state-changes.ts";
import { getWrittenValue, mutateAtPath } from "./transfer-functions.ts";
import type { MutationInstance } from "./transfer-functions.ts";
import { createConstantThunk, createThunk, createUnion, isNullish } from "./values.ts";
import type { Guard, OrderEffect, Thunk, Value } from "./values.ts";
import { getLocation } from "./variables.ts";

/** `value` after the mutations that the callee of `mutation.call` makes to its parameter. */
function applyCalleeMutations(value: Value, mutation: Mutation & { kind: "pass" }, frame: Frame): Value {
  if (value.kind !== "collection") return value;
  const callee = evaluate(mutation.call.callee, frame);
  const parameter = callee.kind === "function" ? callee.node.params[mutation.index] : undefined;
  const binding = parameter && resolveBinding(parameter);
  const args = evaluateArguments(mutation.call, frame);
  args[mutation.index] = createConstantThunk(value);
  const inner = binding && callee.kind === "function" ? enterCall(callee, args, frame) : undefined;
  const location = binding && inner && getLocation(binding, inner);
  const isReassigned = location?.mutations.some(
    ({ mutation: inside }) => inside.kind === "assign" && inside.path.length === 0,
  );
  return location && !isReassigned ? frame.context.nested(() => location.read()) : value;
}

function joinBeforeAndAfter(before: Value, after: Thunk, guards: Guard[], mutation: Mutation): Value {
  const node = mutation.kind === "assign" ? mutation.value : mutation.node;
  return createUnion(mutation.node, [
    { node, value: after, guards },
    { node: mutation.reference, value: createConstantThunk(before), guards: [] },
  ]);
}

/** Adds the order effects of the enclosing loops to a collection or string that they accumulate. */
function addOrderEffects(
  built: Value,
  orderEffects: OrderEffect[],
  { mutation, frame, sourceEntry }: MutationInstance,
): Value {
  if (built.kind === "collection") {
    return { ...built, orderEffects: [...new Set([...built.orderEffects, ...orderEffects])] };
  }
  if (mutation.kind !== "assign" || mutation.operator !== "+=" || !sourceEntry) return built;
  const order = { ...createCollection("array", mutation.node, frame), orderEffects };
  return concatenate(
    mutation.node,
    [built, order].map((part) => ({ node: mutation.value, value: createConstantThunk(part) })),
  );
}

function applyAssignment(before: Value, { isDeferred, scope }: ScopedMutation, instance: MutationInstance): Value {
  const { mutation, guards, isSummary, orderEffects } = instance;
  const value = getWrittenValue(createConstantThunk(before), instance);
  const after = orderEffects.length === 0 ? value : createThunk(() => addOrderEffects(value(), orderEffects, instance));
  const isCertain =
    guards.length === 0 &&
    !isSummary &&
    !isDeferred &&
    !getAncestorsBelow(scope, mutation.node).some(({ type }) => type === "CatchClause");
  return isCertain || (isDeferred && sortsInPlace(mutation))
    ? after()
    : joinBeforeAndAfter(before, after, guards, mutation);
}

/** Whether the index of an inserted entry depends on the timing of calls, or of concurrent tasks. */
function hasDynamicIndex({ mutation, scope, frame }: ScopedMutation, isState: boolean): boolean {
  if (isState && !getAllocatingFrame(frame)) return true;
  return findConcurrentSpawnSite(mutation.node, scope, frame.context.project) !== undefined;
}

/** The value of a location after one more mutation. */
export function applyMutation(before: Value, scoped: ScopedMutation): Value {
  const { mutation, scope, frame, isDeferred } = scoped;
  if (mutation.kind === "pass") {
    const after = applyCalleeMutations(before, mutation, getNestedFrame(frame, mutation.node));
    const guards =
      after === before ? [] : (enumerateExecutionPaths(mutation.node, scope, frame, false)[0]?.guards ?? []);
    return guards.length === 0 ? after : joinBeforeAndAfter(before, createConstantThunk(after), guards, mutation);
  }
  const isWhole = mutation.path.length === 0 && (mutation.kind === "assign" || mutation.kind === "update");
  if (!isWhole && !isNullish(before) && !["union", "collection", "external"].includes(before.kind)) return before;
  // A deferred write to a shared definition is left to `no-tool-mutation`.
  if (isDeferred && !isWhole && before.kind === "collection" && before.tool) return before;

  const isState = changesState(scoped);
  const isInserting = isInsertion(mutation);
  const getInsertionEffects = (): OrderEffect[] =>
    hasDynamicIndex(scoped, isState && isInserting) ? [{ kind: "dynamic-insertion", node: mutation.node }] : [];
  const isRemoval = mutation.kind === "delete" || (mutation.kind === "method" && REMOVING_METHODS.has(mutation.method));
  // A removal during initialization, or from a cache, does not affect a request.
  if (isDeferred && isRemoval && !isState) return before;
  // A deferred mutation may or may not have run, so the conditions around it are not evaluated.
  const paths: ExecutionPath[] =
    isDeferred && !isInserting
      ? [{ frame: getNestedFrame(frame, mutation.node), guards: [], orderEffects: [] }]
      : enumerateExecutionPaths(mutation.node, scope, frame, isInserting);
  return paths.reduce((value, path) => {
    const isUnguarded = isDeferred && isInserting && !path.isCalledByAllocator;
    const pathGuards = isUnguarded ? [] : path.guards;
    const guards = isState && !isInserting ? [mutation.node] : pathGuards;
    const instance = { ...path, guards, mutation, getInsertionEffects, isRetained: isDeferred && isInserting };
    return isWhole ? applyAssignment(value, scoped, instance) : mutateAtPath(value, mutation.path, instance);
  }, before);
}
