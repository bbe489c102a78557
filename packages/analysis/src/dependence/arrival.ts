import { getIteratedList, isDeferredFunction } from "../ast/callbacks.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { INSERTING_METHODS, isInsertion, readsOwnTarget } from "../ast/mutations.ts";
import {
  contains,
  findAncestor,
  findProperty,
  getCalleeName,
  getMemberName,
  getMemberPath,
  getReceiver,
  getRootObject,
  isCall,
  isFunction,
  isLoop,
  someNode,
  unwrapExpression,
  walk,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";
import { getPathConditions } from "../ast/path-conditions.ts";
import { getIteratedSource } from "../ast/patterns.ts";
import { getInitializer, resolveBinding } from "../ast/scope.ts";
import { encloses, getSourceFile } from "../ast/source-file.ts";
import { getInvocation } from "../call-graph/aliases.ts";
import { findFunctionReferences } from "../call-graph/callers.ts";
import { findConcurrentSpawnSite, followsRemoval, replacesAtEnd } from "../call-graph/completion-order.ts";
import { MAX_CALLER_DEPTH, TOO_MANY_CALLERS } from "../call-graph/limits.ts";
import { readConditions } from "./conditions.ts";
import { addFlowStep, addSite, createDependence, createLimit, INDEPENDENT, toValue } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { computeDependence } from "./expressions.ts";
import { readEntry } from "./literals.ts";
import { getWriteOwner } from "./locations.ts";
import type { Location } from "./locations.ts";
import { withAspect } from "./query.ts";
import type { Write } from "./writes.ts";

/** A loop, or a callback that runs for each element of a list. */
export function isRepetition(node: Node): boolean {
  return isLoop(node) || (isFunction(node) && getIteratedList(node) !== undefined);
}

/** The list that a loop or an iteration callback goes over. */
export function getRepeatedList(node: Node): Node | undefined {
  if (node.type === "ForOfStatement" || node.type === "ForInStatement") return node.right;
  if (isFunction(node)) return getIteratedList(node);
  if (node.type === "ForStatement") {
    const bound = node.test?.type === "BinaryExpression" ? unwrapExpression(node.test.right) : undefined;
    return bound?.type === "MemberExpression" && getMemberName(bound) === "length" ? bound.object : undefined;
  }
  let handle: Node | undefined;
  // `while ((entry = directory.readSync()))`
  if (node.type === "WhileStatement") {
    walk(
      node.test,
      (inner) => void (isCall(inner) && /^read(?:Sync)?$/.test(getCalleeName(inner)) && (handle = getReceiver(inner))),
    );
  }
  return handle;
}

/** The entries of the lists that the loops around `node` go over, up to `root`. A loop around `read` too is left out. */
export function readEnclosingLoops(node: Node, root: Node, query: Query, read?: Node): Dependence[] {
  const dependences: Dependence[][] = [];
  for (let outer = node.parent; outer && outer !== root; outer = outer.parent) {
    const list = getRepeatedList(outer);
    if (!list || contains(list, node) || (read && encloses(outer, read))) continue;
    const entries = computeDependence(list, withAspect(query, "entries"));
    dependences.push(query.aspect === "value" ? toValue(entries) : entries);
  }
  return dependences.flat();
}

/** Whether a write puts its value at an index or key that was there before, so that its time does not affect order. */
function keepsPosition({ mutation }: Write, { initializer }: Location): boolean {
  const value = initializer && unwrapExpression(initializer);
  if (mutation.kind === "assign" && mutation.path.length > 0) {
    const key = mutation.path.at(-1);
    const isArray = value?.type === "ArrayExpression" || (isCall(value) && getMemberPath(value.callee)[0] === "Array");
    if (isArray || (value?.type === "ObjectExpression" && typeof key === "string" && findProperty(value, key))) {
      return true;
    }
  }
  // Keys that were reserved from a list.
  return (
    isCall(value) &&
    /^(?:Map|fromEntries)$/.test(getCalleeName(value)) &&
    isCall(value.arguments[0]) &&
    mutation.kind !== "merge"
  );
}

/** How the loops and concurrent tasks around a write decide which entries it adds, and in which order. */
export function readRepetition(write: Write, root: Node, location: Location, query: Query, read?: Node): Dependence[] {
  const { mutation, position, path } = write;
  const isAssignment = mutation.kind === "assign" && path.length <= query.path.length;
  const accumulates = isAssignment
    ? mutation.operator !== "=" || readsOwnTarget(mutation)
    : path.length >= query.path.length;
  if (query.aspect === "value") return readEnclosingLoops(position, root, query, read);
  const isRemoval =
    mutation.kind === "delete" || (mutation.kind === "method" && !INSERTING_METHODS.has(mutation.method));
  if (!accumulates || keepsPosition(write, location)) return INDEPENDENT;
  const loops = readEnclosingLoops(position, root, query, read);
  if (isRemoval) {
    return query.aspect === "entries" ? addSite(toValue(loops), { kind: "filter", node: mutation.node }) : INDEPENDENT;
  }
  const { project } = query;
  const spawnSite = findConcurrentSpawnSite(position, location.scope, project);
  if (spawnSite) {
    // The order in which the tasks are written is lost.
    const unwritten = loops.filter(({ source }) => source.kind !== "entry" && source.kind !== "parameter");
    return [...unwritten, ...createDependence({ kind: "completion", node: mutation.node, group: spawnSite })];
  }
  const mutations = location.writes.map((other) => other.mutation);
  const isMoved =
    getWriteOwner(position, location.scope) &&
    (replacesAtEnd(mutation) || (isInsertion(mutation) && followsRemoval(mutation, mutations, project)));
  const group = location.writes[0]?.position;
  return isMoved ? [...loops, ...createDependence({ kind: "readded", node: mutation.node, group })] : loops;
}

/** Whether an inserted element is one that its function was given, or that a loop is at. */
export function isForwardedEntry(element: Node): boolean {
  return someNode(
    resolveInitializer(element),
    (node) => {
      const binding = resolveBinding(node);
      const isOuter = binding !== undefined && (binding.id === node || !contains(element, binding.id));
      return isOuter && (binding.kind === "parameter" || getIteratedSource(binding) !== undefined);
    },
    (node) => !isFunction(node),
  );
}

/** Whether `call` is made on a location that its own function made, so that the conditions around it count. */
function isBuildingCall(call: CallNode, scope: Node): boolean {
  const fn = findAncestor(call, isDeferredFunction);
  const receiver = getReceiver(call);
  if (!fn || !receiver) return fn !== undefined && encloses(fn, scope);
  const binding = resolveBinding(getRootObject(receiver));
  const initializer = getInitializer(binding);
  return (
    binding !== undefined &&
    initializer !== undefined &&
    contains(fn, binding.id) &&
    someNode(initializer, ({ type }) => type === "NewExpression")
  );
}

function readCallers(
  fn: FunctionNode,
  scope: Node,
  evidence: Dependence[],
  query: Query,
  remainingDepth: number,
): Dependence[] {
  const references = findFunctionReferences(fn, query.project);
  if (!references) return createLimit(fn, TOO_MANY_CALLERS);
  return references.flatMap((reference) => {
    const list = getIteratedList(reference);
    if (list) return computeDependence(list, withAspect(query, "entries"));
    const call = getInvocation(reference);
    if (!call || encloses(fn, call)) return INDEPENDENT;
    const caller = findAncestor(call, isDeferredFunction);
    const root = caller ?? getSourceFile(call).program;
    const conditions = isBuildingCall(call, scope)
      ? readConditions(getPathConditions(call, root), [INDEPENDENT, evidence], query)
      : [];
    const loops = readEnclosingLoops(call, root, query);
    const argument = call.arguments.at(-1);
    if (loops.length > 0 || !argument || findConcurrentSpawnSite(call, scope, query.project)) {
      return addFlowStep([...loops, ...conditions], call);
    }
    const isParameter = resolveBinding(unwrapExpression(argument))?.declaration === caller;
    const entries =
      isParameter && caller && remainingDepth > 0
        ? readCallers(caller, scope, evidence, query, remainingDepth - 1)
        : readEntry(argument, withAspect(query, "entries"));
    return [...entries, ...addFlowStep(conditions, call)];
  });
}

/** What the callers of a registering function do to a collection: the loops and conditions around their calls. */
export function readCallSites(write: Write, { scope }: Location, evidence: Dependence[], query: Query): Dependence[] {
  const fn = getWriteOwner(write.position, scope);
  const changesQueriedList = write.path.length >= query.path.length && query.aspect !== "value";
  if (
    !fn ||
    fn.params.length === 0 ||
    !changesQueriedList ||
    (!isInsertion(write.mutation) && write.mutation.kind !== "assign")
  ) {
    return INDEPENDENT;
  }
  return readCallers(fn, scope, evidence, query, MAX_CALLER_DEPTH - 1);
}
