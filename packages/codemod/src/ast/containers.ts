import {
  contains,
  getDeclaredName,
  getEnclosingFunction,
  getListName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  getSourceFile,
  isCall,
  isFunction,
  resolveBinding,
  skipParentWrappers,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Binding, Node } from "@prompt-cache/analysis";

/** The variable, property or field that holds a list, or the function that returns it. */
export function getContainer(literal: Node): Node | undefined {
  const parent = skipParentWrappers(literal).parent;
  if (parent?.type !== "ReturnStatement" && !isFunction(parent)) return parent ?? undefined;
  const fn = getSourceFile(literal).functions.findLast((one) => contains(one, literal));
  return fn?.type === "FunctionDeclaration" ? fn : (fn && skipParentWrappers(fn).parent) || undefined;
}

export function getContainerName(literal: Node): string | undefined {
  const container = getContainer(literal);
  if (container?.type === "VariableDeclarator") {
    return container.id.type === "Identifier" ? container.id.name : undefined;
  }
  if (container?.type === "AssignmentExpression") return getMemberPath(container.left).at(-1);
  return isFunction(container) ? getDeclaredName(container) : getPropertyName(container);
}

export function getContainerVariable(literal: Node): Binding | undefined {
  const container = getContainer(literal);
  return container?.type === "VariableDeclarator" ? resolveBinding(container.id) : undefined;
}

/** The name under which the lock would hold the list at a node. */
export function getLockName(node: Node): string | undefined {
  const container =
    node.type === "ExpressionStatement" ? getRegistrationContainer(node.expression) : getContainer(node);
  return container ? getListName(container) : undefined;
}

/** The server's variable, or else the function that receives the server as a parameter. */
function getRegistrationContainer(call: Node): Node | null | undefined {
  const server = isCall(call) ? getReceiver(call) : undefined;
  const declaration = server && resolveBinding(unwrapExpression(server))?.declaration;
  if (declaration?.type === "VariableDeclarator") return declaration;
  const fn = getEnclosingFunction(call);
  return fn?.type === "FunctionDeclaration" ? fn : fn && skipParentWrappers(fn).parent;
}
