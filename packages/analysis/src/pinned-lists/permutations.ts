import { getCallAsReceiver } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { isDeferred } from "../interpreter/deferred-tools.ts";
import type { Collection } from "../interpreter/values.ts";
import type { ListDeclaration } from "./declarations.ts";
import { getMembers, isNamed } from "./entries.ts";
import type { Member } from "./entries.ts";
import { findPermutations } from "./orderings.ts";
import type { Ordering } from "./orderings.ts";
import { evaluateList, resolveDeclaration } from "./values.ts";

/** The permutations in the file of `declaration` that decide the order of its value, `list`. */
export function findAppliedPermutations(declaration: ListDeclaration, list: Collection): Ordering[] {
  const { project } = list.frame.context;
  return findPermutations(getSourceFile(declaration.node)).filter(({ kind, collection }) => {
    if (kind === "option") {
      return collection === declaration.value || resolveDeclaration(project, collection)?.node === declaration.node;
    }
    // The interpreter marks the result of `orderTools` as merged.
    if (kind === "helper") return list.isMerged;
    return list.orderEffects.some(({ node }) => node === getCallAsReceiver(collection));
  });
}

/**
 * Puts the members that come from the ordering's collection in the order that is sent. Its run-time parts are dropped,
 * since they have no position of their own there.
 */
export function applyPermutation<Item extends Member>(members: Item[], { order, collection, kind }: Ordering): Item[] {
  const project = members[0]?.frame.context.project;
  if (!project) return members;
  const nodes = new Set<Node>(getMembers(evaluateList(project, collection)).map(({ node }) => node));
  const start = members.findIndex(({ node }) => nodes.has(node));
  if (start < 0) return members;

  const ranks = new Map(getMembers(evaluateList(project, order)).map(({ name }, rank) => [name, rank]));
  const getRank = ({ name, key }: Member): number => ranks.get(name) ?? ranks.get(key ?? name) ?? ranks.size;
  const tools = members
    .filter(isNamed)
    .filter((tool) => nodes.has(tool.node) && !(getRank(tool) === ranks.size && tool.value && isDeferred(tool.value)))
    // `toolOrder` and `orderTools` sort the tools that the order omits by name. A sort by rank is stable.
    .sort((a, b) => getRank(a) - getRank(b) || (kind === "sort" ? 0 : a.name < b.name ? -1 : 1))
    .map((tool) => ({ ...tool, branchIndexes: undefined }));
  return members.filter(({ node }) => !nodes.has(node)).toSpliced(start, 0, ...tools);
}
