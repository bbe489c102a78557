import { ELEMENT } from "../ast/access-paths.ts";
import { getOption } from "../ast/expressions.ts";
import { resolveInitializer, resolveObjectLiteral } from "../ast/initializers.ts";
import {
  contains,
  getCallAsArgument,
  getCalleeName,
  getMemberPath,
  getReceiver,
  getReturnExpressions,
  getRootObject,
  getStringValue,
  isCall,
  isFunction,
  unwrapExpression,
  walkBody,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findBinding, findReferences, resolveBinding } from "../ast/scope.ts";
import { getSourceFile, getSourceText } from "../ast/source-file.ts";
import { resolvePath, resolveTargets } from "../call-graph/targets.ts";
import type { ConcreteSource } from "../dependence/dependence.ts";
import { ENVELOPE_KEYS } from "../models/sdk-models.ts";
import type { Project } from "../project/project.ts";
import type { Comparison, Sort } from "./comparators.ts";
import type { Suggestion, TextEdit } from "./violation.ts";

const replace = ({ start, end }: { start: number; end: number }, text: string): TextEdit => ({ start, end, text });
const formatComparison = (a: string, b: string): string => `${a} < ${b} ? -1 : ${a} > ${b} ? 1 : 0`;
const isOperand = (node: Node): boolean => /^(Identifier|MemberExpression|CallExpression)$/.test(node.type);

/** Replaces each `a.localeCompare(b)` of a sort. */
export function suggestCodeUnits(sort: Sort, { inHostLocale }: Comparison): Suggestion<"code-units"> | undefined {
  const edits: TextEdit[] = [];
  for (const { node } of inHostLocale) {
    const isPlain = isCall(node) && getCalleeName(node) === "localeCompare" && node.arguments.length === 1;
    const [a, b] = isPlain ? [getReceiver(node), node.arguments[0]] : [];
    if (!a || !b || !isOperand(a) || !isOperand(b) || getSourceFile(node) !== getSourceFile(sort.node)) {
      return undefined;
    }
    const comparison = formatComparison(getSourceText(a), getSourceText(b));
    edits.push(replace(node, node.parent?.type === "ReturnStatement" ? comparison : `(${comparison})`));
  }
  return { kind: "code-units", edits };
}

/** The path to a field that tells the sorted items apart. */
function findUniqueField(sort: Sort, source: ConcreteSource, project: Project): string | undefined {
  const { list } = sort;
  const [element] = list
    ? resolvePath(resolveTargets(list, project), [ELEMENT], project).filter(({ kind }) => kind === "object")
    : [];
  if (element?.node.type !== "ObjectExpression") {
    const [sql] = isCall(source.node) ? source.node.arguments : [];
    const columns = getStringValue(sql)?.toLowerCase().split(" from ")[0]?.split(/[\s,]/) ?? [];
    return source.kind === "listing" ? "name" : columns.includes("id") || columns.includes("*") ? "id" : undefined;
  }
  const object = element.node;
  const envelope = ENVELOPE_KEYS.find((key) => resolveObjectLiteral(getOption(object, key)));
  const fields = envelope ? getOption(object, envelope) : object;
  const key = ["name", "id", "slug"].find((name) => getOption(fields, name));
  return key && (envelope ? `${envelope}.${key}` : key);
}

/** Adds a last key to a comparator that is one expression. */
export function suggestTieBreak(
  sort: Sort,
  source: ConcreteSource,
  project: Project,
): Suggestion<"tie-break"> | undefined {
  const fn = sort.method === "compare" && sort.criterion ? unwrapExpression(sort.criterion) : undefined;
  const [result, ...others] = isFunction(fn) ? getReturnExpressions(fn) : [];
  const [a, b] = isFunction(fn) ? fn.params : [];
  const field = findUniqueField(sort, source, project);
  if (!result || others.length > 0 || !field || a?.type !== "Identifier" || b?.type !== "Identifier") return undefined;
  const needsParentheses =
    result.type === "ConditionalExpression" || (result.type === "LogicalExpression" && result.operator === "??");
  const first = needsParentheses ? `(${getSourceText(result)})` : getSourceText(result);
  return {
    kind: "tie-break",
    edits: [replace(result, `${first} || (${formatComparison(`${a.name}.${field}`, `${b.name}.${field}`)})`)],
  };
}

/** Moves the sort of `[...own, ...arrivals]` or `own.concat(arrivals)` onto the arrivals. */
export function suggestSortingTail({ node, criterion: comparator }: Sort): Suggestion<"sort-tail"> | undefined {
  const receiver = isCall(node) ? getReceiver(node) : undefined;
  if (!receiver || !comparator || node.parent?.type === "ExpressionStatement") return undefined;
  const whole = resolveInitializer(receiver);
  const last = whole.type === "ArrayExpression" ? whole.elements.at(-1) : undefined;
  const tail =
    last?.type === "SpreadElement"
      ? last.argument
      : isCall(whole) && getCalleeName(whole) === "concat"
        ? whole.arguments.at(-1)
        : undefined;
  if (!tail) return undefined;
  if (!contains(receiver, tail)) {
    // The comparator moves up to the variable's declaration, so it has to mean the same there.
    const [list, named] = [resolveBinding(unwrapExpression(receiver)), resolveBinding(comparator)];
    const isReady = !named || named.kind === "function" || named.id.end < tail.start;
    if (!list || findReferences(list).length > 1 || !isReady) return undefined;
  }
  const sorted = replace(tail, `[...${getSourceText(tail)}].sort(${getSourceText(comparator)})`);
  return { kind: "sort-tail", edits: [sorted, replace({ start: receiver.end, end: node.end }, "")] };
}

function findFreeName(base: string, at: Node): string {
  let name = base;
  for (let n = 2; findBinding(name, at); n++) name = `${base}${n}`;
  return name;
}

/** Makes the callback of `await Promise.all(list.map(…))` return what it wrote, and writes that afterwards. */
export function suggestReturningValues(write: Node, callback: Node): Suggestion<"return-values"> | undefined {
  const statement = write.parent;
  if (!isFunction(callback) || !callback.async || callback.body?.type !== "BlockStatement") return undefined;
  let leavesEarly = false;
  walkBody(callback, (node) => (leavesEarly ||= node.type === "ReturnStatement"));
  if (callback.body.body.at(-1) !== statement || leavesEarly) return undefined;
  const mapping = getCallAsArgument(callback);
  const all = mapping && getCallAsArgument(mapping);
  const waiting = all?.parent;
  if (!all || getMemberPath(all.callee).join(".") !== "Promise.all" || waiting?.type !== "AwaitExpression") {
    return undefined;
  }
  const target =
    write.type === "AssignmentExpression" && write.operator === "=" ? unwrapExpression(write.left) : undefined;
  const holder = isCall(write)
    ? getReceiver(write)
    : target?.type === "MemberExpression" && target.computed
      ? target.object
      : undefined;
  const binding = holder && resolveBinding(getRootObject(holder));
  const usesInside = binding ? findReferences(binding).filter((reference) => contains(callback, reference)).length : 1;
  if (!holder || usesInside > 1 || waiting.parent?.type !== "ExpressionStatement") return undefined;

  const around = (result: string, before: string, after: string): Suggestion<"return-values"> => ({
    kind: "return-values",
    edits: [
      replace({ start: waiting.start, end: waiting.start }, before),
      replace(write, `return ${result}`),
      replace({ start: waiting.end, end: waiting.end }, after),
    ],
  });
  const args = isCall(write) ? write.arguments : [];
  if (isCall(write) && getCalleeName(write) === "push" && args.length === 1 && args[0]) {
    const spread = args[0].type === "SpreadElement" ? args[0].argument : undefined;
    return around(getSourceText(spread ?? args[0]), `${getSourceText(holder)}.push(...(`, spread ? ").flat())" : "))");
  }
  const isSet = isCall(write) && getCalleeName(write) === "set";
  const pair = isSet
    ? args
    : write.type === "AssignmentExpression" && target?.type === "MemberExpression"
      ? [target.property, write.right]
      : [];
  if (pair.length !== 2) return undefined;
  const [key, value] = [findFreeName("name", waiting), findFreeName("definition", waiting)];
  const store = isSet
    ? `${getSourceText(holder)}.set(${key}, ${value})`
    : `${getSourceText(holder)}[${key}] = ${value}`;
  const tuple = `[${pair.map(getSourceText).join(", ")}]${/\.[cm]?tsx?$/.test(getSourceFile(write).path) ? " as const" : ""}`;
  return around(tuple, `for (const [${key}, ${value}] of `, `) ${store}`);
}
