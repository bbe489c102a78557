/** The number of characters around a node that are searched for whitespace and punctuation. */
export const LOOKAROUND_LENGTH = 200;

export function getIndentAt(text: string, offset: number): string {
  const start = getLineStart(text, offset);
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? "";
}

export function getLineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Replaces the indentation `from` with `to` on every line but the first. */
export function reindent(text: string, from: string, to: string): string {
  if (from === to) return text;
  return text.replace(/\n([ \t]*)(?![ \t\r\n])/g, (_, indent: string) => `\n${to}${indent.slice(from.length)}`);
}
