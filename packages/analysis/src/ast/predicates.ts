import { resolveInitializer } from "./initializers.ts";
import { getEnclosingFunction, getStringValue, unwrapExpression } from "./nodes.ts";
import type { Node, NodeOfType } from "./nodes.ts";
import { getPathConditions } from "./path-conditions.ts";
import { getSourceFile } from "./source-file.ts";

const MAX_PREDICATE_DEPTH = 8;

type Comparison = NodeOfType<"BinaryExpression"> & { operator: `${"<" | ">" | "=" | "!"}${string}` };

/** A test with no `!`, `&&` or `||` at its top. */
export interface Predicate {
  test: Node;
  /** The value that `test` must have. Undefined if it is one of several alternatives. */
  requiredValue: boolean | undefined;
}

/** The predicates of a condition, through variables that name a part of it. */
export function splitCondition(condition: Node, requiredValue: boolean | undefined, depth = 0): Predicate[] {
  const resolved = resolveInitializer(condition);
  const isCompound = depth < MAX_PREDICATE_DEPTH && /^(?:Unary|Logical|Binary|Call)Expression$/.test(resolved.type);
  const test = isCompound ? resolved : unwrapExpression(condition);
  if (isCompound && test.type === "UnaryExpression" && test.operator === "!") {
    return splitCondition(test.argument, requiredValue === undefined ? undefined : !requiredValue, depth + 1);
  }
  if (!isCompound || test.type !== "LogicalExpression") return [{ test, requiredValue }];
  const isConjunction = requiredValue === (test.operator === "&&");
  return [test.left, test.right].flatMap((operand) =>
    splitCondition(operand, isConjunction ? requiredValue : undefined, depth + 1),
  );
}

/** The predicates that decide whether `node` runs once `top` does. `top` defaults to the enclosing function. */
export function getPredicates(
  node: Node,
  top: Node = getEnclosingFunction(node) ?? getSourceFile(node).program,
): Predicate[] {
  return getPathConditions(node, top, true).flatMap(({ test, requiredValue }) => splitCondition(test, requiredValue));
}

/** Whether `node` is `<`, `<=`, `>` or `>=`. */
export function isRelational(node: Node): node is Comparison {
  return node.type === "BinaryExpression" && /^[<>]=?$/.test(node.operator);
}

/** Whether `node` is `==`, `===`, `!=` or `!==`. */
export function isEquality(node: Node): node is Comparison {
  return node.type === "BinaryExpression" && /^[=!]==?$/.test(node.operator);
}

/** The expression that a predicate compares with a string, and whether they must be equal. */
export function getStringComparison({
  test,
  requiredValue,
}: Predicate): { subject: Node; text: string; isEqual: boolean | undefined } | undefined {
  if (!isEquality(test)) return undefined;
  const [left, right] = [getStringValue(test.left), getStringValue(test.right)];
  const text = right ?? left;
  const isEqual = requiredValue === undefined ? undefined : requiredValue === test.operator.startsWith("=");
  return text === undefined
    ? undefined
    : { subject: unwrapExpression(right === undefined ? test.right : test.left), text, isEqual };
}
