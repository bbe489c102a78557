import { ELEMENT } from "../ast/access-paths.ts";
import { getAlternatives, getExpressionName, getNumberValue } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import {
  getCalleeName,
  getReturnExpressions,
  getStringValue,
  isCall,
  isFunction,
  isNullishLiteral,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import { resolveTargets } from "../call-graph/targets.ts";
import { addSite, createSource, INDEPENDENT, isOrderSource, toValue } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { computeDependence, readLookup, readValues } from "./expressions.ts";
import { getFunctionSummary, readCallback, readReturns } from "./functions.ts";
import { addNameHint } from "./hints.ts";
import { isDeferredTool, readElements, readEntry, readMarkers } from "./literals.ts";
import { isIndexStep, withAspect, withPath } from "./query.ts";
import { interpolate, joinSegments } from "./text.ts";

const IDENTITY_METHODS = /^(?:values|uniq|uniqBy|value|toArray)$/;
const SORT_METHODS = /^(?:sort|toSorted|reverse|toReversed|sortBy|orderBy|shuffle)$/;
const SLICE_METHODS = /^(?:slice|take|drop)$/;
const SEARCH_METHODS = /^(?:some|every|findIndex|findLastIndex)$/;

export function isListMethod(call: CallNode): boolean {
  return /^(?:map|filter|sort|sortBy|orderBy|get|find|values|keys|entries|concat|join|has)$/.test(getCalleeName(call));
}

export function addSort(dependences: Dependence[], sort: Node): Dependence[] {
  return dependences.map((dependence) =>
    dependence.sorts?.includes(sort) || dependence.site || dependence.source.kind === "text"
      ? dependence
      : { ...dependence, sorts: [...(dependence.sorts ?? []), sort] },
  );
}

export function readSorted(list: Node, sort: Node, query: Query): Dependence[] {
  const dependences = computeDependence(list, query);
  return query.path.length === 0 && query.aspect !== "value" ? addSort(dependences, sort) : dependences;
}

/** The membership and order of `list`, in the form that `query` takes them in. */
export function readListEntries(list: Node, query: Query): Dependence[] {
  const entries = computeDependence(list, withAspect(query, "entries"));
  return query.aspect === "value" ? toValue(entries) : entries;
}

/** Whether `callback` looks its parameter up in a table, so that the list which it maps selects the entries. */
function findLookup(callback: FunctionNode): Node | undefined {
  const key = callback.params[0] && resolveBinding(callback.params[0]);
  const isLookup = (node: Node): boolean => {
    const index =
      node.type === "MemberExpression" && node.computed
        ? node.property
        : isCall(node) && getCalleeName(node) === "get"
          ? node.arguments[0]
          : undefined;
    return key !== undefined && index !== undefined && resolveBinding(unwrapExpression(index)) === key;
  };
  return getReturnExpressions(callback).flatMap(getAlternatives).find(isLookup);
}

function readMappedEntries(list: Node, callback: Node | undefined, query: Query): Dependence[] {
  const entries = readListEntries(list, query);
  const fn = callback && resolveInitializer(callback);
  if (!isFunction(fn) || query.aspect === "value") return entries;
  const results = getReturnExpressions(fn);
  if (results.length > 0 && results.every(isDeferredTool)) return INDEPENDENT;
  const lookup = findLookup(fn);
  const omitsSome = results.flatMap(getAlternatives).some(isNullishLiteral);
  const whole = withAspect(query, "entries");
  const omissions = omitsSome
    ? readReturns(fn, whole, (result) => readEntry(result, whole)).filter(({ site }) => site)
    : [];
  return [
    ...(lookup ? addSite(entries, { kind: "lookup", node: lookup }) : entries),
    ...omissions,
    ...results.flatMap(readMarkers),
  ];
}

export function readMapped(list: Node, callback: Node | undefined, query: Query): Dependence[] {
  const [step, ...path] = query.path;
  if (!callback) return computeDependence(list, query);
  if (step !== undefined) return isIndexStep(step) ? readCallback(callback, list, withPath(query, path)) : INDEPENDENT;
  const entries = readMappedEntries(list, callback, query);
  return query.aspect === "entries" ? entries : [...entries, ...readCallback(callback, list, query)];
}

/** `(tool) => tool.name === "search"` */
function selectsOneByName(predicate: Node | undefined): boolean {
  const [test, ...others] = isFunction(predicate) ? getReturnExpressions(predicate) : [];
  return (
    test?.type === "BinaryExpression" &&
    others.length === 0 &&
    test.operator === "===" &&
    getExpressionName(test.left) === "name"
  );
}

function readPredicate(list: Node, predicate: Node, query: Query): Dependence[] {
  const isCallback = resolveTargets(predicate, query.project).some(({ kind }) => kind === "function");
  return isCallback
    ? toValue(readCallback(predicate, list, withAspect(query, "value")))
    : readValues([predicate], query);
}

/** A subset of `list`, which `criteria` select. */
export function readSubset(list: Node, criteria: Node[], call: CallNode, query: Query): Dependence[] {
  const dependences = computeDependence(list, query);
  const [first] = criteria;
  if (query.path.length > 0 || !first || getExpressionName(first) === "Boolean") return dependences;
  const selection = criteria.flatMap((criterion) => readPredicate(list, criterion, query));
  if (query.aspect === "value") return [...dependences, ...selection];
  const kept = selectsOneByName(first) ? dependences.filter((dependence) => !isOrderSource(dependence)) : dependences;
  return [
    ...kept,
    ...createSource("subset", call),
    ...addSite(selection, { kind: "filter", node: criteria.at(-1) as Node }),
  ];
}

/** The pages of a listing are put together again by whoever asks for them. */
function isPage(call: CallNode): boolean {
  return call.arguments.some((bound) =>
    someNode(resolveInitializer(bound), (node) => getExpressionName(node) === "cursor"),
  );
}

/** `Object.entries(record)` or `list.entries()`. */
export function readPairs(collection: Node, query: Query): Dependence[] {
  const [step, part, ...path] = query.path;
  if (step === undefined) return computeDependence(collection, query);
  return part === "0" ? INDEPENDENT : computeDependence(collection, withPath(query, [ELEMENT, ...path]));
}

export function readKeys(collection: Node, query: Query): Dependence[] {
  return query.path.length > 0 ? INDEPENDENT : readListEntries(collection, query);
}

/** One element of `list`, at an index that depends on `criteria` and on the list's length. */
function readSelectedElement(list: Node, criteria: Node[], query: Query): Dependence[] {
  const element = computeDependence(list, withPath(query, [ELEMENT, ...query.path]));
  if (query.aspect !== "value") return element;
  return [
    ...element,
    ...readListEntries(list, query),
    ...criteria.flatMap((criterion) => readPredicate(list, criterion, query)),
  ];
}

function readFlattened(list: Node, callback: Node | undefined, query: Query): Dependence[] {
  const inner = callback
    ? readCallback(callback, list, query)
    : computeDependence(list, withPath(query, [ELEMENT, ...query.path]));
  return query.path.length > 0 ? inner : [...readMappedEntries(list, callback, query), ...inner];
}

function readReduced(call: CallNode, list: Node, query: Query): Dependence[] {
  const [reducer, initial] = call.arguments;
  const callees = reducer ? resolveTargets(reducer, query.project).filter((target) => target.kind === "function") : [];
  const entries = query.path.length > 0 ? INDEPENDENT : readListEntries(list, query);
  const isSum = getNumberValue(initial) !== undefined;
  return [...(isSum ? toValue(entries) : entries), ...callees.flatMap(({ node }) => getFunctionSummary(node, query))];
}

/** A method of an array, iterator, Map or Set; undefined if `call` is none. */
export function readListMethod(call: CallNode, list: Node, query: Query): Dependence[] | undefined {
  const method = getCalleeName(call);
  const { arguments: given } = call;
  const [first] = given;
  if (IDENTITY_METHODS.test(method)) return computeDependence(list, query);
  if (SORT_METHODS.test(method)) return readSorted(list, call, query);
  if (SLICE_METHODS.test(method)) return readSubset(list, isPage(call) ? [] : given, call, query);
  if (SEARCH_METHODS.test(method)) {
    const value = withAspect(query, "value");
    return [...readListEntries(list, value), ...(first ? readPredicate(list, first, query) : [])];
  }
  switch (method) {
    case "map":
      return readMapped(list, first, query);
    case "flatMap":
    case "flat":
      return readFlattened(list, method === "flat" ? undefined : first, query);
    case "filter":
    case "difference":
    case "intersection":
      return readSubset(list, given.slice(0, 1), call, query);
    case "concat":
    case "union": {
      const isElement = (part: Node): boolean => resolveInitializer(part).type === "ObjectExpression";
      const parts = [list, ...given].map((part) =>
        isElement(part) ? readElements([part], query) : computeDependence(part, query),
      );
      return query.aspect === "content" && query.path.length === 0 ? joinSegments(parts, call) : parts.flat();
    }
    case "keys":
      return readKeys(list, query);
    case "entries":
      return readPairs(list, query);
    case "find":
    case "findLast":
    case "at":
    case "pop":
    case "shift":
      return readSelectedElement(list, given, query);
    case "get":
    case "getOrInsert":
    case "getOrInsertComputed":
      return first && addNameHint(readLookup(list, first, call, query), getStringValue(first), query);
    case "reduce":
      return readReduced(call, list, query);
    case "join":
      return query.aspect === "content" ? interpolate(list, query) : readValues([list], query);
    case "has":
    case "includes":
    case "indexOf":
      return readValues([list, ...given], query);
    default:
      return undefined;
  }
}
