import { getIteratedList, isInvokedImmediately } from "../ast/callbacks.ts";
import { contains, findAncestor, isClass, isFunction, someNode } from "../ast/nodes.ts";
import type { FunctionNode, Node } from "../ast/nodes.ts";
import { getPathConditions } from "../ast/path-conditions.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { memoize } from "../memoize.ts";
import { findCallersWithinBudget } from "./callers.ts";
import { evaluateArgumentsFor } from "./calls.ts";
import { getThisValue } from "./classes.ts";
import { asCollection, getElements, isExact } from "./collections.ts";
import { evaluate } from "./expressions.ts";
import { enterFrame, getAncestorsBelow, getDeclaringFrame, openFrame, runsAtStartup } from "./frame.ts";
import type { Frame, EvaluationContext } from "./frame.ts";
import { createView } from "./list-methods.ts";
import { evaluatePathConditions } from "./operators.ts";
import { createConstantThunk, createLiteral, UNKNOWN } from "./values.ts";
import type { Collection, Entry, Guard, OrderEffect, Value } from "./values.ts";

/** One execution of a statement: one iteration of each enclosing loop, and one call of its function. */
export interface ExecutionPath {
  frame: Frame;
  guards: Guard[];
  /** The order effects of the lists that the enclosing loops iterate over. */
  orderEffects: OrderEffect[];
  /** Whether it represents any number of executions. */
  isSummary?: boolean;
  /** Whether the caller is the function that allocated the receiver, whose conditions then apply. */
  isCalledByAllocator?: boolean;
  /** The current entry of the innermost loop. */
  sourceEntry?: Entry;
}

/**
 * Maximum number of AST nodes in a function whose insertions are evaluated once per call site. Larger functions are
 * evaluated once, with unknown arguments.
 */
const MAX_REGISTRAR_NODES = 200;

const isSmallFunction = memoize((fn: FunctionNode): boolean => {
  let nodeCount = 0;
  return !someNode(fn, () => ++nodeCount > MAX_REGISTRAR_NODES);
});

/** The collection that `node`, a loop or a callback, iterates over. */
function getIteratedCollection(node: Node, frame: Frame): Collection | undefined {
  if (node.type === "ForInStatement") {
    return createView(asCollection(evaluate(node.right, frame), node.right, frame), "keys", node, frame);
  }
  const source = node.type === "ForOfStatement" ? node.right : isFunction(node) ? getIteratedList(node) : undefined;
  if (!source) return undefined;
  const value = evaluate(source, frame);
  // A Map's `forEach` passes values, where a loop over it gets pairs.
  return isFunction(node) ? asCollection(value, source, frame) : getElements(value, source, frame);
}

function enumerateIterations(outer: ExecutionPath, node: Node, list: Collection): ExecutionPath[] {
  const exact = isExact(list);
  const orderEffects = [...outer.orderEffects, ...list.orderEffects];
  if (!outer.frame.context.consumeSteps(list.entries.length)) return [];
  return list.entries.map((entry, index) => {
    const position: Value = entry.key !== undefined ? createLiteral(entry.key) : exact ? createLiteral(index) : UNKNOWN;
    return {
      frame: enterFrame(outer.frame, node, { args: [entry.value, createConstantThunk(position)], caller: outer.frame }),
      guards: [...outer.guards, ...entry.guards],
      orderEffects,
      isSummary: outer.isSummary || entry.isSummary || list.isMerged,
      sourceEntry: entry,
    };
  });
}

/** The frame of the function or module whose flow `node` is in. A callback of `map` or the like counts as a loop. */
function getFlowFrame(node: Node, context: EvaluationContext): Frame {
  const fn = findAncestor(node, (outer): outer is FunctionNode => isFunction(outer) && !getIteratedList(outer));
  return fn?.body ? context.getFrameAt(fn.body) : context.getModuleFrame(getSourceFile(node));
}

/** The frame of the function that allocated the receiver as a local object, such as a schema builder. */
export function getAllocatingFrame({ self }: Frame): Frame | undefined {
  const allocator = self?.kind === "instance" ? self.construction?.caller : undefined;
  return allocator && !runsAtStartup(allocator) && getThisValue(allocator).kind !== "instance" ? allocator : undefined;
}

/**
 * One path for each call of `fn` and each iteration of the loops around that call. The conditions around the call
 * apply only if the caller allocated the receiver.
 */
function enumerateCalls(outer: ExecutionPath, fn: Node): ExecutionPath[] | undefined {
  const { context } = outer.frame;
  const callers =
    isFunction(fn) && fn.params.length > 0 && isSmallFunction(fn) ? findCallersWithinBudget(fn, context) : undefined;
  if (!callers?.length) return undefined;
  const allocator = getAllocatingFrame(outer.frame);
  return callers.flatMap((call) => {
    const frame = getFlowFrame(call, context);
    const isCalledByAllocator = allocator?.owner === frame.owner;
    const sites = isCalledByAllocator
      ? enumerateExecutionPaths(call, allocator.owner, allocator, false)
      : unrollLoops(call, frame.owner, frame, false);
    return sites.map((site) => ({
      ...site,
      frame: enterFrame(outer.frame, fn, {
        args: evaluateArgumentsFor(fn as FunctionNode, call, site.frame),
        caller: site.frame,
      }),
      guards: isCalledByAllocator ? site.guards : [],
      isCalledByAllocator,
    }));
  });
}

function unrollLoops(node: Node, scope: Node, frame: Frame, followsCallers: boolean): ExecutionPath[] {
  let paths: ExecutionPath[] = [{ frame, guards: [], orderEffects: [] }];
  const path = getAncestorsBelow(scope, node);
  path.forEach((ancestor, index) => {
    const child = path[index + 1] ?? node;
    if ("right" in ancestor && ancestor.right === child) return;
    paths = paths.flatMap((outer) => {
      const list = getIteratedCollection(ancestor, outer.frame);
      if (list) return enumerateIterations(outer, ancestor, list);
      if (/^(For|While|DoWhile)Statement$/.test(ancestor.type)) return [{ ...outer, isSummary: true }];
      if (!isFunction(ancestor) && !isClass(ancestor)) return [outer];
      const isDeferred = isFunction(ancestor) && !isInvokedImmediately(ancestor);
      const byCaller = isDeferred && followsCallers ? enumerateCalls(outer, ancestor) : undefined;
      return (
        byCaller ?? [{ ...outer, frame: openFrame(outer.frame, ancestor), isSummary: outer.isSummary || isDeferred }]
      );
    });
  });
  return paths;
}

/** The executions of `node` when `scope` runs in `frame`, each with its path conditions. */
export function enumerateExecutionPaths(
  node: Node,
  scope: Node,
  frame: Frame,
  followsCallers: boolean,
): ExecutionPath[] {
  const conditions = getPathConditions(
    node,
    scope,
    isFunction(scope) && contains(scope, node) && frame.args !== undefined,
  );
  return unrollLoops(node, scope, frame, followsCallers).flatMap((path) => {
    const guards = evaluatePathConditions(conditions, (test) => getDeclaringFrame(path.frame, test));
    return guards ? [{ ...path, guards: [...path.guards, ...guards] }] : [];
  });
}
