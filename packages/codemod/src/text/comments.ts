import type { SourceFile } from "@prompt-cache/analysis";
import { getLineStart, LOOKAROUND_LENGTH } from "./lines.ts";

export interface Span {
  start: number;
  end: number;
}

/** The index of the first comment that starts at or after `offset`. */
function findCommentIndex({ comments }: SourceFile, offset: number): number {
  let [low, high] = [0, comments.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((comments[middle] as Span).start < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function getCommentsIn(file: SourceFile, { start, end }: Span): Span[] {
  return file.comments.slice(findCommentIndex(file, start), findCommentIndex(file, end));
}

export function isInComment(file: SourceFile, offset: number): boolean {
  return (file.comments[findCommentIndex(file, offset + 1) - 1]?.end ?? 0) > offset;
}

/** Whether a comment heads a group of a list's entries, such as "Terminal tools", and so is about none of them. */
export function isHeading(file: SourceFile, { start, end }: Span): boolean {
  return /^\W*(\w[\w-]* ){1,3}(tools|operations|commands)\W*$|[-=─]{3}/i.test(file.text.slice(start, end));
}

/** The comments on lines of their own directly above `node`, with no blank line between. */
export function getCommentsAbove(file: SourceFile, node: Span): Span[] {
  const { text } = file;
  const found: Span[] = [];
  let next = node.start;
  for (let i = findCommentIndex(file, node.start) - 1; i >= 0; i--) {
    const comment = file.comments[i] as Span;
    if (!/^[ \t]*\r?\n[ \t]*$/.test(text.slice(comment.end, next))) break;
    if (text.slice(getLineStart(text, comment.start), comment.start).trim()) break;
    found.unshift(comment);
    next = comment.start;
  }
  return found;
}

/** The comment that ends the line on which `node` ends, with nothing but a comma before it. */
export function getTrailingComment(file: SourceFile, node: Span): Span | undefined {
  const { text } = file;
  const comment = file.comments[findCommentIndex(file, node.end)];
  const isNext = comment && /^[ \t]*(?:,[ \t]*)?$/.test(text.slice(node.end, comment.start));
  return isNext && /^[ \t]*(\r?\n|$)/.test(text.slice(comment.end, comment.end + LOOKAROUND_LENGTH))
    ? comment
    : undefined;
}
