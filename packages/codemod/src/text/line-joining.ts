import { getStringValue, walk } from "@prompt-cache/analysis";
import type { Node } from "@prompt-cache/analysis";
import type { Literal } from "../ast/literals.ts";
import { getCommentsIn } from "./comments.ts";
import type { Span } from "./comments.ts";
import type { EditBuffer } from "./edit-buffer.ts";
import { canReprint } from "./layout.ts";
import { getIndentAt, LOOKAROUND_LENGTH } from "./lines.ts";

/** Appends each line of `text` that matches `continuation`, once unindented, to the line before it. */
function joinLines(text: string, continuation: RegExp, separator: string): string {
  return text
    .split("\n")
    .reduce((joined, line) =>
      continuation.test(line.trimStart()) ? joined.trimEnd() + separator + line.trimStart() : `${joined}\n${line}`,
    );
}

/** On one line: a chain of calls, or a string that has its own line as a property's value or a call's only argument. */
function getJoinedForm(buffer: EditBuffer, node: Node): (Span & { text: string }) | undefined {
  const { source } = buffer;
  const { parent } = node;
  if (node.type === "CallExpression" && parent?.type === "Property") {
    if (!buffer.isUntouched(node)) return undefined;
    const text = buffer.getText(node);
    const isBroken = text.includes("\n") && !/\/[/*]/.test(text);
    return isBroken ? { start: node.start, end: node.end, text: joinLines(text, /^\./, "") } : undefined;
  }
  if (node.type !== "Literal" || getStringValue(node) === undefined) return undefined;
  const text = source.slice(node.start, node.end);
  if (
    parent?.type === "Property" &&
    /^:[\t\x0b\f\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]*\n\s*$/.test(
      source.slice(parent.key.end, node.start),
    )
  ) {
    return { start: parent.key.end, end: node.end, text: `: ${text}` };
  }
  if (parent?.type !== "CallExpression") return undefined;
  const isAlone =
    /^\([\t\x0b\f\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]*\n\s*$/.test(
      source.slice(parent.callee.end, node.start),
    ) && /^,?\s*\)$/.test(source.slice(node.end, parent.end));
  return isAlone ? { start: parent.callee.end, end: parent.end, text: `(${text})` } : undefined;
}

/** Undoes the line breaks that a formatter made only because `root` was indented, as it is about to lose its indent. */
export function joinWrappedLines(buffer: EditBuffer, root: Node): void {
  const { source } = buffer;
  const removedIndent = getIndentAt(source, root.start).length;
  walk(root, (node) => {
    const joined = node === root ? undefined : getJoinedForm(buffer, node);
    if (!joined || !buffer.isUntouched(joined)) return;
    const linePrefix = buffer.getLinePrefix(joined.start);
    const line = joined.text + (/^.*/.exec(source.slice(joined.end, joined.end + LOOKAROUND_LENGTH))?.[0] ?? "");
    if (
      joined.start - linePrefix.length > root.start &&
      !buffer.fits(line, linePrefix) &&
      buffer.fits(line, linePrefix.slice(removedIndent))
    ) {
      buffer.replace(joined, joined.text);
    }
  });
}

/** Puts a spread's condition back on one line, where moving its tools out has made room. */
export function joinCondition(buffer: EditBuffer, spread: Node): void {
  const joined = joinLines(buffer.getText(spread), /^[?:] /, " ");
  const hasComments = getCommentsIn(buffer.file, spread).some((comment) => !buffer.isDetached(comment));
  if (!hasComments && buffer.fits(`${joined},`, getIndentAt(buffer.source, spread.start))) {
    buffer.replace(spread, joined);
  }
}

/** The object, written on one line, in which `value` is a property's value. */
export function getSingleLineParent(buffer: EditBuffer, value: Node): Literal | undefined {
  const object = value.parent?.type === "Property" ? value.parent.parent : undefined;
  const isOneLine =
    object?.type === "ObjectExpression" && buffer.isOneLine(buffer.source.slice(object.start, object.end));
  return isOneLine && canReprint(buffer.file, object) ? object : undefined;
}

/** What will precede a value on its line, given that a one-line object around it is spread out before the value is. */
export function predictLinePrefix(buffer: EditBuffer, value: Node): string {
  if (!getSingleLineParent(buffer, value)) return buffer.getLinePrefix(value.start);
  return (
    getIndentAt(buffer.source, value.start) +
    buffer.style.indent +
    buffer.source.slice(value.parent?.start, value.start)
  );
}
