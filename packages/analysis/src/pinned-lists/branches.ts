import { getMemberId } from "./entries.ts";
import type { Member } from "./entries.ts";

/** The member ids of each branch of one conditional expression or function, in order. */
export type Branches = (string | null)[][];

function splitIntoBranches<Item extends Member>(members: Item[]): Item[][] {
  return (members[0]?.branchIndexes?.union.members ?? [])
    .map((branch) => {
      const getIndex = (member: Item): number => member.branchIndexes?.indexes.get(branch) ?? -1;
      return members.filter((member) => getIndex(member) >= 0).sort((a, b) => getIndex(a) - getIndex(b));
    })
    .filter((branch) => branch.length > 0);
}

/** Adds the new members of `branch` to `merged`, each before the next member that both have. */
function mergeBranch<Item extends Member>(merged: Item[], branch: Item[]): Item[] {
  const indexes = new Map(merged.map((member, index) => [getMemberId(member), index]));
  const insertions = new Map<number, Item[]>();
  let pending: Item[] = [];
  let previous: { name: string | null; index: number } | undefined;
  for (const member of branch) {
    const index = indexes.get(getMemberId(member));
    if (index === undefined) {
      pending.push(member);
      continue;
    }
    // No one sequence holds two opposite orders, so the second is recorded as a part of its own.
    if (previous?.name && member.name && previous.index > index) {
      pending.push({
        ...member,
        name: null,
        value: undefined,
        source: `${previous.name} before ${member.name} in another branch`,
      });
    }
    insertions.getOrInsert(index, []).push(...pending);
    [pending, previous] = [[], { name: member.name, index }];
  }
  return [...merged.flatMap((member, index) => [...(insertions.get(index) ?? []), member]), ...pending];
}

function mergeGroup<Item extends Member>(group: Item[]): (Item & { branches?: Branches })[] {
  const branches = splitIntoBranches(group);
  // A record's keys can be reordered after the branches were merged. The indexes then say nothing.
  if (branches.length < 2 || branches[0]?.some((member, index) => member !== group[index])) return group;
  const ids = branches.map((branch) => branch.map(getMemberId));
  return branches.reduce(mergeBranch).map((member) => ({ ...member, branches: ids }));
}

/** Reorders the members that come from the branches of one condition, so that each branch keeps its own order. */
export function mergeBranches<Item extends Member>(members: Item[]): (Item & { branches?: Branches })[] {
  const groups: Item[][] = [];
  for (const member of members) {
    const group = groups.at(-1);
    if (group && group[0]?.branchIndexes?.union === member.branchIndexes?.union) group.push(member);
    else groups.push([member]);
  }
  return groups.flatMap(mergeGroup);
}
