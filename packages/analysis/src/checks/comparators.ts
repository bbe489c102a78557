import { getExpressionName, getNumberValue, isEmptyCollection } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import {
  getCalleeName,
  getMemberName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  getReturnExpressions,
  getStringValue,
  isCall,
  isFunction,
  isNullishLiteral,
  someNode,
  unwrapExpression,
  walk,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";
import { getInitializer, resolveBinding } from "../ast/scope.ts";
import { encloses } from "../ast/source-file.ts";
import { resolveCallees } from "../call-graph/callees.ts";
import { findCallers } from "../call-graph/callers.ts";
import { resolveTargets } from "../call-graph/targets.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { findRow, getCalleeRowNames, getFlowRows, getMemberRowNames } from "../models/flow-rows.ts";
import type { Project } from "../project/project.ts";

/** A call that sorts, reverses or shuffles a list. */
export interface Sort {
  node: Node;
  list: Node | undefined;
  method: "compare" | "by-key" | "reverse" | "shuffle" | "pin";
  /** The comparator, or the keys to sort by. */
  criterion: Node | undefined;
}

/** What a sort compares. */
export interface Comparison {
  /** The things compared, most significant first: `name` for `a.name`, `rank` for a call of it, "" for the items. */
  keys: string[];
  /** The comparisons that use the host's locale, with their keys. */
  inHostLocale: { node: Node; key: string }[];
}

/** A key that cannot be read. It is not said to tie. */
const UNREAD_KEY = "?";
const MAX_HELPER_DEPTH = 3;

/** The name of the library function that `call` calls, as a model's rows spell it. */
function getLibraryFunction(call: CallNode, project: Project): string | undefined {
  const external = resolveTargets(call.callee, project).find((target) => target.kind === "external");
  const isFunctionOfPackage = external && external.module !== "" && !external.path.includes("()");
  return isFunctionOfPackage ? getMemberRowNames(external.module, external.path)[0] : undefined;
}

export function getSort(node: Node, project: Project): Sort {
  if (!isCall(node)) return { node, list: undefined, method: "shuffle", criterion: undefined };
  const rowName = getLibraryFunction(node, project) ?? "";
  const name = rowName ? (rowName.split(/[:.]/).at(-1) ?? "") : getCalleeName(node);
  const isListFirst = rowName !== "" && !rowName.startsWith("ramda");
  const criterion = node.arguments[isListFirst ? 1 : 0];
  const list = rowName ? node.arguments.at(isListFirst ? 0 : -1) : getReceiver(node);
  if (name === "sort" || name === "toSorted") return { node, list, method: "compare", criterion };
  if (name === "sortBy" || name === "orderBy") return { node, list, method: "by-key", criterion };
  const isPin =
    findRow(getFlowRows(project.config).sanitizers, [...getCalleeRowNames(node), `${rowName}()`]) === "order";
  return { node, list, method: isPin ? "pin" : name === "shuffle" ? "shuffle" : "reverse", criterion: undefined };
}

const isRanking = (key: string): boolean => matchesHeuristic("score-key", key) && !matchesHeuristic("rank-key", key);

/** Whether no two tools can compare equal. */
export function isTotal({ keys }: Comparison): boolean {
  return keys.length > 0 && (keys.at(-1) === UNREAD_KEY || matchesHeuristic("identity-key", keys.at(-1)));
}

export function ranksByScore({ keys }: Comparison): boolean {
  return keys.some(isRanking);
}

export function isPinnedRank({ keys }: Comparison): boolean {
  return matchesHeuristic("rank-key", keys[0]);
}

export function keepsTiers({ keys }: Comparison): boolean {
  return matchesHeuristic("tier-key", keys[0]);
}

function getCallKey(call: CallNode, depth: number): string {
  const [name, receiver, [argument]] = [getCalleeName(call), getReceiver(call), call.arguments];
  if (receiver && /^(?:to[A-Z]\w*|trim|normalize|getTime|valueOf)$/.test(name)) return getKeyName(receiver, depth);
  if (argument && /^(?:String|Buffer\.from|JSON\.stringify|Date)$/.test(getMemberPath(call.callee).join("."))) {
    return getKeyName(argument, depth);
  }
  // `Number(a > b)` compares, where `Number(a.isRemote)` is a tier.
  if (name === "Number" && argument?.type === "BinaryExpression" && /[<>]/.test(argument.operator)) {
    return getKeyName(argument.left, depth);
  }
  return (receiver && name === "get" ? getExpressionName(receiver) : name) ?? UNREAD_KEY;
}

/** The name of what an operand of a comparison takes from its element. */
function getKeyName(node: Node, depth = 0): string {
  const value = resolveInitializer(node);
  if (depth > 8) return UNREAD_KEY;
  if (value.type === "LogicalExpression") return getKeyName(value.left, depth + 1);
  if (value.type === "ConditionalExpression") {
    return getKeyName(value.alternate.type === "Literal" ? value.test : value.alternate, depth + 1);
  }
  if (value.type === "TemplateLiteral") {
    const keys = value.expressions.map((part) => getKeyName(part, depth + 1));
    return keys.find((key) => matchesHeuristic("identity-key", key)) ?? keys.at(-1) ?? UNREAD_KEY;
  }
  if (isCall(value)) return getCallKey(value, depth + 1);
  if (value.type === "MemberExpression") {
    const name = getMemberName(value);
    return name === "0" ? "" : (name ?? getExpressionName(value.object) ?? UNREAD_KEY);
  }
  if (value.type !== "Identifier") return UNREAD_KEY;
  return getPropertyName(resolveBinding(value)?.id.parent) ?? "";
}

/** The keys that a selector gives: a function of the element, a field's name, or a list of those. */
function getSelectorKeys(selector: Node, project: Project): string[] {
  const value = resolveInitializer(selector);
  if (value.type === "ArrayExpression") {
    return value.elements.flatMap((element) => (element ? getSelectorKeys(element, project) : []));
  }
  const field = getStringValue(isCall(value) && getCalleeName(value) === "prop" ? value.arguments[0] : value);
  if (field !== undefined) return field.split(".").slice(-1);
  const functions = resolveTargets(value, project).filter((target) => target.kind === "function");
  const results = functions.flatMap(({ node }) => getReturnExpressions(node));
  return results.length > 0 ? results.map((result) => getKeyName(result)) : [UNREAD_KEY];
}

/** Whether a key is an index in a list, or a number that a table in the source gives, under whatever name. */
function isWrittenRank(key: Node, project: Project): boolean {
  const source = key.type === "LogicalExpression" ? unwrapExpression(key.left) : key;
  const holder = isCall(source)
    ? (getReceiver(source) ?? source.callee)
    : source.type === "MemberExpression"
      ? source.object
      : undefined;
  if (!holder || (resolveBinding(holder)?.kind ?? "parameter") === "parameter") return false;
  return resolveTargets(holder, project).some(({ node }) => {
    if (isFunction(node)) {
      return someNode(node, (inner) => isCall(inner) && /^(?:indexOf|findIndex)$/.test(getCalleeName(inner)));
    }
    const ranks =
      node.type === "ObjectExpression"
        ? node.properties.map((property) => getNumberValue(property.type === "Property" ? property.value : undefined))
        : [];
    return ranks.length > 1 && !ranks.includes(undefined) && new Set(ranks).size === ranks.length;
  });
}

/** `getKeyName`, also where a generic sort is passed its key, or a function or a table stands for it. */
function getComparedKey(node: Node, comparator: FunctionNode, project: Project): string {
  const [written, key] = [getKeyName(node), resolveInitializer(node)];
  if (!isRanking(written) && !matchesHeuristic("tier-key", written) && isWrittenRank(key, project)) return "rank";
  const selector = isCall(key)
    ? key.callee
    : key.type === "MemberExpression" && key.computed
      ? key.property
      : undefined;
  const binding = selector && resolveBinding(unwrapExpression(selector));
  if (!selector || !binding || encloses(comparator, binding.id)) return written;
  if (binding.kind !== "parameter") {
    const [selected, ...others] = getSelectorKeys(selector, project);
    return others.length === 0 && selected && matchesHeuristic("identity-key", selected) ? selected : written;
  }
  const helper = binding.declaration as FunctionNode;
  const index = (helper.params as Node[]).indexOf(binding.id);
  const given = (findCallers(helper, project) ?? []).flatMap((call) => call.arguments[index] ?? []);
  const [selected = UNREAD_KEY, ...others] = new Set(given.flatMap((argument) => getSelectorKeys(argument, project)));
  return others.length === 0 ? selected : UNREAD_KEY;
}

function hasLocale(call: CallNode, index: number): boolean {
  const locale = call.arguments[index];
  return locale !== undefined && !isNullishLiteral(locale) && !isEmptyCollection(locale);
}

/** The `new Intl.Collator(…)` behind `collator.compare`, or behind a variable that holds that. */
function findCollator(node: Node): CallNode | undefined {
  const member = resolveInitializer(node);
  const binding = resolveBinding(member);
  const isMember = member.type === "MemberExpression" && getMemberName(member) === "compare";
  const holder = isMember
    ? member.object
    : getPropertyName(binding?.id.parent) === "compare"
      ? getInitializer(binding)
      : undefined;
  const value = holder && resolveInitializer(holder);
  return isCall(value) && getCalleeName(value) === "Collator" ? value : undefined;
}

/** Adds what the body of `fn` compares. `passedKey` names the key that its own parameters stand for. */
function readComparator(
  fn: FunctionNode,
  comparison: Comparison,
  passedKey: string,
  depth: number,
  project: Project,
): void {
  const addKey = (node: Node): string => {
    const key = getComparedKey(node, fn, project) || passedKey;
    if (comparison.keys.at(-1) !== key) comparison.keys.push(key);
    return key;
  };
  walk(fn.body as Node, (node) => {
    if (node.type === "BinaryExpression" && /^(?:-|[<>]=?|[!=]==?)$/.test(node.operator)) {
      const isPair = ![node.left, node.right].some(
        (side) => /Literal|Unary/.test(unwrapExpression(side).type) || isNullishLiteral(side),
      );
      if (isPair) addKey(node.left);
      return !isPair;
    }
    if (!isCall(node)) return !isFunction(node);
    const [receiver, collator, [first]] = [getReceiver(node), findCollator(node.callee), node.arguments];
    if (first && (collator || (receiver && getCalleeName(node) === "localeCompare"))) {
      const key = addKey(collator ? first : (receiver as Node));
      if (!(collator ? hasLocale(collator, 0) : hasLocale(node, 1))) comparison.inHostLocale.push({ node, key });
      return false;
    }
    if (!first || node.arguments.length !== 2 || depth >= MAX_HELPER_DEPTH) return true;
    const [helper] = resolveCallees(node, project);
    if (helper) readComparator(helper.node, comparison, getKeyName(first) || passedKey, depth + 1, project);
    else if (getCalleeName(node) === "compare") addKey(first);
    return true;
  });
}

/** The function that a sort compares with, if it is the project's own. */
export function findComparator({ criterion }: Sort, project: Project): FunctionNode | undefined {
  return criterion && resolveTargets(criterion, project).find((target) => target.kind === "function")?.node;
}

/** `sortsObjects` says that the elements are objects, which a sort without a comparator leaves as they are. */
export function getComparison(sort: Sort, sortsObjects: boolean, project: Project): Comparison {
  const { method, criterion } = sort;
  const comparison: Comparison = { keys: [], inHostLocale: [] };
  if (method === "pin") return { ...comparison, keys: ["rank"] };
  if (method === "reverse" || method === "shuffle") return comparison;
  if (!criterion) return { ...comparison, keys: sortsObjects ? [] : [""] };
  if (method === "by-key") return { ...comparison, keys: getSelectorKeys(criterion, project) };
  const collator = findCollator(criterion);
  if (collator) return { keys: [""], inHostLocale: hasLocale(collator, 0) ? [] : [{ node: criterion, key: "" }] };
  const comparator = findComparator(sort, project);
  if (comparator) readComparator(comparator, comparison, "", 0, project);
  // A comparator from elsewhere is judged by its name.
  if (comparison.keys.length === 0) comparison.keys.push(getExpressionName(criterion) ?? UNREAD_KEY);
  return comparison;
}
