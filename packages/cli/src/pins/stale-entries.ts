import fs from "node:fs";
import path from "node:path";
import {
  findCheckout,
  findListsWithSameName,
  findSentLists,
  getAncestorDirectories,
  getListId,
  getLocalName,
  getRealPath,
  Projects,
  splitListId,
  walkDirectory,
} from "@prompt-cache/analysis";
import type { OrderList, Project } from "@prompt-cache/analysis";
import {
  Checkout,
  findBaselineEntry,
  findClosest,
  findUnlockedSentLists,
  findLockedList,
  findLockEntry,
  getLockPath,
  maySucceed,
} from "@prompt-cache/rules";
import type { Lock, LockedList } from "@prompt-cache/rules";
import { formatPath } from "../notices.ts";
import { getExclusionReason } from "../select-files.ts";
import type { Selection } from "../select-files.ts";

/** A lock entry that guards no list. */
export interface StaleEntry {
  entry: LockedList;
  reason: string;
  /** `unreadable`: its file cannot be parsed. `obsolete`: its tools are sent through another list now. */
  kind: "missing" | "unreadable" | "obsolete";
}

/** The lock in one directory, which need not be the root of a project any more. */
export class LockDirectory {
  readonly root: string;
  readonly #getProject: (directory: string) => Project;

  constructor(root: string, getProject: (directory: string) => Project) {
    this.root = root;
    this.#getProject = getProject;
  }

  getFile(id: string): string {
    return path.join(this.root, splitListId(id).path);
  }

  /** The project that the file of the entry `id` belongs to. */
  getOwner(id: string): Project {
    return this.#getProject(path.dirname(this.getFile(id)));
  }

  /** Why `entry` of `lock` guards no list, if that is so. */
  findStaleEntry(lock: Lock, entry: LockedList): StaleEntry | undefined {
    const stale = this.#getReason(lock, entry.id);
    if (stale?.kind === "missing" && this.#isRenamedSentList(lock, entry)) return { entry, ...stale, kind: "obsolete" };
    const target = stale?.kind === "missing" && entry.aliasOf;
    if (!stale || !target) return stale && { entry, ...stale };
    const source = this.#getReason(lock, target) ? undefined : findLockedList(this.getOwner(target), lock, target);
    const isObsolete = !source || findSentLists(source).size > 0;
    return { entry, reason: stale.reason, kind: isObsolete ? "obsolete" : "missing" };
  }

  /** Whether the file of `entry` builds the same list from an order list under another name, which inherits the entry. */
  #isRenamedSentList(lock: Lock, { id }: LockedList): boolean {
    const [project, file] = [this.getOwner(id), this.getFile(id)];
    const source =
      project.root === this.root &&
      fs.existsSync(file) &&
      !getExclusionReason(project, file) &&
      project.getSourceFile(file);
    if (!source || findLockedList(project, lock, id)) return false;
    return findUnlockedSentLists(project, source, lock)
      .keys()
      .some((list) => findBaselineEntry(lock, list)?.id === id);
  }

  #getReason(lock: Lock, id: string): Omit<StaleEntry, "entry"> | undefined {
    const file = this.getFile(id);
    const missing = (reason: string): Omit<StaleEntry, "entry"> => ({ reason, kind: "missing" });
    if (!fs.existsSync(file)) {
      return Checkout.find(this.root)?.isExcludedBySparseCheckout(file)
        ? undefined
        : missing("its file no longer exists");
    }
    const project = this.getOwner(id);
    if (project.root !== this.root) {
      return missing(`its file now belongs to the project in ${formatPath(project.root)}, which has its own lock`);
    }
    const isListed = project.listing.files.includes(getRealPath(file));
    const exclusionReason = getExclusionReason(project, file) ?? (isListed ? undefined : "git ignores it");
    if (exclusionReason) return missing(`its file is no longer checked (${exclusionReason})`);
    project.getSourceFile(file);
    const problem = project.skipped.get(file);
    if (problem) return { reason: problem, kind: "unreadable" };
    return findLockedList(project, lock, id) ? undefined : missing("its file no longer has such a list");
  }

  /** The list that `entry` became when it was moved or renamed: one of `pinnedLists`, or a list with its name. */
  findSuccessor(lock: Lock, entry: LockedList, pinnedLists: readonly OrderList[]): OrderList | undefined {
    const project = this.getOwner(entry.id);
    const { name } = splitListId(entry.id);
    const files = project.root === this.root ? project.findFilesWithWord(getLocalName(name)) : [this.getFile(entry.id)];
    const listsWithName = files
      .filter((file) => !getExclusionReason(project, file))
      .flatMap((file) => findListsWithSameName(project, getListId(project, file, name)));
    const isUnlocked = (list: OrderList): boolean => list.project.root !== this.root || !findLockEntry(lock, list);
    return findClosest(
      entry,
      [...listsWithName, ...pinnedLists].filter((list) => isUnlocked(list) && maySucceed(list, entry)),
    );
  }
}

/** The roots of `selections`, and every other directory at, above or below `paths` that has a lock. */
export function findLockDirectories(selections: readonly Selection[], paths: readonly string[]): LockDirectory[] {
  const projects = new Projects(getRealPath(process.cwd()));
  const selectedByRoot = new Map(selections.map(({ project }) => [project.root, project]));
  const getProject = (directory: string): Project => {
    const project = projects.getProject(directory);
    const selection = selections.find(
      (other) => other.project.root === project.root && other.files.some((file) => path.dirname(file) === directory),
    );
    return selection?.project ?? selectedByRoot.get(project.root) ?? project;
  };
  const lockFiles = (paths.length > 0 ? paths : ["."]).flatMap((argument) => {
    const target = getRealPath(path.resolve(argument));
    const isDirectory = fs.statSync(target, { throwIfNoEntry: false })?.isDirectory();
    const below = isDirectory ? (selectedByRoot.get(target)?.listing ?? walkDirectory(target)).lockFiles : [];
    const checkoutRoot = findCheckout(target) ?? "";
    const above = getAncestorDirectories(path.dirname(target)).filter((directory) =>
      directory.startsWith(checkoutRoot),
    );
    return [...below, ...above.map(getLockPath).filter(fs.existsSync)];
  });
  const otherRoots = lockFiles
    .map((file) => path.dirname(file))
    .filter((root) => !getExclusionReason(getProject(root), path.join(root, "index.js")));
  return [...new Set([...selectedByRoot.keys(), ...otherRoots])].map((root) => new LockDirectory(root, getProject));
}
