import { getFunctionName } from "../ast/callbacks.ts";
import { isConstructor } from "../ast/classes.ts";
import {
  findAncestor,
  getCallAsArgument,
  getCallAsCallee,
  getDeclaredName,
  getEnclosingFunction,
  getMemberPath,
  getPropertyName,
  getReturnExpressions,
  getSuperCalls,
  isClass,
  isGetter,
  skipParentWrappers,
} from "../ast/nodes.ts";
import type { CallNode, ClassNode, FunctionNode, MemberNode, Node } from "../ast/nodes.ts";
import { encloses, getSourceFile } from "../ast/source-file.ts";
import { isDistinctive } from "../module-graph/candidate-files.ts";
import type { SearchTarget } from "../module-graph/candidate-files.ts";
import { findConstantReferences, findTargetReferences } from "../module-graph/references.ts";
import type { Project } from "../project/project.ts";
import { findCalleesNearTable, getInvocation, resolveAliases } from "./aliases.ts";
import { getInheritanceChain } from "./members.ts";
import { resolveTargets } from "./targets.ts";
import type { Target } from "./targets.ts";

interface FunctionReferences {
  /** Undefined if too many files would have to be read. */
  nodes: Node[] | undefined;
  /** A method of the same name is called on a receiver that was not resolved. */
  hasUnresolvedCall?: boolean;
}

function getSearchTarget(node: FunctionNode | ClassNode): SearchTarget {
  const wrapper = getCallAsArgument(node);
  const holder = skipParentWrappers(wrapper ?? node).parent;
  const isExport = holder?.type === "AssignmentExpression" || holder?.type === "ExportDefaultDeclaration";
  const isMember =
    holder?.type === "Property" ||
    holder?.type === "MethodDefinition" ||
    holder?.type === "PropertyDefinition" ||
    (holder?.type === "AssignmentExpression" && getMemberPath(holder.left).includes("prototype")) ||
    (holder?.type === "ExportNamedDeclaration" && holder.parent?.type === "TSModuleBlock");
  return { node, name: getFunctionName(node) ?? (isExport ? "default" : ""), isMember };
}

/** Whether `reference`, which has the name of `target`, refers to it. Undefined if it was not resolved. */
function refersTo(reference: Node, target: SearchTarget, project: Project): boolean | undefined {
  const resolved = resolveTargets(reference, project).filter(({ kind }) => kind !== "type");
  if (resolved.length === 0) return undefined;
  return resolved.some((candidate) => {
    if (candidate.kind !== "external") {
      return candidate.node === target.node || overrides(target, candidate.node, project);
    }
    // Imports of a known SDK are not followed, even in the repository that holds its source.
    const isOwnPackage = project.resolvePath(candidate.module, getSourceFile(reference).path) !== undefined;
    return !target.isMember && candidate.path.join() === target.name && isOwnPackage;
  });
}

function overrides({ node, isMember }: SearchTarget, method: Node, project: Project): boolean {
  const [derived, base] = [node, method].map(({ parent }) => parent?.parent?.parent);
  return isMember && isClass(derived) && isClass(base) && getInheritanceChain(derived, project).includes(base);
}

function findDirectReferences(target: SearchTarget, project: Project): FunctionReferences {
  let hasUnresolvedCall = false;
  const nodes = findTargetReferences(project, target, (candidates) =>
    candidates.filter((reference) => {
      const verdict = refersTo(reference, target, project);
      hasUnresolvedCall ||= !verdict && target.isMember && getCallAsCallee(reference) !== undefined;
      return verdict ?? (isDistinctive(target) && reference.type === "MemberExpression");
    }),
  );
  return { nodes, hasUnresolvedCall };
}

/** The references to a function through the object or array that it is put into at `reference`. */
function findReferencesThroughTable(reference: Node, target: SearchTarget, project: Project): Node[] {
  const { parent } = skipParentWrappers(reference);
  const key = getPropertyName(parent);
  if (key !== undefined && parent?.parent?.parent?.type === "ReturnStatement") {
    return findDirectReferences({ ...target, name: key, isMember: true }, project).nodes ?? [];
  }
  const callees = findCalleesNearTable(reference, (id) => findConstantReferences(id, project));
  return callees.filter((callee) => refersTo(callee, target, project) !== false);
}

function searchReferences(fn: FunctionNode, project: Project): FunctionReferences {
  return project.memoizeQuery(fn, searchReferences, (): FunctionReferences => {
    const target = getSearchTarget((isConstructor(fn) && findAncestor(fn, isClass)) || fn);
    const outer = getEnclosingFunction(fn);
    const factory = outer && getReturnExpressions(outer).includes(skipParentWrappers(fn)) ? outer : undefined;
    if (!target.name && !factory) return { nodes: [] };
    if (isGetter(fn.parent)) {
      const isRead = (node: Node): boolean => node.type === "MemberExpression" && refersToGetter(node, fn, project);
      return { nodes: findTargetReferences(project, target, (candidates) => candidates.filter(isRead)) };
    }
    const direct = factory ? { nodes: findCallers(factory, project) } : findDirectReferences(target, project);
    const references = direct.nodes && resolveAliases(direct.nodes, (id) => findConstantReferences(id, project));
    // Looking behind a table takes further searches, so it is for functions that are called in no other way.
    if (!references || references.some(getInvocation)) return { ...direct, nodes: references };
    const nodes = references.flatMap((reference) => {
      const indirect = findReferencesThroughTable(reference, target, project);
      return indirect.length > 0 ? indirect : [reference];
    });
    return { ...direct, nodes };
  });
}

function refersToGetter({ object }: MemberNode, getter: FunctionNode, project: Project): boolean {
  const owner = findAncestor(getter, isClass);
  const instances = resolveTargets(object, project).filter((target) => target.kind === "instance");
  const inherits = ({ node }: Target): boolean =>
    isClass(node) && getInheritanceChain(node, project).some((base) => base === owner);
  return instances.length === 0 || instances.some(inherits);
}

/** Every expression that refers to a function, whether to call it, pass it on or, for a getter, read it. */
export function findFunctionReferences(fn: FunctionNode, project: Project): Node[] | undefined {
  return searchReferences(fn, project).nodes;
}

/** Whether a function seems to be called in a way that is not followed: as a tag, an element, or an unresolved method. */
export function hasUnresolvedCaller(fn: FunctionNode, project: Project): boolean {
  const { nodes = [], hasUnresolvedCall = false } = searchReferences(fn, project);
  const isTagOrElement = ({ parent }: Node): boolean =>
    parent?.type === "TaggedTemplateExpression" || parent?.type === "JSXOpeningElement";
  return hasUnresolvedCall || nodes.some(isTagOrElement);
}

/** The calls of a function from outside it, or undefined if too many files would have to be read. */
export function findCallers(fn: FunctionNode, project: Project): CallNode[] | undefined {
  const direct = getCallAsCallee(fn);
  if (direct) return [direct];
  const calls = findFunctionReferences(fn, project)?.flatMap((reference) =>
    isClass(reference.parent) ? getSuperCalls(reference.parent) : (getInvocation(reference) ?? []),
  );
  return calls?.filter((call) => !encloses(fn, call));
}

/** The calls in a function's own file that have its name. It takes no search, and checks no receiver. */
export function findCallsByName(fn: FunctionNode): CallNode[] {
  const ids = getSourceFile(fn).getIdentifiers(getDeclaredName(fn) ?? "");
  return ids.flatMap((id) => getCallAsCallee(id.parent?.type === "MemberExpression" ? id.parent : id) ?? []);
}
