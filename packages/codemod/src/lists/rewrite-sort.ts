import { findReferences, isExported, resolveBinding } from "@prompt-cache/analysis";
import type { CallNode } from "@prompt-cache/analysis";
import { getCommentsAbove, getCommentsIn, getTrailingComment } from "../text/comments.ts";
import type { EditBuffer } from "../text/edit-buffer.ts";
import { printItems } from "../text/layout.ts";

/** Makes `sort` compare tools by their index in the order list `order`. */
export function sortByRank(buffer: EditBuffer, sort: CallNode, keyPath: string[], order: string): void {
  const isEntry = keyPath[0] === "0";
  const printRank = (tool: string): string => `${order}.indexOf(${isEntry ? tool : [tool, ...keyPath].join(".")})`;
  const text = `${isEntry ? "([a], [b])" : "(a, b)"} => ${printRank("a")} - ${printRank("b")}`;
  const open = buffer.source.indexOf("(", sort.callee.end);
  removeComparator(buffer, sort);
  buffer.replace(
    { start: open, end: sort.end },
    printItems(buffer, [{ text }], { open: "(", close: ")", linePrefix: buffer.getLinePrefix(open) }),
  );
}

/** Removes a named comparator that nothing else uses. */
export function removeComparator(buffer: EditBuffer, { arguments: [comparator] }: CallNode): void {
  const binding = comparator && resolveBinding(comparator);
  if (!binding || findReferences(binding).length > 1 || isExported(binding)) return;
  const statement = binding.kind === "function" ? binding.declaration : binding.declaration.parent;
  const isAlone =
    binding.kind === "function" || (statement?.type === "VariableDeclaration" && statement.declarations.length === 1);
  if (!statement || !isAlone) return;
  const hasComments =
    getCommentsIn(buffer.file, statement).length + getCommentsAbove(buffer.file, statement).length > 0;
  if (!hasComments && !getTrailingComment(buffer.file, statement)) buffer.removeStatement(statement);
}

/** Without the sort, a comparator that has a name may be left unused, which can be a type error. */
export function hasNamedComparator(sort: CallNode): boolean {
  return sort.arguments.some(({ type }) => type === "Identifier");
}
