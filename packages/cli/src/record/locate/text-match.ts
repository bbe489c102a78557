// Matches string expressions against the text around a change. Whitespace is ignored on both sides, since programs
// dedent, trim and join their literals.
import {
  getCallAsReceiver,
  getCalleeName,
  getSourceText,
  isCall,
  getStringValue,
  skipParentWrappers,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Node, Project } from "@prompt-cache/analysis";
import type { Excerpt } from "@prompt-cache/cost";
import { findPlaceholderValue, getTemplateText, PLACEHOLDER } from "./placeholders.ts";
import { resolveConstant } from "./resolve.ts";

/** How many characters of the literal text on each side of an interpolation are compared. */
const ANCHOR_LENGTH = 48;
/** Shorter literal text, such as punctuation, also occurs inside interpolated values. */
const MIN_DELIMITER_LENGTH = 6;
/** The distance that is assumed between a change and the start of an interpolation that no literal text precedes. */
const UNANCHORED_DISTANCE = 16;

export interface TextMatch {
  /**
   * An `interpolation` produced the changed characters. An `added` or `removed` literal holds them, and is only in the
   * later or the earlier request.
   */
  kind: "interpolation" | "added" | "removed";
  node: Node;
  /** How many characters of source text matched. */
  matchedLength: number;
  /** How many characters lie between the matched text and the change. */
  distance: number;
}

/** Literal text, or an expression whose text is not known. */
interface Part {
  node: Node;
  text: string | undefined;
}

function removeWhitespace(text: string): string {
  return text.replace(/\s+/g, "");
}

export class TextMatcher {
  readonly #project: Project;
  readonly #before: string;
  readonly #after: string;
  readonly #offset: number;

  constructor(project: Project, { before = "", after = "", offset }: Excerpt) {
    this.#project = project;
    this.#before = removeWhitespace(before);
    this.#after = removeWhitespace(after);
    this.#offset = removeWhitespace(after.slice(0, offset)).length;
  }

  /** The matches of the string expressions among `nodes`. */
  findMatches(nodes: Node[]): TextMatch[] {
    return nodes.flatMap((node) => [
      ...this.#matchLiteral(node),
      ...this.#matchParts(this.#getParts(node)),
      ...this.#matchPlaceholders(node, nodes),
    ]);
  }

  #matchLiteral(node: Node): TextMatch[] {
    const texts =
      node.type === "TemplateLiteral" ? node.quasis.map(({ value }) => value.cooked) : [getStringValue(node)];
    return texts.flatMap((source) => {
      const text = removeWhitespace(source ?? "");
      const start = Math.max(0, this.#offset - text.length + 1);
      const isOnlyIn = (own: string, other: string): boolean =>
        text !== "" && own.slice(start, this.#offset + text.length).includes(text) && !other.includes(text, start);
      const kind = isOnlyIn(this.#after, this.#before) ? "added" : isOnlyIn(this.#before, this.#after) && "removed";
      return kind ? { kind, node, matchedLength: text.length, distance: 0 } : [];
    });
  }

  #matchPlaceholders(template: Node, nodes: Node[]): TextMatch[] {
    // The pieces alternate between literal text and names.
    const pieces = getTemplateText(this.#project, template)?.split(PLACEHOLDER) ?? [];
    const parts = pieces.map((piece, index) => ({
      node: template,
      text: index % 2 ? undefined : removeWhitespace(piece),
    }));
    return this.#matchParts(parts).map((match) => ({
      ...match,
      node: findPlaceholderValue(nodes, pieces[match.index] ?? "") ?? template,
    }));
  }

  #matchParts(parts: Part[]): (TextMatch & { index: number })[] {
    return parts.flatMap((part, index) => {
      if (part.text !== undefined) return [];
      const left = getAdjacentText(parts, index, -1).slice(-ANCHOR_LENGTH);
      const right = getAdjacentText(parts, index, 1).slice(0, ANCHOR_LENGTH);
      // An interpolation that is in only one of the requests did not change: its whole template was added or removed.
      const distance = Math.max(...[this.#after, this.#before].map((text) => this.#measureDistance(text, left, right)));
      const matchedLength = left.length + right.length;
      return distance === Infinity ? [] : { kind: "interpolation", node: part.node, matchedLength, distance, index };
    });
  }

  /** The distance from `left` to the change, or Infinity unless the change lies between `left` and `right` in `text`. */
  #measureDistance(text: string, left: string, right: string): number {
    const offset = this.#offset;
    const leftIndex = offset < left.length ? -1 : text.lastIndexOf(left, offset - left.length);
    if (leftIndex === -1 || left + right === "") return Infinity;
    const start = leftIndex + left.length;
    const end = right === "" ? offset : text.indexOf(right, right.length < MIN_DELIMITER_LENGTH ? offset : start);
    if (end < offset) return Infinity;
    return left === "" ? end - offset + UNANCHORED_DISTANCE : offset - start;
  }

  /** Empty unless `concatenation` is one, and not an operand of a longer one. */
  #getParts(concatenation: Node): Part[] {
    const isOperand =
      concatenation.type === "BinaryExpression" &&
      skipParentWrappers(concatenation).parent?.type === "BinaryExpression";
    if (isOperand || !getOperands(concatenation)) return [];
    const parts: Part[] = [];
    // Not recursive, since a chain of `+` nests as deep as it is long.
    const pending = [concatenation];
    for (let node = pending.pop(); node; node = pending.pop()) {
      const operands = getOperands(unwrapExpression(node));
      if (operands) pending.push(...operands.toReversed());
      else {
        const text =
          node.type === "TemplateElement" ? node.value.cooked : getStringValue(resolveConstant(this.#project, node));
        parts.push({ node, text: text == null ? undefined : removeWhitespace(text) });
      }
    }
    return parts;
  }
}

/** The target and the value of `target += value` or `target.push(value)`. */
function parseAppend(node: Node | undefined): { target: string; value: Node } | undefined {
  const expression = node?.type === "ExpressionStatement" ? node.expression : node;
  if (expression?.type === "AssignmentExpression" && expression.operator === "+=") {
    return { target: getSourceText(expression.left), value: expression.right };
  }
  if (!isCall(expression) || getCalleeName(expression) !== "push") return undefined;
  const [value, extra] = expression.arguments;
  return value && !extra ? { target: getSourceText(expression.callee), value } : undefined;
}

/** The value that `node` appends, between those that the adjacent statements append to the same target. */
function getAppendedValues(node: Node): Node[] | undefined {
  const [append, statement] = [parseAppend(node), node.parent];
  const block = statement?.parent;
  if (!append || (block?.type !== "BlockStatement" && block?.type !== "Program")) return undefined;
  const index = (block.body as Node[]).indexOf(statement as Node);
  const appends = block.body.slice(Math.max(0, index - 1), index + 2).map(parseAppend);
  return appends.flatMap((other) => (other?.target === append.target ? other.value : []));
}

/** The parts of a template, a `+`, a sequence of appends or an array that is joined, in order. */
function getOperands(node: Node): Node[] | undefined {
  if (node.type === "BinaryExpression") return node.operator === "+" ? [node.left, node.right] : undefined;
  if (node.type === "TemplateLiteral") {
    return node.quasis.flatMap((quasi, index) => [quasi, ...node.expressions.slice(index, index + 1)]);
  }
  if (node.type !== "ArrayExpression") return getAppendedValues(node);
  const call = getCallAsReceiver(node);
  const isJoined = call && /^(?:join|filter)$/.test(getCalleeName(call));
  return isJoined ? node.elements.filter((element) => element !== null) : undefined;
}

/** The literal text next to `parts[index]`, up to the nearest other interpolation. */
function getAdjacentText(parts: Part[], index: number, direction: 1 | -1): string {
  let text = "";
  for (
    let next = index + direction;
    parts[next]?.text !== undefined && text.length < ANCHOR_LENGTH;
    next += direction
  ) {
    text = direction === 1 ? text + parts[next]?.text : parts[next]?.text + text;
  }
  return text;
}
