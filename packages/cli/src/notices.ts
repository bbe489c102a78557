import { getRelativePath } from "@prompt-cache/analysis";
import { formatNotice, getDocsPath } from "@prompt-cache/rules";
import type { Notice } from "@prompt-cache/rules";
import { escapeControlCharacters } from "./printable.ts";

export function formatPath(file: string): string {
  return escapeControlCharacters(getRelativePath(process.cwd(), file) || ".");
}

/** The path of an installed docs page, which a terminal can open. */
export function formatDocsPath(page: string): string {
  return formatPath(getDocsPath(page));
}

export function printNotice(notice: Notice): void {
  console.error(escapeControlCharacters(formatNotice(notice)));
}

export function printSkipped(filePath: string, reason: string): void {
  printNotice({ kind: "skipped", filePath, reason });
}

/** Several files can reach one limit. The result is sorted by text, so it does not depend on the order of analysis. */
export function deduplicateNotices(notices: Notice[]): Notice[] {
  return [...new Map(notices.map((notice) => [formatNotice(notice), notice]))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, notice]) => notice);
}
