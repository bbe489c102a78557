import { unwrapExpression } from "../ast/nodes.ts";
import type { Node, NodeOfType } from "../ast/nodes.ts";
import type { PathCondition } from "../ast/path-conditions.ts";
import { createOperand, evaluate, evaluateLazily } from "./expressions.ts";
import { isCheapToFold } from "./folding.ts";
import type { Frame } from "./frame.ts";
import {
  createConstantThunk,
  createDerived,
  createLiteral,
  createUnion,
  getTruthiness,
  isNullish,
  isSame,
  UNDEFINED,
  UNKNOWN,
} from "./values.ts";
import type { Guard, Literal, Operand, Value } from "./values.ts";

type Primitive = Literal["value"];

const FOLDS: Record<string, (a: never, b: never) => Primitive> = {
  "===": (a, b) => a === b,
  "!==": (a, b) => a !== b,
  "==": (a, b) => (a ?? null) === (b ?? null),
  "!=": (a, b) => (a ?? null) !== (b ?? null),
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "+": (a: number, b: number) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
};

/** Longer text is left unfolded, so that text which doubles at each step cannot fill the memory. */
const MAX_TEXT_LENGTH = 1_000_000;

/** The operands as primitives, if every one is a constant. */
export function getConstants(operands: Operand[]): Primitive[] | undefined {
  const constants: Primitive[] = [];
  let length = 0;
  for (const { value } of operands) {
    const result = value();
    if (result.kind !== "literal" || typeof result.value === "bigint") return undefined;
    if (typeof result.value === "string" && (length += result.value.length) > MAX_TEXT_LENGTH) return undefined;
    constants.push(result.value);
  }
  return constants;
}

export function concatenate(node: Node, operands: Operand[]): Value {
  const constants = getConstants(operands);
  return constants
    ? createLiteral(constants.reduce(FOLDS["+"] as (a: Primitive, b: Primitive) => Primitive))
    : createDerived(node, "text", operands);
}

export function evaluateTemplate(
  node: NodeOfType<"TemplateLiteral" | "TaggedTemplateExpression">,
  frame: Frame,
): Value {
  const template = node.type === "TemplateLiteral" ? node : node.quasi;
  const operands = template.quasis.flatMap((quasi, index) => {
    const text = { node: quasi, value: createConstantThunk(createLiteral(quasi.value.cooked ?? quasi.value.raw)) };
    const expression = template.expressions[index];
    return expression ? [text, createOperand(expression, frame)] : [text];
  });
  return node.type === "TemplateLiteral" ? concatenate(node, operands) : createDerived(node, "text", operands);
}

export function evaluateBinary(node: NodeOfType<"BinaryExpression">, frame: Frame): Value {
  if (node.operator === "+") {
    // A long concatenation leans left, and is unwound without recursion.
    const terms: Node[] = [];
    let left: Node = node;
    for (; left.type === "BinaryExpression" && left.operator === "+"; left = unwrapExpression(left.left)) {
      terms.push(left.right);
    }
    return concatenate(
      node,
      [left, ...terms.reverse()].map((term) => createOperand(term, frame)),
    );
  }
  const operands = [createOperand(node.left, frame), createOperand(node.right, frame)];
  const [left, right] = operands.map(({ value }) => value()) as [Value, Value];
  const fold = FOLDS[node.operator];
  const constants = fold && getConstants(operands);
  if (fold && constants) return createLiteral(fold(constants[0] as never, constants[1] as never));
  const isEquality = /^[!=]==?$/.test(node.operator);
  if (isEquality && right.kind === "literal" && left.kind !== "literal" && getTruthiness(left)) {
    return createLiteral(node.operator.startsWith("!"));
  }
  return createDerived(node, "operation", operands);
}

export function evaluateUnary(node: NodeOfType<"UnaryExpression">, frame: Frame): Value {
  if (node.operator === "void") return UNDEFINED;
  const value = evaluate(node.argument, frame);
  const truth = getTruthiness(value);
  if (node.operator === "!" && truth !== undefined) return createLiteral(!truth);
  if (node.operator === "-" && value.kind === "literal") return createLiteral(-Number(value.value));
  if (node.operator === "typeof" && value.kind === "literal") return createLiteral(typeof value.value);
  if (node.operator === "typeof" && truth) {
    return createLiteral(value.kind === "function" || value.kind === "class" ? "function" : "object");
  }
  return createDerived(node, "operation", [{ node: node.argument, value: createConstantThunk(value) }]);
}

/** A condition's value if it is cheap to get, and otherwise unknown. */
function evaluateIfCheap(node: Node, frame: Frame): Value {
  return isCheapToFold(node) ? evaluate(node, frame) : UNKNOWN;
}

export function evaluateLogical(node: NodeOfType<"LogicalExpression">, frame: Frame): Value {
  const left = node.operator === "&&" ? evaluateIfCheap(node.left, frame) : evaluate(node.left, frame);
  const truth = getTruthiness(left);
  if (truth !== undefined) {
    const keepsLeft = node.operator === "??" ? !isNullish(left) : truth === (node.operator === "||");
    return keepsLeft ? left : evaluate(node.right, frame);
  }
  const right = { node: node.right, value: evaluateLazily(node.right, frame) };
  if (node.operator !== "&&") {
    return createUnion(node, [
      { node: node.left, value: createConstantThunk(left), guards: [] },
      { ...right, guards: [] },
    ]);
  }
  if (isCheapToFold(node.right) && getTruthiness(right.value()) === false) return right.value();
  const guards = [node.left];
  return createUnion(node, [
    { ...right, guards },
    { node: node.left, value: createConstantThunk(UNDEFINED), guards },
  ]);
}

export function evaluateConditional(node: NodeOfType<"ConditionalExpression">, frame: Frame): Value {
  const truth = getTruthiness(evaluateIfCheap(node.test, frame));
  if (truth !== undefined) return evaluate(truth ? node.consequent : node.alternate, frame);
  const guards = [node.test];
  return createUnion(
    node,
    [node.consequent, node.alternate].map((arm) => ({ ...createOperand(arm, frame), guards })),
  );
}

/** The conditions that are not constant in their frames, or undefined if one of them is constantly false. */
export function evaluatePathConditions(
  conditions: PathCondition[],
  getFrame: (node: Node) => Frame,
): Guard[] | undefined {
  const guards: Guard[] = [];
  for (const { test: node, requiredValue, labels } of conditions) {
    const frame = getFrame(node);
    const test = evaluateIfCheap(node, frame);
    const values = test.kind === "literal" ? labels?.map((label) => evaluate(label, frame)) : undefined;
    const truth = getTruthiness(test);
    let passes = requiredValue === undefined || truth === undefined ? undefined : truth === requiredValue;
    if (values?.every(({ kind }) => kind === "literal")) passes = values.some((value) => isSame(value, test));
    if (passes === false) return undefined;
    if (passes === undefined) guards.push(node);
  }
  return guards;
}
