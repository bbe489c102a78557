import { getSourceText } from "@prompt-cache/analysis";
import type { Node } from "@prompt-cache/analysis";

const MAX_QUOTE_LENGTH = 40;

/** Why code cannot move, as the rest of a sentence whose subject is that code: "uses the local `venue`". */
export type SkipReason = string;

export interface SkippedMove {
  reason: SkipReason;
  /** No analyzed code changes the value. It stays only because sharing it, or evaluating it early, is not proven safe. */
  isConstant?: boolean;
}

/** The source of `node` in backticks, truncated for use in a `SkipReason`. */
export function quoteNode(node: Node): string {
  const text = getSourceText(node)
    .split("\n")
    .map((line) => line.trim())
    .join("");
  return `\`${text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text}\``;
}

export function findFirstReason<Item>(
  items: readonly Item[],
  check: (item: Item) => SkipReason | undefined,
): SkipReason | undefined {
  for (const item of items) {
    const reason = check(item);
    if (reason) return reason;
  }
  return undefined;
}
