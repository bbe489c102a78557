import { isDeferredFunction } from "../ast/callbacks.ts";
import { getExpressionName } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getMutationAt, getMutations, isInsertion } from "../ast/mutations.ts";
import type { Mutation } from "../ast/mutations.ts";
import {
  contains,
  findAncestor,
  getCallAsReceiver,
  getCalleeName,
  getDeclaredName,
  getEnclosingFunction,
  isClass,
  isFunction,
  skipParentWrappers,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getEnclosingConditions } from "../ast/path-conditions.ts";
import { findReferences, getInitializer, isModuleLevel, resolveBinding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { followsRemoval } from "../call-graph/completion-order.ts";
import { getExecutionPhase, mayRunPerTurn } from "../call-graph/execution-phase.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { evaluate } from "../interpreter/expressions.ts";
import { EvaluationContext, LIMITS, runsAtStartup } from "../interpreter/frame.ts";
import type { Frame } from "../interpreter/frame.ts";
import { containsTools, isTool } from "../interpreter/tools.ts";
import { flattenUnion, isNullish } from "../interpreter/values.ts";
import type { Collection, Value } from "../interpreter/values.ts";
import { getDefinitionAt } from "../models/definition-index.ts";
import { isHandler } from "../models/definitions.ts";
import { isEntryPoint } from "../models/entry-points.ts";
import { findRequestsIn } from "../models/requests.ts";
import { isSdkPackage } from "../models/sdk-models.ts";
import { findWrites } from "../models/writes.ts";
import type { Project } from "../project/project.ts";
import { resolveReplacedObject } from "./replaced-objects.ts";
import type { CheckResult, Violation } from "./violation.ts";

const LOOKUP_METHODS = new Set(["find", "findIndex", "indexOf", "includes", "some", "has", "get"]);

/** The member expressions from the object that `mutation` changes back to its variable. */
function getHolders(mutation: Mutation): Node[] {
  const depth =
    mutation.kind === "method" || mutation.kind === "merge" ? mutation.path.length : mutation.path.length - 1;
  const holders = [mutation.reference];
  for (let current = mutation.reference; holders.length <= depth && current.parent; current = current.parent) {
    if (current.parent.type === "MemberExpression") holders.unshift(current.parent);
  }
  return holders;
}

function isShared(value: Value): value is Collection {
  return (
    value.kind === "collection" && (runsAtStartup(value.frame) || isClass(value.frame.owner) || isMemoized(value.node))
  );
}

/** `cached ??= […]`, for a variable of the module. */
function isMemoized(node: Node): boolean {
  const holder = skipParentWrappers(node).parent;
  const variable = holder?.type === "AssignmentExpression" ? resolveBinding(holder.left) : undefined;
  return variable !== undefined && isModuleLevel(variable);
}

/** `agent.tools`, for an SDK's agent that a module holds. */
function isToolsOfSharedAgent(value: Value, { reference }: Mutation): boolean {
  const variable = resolveBinding(reference);
  const isAgentField =
    value.kind === "external" && value.path.slice(-3).join() === "Agent,(),tools" && isSdkPackage(value.module ?? "");
  return isAgentField && variable !== undefined && isModuleLevel(variable);
}

function isPartOfDefinition({ node, tool }: Collection, { project }: EvaluationContext): boolean {
  const holder = findAncestor(
    node,
    (ancestor) => isFunction(ancestor) || getDefinitionAt(ancestor, project) !== undefined,
  );
  return tool !== undefined || (holder !== undefined && !isFunction(holder));
}

function isObjectSchema(value: Value): boolean {
  return (
    value.kind === "collection" && ["type", "properties"].every((name) => value.entries.some(({ key }) => key === name))
  );
}

/** Whether `node` is a member of a shallow copy, at any depth, and so is shared with the original. */
function isInsideShallowCopy(node: Node): boolean {
  let value = resolveInitializer(node);
  if (value.type !== "MemberExpression") return false;
  while (value.type === "MemberExpression") value = resolveInitializer(value.object);
  return value.type === "ObjectExpression" && value.properties[0]?.type === "SpreadElement";
}

/** Whether `node`, or the name or signature of its function, has the name of a tool or a tool list. */
function mentionsTools(node: Node): boolean {
  const fn = findAncestor(node, isDeferredFunction);
  const isToolName = (name: string | undefined): boolean =>
    matchesHeuristic("tool", name) || matchesHeuristic("tool-list", name);
  const hasToolName = (root: Node): boolean =>
    someNode(root, (inner) => inner.type === "Identifier" && isToolName(inner.name));
  const signature = fn ? [...fn.params, ...(fn.returnType ? [fn.returnType] : [])] : [];
  // What a converter takes is named before its target, as in `adaptToolSchemaForGemini`.
  const subject = (fn && getDeclaredName(fn))?.split(/(?:For|To)(?=[A-Z])/)[0];
  return isToolName(subject) || [...signature, node].some(hasToolName);
}

/** Whether the function around a mutation only edits a module-level list, and neither passes it on nor sends it. */
function isRegistryFunction({ node, reference }: Mutation): boolean {
  const [fn, binding] = [findAncestor(node, isDeferredFunction), resolveBinding(reference)];
  if (!fn || !binding || !isModuleLevel(binding) || isEntryPoint(fn) || isHandler(fn)) return false;
  const usesList = (use: Node): boolean => {
    if (!contains(fn, use)) return false;
    const call = getCallAsReceiver(use);
    const kind = getMutationAt(use)?.kind;
    if (kind) return kind === "pass";
    return call ? !LOOKUP_METHODS.has(getCalleeName(call)) : use.parent?.type !== "MemberExpression";
  };
  return !findReferences(binding).some(usesList) && findRequestsIn(fn).length === 0;
}

function classifySharedTarget(mutation: Mutation, frame: Frame): "definition" | "list" | undefined {
  const [target, ...outer] = getHolders(mutation) as [Node, ...Node[]];
  const replaced = resolveReplacedObject(target, frame);
  if (replaced && !flattenUnion(replaced).some(isShared)) return undefined;
  const objects = flattenUnion(evaluate(target, frame));
  const shared = objects.filter(isShared);
  if (shared.length === 0) {
    if (objects.some((object) => isToolsOfSharedAgent(object, mutation))) return "list";
    // The copy shows that the original is shared, although its origin is unknown.
    const isUntraced = objects.length > 0 && objects.every(({ kind }) => kind === "external");
    return isUntraced && mentionsTools(mutation.node) && isInsideShallowCopy(target) ? "definition" : undefined;
  }
  if (shared.some((object) => isPartOfDefinition(object, frame.context))) return "definition";
  const holders = outer.map((holder) => evaluate(holder, frame));
  if (holders.some((holder) => isTool(holder, frame) || (isObjectSchema(holder) && mentionsTools(mutation.node)))) {
    return "definition";
  }
  // `no-changing-tool-set` reports a registry that changes during a conversation.
  return !isRegistryFunction(mutation) &&
    mutation.reference.type !== "ThisExpression" &&
    shared.some((list) => containsTools(list, frame))
    ? "list"
    : undefined;
}

/** Whether `mutation` changes only the top level of an array or object literal of its own function. */
function changesOwnLiteral(mutation: Mutation): boolean {
  const binding = resolveBinding(mutation.reference);
  const init = binding?.kind === "const" ? getInitializer(binding) : undefined;
  if (!init || getHolders(mutation).length > 1 || !/^(Array|Object)Expression$/.test(unwrapExpression(init).type)) {
    return false;
  }
  return findAncestor(init, isDeferredFunction) === findAncestor(mutation.node, isDeferredFunction);
}

/** Whether `mutation` is part of removing an entry and adding it again, which the order checks report. */
function movesEntry(mutation: Mutation, context: EvaluationContext): boolean {
  const binding = resolveBinding(mutation.reference);
  if (!binding || !isModuleLevel(binding) || binding.kind === "import") return false;
  const fn = findAncestor(mutation.node, isDeferredFunction);
  const mutations = getMutations(findReferences(binding)).filter(
    ({ node }) => findAncestor(node, isDeferredFunction) === fn,
  );
  return mutations.some((other) => isInsertion(other) && followsRemoval(other, mutations, context.project));
}

/** Whether `mutation` changes a new array or object, such as the result of `map`, for any arguments. */
function changesNewObject(mutation: Mutation, frameWithoutCallers: Frame): boolean {
  const [target] = getHolders(mutation) as [Node];
  const isNew = (value: Value): boolean =>
    value.kind === "collection" && /^(Array|Object|Call|New)Expression$/.test(value.node.type) && !isShared(value);
  return flattenUnion(evaluate(target, frameWithoutCallers)).every((value) => isNullish(value) || isNew(value));
}

function checkMutation(mutation: Mutation, context: EvaluationContext): Violation[] {
  const { node } = mutation;
  const frame = context.getFrameAt(node);
  if (!findAncestor(node, isDeferredFunction) || changesOwnLiteral(mutation)) return [];
  if (!mayRunPerTurn(getExecutionPhase(node, context.project, 0))) return [];
  // The search for callers is expensive, so it is limited to code that mentions tools or schemas.
  const frameWithoutCallers = context.withScope("no-callers").getFrameAt(node);
  const needsCallers = mentionsTools(node) || matchesHeuristic("schema", getExpressionName(mutation.reference));
  const target = classifySharedTarget(
    mutation,
    needsCallers && !changesNewObject(mutation, frameWithoutCallers) ? frame : frameWithoutCallers,
  );
  if (!target || (target === "list" && movesEntry(mutation, context))) return [];
  // The enclosing condition is part of the same violation.
  const group =
    target === "list" ? getEnclosingConditions(node, getEnclosingFunction(node) ?? node)[0]?.test : undefined;
  return mayRunPerTurn(getExecutionPhase(node, context.project))
    ? [{ kind: "mutation", target, causeNode: node, group, sinkNode: node }]
    : [];
}

export function checkMutations(file: SourceFile, project: Project): CheckResult {
  const result: CheckResult = { violations: [], limits: [] };
  const context = new EvaluationContext(project);
  for (const mutation of findWrites(file)) {
    const wasExhausted = context.exhausted;
    context.resetBudget(LIMITS.stepsPerMutation);
    result.violations.push(...checkMutation(mutation, context));
    if (context.exhausted && !wasExhausted) {
      result.limits.push({ node: mutation.node, reason: "the object that this writes to was not traced to its end" });
    }
  }
  return result;
}
