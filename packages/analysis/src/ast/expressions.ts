import { resolveInitializer, resolveObjectLiteral } from "./initializers.ts";
import { findProperty, getCalleeName, getMemberName, isCall, unwrapExpression } from "./nodes.ts";
import type { Node } from "./nodes.ts";
import { resolveBinding } from "./scope.ts";

/** The name of a variable, member or callee: the last name in the expression. */
export function getExpressionName(node: Node): string | undefined {
  const inner = unwrapExpression(node);
  if (inner.type === "Identifier") return inner.name;
  if (inner.type === "MemberExpression") return getMemberName(inner);
  if (inner.type === "AwaitExpression") return getExpressionName(inner.argument);
  return isCall(inner) ? getCalleeName(inner) : undefined;
}

export function skipAwait(node: Node): Node {
  const inner = unwrapExpression(node);
  return inner.type === "AwaitExpression" ? skipAwait(inner.argument) : inner;
}

/** Whether `inner` is `outer`, or a chain of members that starts from it: `a.b.c` starts with `a.b`. */
export function startsWithExpression(inner: Node, outer: Node): boolean {
  const node = unwrapExpression(inner);
  return (
    isSameExpression(node, outer) || (node.type === "MemberExpression" && startsWithExpression(node.object, outer))
  );
}

/** Whether two literals, variables or chains of members are the same. Any other expression equals only itself. */
export function isSameExpression(first: Node, second: Node): boolean {
  const [a, b] = [unwrapExpression(first), unwrapExpression(second)];
  if (a.type === "Identifier" && b.type === "Identifier") {
    return a.name === b.name && resolveBinding(a) === resolveBinding(b);
  }
  if (a.type === "Literal" && b.type === "Literal") return a.value === b.value;
  if (a.type !== "MemberExpression" || b.type !== "MemberExpression") {
    return a === b || (a.type === "ThisExpression" && b.type === "ThisExpression");
  }
  const name = getMemberName(a);
  const isSameKey = name === undefined ? isSameExpression(a.property, b.property) : name === getMemberName(b);
  return isSameKey && isSameExpression(a.object, b.object);
}

/** `[]`, `{}`, `new Map()` or `new Set()`. */
export function isEmptyCollection(node: Node): boolean {
  const inner = unwrapExpression(node);
  if (inner.type === "NewExpression") return inner.arguments.length === 0 && /^(?:Map|Set)$/.test(getCalleeName(inner));
  if (inner.type === "ArrayExpression") return inner.elements.length === 0;
  return inner.type === "ObjectExpression" && inner.properties.length === 0;
}

/** The number that `node` is written as, directly or in a constant of its file. */
export function getNumberValue(node: Node | undefined): number | undefined {
  const value = node && resolveInitializer(node);
  if (value?.type === "UnaryExpression" && value.operator === "-") {
    const magnitude = getNumberValue(value.argument);
    return magnitude && -magnitude;
  }
  return value?.type === "Literal" && typeof value.value === "number" ? value.value : undefined;
}

/** The values that an expression chooses among, through `?:`, `&&`, `||` and `??`. */
export function getAlternatives(node: Node): Node[] {
  const inner = skipAwait(node);
  if (inner.type === "ConditionalExpression") return [inner.consequent, inner.alternate].flatMap(getAlternatives);
  if (inner.type !== "LogicalExpression") return [inner];
  return (inner.operator === "&&" ? [inner.right] : [inner.left, inner.right]).flatMap(getAlternatives);
}

/** The operands of a chain of `+`, first to last. A long chain leans left, so it is unwound without recursion. */
export function getConcatenatedOperands(node: Node): Node[] {
  const operands: Node[] = [];
  let left = unwrapExpression(node);
  for (; left.type === "BinaryExpression" && left.operator === "+"; left = unwrapExpression(left.left)) {
    operands.push(left.right);
  }
  return [left, ...operands.reverse()];
}

/** The value of the option `key` in an argument that is an object literal, or a constant that holds one. */
export function getOption(argument: Node | undefined, key: string): Node | undefined {
  const options = resolveObjectLiteral(argument);
  return options && findProperty(options, key)?.value;
}
