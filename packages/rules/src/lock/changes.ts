import { formatMemberId, getMemberId, isRuntimeId } from "@prompt-cache/analysis";

/** A list's member ids in order. Null is a run-time part of unknown source, as version 1 of the lock records them. */
export type MemberIds = readonly (string | null)[];

export interface Change {
  /** `resolved`: a name replaces a run-time part. `unreadable`: a run-time part replaces a name. */
  kind: "appended" | "inserted" | "moved" | "renamed" | "removed" | "resolved" | "unreadable";
  /** The tool's name, or the source of a run-time part. */
  name: string;
  /** For `renamed`, the former name or source. */
  formerName?: string;
  /** The index in the new list. For a former name, that of the entry which now has its position. */
  index: number;
  /** The index in the old list, unless the entry is new. */
  formerIndex?: number;
}

/** Whether `change` may move a tool that is already cached. */
export function isBreaking({ kind }: Change): boolean {
  return kind !== "appended" && kind !== "resolved";
}

/** The first index of each id. */
function getIndexes(ids: MemberIds): Map<string, number> {
  const indexes = new Map<string, number>();
  for (const [index, id] of ids.entries()) if (id !== null) indexes.getOrInsert(id, index);
  return indexes;
}

/** The largest set of ids that keep their relative order: a longest increasing subsequence, in O(n log n). */
function findUnmovedIds(former: Map<string, number>, current: Map<string, number>): Set<string> {
  interface Subsequence {
    id: string;
    formerIndex: number;
    previous: Subsequence | undefined;
  }
  const bestOfLength: Subsequence[] = [];
  for (const id of current.keys()) {
    const formerIndex = former.get(id);
    if (formerIndex === undefined) continue;
    let [low, high] = [0, bestOfLength.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((bestOfLength[middle] as Subsequence).formerIndex < formerIndex) low = middle + 1;
      else high = middle;
    }
    bestOfLength[low] = { id, formerIndex, previous: bestOfLength[low - 1] };
  }
  const ids = new Set<string>();
  for (let link = bestOfLength.at(-1); link; link = link.previous) ids.add(link.id);
  return ids;
}

/** The ids between two unmoved ids that the other list lacks. */
interface Gap {
  ids: string[];
  /** The index of a null in the gap. */
  wildcardIndex?: number;
}

/** The gaps of `ids`, by the unmoved id that precedes them. */
function getGaps(ids: MemberIds, otherIndexes: Map<string, number>, unmovedIds: Set<string>): Map<string | null, Gap> {
  let gap: Gap = { ids: [] };
  const gaps = new Map<string | null, Gap>([[null, gap]]);
  const seen = new Set<string>();
  for (const [index, id] of ids.entries()) {
    if (id === null) gap.wildcardIndex ??= index;
    else if (seen.size === seen.add(id).size) continue;
    else if (unmovedIds.has(id)) gaps.set(id, (gap = { ids: [] }));
    else if (!otherIndexes.has(id)) gap.ids.push(id);
  }
  return gaps;
}

const UNKNOWN_SOURCE = "…";

function isSingleRuntimeId(id: string): boolean {
  return isRuntimeId(id) && !formatMemberId(id).startsWith("...");
}

/** The fewest changes that turn `before` into `after`, in the order of `after`. Repeated ids are ignored. */
export function diffLists(before: MemberIds, after: MemberIds): Change[] {
  const afterIds = after.map((id, index) => id ?? getMemberId({ name: null, source: `${UNKNOWN_SOURCE}${index}` }));
  const [formerIndexes, indexes] = [getIndexes(before), getIndexes(afterIds)];
  const unmovedIds = findUnmovedIds(formerIndexes, indexes);
  const lastKeptIndex = [...indexes].findLast(([id]) => formerIndexes.has(id))?.[1] ?? -1;
  const changes: Change[] = [];
  const addChange = (kind: Change["kind"], id: string, more?: Partial<Change>): void => {
    changes.push({
      kind,
      name: formatMemberId(id),
      index: indexes.get(id) ?? 0,
      formerIndex: formerIndexes.get(id),
      ...more,
    });
  };
  for (const id of indexes.keys()) if (formerIndexes.has(id) && !unmovedIds.has(id)) addChange("moved", id);

  const formerGaps = getGaps(before, indexes, unmovedIds);
  for (const [anchor, { ids: added }] of getGaps(afterIds, formerIndexes, unmovedIds)) {
    const { ids: removed = [], wildcardIndex } = formerGaps.get(anchor) ?? {};
    const gapIndex = anchor === null ? 0 : (indexes.get(anchor) as number) + 1;
    if (wildcardIndex !== undefined) {
      if (added.length === 0) addChange("removed", UNKNOWN_SOURCE, { index: gapIndex, formerIndex: wildcardIndex });
      for (const id of added) if (!isRuntimeId(id)) addChange("resolved", id);
      for (const id of removed) addChange("removed", id, { index: gapIndex });
    } else if (removed.length > 0 && !removed.some(isRuntimeId) && added.some(isRuntimeId)) {
      for (const id of removed) addChange("unreadable", id, { index: indexes.get(added.find(isRuntimeId) as string) });
    } else {
      for (const [offset, id] of added.entries()) {
        const formerId = removed[offset];
        if (formerId === undefined) {
          addChange((indexes.get(id) as number) > lastKeptIndex ? "appended" : "inserted", id);
        } else if (isSingleRuntimeId(formerId) && !isRuntimeId(id)) addChange("resolved", id);
        else {
          addChange("renamed", id, { formerName: formatMemberId(formerId), formerIndex: formerIndexes.get(formerId) });
        }
      }
      for (const id of removed.slice(added.length)) addChange("removed", id, { index: gapIndex + added.length });
    }
  }
  return changes.sort((a, b) => a.index - b.index);
}

/** The first index at which the new list differs from the old one. */
export function getFirstChangedIndex(changes: readonly Change[]): number {
  return changes.reduce((first, { index, formerIndex = index }) => Math.min(first, index, formerIndex), Infinity);
}
