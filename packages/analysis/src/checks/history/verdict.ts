import { isAgentLoop } from "../../call-graph/execution-phase.ts";
import { findCallers, findCallsByName } from "../../call-graph/callers.ts";
import { resolveAccessPath } from "../../ast/access-paths.ts";
import { isDeferredFunction } from "../../ast/callbacks.ts";
import { areEquivalent } from "../../ast/equivalence.ts";
import { getNumberValue, resolveObjectLiteral } from "../../ast/initializers.ts";
import {
  findAncestor,
  findProperty,
  getPropertyName,
  getCalleeName,
  getDeclaredName,
  getReturnExpressions,
  isCall,
  isClass,
  isFunction,
  someNode,
} from "../../ast/nodes.ts";
import type { CallNode, Node } from "../../ast/nodes.ts";
import { getPredicates, isRelational } from "../../ast/predicates.ts";
import { resolveBinding } from "../../ast/scope.ts";
import type { Binding } from "../../ast/scope.ts";
import { findLocalReferences, getParameterIndex, someInSlice } from "../../ast/slices.ts";
import { isHistoryHook } from "../../models/histories.ts";
import type { Project } from "../../project/project.ts";
import { getHistoryEvidence, hasHistoryName } from "../../sinks/histories.ts";
import { findHistoryUses } from "../../sinks/history-uses.ts";
import type { HistoryUse } from "../../sinks/history-uses.ts";
import { resolveFunction } from "../../call-graph/function-uses.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";
import { isQuantized } from "./boundaries.ts";
import { isVolatileCall } from "./volatile-content.ts";
import { findRequestsIn } from "../../models/requests.ts";
import type { Rewrite } from "./rewrite.ts";

const MAX_CALLER_DEPTH = 2;

/** Whether `node` lies in a function or class that is named for a summary, a classifier or the like. */
function isInSideRequest(node: Node): boolean {
  const owners = [
    findAncestor(node, (outer) => isFunction(outer) && !!getDeclaredName(outer)),
    findAncestor(node, isClass),
  ];
  return (
    owners.some(
      (owner) => (isFunction(owner) || isClass(owner)) && matchesHeuristic("side-request", getDeclaredName(owner)),
    ) ||
    (isCall(node) && matchesHeuristic("side-request", getCalleeName(node)))
  );
}

/** Whether `node` builds or loads a list with elements of its own. A getter may return the stored ones. */
function isNewList(node: Node): boolean {
  if (node.type === "ConditionalExpression") return [node.consequent, node.alternate].some(isNewList);
  if (node.type === "ArrayExpression") return !node.elements.some((element) => element?.type === "SpreadElement");
  return node.type === "AwaitExpression" || (isCall(node) && node.arguments.length > 0);
}

/** The uses of a list that is modified in place, as its owner sees them: a hook's host, a caller or an object. */
function findOwnerUses(list: Node, modifiesElement: boolean, path: Node[], project: Project): HistoryUse[] {
  const { root, steps } = resolveAccessPath(list);
  const binding = resolveBinding(root);
  const isShallowCopy =
    root.type === "ArrayExpression" ||
    steps.some(({ node }) => isCall(node) && /^(?:slice|filter)$/.test(getCalleeName(node)));
  const variable = steps.findLast(({ node }) => resolveBinding(node))?.node;
  const isShared = variable && resolveBinding(variable)?.scope.type === "Program";
  if (isShallowCopy && !modifiesElement && !isShared) return [];
  const stored: HistoryUse[] = [{ kind: "stored", node: list, path: [...path, list] }];
  if (binding?.kind !== "parameter" || !isFunction(binding.declaration)) {
    return !isShared && isNewList(root) ? [] : stored;
  }
  const fn = binding.declaration;
  if (isHistoryHook(fn)) return [{ kind: "sent", node: fn, path: [...path, fn] }];
  const key =
    steps.at(-1)?.keys.at(-1) ??
    (binding.id.parent?.type === "Property" ? getPropertyName(binding.id.parent) : undefined);
  const calls = path.length < MAX_CALLER_DEPTH ? (findCallers(fn, project) ?? []) : [];
  // A function that nothing calls by name, and that edits its argument's `messages`, is a plugin's hook.
  if (calls.length === 0) {
    return key === "messages" && path.length === 0 ? [{ kind: "escaped", node: fn, path: [fn] }] : stored;
  }
  return calls.flatMap((call) => {
    const passed = call.arguments[getParameterIndex(binding)];
    const options = key === undefined ? undefined : resolveObjectLiteral(passed);
    const argument = options && key ? findProperty(options, key)?.value : passed;
    if (!argument) return [];
    const findLaterUses = (variable: Node, field?: string): HistoryUse[] =>
      findHistoryUses(
        findLocalReferences(variable).filter(({ start }) => start > call.end),
        project,
        field,
      );
    const later = [...findLaterUses(argument), ...(options && passed ? findLaterUses(passed, key) : [])];
    return [...findOwnerUses(argument, modifiesElement, [...path, call], project), ...later];
  });
}

/** Whether a test on the way to a store compares against something other than the size that is kept. */
function isOccasional({ node, limit }: Rewrite, { path }: HistoryUse): boolean {
  const isKeptSize = (operand: Node): boolean =>
    !!limit && someInSlice(limit, (inner) => areEquivalent(inner, operand));
  return [node, ...path]
    .flatMap((step) => getPredicates(step))
    .some(({ test }) => {
      if (!isRelational(test)) return test.type !== "BinaryExpression" && test.type !== "MemberExpression";
      return getNumberValue(test.right) !== 0 && !isKeptSize(test.right) && !isKeptSize(test.left);
    });
}

/** Whether `node` runs only after some time has passed, as pruning does that waits for the cache to expire. */
function isGuardedByClock(node: Node, project: Project): boolean {
  return getPredicates(node).some(
    ({ test }) => isRelational(test) && someInSlice(test, (inner) => isVolatileCall(inner, project)),
  );
}

/** Whether a store runs on every turn: in an agent loop, or in or just below a function that appends to a list. */
function isStoredPerTurn({ node }: HistoryUse): boolean {
  const runsPerTurn = (site: Node): boolean => {
    const fn = findAncestor(site, isDeferredFunction);
    return (
      !!findAncestor(site, isAgentLoop) ||
      (!!fn && someNode(fn, (inner) => isCall(inner) && getCalleeName(inner) === "push"))
    );
  };
  const owner = findAncestor(node, isDeferredFunction);
  const calls = owner ? findCallsByName(owner).filter((call) => getPredicates(call).length === 0) : [];
  return [node, ...calls].some(runsPerTurn);
}

/** Whether an argument behind the history is rounded to a multiple, here or in the function that computes it. */
export function passesBatchedLimit(call: CallNode, project: Project): boolean {
  const callsQuantizer = (node: Node): boolean => {
    const callee = isCall(node) ? resolveFunction(node.callee, project) : undefined;
    return !!callee && getReturnExpressions(callee).some(isQuantized);
  };
  const isBarrier = ({ name }: Binding): boolean => matchesHeuristic("history", name);
  return call.arguments
    .slice(1)
    .some((argument) => isQuantized(argument) || someInSlice(argument, callsQuantizer, { isBarrier }));
}

/** The use through which a rewrite reaches a model on most turns. Undefined if its list is no history, or it is refuted. */
export function findAffectedUse(rewrite: Rewrite, project: Project): HistoryUse | undefined {
  const { fault, node, list, results, modifiedList, modifiesElement = false } = rewrite;
  const evidence = list ? getHistoryEvidence(list, project) : "name";
  if (isInSideRequest(node)) return undefined;
  // With no other evidence, only its position in a request nearby shows a history.
  if (!evidence && findRequestsIn(findAncestor(node, isDeferredFunction) ?? node).length === 0) return undefined;
  const uses = [
    ...findHistoryUses(results, project),
    ...(modifiedList ? findOwnerUses(modifiedList, modifiesElement, [], project) : []),
  ];
  const stores = uses.filter(({ kind }) => kind === "stored");
  // A stored window slides all the same, unless it is cut in batches. Any other stored edit is made once.
  const slides = fault === "window" && stores.some((store) => isStoredPerTurn(store) && !isOccasional(rewrite, store));
  const isStoredOnce = stores.length > 0 && !slides;
  const reachable = uses.filter(
    ({ path }) =>
      (evidence ?? path.length === 1) &&
      !path.some(isInSideRequest) &&
      !path.some((step) => isGuardedByClock(step, project)) &&
      !(isCall(path[0]) && path.length > 1 && passesBatchedLimit(path[0], project)),
  );
  const sent = reachable.find(({ kind }) => kind === "sent");
  if (isStoredOnce) return fault === "volatile" ? sent : undefined;
  if (sent) return sent;
  // A list's tail is taken for many purposes, so a window needs both a declared type and a name.
  const isEvident =
    fault === "window"
      ? evidence === "type" && !!list && hasHistoryName(list)
      : evidence === "type" || evidence === "content" || fault === "volatile";
  return isEvident ? reachable.find(({ kind }) => kind === "escaped") : undefined;
}
