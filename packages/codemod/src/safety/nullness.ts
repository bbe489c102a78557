import {
  findReferences,
  getCallAsArgument,
  getCalleeName,
  getMemberName,
  getReceiver,
  getReturnExpressions,
  getRootObject,
  isFunction,
  resolveBinding,
  skipParentWrappers,
  someNode,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { CallNode, FunctionNode, MemberNode, Node, Project } from "@prompt-cache/analysis";
import { isPrimitiveType, isSchema } from "../values/kinds.ts";
import { getLiteralMember, resolveConstantExpression, resolveOrigin } from "../values/resolve.ts";

const MAX_DEPTH = 12;
/** Built-in methods that can return `null` or `undefined`. */
const NULLABLE_METHODS = /^(find|findLast|at|match|exec|get|pop|shift)$/;

/** Whether evaluation could throw if an expression inside `root` were null or undefined. */
export function mustBeNonNullish(node: Node, root: Node): boolean {
  const outer = skipParentWrappers(node);
  const { parent } = outer;
  if (outer === root) return false;
  switch (parent?.type) {
    case "MemberExpression":
      return parent.object === outer && !parent.optional;
    case "SpreadElement":
      return parent.parent?.type !== "ObjectExpression" || mustBeNonNullish(parent.parent, root);
    case "VariableDeclarator":
    case "ReturnStatement":
      return true;
    case "LogicalExpression":
      return parent.right === outer && mustBeNonNullish(parent, root);
    case "ConditionalExpression":
      return parent.test !== outer && mustBeNonNullish(parent, root);
    case "Property":
      return mustBeNonNullish(parent.parent as Node, root);
    case "ArrayExpression":
      return mustBeNonNullish(parent, root);
    default:
      return getCallAsArgument(node) !== undefined;
  }
}

/** Whether every path through `statement` ends in `return` or `throw`, judging by its last statement. */
function alwaysReturns(statement: Node | null | undefined): boolean {
  switch (statement?.type) {
    case "BlockStatement":
      return alwaysReturns(statement.body.at(-1));
    case "IfStatement":
      return alwaysReturns(statement.consequent) && alwaysReturns(statement.alternate);
    case "TryStatement":
      return alwaysReturns(statement.block) && (!statement.handler || alwaysReturns(statement.handler.body));
    case "SwitchStatement":
      return statement.cases.some(({ test }) => !test) && alwaysReturns(statement.cases.at(-1)?.consequent.at(-1));
    default:
      return statement?.type === "ReturnStatement" || statement?.type === "ThrowStatement";
  }
}

function returnsNonNullish(project: Project, fn: FunctionNode, call: CallNode, depth: number): boolean {
  if (isPrimitiveType(fn.returnType?.typeAnnotation)) return true;
  const isBare = (node: Node): boolean => node.type === "ReturnStatement" && !node.argument;
  if (
    fn.body?.type === "BlockStatement" &&
    (!alwaysReturns(fn.body) || someNode(fn.body, isBare, (node) => !isFunction(node)))
  ) {
    return false;
  }
  return getReturnExpressions(fn).every((result) => {
    const index = (fn.params as Node[]).indexOf(resolveBinding(unwrapExpression(result))?.id as Node);
    return isNonNullish(project, call.arguments[index] ?? result, depth);
  });
}

/** Whether `member` is known to exist, although its value does not resolve to an expression. */
function hasMember(project: Project, member: MemberNode): boolean {
  const key = getMemberName(member);
  const object = resolveConstantExpression(project, member.object);
  if (key === "length" || object.type === "TSEnumDeclaration") return true;
  if (object.type === "ArrayExpression" && key !== undefined) {
    return Number(key) < object.elements.filter((element) => element?.type !== "SpreadElement").length;
  }
  const root = getRootObject(member);
  return isSchema(project, root) || resolveOrigin(project, root)?.external !== undefined;
}

/**
 * Whether `node` is proven to be neither null nor undefined. A guard around a definition may exclude those,
 * and no such guard applies at the top of the module.
 */
export function isNonNullish(project: Project, node: Node, depth = 0): boolean {
  const value = resolveConstantExpression(project, node);
  const isPartNonNullish = (part: Node): boolean => isNonNullish(project, part, depth + 1);
  if (depth > MAX_DEPTH) return false;
  switch (value.type) {
    case "Literal":
      return value.raw !== "null";
    case "UnaryExpression":
      return value.operator !== "void";
    case "Identifier":
      return resolveOrigin(project, value)?.external !== undefined;
    case "ConditionalExpression":
      return isPartNonNullish(value.consequent) && isPartNonNullish(value.alternate);
    case "LogicalExpression":
      return isPartNonNullish(value.right) && (value.operator !== "&&" || isPartNonNullish(value.left));
    case "MemberExpression":
      return hasMember(project, value);
    case "CallExpression": {
      const fn = resolveConstantExpression(project, value.callee);
      if (isFunction(fn)) return returnsNonNullish(project, fn, value, depth + 1);
      return (
        !(getReceiver(value) && NULLABLE_METHODS.test(getCalleeName(value))) && value.parent?.type !== "ChainExpression"
      );
    }
    default:
      return true;
  }
}

/** The first member in the chain from `use` that is dereferenced, and is absent from the literal `value`. */
function findMissingMember(project: Project, use: Node, value: Node): Node | undefined {
  const [{ parent }, literal] = [skipParentWrappers(use), resolveConstantExpression(project, value)];
  if (parent?.type !== "MemberExpression" || unwrapExpression(parent.object) !== use) return undefined;
  if (literal.type !== "ObjectExpression" || parent.computed) return undefined;
  const part = getLiteralMember(literal, getMemberName(parent));
  if (part) return findMissingMember(project, parent, part);
  const next = skipParentWrappers(parent).parent;
  return next?.type === "MemberExpression" && !next.optional ? parent : undefined;
}

/** A member of an argument that the called function dereferences, and that the argument lacks. */
export function findMissingArgumentMember(project: Project, call: CallNode): Node | undefined {
  const fn = resolveConstantExpression(project, call.callee);
  const uses = (isFunction(fn) ? (fn.params as Node[]) : []).flatMap((parameter, i) => {
    const [binding, argument] = [resolveBinding(parameter), call.arguments[i]];
    return binding && argument ? findReferences(binding).map((use) => ({ use, argument })) : [];
  });
  return uses.map(({ use, argument }) => findMissingMember(project, use, argument)).find(Boolean);
}
