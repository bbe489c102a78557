import type { SourceFile } from "@prompt-cache/analysis";
import { getLiteralParts } from "../ast/literals.ts";
import type { Literal } from "../ast/literals.ts";
import { getCommentsIn } from "./comments.ts";
import type { Span } from "./comments.ts";
import type { EditBuffer } from "./edit-buffer.ts";
import { reindent } from "./lines.ts";
import { printArrowFunction } from "./snippets.ts";

/** An element or property with the comments around it, all at no indentation. */
export interface Item {
  text: string;
  above?: string[];
  after?: string[];
  /** The comments between the last item and the closing bracket. */
  below?: string[];
  followsBlankLine?: boolean;
}

export function hasComments(items: Item[]): boolean {
  return items.some(({ above, after, below }) => above ?? after ?? below);
}

/** The ranges before, between and after a literal's parts. */
function getGaps(literal: Literal): Span[] {
  const edges = [
    literal.start + 1,
    ...getLiteralParts(literal).flatMap(({ start, end }) => [start, end]),
    literal.end - 1,
  ];
  return edges.flatMap((start, i) => (i % 2 === 0 ? { start, end: edges[i + 1] as number } : []));
}

/** False if there is more between the parts than commas and comments: a hole, or parentheses with a JSDoc cast. */
export function canReprint(file: SourceFile, literal: Literal): boolean {
  return getGaps(literal).every((gap, i) => {
    const edges = [gap.start, ...getCommentsIn(file, gap).flatMap(({ start, end }) => [start, end]), gap.end];
    const code = edges.map((start, k) => (k % 2 === 0 ? file.text.slice(start, edges[k + 1]) : "")).join("");
    return (i === 0 ? /^\s*$/ : /^\s*(?:,\s*)?$/).test(code);
  });
}

/** A literal's parts with the buffer's edits applied, and with the comments that have not been detached. */
export function getItems(buffer: EditBuffer, literal: Literal): Item[] {
  const items: Item[] = getLiteralParts(literal).map((part) => ({ text: buffer.getDedentedText(part) }));
  for (const [i, gap] of getGaps(literal).entries()) {
    const [previous, next] = [items[i - 1], items[i]];
    if (previous && next) next.followsBlankLine = /\n[ \t]*\r?\n/.test(buffer.source.slice(gap.start, gap.end));
    for (const comment of getCommentsIn(buffer.file, gap).filter((one) => !buffer.isDetached(one))) {
      const endsLine = !next || buffer.source.slice(comment.end, gap.end).includes("\n");
      const isTrailing = endsLine && !buffer.source.slice(gap.start, comment.start).includes("\n");
      const text = buffer.getCommentText(comment);
      if (previous && isTrailing) (previous.after ??= []).push(text);
      else if (next) (next.above ??= []).push(text);
      else if (previous) (previous.below ??= []).push(text);
    }
  }
  return items;
}

export interface Delimiters {
  open: string;
  close: string;
  /** What precedes it on its line, which counts towards the width. */
  linePrefix?: string;
  /** One item a line, even if they would fit on one. */
  expanded?: boolean;
}

/** Items between brackets, on one line if they fit and otherwise one a line. */
export function printItems(
  buffer: EditBuffer,
  items: Item[],
  { open, close, linePrefix, expanded }: Delimiters,
): string {
  const { eol, indent, trailingCommas, bracketSpace } = buffer.style;
  const space = open.endsWith("{") && items.length > 0 ? bracketSpace : "";
  const line = `${open}${space}${items.map(({ text }) => text).join(", ")}${space}${close}`;
  // Within a line, a comma or semicolon follows.
  const fits = buffer.fits(linePrefix === undefined ? line : `${line},`, linePrefix);
  if (items.length === 0 || (!expanded && !hasComments(items) && fits)) return line;

  const lines = items.flatMap(({ text, above = [], after = [], below = [], followsBlankLine }, i) => {
    const comma =
      (open.endsWith("(") ? trailingCommas.calls : trailingCommas.literals) || i < items.length - 1 ? "," : "";
    const own = [...above, [text + comma, ...after].join(" "), ...below].map(
      (one) => indent + reindent(one, "", indent),
    );
    return followsBlankLine && i > 0 && !buffer.isOneLine(text + items[i - 1]?.text) ? ["", ...own] : own;
  });
  return [open, ...lines, close].join(eol);
}

/** Formatters keep an object on several lines if it has a line break after its opening brace. */
export function isExpanded(buffer: EditBuffer, literal: Literal): boolean {
  const [first] = getLiteralParts(literal);
  return first !== undefined && buffer.source.slice(literal.start, first.start).includes("\n");
}

/** `list.map((name) => body)`, with the callback on a line of its own where one line is too long. */
export function printMapCall(buffer: EditBuffer, list: string, body: string, linePrefix: string): string {
  return printItems(buffer, [{ text: printArrowFunction("name", body, buffer.style) }], {
    open: `${list}.map(`,
    close: ")",
    linePrefix,
  });
}
