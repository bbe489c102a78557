import fs from "node:fs";
import writeFileAtomic from "write-file-atomic";
import type { RunPlan, PlannedFile } from "./plan.ts";
import { findUncommittedFiles } from "./uncommitted.ts";

const WRITE_BITS = 0o222;

/** Replaces a file atomically, or returns why it cannot. */
function writeFile({ path, before, after }: PlannedFile): string | undefined {
  try {
    if (fs.readFileSync(path, "utf8") !== before) return "it changed while the migration was being planned";
    // Renaming a new file over it would succeed whatever its permissions.
    if ((fs.statSync(path).mode & WRITE_BITS) === 0) return "it is read-only";
    fs.accessSync(path, fs.constants.W_OK);
    writeFileAtomic.sync(path, after);
    return undefined;
  } catch (error) {
    return `it cannot be written (${(error as NodeJS.ErrnoException).code ?? String(error)})`;
  }
}

/** Writes a plan's files, and returns the plan without those that failed. */
export function applyPlan({ files, failures }: RunPlan, isInScope: (file: string) => boolean, force: boolean): RunPlan {
  const changed = files.filter(({ before, after }) => before !== after);
  const uncommittedFiles = force ? new Set() : findUncommittedFiles(changed.map(({ path }) => path));
  const getRefusal = (path: string): string | undefined => {
    if (!isInScope(path)) return "it is the target of a symbolic link, outside the checkout. Pass --force to change it";
    return uncommittedFiles.has(path) ? "it has uncommitted changes. Commit them, or pass --force" : undefined;
  };
  const writeFailures = changed.flatMap((file) => {
    const reason = getRefusal(file.path) ?? writeFile(file);
    return reason ? { path: file.path, reason } : [];
  });
  const failedPaths = new Set(writeFailures.map(({ path }) => path));
  return {
    files: files.filter(({ path }) => !failedPaths.has(path) && isInScope(path)),
    failures: [...failures, ...writeFailures],
  };
}
