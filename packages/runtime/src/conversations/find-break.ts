import type { PrefixBreak, TrackingResult } from "./tracker.ts";

/** A time with seconds, a Unix time in seconds or milliseconds, or the digits of `Math.random()`. */
const VOLATILE_VALUE = /\d:\d\d:\d\d|(?<!\d)1\d{9}(?:\d{3})?(?!\d)|0\.\d{12}/;
/** How many characters on each side of a change are searched for the word that contains it. */
const MAX_WORD_LENGTH = 40;

/**
 * The change that fails `assertStablePrefix` and `prompt-cache record`, if the request has one. A difference between
 * conversations can be intended, so it counts only if it is one of order, or a clock or random number.
 */
export function findBreak({ prefixBreak, divergence }: TrackingResult): PrefixBreak | undefined {
  const found = prefixBreak ?? (divergence && isUnintended(divergence) ? divergence : undefined);
  return found?.isAfterLastBreakpoint ? undefined : found;
}

function isUnintended({ change: { kind }, excerpt: { before = "", after = "", offset } }: PrefixBreak): boolean {
  if (kind === "reordered" || kind === "key order only") return true;
  return [before, after].every((text) => {
    const head = text
      .slice(Math.max(0, offset - MAX_WORD_LENGTH), offset)
      .split(/[^\w:.-]/)
      .at(-1);
    const [tail] = text.slice(offset, offset + MAX_WORD_LENGTH).split(/[^\w:.-]/, 1);
    return VOLATILE_VALUE.test(`${head}${tail}`);
  });
}
