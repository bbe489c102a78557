import type { Project } from "@prompt-cache/analysis";
import type { Literal } from "../ast/literals.ts";
import type { EditBuffer } from "../text/edit-buffer.ts";
import { getItems, printItems } from "../text/layout.ts";
import type { Item } from "../text/layout.ts";
import { joinCondition } from "../text/line-joining.ts";
import { printPropertyKey } from "../text/snippets.ts";
import { getEntries } from "./entries.ts";
import type { ListEntry } from "./entries.ts";
import type { Push } from "./pushes.ts";

function printProperty(buffer: EditBuffer, name: string, text: string): string {
  return buffer.stripMarkers(text) === name ? text : `${printPropertyKey(name, buffer.style)}: ${text}`;
}

/** An array's entries as the properties of a record. */
export function convertToProperties(
  project: Project,
  buffer: EditBuffer,
  literal: Literal,
  entries: ListEntry[],
  inRun: (entry: ListEntry) => boolean,
): Item[] {
  for (const entry of entries.filter(inRun)) {
    for (const branch of entry.branches ?? []) {
      const items = convertToProperties(project, buffer, branch, getEntries(project, branch), () => true);
      buffer.replace(
        branch,
        printItems(buffer, items, { open: "{", close: "}", linePrefix: buffer.getLinePrefix(branch.start) }),
      );
    }
    if (entry.branches) joinCondition(buffer, entry.node);
  }
  return getItems(buffer, literal).map((item, i) => {
    const entry = entries[i] as ListEntry;
    return inRun(entry) && !entry.branches
      ? { ...item, text: printProperty(buffer, entry.names?.[0] ?? "", item.text) }
      : item;
  });
}

/** Removes a push statement, and returns its tools as the properties of a record. */
export function convertPushToProperties(
  buffer: EditBuffer,
  { statement, condition, tools, entry }: Push,
  linePrefix: string,
): Item[] {
  const items: Item[] = tools.map((tool, i) => ({
    text: printProperty(buffer, entry.names?.[i] ?? "", buffer.getDedentedText(tool)),
  }));
  let pushed = items;
  if (condition) {
    const needsParentheses = /^(Conditional|Assignment|Sequence|Yield)Expression$/.test(condition.type);
    const test = needsParentheses ? `(${buffer.getDedentedText(condition)})` : buffer.getDedentedText(condition);
    pushed = [{ text: printItems(buffer, items, { open: `...(${test} ? {`, close: "} : {})", linePrefix }) }];
  }
  const { above, after } = buffer.detachComments(statement);
  buffer.removeStatement(statement);
  return pushed.map((item, i) => ({
    ...item,
    above: i === 0 && above.length > 0 ? above : undefined,
    after: i === pushed.length - 1 && after ? [after] : undefined,
  }));
}
