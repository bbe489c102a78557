import { evaluateResult } from "../interpreter/calls.ts";
import { getSummaryInstance, readField, readStatic } from "../interpreter/classes.ts";
import { asCollection } from "../interpreter/collections.ts";
import { evaluate } from "../interpreter/expressions.ts";
import { openFrame, EvaluationContext } from "../interpreter/frame.ts";
import type { Frame } from "../interpreter/frame.ts";
import type { Collection, Value } from "../interpreter/values.ts";
import { readBinding } from "../interpreter/variables.ts";
import type { Project } from "../project/project.ts";
import {
  getCallAsArgument,
  findAncestor,
  isClass,
  isFunction,
  skipParentWrappers,
  getMemberPath,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { resolveBinding } from "../ast/scope.ts";
import { matchDeclaration } from "./declarations.ts";
import type { ListDeclaration } from "./declarations.ts";

function evaluateDeclaration({ node, id, name, value }: ListDeclaration, frame: Frame): Value {
  const fn = unwrapExpression(value);
  if (isFunction(fn)) return evaluateResult(openFrame(frame, fn));
  if (skipParentWrappers(value).parent?.type === "LogicalExpression") return evaluate(value, frame);
  const binding = node.type === "VariableDeclarator" && resolveBinding(id);
  if (binding) return readBinding(binding, frame);
  const owner = node.type === "PropertyDefinition" ? findAncestor(node, isClass) : undefined;
  const classValue = owner && evaluate(owner, frame.context.getFrameAt(owner));
  if (classValue?.kind !== "class") return evaluate(value, frame);
  return "static" in node && node.static
    ? readStatic(classValue, name)
    : readField(getSummaryInstance(classValue), name);
}

/** The value of `declaration` after every mutation in its scope. For a function, that is its result. */
export function evaluateDeclaredList(project: Project, declaration: ListDeclaration): Collection {
  const frame = new EvaluationContext(project).getFrameAt(declaration.value);
  return asCollection(evaluateDeclaration(declaration, frame), declaration.value, frame);
}

export function evaluateList(project: Project, node: Node): Collection {
  const frame = new EvaluationContext(project).getFrameAt(node);
  return asCollection(evaluate(node, frame), node, frame);
}

export function getEnclosingDeclaration(value: Node): ListDeclaration | undefined {
  const call = getCallAsArgument(value);
  return matchDeclaration(
    skipParentWrappers(call && getMemberPath(call.callee).join(".") === "Object.freeze" ? call : value).parent,
  );
}

function getValueDeclaration(value: Value): ListDeclaration | undefined {
  if (value.kind !== "collection") return undefined;
  const [effect] = value.orderEffects;
  // A sort in place is a later stage of the same list.
  return (
    getEnclosingDeclaration(value.node) ?? (effect?.kind === "sort" ? getValueDeclaration(effect.input) : undefined)
  );
}

/** The declaration of the list that an expression refers to, through aliases, imports and fields. */
export function resolveDeclaration(project: Project, node: Node): ListDeclaration | undefined {
  const local = resolveInitializer(node);
  const isReference = local.type === "Identifier" || local.type === "MemberExpression";
  if (!isReference) return getEnclosingDeclaration(local);
  return getValueDeclaration(evaluate(local, new EvaluationContext(project, "no-callers").getFrameAt(local)));
}
