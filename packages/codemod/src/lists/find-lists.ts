import {
  computeSinkReachability,
  findBuilderCandidates,
  findReferences,
  getCallAsArgument,
  getCalleeName,
  getMemberPath,
  getReturnExpressions,
  isFunction,
  isOrderListName,
  SDKS,
  skipParentWrappers,
  walk,
} from "@prompt-cache/analysis";
import type { CallNode, FileModel, Node, Request } from "@prompt-cache/analysis";
import { getContainer, getContainerName, getContainerVariable } from "../ast/containers.ts";
import { getLiteralParts, getPartValue, isLiteral } from "../ast/literals.ts";
import type { Literal } from "../ast/literals.ts";
import { resolveTool } from "../values/tools.ts";
import { getEntries, getNestedBranches } from "./entries.ts";
import type { ListEntry } from "./entries.ts";
import { findListSources } from "./list-sources.ts";

const TOOL_LIST_NAME = /tool|declaration|function/i;

/** An array or record of tools, with the requests that this file shows it to reach. */
export interface ToolList {
  literal: Literal;
  entries: ListEntry[];
  requests: Request[];
  /** The sorts and reversals between it and those requests. */
  reorders: CallNode[];
  /** Whether it is each request's whole `tools` value, with no operation in between. */
  isDirect: boolean;
}

/** Whether a list, or one that it is spread into, is passed to a function that applies an order list. */
function isAlreadyOrdered(literal: Node): boolean {
  const outer = skipParentWrappers(literal).parent;
  if (outer?.type === "ConditionalExpression" || outer?.type === "LogicalExpression") return isAlreadyOrdered(outer);
  if (outer?.type === "SpreadElement") return isAlreadyOrdered(outer.parent as Node);
  const call = getCallAsArgument(literal);
  if (!call) return false;
  return (
    getCalleeName(call) === "orderTools" ||
    call.arguments.some((one) => isOrderListName(getMemberPath(one).at(-1) ?? ""))
  );
}

/** Whether a record is looked up by computed keys, as a table whose own order means nothing. */
function isLookupTable(literal: Node): boolean {
  const binding = getContainerVariable(literal);
  return (
    !!binding && findReferences(binding).some(({ parent }) => parent?.type === "MemberExpression" && parent.computed)
  );
}

/** Whether `literal` is a list of tools although no request in the file receives it. */
function isStandaloneToolList(model: FileModel, literal: Literal): boolean {
  const values = getLiteralParts(literal).map(getPartValue);
  if (values.length < 2 || values.some((value) => /Literal$/.test(value.type) || isFunction(value))) return false;
  const containsDefinition = model.definitions.some(({ node }) =>
    values.some((value) => value === skipParentWrappers(node)),
  );
  if (!containsDefinition && !TOOL_LIST_NAME.test(getContainerName(literal) ?? "")) return false;
  const definitions = values.flatMap((value) => resolveTool(model.project, value).definition ?? []);
  if (literal.type === "ArrayExpression") return definitions.length > 0;
  const isKeyed = definitions.every(({ sdk, name }) => (sdk ? SDKS[sdk].keyedByName : !name));
  const isAllTools = definitions.length >= values.filter(({ type }) => type !== "SpreadElement").length / 2;
  return definitions.length > 0 && isKeyed && isAllTools && !isLookupTable(literal);
}

/** The lists whose tools this file sends or builds. Some may be written in other files, and sorted in this one. */
export function findLists(model: FileModel): ToolList[] {
  const { project, file } = model;
  const lists = new Map<Literal, ToolList>();
  const getList = (literal: Literal): ToolList => {
    const list = lists.get(literal) ?? {
      literal,
      entries: getEntries(project, literal),
      requests: [],
      reorders: [],
      isDirect: true,
    };
    lists.set(literal, list);
    return list;
  };
  const addSources = (tools: Node, request?: Request): void => {
    for (const { literal, reorders, isDirect } of findListSources(project, tools)) {
      if (!request && (reorders.length === 0 || !isStandaloneToolList(model, literal))) continue;
      const list = getList(literal);
      if (request) list.requests.push(request);
      list.reorders = [...new Set([...list.reorders, ...reorders])];
      list.isDirect &&= isDirect;
    }
  };

  for (const request of model.requests) if (request.tools) addSources(request.tools, request);
  const builders = findBuilderCandidates(file, project.config);
  const isOnlyDisplayed = (node: Node): boolean => {
    const container = getContainer(node);
    const builder = builders.find((one) => one === container || one.parent === container);
    return builder !== undefined && computeSinkReachability(builder, project) === "shown";
  };
  for (const builder of builders) {
    const results = isFunction(builder) ? getReturnExpressions(builder) : [builder];
    const isSorted = (result: Node): boolean =>
      findListSources(project, result).some(({ reorders }) => reorders.length > 0);
    for (const result of results) if (isSorted(result) && !isOnlyDisplayed(result)) addSources(result);
  }
  walk(file.program, (node) => {
    if (isLiteral(node) && !lists.has(node) && isStandaloneToolList(model, node) && !isOnlyDisplayed(node)) {
      getList(node);
    }
  });

  const branches = new Set([...lists.values()].flatMap(({ entries }) => getNestedBranches(project, entries)));
  return [...lists.values()]
    .filter(({ literal }) => !branches.has(literal) && !isAlreadyOrdered(literal))
    .sort((a, b) => a.literal.start - b.literal.start);
}
