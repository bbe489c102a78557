import { findCallers } from "../../call-graph/callers.ts";
import { ELEMENT, resolveAccessPath } from "../../ast/access-paths.ts";
import {
  getMeasuredList,
  findEnclosingIterations,
  findLoopExits,
  getCallbackIteration,
  isDeclaredIn,
  isSubscript,
  isAccumulator,
} from "../../ast/iterations.ts";
import type { Iteration } from "../../ast/iterations.ts";
import { getNumberValue } from "../../ast/initializers.ts";
import { isInsertion } from "../../ast/mutations.ts";
import {
  getCalleeName,
  getReceiver,
  getReturnExpressions,
  isCall,
  isFunction,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { CallNode, Node } from "../../ast/nodes.ts";
import { getPredicates, getStringComparison, isEquality, isRelational, splitCondition } from "../../ast/predicates.ts";
import type { Predicate } from "../../ast/predicates.ts";
import { resolveBinding } from "../../ast/scope.ts";
import type { Binding } from "../../ast/scope.ts";
import { findLocalMutations, getAssignedValues, getParameterIndex, someInSlice } from "../../ast/slices.ts";
import type { Substitutions } from "../../ast/slices.ts";
import { encloses } from "../../ast/source-file.ts";
import { MARKER_KEYS } from "../../models/sdk-models.ts";
import { resolveConstant } from "../../module-graph/constant-values.ts";
import type { Project } from "../../project/project.ts";
import { resolveFunction } from "../../call-graph/function-uses.ts";

const MAX_LIST_DEPTH = 6;
/** Fields that tell what kind of element it is. Any number of elements can be of one kind. */
const KIND_FIELDS = new Set([
  "type",
  "role",
  "content",
  "parts",
  "text",
  "length",
  "stop_reason",
  "finish_reason",
  "finishReason",
]);

/** Whether a predicate tests only an element's kind or size. */
function testsKind(predicate: Predicate): boolean {
  const { test } = predicate;
  const comparison = getStringComparison(predicate);
  const subject = comparison?.subject ?? test;
  // A conversation has one system message.
  if (/^(?:system|developer)$/.test(comparison?.text ?? "") && comparison?.isEqual !== false) return false;
  if (subject.type === "UnaryExpression" || isRelational(test)) return true;
  if (isCall(test)) return getCalleeName(test) === "isArray";
  if (isEquality(test) && !comparison) {
    return someInSlice(test, (node) => node.type === "MemberExpression" && getMeasuredList(node) !== undefined);
  }
  const key = resolveAccessPath(subject).steps.at(-1)?.keys.at(-1) ?? "";
  // A marker that is absent selects nothing, but one that is present was placed by the caller.
  if (MARKER_KEYS.includes(key)) return predicate.requiredValue === false;
  return KIND_FIELDS.has(key) || (key === ELEMENT && !comparison);
}

/** Whether `predicate` can limit `iteration` to a few elements: it tests a position, a counter or an identity. */
export function selectsElements(predicate: Predicate, iteration: Iteration, substitutions?: Substitutions): boolean {
  const { index } = iteration;
  const dependsOn = (test: (node: Node, binding: Binding) => boolean): boolean =>
    someInSlice(predicate.test, (node, binding) => binding !== undefined && test(node, binding), {
      substitutions,
      isBarrier: (binding) => !isDeclaredIn(iteration, binding) && !isInCallee(binding),
    });
  const isInCallee = ({ scope }: Binding): boolean =>
    substitutions?.keys().some((parameter) => encloses(parameter.scope, scope)) ?? false;
  if (
    dependsOn((node, binding) => (binding === index ? !isSubscript(node) : isAccumulator(node, binding, iteration)))
  ) {
    return true;
  }
  return !testsKind(predicate) && dependsOn((_node, binding) => isDeclaredIn(iteration, binding));
}

/** Whether the loop can end once `node` has run, as a search for the last match does. */
export function endsIteration(node: Node, iteration: Iteration): boolean {
  const { scope, node: call } = iteration;
  if (isCall(call)) return !/map|each|filter|from/i.test(getCalleeName(call));
  const test = "test" in scope && scope.test ? splitCondition(scope.test, true) : [];
  const hasCounterTest = test.some(({ test: operand }) =>
    someInSlice(operand, (reference, binding) => !!binding && isAccumulator(reference, binding, iteration), {
      isBarrier: () => true,
    }),
  );
  return (
    hasCounterTest ||
    findLoopExits(iteration).some(
      (exit) =>
        exit.start > node.start ||
        getPredicates(exit, scope).some((predicate) => selectsElements(predicate, iteration)),
    )
  );
}

function getCallLength(call: CallNode, project: Project, depth: number): number | undefined {
  const [method, receiver, [first, second]] = [getCalleeName(call), getReceiver(call), call.arguments];
  const getLength = (node: Node | undefined): number | undefined => node && getMaxLength(node, project, depth + 1);
  const getNumber = (node: Node | undefined): number | undefined =>
    getNumberValue(node, (one) => resolveConstant(one, project));
  if (method === "slice" && first) {
    const [start, end] = [getNumber(first), getNumber(second)];
    if (start === undefined || (second && end === undefined)) return undefined;
    if (start < 0) return (end !== undefined && end < 0 ? end : 0) - start;
    return end !== undefined && end >= 0 ? end - start : getLength(receiver);
  }
  if (method === "filter") {
    const iteration = isFunction(first) ? getCallbackIteration(first, first) : undefined;
    const predicates = isFunction(first)
      ? getReturnExpressions(first).flatMap((test) => splitCondition(test, true))
      : [];
    return !iteration || predicates.some((predicate) => selectsElements(predicate, iteration))
      ? undefined
      : getLength(receiver);
  }
  if (/^(?:map|flatMap|slice|reverse|toReversed|sort|toSorted)$/.test(method)) return getLength(receiver);
  if (/^(?:entries|values|keys|from|structuredClone|cloneDeep)$/.test(method)) return getLength(first ?? receiver);
  const callee = resolveFunction(call.callee, project);
  return callee && getLongest(getReturnExpressions(callee).map(getLength));
}

function getLongest(lengths: (number | undefined)[]): number | undefined {
  const known = lengths.filter((length) => length !== undefined);
  return known.length > 0 ? Math.max(...known) : undefined;
}

/** The number of elements that the file inserts into the variable `list`. */
function countInsertions(list: Node): number {
  const counts = findLocalMutations(list)
    .filter((mutation) => mutation.kind === "method" && mutation.path.length === 0 && isInsertion(mutation))
    .map(({ node }) => {
      const isUnbounded = (iteration: Iteration): boolean =>
        !endsIteration(node, iteration) &&
        !getPredicates(node, iteration.scope).some((predicate) => selectsElements(predicate, iteration));
      return findEnclosingIterations(node).some(isUnbounded) ? Infinity : 1;
    });
  return counts.reduce((sum, count) => sum + count, 0);
}

/** The most elements that `list` can have: Infinity if nothing limits them, and undefined if the limit is unknown. */
export function getMaxLength(list: Node, project: Project, depth = 0): number | undefined {
  if (depth > MAX_LIST_DEPTH) return undefined;
  const getLength = (node: Node): number | undefined => getMaxLength(node, project, depth + 1);
  const node = unwrapExpression(list);
  const binding = resolveBinding(node);
  if (binding?.kind === "parameter" && isFunction(binding.declaration) && binding.id.parent === binding.declaration) {
    const lists = (findCallers(binding.declaration, project) ?? []).flatMap(
      (call) => call.arguments[getParameterIndex(binding)] ?? [],
    );
    return lists.length > 0 ? getLongest(lists.map(getLength)) : Infinity;
  }
  const assigned = binding ? getAssignedValues(node) : [];
  if (assigned.length > 0) {
    const initial = getLongest(assigned.map(getLength));
    return initial === undefined ? undefined : initial + countInsertions(node);
  }
  const value = resolveConstant(node, project);
  if (value.type === "ConditionalExpression") return getLongest([value.consequent, value.alternate].map(getLength));
  if (value.type === "LogicalExpression") return getLongest([value.left, value.right].map(getLength));
  if (isCall(value)) return getCallLength(value, project, depth);
  if (value.type !== "ArrayExpression" && value.type !== "ObjectExpression") return Infinity;
  const elements: (Node | null)[] = value.type === "ArrayExpression" ? value.elements : value.properties;
  const length = elements.reduce(
    (sum, element) => sum + (element?.type === "SpreadElement" ? (getLength(element.argument) ?? 0) : 1),
    0,
  );
  // A field that starts empty is filled by other methods.
  return node.type === "MemberExpression" && length === 0 ? Infinity : length;
}
