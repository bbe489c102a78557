import { isGrowth, type Difference } from "../prefix/difference.ts";
import type { HistoryChange } from "../prefix/history.ts";
import { getTtlSeconds, type Prompt } from "./prompt.ts";
import { countKeptTokens, countReusableTokens } from "./reuse.ts";

/** Token counts as the provider reported them. A count that it did not report is undefined. */
export interface CacheUsage {
  /** The whole prompt, cached or not. */
  inputTokens: number | undefined;
  cacheReadTokens: number | undefined;
  cacheWriteTokens: number | undefined;
}

export type MissCause =
  "prefix-changed" | "setting-changed" | "expired" | "below-minimum" | "no-breakpoint" | "not-read";

/** Why a request read less from the cache than its conversation had cached, or cached nothing. */
export interface CacheMiss {
  cause: MissCause;
  /** For `prefix-changed` in the messages: how the history changed. */
  history: HistoryChange | undefined;
  /** Tokens that the previous request cached and this one did not read. From usage if reported, else estimated. */
  lostTokens: number;
  /** The provider's own diagnosis, such as `tools_changed`, if the request asked for one. */
  providerReason: string | undefined;
}

export interface Observation {
  prompt: Prompt;
  usage?: CacheUsage;
  /** When the request was sent, in milliseconds. */
  time?: number;
  providerReason?: string;
  /** The tokens read in a simulation of the whole cache. By default only the previous request's entries count. */
  simulatedReadTokens?: number;
}

/** A provider that matches forward often reads somewhat less than it could. Below this share, that is a miss. */
const MIN_FORWARD_READ_SHARE = 0.5;
/** Up to this multiple of the minimum, an estimate can be wrong about whether a prefix is cacheable. */
const MINIMUM_TOLERANCE = 1.25;

/** `difference` is the first one between the prompts of `previous` and `current`. */
export function diagnoseMiss(
  previous: Observation | undefined,
  current: Observation,
  difference: Difference | undefined,
): CacheMiss | undefined {
  const { providerReason } = current;
  const loss = previous && diagnoseLoss(previous, current, difference);
  if (loss) {
    const history = loss.cause === "prefix-changed" ? difference?.history : undefined;
    return { ...loss, history, providerReason };
  }
  const cause = diagnoseUncached(previous, current);
  return cause && { cause, history: undefined, lostTokens: 0, providerReason };
}

function diagnoseLoss(
  previous: Observation,
  current: Observation,
  difference: Difference | undefined,
): Pick<CacheMiss, "cause" | "lostTokens"> | undefined {
  const before = previous.prompt;
  const reachableTokens = countReusableTokens(before, current.prompt, difference);
  const isChanged =
    difference !== undefined &&
    !isGrowth(difference.change) &&
    isCacheInvalidated(previous, difference, reachableTokens);
  const isExpired = hasExpired(previous, current);

  const readTokens = current.usage?.cacheReadTokens ?? current.simulatedReadTokens ?? (isExpired ? 0 : reachableTokens);
  const reportedTokens = current.usage?.cacheReadTokens === undefined ? undefined : getReportedCachedTokens(previous);
  // A mock reports zeros for every request, which must not hide a change.
  const cachedTokens =
    reportedTokens === 0 && isChanged ? before.cachedTokens : (reportedTokens ?? before.cachedTokens);
  const lostTokens = cachedTokens - readTokens;
  if (lostTokens <= 0) return undefined;

  if (isChanged) {
    return { cause: difference.change.section === "settings" ? "setting-changed" : "prefix-changed", lostTokens };
  }
  if (reachableTokens < before.cachedTokens) return { cause: "no-breakpoint", lostTokens };
  const isApproximate = before.rules.reuse === "forward" || reportedTokens === undefined;
  const isReported = current.usage?.cacheReadTokens !== undefined;
  if (isReported && isApproximate && readTokens >= cachedTokens * MIN_FORWARD_READ_SHARE) return undefined;
  return { cause: isExpired ? "expired" : "not-read", lostTokens };
}

/** Whether `difference` is inside the prefix that `previous` cached. */
function isCacheInvalidated(previous: Observation, { sharedCount }: Difference, reachableTokens: number): boolean {
  const { prompt } = previous;
  if (prompt.cachedTokens === 0) {
    // The provider can cache a prefix whose estimate is below the minimum.
    return (
      Boolean(getReportedCachedTokens(previous)) && sharedCount < (prompt.checkpoints.at(-1)?.segmentCount ?? Infinity)
    );
  }
  return Math.max(reachableTokens, countKeptTokens(prompt, sharedCount)) < prompt.cachedTokens;
}

/** The tokens that the request left in the cache, if its usage determines them. */
function getReportedCachedTokens({ prompt, usage }: Observation): number | undefined {
  const { inputTokens, cacheReadTokens, cacheWriteTokens } = usage ?? {};
  if (prompt.rules.reuse === "forward") return inputTokens && inputTokens < prompt.rules.minTokens ? 0 : inputTokens;
  return cacheWriteTokens === undefined ? undefined : cacheWriteTokens + (cacheReadTokens ?? 0);
}

function hasExpired({ prompt, time }: Observation, current: Observation): boolean {
  const checkpoint = prompt.checkpoints.at(-1);
  if (!checkpoint || time === undefined || current.time === undefined) return false;
  return (current.time - time) / 1000 > getTtlSeconds(checkpoint, prompt.rules);
}

/** Why a request that lost nothing still read nothing. Undefined for a first request that writes an entry. */
function diagnoseUncached(previous: Observation | undefined, current: Observation): MissCause | undefined {
  const { prompt, usage, simulatedReadTokens } = current;
  if ((usage?.cacheReadTokens ?? simulatedReadTokens ?? previous?.prompt.cachedTokens ?? 0) > 0) return undefined;
  const cause = getUncachedCause(current) ?? (previous && getUncachedCause(previous));
  if (cause) return cause;
  // The provider stored nothing, although the request has a breakpoint above the minimum.
  if (prompt.rules.reuse === "forward" || getReportedCachedTokens(current) !== 0) return undefined;
  return prompt.cachedTokens < prompt.rules.minTokens * MINIMUM_TOLERANCE ? "below-minimum" : previous && "not-read";
}

function getUncachedCause(observation: Observation): MissCause | undefined {
  const { checkpoints, cachedTokens, prefix } = observation.prompt;
  const reportedTokens = getReportedCachedTokens(observation);
  if (reportedTokens || cachedTokens > 0) return undefined;
  // The size of a history that the server stores is not known without usage.
  if (prefix.continuation && reportedTokens === undefined) return undefined;
  return checkpoints.length === 0 ? "no-breakpoint" : "below-minimum";
}
