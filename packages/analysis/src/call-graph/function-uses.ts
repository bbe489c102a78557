import { getCallAsArgument } from "../ast/nodes.ts";
import type { FunctionNode, Node } from "../ast/nodes.ts";
import type { Project } from "../project/project.ts";
import { findFunctionReferences } from "./callers.ts";
import { resolveTargets } from "./targets.ts";

/** The project function that `node` refers to, if there is exactly one. */
export function resolveFunction(node: Node, project: Project): FunctionNode | undefined {
  const [target, ...others] = resolveTargets(node, project);
  return target?.kind === "function" && others.length === 0 ? target.node : undefined;
}

/** The expressions that evaluate to `fn`, itself included. */
export function findFunctionUses(fn: FunctionNode, project: Project): Node[] {
  const isInlineCallback = getCallAsArgument(fn) !== undefined;
  return [fn, ...(isInlineCallback ? [] : (findFunctionReferences(fn, project) ?? []))];
}
