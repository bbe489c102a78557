import { getFunctionName } from "../ast/callbacks.ts";
import { getExpressionName } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import {
  contains,
  findAncestor,
  getCalleeName,
  getReturnExpressions,
  getStringValue,
  isCall,
  isClass,
  isFunction,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { FunctionNode, Identifier, Node } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { resolveCallees } from "../call-graph/callees.ts";
import { isAgentLoop } from "../call-graph/execution-phase.ts";
import { resolveTargets } from "../call-graph/targets.ts";
import type { Aspect, Dependence, Query } from "../dependence/dependence.ts";
import { computeDependence } from "../dependence/expressions.ts";
import { capture, readGetter } from "../dependence/functions.ts";
import { readVariable } from "../dependence/variables.ts";
import type { SinkRole, SinkRow } from "../models/flow-model.ts";
import { findRow, getCalleeRowNames, getFlowRows } from "../models/flow-rows.ts";
import type { Request } from "../models/requests.ts";
import type { Project } from "../project/project.ts";

/** A value that has a role in a prefix, at the code that builds it. */
export interface Sink {
  role: SinkRole | "cache-key";
  evidence: Evidence;
  /** An expression, a function whose result counts, or the identifier that declares a variable. */
  value: Node;
  /** The keys that lead from `value`, or from its result, to the part that has the role. */
  path: string[];
  /** The request that it is an option of, where one is known. */
  request?: Request;
  /** The row of the model that it matches. */
  row?: SinkRow;
}

/** Why a value has its role, strongest first. */
export type Evidence = "model" | "configuration" | "type" | "content" | "position" | "name";

/** The variable that `node` declares, if it is a declaration's identifier. */
export function getDeclaredBinding(node: Node): Binding | undefined {
  const binding = resolveBinding(node);
  return binding?.id === node ? binding : undefined;
}

export function getSinkName({ value }: Sink): string | undefined {
  return isFunction(value) ? getFunctionName(value) : getExpressionName(value);
}

/** The code in the sink's file at which a violation is reported if its cause is elsewhere. */
export function getSinkNode({ value, request, role }: Sink): Node {
  if (isFunction(value)) return getReturnExpressions(value).at(-1) ?? value;
  return (role === "tools" && request?.body === value && request.tools) || value;
}

/** What `value` depends on. A function stands for its result, since the framework calls it. */
export function readValueOrResult(value: Node, query: Query): Dependence[] {
  const binding = getDeclaredBinding(value);
  if (binding) return readVariable(binding, query);
  const inner = unwrapExpression(value);
  // A third party's result is not the callback that it was given.
  const targets =
    isCall(inner) && resolveCallees(inner, query.project).length === 0 ? [] : resolveTargets(inner, query.project);
  const functions = targets.every(({ kind }) => kind === "function") ? targets : [];
  if (functions.length > 0) return functions.flatMap(({ node }) => readGetter(node as FunctionNode, query));
  const dependences = computeDependence(value, query);
  const isAtStartup = !findAncestor(value, (outer) => isFunction(outer) || isClass(outer) || isAgentLoop(outer));
  return isAtStartup ? capture(dependences, "process") : dependences;
}

export function readSink({ value, path, request }: Sink, aspect: Aspect, project: Project): Dependence[] {
  const dependences = readValueOrResult(value, { project, path, aspect });
  const hook =
    request?.body === value && path === request.path ? request.tools && resolveInitializer(request.tools) : undefined;
  return isFunction(hook) ? readValueOrResult(hook, { project, path: [], aspect }) : dependences;
}

/** The calls and hooks of a file that a model's rows, or the project's, give a role. */
export function findModelledSinks(file: SourceFile, project: Project): Sink[] {
  const { sinks, sinkWords } = getFlowRows(project.config);
  const words = new Set(sinkWords);
  const toSinks = (rows: SinkRow[] | undefined, getValue: (row: SinkRow) => Node | undefined): Sink[] =>
    (rows ?? []).flatMap((row) => {
      const value = getValue(row);
      const evidence = project.config.sinks.includes(row) ? "configuration" : "model";
      return value ? { role: row.role, evidence, value, path: row.path ?? [], row } : [];
    });
  const byCall = file.calls.flatMap((call) => {
    const hook = call.arguments.length > 1 ? getStringValue(call.arguments[0]) : undefined;
    if (hook !== undefined && words.has(hook)) return toSinks(sinks.get(hook), () => call.arguments.at(-1));
    const rows = words.has(getCalleeName(call)) ? findRow(sinks, getCalleeRowNames(call)) : undefined;
    return toSinks(rows, ({ argument = 0 }) => call.arguments[argument]);
  });
  const byKey = file.getIdentifiersIn(sinkWords).flatMap((id) => {
    const holder = id.parent?.type === "MemberExpression" && id.parent.property === id ? id.parent.parent : id.parent;
    const isKey = holder && "key" in holder && holder.key === id && holder.parent?.type !== "ObjectPattern";
    const isAssigned = holder?.type === "AssignmentExpression" && holder.left === id.parent;
    const value = isAssigned ? holder.right : isKey && "value" in holder ? (holder.value as Node | null) : undefined;
    return toSinks(sinks.get((id as Identifier).name), () => value ?? undefined);
  });
  return [...byCall, ...byKey];
}

/** The functions and variables of a file that `hasRole` accepts by their name and declared type. */
export function findDeclarations(file: SourceFile, hasRole: (name: string, type: Node | undefined) => boolean): Node[] {
  const functions = file.functions.filter((fn) => {
    const name = getFunctionName(fn);
    return (
      name !== undefined &&
      fn.body !== null &&
      hasRole(name, fn.returnType ?? undefined) &&
      getReturnExpressions(fn).length > 0
    );
  });
  const variables = file.declarators.flatMap(({ id, init }) => {
    const isValue = id.type === "Identifier" && !(init && isFunction(unwrapExpression(init)));
    return isValue &&
      hasRole(id.name, id.typeAnnotation ?? undefined) &&
      !functions.some((fn) => init && contains(init, fn) && getFunctionName(fn) === id.name)
      ? id
      : [];
  });
  return [...functions, ...variables];
}
