import { getNested } from "./json.ts";
import type { Segment } from "./model.ts";
import { countCommonPrefix, countCommonSuffix, getCallId, isModelOutput, isSameSegment } from "./segments.ts";

/** How already sent messages changed: removed, edited in place, or replaced by a summary. */
export type HistoryChange = "dropped" | "rewritten" | "compacted";

/** The shortest common text, in characters, that is evidence of an edited copy. */
const MIN_COMMON_LENGTH = 8;
/** How many leading characters of a message are searched for the wording of a summary. */
const SUMMARY_HEADER_LENGTH = 200;

type Comparator = (before: Segment, after: Segment) => boolean;

/** Where the last model output of one history is in a later history. */
export interface Alignment {
  beforeIndex: number;
  afterIndex: number;
  /** Whether the later history has a further model output. */
  hasGrown: boolean;
}

/**
 * Finds the last exchange of `before` (a model output and the inputs after it) in `after`. Applications trim, prune
 * and summarize old messages, so the end of a history identifies it better than its start.
 */
export function alignHistories(before: readonly Segment[], after: readonly Segment[]): Alignment | undefined {
  const beforeIndex = before.findLastIndex(isModelOutput);
  const output = before[beforeIndex];
  if (!output) return undefined;
  const inputs = before.slice(beforeIndex + 1);

  for (const isMatch of [isSameItem, isEditedCopy]) {
    const align = (afterIndex: number): Alignment | undefined => {
      const candidate = after[afterIndex];
      if (!candidate || !isSameItem(output, candidate)) return undefined;
      const laterInputs = getInputsFrom(after, afterIndex + 1);
      const hasGrown = afterIndex + 1 + laterInputs.length < after.length;
      const isAligned = (hasGrown || isMatch === isSameItem) && matchInputs(inputs, laterInputs, isMatch);
      return isAligned ? { beforeIndex, afterIndex, hasGrown } : undefined;
    };
    let alignment = align(beforeIndex);
    for (let index = after.length - 1; index >= 0 && !alignment; index--) alignment = align(index);
    if (alignment) return alignment;
  }
  // The output itself was rewritten: the segments around it are unchanged, and a further exchange follows.
  const replacement = after[beforeIndex];
  const laterInputs = getInputsFrom(after, beforeIndex + 1);
  const isRewritten =
    replacement?.name === output.name &&
    isSameSegment(before[0], after[0]) &&
    inputs.length > 0 &&
    matchInputs(inputs, laterInputs, isSameItem) &&
    beforeIndex + 1 + laterInputs.length < after.length;
  return isRewritten ? { beforeIndex, afterIndex: beforeIndex, hasGrown: true } : undefined;
}

/** The consecutive input segments of `history` that start at `startIndex`. */
export function getInputsFrom(history: readonly Segment[], startIndex: number): Segment[] {
  const inputs: Segment[] = [];
  for (let index = startIndex; index < history.length; index++) {
    const segment = history[index];
    if (!segment || isModelOutput(segment)) break;
    inputs.push(segment);
  }
  return inputs;
}

/** Whether `after` has all of `before`, or only lacks some of it, such as a reminder that is sent once. */
export function matchInputs(before: readonly Segment[], after: readonly Segment[], isMatch: Comparator): boolean {
  const matchCount = before.filter((input) => after.some((other) => isMatch(input, other))).length;
  return matchCount === before.length || (matchCount > 0 && matchCount === after.length);
}

/** Whether two segments are equal, or belong to the same tool call. */
function isSameItem(before: Segment, after: Segment): boolean {
  if (isSameSegment(before, after)) return true;
  const callId = getCallId(before);
  return callId !== undefined && before.name === after.name && callId === getCallId(after);
}

/** Whether two segments are the same item, or texts of which one was made by adding to or cutting from the other. */
export function isEditedCopy(before: Segment, after: Segment): boolean {
  if (isSameItem(before, after)) return true;
  const [a, b] = [before.value, after.value];
  if (typeof a !== "string" || typeof b !== "string" || before.name !== after.name) return false;
  const [shorter, longer] = a.length < b.length ? [a, b] : [b, a];
  const prefixLength = countCommonPrefix(a, b);
  const commonLength = prefixLength + countCommonSuffix(a, b, prefixLength);
  if (commonLength === shorter.length) return commonLength > 0;
  if (shorter.length < MIN_COMMON_LENGTH) return false;
  return commonLength >= Math.max(MIN_COMMON_LENGTH, shorter.length / 2) || longer.includes(shorter);
}

/** Whether `segment` is a compaction block, or text that introduces itself as a summary of a conversation. */
export function isSummary({ value }: Segment): boolean {
  if (typeof value !== "string") return getNested(value, "type") === "compaction";
  const header = value.slice(0, SUMMARY_HEADER_LENGTH);
  return (
    /^\W{0,4}summary\b/i.test(header) ||
    (/summar(?:y|i[sz]ed)|compacted/i.test(header) && /conversation|session|history|earlier|so far/i.test(header))
  );
}

/** Classifies the change between two histories that share exactly their first `sharedCount` segments. */
export function classifyHistoryChange(
  before: readonly Segment[],
  after: readonly Segment[],
  sharedCount: number,
): HistoryChange {
  const replacement = after[sharedCount];
  if (!replacement) return "dropped";
  const alignment = alignHistories(before, after);
  const isShifted = alignment === undefined || alignment.afterIndex < alignment.beforeIndex;
  if (isShifted && before.slice(sharedCount + 1).some((segment) => isSameItem(segment, replacement))) return "dropped";
  const isShorter = alignment ? isShifted : after.length < before.length;
  return isShorter || isSummary(replacement) ? "compacted" : "rewritten";
}
