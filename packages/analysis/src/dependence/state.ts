import { ELEMENT } from "../ast/access-paths.ts";
import { isInLocalHelper } from "../ast/callbacks.ts";
import {
  getExpressionName,
  isEmptyCollection,
  isSameExpression,
  skipAwait,
  startsWithExpression,
} from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { isInsertion, readsOwnTarget } from "../ast/mutations.ts";
import type { Mutation } from "../ast/mutations.ts";
import { getCalleeName, getReceiver, isCall, isFunction, isNullishLiteral, someNode } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getPathConditions } from "../ast/path-conditions.ts";
import type { PathCondition } from "../ast/path-conditions.ts";
import { replacesAtEnd } from "../call-graph/completion-order.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { getPresenceSubjects } from "./conditions.ts";
import { createDependence, createSource, INDEPENDENT, toValue } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { addNameHint } from "./hints.ts";
import { getWriteOwner } from "./locations.ts";
import type { Location } from "./locations.ts";
import { hasCallStep, withAspect } from "./query.ts";
import type { Write } from "./writes.ts";

function getWrittenTarget(mutation: Mutation): Node {
  const { node, reference } = mutation;
  return node.type === "AssignmentExpression" && typeof mutation.path.at(-1) === "string" ? node.left : reference;
}

/** Whether a write fills in what its own condition found missing, as `if (!cached) cached = …` does. */
export function isLazyInitialization({ mutation }: Write, conditions: PathCondition[]): boolean {
  if (mutation.kind === "assign" && /^(?:\?\?|\|\|)=$/.test(mutation.operator)) return true;
  if (matchesHeuristic("cache", getExpressionName(mutation.reference))) return true;
  const isFlagOrSet =
    mutation.kind === "assign"
      ? mutation.value.type === "Literal"
      : mutation.kind !== "method" || mutation.method === "add" || !isInsertion(mutation);
  if (isFlagOrSet) return false;
  const target = getWrittenTarget(mutation);
  const readsTarget = (subject: Node): boolean => {
    const value = isSameExpression(subject, target) ? subject : resolveInitializer(subject);
    const receiver = isCall(value) && /^(?:get|has|includes)$/.test(getCalleeName(value)) ? getReceiver(value) : value;
    return receiver !== undefined && startsWithExpression(receiver, target);
  };
  return conditions.some(({ test }) => {
    const operand = test.type === "UnaryExpression" ? test.argument : test;
    return (getPresenceSubjects(operand) ?? [operand]).some(readsTarget);
  });
}

/** Whether an assignment stores a new state, rather than the result of a computation that counts by itself. */
function assignsState(mutation: Mutation & { kind: "assign" }, { initializer }: Location): boolean {
  if (mutation.operator !== "=" || typeof mutation.path.at(-1) === "object") return true;
  const value = skipAwait(resolveInitializer(mutation.value));
  if (isNullishLiteral(value) || isEmptyCollection(value) || mutation.path.at(-1) === "length") return false;
  const isFlag = initializer?.type === "Literal" && typeof initializer.value === "boolean";
  const isComputed = someNode(
    value,
    (node) => isCall(node) || node.type === "AwaitExpression",
    (node) => !isFunction(node),
  );
  return isFlag || !isComputed || readsOwnTarget(mutation);
}

/** The dependence on `write` itself, if running it changes a value that was already in use. */
export function readStateChange(write: Write, location: Location, query: Query): Dependence[] {
  const { mutation, position, path } = write;
  const owner = getWriteOwner(position, location.scope);
  const name = path.findLast((key) => key !== ELEMENT) ?? location.name;
  if (!owner || hasCallStep(query.path) || isInLocalHelper(position, location.scope)) return INDEPENDENT;
  if (matchesHeuristic("cache", name)) return INDEPENDENT;
  if (mutation.kind === "assign" && !assignsState(mutation, location)) return INDEPENDENT;
  if (isLazyInitialization(write, getPathConditions(position, owner, true))) return INDEPENDENT;
  const isRemoval = mutation.kind === "delete" || (mutation.kind === "method" && !isInsertion(mutation));
  // A registry that can drop an entry says nothing about whether it does so during a conversation.
  if (query.aspect !== "value" && (isRemoval || replacesAtEnd(mutation))) return INDEPENDENT;
  // An entry that is stored under a key is not changed by the others.
  const isKeyed = mutation.kind === "method" ? mutation.method === "set" : path.at(-1) === ELEMENT;
  if (query.aspect !== "value" && isKeyed && query.path.length >= path.length + Number(mutation.kind === "method")) {
    return INDEPENDENT;
  }
  // An object that is replaced by a newer version keeps most of its fields.
  if (query.aspect === "value" && mutation.kind === "assign" && query.path.length > path.length) {
    return toValue(createSource("unknown", mutation.node));
  }
  const state = createDependence({ kind: "state", node: mutation.node, mutation });
  return addNameHint(query.aspect === "value" ? toValue(state) : state, name, withAspect(query, "value"));
}
