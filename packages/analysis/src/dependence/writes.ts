import { ELEMENT } from "../ast/access-paths.ts";
import { findFieldReferences, isConstructor } from "../ast/classes.ts";
import { isEmptyCollection } from "../ast/expressions.ts";
import { getMutations } from "../ast/mutations.ts";
import type { Mutation, PathKey } from "../ast/mutations.ts";
import { getMemberName, skipParentWrappers, unwrapExpression } from "../ast/nodes.ts";
import type { CallNode, ClassNode, Node, NodeOfType } from "../ast/nodes.ts";
import { getPatternAccess } from "../ast/patterns.ts";
import {
  findBinding,
  findReferences,
  getBoundIdentifiers,
  getInitializer,
  isModuleLevel,
  resolveBinding,
} from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import { encloses, getSourceFile } from "../ast/source-file.ts";
import { resolveCallees } from "../call-graph/callees.ts";
import type { Callee } from "../call-graph/callees.ts";
import { resolveBindingTargets } from "../call-graph/targets.ts";
import { memoize } from "../memoize.ts";
import { MARKER_KEYS } from "../models/sdk-models.ts";
import { isExported } from "../module-graph/exports.ts";
import type { Project } from "../project/project.ts";
import type { Query } from "./dependence.ts";

/** A change to a variable or field, or to an object that it holds. */
export interface Write {
  mutation: Mutation;
  /** The keys that lead from the location to what is changed. A computed key is `ELEMENT`. */
  path: string[];
  /** Where it takes effect in the code around the location: the mutation, or the call that leads to it. */
  position: Node;
  /** The call through whose parameter the mutation reaches the object. */
  invocation?: { call: CallNode; callee: Callee };
}

function toKeys(path: PathKey[]): string[] {
  return path.map((key) => (typeof key === "string" ? key : ELEMENT));
}

function isReassignment({ kind, path }: Mutation): boolean {
  return (kind === "assign" || kind === "update") && path.length === 0;
}

/** The variables that `reference`, or a member of it, is copied into, each with the keys that lead to it. */
function findAliases(reference: Node): { binding: Binding; path: string[] }[] {
  const path: string[] = [];
  let node = skipParentWrappers(reference);
  for (
    ;
    node.parent?.type === "MemberExpression" && node.parent.object === node;
    node = skipParentWrappers(node.parent)
  ) {
    path.push(getMemberName(node.parent) ?? ELEMENT);
  }
  const { parent } = node;
  const isLoop =
    parent?.type === "ForOfStatement" && parent.right === node && parent.left.type === "VariableDeclaration";
  const declarator = isLoop ? (parent.left as NodeOfType<"VariableDeclaration">).declarations[0] : parent;
  if (declarator?.type !== "VariableDeclarator" || (!isLoop && declarator.init !== node)) return [];
  return getBoundIdentifiers(declarator.id).flatMap((id) => {
    const binding = id.parent?.type === "RestElement" ? undefined : resolveBinding(id);
    return binding ? { binding, path: [...path, ...(isLoop ? [ELEMENT] : []), ...getPatternAccess(binding).path] } : [];
  });
}

function collectWrites(references: readonly Node[], seen: Set<Binding>): Write[] {
  const direct = getMutations(references).map((mutation) => ({
    mutation,
    path: toKeys(mutation.path),
    position: mutation.node,
  }));
  const aliased = references.flatMap(findAliases).flatMap(({ binding, path }) => {
    if (seen.has(binding)) return [];
    return collectWrites(findReferences(binding), seen.add(binding))
      .filter(({ mutation }) => !isReassignment(mutation))
      .map((write) => ({ ...write, path: [...path, ...write.path] }));
  });
  return [...direct, ...aliased].sort((a, b) => a.position.end - b.position.end);
}

/** The writes through `references` and their local aliases, with each call that is passed the object as a `pass`. */
const getLocalWrites = memoize((references: readonly Node[]) => collectWrites(references, new Set()));

/** The writes that the functions called at a `pass` make through their parameter. */
function findCalleeWrites({ mutation, path }: Write, project: Project): Write[] {
  if (mutation.kind !== "pass") return [];
  const { call, index } = mutation;
  return resolveCallees(call, project).flatMap((callee) => {
    const parameter = callee.node.params[index];
    const binding = parameter && !isConstructor(callee.node) ? resolveBinding(parameter) : undefined;
    return (binding ? getLocalWrites(findReferences(binding)) : [])
      .filter((write) => write.mutation.kind !== "pass" && !isReassignment(write.mutation))
      .map((write) => ({ ...write, path: [...path, ...write.path], position: call, invocation: { call, callee } }));
  });
}

/** Whether a write at `written` can change the part of a value that `query` asks about. */
function overlaps({ path: written, mutation }: Write, { path, aspect }: Query): boolean {
  const isMatch = written.every((key, index) => {
    const step = path[index];
    return step === undefined || key === step || (typeof step === "string" && (key === ELEMENT || step === ELEMENT));
  });
  if (!isMatch || written.length <= path.length || aspect === "content") return isMatch;
  const changesKey = written.length === path.length + 1 && mutation.kind !== "method" && mutation.kind !== "merge";
  return aspect === "entries"
    ? changesKey || MARKER_KEYS.includes(written.at(-1) ?? "")
    : changesKey && written.at(-1) === ELEMENT;
}

function selectWrites(writes: Write[], query: Query, followsCalls: boolean): Write[] {
  return writes
    .flatMap((write) =>
      write.mutation.kind !== "pass" ? write : followsCalls ? findCalleeWrites(write, query.project) : [],
    )
    .filter((write) => overlaps(write, query));
}

/** The writes that other files make to an exported object. Only files that seem to make one are parsed. */
function findImporterWrites(binding: Binding, project: Project): Write[] {
  return project.memoizeQuery(binding, findImporterWrites, () => {
    const { path } = getSourceFile(binding.id);
    const name = RegExp.escape(binding.name);
    const write = new RegExp(
      String.raw`(?<![\w$.])${name}(?:(?:\.\w{1,80}|\[[^\]\n]{1,80}\]){1,4} ?[+-]?=[^=>]|(?:\.\w{1,80}){0,3}\s{0,80}\.(?:push|unshift|set|add|sort)\()`,
    );
    return project
      .findFilesWithWord(binding.name, write)
      .filter((other) => other !== path)
      .flatMap((other) => {
        const file = project.getSourceFile(other);
        const imported = file && findBinding(binding.name, file.program);
        const isSame =
          imported?.kind === "import" &&
          resolveBindingTargets(imported, project).some(({ node }) => encloses(binding.declaration, node));
        return isSame ? getLocalWrites(findReferences(imported)) : [];
      });
  });
}

export function findVariableWrites(binding: Binding, query: Query): Write[] {
  const initializer = getInitializer(binding);
  const value = initializer && unwrapExpression(initializer);
  const isAllocatedHere = value !== undefined && /^(?:Array|Object|New)Expression$/.test(value.type);
  // An import's writes are found from its declaration, with those of the other importers.
  const own = binding.kind === "import" ? [] : getLocalWrites(findReferences(binding));
  const isWritable = isAllocatedHere && isModuleLevel(binding) && isExported(binding);
  const mayBeWrittenOutside = isWritable && (isEmptyCollection(value) || query.aspect !== "content");
  const writes = mayBeWrittenOutside ? [...own, ...findImporterWrites(binding, query.project)] : own;
  const followsCalls =
    !isModuleLevel(binding) && (query.aspect === "entries" ? binding.kind !== "parameter" : isAllocatedHere);
  return selectWrites(writes, query, followsCalls);
}

export function findFieldWrites(node: ClassNode, name: string, isStatic: boolean, query: Query): Write[] {
  return selectWrites(getLocalWrites(findFieldReferences(node, name, isStatic)), query, false);
}
