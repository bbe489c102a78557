import { getFunctionName, getIteratedList, isDeferredFunction } from "../ast/callbacks.ts";
import { isConstructor } from "../ast/classes.ts";
import { getExpressionName, isSameExpression } from "../ast/expressions.ts";
import {
  contains,
  findAncestor,
  getCallAsReceiver,
  getPropertyName,
  getReceiver,
  getReturnExpressions,
  isCall,
  isFunction,
  isLoop,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";
import { getPathConditions } from "../ast/path-conditions.ts";
import { findReferences, resolveBinding } from "../ast/scope.ts";
import { encloses, getSourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { memoize } from "../memoize.ts";
import { isHandler } from "../models/definitions.ts";
import { isEntryPoint } from "../models/entry-points.ts";
import { getLifecyclePhase } from "../models/flow-rows.ts";
import { findRequests, findRequestsIn } from "../models/requests.ts";
import type { Project } from "../project/project.ts";
import { getInvocation } from "./aliases.ts";
import { resolveCallees } from "./callees.ts";
import { findCallsByName, findFunctionReferences } from "./callers.ts";
import { MAX_CALLER_DEPTH } from "./limits.ts";

/**
 * When code runs: as the program starts, as an agent or server is constructed, as a conversation starts, or during one.
 * They are in the order of how often.
 */
const PHASES = ["startup", "construction", "conversation", "unknown", "turn"] as const;

export type ExecutionPhase = (typeof PHASES)[number];

function mentionsHistory(call: CallNode): boolean {
  const names = [getReceiver(call), ...call.arguments].flatMap((operand) => {
    const inner = operand && unwrapExpression(operand);
    return inner?.type === "ObjectExpression"
      ? inner.properties.map(getPropertyName)
      : inner && getExpressionName(inner);
  });
  return names.some((name) => matchesHeuristic("history", name));
}

/** Whether `node` is a loop that waits for a model in each iteration. */
export const isAgentLoop = memoize((node: Node): boolean => {
  if (!isLoop(node)) return false;
  const isSameFunction = (inner: Node): boolean => !isDeferredFunction(inner);
  const waits = (inner: Node): boolean =>
    inner.type === "AwaitExpression" ||
    inner.type === "YieldExpression" ||
    (inner.type === "ForOfStatement" && inner.await);
  if (!someNode(node, waits, isSameFunction)) return false;
  if (findRequests(getSourceFile(node)).some((request) => contains(node, request.node))) return true;
  const bound = node.type === "ForStatement" && node.test?.type === "BinaryExpression" ? node.test.right : undefined;
  const isOverList =
    node.type === "ForOfStatement" ||
    node.type === "ForInStatement" ||
    (bound !== undefined && getExpressionName(bound) === "length");
  return !isOverList && someNode(node, (inner) => isCall(inner) && mentionsHistory(inner), isSameFunction);
});

/** Whether `node` is written in a tool's handler or an agent loop. */
export function isInConversation(node: Node): boolean {
  return findAncestor(node, (outer) => isHandler(outer) || isAgentLoop(outer)) !== undefined;
}

/** Whether `node` is behind a flag that its own function sets, so that only the first call reaches it. */
function isGuardedByOnceFlag(node: Node): boolean {
  const fn = findAncestor(node, isDeferredFunction);
  return (fn ? getPathConditions(node, fn, true) : []).some(({ test, requiredValue }) => {
    const isNegated = test.type === "UnaryExpression" && test.operator === "!";
    const flag = isNegated ? test.argument : test;
    const setsFlag = (inner: Node): boolean =>
      inner.type === "AssignmentExpression" &&
      isSameExpression(inner.left, flag) &&
      (inner.right.type !== "Literal" || inner.right.value === true);
    return requiredValue === isNegated && someNode(fn as Node, setsFlag);
  });
}

/** A method that returns `this` is a link in a chain that builds something. */
function isBuilderMethod(fn: FunctionNode): boolean {
  const results = getReturnExpressions(fn);
  return results.length > 0 && results.every((result) => unwrapExpression(result).type === "ThisExpression");
}

/** Whether `node` follows an awaited call, on the same object, of a method that sends a conversation. */
function followsRequest(node: Node, fn: Node, project: Project): boolean {
  if (findRequestsIn(fn).some((request) => request.node.end <= node.start)) return true;
  const receiver = isCall(node) ? getReceiver(node) : undefined;
  const binding = receiver && resolveBinding(receiver);
  return (binding && contains(fn, binding.id) ? findReferences(binding) : []).some((reference) => {
    const call = reference.end < node.start ? getCallAsReceiver(reference) : undefined;
    if (call?.parent?.type !== "AwaitExpression") return false;
    return resolveCallees(call, project).some((callee) => findRequestsIn(callee.node).length > 0);
  });
}

function getFunctionPhase(fn: FunctionNode, project: Project, remainingDepth: number): ExecutionPhase {
  if (isConstructor(fn)) return "construction";
  const lifecycle = getLifecyclePhase(fn);
  if (lifecycle) return lifecycle;
  if (isHandler(fn) || isEntryPoint(fn)) return "turn";
  if (matchesHeuristic("initializer", getFunctionName(fn)) || isBuilderMethod(fn)) {
    // What is loaded on the way to each request is still loaded once. What a conversation gives it to load is not.
    return fn.params.length > 0 && findCallsByName(fn).some(isInConversation) ? "turn" : "construction";
  }
  const ownPhase = findRequestsIn(fn).length > 0 ? "turn" : "unknown";
  const references =
    remainingDepth > 0 ? findFunctionReferences(fn, project)?.filter((node) => !encloses(fn, node)) : [];
  if (!references?.length) return ownPhase;
  let joined: ExecutionPhase = "startup";
  for (const reference of references) {
    const phase = getReferencePhase(reference, project, remainingDepth - 1);
    if (PHASES.indexOf(phase) > PHASES.indexOf(joined)) joined = phase;
    if (joined === "turn") break;
  }
  return joined === "unknown" ? ownPhase : joined;
}

function getReferencePhase(reference: Node, project: Project, remainingDepth: number): ExecutionPhase {
  const call = getInvocation(reference);
  if (call) return getExecutionPhase(call, project, remainingDepth);
  if (isEntryPoint(reference)) return getLifecyclePhase(reference) ?? "turn";
  const isRunHere = getIteratedList(reference) !== undefined || reference.type === "MemberExpression";
  return isRunHere ? getExecutionPhase(reference, project, remainingDepth) : "unknown";
}

/** When `node` runs. Beyond `remainingDepth` callers, that is unknown. */
export function getExecutionPhase(node: Node, project: Project, remainingDepth = MAX_CALLER_DEPTH): ExecutionPhase {
  const owner = findAncestor(
    node,
    (outer) =>
      isDeferredFunction(outer) || isHandler(outer) || isAgentLoop(outer) || outer.type === "PropertyDefinition",
  );
  if (!owner) return "startup";
  if (owner.type === "PropertyDefinition") return owner.static ? "startup" : "construction";
  if (isGuardedByOnceFlag(node)) return "construction";
  if (!isFunction(owner) || followsRequest(node, owner, project)) return "turn";
  return project.memoizeQuery(owner, `phase ${remainingDepth}`, () => getFunctionPhase(owner, project, remainingDepth));
}

/** Whether code of this phase may run again while a conversation is open. */
export function mayRunPerTurn(phase: ExecutionPhase): boolean {
  return phase === "turn" || phase === "unknown";
}

/** Like `isInConversation`, but also true if a handler or agent loop of the same file calls the function of `write`. */
export function isWrittenInConversation(write: Node): boolean {
  const fn = findAncestor(write, isDeferredFunction);
  return isInConversation(write) || (fn !== undefined && findCallsByName(fn).some(isInConversation));
}
