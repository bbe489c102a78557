import { findListsWithSameName, findOrderLists, isSourceFile, ProjectError } from "@prompt-cache/analysis";
import type { OrderList, Project } from "@prompt-cache/analysis";
import { CommittedProject } from "./committed-project.ts";
import { Checkout } from "./git.ts";
import { findBaselineEntry, findLockedList } from "./lock-entries.ts";
import { findClosest, findCounterpart, maySucceed, pairLists } from "./matching.ts";

/** A branch that the work tree is compared with. */
export interface Base {
  ref: string;
  /** The project where this branch left `ref`. What `ref` has gained since is no change by this branch. */
  mergeBase: CommittedProject;
  /** The project as `ref` has it now. */
  tip: CommittedProject;
}

const bases = new WeakMap<Project, Base>();
const heads = new WeakMap<Project, CommittedProject>();

function getProjectAt(project: Project, checkout: Checkout, commit: string): CommittedProject {
  return project.memoizePerSnapshot(`project at ${commit}`, () => new CommittedProject(project, checkout, commit));
}

/** Throws a ProjectError if `ref` is not a commit. */
function resolveBase(project: Project, checkout: Checkout, ref: string, commit = checkout.resolveCommit(ref)): Base {
  const mergeBase = checkout.getMergeBase(commit ?? ref);
  return {
    ref,
    mergeBase: getProjectAt(project, checkout, mergeBase),
    tip: getProjectAt(project, checkout, commit ?? mergeBase),
  };
}

/** Makes `ref`, rather than HEAD, the commit that the lists of `project` are compared with. */
export function setBaseRef(project: Project, ref: string): void {
  const checkout = Checkout.find(project.root);
  if (!checkout) throw new ProjectError(`${project.root} is not in a git repository, so it has no commit "${ref}".`);
  bases.set(project, resolveBase(project, checkout, ref));
}

export function getBase(project: Project): Base | undefined {
  return bases.get(project);
}

/** The bases that an acceptance is recorded against: HEAD, a merge in progress, and the base ref or default branches. */
export function getAcceptanceBases(project: Project): Base[] {
  return project.memoizePerSnapshot(getAcceptanceBases, () => {
    const checkout = Checkout.find(project.root);
    const [head, mergeHead, base] = [checkout?.getHead(), checkout?.getMergeHead(), getBase(project)];
    if (!checkout || !head) return [];
    const refs = new Map([[head, "HEAD"], ...(base ? [] : checkout.listDefaultBranches())]);
    if (mergeHead) refs.getOrInsert(mergeHead, "MERGE_HEAD");
    return [
      ...(base ? [base] : []),
      ...refs.entries().map(([commit, ref]) => resolveBase(project, checkout, ref, commit)),
    ];
  });
}

/** The project at the merge base of the base ref, or else at HEAD. */
export function getCommittedProject(project: Project): CommittedProject | undefined {
  const getHeadProject = (): CommittedProject | undefined => {
    const checkout = Checkout.find(project.root);
    const head = checkout?.getHead();
    if (!checkout || !head) return undefined;
    if (heads.get(project)?.commit !== head) heads.set(project, new CommittedProject(project, checkout, head));
    return heads.get(project);
  };
  return getBase(project)?.mergeBase ?? project.memoizePerSnapshot(getCommittedProject, getHeadProject);
}

/** The project at the commit that is being merged in, while a merge is in progress. */
export function getMergeHeadProject(project: Project): CommittedProject | undefined {
  const checkout = Checkout.find(project.root);
  const commit = project.memoizePerSnapshot(getMergeHeadProject, () => checkout?.getMergeHead());
  return checkout && commit ? getProjectAt(project, checkout, commit) : undefined;
}

/** The order lists of `committed` that `project` no longer has under their id. */
export function findRemovedOrderLists(project: Project, committed: CommittedProject): OrderList[] {
  return project.memoizePerSnapshot(`order lists removed since ${committed.commit}`, () =>
    committed.checkout
      .listFilesWithChangedLines(committed.commit, "TOOL_ORDER|[tT]oolOrder")
      .filter((file) => isSourceFile(file) && !project.getRelativePath(file).startsWith("../"))
      .flatMap((file) => committed.getSourceFile(file) ?? [])
      .flatMap((file) => findOrderLists(committed, file).map(({ list }) => list))
      .filter((former) => pairLists(findListsWithSameName(project, former.id), [former]).size === 0),
  );
}

function findMovedList(list: OrderList, committed: CommittedProject): OrderList | undefined {
  const entry = findBaselineEntry(committed.lock, list);
  if (entry) return findLockedList(committed, committed.lock, entry.id);
  if (list.containsTools) return undefined;
  return findClosest(
    list,
    findRemovedOrderLists(list.project, committed).filter((former) => maySucceed(list, former)),
  );
}

/** `list` as it is in `committed`, under any id, if the source there shows its order. */
export function findCommittedList(
  list: OrderList,
  committed = getCommittedProject(list.project),
): OrderList | undefined {
  if (!committed) return undefined;
  const former = findCounterpart(list, findListsWithSameName(committed, list.id)) ?? findMovedList(list, committed);
  return former?.isReadable && !former.isSorted ? former : undefined;
}
