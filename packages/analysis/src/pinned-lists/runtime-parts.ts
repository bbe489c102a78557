import { getImportPath } from "../ast/imports.ts";
import {
  findProperty,
  getCalleeName,
  getMemberName,
  getReceiver,
  getStringValue,
  isCall,
  isFunction,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getInitializer, resolveBinding } from "../ast/scope.ts";
import type { Frame } from "../interpreter/frame.ts";
import type { Entry, Guard } from "../interpreter/values.ts";
import { createRuntimeMember } from "./entries.ts";
import type { Member } from "./entries.ts";

const MAX_DEPTH = 12;
const MAX_LENGTH = 120;
const OMITTED = "…";

/** Calls that keep the order of their receiver or first argument. */
const ORDER_PRESERVING_METHODS = /^(?:map|flatMap|filter|values|entries|keys|fromEntries|from|Set|Map|freeze)$/;

function isEmpty(node: Node): boolean {
  const value = unwrapExpression(node);
  if (value.type === "ArrayExpression") return value.elements.length === 0;
  if (value.type === "ObjectExpression") return value.properties.length === 0;
  return value.type === "Identifier" ? value.name === "undefined" : value.type === "Literal" && !value.value;
}

/** `resolvesAliases` replaces a constant by its initializer. It does not apply to receivers and arguments. */
function printExpression(input: Node, resolvesAliases: boolean, depth: number): string {
  const node = unwrapExpression(input);
  if (depth > MAX_DEPTH) return OMITTED;
  const printSame = (inner: Node): string => printExpression(inner, resolvesAliases, depth + 1);
  const printOperand = (inner: Node): string => printExpression(inner, false, depth + 1);
  const printAll = (nodes: (Node | null)[], separator: string): string =>
    nodes.flatMap((inner) => (inner && !isEmpty(inner) ? printSame(inner) : [])).join(separator);

  switch (node.type) {
    case "SpreadElement":
    case "AwaitExpression":
      return printSame(node.argument);
    case "Property":
      return printSame(node.computed ? node.key : node.value);
    case "Identifier": {
      const binding = resolveBinding(node);
      const initializer = resolvesAliases && binding?.kind === "const" ? getInitializer(binding) : undefined;
      if (initializer && !isEmpty(initializer)) return printSame(initializer);
      const importedName = getImportPath(node)?.path.at(-1);
      return importedName && importedName !== "default" ? importedName : node.name;
    }
    case "ThisExpression":
      return "this";
    case "Literal":
      return getStringValue(node) === undefined ? String(node.value) : `'${node.value}'`;
    case "TemplateLiteral":
      return `'${node.quasis.map(({ value }) => value.raw).join(OMITTED)}'`;
    case "MemberExpression": {
      const name = getMemberName(node);
      return printOperand(node.object) + (name === undefined ? `[${printOperand(node.property)}]` : `.${name}`);
    }
    case "ConditionalExpression":
      return printAll([node.consequent, node.alternate], " | ");
    case "LogicalExpression":
      return printAll(node.operator === "&&" ? [node.right] : [node.left, node.right], " | ");
    case "ArrayExpression":
      return printAll(node.elements, ", ");
    case "ObjectExpression": {
      const spreads = node.properties.filter(({ type }) => type === "SpreadElement");
      return printAll([findProperty(node, "name") ?? spreads].flat(), ", ") || OMITTED;
    }
    case "CallExpression":
    case "NewExpression": {
      const receiver = getReceiver(node);
      const isGlobal = !receiver || (receiver.type === "Identifier" && /^(?:Object|Array)$/.test(receiver.name));
      const list = ORDER_PRESERVING_METHODS.test(getCalleeName(node)) && (isGlobal ? node.arguments[0] : receiver);
      if (list) return printSame(list);
      const args = node.arguments.map((argument) =>
        unwrapExpression(argument).type === "ObjectExpression" ? OMITTED : printOperand(argument),
      );
      return `${printOperand(node.callee)}(${args.join(", ")})`;
    }
    default:
      return OMITTED;
  }
}

/** The expression `node` in a form that formatting, comments, casts, conditions and adapters do not change. */
export function describeSource(node: Node, isSummary: boolean | undefined, resolvesAliases = true): string {
  const text = printExpression(node, resolvesAliases, 0).slice(0, MAX_LENGTH).toWellFormed() || OMITTED;
  return isSummary ? `...${text}` : text;
}

/** The source of a run-time part. What is read from a parameter has that parameter as its node, which says too little. */
export function describeMember({ node, isSummary, spreadSource }: Member): string {
  const isParameter = isFunction(node.parent) && (node.parent.params as Node[]).includes(node);
  if (!isParameter || spreadSource?.kind !== "external") return describeSource(node, isSummary);
  return isCall(spreadSource.node)
    ? describeSource(spreadSource.node, true)
    : `...${spreadSource.path.filter(Boolean).join(".")}`;
}

/**
 * Sets the `source` of each run-time part. An element that contributes nothing but run-time parts becomes one part, so
 * that changes inside the functions which it calls do not change the list.
 */
export function assignSources<Item extends Member & { element: Node }>(
  members: Item[],
  elements: ReadonlySet<Node>,
): Item[] {
  const readableElements = new Set(members.flatMap(({ name, element }) => (name === null ? [] : element)));
  return members.flatMap((member, index) => {
    const { name, source, element } = member;
    if (name !== null || source !== undefined) return member;
    if (!elements.has(element) || readableElements.has(element)) {
      return { ...member, source: describeMember(member) };
    }
    if (members[index - 1]?.element === element) return [];
    const isSummary = element.type === "SpreadElement";
    return {
      ...member,
      node: element,
      isSummary,
      source: describeSource(element, isSummary),
      branchIndexes: undefined,
    };
  });
}

/** Merges adjacent repeats of a run-time part, and makes every `source` unique by its element, or else by an ordinal. */
export function disambiguateSources<Item extends Member & { element: Node }>(
  members: Item[],
  elements: ReadonlySet<Node>,
): Item[] {
  const distinct = members.filter(
    ({ source, element }, index) =>
      !source || source !== members[index - 1]?.source || element !== members[index - 1]?.element,
  );
  const bySource = Map.groupBy(distinct, ({ source }) => source);
  const counts = new Map<string, number>();
  return distinct.map((member) => {
    if (member.source === undefined) return member;
    const isAmbiguous = bySource.get(member.source)?.length !== 1 && elements.has(member.element);
    const source = isAmbiguous ? describeSource(member.element, member.isSummary, false) : member.source;
    const count = (counts.get(source) ?? 0) + 1;
    counts.set(source, count);
    return { ...member, source: count === 1 ? source : `${source}~${count}` };
  });
}

/** The call behind `guard`, if it selects entries by their index. */
function getPositionalSelection(guard: Guard): CallNode | undefined {
  if (!isCall(guard)) return undefined;
  const callback = guard.arguments[0] && resolveInitializer(guard.arguments[0]);
  const readsIndex = getCalleeName(guard) === "filter" && isFunction(callback) && callback.params.length === 2;
  return readsIndex || /^(?:slice|take|drop)$/.test(getCalleeName(guard)) ? guard : undefined;
}

/**
 * A run-time part for each selection by index that `entry` is subject to, and that `seen` lacks. Such a selection
 * cannot be evaluated on a list with conditional or run-time parts, so it is pinned instead.
 */
export function getSelectionParts(entry: Entry, frame: Frame, seen: Set<Node>): Member[] {
  return entry.guards.flatMap((guard) => {
    const call = getPositionalSelection(guard);
    if (!call || entry.isSummary || seen.size === seen.add(call).size) return [];
    const args = call.arguments.map((argument) => describeSource(argument, false));
    return {
      ...createRuntimeMember(call, frame),
      source: `...${getCalleeName(call)}(${args.join(", ")})`,
      isSelection: true,
    };
  });
}
