import {
  getCallAsArgument,
  getCalleeName,
  getDefinitionAt,
  getMemberPath,
  getPropertyName,
  getReceiver,
  getReturnExpressions,
  getSourceFile,
  isAuditedSdk,
  isFunction,
  someNode,
  unwrapExpression,
  unwrapFreeze,
} from "@prompt-cache/analysis";
import type { CallNode, FileModel, Node, Project } from "@prompt-cache/analysis";
import { getLiteralParts, getPartValue, isLiteral } from "../ast/literals.ts";
import type { Literal } from "../ast/literals.ts";
import { isOrderListReference } from "../ast/nodes.ts";
import { MAX_TOOLS } from "../limits.ts";
import { AccessPath } from "../safety/access-path.ts";
import { analyzeEscapes } from "../safety/escape-analysis.ts";
import { isWrittenTo } from "../safety/writes.ts";
import { getCommentsIn } from "../text/comments.ts";
import { getLiteralMember, resolveConstantExpression } from "../values/resolve.ts";
import { resolveString, resolveTool } from "../values/tools.ts";
import { simulateSort } from "./comparator.ts";
import type { SortResult } from "./comparator.ts";
import { getAllNames } from "./entries.ts";
import type { ToolList } from "./find-lists.ts";
import type { OrderingForm, SkippedList } from "./forms.ts";

function referencesOrderList(project: Project, call: CallNode): boolean {
  return call.arguments.some((comparator) =>
    someNode(resolveConstantExpression(project, comparator), isOrderListReference),
  );
}

/** Whether nothing adds to, or writes into, a literal between where it is written and a sort. */
function isClosed(project: Project, literal: Literal): boolean {
  const call = getCallAsArgument(literal);
  if (call && unwrapFreeze(call) === literal) return true;
  const { containerMutations, writes, escapes } = analyzeEscapes(project, [literal], AccessPath.anyMember());
  return containerMutations.length + writes.length + escapes.length === 0;
}

/** Every element that a list may hold, or each property for a record's entries; undefined if there may be others. */
function getElements(project: Project, list: Node): Node[] | undefined {
  const value = resolveConstantExpression(project, list);
  const collectAll = (nodes: Node[], collect: (node: Node) => Node[] | undefined): Node[] | undefined => {
    const found = nodes.map(collect);
    return found.every((one) => one !== undefined) ? found.flat() : undefined;
  };
  if (value.type === "ConditionalExpression") {
    return collectAll([value.consequent, value.alternate], (one) => getElements(project, one));
  }
  if (isLiteral(value)) {
    if (value !== unwrapExpression(list) && !isClosed(project, value)) return undefined;
    return collectAll(getLiteralParts(value), (part) =>
      part.type === "SpreadElement" ? getElements(project, part.argument) : [part],
    );
  }
  if (value.type !== "CallExpression") return undefined;
  const receiver = getReceiver(value);
  if (receiver && /^(filter|slice)$/.test(getCalleeName(value))) return getElements(project, receiver);
  const view = /^Object\.(entries|values)$/.exec(getMemberPath(value.callee).join("."))?.[1];
  const properties = view && value.arguments[0] ? getElements(project, value.arguments[0]) : undefined;
  return view === "values" ? properties?.map(getPartValue) : properties;
}

/**
 * The string that a comparator reads at `keyPath` of `element`. Undefined for a project-defined wrapper, which may
 * rename it.
 */
function getSortKey(project: Project, element: Node, keyPath: string[]): string | undefined {
  if (element.type === "Property") return keyPath.join() === "0" ? getPropertyName(element) : undefined;
  if (isWrittenTo(project, element)) return undefined;
  const value = resolveConstantExpression(project, element);
  if (value.type === "ObjectExpression") {
    const field = keyPath.reduce<Node | undefined>(
      (object, key) => object && getLiteralMember(resolveConstantExpression(project, object), key),
      value,
    );
    return field && !isWrittenTo(project, field) ? resolveString(project, field) : undefined;
  }
  const definition = getDefinitionAt(value, project);
  if (isAuditedSdk(definition?.sdk) && definition?.name && getPropertyName(definition.name.parent) !== "id") {
    // An SDK may replace other characters.
    return /^\w+$/.exec(resolveString(project, definition.name) ?? "")?.[0];
  }
  const factory = value.type === "CallExpression" ? resolveConstantExpression(project, value.callee) : undefined;
  const [result, other] = isFunction(factory) && !factory.async ? getReturnExpressions(factory) : [];
  const returned = result && !other ? unwrapExpression(result) : undefined;
  return returned && (returned.type === "ObjectExpression" || getDefinitionAt(returned, project)?.sdk)
    ? getSortKey(project, returned, keyPath)
    : undefined;
}

/** The order that `sort` produces, if it can be computed statically. */
function computeSortResult(project: Project, sort: CallNode): SortResult | undefined {
  const elements = getElements(project, getReceiver(sort) as Node);
  if (!elements || elements.length > MAX_TOOLS) return undefined;
  const names = elements.map((one) =>
    one.type === "Property" ? getPropertyName(one) : resolveTool(project, one).name,
  );
  const result = names.every((name) => name !== undefined) ? simulateSort(project, sort, names) : undefined;
  const keyPath = result?.keyPath;
  return !keyPath || elements.every((one, i) => getSortKey(project, one, keyPath) === names[i]) ? result : undefined;
}

/** Plans an order list that holds the current result of a list's sort. */
export function planSortReplacement(
  { project, file }: FileModel,
  list: ToolList,
  sorts: CallNode[],
): OrderingForm | SkippedList | undefined {
  const { literal, entries } = list;
  const sort = sorts.find((call) => getSourceFile(call) === file);
  // A sort in another file is migrated or reported with that file.
  if (!sort || sorts.some((call) => referencesOrderList(project, call))) return undefined;
  const receiver = getReceiver(sort) as Node;
  const losesComments = getCommentsIn(file, { start: receiver.end, end: sort.end }).length > 0;
  const known = sorts.length === 1 && !losesComments ? computeSortResult(project, sort) : undefined;
  if (known && receiver === literal && getAllNames(entries)) {
    return { form: "lookup", node: literal, runs: [{ entries, names: known.names }], sort, pushes: [] };
  }
  if (known?.keyPath) return { form: "rank", node: sort, names: known.names, sort, keyPath: known.keyPath };
  const kind = /reverse/i.test(getCalleeName(sort)) ? "reversal" : "sort";
  return { node: sort, reason: `its order comes from a ${kind} whose result is not known from the source` };
}
