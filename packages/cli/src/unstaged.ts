import { isSourceFile, getRealPath } from "@prompt-cache/analysis";
import { Checkout } from "@prompt-cache/rules";
import { formatPath } from "./notices.ts";
import { UsageError } from "./usage-error.ts";

/**
 * Prints and returns the source files that `--skip-unstaged` excludes. Their content on disk is not part of the
 * pending commit, so it must neither fail that commit nor be recorded in its lock.
 */
export function getUnstagedFiles(isEnabled: boolean | undefined): Set<string> {
  if (!isEnabled) return new Set();
  const checkout = Checkout.find(getRealPath(process.cwd()));
  if (!checkout) throw new UsageError("--skip-unstaged requires a git checkout.");
  const files = checkout.listUnstagedFiles().filter(isSourceFile);
  if (files.length > 0) console.error(`Excluded because they are not staged: ${files.map(formatPath).join(", ")}.`);
  return new Set(files);
}
