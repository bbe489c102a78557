import { getOption, isEmptyCollection } from "../ast/expressions.ts";
import {
  contains,
  findAncestor,
  getCallAsCallee,
  getCallAsReceiver,
  getCalleeName,
  getEnclosingFunction,
  getReturnExpressions,
  isCall,
  isFunction,
  walk,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import { getExecutionPhase } from "../call-graph/execution-phase.ts";
import { flattenFlowPath } from "../dependence/dependence.ts";
import type { Dependence } from "../dependence/dependence.ts";
import type { Project } from "../project/project.ts";
import { isObserverCall } from "../sinks/forward-flow.ts";
import { getSinkNode } from "../sinks/sink.ts";
import type { Sink } from "../sinks/sink.ts";
import { createViolationBase } from "./reporting.ts";
import type { Violation } from "./violation.ts";

function isEmptyResult(node: Node | null | undefined): boolean {
  const tools = node && getOption(node, "tools");
  return !!node && isEmptyCollection(tools ?? node);
}

/** The code that goes on without the tools when `node` fails: a `catch` clause, or the callback of `.catch(…)`. */
function findEmptyFallback(node: Node): Node | undefined {
  for (let call = getCallAsReceiver(node); call; call = getCallAsReceiver(call)) {
    const handler = getCalleeName(call) === "catch" ? call.arguments[0] : undefined;
    if (isFunction(handler)) {
      return getReturnExpressions(handler).every(isEmptyResult) ? getReturnExpressions(handler)[0] : undefined;
    }
  }
  const attempt = findAncestor(node, (outer) => isFunction(outer) || outer.type === "TryStatement");
  if (attempt?.type !== "TryStatement" || !attempt.handler || !contains(attempt.block, node)) return undefined;
  const { body } = attempt.handler;
  const exits: Node[] = [];
  walk(body, (inner) => void (/^(?:Return|Throw)Statement$/.test(inner.type) && exits.push(inner)));
  const [exit, ...others] = exits;
  if (exit) {
    return others.length === 0 && exit.type === "ReturnStatement" && isEmptyResult(exit.argument)
      ? (exit.argument ?? undefined)
      : undefined;
  }
  const isOnlyLogged = body.body.every(
    (statement) =>
      statement.type === "ExpressionStatement" && isCall(statement.expression) && isObserverCall(statement.expression),
  );
  return isOnlyLogged ? (body.body[0] ?? body) : undefined;
}

/** A listing that is fetched for each request, and counts as empty whenever that fails. */
export function checkAvailability(dependence: Dependence, sink: Sink, project: Project): Violation[] {
  if (dependence.source.kind !== "listing" || dependence.capturedFor || !sink.request) return [];
  const nodes = flattenFlowPath(dependence.flowPath);
  const causeNode = nodes.filter(isCall).map(findEmptyFallback).find(Boolean);
  const isStored = (node: Node): boolean =>
    node.type === "MemberExpression" || (resolveBinding(node)?.scope.type === "Program" && !getCallAsCallee(node));
  const isFetchedPerRequest =
    causeNode &&
    nodes.filter(isCall).every((call) => getExecutionPhase(call, project) === "turn") &&
    !nodes
      .slice(nodes.findLastIndex((node) => getEnclosingFunction(node) === getEnclosingFunction(causeNode)) + 1)
      .some(isStored);
  if (!isFetchedPerRequest) return [];
  return [
    {
      ...createViolationBase(dependence, causeNode, getSinkNode(sink), "the tool list", "turn"),
      kind: "changing-set",
      change: "failure",
    },
  ];
}
