import { findFirstDifference } from "../prefix/difference.ts";
import { alignHistories, getInputsFrom, isEditedCopy, isSummary, matchInputs } from "../prefix/history.ts";
import { asString } from "../prefix/json.ts";
import type { Prefix, Segment } from "../prefix/model.ts";
import {
  countCommonPrefix,
  countCommonSuffix,
  countSharedSegments,
  getCallId,
  isModelOutput,
  isSameSegment,
} from "../prefix/segments.ts";

/** How many of the most recent conversations are searched for a history that changed. */
const MAX_ALIGNED_CANDIDATES = 100;

/** Of `candidates`, most recent first, the one whose conversation `next` continues. */
export function findPredecessor<Turn extends { prefix: Prefix }>(candidates: Turn[], next: Prefix): Turn | undefined {
  // The usual case: `next` adds one exchange to an unchanged history. An opening alone is weak evidence.
  const extended = candidates.filter(({ prefix }) => isNextTurn(prefix, next));
  const certain = extended.filter(({ prefix }) => prefix.messages.some(isModelOutput) || hasSameHead(prefix, next));
  const recent = candidates.slice(0, MAX_ALIGNED_CANDIDATES);
  const matches =
    certain.length > 0
      ? certain
      : [...new Set([...recent.filter(({ prefix }) => canPrecede(prefix, next)), ...extended])];
  if (matches.length === 0) return recent.find(({ prefix }) => isReplacedBySummary(prefix, next));
  if (matches.length === 1) return matches[0];
  const ranked = matches.map((turn) => ({ turn, rank: rankPredecessor(turn.prefix, next) }));
  return ranked.reduce((best, other) => (compareRanks(other.rank, best.rank) > 0 ? other : best)).turn;
}

/**
 * Equal first messages are no evidence: many conversations open with the same greeting, document or examples.
 * `next` must contain the end of `previous`.
 */
function canPrecede(previous: Prefix, next: Prefix): boolean {
  const [before, after] = [previous.messages, next.messages];
  const lastOutputIndex = before.findLastIndex(isModelOutput);
  if (isExtendedBy(before, after)) {
    return after.length > before.length || lastOutputIndex >= 0 || isRepeatedOpening(previous, next);
  }
  const alignment = alignHistories(before, after);
  if (alignment) {
    const { beforeIndex, afterIndex, hasGrown } = alignment;
    if (afterIndex !== beforeIndex) return hasGrown || afterIndex < beforeIndex;
    // A short exchange such as "ok", "thanks" can occur at the same index of two conversations.
    const [first, output] = [before[0], before[beforeIndex]] as [Segment, Segment];
    if (isSameSegment(first, after[0]) || getCallId(output) !== undefined) return true;
    return hasGrown && (beforeIndex >= 3 || isEditedCopy(first, after[0] as Segment));
  }
  // Either an opening that was rewritten, or a window that keeps only the last input.
  const opening = getInputsFrom(after, 0);
  const lastInputs = before.slice(lastOutputIndex + 1);
  if (opening.length === after.length || lastInputs.length === 0) return false;
  return matchInputs(lastInputs, opening, lastOutputIndex === -1 ? isEditedCopy : isSameSegment);
}

/** Whether `next` is the same request as `previous`, and has no model output yet. */
export function isRepeatedOpening(previous: Prefix, next: Prefix): boolean {
  return !next.continuation && !next.messages.some(isModelOutput) && !findFirstDifference(previous, next);
}

function isNextTurn({ messages: before }: Prefix, { messages: after }: Prefix): boolean {
  return after.length > before.length && isExtendedBy(before, after) && countOutputs(after.slice(before.length)) <= 1;
}

/** Whether `after` consists of the messages of `before`, followed by zero or more others. */
function isExtendedBy(before: Segment[], after: Segment[]): boolean {
  const last = after[before.length - 1];
  if (!last) return before.length === 0 && after.length === 0;
  return (
    last.isMessageEnd === true &&
    isSameSegment(before.at(-1), last) &&
    countSharedSegments(before, after) === before.length
  );
}

/** A compaction can keep no message. It is then recognized by its wording, under unchanged tools and system prompt. */
function isReplacedBySummary(previous: Prefix, next: Prefix): boolean {
  if (next.messages.length >= previous.messages.length || !next.messages.slice(0, 3).some(isSummary)) return false;
  const difference = findFirstDifference(previous, next);
  const replacement = next.messages[(difference?.sharedCount ?? 0) - next.tools.length - next.system.length];
  return difference?.change.section === "messages" && replacement !== undefined && isSummary(replacement);
}

/** Compared lexicographically. The greater rank is the more likely predecessor. */
function rankPredecessor(previous: Prefix, next: Prefix): number[] {
  const [before, after] = [previous.messages, next.messages];
  const alignment = isExtendedBy(before, after) ? undefined : alignHistories(before, after);
  const shift = alignment ? alignment.afterIndex - alignment.beforeIndex : 0;
  const countMatches = (isMatch: typeof isEditedCopy): number =>
    before.filter((segment, index) => after[index + shift] && isMatch(segment, after[index + shift] as Segment)).length;
  return [
    countMatches(isEditedCopy),
    Number(hasSameHead(previous, next)),
    -countChangedWords(previous.system, next.system),
    countMatches(isSameSegment),
    countSharedSegments(previous.tools, next.tools),
  ];
}

/** The number of runs of model output in `segments`. */
function countOutputs(segments: Segment[]): number {
  const isOutput = segments.map(isModelOutput);
  return isOutput.filter((value, index) => value && !isOutput[index - 1]).length;
}

/** Whether two requests have the same tools, system prompt and settings. */
function hasSameHead(a: Prefix, b: Prefix): boolean {
  return findFirstDifference({ ...a, messages: [] }, { ...b, messages: [] }) === undefined;
}

/** Counted in words, so that two timestamps are equally distant whichever digits they share. */
function countChangedWords(before: Segment[], after: Segment[]): number {
  const [a = "", b = ""] = [before, after].map((segments) => segments.map(({ value }) => asString(value)).join(" "));
  const prefixLength = countCommonPrefix(a, b);
  const suffixLength = countCommonSuffix(a, b, prefixLength);
  const [oldWords = [], newWords = []] = [a, b].map((text) =>
    text.slice(prefixLength, text.length - suffixLength).split(/\s+/),
  );
  const known = new Set(oldWords);
  return newWords.filter((word) => !known.has(word)).length;
}

function compareRanks(a: number[], b: number[]): number {
  return a.map((value, index) => value - (b[index] ?? 0)).find((delta) => delta !== 0) ?? 0;
}
