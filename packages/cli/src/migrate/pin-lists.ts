import { findListsByName, findRequestLists, getListId, mayContainToolLists, Project } from "@prompt-cache/analysis";
import type { OrderList } from "@prompt-cache/analysis";
import { getLockName } from "@prompt-cache/codemod";
import { compareWithBaseline } from "@prompt-cache/rules";
import type { Lock } from "@prompt-cache/rules";
import { findOrderProblems, findServersInFiles, parseFiles } from "../pins/discovery.ts";
import { describeListChange } from "../pins/format.ts";
import { addEnclosingLists, createJob } from "../pins/plan.ts";
import { copyWithoutStaleEntries, createEntry, writeLock } from "../pins/record.ts";
import type { Selection } from "../select-files.ts";
import { planFile } from "./plan-file.ts";
import type { PlannedFile, RunPlan } from "./plan.ts";

export interface PinResult {
  /** The ids of the lists that were recorded. */
  pinned: string[];
  /** The tools and run-time parts of each recorded list, unless it only repeats another. */
  pinnedTools: { id: string; tools: string[]; runtimeParts: { source: string; location: string }[] }[];
  notPinned: { id: string; reason: string }[];
}

/**
 * The names of the lists in a written file that no order list drives. The plan cannot give them, since a list is named
 * after the code around it, which may have moved into a new constant.
 */
function findUndrivenListNames(project: Project, path: string, lock: Lock): string[] {
  const plan = planFile(project, path, lock, true);
  if (typeof plan !== "object") return [];
  // An ordering that is still planned is one that the type check refused.
  const lists = [...plan.skippedLists, ...plan.orderings].sort((a, b) => a.node.start - b.node.start);
  return lists.flatMap(({ node }) => getLockName(node) ?? []);
}

/** The lists that the migration of `files` created or left alone. Those that cannot be resolved go to `result`. */
function findMigratedLists(project: Project, files: PlannedFile[], lock: Lock, result: PinResult): OrderList[] {
  return files.flatMap(({ path, ordered, leavesLists }) => {
    const source = project.getSourceFile(path);
    const names = [
      ...ordered.map(({ constant }) => constant),
      ...(leavesLists ? findUndrivenListNames(project, path, lock) : []),
    ];
    return [...new Set(names)].flatMap((name) => {
      const [list, ...others] = source ? findListsByName(project, source, name) : [];
      if (list && others.length === 0) return list;
      const reason = list ? "several lists have that name" : "its declaration was not found";
      result.notPinned.push({ id: getListId(project, path, name), reason });
      return [];
    });
  });
}

function pinProject(root: string, paths: string[], files: PlannedFile[], result: PinResult): void {
  const project = new Project(root);
  const job = createJob(root);
  const selectedPaths = new Set(paths);
  const requestLists = parseFiles(project, paths, (_, path) =>
    mayContainToolLists(project.getSearchableText(path), project.config),
  )
    .flatMap((source) => findRequestLists(project, source))
    .filter(({ file }) => selectedPaths.has(file.path));
  const servers = findServersInFiles(project, paths);
  // A helper that registers whichever tool it is given has no order of its own, and its server covers its calls.
  const isHelper = (list: OrderList): boolean =>
    !servers.includes(list) &&
    new Set(list.entries.map(({ node }) => node)).size < list.entries.length &&
    servers.some(({ parts }) => parts.includes(list));
  const migratedLists = findMigratedLists(project, files, job.lock, result).filter((list) => !isHelper(list));
  for (const list of [...migratedLists, ...requestLists, ...servers]) job.lists.set(list.id, { list });
  addEnclosingLists(job, project, []);

  const next = copyWithoutStaleEntries(job);
  for (const planned of job.lists.values()) {
    const { list } = planned;
    const { id, entries } = list;
    const { breakingChanges } = compareWithBaseline(list, job.lock);
    const [reason] = [...findOrderProblems(list), ...breakingChanges.map(describeListChange)];
    if (reason) {
      result.notPinned.push({ id, reason });
      continue;
    }
    const entry = createEntry(planned, job.lock);
    next.set(id, entry);
    if (entry.aliasOf) continue;
    result.pinned.push(id);
    result.pinnedTools.push({
      id,
      tools: list.names.filter((name) => name !== null),
      runtimeParts: entries.flatMap(({ source, node }) =>
        source ? { source, location: project.formatLocation(node) } : [],
      ),
    });
  }
  writeLock(root, job.lock, next);
}

/** Records in each project's lock the new order lists, and every list of tools that a request or an MCP server sends. */
export function pinLists(selections: Selection[], { files, failures }: RunPlan): PinResult {
  // A list that the lock holds is never rewritten, so a file that is still to be migrated is left out.
  const failedPaths = new Set(failures.map(({ path }) => path));
  const result: PinResult = { pinned: [], pinnedTools: [], notPinned: [] };
  for (const [root, group] of Map.groupBy(selections, ({ project }) => project.root)) {
    const paths = group.flatMap((selection) => selection.files).filter((path) => !failedPaths.has(path));
    pinProject(
      root,
      paths,
      files.filter((file) => file.root === root),
      result,
    );
  }
  return result;
}
