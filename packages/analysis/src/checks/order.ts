import { ELEMENT } from "../ast/access-paths.ts";
import { getExpressionName, getNumberValue, getOption } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import {
  findAncestor,
  getCallAsReceiver,
  getCalleeName,
  getReturnExpressions,
  getStringValue,
  isCall,
  isClass,
  isFunction,
  skipParentWrappers,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getPatternAccess, getPatternAnnotation } from "../ast/patterns.ts";
import { resolveBinding } from "../ast/scope.ts";
import { encloses } from "../ast/source-file.ts";
import { resolvePath, resolveTargets } from "../call-graph/targets.ts";
import { isRepetition } from "../dependence/arrival.ts";
import { classifyDependence } from "../dependence/classify.ts";
import { flattenFlowPath, isOrderSource } from "../dependence/dependence.ts";
import type { Dependence, OrderSourceKind } from "../dependence/dependence.ts";
import { getFunctionSummary } from "../dependence/functions.ts";
import { createQuery } from "../dependence/query.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { findSdkByAnnotation } from "../models/sdk-types.ts";
import type { Project } from "../project/project.ts";
import {
  findComparator,
  getComparison,
  getSort,
  isPinnedRank,
  isTotal,
  keepsTiers,
  ranksByScore,
} from "./comparators.ts";
import type { Comparison, Sort } from "./comparators.ts";
import { meetsConfidenceThreshold } from "./confidence.ts";
import { describeField } from "./definitions.ts";
import { createViolationBase } from "./reporting.ts";
import { suggestCodeUnits, suggestReturningValues, suggestSortingTail, suggestTieBreak } from "./suggestions.ts";
import type { SortFault, ToolField, Violation, ViolationOfKind } from "./violation.ts";

/** One sort, with the dependences of the list that it is given. */
interface SortedList {
  sort: Sort;
  comparison: Comparison;
  input: Dependence[];
}

function sortsObjects(sort: Sort, input: Dependence[], project: Project): boolean {
  const { list } = sort;
  if (!list || sort.criterion) return false;
  const elements = resolvePath(resolveTargets(list, project), [ELEMENT], project);
  if (elements.some(({ kind }) => kind === "object" || kind === "instance")) return true;
  const isMapped = (node: Node): boolean => isCall(node) && /^(?:map|flatMap|keys|entries)$/.test(getCalleeName(node));
  return (
    input.some(({ source }) => source.kind === "listing") &&
    !someNode(resolveInitializer(list), isMapped) &&
    matchesHeuristic("tool-list", getExpressionName(list))
  );
}

function findSortedLists(dependences: Dependence[], project: Project): Map<Node, SortedList> {
  const nodes = new Set(dependences.flatMap(({ sorts = [] }) => sorts));
  return new Map(
    nodes.values().map((node) => {
      const sort = getSort(node, project);
      const input = dependences.filter(({ sorts }) => sorts?.includes(node));
      return [node, { sort, input, comparison: getComparison(sort, sortsObjects(sort, input, project), project) }];
    }),
  );
}

/** What the comparator itself varies with, as a dependence. */
function findVaryingCriterion({ sort }: SortedList, project: Project): Dependence | undefined {
  const comparator = findComparator(sort, project);
  const dependences = comparator ? getFunctionSummary(comparator, createQuery(project, "value")) : [];
  const isVarying = (dependence: Dependence): boolean =>
    /^(?:random|state|step)$/.test(dependence.source.kind) &&
    classifyDependence(dependence, project) === "turn" &&
    meetsConfidenceThreshold(dependence, project);
  return dependences.find(isVarying);
}

/** A filter that keeps what is not pinned, or what came from a server. */
function selectsTail({ source: { kind, node } }: Dependence): boolean {
  const [predicate] = kind === "subset" && isCall(node) ? node.arguments : [];
  const isTailTest = (inner: Node): boolean => {
    const isNegated = inner.parent?.type === "UnaryExpression";
    if (isCall(inner) && /^(?:includes|has|indexOf)$/.test(getCalleeName(inner))) {
      return isNegated || getCalleeName(inner) === "indexOf";
    }
    return !isNegated && matchesHeuristic("mcp", getStringValue(inner) ?? getExpressionName(inner));
  };
  return predicate !== undefined && someNode(predicate, isTailTest);
}

/** Whether a list's name, or its declared type, says that it comes from MCP servers. */
function isMcpList({ flowPath }: Dependence): boolean {
  return flattenFlowPath(flowPath).some((node) => {
    const binding = resolveBinding(node);
    const type = binding && getPatternAnnotation(getPatternAccess(binding).root);
    const isMcpName = (inner: Node): boolean => matchesHeuristic("mcp", getExpressionName(inner));
    return (
      isMcpName(node) || (type !== undefined && (findSdkByAnnotation(type) === "mcp" || someNode(type, isMcpName)))
    );
  });
}

function arrivesAtRunTime(dependence: Dependence): boolean {
  return isOrderSource(dependence) || dependence.source.kind === "dynamic-entries" || isMcpList(dependence);
}

/** The entries of a list that are written in the source, rather than inserted by a loop over other entries. */
function findWrittenEntries(input: Dependence[]): Dependence[] {
  const arrivals = input.filter(isOrderSource).map(({ source }) => source.node);
  return input.filter(
    ({ source: { kind, node } }) =>
      kind === "entry" &&
      !findAncestor(node, isRepetition) &&
      resolveBinding(node)?.kind !== "parameter" &&
      !arrivals.some((arrival) => encloses(arrival, node)),
  );
}

/** Whether the first key is a number that the source gives each element, which pins the order as a list would. */
function ranksByWrittenNumber({
  input,
  comparison: {
    keys: [key = ""],
  },
}: SortedList): boolean {
  const entries = findWrittenEntries(input);
  return entries.length > 0 && entries.every(({ source }) => getNumberValue(getOption(source.node, key)) !== undefined);
}

/** Whether a sort steadies the order, rather than replacing the one that was written. */
function protectsOrder(list: SortedList): boolean {
  const { comparison, input } = list;
  if (ranksByWrittenNumber(list) || isPinnedRank(comparison) || keepsTiers(comparison) || input.some(selectsTail)) {
    return true;
  }
  return input.some(arrivesAtRunTime) && findWrittenEntries(input).length === 0;
}

function isReversedBack({ sort, input }: SortedList, lists: Map<Node, SortedList>): boolean {
  const isReversal = (node: Node | undefined): boolean =>
    node !== undefined && lists.get(node)?.sort.method === "reverse";
  return input.every(({ sorts = [] }) => sorts.length === 2 && sorts.every(isReversal)) && sort.method === "reverse";
}

function getSortFault(list: SortedList, lists: Map<Node, SortedList>, project: Project): SortFault | undefined {
  const { sort, comparison, input } = list;
  const isLast = input.some(({ sorts = [] }) => sorts.at(-1) === sort.node);
  const isSingle = input.length === 1 && findWrittenEntries(input).length === 1;
  if (sort.method === "pin" || isSingle || isReversedBack(list, lists)) return undefined;
  const varying = findVaryingCriterion(list, project);
  if (sort.method === "shuffle" || varying?.source.kind === "random") return "shuffle";
  if (sort.method !== "reverse" && comparison.keys.length === 0) return undefined;
  if (input.some(({ source }) => source.kind === "marker")) return "after-marker";
  // A later sort decides the order, unless it can tie.
  if (
    !isLast &&
    (sort.method === "reverse" || input.every(({ sorts = [] }) => isSettling(lists.get(sorts.at(-1) as Node))))
  ) {
    return undefined;
  }
  if (varying || ranksByScore(comparison)) return "rank";
  // Within tiers, comparing the labels of whole groups leaves each group's own order alone.
  if (
    comparison.inHostLocale.some(({ key }) => /^(?:|name|toolName|displayName)$/.test(key) || !keepsTiers(comparison))
  ) {
    return "locale";
  }
  if (protectsOrder(list)) return undefined;
  return sort.method === "reverse" ? "reverse" : "order";
}

function isSettling(list: SortedList | undefined): boolean {
  return (
    list !== undefined && (isTotal(list.comparison) || isPinnedRank(list.comparison) || list.sort.method === "shuffle")
  );
}

/** `.sort`, without the chain before it, which can run to many lines. */
function getSortSite({ node }: Sort): Node {
  const callee = isCall(node) ? unwrapExpression(node.callee) : undefined;
  return callee?.type === "MemberExpression" ? callee.property : node;
}

function createSortViolation(list: SortedList, fault: SortFault, sinkNode: Node): Violation {
  const { sort, comparison, input } = list;
  const causeNode = getSortSite(sort);
  const isSafe = protectsOrder(list) && (isSettling(list) || !input.some(isOrderSource));
  const hasDynamicTail = input.some(isOrderSource) && arrivesAtRunTime(input.at(-1) as Dependence);
  const repair =
    fault === "locale" && isSafe
      ? suggestCodeUnits(sort, comparison)
      : fault === "order" && isSettling(list) && hasDynamicTail
        ? suggestSortingTail(sort)
        : undefined;
  const impact = fault === "rank" || fault === "shuffle" || fault === "after-marker" ? "turn" : "process";
  const { sinkNode: entry } = createViolationBase(input[0] as Dependence, causeNode, sinkNode, "", impact);
  const trace = [
    { node: causeNode, message: "the order is changed here" },
    { node: sinkNode, message: "reaches the tool list" },
  ];
  return { kind: "sort", fault, causeNode, sinkNode: entry, repair, impact, trace, distance: input[0]?.distance };
}

/** Whether a list is mapped to the very field that it was sorted by, so that entries which tie read the same. */
function keepsOnlySortKey({ comparison }: SortedList, dependence: Dependence): boolean {
  return flattenFlowPath(dependence.flowPath).some((node) => {
    const call = getCallAsReceiver(node);
    const [callback] = call && getCalleeName(call) === "map" ? call.arguments : [];
    return (
      isFunction(callback) &&
      getReturnExpressions(callback).every((result) => comparison.keys.includes(getExpressionName(result) ?? "?"))
    );
  });
}

function findUnorderedViolations(
  dependences: Dependence[],
  lists: Map<Node, SortedList>,
  sinkNode: Node,
  description: string,
  project: Project,
): ViolationOfKind<"unordered">[] {
  const unordered = dependences.filter(isOrderSource);
  // A list that is split in two, with one half sorted, has its arrivals in that half.
  const sortedHalves = [...lists.values()].filter(
    (list) => isSettling(list) && list.input.some(({ source }) => source.kind === "subset"),
  );
  const settledSources = new Set(sortedHalves.flatMap(({ input }) => input.map(({ source }) => source.node)));
  return unordered.flatMap((dependence): ViolationOfKind<"unordered">[] => {
    const { source } = dependence;
    const sorts = (dependence.sorts ?? []).flatMap((node) => lists.get(node) ?? []);
    if (source.kind === "parameter" || sorts.some(isSettling) || settledSources.has(source.node)) return [];
    const tied = sorts.findLast(({ comparison }) => comparison.keys.length > 0);
    if (tied && keepsOnlySortKey(tied, dependence)) return [];
    const base = createViolationBase(
      dependence,
      tied ? getSortSite(tied.sort) : source.node,
      sinkNode,
      description,
      source.kind === "readded" ? "turn" : "process",
    );
    if (tied) {
      return [{ ...base, kind: "unordered", disorder: "tie", repair: suggestTieBreak(tied.sort, source, project) }];
    }
    const repair =
      source.kind === "completion" && source.group ? suggestReturningValues(source.node, source.group) : undefined;
    const { parent } = skipParentWrappers(source.node);
    const isListing = source.kind === "listing";
    const group =
      source.group ??
      (parent?.type === "ConditionalExpression" ? parent : isListing ? findAncestor(source.node, isClass) : undefined);
    const related = source.kind === "completion" && group && !encloses(group, source.node) ? [group] : undefined;
    return [{ ...base, kind: "unordered", disorder: source.kind as OrderSourceKind, group, related, repair }];
  });
}

/** What is wrong with the order of a tool list that has these dependences. */
export function checkListOrder(dependences: Dependence[], sinkNode: Node, project: Project): Violation[] {
  const lists = findSortedLists(dependences, project);
  const sorts = [...lists.values()].flatMap((list) => {
    const fault = getSortFault(list, lists, project);
    return fault ? createSortViolation(list, fault, sinkNode) : [];
  });
  const isOfTools = ({ source }: Dependence): boolean =>
    !isCall(source.node) || !/^list(?:Resources|Prompts)$/.test(getCalleeName(source.node));
  const unordered = findUnorderedViolations(dependences.filter(isOfTools), lists, sinkNode, "the tool list", project);
  return [...sorts, ...unordered];
}

/** Likewise for the lists inside a definition or, with no `within`, a system prompt. A steady sort is right there. */
export function checkTextOrder(
  dependences: Dependence[],
  sinkNode: Node,
  within: ToolField | undefined,
  project: Project,
): Violation[] {
  const lists = findSortedLists(dependences, project);
  const description = within ? describeField(within) : "the system prompt";
  const unordered = findUnorderedViolations(dependences, lists, sinkNode, description, project);
  return unordered.map((violation) => ({ ...violation, within: within ?? "system-prompt" }));
}
