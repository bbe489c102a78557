export { createAcceptance, isAccepted } from "./acceptance.ts";
export { compareWithBase, compareWithBaseline, diffWithList, fitsVersion1 } from "./baseline.ts";
export { diffLists, getFirstChangedIndex } from "./changes.ts";
export type { Change } from "./changes.ts";
export {
  findCommittedList,
  findRemovedOrderLists,
  getAcceptanceBases,
  getBase,
  getCommittedProject,
  setBaseRef,
} from "./commits.ts";
export { parseCommittedLock } from "./committed-project.ts";
export { formatLock, getMemberIds, Lock, parseLock } from "./format.ts";
export type { LockEntry, PinnedTool } from "./format.ts";
export { Checkout } from "./git.ts";
export { findBaselineEntry, findLockedList, findLockEntry, getLockedLists } from "./lock-entries.ts";
export type { LockedList } from "./lock-entries.ts";
export { getLockPath, readLock } from "./lock-file.ts";
export { findClosest, maySucceed } from "./matching.ts";
export { findPinnedLists, findUnlockedSentLists, hasLockedLists, isCheckedInOwnFile } from "./pinned-lists.ts";
