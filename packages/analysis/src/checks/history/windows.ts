import { ELEMENT, resolveAccessPath } from "../../ast/access-paths.ts";
import { areEquivalent } from "../../ast/equivalence.ts";
import { getNumberValue } from "../../ast/initializers.ts";
import { findEnclosingIterations, findLoopExits, getMeasuredList } from "../../ast/iterations.ts";
import {
  getCallAsArgument,
  getCallAsReceiver,
  getCalleeName,
  getEnclosingFunction,
  getReceiver,
  skipParentWrappers,
  someNode,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { CallNode, Node } from "../../ast/nodes.ts";
import { getPredicates, isRelational, splitCondition } from "../../ast/predicates.ts";
import type { Predicate } from "../../ast/predicates.ts";
import { findLocalReferences, isSameVariable } from "../../ast/slices.ts";
import { getSourceFile } from "../../ast/source-file.ts";
import { findTrimmer, TRIMMERS } from "../../models/histories.ts";
import { findBoundary, findCounterTest, getNegatedOperand, isQuantized } from "./boundaries.ts";
import type { Rewrite } from "./rewrite.ts";

/** A shorter window holds too little to cache. */
export const MIN_WINDOW_LENGTH = 8;

/** The number of elements from `index` to the end, if `index` moves with the end. */
function getTailLimit(index: Node | undefined): Node | undefined {
  const negated = getNegatedOperand(index);
  if (negated) return isQuantized(negated) ? undefined : negated;
  const boundary = index && findBoundary(index);
  return boundary?.kind === "count" ? boundary.limit : undefined;
}

function isShortWindow(limit: Node): boolean {
  return Math.abs(getNumberValue(limit) ?? Infinity) < MIN_WINDOW_LENGTH;
}

/** The call in the same function that takes the elements ahead of the tail that `tail` takes. */
function findHead(tail: CallNode, list: Node): CallNode | undefined {
  const fn = getEnclosingFunction(tail);
  return getSourceFile(tail).calls.find((call) => {
    const receiver =
      getCalleeName(call) === "slice" && getEnclosingFunction(call) === fn ? getReceiver(call) : undefined;
    return receiver && isSameVariable(receiver, list) && getTailLimit(call.arguments[1]);
  });
}

/** Whether the elements of `list` are mapped or filtered and then spread into another list. */
function isTransformedAndSpread(list: Node, isTransformed = false, depth = 0): boolean {
  const { parent } = skipParentWrappers(list);
  const call = getCallAsReceiver(list);
  if (parent?.type === "SpreadElement" || (call && getCalleeName(call) === "concat")) {
    return isTransformed && !(parent?.type === "SpreadElement" && getCallAsArgument(parent));
  }
  if (call) return /^(?:map|flatMap|filter)$/.test(getCalleeName(call)) && isTransformedAndSpread(call, true, depth);
  return (
    parent?.type === "VariableDeclarator" &&
    depth < 2 &&
    findLocalReferences(parent.id).some((reference) => isTransformedAndSpread(reference, isTransformed, depth + 1))
  );
}

/** `list.slice(-count)`. If the rest is kept in another form, that is pruning; if it is used otherwise, compaction. */
function matchSlice(call: CallNode, list: Node): Rewrite | undefined {
  const limit = call.arguments.length === 1 ? getTailLimit(call.arguments[0]) : undefined;
  if (!limit) return undefined;
  const head = findHead(call, list);
  if (head) {
    return isTransformedAndSpread(head) ? { fault: "pruning", node: head, list, results: [call], limit } : undefined;
  }
  return isShortWindow(limit) ? undefined : { fault: "window", node: call, list, results: [call], limit };
}

/** The test that makes a removal repeat until `list` fits, or happen whenever it is too long. */
function findSizeTest(call: CallNode, list: Node): Node | undefined {
  const [loop] = findEnclosingIterations(call);
  const loopTests = loop && "test" in loop.scope && loop.scope.test ? splitCondition(loop.scope.test, true) : [];
  const predicates = (loop ? loopTests : getPredicates(call)).filter(
    ({ test }) => isRelational(test) && ![test.left, test.right].some(isShortWindow),
  );
  const readsList = ({ test }: Predicate): boolean =>
    someNode(test, (node) => isSameVariable(loop ? node : (getMeasuredList(node) ?? test), list));
  return (loop && findCounterTest(predicates, loop)) ?? predicates.find(readsList)?.test;
}

/** `list.shift()` or `list.splice(0, excess)`, which drop just enough of the oldest elements. */
function matchRemoval(call: CallNode, list: Node): Rewrite | undefined {
  const [start, count, ...inserted] = call.arguments;
  if (inserted.length > 0 || (start && (!count || (getNumberValue(start) ?? -1) < 0))) return undefined;
  const isFew = !count || (getNumberValue(count) ?? Infinity) <= 2;
  const limit = isFew ? findSizeTest(call, list) : getTailLimit(count);
  if (!limit || isShortWindow(limit)) return undefined;
  return {
    fault: "window",
    node: call,
    list,
    results: findLocalReferences(unwrapExpression(list)),
    modifiedList: list,
    limit,
  };
}

/** A backward loop that copies elements until a budget is used up. */
function matchBackwardCopy(call: CallNode, copy: Node): Rewrite | undefined {
  const [loop] = findEnclosingIterations(call);
  const [element] = call.arguments;
  if (!loop?.isReversed || !loop.list || !element) return undefined;
  if (
    !resolveAccessPath(element).steps.some(({ node, keys }) => keys[0] === ELEMENT && areEquivalent(node, loop.list))
  ) {
    return undefined;
  }
  const limit = findCounterTest(
    findLoopExits(loop).flatMap((exit) => getPredicates(exit, loop.scope)),
    loop,
  );
  return (
    limit && {
      fault: "window",
      node: limit,
      list: loop.list,
      results: findLocalReferences(unwrapExpression(copy)),
      limit,
    }
  );
}

/** The rewrite that `call` makes by cutting a list relative to its end. */
export function matchWindow(call: CallNode): Rewrite | undefined {
  const [name, receiver] = [getCalleeName(call), getReceiver(call)];
  if (receiver && name === "slice") return matchSlice(call, receiver);
  if (receiver && (name === "shift" || name === "splice")) return matchRemoval(call, receiver);
  if (receiver && (name === "unshift" || name === "push")) return matchBackwardCopy(call, receiver);
  const trimmer = TRIMMERS.has(name) ? findTrimmer(call) : undefined;
  const list = trimmer?.getHistory(call);
  return trimmer && list && { fault: trimmer.effect, node: call.callee, list, results: [call] };
}
