import { getLoadedSpecifier } from "../ast/imports.ts";
import { getMemberName, unwrapExpression } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { isModelReference } from "../models/model-references.ts";
import { evaluateCall } from "./calls.ts";
import { getSuperValue, getThisValue, readField } from "./classes.ts";
import type { Frame } from "./frame.ts";
import { evaluateArray, evaluateObject } from "./literals.ts";
import { readComputedMember, readMember } from "./members.ts";
import { importModule } from "./modules.ts";
import { evaluateBinary, evaluateConditional, evaluateLogical, evaluateTemplate, evaluateUnary } from "./operators.ts";
import { createDerived, createExternal, createLiteral, createThunk, UNKNOWN } from "./values.ts";
import type { Operand, Thunk, Value } from "./values.ts";
import { readVariable } from "./variables.ts";

/** The abstract value of `node` in `frame`. No user code is run. */
export function evaluate(node: Node, frame: Frame): Value {
  return frame.context.nested(() => evaluateNode(unwrapExpression(node), frame));
}

export function evaluateLazily(node: Node, frame: Frame): Thunk {
  return createThunk(() => evaluate(node, frame));
}

export function createOperand(node: Node, frame: Frame): Operand {
  return { node, value: evaluateLazily(node, frame) };
}

function evaluateNode(node: Node, frame: Frame): Value {
  switch (node.type) {
    case "Literal":
      return "regex" in node ? createDerived(node, "operation", []) : createLiteral(node.value);
    case "Identifier":
      return isModelReference(node) ? createExternal(node) : readVariable(node, frame);
    case "ThisExpression":
      return getThisValue(frame);
    case "Super":
      return getSuperValue(frame);
    case "MemberExpression": {
      if (isModelReference(node)) return createExternal(node);
      const object = evaluate(node.object, frame);
      const name = getMemberName(node);
      if (name === undefined) return readComputedMember(object, createOperand(node.property, frame), node, frame);
      return object.kind === "instance" ? readField(object, name, node) : readMember(object, name, node, frame);
    }
    case "ObjectExpression":
      return evaluateObject(node, frame);
    case "ArrayExpression":
      return evaluateArray(node, node.elements, frame);
    case "ArrowFunctionExpression":
    case "FunctionExpression":
    case "FunctionDeclaration":
      return { kind: "function", node, frame };
    case "ClassExpression":
    case "ClassDeclaration":
      return { kind: "class", node, frame };
    case "CallExpression":
    case "NewExpression":
    case "ImportExpression": {
      const specifier = getLoadedSpecifier(node);
      if (specifier !== undefined) return importModule(specifier, node, frame);
      return node.type === "ImportExpression" ? UNKNOWN : evaluateCall(node, frame);
    }
    case "TemplateLiteral":
    case "TaggedTemplateExpression":
      return evaluateTemplate(node, frame);
    case "BinaryExpression":
      return evaluateBinary(node, frame);
    case "UnaryExpression":
      return evaluateUnary(node, frame);
    case "LogicalExpression":
      return evaluateLogical(node, frame);
    case "ConditionalExpression":
      return evaluateConditional(node, frame);
    case "AwaitExpression":
      return evaluate(node.argument, frame);
    case "TSInstantiationExpression":
      return evaluate(node.expression, frame);
    case "AssignmentExpression":
      return evaluate(node.right, frame);
    case "SequenceExpression":
      return evaluate(node.expressions.at(-1) as Node, frame);
    default:
      return UNKNOWN;
  }
}
