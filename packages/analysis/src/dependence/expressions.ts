import { ELEMENT } from "../ast/access-paths.ts";
import { getConcatenatedOperands, getExpressionName } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getCalleeName, getMemberName, getStringValue, isCall, isClass, unwrapExpression } from "../ast/nodes.ts";
import type { Identifier, MemberNode, Node, ObjectNode } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { resolveTargets } from "../call-graph/targets.ts";
import type { Target } from "../call-graph/targets.ts";
import { getClockResolution } from "../models/clocks.ts";
import type { ClockResolution } from "../models/clocks.ts";
import { isPromptTsxFile } from "../models/hosts/vscode.ts";
import { isModelReference } from "../models/model-references.ts";
import type { Project } from "../project/project.ts";
import { readCall } from "./calls.ts";
import { readBranches } from "./conditions.ts";
import { addFlowStep, addSite, createSource, INDEPENDENT, toValue } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { readExternal } from "./externals.ts";
import { readField } from "./fields.ts";
import { readFunction } from "./functions.ts";
import { addNameHint, getNameHint } from "./hints.ts";
import { isEmptySelection, readElements, readObjectLiteral } from "./literals.ts";
import { memoizeDependences, withAspect, withPath } from "./query.ts";
import { concatenate, createText, readPromptElement, readTemplate } from "./text.ts";
import { readVariable } from "./variables.ts";

/** What the part of `node` that `query` names depends on. Parameters of the functions around `node` stay symbolic. */
export function computeDependence(node: Node, query: Query): Dependence[] {
  const inner = unwrapExpression(node);
  switch (inner.type) {
    case "Literal":
      return inner.value === null ? INDEPENDENT : createText(inner, String(inner.value), query);
    case "Identifier":
    case "MemberExpression":
      return isModelReference(inner) ? readModelReference(inner, query) : readReference(inner, query);
    case "ThisExpression":
    case "Super":
    case "ClassExpression":
    case "ClassDeclaration":
      return readTargets(resolveTargets(inner, query.project), inner, query) ?? createSource("unknown", inner);
    case "ArrowFunctionExpression":
    case "FunctionExpression":
    case "FunctionDeclaration":
      return readFunction(inner, query);
    case "ObjectExpression":
      return readObjectLiteral(inner, query);
    case "ArrayExpression":
      return isEmptySelection(inner, query) ? createSource("subset", inner) : readElements(inner.elements, query);
    case "CallExpression":
    case "NewExpression":
    case "ImportExpression":
      return memoizeDependences(inner, "call", query, () => readCall(inner, query));
    case "TemplateLiteral":
    case "TaggedTemplateExpression":
      return readTemplate(inner, query);
    case "BinaryExpression":
      if (inner.operator === "+") return concatenate(getConcatenatedOperands(inner), query);
      return inner.operator === "instanceof" ? INDEPENDENT : readValues([inner.left, inner.right], query);
    case "UnaryExpression":
    case "UpdateExpression":
      return readValues([inner.argument], query);
    case "LogicalExpression":
    case "ConditionalExpression":
      return readBranches(inner, query, (arm) => computeDependence(arm, query));
    case "AwaitExpression":
    case "SpreadElement":
    case "YieldExpression":
      return inner.argument ? computeDependence(inner.argument, query) : INDEPENDENT;
    case "AssignmentExpression":
      return computeDependence(inner.right, query);
    case "TSInstantiationExpression":
      return computeDependence(inner.expression, query);
    case "SequenceExpression":
      return computeDependence(inner.expressions.at(-1) as Node, query);
    case "JSXElement":
    case "JSXFragment":
      return query.aspect === "content" && isPromptTsxFile(getSourceFile(inner))
        ? readPromptElement(inner, query)
        : INDEPENDENT;
    case "MetaProperty":
      return createSource("environment", inner);
    default:
      return createSource("unknown", inner);
  }
}

/** The dependences of a number or a truth value that is computed from `operands`. */
export function readValues(operands: Node[], query: Query): Dependence[] {
  return operands.flatMap((operand) => toValue(computeDependence(operand, withAspect(query, "value"))));
}

function readReference(node: Identifier | MemberNode, query: Query): Dependence[] {
  if (node.type === "MemberExpression") return readMemberExpression(node, query);
  return addFlowStep(addNameHint(readIdentifier(node, query), node.name, query, node), node);
}

/** Caches are per model, so a model counts as constant. A text that is traced to a clock is no model's name. */
function readModelReference(node: Identifier | MemberNode, query: Query): Dependence[] {
  if (query.aspect !== "content") return INDEPENDENT;
  // A real model leads into a catalog of hundreds, so the trace stays shallow.
  const shallow = { ...query, remainingDepth: Math.min(query.remainingDepth ?? 1, 1) };
  return readReference(node, shallow).filter(
    ({ source, isValue }) => /^(?:clock|random)$/.test(source.kind) && !isValue,
  );
}

function readIdentifier(id: Identifier, query: Query): Dependence[] {
  const binding = resolveBinding(id);
  if (binding) return readVariable(binding, query, id);
  return id.name === "undefined" ? INDEPENDENT : readExternal({ module: "", path: [id.name], node: id }, query);
}

/** Reads `query` from classes and their instances, or returns undefined if `targets` has none. */
export function readTargets(targets: Target[], node: Node, query: Query): Dependence[] | undefined {
  const [name, ...path] = query.path;
  const owners = targets.filter(
    ({ kind }) => kind === "instance" || kind === "class" || node.type === "ThisExpression",
  );
  if (owners.length === 0) return undefined;
  return owners.flatMap((owner) => {
    if (owner.kind === "object") return name === undefined ? INDEPENDENT : readOwnProperty(owner.node, query);
    if (!isClass(owner.node) || name === undefined) return INDEPENDENT;
    if (typeof name !== "string") {
      return readTargets([{ kind: "instance", node: owner.node }], node, withPath(query, path)) ?? [];
    }
    return readField(owner.node, name, owner.kind === "class", withPath(query, path), node);
  });
}

function readOwnProperty(object: ObjectNode, query: Query): Dependence[] {
  return memoizeDependences(object, "this", query, () => readObjectLiteral(object, query));
}

function selectsElement(node: Node): boolean {
  const value = resolveInitializer(node);
  return isCall(value)
    ? /^(?:at|findLast)$/.test(getCalleeName(value))
    : value.type === "MemberExpression" && value.computed;
}

function readMemberExpression(node: MemberNode, query: Query): Dependence[] {
  const name = getMemberName(node) ?? getStringValue(resolveInitializer(node.property));
  if (name === undefined) return readLookup(node.object, node.property, node, query);
  if (name === "length" || name === "size") {
    // The length of an identifier or of a timestamp is fixed.
    const size = toValue(computeDependence(node.object, withAspect(query, "entries")));
    return size.filter(({ source }) => source.kind !== "random" && source.kind !== "clock");
  }
  const memberQuery = withPath(query, [name, ...query.path]);
  const ofClass = readTargets(resolveTargets(node.object, query.project), node, memberQuery);
  // A class tells what a field holds, but not which of a list's instances is read.
  const selection =
    ofClass && query.aspect === "value" && selectsElement(node.object) ? readValues([node.object], query) : [];
  const dependences = ofClass ? [...ofClass, ...selection] : computeDependence(node.object, memberQuery);
  const resolved = applyClockResolution(dependences, getClockResolution(node));
  // An error has a `message` too, and a connection a `state`.
  const isAmbiguous =
    name === "state" || (name === "message" && /^(?:e|err|error)$/.test(getExpressionName(node.object) ?? ""));
  return isAmbiguous ? resolved : addNameHint(resolved, name, query, node);
}

export function applyClockResolution(dependences: Dependence[], resolution: ClockResolution | undefined): Dependence[] {
  if (resolution === "year") return INDEPENDENT;
  return resolution ? dependences.map((dependence) => ({ ...dependence, isDateOnly: true })) : dependences;
}

/** Whether `collection` is a literal with several entries, so that a key chooses among what the source spells out. */
function isWrittenTable(collection: Node, project: Project): boolean {
  return resolveTargets(collection, project).some(
    (target) => target.kind === "object" && target.node.properties.length > 1,
  );
}

/** `collection[key]` or `collection.get(key)`, where the key is not constant. */
export function readLookup(collection: Node, key: Node, lookup: Node, query: Query): Dependence[] {
  const name = getExpressionName(collection);
  const elements = computeDependence(collection, withPath(query, [ELEMENT, ...query.path]));
  if (query.aspect === "value") return [...elements, ...addNameHint(readValues([key], query), name, query)];
  if (!isWrittenTable(collection, query.project)) return elements;
  // A table of configurations holds agents, each with a prefix of its own, unless it is indexed by mode.
  const keys = readValues([key], query);
  const hinted = getNameHint(getExpressionName(key)) === "turn" ? keys : addNameHint(keys, name, query);
  return [...elements, ...addSite(hinted, { kind: "lookup", node: key, branchNode: lookup })];
}
