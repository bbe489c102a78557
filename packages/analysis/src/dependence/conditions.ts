import { getExpressionName, getNumberValue, isSameExpression, startsWithExpression } from "../ast/expressions.ts";
import {
  getCalleeName,
  getMemberName,
  getMemberPath,
  isCall,
  isFunction,
  isNullishLiteral,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node, NodeOfType } from "../ast/nodes.ts";
import type { PathCondition } from "../ast/path-conditions.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { memoize } from "../memoize.ts";
import { SCHEMA_KEYS } from "../models/sdk-models.ts";
import { addSite, getNodeId, INDEPENDENT, isOrderSource, isStructure } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { computeDependence, readValues } from "./expressions.ts";
import { withAspect } from "./query.ts";
import { isWorded } from "./text.ts";

/** Whether a test asks what kind of value it was given, as code that normalizes its input does. */
const checksShape = memoize((test: Node): boolean =>
  someNode(
    test,
    (node) => {
      if (isCall(node)) return /^(?:isArray|hasOwn|hasOwnProperty)$/.test(getCalleeName(node));
      if (node.type === "MemberExpression") {
        return SCHEMA_KEYS.includes(getMemberName(node) ?? "") && node.parent?.type !== "MemberExpression";
      }
      return "operator" in node && /^(?:typeof|instanceof|in)$/.test(node.operator);
    },
    (node) => !isFunction(node),
  ),
);

/** Whether a test decides between a stored result and computing it again. */
const checksCache = memoize((test: Node): boolean =>
  someNode(test, (node) => node.type === "Identifier" && matchesHeuristic("cache", node.name)),
);

/** The expressions whose presence a test checks, or undefined if it asks anything else. */
export function getPresenceSubjects(test: Node): Node[] | undefined {
  const node = unwrapExpression(test);
  switch (node.type) {
    case "UnaryExpression":
      return getPresenceSubjects(node.argument);
    case "LogicalExpression": {
      const left = getPresenceSubjects(node.left);
      const right = node.operator === "??" ? [] : getPresenceSubjects(node.right);
      return left && right && [...left, ...right];
    }
    case "BinaryExpression":
      return isNullishLiteral(node.right) || getNumberValue(node.right) === 0
        ? getPresenceSubjects(node.left)
        : undefined;
    case "CallExpression": {
      const isView = /^(?:Object\.(?:keys|values)|Boolean)$/.test(getMemberPath(node.callee).join("."));
      return isView && node.arguments[0] ? getPresenceSubjects(node.arguments[0]) : undefined;
    }
    case "MemberExpression":
      return /^(?:length|size)$/.test(getMemberName(node) ?? "") ? getPresenceSubjects(node.object) : [node];
    default:
      return node.type === "Identifier" ? [node] : undefined;
  }
}

/** What a branch gives: the value that it is, returns or assigns, or that of the one field which it adds. */
function getOutcome(branch: Node): Node {
  const node = unwrapExpression(branch);
  const [only, ...others] =
    node.type === "BlockStatement" ? node.body : node.type === "ObjectExpression" ? node.properties : [];
  if (only && others.length === 0) return getOutcome(only);
  if (node.type === "ExpressionStatement") return getOutcome(node.expression);
  if (node.type === "ReturnStatement") return node.argument ?? node;
  if (node.type === "Property") return node.value;
  return node.type === "AssignmentExpression" && node.operator === "=" ? node.right : node;
}

/** `if (given) text = given` is `??` spelled out: it varies with nothing but the value, which counts by itself. */
function isFallback({ test, branchNode }: PathCondition): boolean {
  const branch =
    branchNode.type === "LogicalExpression" ? branchNode.right : "consequent" in branchNode && branchNode.consequent;
  const subjects = getPresenceSubjects(test);
  if (!branch || Array.isArray(branch) || !subjects) return false;
  const outcome = getOutcome(branch);
  return subjects.every((subject) => startsWithExpression(outcome, subject));
}

/** `if (tools?.length) body.tools = tools` only passes on the list that it was given. */
function checksForEntries({ test }: PathCondition, query: Query, outcomes: Dependence[]): boolean {
  const sources = new Set(outcomes.map(({ source }) => source.node));
  const isOutcome = (subject: Node): boolean =>
    matchesHeuristic("tool-list", getExpressionName(subject)) ||
    matchesHeuristic("tool", getExpressionName(subject)) ||
    computeDependence(subject, { ...withAspect(query, "entries"), remainingDepth: 1 }).some(
      (dependence) => (isStructure(dependence) || isOrderSource(dependence)) && sources.has(dependence.source.node),
    );
  return getPresenceSubjects(test)?.some(isOutcome) ?? false;
}

/** A text that is equal for two lists that have the same entries, whatever form they are in. */
export function getEntriesSignature(dependences: Dependence[]): string {
  const ids = dependences.flatMap(({ source, site }) =>
    source.kind === "marker" || site || source.kind === "state" ? [] : getNodeId(source.node),
  );
  return [...new Set(ids)].sort().join();
}

/** The control dependences of a value that `conditions` choose among `outcomes`. */
export function readConditions(conditions: PathCondition[], outcomes: Dependence[][], query: Query): Dependence[] {
  if (conditions.length === 0) return INDEPENDENT;
  const { aspect } = query;
  if (aspect === "entries" && new Set(outcomes.map(getEntriesSignature)).size < 2) return INDEPENDENT;
  const all = outcomes.flat();
  if (aspect === "content" && all.length === 0) return INDEPENDENT;
  return conditions.flatMap((condition) => {
    const { test, branchNode } = condition;
    if (checksShape(test) || checksCache(test) || isFallback(condition)) return INDEPENDENT;
    if (aspect === "entries" && checksForEntries(condition, query, all)) return INDEPENDENT;
    const dependences = readValues([test], query);
    if (aspect === "value") return dependences;
    return addSite(dependences, {
      kind: "condition",
      node: test,
      branchNode,
      isTentative: aspect === "content" && !isWorded(all),
    });
  });
}

/** A `?:`, `&&`, `||` or `??`, whose arms `readArm` reads. */
export function readBranches(
  node: NodeOfType<"LogicalExpression" | "ConditionalExpression">,
  query: Query,
  readArm: (arm: Node) => Dependence[],
): Dependence[] {
  if (
    node.type === "LogicalExpression" &&
    (node.operator !== "&&" || (query.aspect === "value" && query.path.length === 0))
  ) {
    // A fallback is no branch: whatever the result varies with, its left side already does.
    return [...readArm(node.left), ...readArm(node.right)];
  }
  const isTernary = node.type === "ConditionalExpression";
  if (isTernary && isSameExpression(node.consequent, node.alternate)) return readArm(node.consequent);
  const outcomes = isTernary ? [readArm(node.consequent), readArm(node.alternate)] : [readArm(node.right), INDEPENDENT];
  const condition = { test: isTernary ? node.test : node.left, branchNode: node };
  return [...outcomes.flat(), ...readConditions([condition], outcomes, query)];
}
