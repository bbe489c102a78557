import { ELEMENT } from "../ast/access-paths.ts";
import { getAlternatives, isEmptyCollection } from "../ast/expressions.ts";
import { resolveInitializer, resolveObjectLiteral } from "../ast/initializers.ts";
import {
  findProperty,
  getPropertyName,
  isCall,
  isFunction,
  isNullishLiteral,
  skipParentWrappers,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node, ObjectNode, PropertyNode } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import { PROVIDER_OPTIONS_KEYS } from "../models/markers.ts";
import { ACTIVE_TOOLS_KEYS, DEFERRED_KEYS, MARKER_KEYS } from "../models/sdk-models.ts";
import { readBranches } from "./conditions.ts";
import { addSite, createDependence, createSource, INDEPENDENT } from "./dependence.ts";
import type { Dependence, Query, Site } from "./dependence.ts";
import { computeDependence } from "./expressions.ts";
import { readGetter } from "./functions.ts";
import { isIndexStep, memoizeDependences, withPath } from "./query.ts";
import { interpolate, joinSegments } from "./text.ts";

/** Quotes, a colon and a comma around each key of serialized JSON. */
const KEY_OVERHEAD = 6;
/** A condition that reads any entry of a larger table is not traced into each of them. */
const MAX_CONDITION_TABLE_SIZE = 16;

/** The markers or flags under one of `keys`, in an object literal or in its provider options. */
export function findFlags(node: Node | undefined, keys: string[]): PropertyNode[] {
  const objects = node ? getAlternatives(resolveInitializer(node)) : [];
  return objects.flatMap((object) =>
    (object.type === "ObjectExpression" ? object.properties : []).flatMap((property) => {
      if (property.type === "SpreadElement") {
        return property.argument.end <= object.end && resolveInitializer(property.argument) !== object
          ? findFlags(property.argument, keys)
          : [];
      }
      const key = getPropertyName(property) ?? "";
      if (keys.includes(key)) return [property];
      return PROVIDER_OPTIONS_KEYS.includes(key) && property.value.type === "ObjectExpression"
        ? findFlags(property.value, keys)
        : [];
    }),
  );
}

/** Whether a tool is certainly deferred, which keeps it out of the cached prefix. */
export function isDeferredTool(node: Node | undefined): boolean {
  const value = node && resolveInitializer(node);
  const flags = findFlags(isCall(value) ? value.arguments.findLast(resolveObjectLiteral) : value, DEFERRED_KEYS);
  return flags.some(({ value: flag }) => flag.type === "Literal" && flag.value === true);
}

export function readMarkers(node: Node | undefined): Dependence[] {
  return findFlags(node, MARKER_KEYS).flatMap((marker) => createSource("marker", marker));
}

/** What the presence of one element of a list depends on. */
export function readEntry(element: Node, query: Query): Dependence[] {
  const value = resolveInitializer(element);
  if (value.type === "ConditionalExpression" || value.type === "LogicalExpression") {
    return memoizeDependences(value, "entry", query, () => readBranches(value, query, (arm) => readEntry(arm, query)));
  }
  const isAbsent = isNullishLiteral(value) || (value.type === "Literal" && !value.value);
  if (isAbsent || isDeferredTool(value)) return INDEPENDENT;
  const markers = readMarkers(value);
  if (value.type === "ObjectExpression" && value.properties.length === 1 && markers.length > 0) return markers;
  return [...createSource("entry", resolveBinding(unwrapExpression(element))?.id ?? element), ...markers];
}

/** An array literal, or any other list of elements and spreads, such as the arguments of `push`. */
export function readElements(nodes: readonly (Node | null)[], query: Query): Dependence[] {
  const elements = nodes.filter((element) => element !== null);
  const [step, ...path] = query.path;
  const isSpread = (element: Node): boolean => element.type === "SpreadElement";
  if (step !== undefined) {
    if (!isIndexStep(step)) return INDEPENDENT;
    const indexed = step === ELEMENT || elements.some(isSpread) ? elements : [nodes[Number(step)] ?? []].flat();
    return indexed.flatMap((element) =>
      computeDependence(element, withPath(query, isSpread(element) ? [ELEMENT, ...path] : path)),
    );
  }
  const segments = elements.map((element) =>
    query.aspect === "entries" && !isSpread(element) ? readEntry(element, query) : computeDependence(element, query),
  );
  return query.aspect === "content" && elements[0] ? joinSegments(segments, elements[0]) : segments.flat();
}

function readPropertyValue(property: PropertyNode, query: Query): Dependence[] {
  const { value } = property;
  return property.kind === "get" && isFunction(value) ? readGetter(value, query) : computeDependence(value, query);
}

/** False if each alternative of `node` is a literal without `key`, so that what chooses among them does not matter. */
function mayHaveKey(node: Node, key: string): boolean {
  return getAlternatives(node).some((alternative) => {
    if (alternative.type !== "ObjectExpression") {
      return !isNullishLiteral(alternative) && alternative.type !== "Literal";
    }
    return alternative.properties.some((property) => (getPropertyName(property) ?? key) === key);
  });
}

function readProperty({ properties }: ObjectNode, key: string, query: Query): Dependence[] {
  const valueQuery = withPath(query, query.path.slice(1));
  const dependences: Dependence[][] = [];
  for (const property of properties.toReversed()) {
    if (property.type === "SpreadElement") {
      if (key === ELEMENT || mayHaveKey(property.argument, key)) {
        dependences.push(computeDependence(property.argument, query));
      }
      continue;
    }
    const name = getPropertyName(property);
    if (key !== ELEMENT && name !== undefined && name !== key) continue;
    dependences.push(readPropertyValue(property, valueQuery));
    if (name === key) break;
  }
  return dependences.reverse().flat();
}

/** The text that one property adds to a serialized object. */
export function readPropertyContent(key: string | undefined, value: Node, query: Query): Dependence[] {
  if (MARKER_KEYS.includes(key ?? "")) return createSource("marker", value);
  const site: Site = { kind: key === "enum" || key === "const" ? "interpolation" : "field", node: value };
  const dependences = isFunction(unwrapExpression(value))
    ? INDEPENDENT
    : addSite(computeDependence(value, query), site);
  const keyText = createDependence({
    kind: "text",
    node: value,
    length: (key?.length ?? 0) + KEY_OVERHEAD,
    isWorded: true,
  });
  return joinSegments([keyText, dependences], value);
}

export function readObjectLiteral(object: ObjectNode, query: Query): Dependence[] {
  const [step] = query.path;
  const isLargeTable = step === ELEMENT && object.properties.length > MAX_CONDITION_TABLE_SIZE;
  if (isLargeTable && query.remainingDepth !== undefined) return createSource("unknown", object);
  if (step !== undefined) return typeof step === "string" ? readProperty(object, step, query) : INDEPENDENT;
  const { aspect } = query;
  // An object is truthy whatever it holds.
  if (aspect === "value") return INDEPENDENT;
  // Gemini nests its declarations in an entry of the list.
  const nested = aspect === "entries" ? findProperty(object, "functionDeclarations") : undefined;
  if (nested) return computeDependence(nested.value, query);
  const segments = object.properties.map((property) => {
    if (property.type === "SpreadElement") return computeDependence(property.argument, query);
    const key = getPropertyName(property);
    const computedKey =
      key === undefined && !isNameOfElement(property.key) ? interpolate(property.key, query) : INDEPENDENT;
    const name = computedKey.filter(({ site }) => site?.kind === "interpolation");
    return [
      ...name,
      ...(aspect === "entries" ? readEntry(property.value, query) : readPropertyContent(key, property.value, query)),
    ];
  });
  if (aspect === "entries") return segments.flat();
  // A marker covers its whole block, wherever it stands among the fields.
  const hasMarker = (segment: Dependence[]): boolean => segment.some(({ source }) => source.kind === "marker");
  return joinSegments([...segments.filter((segment) => !hasMarker(segment)), ...segments.filter(hasMarker)], object);
}

/** A key that is a plain variable or member is the name that a tool already has. */
function isNameOfElement(key: Node): boolean {
  return !/^(?:TemplateLiteral|BinaryExpression)$/.test(resolveInitializer(key).type);
}

/** `activeTools: []` selects no tool, which differs from leaving the option out. */
export function isEmptySelection(list: Node, { aspect, path }: Query): boolean {
  const key = getPropertyName(skipParentWrappers(list).parent) ?? "";
  return aspect === "entries" && path.length === 0 && ACTIVE_TOOLS_KEYS.includes(key) && isEmptyCollection(list);
}
