import {
  contains,
  findAncestor,
  findReferences,
  getCalleeName,
  getReceiver,
  getSourceFile,
  isFunction,
  resolveBinding,
  skipParentWrappers,
} from "@prompt-cache/analysis";
import type { Binding, Node, Project } from "@prompt-cache/analysis";
import { MAX_TOOLS } from "../limits.ts";
import { getCommentsIn } from "../text/comments.ts";
import { resolveTool } from "../values/tools.ts";
import type { ListEntry } from "./entries.ts";
import type { ToolList } from "./find-lists.ts";

/** A statement such as `if (admin) tools.push(refund)`, which can be written as an entry of the list itself. */
export interface Push {
  statement: Node;
  condition?: Node;
  calls: Node[];
  tools: Node[];
  entry: ListEntry;
}

/** Whether a reference is in a statement, or in a function of the same body that the statement can call. */
function mayRunIn(statement: Node, reference: Node): boolean {
  const canBeCalled = (ancestor: Node): boolean =>
    isFunction(ancestor) &&
    !contains(ancestor, statement) &&
    (ancestor.type === "FunctionDeclaration" || ancestor.end <= statement.start);
  return contains(statement, reference) || findAncestor(reference, canBeCalled) !== undefined;
}

function matchPush(project: Project, statement: Node, list: Binding): Push | undefined {
  const isConditional = statement.type === "IfStatement" && !statement.alternate;
  const body = isConditional ? statement.consequent : statement;
  const calls = (body.type === "BlockStatement" && isConditional ? body.body : [body]).map((one) => {
    const call = one.type === "ExpressionStatement" ? one.expression : undefined;
    const receiver = call?.type === "CallExpression" && getCalleeName(call) === "push" ? getReceiver(call) : undefined;
    return receiver && resolveBinding(receiver) === list && call?.type === "CallExpression" ? call : undefined;
  });
  if (calls.length === 0 || !calls.every((call) => call !== undefined)) return undefined;
  const tools: Node[] = calls.flatMap((call) => call.arguments);
  const names = tools.map((tool) => resolveTool(project, tool).name);
  const readsList = findReferences(list).filter((reference) => mayRunIn(statement, reference)).length > calls.length;
  const condition = isConditional ? statement.test : undefined;
  const kept = condition ? [condition, ...tools] : tools;
  const losesComment = getCommentsIn(getSourceFile(statement), statement).some(
    (comment) => !kept.some((node) => contains(node, comment as Node)),
  );
  if (readsList || losesComment || !names.every((name) => name !== undefined)) return undefined;
  return { statement, condition, calls, tools, entry: { node: statement, names } };
}

/** The pushes of named tools that directly follow the declaration of an array that ends in named tools. */
export function findFoldablePushes(project: Project, { literal, entries }: ToolList): Push[] {
  const declarator = skipParentWrappers(literal).parent;
  const declaration = declarator?.parent;
  const block = declaration?.parent;
  if (literal.type !== "ArrayExpression" || declarator?.type !== "VariableDeclarator") return [];
  if (declaration?.type !== "VariableDeclaration" || declaration.declarations.length > 1) return [];
  // After a push throws, a `var` is still readable with the earlier tools in it.
  if (declaration.kind === "var") return [];
  const list = resolveBinding(declarator.id);
  const hasLoneComment = entries.length === 0 && getCommentsIn(getSourceFile(literal), literal).length > 0;
  if (!list || block?.type !== "BlockStatement" || hasLoneComment || entries.some(({ names }) => !names)) return [];

  const pushes: Push[] = [];
  for (const statement of block.body.slice(block.body.indexOf(declaration) + 1)) {
    const push = matchPush(project, statement, list);
    if (!push || pushes.length === MAX_TOOLS) break;
    pushes.push(push);
  }
  return pushes;
}
