import { ELEMENT } from "../ast/access-paths.ts";
import { getThisOwner } from "../ast/classes.ts";
import { getAlternatives, isEmptyCollection, skipAwait } from "../ast/expressions.ts";
import { getBindingImport, getLoadedSpecifier } from "../ast/imports.ts";
import type { ImportPath } from "../ast/imports.ts";
import { getMutations } from "../ast/mutations.ts";
import {
  findAncestor,
  getCallAsCallee,
  getCalleeName,
  getMemberName,
  getReceiver,
  getReturnExpressions,
  isCall,
  isClass,
  isFunction,
  isNullishLiteral,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, ClassNode, FunctionNode, Node, ObjectNode } from "../ast/nodes.ts";
import { getIteratedSource, getPatternAccess, getPatternAnnotation } from "../ast/patterns.ts";
import { findReferences, getInitializer, resolveBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getDefinitionAt } from "../models/definition-index.ts";
import { getQualifiedName } from "../models/qualified-names.ts";
import { SCHEMA_LIBRARIES } from "../models/schemas.ts";
import { getExportTable, resolveProjectImport } from "../module-graph/exports.ts";
import type { Project } from "../project/project.ts";
import type { Lattice } from "../project/query-cache.ts";
import { MAX_QUERY_DEPTH } from "./limits.ts";
import { getInheritanceChain, resolveMember } from "./members.ts";
import { resolveSignatureResult, resolveType } from "./types.ts";

/** An object that an expression may refer to. */
export type Target =
  | { kind: "function"; node: FunctionNode; boundArguments?: Node[] }
  | { kind: "class" | "instance"; node: ClassNode }
  | { kind: "object"; node: ObjectNode }
  /** A collection, given by the expressions or types of its elements. */
  | { kind: "list"; node: Node; elements: Node[] }
  /** A value of which only the interface or type literal is known. */
  | { kind: "type"; node: Node }
  | { kind: "namespace"; node: Node; file: SourceFile }
  | ExternalTarget;

/** A global or a third-party import, or something reached from one. A call along `path` is "()". */
export interface ExternalTarget {
  kind: "external";
  node: Node;
  /** The package, or "" for a global. */
  module: string;
  path: string[];
}

const NO_TARGETS: Target[] = [];

/** Resolution does not iterate: a value that is defined from itself has the targets of its other definitions. */
const FIRST_RESULT: Lattice<Target[]> = {
  initial: NO_TARGETS,
  join: (previous, next) => (previous.length > 0 || next.length === 0 ? previous : next),
};

/** Methods whose result has elements of the receiver. */
const ELEMENT_PRESERVING_METHODS = /^(?:filter|slice|sort|toSorted|reverse|toReversed|values|concat)$/;
const ELEMENT_READING_METHODS = /^(?:get|at|find|findLast|pop|shift)$/;
const IDENTITY_FUNCTIONS = /^:(?:Object\.(?:freeze|values|assign)|Array\.from|Promise\.resolve|Set|structuredClone)$/;

export function memoizeTargets(project: Project, subject: object, key: string, compute: () => Target[]): Target[] {
  if (project.queryDepth > MAX_QUERY_DEPTH) return NO_TARGETS;
  const computeUnique = (): Target[] => [...new Map(compute().map((target) => [getIdentity(target), target])).values()];
  return project.memoizeQuery(subject, `targets ${key}`, computeUnique, FIRST_RESULT);
}

function getIdentity(target: Target): unknown {
  return target.kind === "external" ? getQualifiedName(target.module, target.path) : target.node;
}

/** What `node` may refer to, without looking at any function's callers. An unresolved expression has no targets. */
export function resolveTargets(node: Node, project: Project): Target[] {
  const inner = skipAwait(node);
  switch (inner.type) {
    case "Identifier": {
      const binding = resolveBinding(inner);
      if (binding) return resolveBindingTargets(binding, project);
      return inner.name === "undefined"
        ? NO_TARGETS
        : [{ kind: "external", node: inner, module: "", path: [inner.name] }];
    }
    case "ThisExpression":
      return resolveThis(inner);
    case "Super":
      return resolveSuper(inner, project);
    case "MemberExpression":
      return resolvePath(resolveTargets(inner.object, project), [getMemberName(inner) ?? ELEMENT], project);
    case "ArrowFunctionExpression":
    case "FunctionExpression":
    case "FunctionDeclaration":
      return [{ kind: "function", node: inner }];
    case "ClassExpression":
    case "ClassDeclaration":
      return [{ kind: "class", node: inner }];
    case "ObjectExpression":
      return [{ kind: "object", node: inner }];
    case "ArrayExpression":
      return [{ kind: "list", node: inner, elements: inner.elements.filter((element) => element !== null) }];
    case "ConditionalExpression":
    case "LogicalExpression":
      return getAlternatives(inner).flatMap((alternative) => resolveTargets(alternative, project));
    case "AssignmentExpression":
      return resolveTargets(inner.right, project);
    case "TSInstantiationExpression":
      return resolveTargets(inner.expression, project);
    case "ImportExpression":
    case "CallExpression":
    case "NewExpression":
      return memoizeTargets(project, inner, "result", () => resolveResult(inner, project));
    default:
      return NO_TARGETS;
  }
}

export function resolvePath(targets: Target[], path: string[], project: Project): Target[] {
  return path.reduce((objects, name) => objects.flatMap((object) => resolveMember(object, name, project)), targets);
}

function resolveThis(node: Node): Target[] {
  const member = getThisOwner(node);
  const container = member?.parent;
  if (container?.type === "ObjectExpression") return [{ kind: "object", node: container }];
  if (!member || !isClass(container?.parent)) return NO_TARGETS;
  return [{ kind: "static" in member && member.static ? "class" : "instance", node: container.parent }];
}

function resolveSuper(node: Node, project: Project): Target[] {
  const owner = findAncestor(node, isClass);
  const base = owner && getInheritanceChain(owner, project)[1];
  return base ? [{ kind: getCallAsCallee(node) ? "class" : "instance", node: base }] : NO_TARGETS;
}

export function resolveBindingTargets(binding: Binding, project: Project): Target[] {
  const { declaration, kind } = binding;
  if (kind === "function" || kind === "class") return resolveTargets(declaration, project);
  return memoizeTargets(project, binding, "binding", () => {
    if (declaration.type === "TSModuleDeclaration") return [{ kind: "type", node: declaration }];
    const imported = declaration.type === "VariableDeclarator" ? undefined : getBindingImport(binding);
    if (imported) return resolveImport(imported, binding.id, project);
    const { root, path, defaults } = getPatternAccess(binding);
    const list = getIteratedSource(binding);
    const initializer = getInitializer(binding);
    const assigned =
      initializer && !isNullishLiteral(initializer) ? [initializer] : findAssignedValues(findReferences(binding));
    const values = list
      ? resolvePath(resolveTargets(list, project), [ELEMENT], project)
      : assigned.flatMap((value) => resolveTargets(value, project));
    return [
      ...resolvePath(preferValues(values, getPatternAnnotation(root), project), path, project),
      ...defaults.flatMap((fallback) => resolvePath(resolveTargets(fallback.value, project), fallback.path, project)),
    ];
  });
}

/** The targets of a value, or else those of its declared type. An empty collection says less than its type. */
export function preferValues(values: Target[], type: Node | null | undefined, project: Project): Target[] {
  const isInformative = values.some(({ kind, node }) => kind !== "external" && !isEmptyCollection(node));
  const declared = type && !isInformative ? resolveType(type, project) : NO_TARGETS;
  return declared.length > 0 ? declared : values;
}

/** The right sides of the assignments to a variable or field. */
export function findAssignedValues(references: readonly Node[]): Node[] {
  return getMutations(references).flatMap((mutation) =>
    mutation.kind === "assign" && mutation.path.length === 0 ? [mutation.value] : [],
  );
}

export function resolveImport({ specifier, path }: ImportPath, node: Node, project: Project): Target[] {
  const file = resolveProjectImport(project, specifier, node);
  if (!file) return [{ kind: "external", node, module: specifier, path }];
  const { whole, named } = getExportTable(file);
  const module: Target[] = whole ? resolveTargets(whole, project) : [{ kind: "namespace", node: file.program, file }];
  return resolvePath(module, path[0] === "default" && !named.has("default") ? path.slice(1) : path, project);
}

export function resolveReturnTargets(fn: FunctionNode, project: Project): Target[] {
  return memoizeTargets(project, fn, "return", () => {
    const declared = fn.returnType ? resolveType(fn.returnType, project) : NO_TARGETS;
    // A declared class saves reading the files that the body leads to.
    if (declared.some(({ kind }) => kind === "instance")) return declared;
    const values = getReturnExpressions(fn).flatMap((value) => resolveTargets(value, project));
    return preferValues(values, fn.returnType, project);
  });
}

function resolveResult(node: Node, project: Project): Target[] {
  const specifier = getLoadedSpecifier(node);
  if (specifier !== undefined) return resolveImport({ specifier, path: [] }, node, project);
  if (!isCall(node)) return NO_TARGETS;
  const definition = getDefinitionAt(node, project);
  const isLiteralTool =
    definition?.form === "helper" && definition.config && unwrapExpression(definition.config) === definition.fields;
  if (isLiteralTool && definition.fields) return [{ kind: "object", node: definition.fields }];
  const [method, receiver] = [getCalleeName(node), getReceiver(node)];
  const receivers = receiver ? resolveTargets(receiver, project) : NO_TARGETS;
  if (method === "bind") {
    const boundArguments = node.arguments.slice(1);
    return receivers.map((target) => (target.kind === "function" ? { ...target, boundArguments } : target));
  }
  if (receivers.some(({ kind }) => kind === "list")) {
    if (ELEMENT_PRESERVING_METHODS.test(method)) return receivers;
    if (ELEMENT_READING_METHODS.test(method)) return resolvePath(receivers, [ELEMENT], project);
  }
  const callback = node.arguments.map(unwrapExpression).findLast(isFunction);
  if (method === "map" && callback) return [{ kind: "list", node, elements: getReturnExpressions(callback) }];
  return resolveTargets(node.callee, project).flatMap((callee) => resolveCallResult(callee, node, project));
}

export function returnsFirstParameter(fn: FunctionNode): boolean {
  const [result, ...others] = getReturnExpressions(fn);
  const id = result && resolveBinding(unwrapExpression(result))?.id;
  return id !== undefined && others.length === 0 && id === fn.params[0];
}

function resolveCallResult(callee: Target, call: CallNode, project: Project): Target[] {
  const [first] = call.arguments;
  if (callee.kind === "class") return [{ kind: "instance", node: callee.node }];
  if (callee.kind === "type") return resolveSignatureResult(callee.node, project);
  const wrapped = call.arguments.map(unwrapExpression).findLast(isFunction);
  if (callee.kind === "function") {
    if (first && returnsFirstParameter(callee.node)) return resolveTargets(first, project);
    const results = resolveReturnTargets(callee.node, project);
    const isWrapper = wrapped && results.every(({ kind }) => kind === "function");
    return isWrapper ? [...results, { kind: "function", node: wrapped }] : results;
  }
  if (callee.kind !== "external") return NO_TARGETS;
  const name = getQualifiedName(callee.module, callee.path);
  if (first && IDENTITY_FUNCTIONS.test(name)) return resolveTargets(first, project);
  const [typeArgument] = call.typeArguments?.params.slice(-1) ?? [];
  if (typeArgument && /^:(?:Map|Set)$/.test(name)) return [{ kind: "list", node: call, elements: [typeArgument] }];
  const result: Target = { ...callee, node: call, path: [...callee.path, "()"] };
  // A third party's wrapper, such as `memoize`, does not hide the function inside it.
  return wrapped && !SCHEMA_LIBRARIES.test(callee.module) ? [result, { kind: "function", node: wrapped }] : [result];
}
