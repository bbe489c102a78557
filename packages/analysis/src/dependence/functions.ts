import { ELEMENT } from "../ast/access-paths.ts";
import { getReturnExpressions, isNullishLiteral, unwrapExpression, walkBody } from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node, NodeOfType } from "../ast/nodes.ts";
import { getEnclosingConditions, getPathConditions } from "../ast/path-conditions.ts";
import { getCallArguments } from "../call-graph/callees.ts";
import type { Callee } from "../call-graph/callees.ts";
import { isRecursiveCall } from "../call-graph/recursion.ts";
import { resolveTargets } from "../call-graph/targets.ts";
import { memoize } from "../memoize.ts";
import { readEnclosingLoops } from "./arrival.ts";
import { getEntriesSignature, readConditions } from "./conditions.ts";
import { BLANK_DEPENDENCE, createSource, INDEPENDENT, isOrderSource, isStructure, toValue } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { computeDependence } from "./expressions.ts";
import { mergeHints } from "./hints.ts";
import { readElements } from "./literals.ts";
import { createArgumentQuery, descend, memoizeDependences, withPath } from "./query.ts";
import { readIteratedElement } from "./variables.ts";

/** Reads the argument at `index` of some call. */
export type ArgumentReader = (index: number, query: Query) => Dependence[];

const getYields = memoize((fn: FunctionNode): NodeOfType<"YieldExpression">[] => {
  const yields: NodeOfType<"YieldExpression">[] = [];
  walkBody(fn, (node) => node.type === "YieldExpression" && yields.push(node));
  return yields;
});

/** A generator that returns nothing is a list of what it yields. */
function readYields(fn: FunctionNode, query: Query): Dependence[] {
  return getYields(fn).flatMap((node) => {
    if (!node.argument) return INDEPENDENT;
    const yielded = node.delegate ? computeDependence(node.argument, query) : readElements([node.argument], query);
    const conditions = readConditions(getPathConditions(node, fn, true), [yielded, INDEPENDENT], query);
    return [...yielded, ...conditions, ...readEnclosingLoops(node, fn, query)];
  });
}

/** The results of `fn`, each read by `readResult`, with the conditions that choose among them. */
export function readReturns(fn: FunctionNode, query: Query, readResult: (node: Node) => Dependence[]): Dependence[] {
  const returns = getReturnExpressions(fn);
  const outcomes = returns.map(readResult);
  const last = fn.body?.type === "BlockStatement" ? fn.body.body.at(-1) : undefined;
  if (last?.type === "IfStatement" && !last.alternate) outcomes.push(INDEPENDENT);
  const signatures = query.aspect === "entries" ? outcomes.map(getEntriesSignature) : [];
  // A condition matters only if its result differs from the one that is returned without it.
  const conditions = returns.flatMap((node, index) =>
    index < outcomes.length - 1 && signatures.length > 0 && signatures[index] === signatures.at(-1)
      ? []
      : getEnclosingConditions(node, fn),
  );
  const distinct = [...new Map(conditions.map((condition) => [condition.test, condition])).values()];
  const loops = query.aspect === "value" ? returns.flatMap((node) => readEnclosingLoops(node, fn, query)) : [];
  return [...outcomes.flat(), ...(outcomes.length > 1 ? readConditions(distinct, outcomes, query) : []), ...loops];
}

/** What the result of `fn` depends on, with its parameters symbolic. It is computed once for all calls. */
export function getFunctionSummary(fn: FunctionNode, query: Query): Dependence[] {
  return memoizeDependences(fn, "summary", query, () => {
    if (fn.generator && getReturnExpressions(fn).length === 0) {
      return fn.async ? createSource("unknown", fn) : readYields(fn, query);
    }
    return readReturns(fn, query, (node) => computeDependence(node, query));
  });
}

export function readGetter(getter: FunctionNode, query: Query): Dependence[] {
  return getFunctionSummary(getter, query).map((dependence) => ({ ...dependence, isLive: true }));
}

/** The dependence that an argument has on a source, continued along the path that `use` takes from the parameter. */
export function continueDependence(argument: Dependence, use: Dependence): Dependence[] {
  const [inner] = use.isValue ? toValue([argument]) : [argument];
  if (!inner) return INDEPENDENT;
  const sorts = use.sorts ? [...new Set([...(inner.sorts ?? []), ...use.sorts])] : inner.sorts;
  if (isStructure(inner)) return inner.source.kind === "text" && use.isIndirect ? INDEPENDENT : [{ ...inner, sorts }];
  const hint = inner.site ? inner.hint : mergeHints(inner, use.hint);
  const isHintOfUse = !inner.site && hint === use.hint;
  const continued: Dependence = {
    ...BLANK_DEPENDENCE,
    source: inner.source,
    flowPath: [inner.flowPath, use.flowPath],
    distance: inner.distance + use.distance,
    site: inner.site ?? (isOrderSource(inner) ? undefined : use.site),
    siteDistance: inner.site ? inner.siteDistance : inner.distance + (use.siteDistance ?? 0),
    hint,
    hintDistance: isHintOfUse ? inner.distance + (use.hintDistance ?? 0) : inner.hintDistance,
    hintNode: isHintOfUse ? use.hintNode : inner.hintNode,
    sorts,
    capturedFor: inner.capturedFor,
    isLive: inner.isLive,
    isValue: inner.isValue,
    isIndirect: inner.isIndirect ?? use.isIndirect,
    isDateOnly: inner.isDateOnly ?? use.isDateOnly,
    isEmbedded: inner.isEmbedded ?? use.isEmbedded,
    followingLength: (inner.followingLength ?? 0) + (use.followingLength ?? 0),
    markerPosition: use.markerPosition === "before" ? "before" : (inner.markerPosition ?? use.markerPosition),
  };
  return use.capturedFor ? capture([continued], use.capturedFor) : [continued];
}

/** The dependences of a value that is read once and kept. Later changes of state do not reach it. */
export function capture(dependences: Dependence[], lifetime: "process" | "conversation"): Dependence[] {
  return dependences.map((dependence) =>
    dependence.isLive || dependence.capturedFor === "process" || isStructure(dependence)
      ? dependence
      : { ...dependence, capturedFor: lifetime },
  );
}

/** `summary` with the parameters of `fn` replaced by what `readArgument` gives for them. */
export function applySummary(
  summary: Dependence[],
  fn: FunctionNode,
  readArgument: ArgumentReader,
  query: Query,
): Dependence[] {
  return summary.flatMap((dependence) => {
    const { source } = dependence;
    if (source.kind !== "parameter" || source.fn !== fn) return dependence;
    const argument = readArgument(source.index, createArgumentQuery(query, dependence, source));
    return argument.flatMap((inner) => continueDependence(inner, dependence));
  });
}

export function readDefault(fn: FunctionNode, index: number, query: Query): Dependence[] {
  const parameter = fn.params[index];
  return parameter?.type === "AssignmentPattern" ? computeDependence(parameter.right, query) : INDEPENDENT;
}

export function createArgumentReader(call: CallNode, callee: Callee): ArgumentReader {
  const given = getCallArguments(call, callee);
  return (index, query) => {
    if (callee.node.params[index]?.type === "RestElement") return readElements(given.slice(index), query);
    const spread = given.slice(0, index + 1).find(({ type }) => type === "SpreadElement");
    if (spread) return computeDependence(spread, withPath(query, [ELEMENT, ...query.path]));
    const argument = given[index];
    if (!argument || isNullishLiteral(argument)) return readDefault(callee.node, index, query);
    const dependences = memoizeDependences(argument, "argument", query, () => computeDependence(argument, query));
    const mayBeUndefined =
      /^(?:MemberExpression|Identifier)$/.test(unwrapExpression(argument).type) &&
      dependences.some(({ source }) => source.kind === "parameter");
    return mayBeUndefined ? [...dependences, ...readDefault(callee.node, index, query)] : dependences;
  };
}

/** The result of `call`, if it runs `callee`. */
export function readInvocation(call: CallNode, callee: Callee, query: Query): Dependence[] {
  // Recursion adds little to a summary but its arguments. If it were followed, it would read every sequence of keys.
  if (isRecursiveCall(call, callee.node)) return INDEPENDENT;
  const summary = descend(call, query, (inner) => getFunctionSummary(callee.node, inner));
  return applySummary(summary, callee.node, createArgumentReader(call, callee), query);
}

/** A function as a value. Only a call of it depends on anything. */
export function readFunction(fn: FunctionNode, query: Query): Dependence[] {
  const [call, ...path] = query.path;
  if (call === undefined || typeof call === "string") return INDEPENDENT;
  return readInvocation(call, { kind: "function", node: fn }, withPath(query, path));
}

/** The results of calling `callback` on each element of `list`. */
export function readCallback(callback: Node, list: Node, query: Query): Dependence[] {
  const callees = resolveTargets(callback, query.project).filter((target) => target.kind === "function");
  const readElement: ArgumentReader = (index, argumentQuery) =>
    index === 0 ? readIteratedElement(list, argumentQuery) : INDEPENDENT;
  if (callees.length === 0) return readElement(0, query);
  return callees.flatMap(({ node }) => applySummary(getFunctionSummary(node, query), node, readElement, query));
}
