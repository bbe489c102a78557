import { resolveInitializer, getNumberValue } from "../../ast/initializers.ts";
import { findEnclosingIterations, findLoopExits, getMeasuredList, isAccumulator } from "../../ast/iterations.ts";
import type { Iteration } from "../../ast/iterations.ts";
import {
  getCalleeName,
  getReturnExpressions,
  isFunction,
  getMemberPath,
  getStringValue,
  isCall,
  someNode,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { FunctionNode, Node } from "../../ast/nodes.ts";
import { getPredicates, isRelational } from "../../ast/predicates.ts";
import { resolveBinding } from "../../ast/scope.ts";
import type { Binding } from "../../ast/scope.ts";
import { findLocalMutations, someInSlice } from "../../ast/slices.ts";
import { encloses } from "../../ast/source-file.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";

/** An index that moves as a list grows. */
export interface Boundary {
  /** `last`: the last element. `turn`: the last message of a role. `count`: a number of elements before the end. */
  kind: "last" | "turn" | "count";
  /** For `count`, that number. */
  limit?: Node;
}

/** Whether `node` rounds to a multiple, so that what depends on it moves in batches. */
function isQuantization(node: Node): boolean {
  if (node.type === "BinaryExpression") {
    return (
      node.operator === "%" ||
      (node.operator === "*" && [node.left, node.right].some((operand) => someInSlice(operand, isRoundedQuotient)))
    );
  }
  return false;
}

function isRoundedQuotient(node: Node): boolean {
  const [argument] =
    isCall(node) && /^Math\.(?:floor|ceil|trunc)$/.test(getMemberPath(node.callee).join(".")) ? node.arguments : [];
  return argument?.type === "BinaryExpression" && argument.operator === "/";
}

export function isQuantized(expression: Node): boolean {
  return someInSlice(expression, isQuantization);
}

export function mentionsRole(root: Node, role = /^(?:user|assistant)$/): boolean {
  return someNode(root, (node) => role.test(getStringValue(node) ?? ""));
}

/** `count`, if `node` is `-count`. */
export function getNegatedOperand(node: Node | undefined): Node | undefined {
  const value = node && unwrapExpression(node);
  if (value?.type === "BinaryExpression" && value.operator === "*") return getNegatedOperand(value.left) && value;
  return value?.type === "UnaryExpression" && value.operator === "-" ? value.argument : undefined;
}

/** The relational test of a counter that `iteration` updates, among the predicates of `node`. */
export function findCounterTest(predicates: { test: Node }[], iteration: Iteration): Node | undefined {
  const isCounter = (node: Node, binding: Binding | undefined): boolean =>
    !!binding && isAccumulator(node, binding, iteration);
  return predicates.find(
    ({ test }) =>
      isRelational(test) &&
      someInSlice(test, isCounter, { isBarrier: (binding) => !encloses(iteration.scope, binding.scope) }),
  )?.test;
}

/** The boundary that a backward loop stores in the variable `reference`. */
function getSearchedBoundary(reference: Node): Boundary | undefined {
  for (const mutation of findLocalMutations(reference)) {
    const [loop] =
      mutation.kind === "assign" && mutation.path.length === 0 ? findEnclosingIterations(mutation.node) : [];
    if (!loop?.isReversed || !loop.index || !someNode(mutation.node, (node) => resolveBinding(node) === loop.index)) {
      continue;
    }
    const exits = findLoopExits(loop).flatMap((exit) => getPredicates(exit, loop.scope));
    const test = findCounterTest([...exits, ...getPredicates(mutation.node, loop.scope)], loop);
    if (test) return { kind: "count", limit: test };
    if (mentionsRole(loop.scope)) return { kind: "turn" };
  }
  return undefined;
}

/** Whether `fn` searches backward for a message of some role, and returns its index. */
function returnsLastIndexOfRole(fn: FunctionNode): boolean {
  return getReturnExpressions(fn).some((result) => {
    const [loop] = findEnclosingIterations(result);
    return (
      loop?.isReversed &&
      loop.index &&
      resolveBinding(result) === loop.index &&
      mentionsRole(loop.scope) &&
      !findCounterTest(getPredicates(result, loop.scope), loop)
    );
  });
}

function getOwnBoundary(node: Node, binding: Binding | undefined): Boundary | undefined {
  if (node.type === "BinaryExpression" && node.operator === "-" && getMeasuredList(node.left)) {
    // The difference of two lengths is the number of new elements.
    if (getMeasuredList(node.right)) return undefined;
    const isLast =
      getNumberValue(node.right) === 1 &&
      !(node.parent?.type === "BinaryExpression" && node.parent.operator === "-" && node.parent.left === node);
    return isLast ? { kind: "last" } : { kind: "count", limit: node.right };
  }
  if (!isCall(node)) return binding?.kind === "let" ? getSearchedBoundary(node) : undefined;
  const [name, [first, second]] = [getCalleeName(node), node.arguments];
  if (/^(?:findLastIndex|findLast|lastIndexOf)$/.test(name)) return mentionsRole(node) ? { kind: "turn" } : undefined;
  const callee = resolveInitializer(node.callee);
  if (isFunction(callee)) return returnsLastIndexOfRole(callee) ? { kind: "turn" } : undefined;
  const limit = /^(?:slice|at)$/.test(name) ? getNegatedOperand(second ?? first) : undefined;
  return limit && (getNumberValue(limit) === 1 ? { kind: "last" } : { kind: "count", limit });
}

/** The moving index that `expression` is computed from. The variables of `iteration`'s own head are not followed. */
export function findBoundary(expression: Node, iteration?: Iteration): Boundary | undefined {
  let boundary: Boundary | undefined;
  // A list or an element is not an index, whatever it was cut with.
  const isBarrier = (binding: Binding): boolean =>
    binding === iteration?.index || binding.kind === "parameter" || isListVariable(binding);
  someInSlice(expression, (node, binding) => !!(boundary = getOwnBoundary(node, binding)), { isBarrier });
  return boundary && !isQuantized(expression) ? boundary : undefined;
}

function isListVariable(binding: Binding): boolean {
  return matchesHeuristic("history", binding.name) || binding.declaration.parent?.parent?.type === "ForOfStatement";
}
