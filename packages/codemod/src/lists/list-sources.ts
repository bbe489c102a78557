import {
  getCalleeName,
  getMemberPath,
  getReceiver,
  getReturnExpressions,
  getSourceFile,
  isFunction,
} from "@prompt-cache/analysis";
import type { CallNode, Node, Project } from "@prompt-cache/analysis";
import { isLiteral } from "../ast/literals.ts";
import type { Literal } from "../ast/literals.ts";
import { REORDERERS } from "../safety/built-ins.ts";
import { getOwnMemberValue } from "../values/members.ts";
import { resolveConstantExpression, resolveOrigin } from "../values/resolve.ts";

const MAX_STEPS = 500;

/** A literal that a request's tools come from, and the operations between the two. */
export interface ListSource {
  literal: Literal;
  /** The sorts and reversals that they pass through, last first. */
  reorders: CallNode[];
  /** Whether it reaches the request through variables only. */
  isDirect: boolean;
}

/** The input lists whose elements `call` returns, in their order or sorted. */
function getInputLists(project: Project, call: CallNode): Node[] {
  const receiver = getReceiver(call);
  if (/^(Object\.(values|entries|fromEntries)|Array\.from)$/.test(getMemberPath(call.callee).join("."))) {
    return call.arguments.slice(0, 1);
  }
  const method = getCalleeName(call);
  if (receiver && method === "concat") return [receiver, ...call.arguments];
  if (receiver && (REORDERERS.has(method) || /^(filter|map|slice)$/.test(method))) return [receiver];
  const fn = getOwnMemberValue(call.callee) ?? resolveConstantExpression(project, call.callee);
  return isFunction(fn) && getSourceFile(fn) === getSourceFile(call) ? getReturnExpressions(fn) : [];
}

/** Follows a list of tools back to the literals that it is made from. */
export function findListSources(project: Project, tools: Node): ListSource[] {
  const sources: ListSource[] = [];
  const seen = new Set<Node>();
  const visit = (node: Node, reorders: CallNode[], isDirect: boolean): void => {
    const value = resolveConstantExpression(project, node);
    if (seen.has(value) || seen.size > MAX_STEPS) return;
    seen.add(value);
    const visitAll = (nodes: (Node | null | undefined)[], sorts = reorders): void => {
      for (const next of nodes) if (next) visit(next, sorts, false);
    };
    if (isLiteral(value)) {
      sources.push({ literal: value, reorders, isDirect });
      const parts = value.type === "ArrayExpression" ? value.elements : value.properties;
      visitAll(parts.map((part) => (part?.type === "SpreadElement" ? part.argument : undefined)));
    } else if (value.type === "ConditionalExpression") visitAll([value.consequent, value.alternate]);
    else if (value.type === "LogicalExpression") visitAll([value.left, value.right]);
    else if (value.type === "AwaitExpression") visitAll([value.argument]);
    else if (isFunction(value)) visitAll(getReturnExpressions(value));
    else if (value.type === "MemberExpression") visitAll([getOwnMemberValue(value)]);
    else if (value.type === "CallExpression") {
      visitAll(getInputLists(project, value), REORDERERS.has(getCalleeName(value)) ? [...reorders, value] : reorders);
    } else {
      // A reassigned variable still starts with the value of its initializer.
      const declaration = resolveOrigin(project, value)?.binding?.declaration;
      if (declaration?.type === "VariableDeclarator" && declaration.id.type === "Identifier") {
        visitAll([declaration.init]);
      }
    }
  };
  visit(tools, [], true);
  return sources;
}
