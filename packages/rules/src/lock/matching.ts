import {
  findListsWithSameName,
  getLocalName,
  isOrderListName,
  splitListId,
  stripOrdinal,
} from "@prompt-cache/analysis";
import type { OrderList } from "@prompt-cache/analysis";
import type { MemberIds } from "./changes.ts";

/** A list in the source, in a commit or in a lock. */
export interface ListVersion {
  id: string;
  memberIds: MemberIds;
}

function countSharedIds(a: ListVersion, b: ListVersion): number {
  return new Set(a.memberIds).intersection(new Set(b.memberIds)).size;
}

/** The Jaccard index of the two lists' member ids. */
function getSimilarity(a: ListVersion, b: ListVersion): number {
  return countSharedIds(a, b) / Math.max(1, new Set([...a.memberIds, ...b.memberIds]).size);
}

/**
 * Pairs the lists that have one qualified name with their former versions. Ordinals change when a request is added
 * above another, so the most similar lists are paired first.
 */
export function pairLists<Former extends ListVersion>(
  lists: OrderList[],
  formers: readonly Former[],
): Map<OrderList, Former> {
  const candidates = lists
    .flatMap((list) =>
      formers.map((former) => ({
        list,
        former,
        hasSameId: Number(former.id === list.id),
        similarity: getSimilarity(former, list),
      })),
    )
    .filter(({ similarity, hasSameId }) => similarity + hasSameId > 0)
    .sort((a, b) => b.similarity - a.similarity || b.hasSameId - a.hasSameId);
  const pairs = new Map<OrderList, Former>();
  const paired = new Set<Former>();
  for (const { list, former } of candidates) {
    if (pairs.has(list) || paired.has(former)) continue;
    pairs.set(list, former);
    paired.add(former);
  }
  return pairs;
}

/** The former version of `list` among `formers`, which have its qualified name. */
export function findCounterpart<Former extends ListVersion>(
  list: OrderList,
  formers: readonly Former[],
): Former | undefined {
  return formers.length === 0 ? undefined : pairLists(findListsWithSameName(list.project, list.id), formers).get(list);
}

/** Whether `list` may be `former` after a move or a rename: it keeps its name or its file, and most of its members. */
export function maySucceed(list: ListVersion, former: ListVersion): boolean {
  const [current, previous] = [splitListId(list.id), splitListId(former.id)];
  const [name, formerName] = [getLocalName(current.name), getLocalName(previous.name)];
  const isRelated =
    current.path === previous.path || name === formerName || (isOrderListName(name) && isOrderListName(formerName));
  return isRelated && countSharedIds(list, former) >= Math.max(1, new Set(former.memberIds).size / 2);
}

/** The candidate with the name of `list`, or else the one most similar to it. */
export function findClosest<Candidate extends ListVersion>(
  list: ListVersion,
  candidates: Candidate[],
): Candidate | undefined {
  const getName = ({ id }: ListVersion): string => stripOrdinal(splitListId(id).name);
  const getScore = (candidate: Candidate): number =>
    Number(getName(candidate) === getName(list)) + getSimilarity(list, candidate);
  return candidates.toSorted((a, b) => getScore(b) - getScore(a))[0];
}
