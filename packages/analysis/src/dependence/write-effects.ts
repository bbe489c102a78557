import { ELEMENT } from "../ast/access-paths.ts";
import { isDeferredFunction } from "../ast/callbacks.ts";
import { getOption } from "../ast/expressions.ts";
import { findSortCall, INSERTING_METHODS, sortsInPlace } from "../ast/mutations.ts";
import type { Mutation } from "../ast/mutations.ts";
import { findAncestor, getCalleeName, isCall, isClass, isFunction, isLoop, someNode } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getPathConditions } from "../ast/path-conditions.ts";
import { MARKER_KEYS } from "../models/sdk-models.ts";
import { readRepetition } from "./arrival.ts";
import { readConditions } from "./conditions.ts";
import { addSite, createDependence, createSource, INDEPENDENT } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { computeDependence, readValues } from "./expressions.ts";
import { applySummary, createArgumentReader, readGetter } from "./functions.ts";
import { addSort } from "./list-methods.ts";
import { readElements, readEntry, readPropertyContent } from "./literals.ts";
import type { Location } from "./locations.ts";
import { isIndexStep, withAspect, withPath } from "./query.ts";
import { concatenate } from "./text.ts";
import type { Write } from "./writes.ts";

/** What one write does to the queried part of a location. */
export interface WriteEffect {
  kind: "replace" | "append" | "prepend";
  dependences: Dependence[];
  /** What it adds or removes, by which `readConditions` tells whether a condition around it matters. */
  evidence: Dependence[];
}

/** Stands for what a write removes. */
function createRemoval(node: Node, { aspect }: Query): Dependence[] {
  if (aspect === "value") return INDEPENDENT;
  return aspect === "entries" ? createSource("subset", node) : createDependence({ kind: "text", node, isWorded: true });
}

function readRemoval(mutation: Mutation, keys: Node[], query: Query): WriteEffect {
  const evidence = createRemoval(mutation.node, query);
  const selection = readValues(keys, query);
  const sited = query.aspect === "value" ? selection : addSite(selection, { kind: "filter", node: mutation.node });
  return { kind: "append", dependences: [...evidence, ...sited], evidence };
}

function append(dependences: Dependence[], kind: WriteEffect["kind"] = "append"): WriteEffect {
  return { kind, dependences, evidence: dependences };
}

/** `query` is relative to the collection that the method is called on. */
function readMethodEffect(mutation: Mutation & { kind: "method" }, query: Query): WriteEffect {
  const { method, call } = mutation;
  const [step, ...path] = query.path;
  if (!INSERTING_METHODS.has(method) && !(method === "splice" && call.arguments.length > 2)) {
    return step === undefined ? readRemoval(mutation, call.arguments, query) : append(INDEPENDENT);
  }
  const inserted =
    method === "splice" ? call.arguments.slice(2) : method === "set" ? call.arguments.slice(1, 2) : call.arguments;
  if (step === undefined) return append(readElements(inserted, query), method === "unshift" ? "prepend" : "append");
  if (!isIndexStep(step)) return append(INDEPENDENT);
  // Iterating over a Map gives pairs.
  if (method === "set" && path[0] === "0") return append(INDEPENDENT);
  return append(
    readElements(inserted, withPath(query, [ELEMENT, ...(method === "set" && path[0] === "1" ? path.slice(1) : path)])),
  );
}

/** A write to a key inside the queried value. */
function readKeyEffect({ mutation, path }: Write, query: Query): WriteEffect {
  const key = path.at(-1);
  const computedKeys = mutation.path.slice(-1).filter((last) => typeof last !== "string");
  if (mutation.kind === "delete") return readRemoval(mutation, computedKeys, query);
  if (MARKER_KEYS.includes(key ?? "")) {
    return append(query.aspect === "value" ? INDEPENDENT : createSource("marker", mutation.node));
  }
  const whole = withAspect(query, query.aspect);
  if (mutation.kind === "method") return readMethodEffect(mutation, whole);
  if (mutation.kind === "merge") {
    return append(mutation.call.arguments.slice(1).flatMap((source) => computeDependence(source, whole)));
  }
  if (mutation.kind !== "assign" || key === "length") return append(INDEPENDENT);
  if (query.aspect === "content") return append(readPropertyContent(key, mutation.value, whole));
  return append(query.aspect === "entries" ? readEntry(mutation.value, whole) : readValues([mutation.value], query));
}

function readOwnEffect(write: Write, query: Query): WriteEffect {
  const { mutation, path } = write;
  if (path.length > query.path.length) return readKeyEffect(write, query);
  const inner = withPath(query, query.path.slice(path.length));
  switch (mutation.kind) {
    case "method":
      return readMethodEffect(mutation, inner);
    case "merge":
      return append(mutation.call.arguments.slice(1).flatMap((source) => computeDependence(source, inner)));
    case "assign":
      if (mutation.operator === "+=") return append(concatenate([mutation.value], inner));
      return append(computeDependence(mutation.value, inner), "replace");
    case "define": {
      const [getter, value] = ["get", "value"].map((key) => getOption(mutation.descriptor, key));
      return append(
        isFunction(getter) ? readGetter(getter, inner) : value ? computeDependence(value, inner) : INDEPENDENT,
        "replace",
      );
    }
    default:
      return append(INDEPENDENT, mutation.kind === "delete" ? "replace" : "append");
  }
}

export function readWriteEffect(write: Write, location: Location, query: Query): WriteEffect {
  const effect = readOwnEffect(write, query);
  const { invocation, mutation } = write;
  if (!invocation) return effect;
  const { call, callee } = invocation;
  const inCallee = [
    ...effect.dependences,
    ...readConditions(getPathConditions(mutation.node, callee.node, true), [INDEPENDENT, effect.evidence], query),
    ...readRepetition({ ...write, position: mutation.node }, callee.node, location, query),
  ];
  return {
    ...effect,
    dependences: applySummary(inCallee, callee.node, createArgumentReader(call, callee), query),
  };
}

/** `before` after `write`, if that sorts, reverses or shuffles the queried list. */
export function applySort(before: Dependence[], { mutation, path }: Write, query: Query): Dependence[] | undefined {
  const isShuffle = isRandomSwap(mutation);
  if (!isShuffle && !sortsInPlace(mutation) && !(mutation.kind === "method" && mutation.method === "reverse")) {
    return undefined;
  }
  if (
    mutation.kind === "assign" &&
    !isShuffle &&
    !findAncestor(mutation.node, (outer) => isDeferredFunction(outer) && isClass(outer.parent?.parent?.parent))
  ) {
    return undefined;
  }
  const isQueriedList = path.length - Number(isShuffle) === query.path.length && query.aspect !== "value";
  if (!isQueriedList) return before;
  if (
    isShuffle &&
    before.some(({ sorts }) => sorts?.some((sort) => sort.parent?.parent === mutation.node.parent?.parent))
  ) {
    return before;
  }
  return addSort(before, (mutation.kind === "assign" && findSortCall(mutation.value)) || mutation.node);
}

/** A write by index in a loop that draws random numbers, as in a Fisher-Yates shuffle. */
function isRandomSwap({ kind, path, node }: Mutation): boolean {
  const loop = kind === "update" && typeof path.at(-1) === "object" ? findAncestor(node, isLoop) : undefined;
  return (
    loop !== undefined && someNode(loop, (inner) => isCall(inner) && /^random(?:Int)?$/.test(getCalleeName(inner)))
  );
}
