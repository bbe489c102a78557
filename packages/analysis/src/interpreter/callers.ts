import type { CallNode, FunctionNode } from "../ast/nodes.ts";
import { findCallers } from "../call-graph/callers.ts";
import type { EvaluationContext } from "./frame.ts";

/** `findCallers`, within an evaluation's budget. */
export function findCallersWithinBudget(fn: FunctionNode, context: EvaluationContext): CallNode[] | undefined {
  if (!context.maySearch(fn)) return undefined;
  const callers = findCallers(fn, context.project);
  if (!callers) context.markIncomplete();
  return callers;
}
