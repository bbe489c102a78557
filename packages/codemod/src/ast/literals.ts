import type { Node, NodeOfType } from "@prompt-cache/analysis";

/** An array or object literal. A string or number has the node type "Literal", and is not one of these. */
export type Literal = NodeOfType<"ArrayExpression" | "ObjectExpression">;

/** The syntax between a list and the tools that are written in it. */
export const CONTAINERS = /^(Property|SpreadElement|(Object|Array|Conditional|Logical)Expression)$/;

export function isLiteral(node: Node): node is Literal {
  return node.type === "ArrayExpression" || node.type === "ObjectExpression";
}

export function getLiteralParts(literal: Literal): Node[] {
  return literal.type === "ArrayExpression"
    ? literal.elements.filter((element) => element !== null)
    : literal.properties;
}

/** An array's element itself, or a property's value. */
export function getPartValue(part: Node): Node {
  return part.type === "Property" ? part.value : part;
}
