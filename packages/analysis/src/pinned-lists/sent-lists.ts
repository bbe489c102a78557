import { getMutationAt } from "../ast/mutations.ts";
import {
  getCallAsCallee,
  getCallAsReceiver,
  getEnclosingFunction,
  isFunction,
  skipParentWrappers,
  unwrapExpression,
  walk,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findReferences, isReference, resolveBinding } from "../ast/scope.ts";
import { encloses, getSourceFile } from "../ast/source-file.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { findRequests } from "../models/requests.ts";
import { findConstantReferences } from "../module-graph/references.ts";
import type { Project } from "../project/project.ts";
import { getListName, isForwarding, matchDeclaration } from "./declarations.ts";
import type { ListDeclaration } from "./declarations.ts";
import { resolveList } from "./find.ts";
import { OrderList } from "./order-list.ts";
import { findPermutations, findReads } from "./orderings.ts";
import { mayBeServer } from "./registrations.ts";
import { resolveDeclaration } from "./values.ts";

/** The most declarations that are evaluated to find the lists built from one list. */
const MAX_DECLARATION_COUNT = 100;
const FORWARDING_NODE = /^(?:SpreadElement|(?:Array|Object|Conditional|Logical|Await|Call|New)Expression)$/;

/** The variables that `statement` mutates and does not declare. */
function findMutatedDeclarations(statement: Node): ListDeclaration[] {
  const declarations: ListDeclaration[] = [];
  walk(statement, (node) => {
    const binding = isReference(node) ? resolveBinding(node) : undefined;
    const mutation = binding && !encloses(statement, binding.id) ? getMutationAt(node) : undefined;
    const declaration = mutation && mutation.kind !== "pass" && matchDeclaration(binding?.declaration);
    if (declaration) declarations.push(declaration);
  });
  return declarations;
}

/** The declarations whose value is computed from the expression `start`. */
function findReceivingDeclarations(start: Node): ListDeclaration[] {
  let node = skipParentWrappers(start);
  for (let { parent } = node; parent; { parent } = node) {
    const outer =
      parent.type === "MemberExpression"
        ? parent.object === node && getCallAsCallee(parent)
        : FORWARDING_NODE.test(parent.type) && parent;
    if (!outer) break;
    node = skipParentWrappers(outer);
  }
  const { parent } = node;
  const fn = parent?.type === "ReturnStatement" || isFunction(parent) ? getEnclosingFunction(node) : undefined;
  const declaration = fn
    ? (matchDeclaration(fn) ?? matchDeclaration(skipParentWrappers(fn).parent))
    : matchDeclaration(parent);
  if (declaration) return [declaration];
  const isStatement = /^(?:ExpressionStatement|ForOfStatement|AssignmentExpression)$/.test(parent?.type ?? "");
  return parent && isStatement ? findMutatedDeclarations(parent) : [];
}

/** The expressions that read `list`: in `file`, or with no `file` in the whole project. */
function findListReads(
  { declaration, file: ownFile, project, isPermuted }: OrderList,
  file?: SourceFile,
): readonly Node[] {
  const { id, name, node } = declaration;
  const binding = /^(?:VariableDeclarator|FunctionDeclaration)$/.test(node.type) ? resolveBinding(id) : undefined;
  if (!binding || (file && file !== ownFile)) return node.type === "Property" ? [] : findReads(file ?? ownFile, name);
  // A permutation is applied only to the lists in its own file.
  return (file || isPermuted ? undefined : findConstantReferences(binding.id, project)) ?? findReferences(binding);
}

function findDerivedDeclarations(list: OrderList, file: SourceFile | undefined): ListDeclaration[] {
  const reads = findListReads(list, file);
  const permuted = [...new Set([file ?? list.file, ...reads.map(getSourceFile)])]
    .flatMap(findPermutations)
    .filter(({ order }) => resolveDeclaration(list.project, order)?.node === list.declaration.node)
    .flatMap(({ kind, collection }) => {
      if (kind !== "option") return findReceivingDeclarations(getCallAsReceiver(collection) ?? collection);
      const declaration = resolveDeclaration(list.project, collection);
      const isLocal = declaration && getSourceFile(declaration.node) === getSourceFile(collection);
      return isLocal ? declaration : (matchDeclaration(collection.parent) ?? []);
    });
  const isSent = ({ value }: ListDeclaration): boolean =>
    findRequests(getSourceFile(value)).some(({ tools }) => tools === value);
  return [...reads.flatMap(findReceivingDeclarations), ...permuted].filter(
    (other) => !isForwarding(other) || isSent(other),
  );
}

/** How many of the named entries of `part` are in `list`, as the same name, key or node. */
export function countSharedEntries(list: OrderList, part: OrderList): number {
  const identities = new Set(list.entries.flatMap(({ name, key, node }) => [name, key, node]));
  return part.entries.filter(({ name, node }) => name !== null && (identities.has(name) || identities.has(node)))
    .length;
}

export function hasSameMembers(a: OrderList, b: OrderList): boolean {
  return a.memberIds.length === b.memberIds.length && a.memberIds.every((id, index) => id === b.memberIds[index]);
}

/**
 * The lists of tools that are built from `source`, directly or through other lists, each with the first list that it
 * repeats, or else with `source`. With `file`, only that file is searched. A subset of `source` counts only if it is
 * named as a list of tools.
 */
export function findSentLists(source: OrderList, file?: SourceFile): Map<OrderList, OrderList> {
  const visited = new Set([source]);
  const sentLists = new Map<OrderList, OrderList>();
  const namedCount = source.names.filter((name) => name !== null).length;
  for (const list of visited) {
    const sharedCount = countSharedEntries(list, source);
    if (sharedCount === 0 || list.isSorted || list.registrations) continue;
    const isComplete = sharedCount === namedCount && list.entries.some(({ isDefinition }) => isDefinition);
    if (list !== source && list.containsTools && (isComplete || matchesHeuristic("tool-list", list.declaration.name))) {
      sentLists.set(list, [source, ...sentLists.keys()].find((other) => hasSameMembers(list, other)) ?? source);
    }
    for (const declaration of findDerivedDeclarations(list, file)) {
      if (visited.size < MAX_DECLARATION_COUNT && getListName(declaration.node)) {
        visited.add(OrderList.get(source.project, declaration));
      }
    }
  }
  return sentLists;
}

/** The literal lists that the requests in `file` send. An adapter that converts its callers' tools has none. */
export function findRequestLists(project: Project, file: SourceFile): OrderList[] {
  const hasOwnOrder = ({ elements, entries, file: listFile }: OrderList): boolean =>
    elements.length > 1 ||
    entries.filter(({ name, node }) => name !== null && getSourceFile(node) === listFile).length > 1;
  return findRequests(file)
    .flatMap(({ tools }) => (tools && resolveList(project, tools)) ?? [])
    .filter((list) => list.literal && hasOwnOrder(list) && list.entries.length > 1 && !list.isSorted);
}

/** False only for text that creates no MCP server. */
export function mayContainServers(text: string): boolean {
  return /mcp|\.(?:registerTool|addTools?|tool)\b/i.test(text);
}

/** The MCP servers that `file` declares. One that adds no tool to those of its factory is left to that factory. */
export function findServers(project: Project, file: SourceFile): OrderList[] {
  return file.calls
    .flatMap((call) => {
      const { parent } = skipParentWrappers(call);
      const declaration = matchDeclaration(parent?.type === "AwaitExpression" ? parent.parent : parent);
      const isCandidate = declaration && !isFunction(unwrapExpression(declaration.value)) && mayBeServer(declaration);
      return isCandidate ? OrderList.get(project, declaration) : [];
    })
    .filter(({ registrations, declaration, isReadable }) => {
      const addsTools = registrations?.some(({ callSite }) => !encloses(declaration.value, callSite));
      return addsTools && (isReadable || unwrapExpression(declaration.value).type === "NewExpression");
    });
}
