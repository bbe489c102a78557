import { isInLocalHelper } from "../ast/callbacks.ts";
import { getMemberPath, someNode } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getExecutionPhase, mayRunPerTurn } from "../call-graph/execution-phase.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import type { ScopedMutation } from "./abstract-location.ts";

export function isCache(reference: Node): boolean {
  return getMemberPath(reference).some((name) => matchesHeuristic("cache", name));
}

/** Whether `loop` awaits, so that it may send a request in each iteration. */
export function isAwaitingLoop(loop: Node | undefined): loop is Node {
  const awaits = (node: Node): boolean =>
    node.type === "AwaitExpression" || (node.type === "ForOfStatement" && node.await);
  return loop !== undefined && someNode(loop, awaits);
}

/** Whether a mutation may change a value that is already in use, rather than initialize it. */
export function changesState({ mutation, scope, frame, isDeferred, isLoopCarried }: ScopedMutation): boolean {
  if (!isDeferred && !isLoopCarried) return false;
  if (isCache(mutation.reference) || (mutation.kind === "assign" && ["??=", "||="].includes(mutation.operator))) {
    return false;
  }
  if (!isDeferred) return true;
  return (
    !isInLocalHelper(mutation.node, scope) && mayRunPerTurn(getExecutionPhase(mutation.node, frame.context.project, 0))
  );
}
