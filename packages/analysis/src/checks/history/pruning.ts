import { resolveInitializer } from "../../ast/initializers.ts";
import { encloses, getSourceFile } from "../../ast/source-file.ts";
import { getWriteOfValue } from "../../ast/writes.ts";
import type { Binding } from "../../ast/scope.ts";
import { ELEMENT, getOutermostList, resolveAccessPath } from "../../ast/access-paths.ts";
import {
  findEnclosingIterations,
  findLoopExits,
  getCallbackIteration,
  getMeasuredList,
  isDeclaredIn,
  isSubscript,
} from "../../ast/iterations.ts";
import type { Iteration } from "../../ast/iterations.ts";
import {
  getCalleeName,
  getCallAsArgument,
  getEnclosingFunction,
  skipParentWrappers,
  getReceiver,
  getReturnExpressions,
  isCall,
  isFunction,
  someNode,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { CallNode, Node } from "../../ast/nodes.ts";
import { getPredicates, isEquality, splitCondition } from "../../ast/predicates.ts";
import type { Predicate } from "../../ast/predicates.ts";
import { resolveBinding } from "../../ast/scope.ts";
import { isSameVariable, someInSlice } from "../../ast/slices.ts";
import { hasHistoryName } from "../../sinks/histories.ts";
import { findBoundary, findCounterTest, isQuantized } from "./boundaries.ts";
import type { Boundary } from "./boundaries.ts";
import { findContentEdits, getEditedList, setsMarker } from "./content-edits.ts";
import type { ContentEdit } from "./content-edits.ts";
import type { Rewrite } from "./rewrite.ts";

/** A test of an element's age, with the boundary that it compares against. */
export interface AgeTest extends Boundary {
  test: Node;
}

/** The predicate among `predicates` that compares the index of `iteration` with a moving boundary. */
export function findAgeTest(predicates: Predicate[], iteration: Iteration): AgeTest | undefined {
  const isBarrier = (binding: Binding): boolean => binding === iteration.index || !isDeclaredIn(iteration, binding);
  const isIndex = (node: Node, binding: Binding | undefined): boolean =>
    !!binding && binding === iteration.index && !isSubscript(node);
  for (const { test } of predicates) {
    // `recentIds.has(message.id)` tests the age as well as an index does.
    const set = isCall(test) && /^(?:has|includes)$/.test(getCalleeName(test)) ? getReceiver(test) : undefined;
    const boundary = set
      ? findBoundary(set, iteration)
      : someInSlice(test, isIndex, { isBarrier }) && findBoundary(test, iteration);
    if (
      boundary &&
      (!set || (boundary.kind === "count" && encloses(resolveInitializer(set), boundary.limit as Node)))
    ) {
      return { ...boundary, test };
    }
  }
  const test = iteration.isReversed ? findCounterTest(predicates, iteration) : undefined;
  return test && { kind: "count", limit: test, test };
}

/** The part of a loop's head, or of the list that it is given, that leaves out the latest elements or stops at a budget. */
function findRangeTest(iteration: Iteration): AgeTest | undefined {
  const { scope, list, isReversed } = iteration;
  const tests = "test" in scope && scope.test ? splitCondition(scope.test, true) : [];
  const exits = isReversed ? [] : findLoopExits(iteration).flatMap((exit) => getPredicates(exit, scope));
  const budget = isReversed
    ? undefined
    : findCounterTest(
        [...tests, ...exits].filter(
          ({ test }) => !someNode(test, (node) => node.type === "MemberExpression" && !!getMeasuredList(node)),
        ),
        iteration,
      );
  if (budget) return { kind: "count", limit: budget, test: budget };
  const head =
    list &&
    resolveAccessPath(list)
      .steps.map(({ node }) => node)
      .find((node) => isCall(node) && getCalleeName(node) === "slice" && node.arguments.length === 2);
  const bounds = [
    ...(isReversed && scope.type === "ForStatement" && scope.init ? [scope.init] : tests.map(({ test }) => test)),
    ...(head ? [head] : []),
  ];
  for (const test of bounds) {
    const boundary = findBoundary(test, iteration);
    if (boundary && boundary.kind !== "last") return { ...boundary, test };
  }
  return undefined;
}

/** The predicates that choose between the old and the new content inside `value`. */
export function getValuePredicates(value: Node): Predicate[] {
  const node = unwrapExpression(value);
  return node.type === "ConditionalExpression" ? splitCondition(node.test, undefined) : [];
}

/** The list that a loop walks: its own, or for a `while` loop the one whose element it edits. */
function getWalkedList(iteration: Iteration, subject: Node): Node | undefined {
  const edited = getOutermostList(resolveAccessPath(subject))?.list;
  return iteration.list && !(edited && hasHistoryName(edited)) ? iteration.list : edited;
}

/** A length limit for each element that is computed from the whole list. */
function findSharedLimit({ value }: ContentEdit, iteration: Iteration): Node | undefined {
  const { list } = iteration;
  let limit: Node | undefined;
  const readsList = (node: Node): boolean => !!list && isSameVariable(node, list);
  const isSharedLimit = (node: Node): boolean => {
    const end = isCall(node) && /^(?:slice|substring)$/.test(getCalleeName(node)) ? node.arguments[1] : undefined;
    const binding = end && resolveBinding(end);
    if (end && binding && !isDeclaredIn(iteration, binding) && someInSlice(end, readsList) && !isQuantized(end)) {
      limit = end;
    }
    return limit !== undefined;
  };
  someNode(value, isSharedLimit);
  return limit;
}

/** An edit that applies to an element only once newer ones follow it. */
export function matchPruningEdit(edit: ContentEdit): Rewrite | undefined {
  const { node, subject, value, isAddition, isInPlace } = edit;
  for (const iteration of isAddition ? [] : findEnclosingIterations(node)) {
    const predicates = [...getPredicates(node, iteration.scope), ...getValuePredicates(value)];
    const age = findAgeTest(predicates, iteration) ?? findRangeTest(iteration);
    const sharedLimit = age ? undefined : findSharedLimit(edit, iteration);
    const list = (sharedLimit ?? (age && age.kind !== "last")) && getWalkedList(iteration, subject);
    // A forward count decides which elements are edited, and need not move.
    const hasForwardCount =
      age?.kind === "turn" &&
      !iteration.isReversed &&
      someNode(iteration.scope, (test) => !!findCounterTest([{ test }], iteration));
    if (!list || hasForwardCount || setsMarker(iteration.scope)) continue;
    const flow = getEditedList(node, list, isInPlace, iteration);
    return {
      fault: age ? "pruning" : "shared-limit",
      node: age?.test ?? (sharedLimit as Node),
      list,
      limit: age?.limit,
      ...flow,
    };
  }
  return undefined;
}

/** `list.filter(…)` by age. */
export function matchAgeFilter(call: CallNode): Rewrite | undefined {
  const [callback] = call.arguments;
  if (getCalleeName(call) !== "filter" || !isFunction(callback)) return undefined;
  const iteration = getCallbackIteration(callback, callback);
  const predicates = getReturnExpressions(callback).flatMap((result) => [
    ...splitCondition(result, true),
    ...getPredicates(result),
  ]);
  const age = iteration && findAgeTest(predicates, iteration);
  if (!age || age.kind === "last" || isEquality(age.test)) return undefined;
  return { fault: "pruning", node: age.test, list: iteration.list, results: [call], limit: age.limit };
}

/** Whether `call` modifies the content of its argument, in a function of the same file. */
function callsEditor(call: CallNode): boolean {
  const callee = resolveInitializer(call.callee);
  return (
    isFunction(callee) &&
    findContentEdits(getSourceFile(call)).some(({ node, isInPlace }) => isInPlace && encloses(callee, node))
  );
}

/** A call that copies, converts or edits an element only at some ages: `if (index < cutoff) output.push(shorten(message))`. */
export function matchAgedElementCall(call: CallNode): Rewrite | undefined {
  const [argument] = call.arguments;
  const [iteration] =
    argument?.type === "Identifier" || argument?.type === "MemberExpression" ? findEnclosingIterations(call) : [];
  const list = iteration && argument && getOutermostList(resolveAccessPath(argument));
  if (
    !iteration?.list ||
    !list ||
    resolveAccessPath(argument as Node)
      .steps.at(-1)
      ?.keys.at(-1) !== ELEMENT
  ) {
    return undefined;
  }
  const isInsertion = getCalleeName(call) === "push";
  const isStatement = call.parent?.type === "ExpressionStatement";
  const isKept = isInsertion || (isStatement ? callsEditor(call) : isElementValue(call));
  const age = isKept
    ? (findAgeTest(getPredicates(call, iteration.scope), iteration) ??
      (isInsertion ? undefined : findRangeTest(iteration)))
    : undefined;
  // A backward copy that stops at a limit is a window.
  const isWindow = isInsertion && iteration.isReversed && findLoopExits(iteration).length > 0;
  if (!age || age.kind === "last" || isEquality(age.test) || isWindow || setsMarker(iteration.scope)) return undefined;
  const flow = getEditedList(call, list.list, isStatement && !isInsertion, iteration);
  return { fault: "pruning", node: age.test, list: list.list, limit: age.limit, ...flow };
}

/** Whether `node` becomes an element of a list: as a callback's result, or by a write. */
function isElementValue(node: Node): boolean {
  const { parent } = skipParentWrappers(node);
  if (parent?.type === "ConditionalExpression") return parent.test !== node && isElementValue(parent);
  if (parent?.type === "AwaitExpression") return isElementValue(parent);
  const callback = parent?.type === "ReturnStatement" || isFunction(parent) ? getEnclosingFunction(node) : undefined;
  const iterator = callback && getCallAsArgument(callback);
  return iterator
    ? /map$/i.test(getCalleeName(iterator))
    : getWriteOfValue(node)?.key === undefined && getWriteOfValue(node) !== undefined;
}
