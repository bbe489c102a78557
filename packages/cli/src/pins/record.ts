import { isDeepStrictEqual } from "node:util";
import type { OrderList } from "@prompt-cache/analysis";
import {
  compareWithBase,
  compareWithBaseline,
  createAcceptance,
  findLockEntry,
  fitsVersion1,
  formatLock,
  getAcceptanceBases,
  getLockedLists,
  getLockPath,
  getMemberIds,
} from "@prompt-cache/rules";
import type { Lock, LockEntry } from "@prompt-cache/rules";
import writeFileAtomic from "write-file-atomic";
import { describeListChange, limitLines } from "./format.ts";
import { getListTools } from "./list-tools.ts";
import type { ListTool } from "./list-tools.ts";
import type { Job, PlannedList } from "./plan.ts";

/** The entry that records a list. One that only repeats its source becomes an alias, and has no `listTools`. */
export function createEntry({ list, source }: PlannedList, lock: Lock): LockEntry & { listTools?: ListTool[] } {
  const existing = findLockEntry(lock, list);
  const aliasOf = source && !list.registrations ? source.id : existing?.aliasOf;
  const targetIds = aliasOf === source?.id ? source?.memberIds : getMemberIds(lock.get(aliasOf ?? "")?.tools ?? []);
  if (aliasOf && (!existing || existing.aliasOf) && isDeepStrictEqual(targetIds, list.memberIds)) {
    const tools = list.entries.map((entry) => ({ name: entry.name, source: entry.source, fingerprint: null }));
    return { tools, aliasOf, requiresVersion2: true };
  }
  const tools = getListTools(list);
  return { tools, listTools: tools, requiresVersion2: existing?.requiresVersion2 || !fitsVersion1(list) };
}

/** A copy of the job's lock without its stale entries, and without entries whose list now has another ordinal. */
export function copyWithoutStaleEntries({ lock, lists, staleEntries }: Job): Lock {
  const copy = lock.clone();
  for (const { entry } of staleEntries) copy.delete(entry.id);
  for (const { list } of lists.values()) {
    const entry = findLockEntry(lock, list);
    if (entry && entry.id !== list.id) copy.delete(entry.id);
  }
  return copy;
}

/** Records in `next` which orders `list` replaces. Returns a line for each change that only a base branch shows. */
function acceptList(list: OrderList, lock: Lock, next: Lock): string[] {
  const own = compareWithBaseline(list, lock);
  const comparisons = [own, ...getAcceptanceBases(list.project).map((base) => compareWithBase(list, base))];
  const broken = comparisons.filter(({ breakingChanges }) => breakingChanges.length > 0);
  const [first] = broken;
  if (!first) return [];
  const replaced = broken.map(({ baseline }) => baseline);
  next.acceptances.set(list.id, createAcceptance(replaced, list.memberIds, lock.acceptances.get(list.id)));
  const lines = first.breakingChanges.map(
    (change) => `Accepted against ${first.baseRef}: ${describeListChange(change)} in ${list.id}.`,
  );
  return first === own ? [] : limitLines(lines);
}

/** Records the acceptance of every change in `job`, so that `check --base` passes it. Returns lines to print. */
export function recordAcceptances({ lock, project, lists, staleEntries }: Job, next: Lock): string[] {
  const baseLocks = project ? getAcceptanceBases(project).map(({ mergeBase }) => mergeBase.lock) : [];
  for (const id of lock.acceptances.keys()) {
    if (![next, ...baseLocks].some((other) => other.has(id))) next.acceptances.delete(id);
  }
  for (const { entry, kind } of staleEntries) {
    const versions = [entry, ...baseLocks.flatMap(getLockedLists).filter(({ id }) => id === entry.id)];
    const replaced = versions.map(({ memberIds }) => memberIds);
    if (kind === "missing") next.acceptances.set(entry.id, createAcceptance(replaced, [], undefined));
  }
  return [...lists.values()].flatMap(({ list }) => (next.has(list.id) ? acceptList(list, lock, next) : []));
}

/** Writes `after` to the lock under `root`, unless it has the same content as `before`. Returns whether it did. */
export function writeLock(root: string, before: Lock, after: Lock): boolean {
  const text = formatLock(after);
  if (text === formatLock(before)) return false;
  writeFileAtomic.sync(getLockPath(root), text);
  return true;
}
