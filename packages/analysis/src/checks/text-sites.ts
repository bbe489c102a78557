import { getAlternatives } from "../ast/expressions.ts";
import { contains, findAncestor, getPropertyName, isCall, isFunction, someNode } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import type { Site } from "../dependence/dependence.ts";
import { computeDependence } from "../dependence/expressions.ts";
import { createQuery } from "../dependence/query.ts";
import { hasWord, isWorded } from "../dependence/text.ts";
import type { Project } from "../project/project.ts";
import { isObserverCall } from "../sinks/forward-flow.ts";

/** Whether the statement that writes `node` into a text has words of its own, as a heading or a label is. */
export function isInWordedText(node: Node): boolean {
  // The data of a template has a key for a label.
  if (node.parent?.type === "Property" && !/^(?:text|content)$/.test(getPropertyName(node.parent) ?? "")) return true;
  const statement = findAncestor(node, ({ type }) => /Statement$|^VariableDeclarator$|^Property$/.test(type));
  return someNode(statement ?? node, (inner) => !contains(node, inner) && hasWord(inner));
}

export function choosesLiteral({ branchNode }: Site): boolean {
  return branchNode?.type === "ConditionalExpression" && getAlternatives(branchNode).some(hasWord);
}

/** Whether a branch selects a sentence: one that is written in it, or that a constant or function in it gives. */
export function selectsWording({ node: test, branchNode }: Site, project: Project): boolean {
  const isExit =
    branchNode?.type === "IfStatement" && someNode(branchNode.consequent, ({ type }) => type === "ReturnStatement");
  const isText = (node: Node): boolean =>
    (/^(?:Literal|TemplateLiteral|CallExpression)$/.test(node.type) ||
      resolveBinding(node)?.scope.type === "Program") &&
    !contains(test, node) &&
    (hasWord(node) || isWorded(computeDependence(node, createQuery(project, "content"))));
  const scope = isExit ? branchNode.parent : branchNode;
  return (
    !!scope &&
    someNode(
      scope,
      isText,
      (node) => !isFunction(node) && node.type !== "ThrowStatement" && !(isCall(node) && isObserverCall(node)),
    )
  );
}
