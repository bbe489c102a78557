import type { OrderList } from "@prompt-cache/analysis";
import { plural } from "@prompt-cache/cost";
import { compareWithBaseline, diffWithList, findBaselineEntry, findLockEntry } from "@prompt-cache/rules";
import type { Change, Lock } from "@prompt-cache/rules";
import { findOrderProblems } from "./discovery.ts";
import { formatChanges, formatRuntimeParts, formatSection, formatUnevaluatedTools, limitLines } from "./format.ts";
import { getListTools } from "./list-tools.ts";
import type { Job, PlannedList } from "./plan.ts";
import { copyWithoutStaleEntries, createEntry } from "./record.ts";

export interface Review {
  job: Job;
  /** The lock as it would be written. */
  next: Lock;
  sections: string[];
  requiresAcceptance: boolean;
  hasCosts: boolean;
}

/** Of the differences from a version 1 entry, what that version could not record is `resolved`, and costs nothing. */
function excludeCompletions(changes: Change[], list: OrderList, breakingChanges: Change[]): Change[] {
  const recordableNames = new Set(list.version1Names);
  const breakingNames = new Set(breakingChanges.map(({ name }) => name));
  return changes.flatMap((change) => {
    const { kind, name, index } = change;
    if (breakingNames.has(name) || (kind === "appended" && recordableNames.has(name))) return change;
    return change.formerIndex === undefined && list.names[index] !== null
      ? { ...change, kind: "resolved" as const }
      : [];
  });
}

async function reviewList(planned: PlannedList, review: Review): Promise<void> {
  const { list, source, isImplicit, formerEntry } = planned;
  const { lock, lists } = review.job;
  const problems = limitLines(findOrderProblems(list));
  const { baseline, breakingChanges, baseRef } = compareWithBaseline(list, lock);
  const ownEntry = findLockEntry(lock, list);
  const isUnreadable = !list.isReadable && list.entries.length > 0;
  if ((isImplicit && problems.length > 0) || (isUnreadable && !ownEntry && breakingChanges.length === 0)) {
    const reasons = isUnreadable ? formatRuntimeParts(list, "") : problems;
    return void review.sections.push(formatSection(`${list.id} is not pinned`, reasons));
  }

  const entry = createEntry(planned, lock);
  review.next.set(list.id, entry);
  review.requiresAcceptance ||= problems.length + breakingChanges.length > 0;
  // The changes of an alias are those of its source, unless only the alias changed.
  const isSourceListed = source && lists.has(source.id) && compareWithBaseline(source, lock).breakingChanges.length > 0;
  if (entry.aliasOf && (breakingChanges.length === 0 || isSourceListed)) return;

  const tools = entry.listTools ?? getListTools(list);
  const former = findBaselineEntry(lock, list) ?? formerEntry;
  const isRefused = breakingChanges.length > 0;
  const formerIds = isRefused ? baseline : (former?.memberIds ?? baseline);
  const allChanges = former || formerIds.length > 0 ? diffWithList(formerIds, list) : [];
  const changes = former?.isPartial ? excludeCompletions(allChanges, list, breakingChanges) : allChanges;
  const { lines, hasCost } = await formatChanges(list, changes, former?.tools ?? [], tools);
  review.hasCosts ||= hasCost;

  const size = plural(tools.filter(({ name }) => name !== null).length, "tool");
  const unchanged = tools.every(({ fingerprint }) => fingerprint) ? "unchanged" : "order unchanged";
  const changed =
    isRefused && baseRef !== undefined ? `changed since ${baseRef}` : isRefused || hasCost ? "changed" : "completed";
  const state = !ownEntry ? "new in the lock" : lines.length > 0 ? changed : unchanged;
  const details = [...problems, ...lines, ...formatRuntimeParts(list), ...formatUnevaluatedTools(tools)];
  review.sections.push(formatSection(`${list.id}: ${size}, ${state}`, details));
}

/** Compares the lists of `job` with its lock, and writes nothing. */
export async function reviewJob(job: Job): Promise<Review> {
  const missing = job.staleEntries.filter(({ kind }) => kind === "missing");
  const review: Review = {
    job,
    next: copyWithoutStaleEntries(job),
    sections: missing.map(({ entry, reason }) => formatSection(`${entry.id} has gone`, [reason])),
    requiresAcceptance: missing.length > 0,
    hasCosts: false,
  };
  for (const planned of job.lists.values()) await reviewList(planned, review);
  return review;
}
