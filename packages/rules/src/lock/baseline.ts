import type { OrderList } from "@prompt-cache/analysis";
import { isAccepted } from "./acceptance.ts";
import { diffLists, isBreaking } from "./changes.ts";
import type { Change, MemberIds } from "./changes.ts";
import { findCommittedList, getBase, getMergeHeadProject } from "./commits.ts";
import type { Base } from "./commits.ts";
import type { CommittedProject } from "./committed-project.ts";
import type { Lock } from "./format.ts";
import { findBaselineEntry } from "./lock-entries.ts";
import type { LockedList } from "./lock-entries.ts";

/** The changes other than appending between a list and one of its former orders. */
export interface Comparison {
  baseline: MemberIds;
  breakingChanges: Change[];
  /** Set if `baseline` is the order on a base branch. */
  baseRef?: string;
}

function isSubsequence(ids: MemberIds, indexes: Map<string | null, number>): boolean {
  return ids.every((id, index) => index === 0 || (indexes.get(ids[index - 1] ?? null) ?? 0) <= (indexes.get(id) ?? 0));
}

/**
 * The indexes of the list's entries, in the order closest to `baseline` that sends the same requests. Entries of
 * different branches are never sent together, so their relative order is free.
 */
function alignBranches({ entries, memberIds }: OrderList, baseline: MemberIds): number[] {
  const ranks = new Map(baseline.map((id, rank) => [id, rank]));
  const getRank = (index: number): number => ranks.get(memberIds[index] ?? null) ?? ranks.size;
  const groups = Map.groupBy(entries.keys(), (index) => entries[index]?.branches ?? index);
  return [...groups].flatMap(([branches, group]) => {
    if (typeof branches === "number") return group;
    const aligned = group.toSorted((a, b) => getRank(a) - getRank(b));
    const indexes = new Map(aligned.map((entryIndex, index) => [memberIds[entryIndex] ?? null, index]));
    return branches.every((branch) => isSubsequence(branch, indexes)) ? aligned : group;
  });
}

/** The changes from `baseline` to `list`, with the indexes of `list.entries`. */
export function diffWithList(baseline: MemberIds, list: OrderList): Change[] {
  const indexes = alignBranches(list, baseline);
  const currentIds = new Set<string | null>(list.memberIds);
  // A part that was unreadable, such as a file that git ignores, matches whatever the same expression gives now.
  const readableIds = baseline.every((id) => currentIds.has(id)) ? undefined : list.readableSourceIds;
  const before = baseline.map((id) => (readableIds?.has(id) && !currentIds.has(id) ? null : id));
  const changes = diffLists(
    before,
    indexes.map((index) => list.memberIds[index] as string),
  );
  return changes.map((change) => ({ ...change, index: indexes[change.index] ?? change.index }));
}

function compare(baseline: MemberIds, list: OrderList): Comparison {
  return { baseline, breakingChanges: diffWithList(baseline, list).filter(isBreaking) };
}

/** Whether `list` has the same entries under version 1 of the lock. */
export function fitsVersion1(list: OrderList): boolean {
  return (
    !list.registrations &&
    list.isReadable &&
    list.names.join() === list.version1Names.join() &&
    !list.names.includes(null)
  );
}

function compareWithHead(list: OrderList): Comparison {
  const head = compare(findCommittedList(list)?.memberIds ?? [], list);
  const mergeHead = head.breakingChanges.length > 0 && getMergeHeadProject(list.project);
  const incoming = mergeHead && findCommittedList(list, mergeHead);
  // Nothing says which side of a merge is deployed, so the result may extend either.
  const other = incoming ? compare(incoming.memberIds, list) : undefined;
  return other?.breakingChanges.length === 0 ? other : head;
}

/** Compares `list` with an entry of version 1 on the part of the list which that version could record. */
function compareWithPartialEntry({ memberIds }: LockedList, list: OrderList): Comparison {
  const getRecordedIds = (ids: MemberIds): MemberIds => (list.registrations ? ids.filter((id) => id !== null) : ids);
  const baseline = getRecordedIds(memberIds);
  if (!diffLists(baseline, getRecordedIds(list.version1Names)).some(isBreaking)) {
    return { baseline, breakingChanges: [] };
  }
  const directNames = new Set(list.version1Names);
  const isUnrecorded = ({ kind, name }: Change): boolean =>
    kind === "inserted" && !!list.registrations && !directNames.has(name);
  return {
    baseline,
    breakingChanges: compare(baseline, list).breakingChanges.filter((change) => !isUnrecorded(change)),
  };
}

function compareWithEntry(entry: LockedList, list: OrderList): Comparison {
  return entry.isPartial ? compareWithPartialEntry(entry, list) : compare(entry.memberIds, list);
}

/** `list` as the source of `committed` has it, or else as the lock there has it. */
function findVersionAt(committed: CommittedProject, list: OrderList): OrderList | LockedList | undefined {
  return findCommittedList(list, committed) ?? findBaselineEntry(committed.lock, list);
}

/**
 * The changes that this branch made to `list` since it left `base`. `baseline` is the order that `base` has now, which
 * is what an acceptance must replace.
 */
export function compareWithBase(list: OrderList, { ref, mergeBase, tip }: Base): Comparison {
  const former = findVersionAt(mergeBase, list);
  if (!former) return { baseline: [], breakingChanges: [] };
  const { breakingChanges } = "tools" in former ? compareWithEntry(former, list) : compare(former.memberIds, list);
  const latest = breakingChanges.length > 0 ? findVersionAt(tip, list) : undefined;
  return { baseline: (latest ?? former).memberIds, breakingChanges, baseRef: ref };
}

/** Compares `list` with its entry in `lock` and with the base ref. What neither covers is compared with HEAD. */
export function compareWithBaseline(list: OrderList, lock: Lock): Comparison {
  const entry = findBaselineEntry(lock, list);
  const locked = entry && compareWithEntry(entry, list);
  if (locked?.breakingChanges.length) return locked;
  const base = getBase(list.project);
  if (!base) return locked && !(entry.isPartial && !fitsVersion1(list)) ? locked : compareWithHead(list);

  const comparison = compareWithBase(list, base);
  const acceptance = lock.acceptances.get(entry?.id ?? list.id);
  return isAccepted(acceptance, comparison.baseline, list.memberIds)
    ? { ...comparison, breakingChanges: [] }
    : comparison;
}
