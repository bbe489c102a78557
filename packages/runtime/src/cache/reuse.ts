import type { Difference } from "../prefix/difference.ts";
import { getNested } from "../prefix/json.ts";
import type { Segment } from "../prefix/model.ts";
import { countCommonPrefix } from "../prefix/segments.ts";
import { getTokenOffset, isImplicitBoundary, type Prompt } from "./prompt.ts";
import { measureSegment, renderSegment } from "./segment-size.ts";

/** How many of the tokens that `before` cached `after` can read. `difference` is the first between the two. */
export function countReusableTokens(
  before: Prompt,
  after: Prompt,
  difference: Difference | undefined,
  lookback = after.rules.lookback,
): number {
  const sharedCount = difference?.sharedCount ?? before.segments.length;
  if (before.rules.reuse === "forward") {
    const [oldSegment, newSegment] = [before.segments[sharedCount], after.segments[sharedCount]];
    const hasText = difference?.change.section !== "settings" && oldSegment && newSegment;
    return countKeptTokens(before, sharedCount, hasText ? countSharedTextTokens(before, oldSegment, newSegment) : 0);
  }
  const hasEntry = (count: number): boolean =>
    count <= sharedCount && before.checkpoints.some(({ segmentCount, isStored }) => isStored && segmentCount === count);
  return getTokenOffset(before, findEntry(after, hasEntry, lookback));
}

/** How many cached tokens of `prompt` stay valid if it changes `extraTokens` after its first `sharedCount` segments. */
export function countKeptTokens(prompt: Prompt, sharedCount: number, extraTokens = 0): number {
  if (prompt.rules.reuse !== "forward") {
    return (
      prompt.checkpoints.findLast(({ segmentCount, isStored }) => isStored && segmentCount <= sharedCount)?.tokens ?? 0
    );
  }
  const sharedTokens = getTokenOffset(prompt, sharedCount) + extraTokens;
  return sharedTokens >= prompt.totalTokens ? prompt.cachedTokens : roundForwardMatch(prompt, sharedTokens);
}

/** The number of tokens that a forward match of `sharedTokens` reuses. */
export function roundForwardMatch({ rules }: Prompt, sharedTokens: number): number {
  const tokens = Math.floor(sharedTokens / rules.blockTokens) * rules.blockTokens;
  return tokens >= rules.minTokens ? tokens : 0;
}

/**
 * The tokens of the text that two different segments start with. 0 for tools, because providers render them through a
 * template in which the position of an edit is not known.
 */
export function countSharedTextTokens({ countTokens, rules }: Prompt, before: Segment, after: Segment): number {
  if (before.section === "tools" || before.section !== after.section || before.name !== after.name) return 0;
  const [oldText, newText] = [renderSegment(before).text, renderSegment(after).text];
  const { textTokens, attachmentCount } = measureSegment(before, countTokens);
  // With equal texts the difference is in a field that precedes them, such as a call id.
  if (attachmentCount > 0 || oldText === newText) return 0;

  const sharedLength = countCommonPrefix(oldText, newText);
  if (sharedLength === oldText.length) return Math.ceil(textTokens * rules.tokenScale);
  // The shared part of the word that changed is not a shared token.
  const wordStart = oldText.lastIndexOf(" ", sharedLength);
  const end = wordStart >= 0 && sharedLength - wordStart < 16 ? wordStart : sharedLength;
  const sharedTokens =
    end < oldText.length / 2 ? countTokens(oldText.slice(0, end)) : textTokens - countTokens(oldText.slice(end));
  return Math.max(0, Math.floor(sharedTokens * rules.tokenScale));
}

/** The segment count of the longest entry that the breakpoints of `prompt` can look up, or 0. */
export function findEntry(prompt: Prompt, hasEntry: (segmentCount: number) => boolean, lookback: number): number {
  const { segments, checkpoints, rules, prefix } = prompt;
  const search = (startCount: number, isPosition: (index: number) => boolean): number => {
    for (let count = startCount, positionCount = 0; count > 0 && positionCount < lookback; count--) {
      if (hasEntry(count) && (rules.reuse === "marked" || isPosition(count - 1))) return count;
      if (isPosition(count - 1)) positionCount++;
    }
    return 0;
  };
  if (rules.reuse === "marked") {
    const isPosition = (index: number): boolean => !areParallelCalls(segments[index - 1], segments[index]);
    return checkpoints.reduce((longest, { segmentCount }) => Math.max(longest, search(segmentCount, isPosition)), 0);
  }
  // OpenAI looks up each breakpoint exactly, and earlier message ends only in implicit mode.
  const exactCount = checkpoints.findLast(({ segmentCount }) => hasEntry(segmentCount))?.segmentCount ?? 0;
  if (prefix.caching.automatic === false) return exactCount;
  return Math.max(
    exactCount,
    search(segments.length, (index) => isImplicitBoundary(segments[index] as Segment)),
  );
}

/** A run of tool calls, or of their results, is one position in the lookback. */
function areParallelCalls(a: Segment | undefined, b: Segment | undefined): boolean {
  const type = getNested(a?.value, "type");
  return (type === "tool_use" || type === "tool_result") && type === getNested(b?.value, "type");
}
