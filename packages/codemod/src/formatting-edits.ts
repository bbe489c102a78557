import { skipParentWrappers } from "@prompt-cache/analysis";
import type { Node } from "@prompt-cache/analysis";
import { isLiteral } from "./ast/literals.ts";
import type { Literal } from "./ast/literals.ts";
import type { Ordering } from "./lists/forms.ts";
import type { EditTask, MovedTool } from "./moves/plan-moves.ts";
import type { EditBuffer } from "./text/edit-buffer.ts";
import { canReprint, getItems, isExpanded, printItems } from "./text/layout.ts";
import { getSingleLineParent, joinCondition, predictLinePrefix } from "./text/line-joining.ts";

function reprintLiteral(buffer: EditBuffer, literal: Literal, expanded: boolean): void {
  const [open, close] = literal.type === "ArrayExpression" ? ["[", "]"] : ["{", "}"];
  buffer.replace(
    literal,
    printItems(buffer, getItems(buffer, literal), {
      open,
      close,
      expanded,
      linePrefix: predictLinePrefix(buffer, literal),
    }),
  );
}

/** The spread of which a literal is a branch, as in `...(admin ? [refund] : [])`. */
function getEnclosingSpread(literal: Node): Node | undefined {
  let ancestor = literal.parent;
  while (/^(Conditional|Logical)Expression$/.test(ancestor?.type ?? "")) ancestor = ancestor?.parent;
  return ancestor?.type === "SpreadElement" ? ancestor : undefined;
}

/** Reprints the lists whose tools have become constants, which may now fit on one line. */
function planCollapseEdits(buffer: EditBuffer, moved: MovedTool[], orderings: Ordering[]): EditTask[] {
  const containers = moved.flatMap(({ extent, tool: { whole } }) => {
    const parent = extent === "whole" ? whole?.node.parent : undefined;
    return (parent?.type === "Property" ? parent.parent : parent) ?? [];
  });
  const rewritten = new Set<Node>(orderings.flatMap((one) => (one.form === "lookup" ? one.list.literal : [])));
  const isRewritten = (literal: Node): boolean => {
    const outer = literal.type === "ArrayExpression" ? getEnclosingSpread(literal)?.parent : undefined;
    return rewritten.has(literal) || (!!outer && isRewritten(outer));
  };
  const literals = [...new Set(containers)]
    .filter(isLiteral)
    .filter((one) => canReprint(buffer.file, one) && !isRewritten(one));
  const spreads = new Set(literals.flatMap((literal) => getEnclosingSpread(literal) ?? []));
  return [
    ...literals.map((node) => ({
      node,
      run: () => reprintLiteral(buffer, node, node.type === "ObjectExpression" && isExpanded(buffer, node)),
    })),
    ...[...spreads].map((node) => ({ node, run: () => joinCondition(buffer, node) })),
  ];
}

/** Expands the one-line objects that an order list has made wider than the line width. */
function planExpandEdits(buffer: EditBuffer, orderings: Ordering[]): EditTask[] {
  const containers = new Set<Literal>();
  for (const ordering of orderings) {
    const values =
      ordering.form === "option"
        ? ordering.properties.map(({ value }) => value)
        : [skipParentWrappers(ordering.sort ?? ordering.node)];
    for (const value of values) {
      for (
        let ancestor = getSingleLineParent(buffer, value);
        ancestor;
        ancestor = getSingleLineParent(buffer, ancestor)
      ) {
        containers.add(ancestor);
      }
    }
  }
  return [...containers].map((node) => {
    const linePrefix = predictLinePrefix(buffer, node);
    const run = (): void => {
      const text = buffer.getText(node);
      const didFit = buffer.fits(buffer.source.slice(node.start, node.end), linePrefix);
      if (!buffer.isOneLine(text) || (didFit && !buffer.fits(`${text});`, linePrefix))) {
        reprintLiteral(buffer, node, true);
      }
    };
    return { node, run };
  });
}

/** The changes of layout that a formatter would make around the edits. */
export function planFormattingEdits(buffer: EditBuffer, moved: MovedTool[], orderings: Ordering[]): EditTask[] {
  return [...planCollapseEdits(buffer, moved, orderings), ...planExpandEdits(buffer, orderings)];
}
