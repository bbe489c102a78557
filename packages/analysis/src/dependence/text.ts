import { isDeferredFunction } from "../ast/callbacks.ts";
import { resolveObjectLiteral } from "../ast/initializers.ts";
import {
  findAncestor,
  getEnclosingFunction,
  getReturnExpressions,
  getStringValue,
  isFunction,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node, NodeOfType } from "../ast/nodes.ts";
import { memoize } from "../memoize.ts";
import { classifySql } from "../models/unordered-sources.ts";
import { addSite, createDependence, INDEPENDENT, isStructure } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { computeDependence, readValues } from "./expressions.ts";
import { readSource } from "./externals.ts";
import { withAspect } from "./query.ts";

const WORD = /\p{L}{2}/u;
const SENTENCE = /\p{L}[.,:;]? \p{L}/u;

export function createText(node: Node, text: string, { aspect }: Query): Dependence[] {
  if (aspect !== "content") return INDEPENDENT;
  return createDependence({ kind: "text", node, length: text.length, isWorded: SENTENCE.test(text) });
}

/** Whether a value has a sentence or a schema that is written in the source. */
export function isWorded(dependences: Dependence[]): boolean {
  return dependences.some(({ source }) => source.kind === "text" && source.isWorded);
}

export function getTextLength(dependences: Dependence[]): number {
  return dependences.reduce(
    (longest, { source }) => Math.max(longest, (source.kind === "text" && source.length) || 0),
    0,
  );
}

/** The dependences of `segments` in sequence, each with the constant text and the markers that follow it. */
export function joinSegments(segments: Dependence[][], node: Node): Dependence[] {
  const lastMarker = segments.findLastIndex((segment) => segment.some(({ source }) => source.kind === "marker"));
  const joined: Dependence[][] = [];
  let length = 0;
  for (const [index, segment] of [...segments.entries()].reverse()) {
    const position = lastMarker < 0 ? undefined : index <= lastMarker ? "before" : "after";
    const following = length;
    joined.push(
      segment.flatMap((dependence): Dependence | Dependence[] => {
        if (isStructure(dependence)) return dependence.source.kind === "marker" ? dependence : [];
        const markerPosition = index < lastMarker ? position : (dependence.markerPosition ?? position);
        return {
          ...dependence,
          isEmbedded: true,
          followingLength: (dependence.followingLength ?? 0) + following,
          markerPosition,
        };
      }),
    );
    length += getTextLength(segment);
  }
  return [
    ...joined.reverse().flat(),
    ...createDependence({ kind: "text", node, length, isWorded: segments.some(isWorded) }),
  ];
}

function getLiteralText(node: Node): string | undefined {
  return node.type === "TemplateElement" ? (node.value.cooked ?? node.value.raw) : getStringValue(node);
}

/** Whether `node` is a string, or a part of a template, that has a word. */
export function hasWord(node: Node): boolean {
  return WORD.test(getLiteralText(node) ?? "");
}

const hasWords = memoize((root: Node) => someNode(root, hasWord));

/** Whether `node` is in a function that only fills in or joins the text that it is given. Its call is the site. */
function isInTextHelper(node: Node): boolean {
  const fn = findAncestor(node, isDeferredFunction);
  return fn !== undefined && !hasWords(fn);
}

/** The dependences of `operand`, which is written into a text. */
export function interpolate(operand: Node, query: Query): Dependence[] {
  const dependences = computeDependence(operand, withAspect(query, "content")).map((dependence) => {
    const { site } = dependence;
    const isComputation = site?.isTentative && getEnclosingFunction(site.node) !== getEnclosingFunction(operand);
    return isComputation ? { ...dependence, site: undefined } : dependence;
  });
  return isInTextHelper(operand) ? dependences : addSite(dependences, { kind: "interpolation", node: operand });
}

export function concatenate(operands: Node[], query: Query): Dependence[] {
  const [first] = operands;
  if (!first) return INDEPENDENT;
  if (query.aspect !== "content") {
    return readValues(
      operands.filter(({ type }) => type !== "TemplateElement"),
      query,
    );
  }
  const segments = operands.map((operand) =>
    operand.type === "TemplateElement" ? createText(operand, operand.value.raw, query) : interpolate(operand, query),
  );
  return joinSegments(segments, first);
}

export function readTemplate(
  node: NodeOfType<"TemplateLiteral" | "TaggedTemplateExpression">,
  query: Query,
): Dependence[] {
  const template = node.type === "TemplateLiteral" ? node : node.quasi;
  const sql = node === template ? undefined : classifySql(template);
  if (sql) return readSource(sql === "other" ? "unknown" : sql, node, query);
  const operands = template.quasis.flatMap((quasi, index): Node[] => {
    const expression = template.expressions[index];
    return expression ? [quasi, expression] : [quasi];
  });
  return concatenate(operands, query);
}

/** A text function writes its arguments somewhere into the text of its receiver, which is taken to follow them. */
export function fillTemplate(template: Node | undefined, values: Node[], call: Node, query: Query): Dependence[] {
  const results = values.flatMap((value) => {
    const inner = unwrapExpression(value);
    const data = resolveObjectLiteral(inner);
    if (data) {
      return data.properties.map((property) => (property.type === "Property" ? property.value : property.argument));
    }
    return isFunction(inner) ? getReturnExpressions(inner) : [value];
  });
  if (query.aspect !== "content") return readValues([...(template ? [template] : []), ...results], query);
  const filled = results.flatMap((value) => {
    const dependences = interpolate(value, query);
    return value.parent?.type === "Property"
      ? addSite(dependences, { kind: "interpolation", node: value })
      : dependences;
  });
  return joinSegments([filled, template ? computeDependence(template, withAspect(query, "content")) : []], call);
}

/** The text of an element of a prompt that is written in JSX, without that of the components in it. */
export function readPromptElement(node: NodeOfType<"JSXElement" | "JSXFragment">, query: Query): Dependence[] {
  const segments = node.children.map((child) => {
    if (child.type === "JSXText") return createText(child, child.value.trim(), query);
    return "expression" in child ? interpolate(child.expression, query) : computeDependence(child, query);
  });
  return joinSegments(segments, node);
}
