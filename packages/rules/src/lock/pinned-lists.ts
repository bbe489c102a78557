import path from "node:path";
import {
  findOrderListNames,
  findOrderLists,
  findReadLists,
  findRearrangements,
  findRoot,
  findSentLists,
  getLocalName,
  isTestFile,
  isUnrelated,
  memoize,
  splitListId,
} from "@prompt-cache/analysis";
import type { ListReference, OrderList, Project, Rearrangement, SourceFile } from "@prompt-cache/analysis";
import { findCommittedList, getBase } from "./commits.ts";
import type { Lock } from "./format.ts";
import { findLockedList, findLockEntry, getEntriesByPath } from "./lock-entries.ts";

/** `lock`, and the lock on the base branch. Deleting an entry on a branch does not unpin its list there. */
function getActiveLocks(project: Project, lock: Lock): Lock[] {
  const baseLock = getBase(project)?.mergeBase.lock;
  return baseLock ? [lock, baseLock] : [lock];
}

export function hasLockedLists(project: Project, file: string, lock: Lock): boolean {
  return getActiveLocks(project, lock).some((active) => getEntriesByPath(active).has(project.getRelativePath(file)));
}

/** Whether the file of `list` is linted against the lock of the list's project. */
export function isCheckedInOwnFile({ project, file }: OrderList): boolean {
  const isExcluded = project.isIgnored(file.path) || isTestFile(project.getRelativePath(file.path));
  return !isExcluded && (findRoot(path.dirname(file.path)) ?? project.root) === project.root;
}

/** A list stays pinned when an edit gives it a name that no tool can have. */
function isPinnedByName(list: OrderList): boolean {
  const former = isUnrelated(list) ? findCommittedList(list) : list;
  return former !== undefined && !isUnrelated(former);
}

/** The pinned lists that are reported in `file`: its own, and those of other files that only it shows to be pinned. */
export function findPinnedLists(project: Project, file: SourceFile, lock: Lock): ListReference[] {
  const lockedLists = new Set(
    getActiveLocks(project, lock).flatMap((active) =>
      (getEntriesByPath(active).get(project.getRelativePath(file.path)) ?? []).flatMap(
        ({ id }) => findLockedList(project, active, id) ?? [],
      ),
    ),
  );
  const isReportedHere = ({ list }: ListReference): boolean =>
    findLockEntry(lock, list)
      ? list.file !== file && !isCheckedInOwnFile(list)
      : !lockedLists.has(list) && isPinnedByName(list);
  return [
    ...lockedLists.values().map((list) => ({ list, node: list.declaration.id })),
    ...findOrderLists(project, file).filter(isReportedHere),
  ];
}

/** Whether `list` is pinned, as far as `lock`, the list's own file and `file` show. */
export function isPinned(list: OrderList, file: SourceFile, lock: Lock): boolean {
  return (
    findLockEntry(lock, list) !== undefined ||
    [list.file, file].some((source) =>
      findPinnedLists(list.project, source, lock).some((pinned) => pinned.list === list),
    )
  );
}

/** The local names of the locked lists that another file can refer to: module variables and class members. */
const getSharedNames = memoize((lock: Lock): string[] => {
  const names = lock.keys().map((id) => splitListId(id).name);
  return [
    ...new Set(
      names.filter((name) => name !== "default" && /^(?:[^.]+|[A-Z][^.]*\.[^.]+)$/.test(name)).map(getLocalName),
    ),
  ];
});

/** The names under which `text` may refer to lists in `lock`. */
export function findLockedNames(lock: Lock, text: string): string[] {
  return getSharedNames(lock).filter((name) => text.includes(name));
}

/** The names under which `file` may refer to pinned lists. */
export function findPinnedListNames(project: Project, file: SourceFile, lock: Lock): Set<string> {
  const ownNames = findPinnedLists(project, file, lock).map(({ list }) => list.declaration.name);
  return new Set([...findOrderListNames(file), ...findLockedNames(lock, file.text), ...ownNames]);
}

/** The lists of tools in `file` that are built from an order list, and have no entry in `lock`. */
export function findUnlockedSentLists(project: Project, file: SourceFile, lock: Lock): Map<OrderList, OrderList> {
  const pinned = new Set(findPinnedLists(project, file, lock).map(({ list }) => list));
  const imported = findReadLists(project, file, findOrderListNames(file)).filter((list) => isPinned(list, file, lock));
  const sources = [...new Set([...pinned, ...imported])].filter((list) => !list.containsTools);
  const pairs = sources.flatMap((source) => [...findSentLists(source, file)]);
  return new Map(pairs.filter(([list]) => list.file === file && !pinned.has(list)));
}

/** The operations in `file` that move the entries of pinned lists. */
export function findPinnedRearrangements(project: Project, file: SourceFile, lock: Lock): Rearrangement[] {
  const names = findPinnedListNames(project, file, lock);
  return names.size === 0 ? [] : findRearrangements(project, file, names, (list) => isPinned(list, file, lock));
}
