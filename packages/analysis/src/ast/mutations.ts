import { memoize } from "../memoize.ts";
import { isSameExpression } from "./expressions.ts";
import {
  getArgumentIndex,
  getCalleeName,
  getMemberName,
  getMemberPath,
  getStringValue,
  isCall,
  isFunction,
  skipParentWrappers,
  someNode,
  walk,
} from "./nodes.ts";
import type { CallNode, Node } from "./nodes.ts";

/** A key in the access path of a mutation: its name, or the expression that computes it. */
export type PathKey = string | Node;

/** A mutation through one reference to a variable or field, to it or to something at `path` inside it. */
export type Mutation = { node: Node; reference: Node; path: PathKey[] } & (
  | { kind: "assign"; operator: string; value: Node }
  /** `x++`, or a write by destructuring: the new value is not followed. */
  | { kind: "update" }
  | { kind: "delete" }
  | { kind: "method"; method: string; call: CallNode }
  | { kind: "merge"; call: CallNode }
  | { kind: "define"; descriptor: Node }
  /** The reference is passed to a function, which may mutate it. */
  | { kind: "pass"; call: CallNode; index: number }
);

export const INSERTING_METHODS = new Set(["push", "unshift", "set", "add"]);
export const REMOVING_METHODS = new Set(["delete", "splice", "pop", "shift"]);
export const MUTATING_METHODS = new Set([...INSERTING_METHODS, ...REMOVING_METHODS, "sort", "reverse"]);

/** Whether `mutation` adds an entry to a list, set or map, or to a record under a computed key. */
export function isInsertion(mutation: Mutation): boolean {
  return mutation.kind === "method"
    ? INSERTING_METHODS.has(mutation.method)
    : mutation.kind === "assign" && typeof mutation.path.at(-1) === "object";
}

/** `list.sort(…)`, or an assignment of a sorted copy of the same variable. */
export function sortsInPlace(mutation: Mutation): boolean {
  if (mutation.kind !== "assign") return mutation.kind === "method" && mutation.method === "sort";
  return findSortCall(mutation.value) !== undefined && readsOwnTarget(mutation);
}

/** The last call of `sort` or `toSorted` that evaluating `node` makes. */
export function findSortCall(node: Node): Node | undefined {
  let sort: Node | undefined;
  walk(node, (inner) => {
    if (isCall(inner) && /^(?:sort|toSorted)$/.test(getCalleeName(inner))) sort ??= inner;
    return !isFunction(inner);
  });
  return sort;
}

/** Whether an assignment computes its value from the old one, as `list = [...list, added]` does. */
export function readsOwnTarget({ node }: Mutation): boolean {
  return node.type === "AssignmentExpression" && someNode(node.right, (inner) => isSameExpression(inner, node.left));
}

function isDestructuringTarget(node: Node): boolean {
  const parent = node.parent;
  return (
    parent?.type === "ArrayPattern" ||
    (parent?.type === "Property" && parent.parent?.type === "ObjectPattern" && parent.value === node)
  );
}

/** The mutation at `reference`, if there is one. */
export function getMutationAt(reference: Node): Mutation | undefined {
  const path: PathKey[] = [];
  let target = skipParentWrappers(reference);
  while (target.parent?.type === "MemberExpression" && target.parent.object === target) {
    path.push(getMemberName(target.parent) ?? target.parent.property);
    target = skipParentWrappers(target.parent);
  }
  const node = target.parent;
  if (!node) return undefined;
  if (node.type === "AssignmentExpression" && node.left === target) {
    return { kind: "assign", node, reference, path, operator: node.operator, value: node.right };
  }
  if (node.type === "UpdateExpression" || isDestructuringTarget(target)) {
    return { kind: "update", node, reference, path };
  }
  if (node.type === "UnaryExpression" && node.operator === "delete") return { kind: "delete", node, reference, path };
  if (!isCall(node)) return undefined;

  if (node.callee === target) {
    const method = path.pop();
    const isMutating = typeof method === "string" && MUTATING_METHODS.has(method);
    return isMutating ? { kind: "method", node, reference, path, method, call: node } : undefined;
  }
  const index = getArgumentIndex(node, target);
  const callee = index === 0 ? getMemberPath(node.callee).join(".") : "";
  if (/^(Object\.assign|(_\.|lodash\.)?merge)$/.test(callee)) {
    return { kind: "merge", node, reference, path, call: node };
  }
  const [, key, descriptor] = node.arguments;
  if (callee === "Object.defineProperty" && key && descriptor) {
    return { kind: "define", node, reference, path: [...path, getStringValue(key) ?? key], descriptor };
  }
  return path.length === 0 ? { kind: "pass", node, reference, path, call: node, index } : undefined;
}

/** The mutations at any of `references`, in the order in which they take effect. */
export const getMutations = memoize((references: readonly Node[]): Mutation[] =>
  references.flatMap((reference) => getMutationAt(reference) ?? []).sort((a, b) => a.node.end - b.node.end),
);
