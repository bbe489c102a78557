import { getFunctionName, isInvokedImmediately } from "../ast/callbacks.ts";
import { findFieldReferences, isConstructor } from "../ast/classes.ts";
import { INSERTING_METHODS } from "../ast/mutations.ts";
import {
  findAncestor,
  getArgumentIndex,
  getCallAsArgument,
  getCallAsCallee,
  getCalleeName,
  getEnclosingFunction,
  getMemberName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  getRootObject,
  isCall,
  isClass,
  isFunction,
  skipParentWrappers,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";
import { findReferences, getBoundIdentifiers, getInitializer, isModuleLevel, resolveBinding } from "../ast/scope.ts";
import { getInvocation } from "../call-graph/aliases.ts";
import { resolveCallees } from "../call-graph/callees.ts";
import { findFunctionReferences } from "../call-graph/callers.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { getDefinitionAt } from "../models/definition-index.ts";
import { findConstantReferences } from "../module-graph/references.ts";
import type { Project } from "../project/project.ts";
import { getDeclaredBinding } from "./sink.ts";

/** The expressions that one forward search visits. Beyond them, the value is taken to be sent. */
const MAX_VISITED = 400;

/** Says what happens to a value at one expression: the expressions that it goes on to, or that the search is over. */
export type FlowVisitor = (node: Node) => readonly Node[] | "stop";

/** Visits the expressions that `start` flows to, and returns whether a visit or the limit stopped the search. */
export function searchForward(start: readonly Node[], visit: FlowVisitor): boolean {
  const visited = new Set(start.map(skipParentWrappers));
  for (const node of visited) {
    const next = visited.size > MAX_VISITED ? "stop" : visit(node);
    if (next === "stop") return true;
    for (const successor of next) visited.add(skipParentWrappers(successor));
  }
  return false;
}

/** With no use in sight, code that was not read may well send the value. */
function requireUses(uses: readonly Node[] | undefined): readonly Node[] | "stop" {
  return uses?.length ? uses : "stop";
}

export function getVariableUses(id: Node, project: Project): readonly Node[] | "stop" {
  const binding = resolveBinding(id);
  if (!binding) return "stop";
  return isModuleLevel(binding) ? requireUses(findConstantReferences(binding.id, project)) : findReferences(binding);
}

function getResultUses(fn: FunctionNode, project: Project): readonly Node[] | "stop" {
  const call =
    isInvokedImmediately(fn) && !getFunctionName(fn) ? (getCallAsCallee(fn) ?? getCallAsArgument(fn)) : undefined;
  if (call) return /^(?:filter|find\w*|some|every|forEach)$/.test(getCalleeName(call)) ? [] : [call];
  return requireUses(findFunctionReferences(fn, project)?.map((reference) => getInvocation(reference) ?? reference));
}

export function joinUses(uses: (readonly Node[] | "stop")[]): readonly Node[] | "stop" {
  return uses.includes("stop") ? "stop" : (uses as Node[][]).flat();
}

/** The uses of whatever is assigned to `target`. */
function getTargetUses(target: Node, project: Project): readonly Node[] | "stop" {
  const node = unwrapExpression(target);
  if (node.type !== "MemberExpression") {
    return joinUses(getBoundIdentifiers(node).map((id) => getVariableUses(id, project)));
  }
  const owner = node.object.type === "ThisExpression" ? findAncestor(node, isClass) : undefined;
  if (owner) return requireUses(findFieldReferences(owner, getMemberName(node) ?? "").filter((use) => use !== node));
  const binding = resolveBinding(getRootObject(node));
  return binding?.kind === "parameter" || isCall(getRootObject(node)) ? "stop" : getTargetUses(node.object, project);
}

export function isObserverCall(call: CallNode): boolean {
  const initializer = getInitializer(resolveBinding(call.callee));
  const isStateSetter = isCall(initializer) && getCalleeName(initializer) === "useState";
  return isStateSetter || getMemberPath(call.callee).some((name) => matchesHeuristic("observer", name));
}

/** The uses of the parameter that `argument` is passed to. */
export function getParameterUses(call: CallNode, argument: Node, project: Project): readonly Node[] | "stop" {
  const receiver = getReceiver(call);
  const callees = getDefinitionAt(call, project) ? [] : resolveCallees(call, project);
  if (callees.length === 0 && receiver && INSERTING_METHODS.has(getCalleeName(call))) {
    return getTargetUses(receiver, project);
  }
  const [callee] = callees;
  if (!callee || callees.length > 1 || isConstructor(callee.node)) return "stop";
  const parameter = callee.node.params[getArgumentIndex(call, argument)] ?? null;
  return joinUses(getBoundIdentifiers(parameter).map((id) => getVariableUses(id, project)));
}

/** Where `node` goes by the syntax around it, whatever kind of value it is. */
export function getSuccessors(node: Node, project: Project): readonly Node[] | "stop" {
  const { parent } = node;
  switch (parent?.type) {
    case "ConditionalExpression":
      return parent.test === node ? [] : [parent];
    case "AwaitExpression":
    case "LogicalExpression":
    case "SpreadElement":
    case "ArrayExpression":
    case "ObjectExpression":
      return [parent];
    case "Property":
      return [parent.parent as Node];
    case "VariableDeclarator":
      return getTargetUses(parent.id, project);
    case "AssignmentExpression":
      return parent.right === node ? getTargetUses(parent.left, project) : [];
    case "ReturnStatement":
    case "ArrowFunctionExpression": {
      const fn = getEnclosingFunction(node);
      return fn ? getResultUses(fn, project) : [];
    }
    case "YieldExpression":
      return parent.delegate ? [parent] : "stop";
    case "PropertyDefinition":
    case "ExportDefaultDeclaration":
    case "ExportSpecifier":
      return "stop";
    default:
      return [];
  }
}

/** The first expressions that hold a sink's value: the calls of a function, the reads of a variable, or itself. */
export function getSinkUses(value: Node, project: Project): readonly Node[] | "stop" {
  if (isFunction(value) && !getPropertyName(value.parent)?.match(/^(?:tools|instructions|system)$/)) {
    return getResultUses(value, project);
  }
  return getDeclaredBinding(value) ? getVariableUses(value, project) : [value];
}
