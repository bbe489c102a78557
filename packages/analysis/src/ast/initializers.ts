import { getMutations } from "./mutations.ts";
import { findAncestor, getMemberName, isClass, isFunction, unwrapExpression } from "./nodes.ts";
import type { Node, ObjectNode } from "./nodes.ts";
import { findReferences, resolveBinding } from "./scope.ts";

const MAX_ALIASES = 16;

const getOwner = (node: Node): Node | undefined => findAncestor(node, (outer) => isFunction(outer) || isClass(outer));

/**
 * The expression behind `node` after following casts and same-file variable initializers. A variable that
 * is read before it is set has none, so a walk from one value to the next ends even on `const tool = tool.function`.
 */
export function resolveInitializer(node: Node): Node {
  let value = unwrapExpression(node);
  for (let aliases = 0; aliases < MAX_ALIASES; aliases++) {
    const binding = resolveBinding(value);
    if (binding?.kind === "function") return binding.declaration;
    const declarator = binding?.declaration;
    if (declarator?.type !== "VariableDeclarator" || declarator.id !== binding?.id || !declarator.init) break;
    if (value.start < declarator.end && getOwner(value) === getOwner(declarator)) break;
    value = unwrapExpression(declarator.init);
  }
  return value;
}

/** The result of `resolveInitializer`, if it is an object literal. */
export function resolveObjectLiteral(node: Node | undefined): ObjectNode | undefined {
  const value = node && resolveInitializer(node);
  return value?.type === "ObjectExpression" ? value : undefined;
}

/** Whether an index is a list's `length - 1`. */
export function isLastIndex(index: Node): boolean {
  const value = resolveInitializer(index);
  if (value.type !== "BinaryExpression" || value.operator !== "-") return false;
  const [left, right] = [unwrapExpression(value.left), unwrapExpression(value.right)];
  return (
    left.type === "MemberExpression" &&
    getMemberName(left) === "length" &&
    right.type === "Literal" &&
    right.value === 1
  );
}

/** The number that `node` evaluates to, if it is a literal or arithmetic over literals. */
export function getNumberValue(node: Node | undefined, resolve = resolveInitializer, depth = 0): number | undefined {
  const binding = node && resolveBinding(node);
  const isReassigned =
    binding && getMutations(findReferences(binding)).some(({ kind }) => kind === "assign" || kind === "update");
  const value = node && !isReassigned && depth < MAX_ALIASES ? resolve(node) : undefined;
  const getOperand = (operand: Node): number => getNumberValue(operand, resolve, depth + 4) ?? NaN;
  let result = NaN;
  if (value?.type === "Literal" && typeof value.value === "number") result = value.value;
  else if (value?.type === "UnaryExpression" && value.operator === "-") result = -getOperand(value.argument);
  else if (value?.type === "BinaryExpression") {
    const [left, right] = [getOperand(value.left), getOperand(value.right)];
    result =
      ({ "+": left + right, "-": left - right, "*": left * right } as Record<string, number>)[value.operator] ?? NaN;
  }
  return Number.isNaN(result) ? undefined : result;
}
