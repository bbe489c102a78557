import { plural } from "./counts.ts";
import { getDiagnostics, type Diagnostics } from "./diagnostics.ts";
import { getContentId } from "./measurer.ts";
import {
  clipExcerpt,
  computeExtraCost,
  countKeptTokens,
  countReusableTokens,
  createExcerpt,
  findChangedFields,
  findFirstDifference,
  getTokenOffset,
  isGrowth,
  type Change,
  type ClippedExcerpt,
  type Difference,
  type HistoryChange,
  type MissCause,
  type Prompt,
} from "./prefix.ts";
import { toDollars } from "./prices.ts";

export interface PromptDiff extends Diagnostics {
  /** Undefined if the prompts are the same. */
  change: Change | undefined;
  history: HistoryChange | undefined;
  /** Undefined unless the prompt changed other than by growing. */
  excerpt: ClippedExcerpt | undefined;
  /** Undefined if nothing is lost. */
  cause: MissCause | undefined;
  /** The paths of changed fields whose effect on the cache is not known. */
  unknownFields: string[];
  /** The prefix that `before` cached: `keptTokens` + `lostTokens`. */
  totalTokens: number;
  keptTokens: number;
  lostTokens: number;
  /** The lost tokens of segments that were changed or removed. */
  editedTokens: number;
  /** The lost tokens of segments that are still sent unchanged. */
  collateralTokens: number;
  /** The rest of `before`, which was not cached and so cannot be lost. */
  uncachedTokens: number;
  /** The cost of writing the lost tokens again, less that of reading them, in uncached input tokens. */
  extraCost: number;
}

/** Computes how much of the cache that `before` wrote `after` can read. */
export function diffPrompts(before: Prompt, after: Prompt): PromptDiff {
  const { layout } = before.rules;
  const difference = findFirstDifference(before.prefix, after.prefix, layout);
  // An entry beyond the lookback is not counted as lost: requests between the two can have extended it.
  const keptTokens = countReusableTokens(before, after, difference, Infinity);
  const unreachableTokens = keptTokens - countReusableTokens(before, after, difference);
  const lostTokens = before.cachedTokens - keptTokens;
  const editedTokens = difference ? countEditedTokens(before, after, difference.sharedCount, keptTokens) : 0;
  const unknownFields = findChangedFields(before.prefix.unknownFields, after.prefix.unknownFields).map(
    ({ path }) => path,
  );

  const { warnings, notes } = getDiagnostics(before);
  if (unreachableTokens > 0) {
    warnings.push(
      "The kept prefix is beyond the lookback of the second request's breakpoints. Sent next, it would " +
        `miss ${plural(unreachableTokens, "kept token")}.`,
    );
  }
  const hasExcerpt = difference && !isGrowth(difference.change);
  return {
    change: difference?.change,
    history: difference?.history,
    excerpt: hasExcerpt ? clipExcerpt(createExcerpt(before.prefix, after.prefix, difference, layout)) : undefined,
    cause: lostTokens > 0 ? getCause(before, difference) : undefined,
    unknownFields,
    totalTokens: before.cachedTokens,
    keptTokens,
    lostTokens,
    editedTokens,
    collateralTokens: lostTokens - editedTokens,
    uncachedTokens: before.totalTokens - before.cachedTokens,
    extraCost: computeExtraCost(before, lostTokens),
    warnings,
    notes,
  };
}

function getCause(before: Prompt, difference: Difference | undefined): MissCause {
  if (!difference || countKeptTokens(before, difference.sharedCount) === before.cachedTokens) return "no-breakpoint";
  return difference.change.section === "settings" ? "setting-changed" : "prefix-changed";
}

/** The lost tokens in the segments of `before` that `after` does not have. */
function countEditedTokens(before: Prompt, after: Prompt, sharedCount: number, keptTokens: number): number {
  const remaining = Map.groupBy(after.segments.slice(sharedCount), getContentId);
  let editedTokens = 0;
  before.segments.forEach((segment, index) => {
    if (index < sharedCount || remaining.get(getContentId(segment))?.pop()) return;
    const overhead = segment === before.prefix.tools[0] ? Math.round(before.rules.toolOverheadTokens) : 0;
    const start = Math.max(getTokenOffset(before, index) + overhead, keptTokens);
    editedTokens += Math.max(0, Math.min(getTokenOffset(before, index + 1), before.cachedTokens) - start);
  });
  return editedTokens;
}

export interface Traffic {
  /** Dollars for a million uncached input tokens. */
  price?: number;
  requestsPerMinute?: number;
  /** For how long requests arrive with a cold cache. */
  windowMinutes?: number;
  prefillTokensPerSecond: number;
}

export interface Impact {
  /** Added to each affected request. */
  prefillSeconds: number;
  requestsAffected: number | undefined;
  dollarsPerRequest: number | undefined;
  dollars: number | undefined;
}

export function computeImpact({ lostTokens, extraCost }: PromptDiff, traffic: Traffic): Impact {
  const { price, requestsPerMinute, windowMinutes, prefillTokensPerSecond } = traffic;
  const requestsAffected =
    requestsPerMinute === undefined || windowMinutes === undefined
      ? undefined
      : Math.round(lostTokens > 0 ? requestsPerMinute * windowMinutes : 0);
  return {
    prefillSeconds: lostTokens / prefillTokensPerSecond,
    requestsAffected,
    dollarsPerRequest: toDollars(extraCost, price),
    dollars: requestsAffected === undefined ? undefined : toDollars(extraCost * requestsAffected, price),
  };
}
