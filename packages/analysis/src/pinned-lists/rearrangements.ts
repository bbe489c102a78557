import type { Project } from "../project/project.ts";
import {
  getCallAsReceiver,
  getCalleeName,
  isCall,
  getMemberName,
  skipParentWrappers,
  getMemberPath,
  getReceiver,
  unwrapExpression,
  walk,
} from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getImportPath } from "../ast/imports.ts";
import { getSourceFile, getSourceText } from "../ast/source-file.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { matchDeclaration } from "./declarations.ts";
import type { ListDeclaration } from "./declarations.ts";
import { OrderList } from "./order-list.ts";
import { isJoined, isRendered, findPermutations, findReads } from "./orderings.ts";
import { resolveDeclaration } from "./values.ts";

/** Code that changes a list anywhere but at its end. */
export interface Rearrangement {
  list: OrderList;
  node: Node;
  /** `method` is a call such as `splice`; `slices` is a list put together around a piece of itself. */
  kind: "method" | "assignment" | "slices";
  method?: string;
  /** For a call that only adds entries: the text from the method's name up to the first of them. */
  insertion?: { start: number; end: number };
}

interface Candidate extends Omit<Rearrangement, "list"> {
  /** The expression that is changed. */
  subject?: Node;
  /** The declaration that receives the changed list. */
  result?: ListDeclaration;
}

const IN_PLACE = new Set(["splice", "unshift", "shift", "pop", "sort", "reverse", "fill", "copyWithin"]);
const COPYING = new Set(["toSpliced", "toSorted", "toReversed", "with"]);

function isZero(node: Node | undefined): boolean {
  return node?.type === "Literal" && node.value === 0;
}

function isLengthOf(node: Node | undefined, list: Node): boolean {
  return node !== undefined && getSourceText(node) === `${getSourceText(list)}.length`;
}

function getInsertionRange(call: CallNode, method: string): Rearrangement["insertion"] {
  const callee = unwrapExpression(call.callee);
  const skipped = method === "unshift" ? 0 : method === "splice" && isZero(call.arguments[1]) ? 2 : undefined;
  const first = call.arguments[skipped ?? -1];
  if (!first || callee.type !== "MemberExpression" || callee.computed) return undefined;
  return { start: callee.property.start, end: first.start };
}

/** The declaration whose value is the result of `node`, or of a method chain that starts with it. */
function getResultDeclaration(node: Node): ListDeclaration | undefined {
  let result = skipParentWrappers(node);
  while (result.parent?.type === "MemberExpression" && isCall(result.parent.parent)) {
    result = skipParentWrappers(result.parent.parent);
  }
  return matchDeclaration(result.parent);
}

/** Whether a changed copy of a list is only turned into text or markup, as a menu with "all" at its top is. */
function isOnlyDisplayed(copy: Node): boolean {
  const declaration = matchDeclaration(skipParentWrappers(copy).parent);
  const reads = declaration ? findReads(getSourceFile(copy), declaration.name) : [copy];
  return reads.length > 0 && reads.every((read) => isJoined(read) || isRendered(read));
}

/** The array or `concat` that a slice is a part of, with the parts ahead of it. */
function getEnclosingConcatenation(slice: CallNode): { expression: Node; precedingParts: Node[] } | undefined {
  const outer = skipParentWrappers(slice);
  const part = outer.parent?.type === "SpreadElement" ? outer.parent : outer;
  const expression = part.parent;
  let parts: (Node | null | undefined)[];
  if (expression?.type === "ArrayExpression" && part.type === "SpreadElement") parts = expression.elements;
  else if (isCall(expression) && getCalleeName(expression) === "concat") {
    parts = [getReceiver(expression), ...expression.arguments];
  } else return undefined;
  return { expression, precedingParts: parts.slice(0, parts.indexOf(part)).flatMap((other) => other ?? []) };
}

/** `[...list.slice(0, 2), "new", ...list.slice(2)]`, which concerns both that list and the one that it makes. */
function matchSlice(slice: CallNode, subject: Node): Candidate | undefined {
  const concatenation =
    slice.arguments[0] && !isZero(slice.arguments[0]) ? getEnclosingConcatenation(slice) : undefined;
  if (!concatenation?.precedingParts.some((part) => getSourceText(part).includes(getSourceText(slice.callee)))) {
    return undefined;
  }
  const { expression } = concatenation;
  return {
    node: expression,
    kind: "slices",
    subject: isOnlyDisplayed(expression) ? undefined : subject,
    result: getResultDeclaration(expression),
  };
}

function matchCall(call: CallNode): Candidate | undefined {
  const [method, receiver] = [getCalleeName(call), getReceiver(call)];
  if (!receiver) return undefined;
  if (method === "slice") return matchSlice(call, receiver);
  if (!IN_PLACE.has(method) && !COPYING.has(method)) return undefined;
  if (/splice/i.test(method) && isLengthOf(call.arguments[0], receiver)) return undefined;
  // A sorted or reversed copy is for display, or else the concern of `no-sorted-tools`.
  const affectsReceiver =
    IN_PLACE.has(method) || (method === "toSpliced" && isZero(call.arguments[1]) && !isOnlyDisplayed(call));
  return {
    node: call,
    kind: "method",
    method,
    insertion: getInsertionRange(call, method),
    subject: affectsReceiver ? receiver : undefined,
    result: /^(splice|unshift|shift|pop)$/.test(method) ? undefined : getResultDeclaration(call),
  };
}

function matchAssignment(node: Node): Candidate | undefined {
  const target = node.type === "AssignmentExpression" ? unwrapExpression(node.left) : undefined;
  const members = target?.type === "ArrayPattern" ? target.elements : [target];
  const member = members.find((part) => part?.type === "MemberExpression");
  if (member?.type !== "MemberExpression" || isLengthOf(member.property, member.object)) return undefined;
  return member.computed || getMemberName(member) === "length"
    ? { node, kind: "assignment", subject: member.object }
    : undefined;
}

/**
 * The operations in `file` that move the entries of a pinned list. A field or an import is followed only if it has
 * one of `names`, so that other files are not read for every `sort` and `pop`.
 */
export function findRearrangements(
  project: Project,
  file: SourceFile,
  names: ReadonlySet<string>,
  isPinned: (list: OrderList) => boolean,
): Rearrangement[] {
  const resolveSubject = (subject: Node): ListDeclaration | undefined => {
    const value = resolveInitializer(subject);
    const name = (getImportPath(value)?.path ?? getMemberPath(value)).at(-1) ?? "";
    return name === "" || name === "default" || names.has(name) ? resolveDeclaration(project, value) : undefined;
  };
  const sortsByRank = new Set<Node | undefined>(
    findPermutations(file).map(({ collection }) => getCallAsReceiver(collection)),
  );
  const found = new Map<Node, Rearrangement>();
  walk(file.program, (node) => {
    const candidate = isCall(node) ? matchCall(node) : matchAssignment(node);
    if (!candidate || sortsByRank.has(node)) return;
    const { subject, result, ...rearrangement } = candidate;
    const declarations = [subject && resolveSubject(subject), result];
    const list = declarations
      .flatMap((declaration) => (declaration ? OrderList.get(project, declaration) : []))
      .find(isPinned);
    // Assignment is how a record grows, and how a tool is swapped for a copy with a cache marker.
    if (list && !(candidate.kind === "assignment" && list.containsTools)) {
      found.set(candidate.node, { ...rearrangement, list });
    }
  });
  return [...found.values()];
}
