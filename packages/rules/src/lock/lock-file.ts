import fs from "node:fs";
import path from "node:path";
import { LOCK_FILE, ProjectError, readText } from "@prompt-cache/analysis";
import type { Project } from "@prompt-cache/analysis";
import { Lock, parseLock } from "./format.ts";

export function getLockPath(root: string): string {
  return path.join(root, LOCK_FILE);
}

/** The lock under `root`, empty if there is none. Throws a ProjectError if there is one that cannot be used. */
export function readLock(root: string): Lock {
  const file = getLockPath(root);
  if (!fs.lstatSync(file, { throwIfNoEntry: false })) return new Lock();
  let text: string;
  try {
    text = readText(file);
  } catch (cause) {
    throw new ProjectError(`${file} cannot be read: ${(cause as Error).message}`, { cause });
  }
  return parseLock(text, file);
}

/** The lock in the project's current snapshot, or what is wrong with it. It is parsed again only when it changes. */
export function getCurrentLock(project: Project): Lock | ProjectError {
  return project.memoizeQuery(project, getCurrentLock, () => {
    const text = project.getText(getLockPath(project.root));
    try {
      return text === undefined ? readLock(project.root) : parseLock(text, LOCK_FILE);
    } catch (error) {
      if (error instanceof ProjectError) return error;
      throw error;
    }
  });
}
