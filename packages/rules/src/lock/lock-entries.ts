import { findListsWithSameName, memoize, splitListId, stripOrdinal } from "@prompt-cache/analysis";
import type { OrderList, Project } from "@prompt-cache/analysis";
import { getMemberIds } from "./format.ts";
import type { Lock, LockEntry } from "./format.ts";
import { findClosest, findCounterpart, maySucceed, pairLists } from "./matching.ts";
import type { ListVersion } from "./matching.ts";

export type LockedList = LockEntry & ListVersion;

/** The lock's entries, with their ids. */
export const getLockedLists = memoize((lock: Lock): LockedList[] =>
  [...lock].map(([id, entry]) => ({ ...entry, id, memberIds: getMemberIds(entry.tools) })),
);

/** The lock's entries, by the path of their file. */
export const getEntriesByPath = memoize((lock: Lock) =>
  Map.groupBy(getLockedLists(lock), ({ id }) => splitListId(id).path),
);

const getEntriesByName = memoize((lock: Lock) => Map.groupBy(getLockedLists(lock), ({ id }) => stripOrdinal(id)));

/** The entry that has the file and the qualified name of `list`. */
export function findLockEntry(lock: Lock, list: OrderList): LockedList | undefined {
  return findCounterpart(list, getEntriesByName(lock).get(stripOrdinal(list.id)) ?? []);
}

/** The list of `project` whose entry in `lock` has the id `id`. */
export function findLockedList(project: Project, lock: Lock, id: string): OrderList | undefined {
  const pairs = pairLists(findListsWithSameName(project, id), getEntriesByName(lock).get(stripOrdinal(id)) ?? []);
  return pairs.entries().find(([, entry]) => entry.id === id)?.[0];
}

/** The entry of `list`, or else the entry that it had before it was moved or renamed. */
export function findBaselineEntry(lock: Lock, list: OrderList): LockedList | undefined {
  const isPredecessor = (entry: LockedList): boolean =>
    maySucceed(list, entry) && !findLockedList(list.project, lock, entry.id);
  return findLockEntry(lock, list) ?? findClosest(list, getLockedLists(lock).filter(isPredecessor));
}
