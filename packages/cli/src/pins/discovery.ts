import {
  countSharedEntries,
  findRearrangements,
  findSentLists,
  findServers,
  mayContainOrderLists,
  mayContainServers,
} from "@prompt-cache/analysis";
import type { OrderList, Project, SourceFile } from "@prompt-cache/analysis";
import { findPinnedLists, findUnlockedSentLists, hasLockedLists, isCheckedInOwnFile } from "@prompt-cache/rules";
import type { Lock } from "@prompt-cache/rules";

/** Parses those of `files` whose path and text pass `filter`. */
export function parseFiles(
  project: Project,
  files: readonly string[],
  filter: (text: string, file: string) => boolean,
): SourceFile[] {
  return files.flatMap((file) => (filter(project.getText(file) ?? "", file) && project.getSourceFile(file)) || []);
}

/** The files among `files` that may declare or pass a pinned list. */
function parseFilesWithLists(project: Project, files: readonly string[], lock: Lock): SourceFile[] {
  return parseFiles(project, files, (text, file) => hasLockedLists(project, file, lock) || mayContainOrderLists(text));
}

/** The pinned lists that `files` declare or pass. */
export function findListsInFiles(project: Project, files: readonly string[], lock: Lock): OrderList[] {
  const references = parseFilesWithLists(project, files, lock).flatMap((source) =>
    findPinnedLists(project, source, lock),
  );
  return [...new Set(references.map(({ list }) => list))];
}

/** The lists in `files` that are built from an order list and have no entry in `lock`, each with that order list. */
export function findUnlockedSentListsInFiles(
  project: Project,
  files: readonly string[],
  lock: Lock,
): [OrderList, OrderList][] {
  return parseFilesWithLists(project, files, lock).flatMap((source) => [
    ...findUnlockedSentLists(project, source, lock),
  ]);
}

export function findServersInFiles(project: Project, files: readonly string[]): OrderList[] {
  return parseFiles(project, files, mayContainServers).flatMap((source) => findServers(project, source));
}

/** Why the source does not show one order for `list`. */
export function findOrderProblems(list: OrderList): string[] {
  const { project, file, declaration } = list;
  const rearrangements = findRearrangements(project, file, new Set([declaration.name]), (other) => other === list);
  return [
    ...list.duplicates.map(({ name }) => `${name} is listed twice`),
    ...rearrangements.map(({ node }) => `line ${file.getPosition(node.start).line} rearranges it at run time`),
    ...(list.isSorted && rearrangements.length === 0 ? ["it is sorted at run time"] : []),
  ];
}

/**
 * The lists that send the tools of `lists`, each with a list that it contains: those built from them
 * anywhere in the project, and the servers in `files` on which they are registered.
 */
export function findEnclosingLists(
  project: Project,
  lists: readonly OrderList[],
  files: readonly string[],
): Map<OrderList, OrderList> {
  const hasRegistrar = lists.some(({ registrations }) => registrations);
  const servers = hasRegistrar ? findServersInFiles(project, files) : [];
  const enclosingLists = new Map<OrderList, OrderList>();
  // Lists of names come first, so that an alias refers to the list which has the fingerprints.
  for (const part of lists.toSorted((a, b) => Number(a.containsTools) - Number(b.containsTools))) {
    const ownServers = servers.filter(
      (server) => server !== part && countSharedEntries(server, part) > 0 && server.parts.includes(part),
    );
    const candidates = part.registrations ? ownServers.map((server) => [server, part] as const) : findSentLists(part);
    for (const [list, source] of candidates) if (isCheckedInOwnFile(list)) enclosingLists.getOrInsert(list, source);
  }
  return enclosingLists;
}
