import { sum } from "./counts.ts";
import { getDiagnostics, type Diagnostics } from "./diagnostics.ts";
import {
  countKeptTokens,
  countReusableTokens,
  countSharedTextTokens,
  clipExcerpt,
  createExcerpt,
  findFirstDifference,
  getTokenOffset,
  type Change,
  type ClippedExcerpt,
  type Difference,
  type Prompt,
  type Section,
} from "./prefix.ts";

export interface SegmentPosition {
  offset: number;
  tokens: number;
  /** The cached tokens that an edit here would keep, and lose. */
  keptOnEdit: number;
  lostOnEdit: number;
}

export interface MapRow extends SegmentPosition {
  section: Section;
  name: string;
  path: string;
  breakpoint: { ttl: string | undefined; automatic: boolean; cached: boolean } | undefined;
}

/** The first difference among several requests. */
export interface Variation extends Change {
  /** The index of the first row that is not in all of them. It is the number of rows if they only add to it. */
  row: number;
  /** The tokens before the difference: the most that these requests can share. */
  ceilingTokens: number;
  /** The tokens that they share under the provider's rules and their current breakpoints. */
  reusedTokens: number;
  excerpt: ClippedExcerpt;
}

export interface PromptMap extends Diagnostics {
  totalTokens: number;
  cachedTokens: number;
  rows: MapRow[];
  varies: Variation | undefined;
}

/** Lays out any list of sized segments under a plain forward match, with `trailingTokens` more behind them. */
export function layOutSegments<Item extends { tokens: number }>(
  segments: readonly Item[],
  trailingTokens = 0,
): (Item & SegmentPosition)[] {
  const total = sum(segments.map(({ tokens }) => tokens)) + trailingTokens;
  let offset = 0;
  return segments.map((segment) => {
    const positioned = { ...segment, offset, keptOnEdit: offset, lostOnEdit: total - offset };
    offset += segment.tokens;
    return positioned;
  });
}

/** Lays out `prompt`, and finds its first difference from any of `others`. */
export function mapPrompt(prompt: Prompt, others: Iterable<Prompt> = []): PromptMap {
  const { segments, rules, totalTokens, cachedTokens } = prompt;
  // A forward match has no breakpoints to show.
  const checkpoints = rules.reuse === "forward" ? [] : prompt.checkpoints;
  const rows = segments.map(({ section, name, path }, index): MapRow => {
    const checkpoint = checkpoints.find(({ segmentCount }) => segmentCount === index + 1);
    const offset = getTokenOffset(prompt, index);
    const keptOnEdit = countKeptTokens(prompt, index);
    return {
      section,
      name,
      path,
      offset,
      tokens: getTokenOffset(prompt, index + 1) - offset,
      keptOnEdit,
      lostOnEdit: cachedTokens - keptOnEdit,
      breakpoint: checkpoint && { ttl: checkpoint.ttl, automatic: checkpoint.isAutomatic, cached: checkpoint.isStored },
    };
  });

  let varies: Variation | undefined;
  for (const other of others) {
    const difference = findFirstDifference(prompt.prefix, other.prefix, rules.layout);
    if (!difference || difference.sharedCount > (varies?.row ?? Infinity)) continue;
    const variation = describeVariation(prompt, other, difference);
    if (!varies || variation.row < varies.row || variation.ceilingTokens < varies.ceilingTokens) varies = variation;
  }
  return { totalTokens, cachedTokens, rows, varies, ...getDiagnostics(prompt) };
}

function describeVariation(prompt: Prompt, other: Prompt, difference: Difference): Variation {
  const { change, sharedCount } = difference;
  const [segment, otherSegment] = [prompt.segments[sharedCount], other.segments[sharedCount]];
  const isForwardEdit = prompt.rules.reuse === "forward" && change.section !== "settings" && segment && otherSegment;
  const textTokens = isForwardEdit ? countSharedTextTokens(prompt, segment, otherSegment) : 0;
  return {
    ...change,
    row: sharedCount,
    ceilingTokens: Math.min(prompt.totalTokens, getTokenOffset(prompt, sharedCount) + textTokens),
    reusedTokens: countReusableTokens(prompt, other, difference, Infinity),
    excerpt: clipExcerpt(createExcerpt(prompt.prefix, other.prefix, difference, prompt.rules.layout)),
  };
}
