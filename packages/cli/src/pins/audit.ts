import fs from "node:fs";
import { findOrderLists, formatMemberId, hasSameMembers, mayContainOrderLists, readText } from "@prompt-cache/analysis";
import type { OrderList, Project } from "@prompt-cache/analysis";
import {
  diffWithList,
  findBaselineEntry,
  findCommittedList,
  findLockEntry,
  findRemovedOrderLists,
  getBase,
  getCommittedProject,
  getLockedLists,
  getLockPath,
  hasLockedLists,
  isAccepted,
  maySucceed,
  readLock,
} from "@prompt-cache/rules";
import type { Lock } from "@prompt-cache/rules";
import { escapeControlCharacters } from "../printable.ts";
import { createPathMatcher } from "../select-files.ts";
import type { Selection } from "../select-files.ts";
import { findListsInFiles, findUnlockedSentListsInFiles } from "./discovery.ts";
import { findLockDirectories } from "./stale-entries.ts";
import type { LockDirectory } from "./stale-entries.ts";

export interface AuditError {
  file: string;
  line: number;
  column: number;
  message: string;
}

interface AuditScope {
  selections: readonly Selection[];
  isInScope(file: string): boolean;
  unstagedFiles: ReadonlySet<string>;
}

/** An error at the key `id` in the lock under `root`, or else at its start. */
function createLockError(root: string, id: string, message: string): AuditError {
  const file = getLockPath(root);
  const lines = fs.existsSync(file) ? readText(file).split("\n") : [];
  const key = `${JSON.stringify(id)}:`;
  const index = Math.max(
    0,
    lines.findIndex((line) => line.includes(key)),
  );
  return { file, line: index + 1, column: Math.max(0, lines[index]?.indexOf(key) ?? 0) + 1, message };
}

/** The entries of the lock in `directory`, and of that lock on the base branch, that guard no list. */
function auditEntries(directory: LockDirectory, { selections, isInScope, unstagedFiles }: AuditScope): AuditError[] {
  const { root } = directory;
  const lock = readLock(root);
  const ownSelections = selections.filter(({ project }) => project.root === root);
  const lists = ownSelections.flatMap(({ project, files }) => findListsInFiles(project, files, lock));
  const guardedIds = new Set(lists.map((list) => findLockEntry(lock, list)?.id));

  const errors = getLockedLists(lock).flatMap((entry) => {
    const file = directory.getFile(entry.id);
    // A deleted file is in no path that a commit hook passes.
    const isSelected = isInScope(file) || (ownSelections.length > 0 && !fs.existsSync(file));
    const stale =
      isSelected && !unstagedFiles.has(file) && !guardedIds.has(entry.id) && directory.findStaleEntry(lock, entry);
    if (!stale || stale.kind === "obsolete") return [];
    const message =
      stale.kind === "unreadable"
        ? `${entry.id} is pinned, but its file cannot be read, so nothing guards its order. Fix the file: ${stale.reason}.`
        : `${entry.id} is pinned, but ${stale.reason}, so nothing guards its order. Restore it, or run \`prompt-cache pin --accept\`.`;
    return createLockError(root, entry.id, message);
  });

  const base = ownSelections[0] && getBase(ownSelections[0].project);
  const baseLock = base?.mergeBase.lock;
  for (const entry of baseLock ? getLockedLists(baseLock) : []) {
    const file = directory.getFile(entry.id);
    if (!base || !baseLock || lock.has(entry.id) || !isInScope(file) || unstagedFiles.has(file)) continue;
    const hasSuccessor = lists.some((list) => findBaselineEntry(baseLock, list)?.id === entry.id);
    const stale = hasSuccessor ? undefined : directory.findStaleEntry(baseLock, entry);
    if (!stale || stale.kind === "obsolete" || isAccepted(lock.acceptances.get(entry.id), entry.memberIds, [])) {
      continue;
    }
    const message = `${entry.id} is pinned on ${base.ref}, but ${stale.reason}, so nothing guards its order. Restore it, or run \`prompt-cache pin --accept --base ${base.ref}\`.`;
    errors.push(createLockError(root, entry.id, message));
  }
  return errors;
}

/** The files that cannot be parsed, and whose committed version has an order list that the lock lacks. */
function auditSkippedFiles({ project, files }: Selection, lock: Lock): AuditError[] {
  return files.flatMap((file) => {
    const problem = project.skipped.get(file);
    if (!problem || hasLockedLists(project, file, lock) || !mayContainOrderLists(project.getText(file) ?? "")) {
      return [];
    }
    const committed = getCommittedProject(project);
    const source = committed?.getSourceFile(file);
    const [reference] = committed && source ? findOrderLists(committed, source) : [];
    if (!reference) return [];
    const message = `${reference.list.name} is pinned, but this file cannot be read, so nothing guards its order. Fix the file: ${problem}.`;
    return { file, line: 1, column: 1, message };
  });
}

/** What the lock does not cover of `list`, if anything. */
function describeCoverage(list: OrderList, lock: Lock): string | undefined {
  const entry = findLockEntry(lock, list);
  if (!list.isReadable && list.entries.length > 0 && (!entry || list.entries.length === 1)) {
    const sources = list.memberIds
      .slice(0, 3)
      .map((id) => `\`${formatMemberId(id)}\``)
      .join(", ");
    return `${list.id} is not guarded: its names come from ${sources}, which cannot be read from the source.`;
  }
  if (!entry) {
    const isCompared = findBaselineEntry(lock, list) ?? findCommittedList(list);
    const baseline = isCompared ? "is compared only with its previous version" : "has nothing to be compared with";
    return `${list.id} has no lock entry, and ${baseline}. Record it with \`prompt-cache pin\`.`;
  }
  const recordedIds = new Set(entry.memberIds);
  const isIncomplete =
    list.entries.some(({ name }, index) => name === null && !recordedIds.has(list.memberIds[index] ?? null)) ||
    diffWithList(entry.memberIds, list).some(({ kind }) => kind === "resolved") ||
    (entry.isPartial && list.registrations?.some(({ name, isDirect }) => !isDirect && !recordedIds.has(name)));
  return isIncomplete
    ? `The lock entry of ${list.id} covers only part of the list. Complete it with \`prompt-cache pin\`.`
    : undefined;
}

function describeRemovedLists(project: Project, lists: OrderList[], isInScope: AuditScope["isInScope"]): string[] {
  const base = getBase(project);
  return (base ? findRemovedOrderLists(project, base.mergeBase) : [])
    .filter((former) => isInScope(former.file.path) && !base?.mergeBase.lock.has(former.id))
    .filter((former) => former.isReadable && !lists.some((list) => maySucceed(list, former)))
    .map(({ id }) => `${id} is on ${base?.ref} and not on this branch, so its order is not compared.`);
}

function findNotes({ project, files }: Selection, lock: Lock, { isInScope }: AuditScope): string[] {
  const lists = findListsInFiles(project, files, lock);
  // A list that only repeats another needs no note of its own.
  const sentLists = findUnlockedSentListsInFiles(project, files, lock).flatMap(([list, source]) =>
    findLockEntry(lock, source) && !hasSameMembers(list, source) ? list : [],
  );
  return [
    ...[...lists, ...sentLists].flatMap((list) => describeCoverage(list, lock) ?? []),
    ...describeRemovedLists(project, lists, isInScope),
  ];
}

/** What only a view of whole locks shows: entries that guard no list, and lists that no entry covers. */
export function auditLocks(
  selections: readonly Selection[],
  paths: string[],
  unstagedFiles: ReadonlySet<string>,
): { errors: AuditError[]; notes: string[] } {
  const scope = { selections, unstagedFiles, isInScope: createPathMatcher(paths) };
  const errors = findLockDirectories(selections, paths).flatMap((directory) => auditEntries(directory, scope));
  const notes = selections.flatMap((selection) => {
    const lock = readLock(selection.project.root);
    errors.push(...auditSkippedFiles(selection, lock));
    return findNotes(selection, lock, scope);
  });
  return { errors, notes: [...new Set(notes)].map(escapeControlCharacters) };
}
