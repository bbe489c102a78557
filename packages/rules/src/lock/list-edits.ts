import { getMemberId } from "@prompt-cache/analysis";
import type { Node, OrderList } from "@prompt-cache/analysis";
import type { TextEdit, Range } from "../rule.ts";
import { diffLists } from "./changes.ts";
import type { MemberIds } from "./changes.ts";

/** An element with the comments on the lines above it, and the comment after its comma. */
interface ElementRange {
  body: Range;
  trailingComment: Range;
}

/** The comment that ends the line after `offset` and any comma there. If there is none, where it would start. */
function getTrailingComment(text: string, offset: number): Range {
  const pattern = /([ \t]*,)?([ \t]*(?:\/\/.*|\/\*.*?\*\/(?=[ \t]*$)))?/my;
  pattern.lastIndex = offset;
  const [match = "", comma = ""] = pattern.exec(text) ?? [];
  return { start: offset + comma.length, end: offset + match.length };
}

function getElementRanges(list: OrderList): Map<Node, ElementRange> {
  const { text } = list.file;
  const ranges = new Map<Node, ElementRange>();
  let previousEnd = getTrailingComment(text, (list.literal?.start ?? 0) + 1).end;
  for (const element of list.elements) {
    const comment = getTrailingComment(text, element.end);
    const start = previousEnd + text.slice(previousEnd, element.start).search(/[^\s,]|$/);
    ranges.set(element, { body: { start, end: element.end }, trailingComment: comment });
    previousEnd = comment.end;
  }
  return ranges;
}

/** Whether `entries` only append to `baseline`, and have their conditional names last. */
function isInOrder(entries: OrderList["entries"], baseline: MemberIds, list: OrderList): boolean {
  const firstConditional = list.containsTools
    ? -1
    : entries.findIndex(({ name, isConditional }) => name && isConditional);
  return (
    diffLists(baseline, entries.map(getMemberId)).every(({ kind }) => kind === "appended") &&
    (firstConditional < 0 || entries.slice(firstConditional).every(({ isConditional }) => isConditional))
  );
}

/** Puts the elements in the order of `baseline`, and new ones last. Undefined unless that alone fixes the list. */
export function restoreOrder(list: OrderList, baseline: MemberIds): TextEdit[] | undefined {
  const { text } = list.file;
  const ranges = getElementRanges(list);
  const ranks = new Map(baseline.map((id, rank) => [id, rank]));
  const entriesByElement = [...Map.groupBy(list.entries, ({ element }) => element)];
  const written = entriesByElement.flatMap(([element, entries]) => {
    const range = ranges.get(element);
    if (!range || text.slice(range.body.start, element.start).trimEnd().endsWith("(")) return [];
    return { range, entries, rank: ranks.get(entries.map(getMemberId)[0] ?? null) ?? baseline.length };
  });
  if (written.length < entriesByElement.length || list.duplicates.length > 0 || list.isPermuted) return undefined;

  const restored = written.toSorted((a, b) => a.rank - b.rank);
  const restoredEntries = restored.flatMap(({ entries }) => entries);
  if (!isInOrder(restoredEntries, baseline, list)) return undefined;
  // A line comment that is moved into the middle of a line would comment out the rest of it.
  const canMoveComments = written.every(({ range }) => /[\r\n]/.test(text.charAt(range.trailingComment.end)));
  return written.flatMap(({ range }, index) => {
    const source = restored[index]?.range ?? range;
    const parts =
      source === range ? [] : canMoveComments ? (["body", "trailingComment"] as const) : (["body"] as const);
    return parts.map((part) => ({ ...range[part], text: text.slice(source[part].start, source[part].end) }));
  });
}

/** Removes `element` from the list, unless it is the first. */
export function removeElement(list: OrderList, element: Node): TextEdit[] | undefined {
  const elements = list.elements;
  const previous = elements[elements.indexOf(element) - 1];
  if (!previous || element.type === "SpreadElement") return undefined;
  const between = list.file.text.slice(previous.end, element.start);
  return /^[\s,]*$/.test(between) ? [{ start: previous.end, end: element.end, text: "" }] : undefined;
}

/** Adds `name` after the list's last element, in that element's quotes and layout. */
export function appendName(list: OrderList, name: string): TextEdit[] | undefined {
  const { text } = list.file;
  const last = list.entries.at(-1)?.element;
  if (last?.type !== "Literal" || last.parent !== list.literal || /['"\\\r\n]/.test(name)) return undefined;
  const quoted = `${text.charAt(last.start)}${name}${text.charAt(last.start)}`;
  const lineBreak = /^\n[ \t]*$/.exec(text.slice(text.lastIndexOf("\n", last.start), last.start))?.[0];
  if (!lineBreak) return [{ start: last.end, end: last.end, text: `, ${quoted}` }];
  const { start, end } = getTrailingComment(text, last.end);
  const [carriageReturn, comma] = [text.includes("\r\n") ? "\r" : "", start > last.end ? "," : ""];
  return [{ start: last.end, end, text: `,${text.slice(start, end)}${carriageReturn}${lineBreak}${quoted}${comma}` }];
}
