import { getPropertyName } from "@prompt-cache/analysis";
import type { Node, SourceFile } from "@prompt-cache/analysis";

/** The fields that record a node's position or spelling rather than its meaning. */
const LAYOUT_FIELDS = new Set(["start", "end", "range", "parent", "shorthand"]);

function serializeTree({ program }: SourceFile): string {
  return JSON.stringify(program, function (this: Node, field, value: unknown) {
    if (LAYOUT_FIELDS.has(field) || (field === "raw" && this.type === "Literal")) return undefined;
    if (typeof value === "bigint") return `${value}n`;
    // Formatters add and remove the quotes around keys, and empty statements.
    if (field === "key") return getPropertyName(this) ?? value;
    return Array.isArray(value) ? value.filter((node: Node | null) => node?.type !== "EmptyStatement") : value;
  });
}

/** Whether two texts differ only in layout, so that every string, template and key order is the same in both. */
export function hasSameSyntaxTree(first: SourceFile, second: SourceFile): boolean {
  return !first.problem && !second.problem && serializeTree(first) === serializeTree(second);
}
