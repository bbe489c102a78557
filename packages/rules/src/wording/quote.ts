import { getSourceText } from "@prompt-cache/analysis";
import type { Node } from "@prompt-cache/analysis";

const DEFAULT_LENGTH = 50;

/** `text` as a message shows it: on one line, between backticks, and at most `maxLength` characters long. */
export function quoteText(text: string, maxLength = DEFAULT_LENGTH): string {
  const line = text.replace(/\s+/g, " ").replaceAll("`", "'");
  return `\`${line.length > maxLength ? `${line.slice(0, maxLength - 1).toWellFormed()}…` : line}\``;
}

export function quoteCode(node: Node, maxLength = DEFAULT_LENGTH): string {
  return quoteText(getSourceText(node), maxLength);
}
