import {
  contains,
  findAncestor,
  findReferences,
  getCalleeName,
  getSourceFile,
  isCall,
  isExported,
  isFunction,
  isModuleLevel,
  isReference,
  matchSdkHelper,
  resolveBinding,
  someNode,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { CallNode, FileModel, Node, Project } from "@prompt-cache/analysis";
import { getContainerVariable } from "../ast/containers.ts";
import { CONTAINERS } from "../ast/literals.ts";
import { getTopLevelStatement } from "../ast/nodes.ts";
import { getElementType, isInferred } from "../moves/constant-type.ts";
import type { Move } from "../moves/move-analyzer.ts";
import { getToolMoves } from "../moves/plan-moves.ts";
import type { MovedTool } from "../moves/plan-moves.ts";
import type { OrderedList, Rewrite } from "../rewrite.ts";
import { getCommentsAbove, getCommentsIn } from "../text/comments.ts";
import { isTypeScript } from "../text/style.ts";
import { isPrimitive, isSchemaFunction } from "../values/kinds.ts";
import { resolveConstantExpression } from "../values/resolve.ts";
import { hasModernLibrary } from "./project-settings.ts";

// These tests accept an edit only where the syntax shows that it adds no type error, to its file or to an importer.
// ESLint applies only such edits, and `migrate` needs no compiler for them.

/** Whether `node` has the same type in any context: a string, a schema call with no callback, or a record of those. */
function isSelfTyped(project: Project, node: Node): boolean {
  if (/^(Literal|TemplateLiteral|BinaryExpression)$/.test(node.type)) return true;
  if (node.type === "ObjectExpression") {
    return node.properties.every(
      (part) => part.type === "Property" && isCall(part.value) && isSelfTyped(project, part.value),
    );
  }
  const infers = (part: Node): boolean =>
    /Function/.test(part.type) || (part.type === "Identifier" && part.name === "custom");
  return node.type === "CallExpression" && !someNode(node, infers) && isSchemaFunction(project, node.callee);
}

/** Whether a condition around an expression may have narrowed the type of a module's variable in it. */
function mayBeNarrowed(node: Node): boolean {
  const isTested = (reference: Node): boolean => {
    let outer = reference;
    while (/^(Member|Chain|Unary|Binary|Call)Expression$/.test(outer.parent?.type ?? "")) outer = outer.parent as Node;
    return /^(IfStatement|SwitchStatement|WhileStatement|ExpressionStatement|(Conditional|Logical)Expression)$/.test(
      outer.parent?.type ?? "",
    );
  };
  const host = getTopLevelStatement(node);
  return someNode(node, (part) => {
    const binding = isReference(part) ? resolveBinding(part) : undefined;
    const references = binding && isModuleLevel(binding) ? findReferences(binding) : [];
    return references.some((one) => one.start < node.start && contains(host, one) && isTested(one));
  });
}

/** Whether a `@ts-expect-error` or `@ts-ignore` comment could be separated from its error by an edit at `node`. */
function isNearSuppression(node: Node): boolean {
  const file = getSourceFile(node);
  const statement = getTopLevelStatement(node);
  return [...getCommentsAbove(file, statement), ...getCommentsIn(file, statement)].some(({ start, end }) =>
    /@ts-(?:expect-error|ignore)/.test(file.text.slice(start, end)),
  );
}

/** Whether `list` is used only as the `tools` of SDK calls, which take any array or record of tools. */
function isOnlySent({ requests }: FileModel, list: Node): boolean {
  const declarator = list.parent;
  const variable = declarator?.type === "VariableDeclarator" ? resolveBinding(declarator.id) : undefined;
  if (variable && (isExported(variable) || variable.id.typeAnnotation)) return false;
  return (variable ? findReferences(variable) : [list]).every((use) =>
    requests.some(({ sdk, tools }) => sdk && tools === use),
  );
}

/** The outermost literal, spread or conditional that contains `node`. */
function getOutermostContainer(node: Node): Node {
  return node.parent && CONTAINERS.test(node.parent.type) ? getOutermostContainer(node.parent) : node;
}

/** `satisfies` gives a contextual type, but unlike an annotation it exposes the inferred one. */
function isUnderSatisfies(node: Node): boolean {
  return getOutermostContainer(node).parent?.type === "TSSatisfiesExpression";
}

/** TypeScript gives the literals of one array or conditional each other's missing properties. A constant loses those. */
function losesNormalization(model: FileModel, literal: Node): boolean {
  const outer = getOutermostContainer(literal);
  const union = findAncestor(literal, ({ type }) => /^(Array|Conditional|Logical)Expression$/.test(type));
  if (!union || !contains(outer, union)) return false;
  return isUnderSatisfies(literal) || (isInferred(literal) && !isOnlySent(model, outer));
}

/** Whether the type of `call` does not depend on the type that its context expects, through return type inference. */
function isSelfTypedCall(project: Project, call: CallNode): boolean {
  if (call.typeArguments || isInferred(call) || matchSdkHelper(call.callee)) return true;
  const callee = resolveConstantExpression(project, call.callee);
  return isFunction(callee)
    ? !callee.typeParameters
    : isSchemaFunction(project, call.callee) && getCalleeName(call) !== "custom";
}

function isTypeSafeMove(model: FileModel, { node, variable, dependencies }: Move): boolean {
  const { project, file } = model;
  if (isNearSuppression(node) || mayBeNarrowed(node)) return false;
  if (!dependencies.every((dependency) => isTypeSafeMove(model, dependency))) return false;
  if (variable || node !== unwrapExpression(node) || isSelfTyped(project, node) || isPrimitive(project, node)) {
    return true;
  }
  if (isCall(node)) return isSelfTypedCall(project, node);
  // Without a type checker's advice, a literal in JavaScript gets no annotation.
  return node.type === "ObjectExpression" && isTypeScript(file.path) && !losesNormalization(model, node);
}

export function isTypeSafeToolMove(model: FileModel, movedTool: MovedTool): boolean {
  return movedTool.isTypeSafe && getToolMoves(movedTool).every((move) => isTypeSafeMove(model, move));
}

/** Whether `withOrder(order, record)` has the type of `record`, because none of its values is contextually typed. */
function keepsRecordType(project: Project, record: Node): boolean {
  // A record that refers to itself may have no type once that must be inferred through a call.
  const variable = getContainerVariable(record);
  if (variable && findReferences(variable).some((reference) => contains(record, reference))) return false;
  const isOwnTyped = (value: Node): boolean =>
    isCall(value) ? isSelfTypedCall(project, value) : value.type === "Identifier" || value.type === "MemberExpression";
  return (
    isInferred(record) ||
    !someNode(
      record,
      (node) => node.type === "Property" && !isOwnTyped(node.value),
      (node) => CONTAINERS.test(node.type) && node.type !== "Property",
    )
  );
}

export function isTypeSafeOrdering(model: FileModel, { ordering, isTypeSafe }: OrderedList): boolean {
  const { project, file } = model;
  const { literal } = ordering.list;
  if (!isTypeSafe || !isTypeScript(file.path) || isNearSuppression(ordering.node)) return false;
  if (ordering.form === "rank") {
    // The new comparator has none of the casts that the old one needed.
    return !ordering.sort.arguments.some((comparator) => someNode(comparator, ({ type }) => type.startsWith("TS")));
  }
  // A numeric or computed key has no string literal type.
  const hasStringKeys = !someNode(
    literal,
    (node) =>
      node.type === "Property" &&
      (node.computed || (node.key.type === "Literal" && typeof node.key.value !== "string")),
    (node) => CONTAINERS.test(node.type) && node.type !== "Property",
  );
  if (ordering.form === "option") return hasStringKeys && ordering.properties.every((one) => !isNearSuppression(one));
  if (mayBeNarrowed(literal) || isUnderSatisfies(literal)) return false;
  const isSent = isOnlySent(model, ordering.sort ?? literal);
  if (literal.type === "ObjectExpression") {
    return (isSent || keepsRecordType(project, literal)) && hasStringKeys && hasModernLibrary(project, file);
  }
  return getElementType(literal) !== undefined || (isSent && ordering.pushes.length === 0);
}

export function isTypeSafeRewrite(model: FileModel, { moved, ordered }: Rewrite): boolean {
  return moved.every((one) => isTypeSafeToolMove(model, one)) && ordered.every((one) => isTypeSafeOrdering(model, one));
}
