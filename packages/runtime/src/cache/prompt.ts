import type { Prefix, Segment } from "../prefix/model.ts";
import type { ResolvedRules } from "../prefix/providers.ts";
import { isModelOutput } from "../prefix/segments.ts";
import { ATTACHMENT_TOKENS, measureSegment, type TextTokenCounter } from "./segment-size.ts";

/** A position at which the request writes a cache entry. */
export interface Checkpoint {
  /** The number of segments that the entry covers. */
  segmentCount: number;
  tokens: number;
  ttl: string | undefined;
  /** Placed by the provider, rather than by a marker. */
  isAutomatic: boolean;
  /** False below the cacheable minimum. */
  isStored: boolean;
}

/** A request laid out in its provider's order, with token offsets. */
export interface Prompt {
  prefix: Prefix;
  rules: ResolvedRules;
  countTokens: TextTokenCounter;
  segments: Segment[];
  /** The token offset of each segment, followed by the total. */
  offsets: number[];
  checkpoints: Checkpoint[];
  totalTokens: number;
  /** The length of the longest prefix that the request leaves in the cache. */
  cachedTokens: number;
}

/** Outside this range of reported over estimated tokens, the usage is from a mock or includes server-side content. */
const PLAUSIBLE_USAGE_RATIO = { min: 0.5, max: 2.5 };

const SECONDS_PER_UNIT: Record<string, number> = { s: 1, m: 60, h: 3600 };

/** The tool-use overhead is counted as part of the first tool. */
export function layOutPrompt(prefix: Prefix, rules: ResolvedRules, countTokens: TextTokenCounter): Prompt {
  const segments = ([] as Segment[]).concat(...rules.layout.map((section) => prefix[section]));
  const offsets = [0];
  let tokens = 0;
  for (const segment of segments) {
    const { textTokens, attachmentCount } = measureSegment(segment, countTokens);
    tokens += textTokens * rules.tokenScale + attachmentCount * ATTACHMENT_TOKENS;
    if (segment === prefix.tools[0]) tokens += rules.toolOverheadTokens;
    offsets.push(Math.round(tokens));
  }
  const checkpoints = findCheckpoints(prefix, rules, segments, offsets);
  const cachedTokens = checkpoints.findLast((checkpoint) => checkpoint.isStored)?.tokens ?? 0;
  return { prefix, rules, countTokens, segments, offsets, checkpoints, totalTokens: Math.round(tokens), cachedTokens };
}

function findCheckpoints(
  { caching }: Prefix,
  { reuse, minTokens }: ResolvedRules,
  segments: Segment[],
  offsets: number[],
): Checkpoint[] {
  const hasAutomatic = reuse === "forward" || (caching.automatic ?? reuse === "implicit");
  const lastIndex = reuse === "implicit" ? segments.findLastIndex(isImplicitBoundary) : segments.length - 1;
  const checkpoints: Checkpoint[] = [];
  segments.forEach((segment, index) => {
    const marker = reuse === "forward" ? undefined : segment.breakpoint;
    if (!marker && !(hasAutomatic && index === lastIndex)) return;
    const tokens = offsets[index + 1] ?? 0;
    const ttl = marker?.ttl ?? (marker && reuse === "marked" ? undefined : caching.ttl);
    checkpoints.push({ segmentCount: index + 1, tokens, ttl, isAutomatic: !marker, isStored: tokens >= minTokens });
  });
  return checkpoints;
}

/** OpenAI places and looks up implicit breakpoints at the ends of input messages. */
export function isImplicitBoundary(segment: Segment): boolean {
  return segment.isMessageEnd === true && !isModelOutput(segment);
}

/** The number of tokens in the first `segmentCount` segments of `prompt`. */
export function getTokenOffset(prompt: Prompt, segmentCount: number): number {
  return prompt.offsets[segmentCount] ?? prompt.totalTokens;
}

export function getTtlSeconds({ ttl }: Checkpoint, rules: ResolvedRules): number {
  const [, amount, unit = ""] = /^(\d+)([smh])$/.exec(ttl ?? "") ?? [];
  return amount ? Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1) : rules.ttlSeconds;
}

/** The price of writing the cached tokens of `prompt` between two offsets, in uncached input tokens. */
export function computeWriteCost(
  { checkpoints, rules }: Pick<Prompt, "checkpoints" | "rules">,
  startOffset: number,
  endOffset = Infinity,
): number {
  let cost = 0;
  let offset = startOffset;
  for (const { tokens, ttl, isStored } of checkpoints) {
    const writtenTokens = Math.min(tokens, endOffset) - offset;
    if (!isStored || writtenTokens <= 0) continue;
    cost += writtenTokens * (ttl?.endsWith("h") ? rules.longWriteMultiplier : rules.writeMultiplier);
    offset += writtenTokens;
  }
  return cost;
}

/** The cost of writing the last `lostTokens` cached tokens of `prompt` again, less that of reading them. */
export function computeExtraCost(prompt: Prompt, lostTokens: number): number {
  const { rules, cachedTokens } = prompt;
  const estimatedTokens = Math.min(lostTokens, cachedTokens);
  // A loss from reported usage can exceed the estimate of what was cached.
  const writeCost =
    computeWriteCost(prompt, cachedTokens - estimatedTokens) + (lostTokens - estimatedTokens) * rules.writeMultiplier;
  return writeCost - lostTokens * rules.readMultiplier;
}

/** Whether the reported size `inputTokens` of `prompt` can calibrate the estimate of its text. */
export function canCalibrate(prompt: Prompt, inputTokens: number | undefined): inputTokens is number {
  const ratio = (inputTokens ?? 0) / prompt.totalTokens;
  return (
    ratio >= PLAUSIBLE_USAGE_RATIO.min &&
    ratio <= PLAUSIBLE_USAGE_RATIO.max &&
    !prompt.prefix.continuation &&
    prompt.segments.every(({ size }) => size?.attachmentCount === 0)
  );
}

export function scaleRules(rules: ResolvedRules, factor: number): ResolvedRules {
  return { ...rules, tokenScale: rules.tokenScale * factor, toolOverheadTokens: rules.toolOverheadTokens * factor };
}
