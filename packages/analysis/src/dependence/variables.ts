import { ELEMENT } from "../ast/access-paths.ts";
import { getAwaitedPromise, getIteratedList } from "../ast/callbacks.ts";
import { getExpressionName } from "../ast/expressions.ts";
import { getBindingImport } from "../ast/imports.ts";
import type { ImportPath } from "../ast/imports.ts";
import { contains, findAncestor, getCallAsArgument, getCalleeName, isFunction } from "../ast/nodes.ts";
import type { FunctionNode, MemberNode, Node } from "../ast/nodes.ts";
import { getIteratedSource, getPatternAccess } from "../ast/patterns.ts";
import { findBinding, getInitializer, isModuleLevel, resolveBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { resolveBindingTargets } from "../call-graph/targets.ts";
import { isHandler } from "../models/definitions.ts";
import { isEntryPoint } from "../models/entry-points.ts";
import { getLifecyclePhase } from "../models/flow-rows.ts";
import { isHostSetting } from "../models/host-settings.ts";
import { EXAMPLE_KEYS, SCHEMA_KEYS } from "../models/sdk-models.ts";
import { findExport, getExportTable, resolveProjectImport } from "../module-graph/exports.ts";
import type { Export } from "../module-graph/exports.ts";
import { createDependence, createSource, INDEPENDENT } from "./dependence.ts";
import type { AccessStep, Dependence, Query } from "./dependence.ts";
import { computeDependence, readTargets } from "./expressions.ts";
import { readExternal } from "./externals.ts";
import { capture } from "./functions.ts";
import { addNameHint } from "./hints.ts";
import { readLocation } from "./locations.ts";
import { hasCallStep, isIndexStep, memoizeDependences, withPath } from "./query.ts";
import { findVariableWrites } from "./writes.ts";

/** Fields that a tool has of its own. An adapter that copies them adds nothing to them. */
const OWN_FIELDS = new Set<AccessStep | undefined>([
  "name",
  "description",
  "function",
  ...SCHEMA_KEYS,
  ...EXAMPLE_KEYS,
]);

/** The writes, in the file that reads it, that flip a field of some element of `list`, as `server.up = false` does. */
function readElementFlips(list: Node, field: string): Dependence[] {
  // A discriminant says what an element is, not what state it is in.
  if (/^(?:type|kind|role)$/.test(field)) return INDEPENDENT;
  const file = getSourceFile(list);
  const mentions = file.getIdentifiers(getExpressionName(list) ?? "");
  return file.getIdentifiers(field).flatMap(({ parent: member }) => {
    const write =
      member?.type === "MemberExpression" && member.object.type !== "ThisExpression" ? member.parent : undefined;
    if (write?.type !== "AssignmentExpression" || write.left !== member || write.right.type !== "Literal") return [];
    // An object that its function is still building is no element yet.
    if (getInitializer(resolveBinding((member as MemberNode).object))?.type === "ObjectExpression") return [];
    const unit = findAncestor(write, ({ parent }) => parent?.type === "Program" || parent?.type === "ClassBody");
    const isRelated =
      unit !== undefined && !contains(unit, list) && mentions.some((mention) => contains(unit, mention));
    return isRelated ? createSource("state", write) : [];
  });
}

/** An element of `list`, as a loop or a callback sees it. What the list holds is the list's own dependence. */
export function readIteratedElement(list: Node, query: Query): Dependence[] {
  const { path, aspect } = query;
  const field = path.find((step) => !isIndexStep(step));
  if (!hasCallStep(path)) {
    if (aspect === "value") return typeof field === "string" ? readElementFlips(list, field) : INDEPENDENT;
    if (OWN_FIELDS.has(field)) return INDEPENDENT;
  }
  return computeDependence(list, withPath(query, [ELEMENT, ...path]));
}

/** What a framework passes to the callback `fn`, or undefined if none calls it. */
export function readCallbackArgument(fn: Node, parameter: Node, index: number, query: Query): Dependence[] | undefined {
  const [list, promise] = [getIteratedList(fn), getAwaitedPromise(fn)];
  if (list) return index === 0 ? readIteratedElement(list, query) : INDEPENDENT;
  if (promise) return computeDependence(promise, query);
  if (isHandler(fn)) return createSource("tool-input", parameter);
  if (!isEntryPoint(fn) || getLifecyclePhase(fn)) return undefined;
  const name = parameter.parent && isFunction(parameter.parent) ? getExpressionName(parameter) : "";
  if (isHostSetting([name ?? "", ...query.path.filter((step) => typeof step === "string")])) {
    return createSource("environment", parameter);
  }
  // A method of a request's context can be any service's.
  return createSource(hasCallStep(query.path) ? "unknown" : "request", parameter);
}

function readParameter(binding: Binding, fn: FunctionNode, query: Query): Dependence[] {
  const index = (fn.params as Node[]).indexOf(getPatternAccess(binding).root);
  const call = getCallAsArgument(fn);
  // The accumulator starts as the second argument.
  if (call && getCalleeName(call) === "reduce") {
    return call.arguments[1] ? computeDependence(call.arguments[1], query) : INDEPENDENT;
  }
  const given = readCallbackArgument(fn, binding.id, index, query);
  return (
    given ??
    createDependence({ kind: "parameter", node: binding.id, fn, index, path: query.path, aspect: query.aspect })
  );
}

function readDeclaredValue(binding: Binding, query: Query): Dependence[] {
  const { declaration, id } = binding;
  const list = getIteratedSource(binding);
  if (list) return readIteratedElement(list, query);
  if (isFunction(declaration)) return readParameter(binding, declaration, query);
  if (declaration.type === "VariableDeclarator") {
    return declaration.init ? computeDependence(declaration.init, query) : INDEPENDENT;
  }
  if (declaration.type === "TSEnumDeclaration") return INDEPENDENT;
  const imported = getBindingImport(binding);
  return imported ? readImport(imported, id, query) : createSource("unknown", id);
}

function readInitialValue(binding: Binding, query: Query): Dependence[] {
  const { path, defaults, omittedKeys } = getPatternAccess(binding);
  const [step] = query.path;
  if (typeof step === "string" && omittedKeys.includes(step)) return INDEPENDENT;
  const declared = readDeclaredValue(binding, withPath(query, [...path, ...query.path]));
  const dependences = [
    ...(binding.name === path.at(-1) ? declared : addNameHint(declared, path.at(-1), query)),
    ...(omittedKeys.length > 0 && query.aspect === "entries" && step === undefined
      ? createSource("subset", binding.id)
      : []),
    // The default of a whole parameter counts only for the calls that leave it out.
    ...defaults
      .filter(({ value }) => !isFunction(value.parent?.parent))
      .flatMap((fallback) => computeDependence(fallback.value, withPath(query, [...fallback.path, ...query.path]))),
  ];
  const isReadAtStartup = isModuleLevel(binding) && binding.declaration.type === "VariableDeclarator";
  return isReadAtStartup ? captureStoredValue(dependences, "process", query) : dependences;
}

/** A stored object's fields and methods stay live. Only what was read as it was made is kept. */
export function captureStoredValue(
  dependences: Dependence[],
  lifetime: "process" | "conversation",
  { path }: Query,
): Dependence[] {
  if (hasCallStep(path)) return dependences;
  const isLive = ({ source }: Dependence): boolean => path.length > 0 && source.kind === "state";
  return [
    ...dependences.filter(isLive),
    ...capture(
      dependences.filter((dependence) => !isLive(dependence)),
      lifetime,
    ),
  ];
}

/** The variable `binding`, as the expression `read` sees it; with no `read`, after all of its writes. */
export function readVariable(binding: Binding, query: Query, read?: Node): Dependence[] {
  const { declaration, kind, id } = binding;
  if (kind === "function" || kind === "class") return computeDependence(declaration, query);
  // A class tells more, and sooner, than a search for callers does.
  const ofClass =
    kind === "parameter" &&
    query.path.length > 0 &&
    readTargets(resolveBindingTargets(binding, query.project), id, query);
  if (ofClass) return ofClass;
  const readInitial = (): Dependence[] =>
    memoizeDependences(id, "initial", query, () => readInitialValue(binding, query));
  const writes = findVariableWrites(binding, query);
  if (writes.length === 0) return readInitial();
  const location = { scope: binding.scope, name: binding.name, initializer: getInitializer(binding), writes };
  return memoizeDependences(read ?? id, "variable", query, () => readLocation(location, readInitial, query, read));
}

export function readImport({ specifier, path }: ImportPath, node: Node, query: Query): Dependence[] {
  const file = resolveProjectImport(query.project, specifier, node);
  if (!file) return readExternal({ module: specifier, path, node }, query);
  const { whole, named } = getExportTable(file);
  const members = [...(path[0] === "default" && !named.has("default") ? path.slice(1) : path), ...query.path];
  if (whole) {
    return memoizeDependences(whole, "module", withPath(query, members), () =>
      computeDependence(whole, withPath(query, members)),
    );
  }
  const [name, ...rest] = members;
  if (typeof name !== "string") {
    return query.aspect === "entries"
      ? [...named.values()].flatMap((found) => createSource("entry", found.node))
      : INDEPENDENT;
  }
  const exports = name === ELEMENT ? [...named.values()] : [findExport(query.project, file, name)];
  return exports.flatMap((found) => (found ? readExport(found, withPath(query, rest)) : createSource("unknown", node)));
}

function readExport(found: Export, query: Query): Dependence[] {
  return memoizeDependences(found.node, "export", query, () => {
    if ("from" in found) return readImport(found.from, found.node, query);
    if ("expression" in found) return captureStoredValue(computeDependence(found.expression, query), "process", query);
    const binding = findBinding(found.local, found.node);
    return binding ? readVariable(binding, query) : INDEPENDENT;
  });
}
