import {
  getCalleeName,
  getCallAsArgument,
  getEnclosingFunction,
  findAncestor,
  isFunction,
  getPropertyName,
  getCallAsReceiver,
  skipParentWrappers,
  findProperty,
  getReceiver,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { resolveBinding, isReference, findReferences } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { memoize } from "../memoize.ts";
import { findOrderListNames } from "./declarations.ts";

/** An expression that puts a collection of tools in the order of a list of names. */
export interface Ordering {
  /** The expression that refers to the list of names. */
  order: Node;
  /** The expression that refers to the tools. */
  collection: Node;
  /** `option` is a request's `toolOrder`, `helper` a call of `orderTools`, and `sort` a sort by rank. */
  kind: "lookup" | "option" | "helper" | "sort";
}

/** The expressions in a file that read a variable or field called `name`, under an import's alias too. */
export function findReads(file: SourceFile, name: string): Node[] {
  return file.getIdentifiers(name).flatMap((id): readonly Node[] => {
    const { parent } = id;
    if (parent?.type === "MemberExpression" && parent.property === id && !parent.computed) return [parent];
    if (parent?.type === "ImportSpecifier" && parent.local.name !== name) {
      const alias = resolveBinding(parent.local);
      return alias ? findReferences(alias) : [];
    }
    return isReference(id) && resolveBinding(id)?.id !== id && parent?.type !== "TSTypeQuery" ? [id] : [];
  });
}

export function isJoined(read: Node): boolean {
  const call = getCallAsReceiver(read);
  return call !== undefined && getCalleeName(call) === "join";
}

export function isRendered(read: Node): boolean {
  return findAncestor(read, ({ type }) => type === "JSXExpressionContainer") !== undefined;
}

/** The collection that the callback around `node` iterates, if the method is one of `methods`. */
function getIteratedCollection(node: Node, methods: RegExp): Node | undefined {
  const callback = getEnclosingFunction(node);
  const call = callback && getCallAsArgument(callback);
  return call && methods.test(getCalleeName(call)) ? getReceiver(call) : undefined;
}

/** The collections in which a variable is looked up: `tools[name]`, `tools.get(name)`, `tools.find(… === name)`. */
function findIndexedCollections(variable: Node | null | undefined): Node[] {
  const binding = variable && resolveBinding(variable);
  return (binding ? findReferences(binding) : []).flatMap((reference) => {
    const { parent } = skipParentWrappers(reference);
    if (parent?.type === "MemberExpression") {
      return unwrapExpression(parent.property) === reference ? parent.object : [];
    }
    if (parent?.type === "BinaryExpression") return getIteratedCollection(reference, /^(find|filter)$/) ?? [];
    const call = getCallAsArgument(reference);
    return (call && getCalleeName(call) === "get" && getReceiver(call)) || [];
  });
}

/** The collections that are sorted by a table made of `pairs`, as in `new Map(list.map((name, index) => [name, index]))`. */
function findCollectionsSortedByRank(pairs: Node): Node[] {
  const table = getCallAsArgument(pairs);
  const declaration =
    table && /^(Map|fromEntries)$/.test(getCalleeName(table)) ? skipParentWrappers(table).parent : undefined;
  const binding = declaration?.type === "VariableDeclarator" ? resolveBinding(declaration.id) : undefined;
  const reads = binding ? findReferences(binding) : [];
  return [...new Set(reads.flatMap((read) => getIteratedCollection(read, /^(sort|toSorted)$/) ?? []))];
}

/** The expressions that may hold the tools which the expression `list` orders. */
function findOrderedCollections(list: Node): Node[] {
  const { parent } = skipParentWrappers(list);
  if (parent?.type === "SpreadElement" && parent.parent?.type === "ArrayExpression") {
    return parent.parent.elements.length === 1 ? findOrderedCollections(parent.parent) : [];
  }
  if (
    parent?.type === "Property" &&
    getPropertyName(parent) === "toolOrder" &&
    parent.parent?.type === "ObjectExpression"
  ) {
    const tools = findProperty(parent.parent, "tools");
    return tools ? [tools.value] : [];
  }
  if (parent?.type === "ForOfStatement" && parent.left.type === "VariableDeclaration") {
    return findIndexedCollections(parent.left.declarations[0]?.id);
  }
  const outerCall = getCallAsArgument(list);
  if (outerCall) {
    return /order/i.test(getCalleeName(outerCall))
      ? outerCall.arguments.filter((other) => other !== skipParentWrappers(list))
      : [];
  }

  const call = getCallAsReceiver(list);
  if (!call) return [];
  const method = getCalleeName(call);
  const callback = call.arguments[0] && unwrapExpression(call.arguments[0]);
  if (method === "filter" || method === "slice") return findOrderedCollections(call);
  if (method === "indexOf") return [getIteratedCollection(call, /^(sort|toSorted)$/) ?? []].flat();
  if (!isFunction(callback)) return [];
  return [
    ...findIndexedCollections(callback.params[method === "reduce" ? 1 : 0]),
    ...findCollectionsSortedByRank(call),
  ];
}

function getOrderingKind(collection: Node): Ordering["kind"] {
  const [methodCall, outerCall] = [getCallAsReceiver(collection), getCallAsArgument(collection)];
  if (methodCall && /^(sort|toSorted)$/.test(getCalleeName(methodCall))) return "sort";
  if (outerCall && getCalleeName(outerCall) === "orderTools") return "helper";
  return skipParentWrappers(collection).parent?.type === "Property" ? "option" : "lookup";
}

function findOrderingsAt(order: Node): Ordering[] {
  return findOrderedCollections(order).map((collection) => ({ order, collection, kind: getOrderingKind(collection) }));
}

/** The orderings in `file` by a list that is declared, there or elsewhere, as `name`. */
export function findOrderings(file: SourceFile, name: string): Ordering[] {
  const inline = file.getIdentifiers(name).flatMap(({ parent }) => (parent?.type === "Property" ? parent.value : []));
  return [...new Set([...findReads(file, name), ...inline])].flatMap(findOrderingsAt);
}

/** The orderings in `file` that permute a collection. The interpreter evaluates lookups, but none of these. */
export const findPermutations = memoize((file: SourceFile): Ordering[] => {
  const helperCalls = file.text.includes("orderTools")
    ? file.calls.filter((call) => getCalleeName(call) === "orderTools")
    : [];
  const orderings = [
    ...findOrderListNames(file).flatMap((name) => findOrderings(file, name)),
    ...helperCalls.flatMap((call) => (call.arguments[1] ? findOrderingsAt(call.arguments[1]) : [])),
  ].filter(({ kind }) => kind !== "lookup");
  return [...new Map(orderings.map((ordering) => [ordering.collection, ordering])).values()];
});
