import { getPropertyName, unwrapExpression } from "@prompt-cache/analysis";
import type { Node, Project } from "@prompt-cache/analysis";
import { getLiteralParts, isLiteral } from "../ast/literals.ts";
import type { Literal } from "../ast/literals.ts";
import { mayBeWrittenTo } from "../safety/writes.ts";
import { resolveString, resolveTool } from "../values/tools.ts";

/** One element of an array of tools, or one property of a record. */
export interface ListEntry {
  node: Node;
  /** The tools that it may add, in order. Undefined for run-time tools, and for what has no name, such as a marker. */
  names: string[] | undefined;
  /** For `...(condition ? [a] : [])`, the literals between which it chooses. */
  branches?: Literal[];
}

function getBranches(node: Node, outer: Literal): Literal[] | undefined {
  const value = unwrapExpression(node);
  if (isLiteral(value)) return value === node && value.type === outer.type ? [value] : undefined;
  const inRecord = outer.type === "ObjectExpression";
  if (value.type === "LogicalExpression" && value.operator === "&&" && inRecord) return getBranches(value.right, outer);
  if (value.type === "Literal" || (value.type === "Identifier" && value.name === "undefined")) {
    return inRecord ? [] : undefined;
  }
  if (value.type !== "ConditionalExpression" || value !== node) return undefined;
  const [whenTrue, whenFalse] = [getBranches(value.consequent, outer), getBranches(value.alternate, outer)];
  return whenTrue && whenFalse && [...whenTrue, ...whenFalse];
}

function getConstantKey(project: Project, key: Node): string | undefined {
  const text = resolveString(project, key);
  return text === undefined || mayBeWrittenTo(project, key) ? undefined : text;
}

function createEntry(project: Project, node: Node, literal: Literal): ListEntry {
  if (node.type === "SpreadElement") {
    const branches = getBranches(node.argument, literal);
    const names = branches && getAllNames(branches.flatMap((branch) => getEntries(project, branch)));
    return names ? { node, names, branches } : { node, names };
  }
  const isPlain = node.type !== "Property" || (node.kind === "init" && !node.method);
  const name =
    node.type === "Property"
      ? (getPropertyName(node) ?? getConstantKey(project, node.key))
      : resolveTool(project, node).name;
  return { node, names: name !== undefined && isPlain ? [name] : undefined };
}

export function getEntries(project: Project, literal: Literal): ListEntry[] {
  return getLiteralParts(literal).map((part) => createEntry(project, part, literal));
}

/** The literals between which entries choose, at any depth. */
export function getNestedBranches(project: Project, entries: ListEntry[]): Literal[] {
  const branches = entries.flatMap((entry) => entry.branches ?? []);
  return branches.flatMap((branch) => [branch, ...getNestedBranches(project, getEntries(project, branch))]);
}

/** The names of all entries, if all have them. */
export function getAllNames(entries: ListEntry[]): string[] | undefined {
  return entries.every(({ names }) => names) ? getKnownNames(entries) : undefined;
}

export function getKnownNames(entries: ListEntry[]): string[] {
  return entries.flatMap(({ names }) => names ?? []);
}

/** The maximal runs of consecutive entries that have names. */
export function getNamedRuns(entries: ListEntry[]): ListEntry[][] {
  const runs: ListEntry[][] = [[]];
  for (const entry of entries) {
    if (entry.names) runs.at(-1)?.push(entry);
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

/** The order in which an object gives its keys: integer-like ones come first. */
export function sortAsObjectKeys(names: string[]): string[] {
  return Object.keys(Object.fromEntries(names.map((name) => [name, name])));
}
