import {
  getAwaitedPromise,
  getIteratedList,
  isDeferredFunction,
  isHook,
  isInvokedImmediately,
} from "../ast/callbacks.ts";
import { getNumberValue, isSameExpression } from "../ast/expressions.ts";
import { resolveInitializer, resolveObjectLiteral } from "../ast/initializers.ts";
import { REMOVING_METHODS } from "../ast/mutations.ts";
import type { Mutation } from "../ast/mutations.ts";
import {
  contains,
  findAncestor,
  findProperty,
  getCallAsArgument,
  getCallAsCallee,
  getCalleeName,
  getEnclosingFunction,
  getMemberPath,
  getReceiver,
  getRootObject,
  isCall,
  isFunction,
  isLoop,
  skipParentWrappers,
  unwrapExpression,
  walkBody,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";
import { areExclusive } from "../ast/path-conditions.ts";
import { resolveBinding } from "../ast/scope.ts";
import { encloses } from "../ast/source-file.ts";
import { memoize } from "../memoize.ts";
import type { Project } from "../project/project.ts";
import { findCallers, findCallsByName, findFunctionReferences } from "./callers.ts";
import { MAX_CALLER_DEPTH } from "./limits.ts";

const findAwaits = memoize((fn: FunctionNode): Node[] => {
  const waits: Node[] = [];
  walkBody(fn, (node) => {
    if (node.type === "AwaitExpression" || (node.type === "ForOfStatement" && node.await)) waits.push(node);
  });
  return waits;
});

function waitsBefore(node: Node, fn: FunctionNode): boolean {
  const comesFirst = (wait: Node): boolean =>
    wait.start < node.end && !(wait.type === "AwaitExpression" && contains(wait, node));
  return getAwaitedPromise(fn) !== undefined || (fn.async && findAwaits(fn).some(comesFirst));
}

/** The `Promise.all([…])` that starts `call` beside others, or the loop that starts it without waiting. */
function findSpawnSite(call: Node): Node | undefined {
  const holder = skipParentWrappers(call).parent;
  const combinator =
    holder?.type === "ArrayExpression" && holder.elements.length > 1 ? getCallAsArgument(holder) : undefined;
  if (combinator) return getMemberPath(combinator.callee)[0] === "Promise" ? combinator : undefined;
  const isLeftRunning =
    holder?.type === "ExpressionStatement" ||
    holder?.type === "UnaryExpression" ||
    (isCall(holder) && getCalleeName(holder) === "push");
  const repetition = isLeftRunning ? findAncestor(call, (node) => isLoop(node) || isFunction(node)) : undefined;
  return repetition && isLoop(repetition) ? repetition : undefined;
}

/** Whether `fn` is handed to something that lets each task finish before it starts the next. */
function isSequentialScheduler(fn: Node): boolean {
  const call = getCallAsArgument(fn);
  if (!call) return false;
  const factory = resolveInitializer(call.callee);
  const limits = [...call.arguments, ...(isCall(factory) ? factory.arguments : [])].map((argument) => {
    const options = resolveObjectLiteral(argument);
    return options ? findProperty(options, "concurrency")?.value : argument;
  });
  return (
    /^(Promise|Bluebird)\.each$/.test(getMemberPath(call.callee).join(".")) ||
    limits.some((limit) => getNumberValue(limit) === 1)
  );
}

function isRepeated(node: Node): boolean {
  const repetition = findAncestor(node, (outer) => isLoop(outer) || isFunction(outer));
  return repetition !== undefined && (isLoop(repetition) || getIteratedList(repetition) !== undefined);
}

/** Whether `call` is made on an object that `fn` itself created or received, and so shares with no other task. */
function isOnOwnObject(call: CallNode, fn: FunctionNode | undefined): boolean {
  const receiver = getReceiver(call);
  const binding = receiver && resolveBinding(getRootObject(receiver));
  return Boolean(fn && binding && getIteratedList(fn) && contains(fn, binding.id));
}

/**
 * The code that starts several tasks at once, if `node` runs in them after a wait: it then runs in the order
 * in which they finish. `scope` holds the collection, and nothing outside it shares that.
 */
export function findConcurrentSpawnSite(
  node: Node,
  scope: Node,
  project: Project,
  waited = false,
  depth = 0,
): Node | undefined {
  const fn = getEnclosingFunction(node);
  if (!fn || encloses(fn, scope) || isSequentialScheduler(fn)) return undefined;
  const waits = waited || waitsBefore(node, fn);
  if (waits && getIteratedList(fn)) return fn;
  // Listeners on several sources run in the order in which those answer.
  if (isHook(fn) && getCallAsArgument(fn) && isRepeated(fn)) return fn;
  if (isInvokedImmediately(fn)) {
    const call = (getCallAsCallee(fn) ?? getCallAsArgument(fn)) as Node;
    return (waits ? findSpawnSite(call) : undefined) ?? findConcurrentSpawnSite(call, scope, project, waits, depth);
  }
  const callers = depth < MAX_CALLER_DEPTH ? findCallers(fn, project) : undefined;
  const byName =
    callers && waits
      ? findFunctionReferences(fn, project)?.find((use) => getIteratedList(use) && !isSequentialScheduler(use))
      : undefined;
  if (byName) return byName;
  for (const call of callers ?? []) {
    if (isOnOwnObject(call, getEnclosingFunction(call))) continue;
    const start =
      (waits ? findSpawnSite(call) : undefined) ?? findConcurrentSpawnSite(call, scope, project, waits, depth + 1);
    if (start) return start;
  }
  return undefined;
}

function removesEntry(mutation: Mutation): boolean {
  if (mutation.kind === "method") {
    return (
      REMOVING_METHODS.has(mutation.method) && mutation.call.arguments.length > 0 && mutation.call.arguments.length < 3
    );
  }
  const value = mutation.kind === "assign" && mutation.path.length === 0 ? unwrapExpression(mutation.value) : undefined;
  return mutation.kind === "delete" || (value?.type === "CallExpression" && getCalleeName(value) === "filter");
}

/** `node`, and the calls of the function that it is in: those in its file if there are any, or else all. */
function findRunningSites(node: Node, project: Project): Node[] {
  const fn = findAncestor(node, isDeferredFunction);
  const near = fn ? findCallsByName(fn) : [];
  return [node, ...(fn && near.length === 0 ? (findCallers(fn, project) ?? []) : near)];
}

/** Whether some function removes an entry and then makes this insertion, which moves the entry to the end. */
export function followsRemoval(insertion: Mutation, mutations: Mutation[], project: Project): boolean {
  const removals = mutations.filter(removesEntry).map(({ node }) => node);
  const follows = (site: Node, removal: Node): boolean => {
    const fn = findAncestor(site, isDeferredFunction);
    return (
      fn !== undefined &&
      findAncestor(removal, isDeferredFunction) === fn &&
      removal.end <= site.start &&
      !areExclusive(removal, site)
    );
  };
  return removals.some((removal) => {
    if (follows(insertion.node, removal)) return true;
    const removalSites = findRunningSites(removal, project);
    return findRunningSites(insertion.node, project).some((site) =>
      removalSites.some((earlier) => follows(site, earlier)),
    );
  });
}

/** Whether an assignment is `list = [...list.filter(…), added]`, which moves whatever it replaces to the end. */
export function replacesAtEnd(mutation: Mutation): boolean {
  const value = mutation.kind === "assign" ? unwrapExpression(mutation.value) : undefined;
  const [first, second] = value?.type === "ArrayExpression" ? value.elements : [];
  const kept =
    first?.type === "SpreadElement" && second
      ? first.argument
      : isCall(value) && getCalleeName(value) === "concat"
        ? getReceiver(value)
        : undefined;
  const filtered = isCall(kept) && getCalleeName(kept) === "filter" ? getReceiver(kept) : undefined;
  return filtered !== undefined && isSameExpression(filtered, mutation.reference);
}
