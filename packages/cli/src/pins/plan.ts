import { getListId, ProjectError } from "@prompt-cache/analysis";
import type { OrderList, Project } from "@prompt-cache/analysis";
import { findLockEntry, getBase, getLockedLists, readLock, setBaseRef } from "@prompt-cache/rules";
import type { Lock, LockedList } from "@prompt-cache/rules";
import { formatPath, printSkipped } from "../notices.ts";
import { createPathMatcher, getExclusionReason, selectFiles } from "../select-files.ts";
import { findEnclosingLists, findListsInFiles, findUnlockedSentListsInFiles } from "./discovery.ts";
import { isListArgument, parseListArgument, resolveListArgument } from "./list-argument.ts";
import { findLockDirectories, LockDirectory } from "./stale-entries.ts";
import type { StaleEntry } from "./stale-entries.ts";

/** A list to record. */
export interface PlannedList {
  list: OrderList;
  /** The pinned list that `list` is built from. */
  source?: OrderList;
  /** Whether only `source` makes it pinned, so that it is left out if it has no fixed order. */
  isImplicit?: boolean;
  /** The entry that it had before it was moved or renamed. */
  formerEntry?: LockedList;
}

/** The work on one lock. */
export interface Job {
  root: string;
  lock: Lock;
  /** Undefined if no source file belongs to `root`. */
  project?: Project;
  /** By list id. */
  lists: Map<string, PlannedList>;
  staleEntries: StaleEntry[];
}

export interface PlanOptions {
  unstagedFiles: ReadonlySet<string>;
  baseRef: string | undefined;
}

export function createJob(root: string): Job {
  return { root, lock: readLock(root), lists: new Map(), staleEntries: [] };
}

/** Adds to `job` the whole lists that send the tools of its lists. Servers are looked for in `files`. */
export function addEnclosingLists(
  job: Job,
  project: Project,
  files: readonly string[],
  unstagedFiles?: ReadonlySet<string>,
): void {
  const lists = [...job.lists.values()].map(({ list }) => list);
  for (const [list, source] of findEnclosingLists(project, lists, files)) {
    if (unstagedFiles?.has(list.file.path)) continue;
    const isImplicit = !findLockEntry(job.lock, list);
    job.lists.getOrInsert(list.id, { list, isImplicit }).source = source;
  }
}

class Planner {
  readonly jobs = new Map<string, Job>();
  readonly #options: PlanOptions;

  constructor(options: PlanOptions) {
    this.#options = options;
  }

  #getJob(root: string, project?: Project): Job {
    const job = this.jobs.getOrInsertComputed(root, createJob);
    const { baseRef } = this.#options;
    if (project && baseRef !== undefined && !getBase(project)) setBaseRef(project, baseRef);
    job.project ??= project;
    return job;
  }

  /** Returns whether `entry` of `lock` is stale. If its list was only moved or renamed, that stays pinned. */
  #addIfStale(directory: LockDirectory, lock: Lock, entry: LockedList): boolean {
    const job = this.#getJob(directory.root);
    const stale = directory.findStaleEntry(lock, entry);
    if (!stale) return false;
    if (stale.kind === "unreadable") throw new ProjectError(`${entry.id} cannot be read: ${stale.reason}.`);
    const lists = [...job.lists.values()].map(({ list }) => list);
    const successor = stale.kind === "missing" ? directory.findSuccessor(lock, entry, lists) : undefined;
    if (successor) {
      const { id, project } = successor;
      this.#getJob(project.root, project).lists.getOrInsert(id, { list: successor }).formerEntry = entry;
      stale.reason = `it has moved to ${project.root === job.root ? id : `${id} in ${formatPath(project.root)}`}`;
    }
    job.staleEntries.push(stale);
    return true;
  }

  addListArgument(text: string): void {
    const argument = parseListArgument(text);
    const { project, file, name } = argument;
    const job = this.#getJob(project.root, project);
    const entry = getLockedLists(job.lock).find(({ id }) => id === getListId(project, file, name));
    if (entry && this.#addIfStale(new LockDirectory(project.root, () => project), job.lock, entry)) return;
    const list = resolveListArgument(argument);
    const reason = getExclusionReason(project, file);
    if (reason) throw new ProjectError(`${list.id} cannot be pinned, since its file is never checked: ${reason}.`);
    job.lists.set(list.id, { list });
    addEnclosingLists(job, project, [], this.#options.unstagedFiles);
  }

  addPaths(paths: string[]): void {
    const { unstagedFiles } = this.#options;
    const selections = selectFiles(paths, unstagedFiles);
    for (const { project, files } of selections) {
      const job = this.#getJob(project.root, project);
      for (const list of findListsInFiles(project, files, job.lock)) {
        // A staged file may pass a list that is declared in an unstaged one.
        if (!unstagedFiles.has(list.file.path)) job.lists.getOrInsert(list.id, { list });
      }
      addEnclosingLists(job, project, files, unstagedFiles);
      // The search from an order list misses its users if they are too many, or if the list is outside `paths`.
      for (const [list, source] of findUnlockedSentListsInFiles(project, files, job.lock)) {
        job.lists.getOrInsert(list.id, { list, source, isImplicit: true });
      }
    }

    const isInScope = createPathMatcher(paths);
    for (const directory of findLockDirectories(selections, paths)) {
      const { lock, lists, project } = this.#getJob(directory.root);
      const guardedIds = new Set(lists.values().map(({ list }) => findLockEntry(lock, list)?.id));
      const baseLock = project && getBase(project)?.mergeBase.lock;
      for (const active of baseLock ? [lock, baseLock] : [lock]) {
        for (const entry of getLockedLists(active)) {
          const file = directory.getFile(entry.id);
          const isHandled =
            active === lock ? guardedIds.has(entry.id) : lock.has(entry.id) || lock.acceptances.has(entry.id);
          if (!isHandled && isInScope(file) && !unstagedFiles.has(file)) this.#addIfStale(directory, active, entry);
        }
      }
    }
    for (const { project } of selections) for (const [file, reason] of project.skipped) printSkipped(file, reason);
  }
}

/** The work that the arguments of `pin` request, for each lock. */
export function planJobs(targets: string[], options: PlanOptions): Job[] {
  const planner = new Planner(options);
  for (const target of targets.filter(isListArgument)) planner.addListArgument(target);
  const paths = targets.filter((target) => !isListArgument(target));
  if (paths.length > 0 || targets.length === 0) planner.addPaths(paths);
  return [...planner.jobs.values()];
}
