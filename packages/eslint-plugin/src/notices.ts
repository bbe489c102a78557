import { formatNotice, getSkippedFiles } from "@prompt-cache/rules";
import type { FileLint } from "@prompt-cache/rules";

const emittedKeys = new Set<string>();

/**
 * Emits each skipped file and analysis limit as a process warning, once per process. A lint message would fail a
 * build under `strict` or `--max-warnings 0`.
 */
export function emitNotices(lint: FileLint): void {
  for (const notice of [...getSkippedFiles(lint.project), ...lint.notices]) {
    // Without the position, which changes with every keystroke in an editor.
    const key = `${notice.filePath}\0${notice.reason}`;
    if (emittedKeys.has(key)) continue;
    emittedKeys.add(key);
    process.emitWarning(formatNotice(notice), "PromptCacheWarning");
  }
}
