import { isDeferredFunction } from "../ast/callbacks.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { findAncestor, isFunction, walk } from "../ast/nodes.ts";
import type { CallNode, FunctionNode } from "../ast/nodes.ts";
import { encloses } from "../ast/source-file.ts";
import { memoize } from "../memoize.ts";

/** The functions of its own file that `fn` calls by name. */
const getLocalCallees = memoize((fn: FunctionNode): FunctionNode[] => {
  const callees: FunctionNode[] = [];
  walk(fn, (node) => {
    const callee = node.type === "CallExpression" ? resolveInitializer(node.callee) : undefined;
    if (isFunction(callee)) callees.push(callee);
    return node === fn || !isDeferredFunction(node);
  });
  return callees;
});

const getReachableFunctions = memoize((fn: FunctionNode): Set<FunctionNode> => {
  const reached = new Set([fn]);
  for (const caller of reached) for (const callee of getLocalCallees(caller)) reached.add(callee);
  return reached;
});

/** Whether `callee` can lead back to `call`, directly or through other functions of its file. */
export function isRecursiveCall(call: CallNode, callee: FunctionNode): boolean {
  if (encloses(callee, call)) return true;
  const caller = findAncestor(call, isDeferredFunction);
  return caller !== undefined && getReachableFunctions(callee).has(caller);
}
