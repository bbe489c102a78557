import { redactTool } from "./credentials.ts";
import type { Difference } from "./difference.ts";
import { SECTIONS, type Prefix, type Segment } from "./model.ts";
import { countCommonPrefix, countCommonSuffix, findSegmentMismatch } from "./segments.ts";

/** The old and the new text of a change. A value that is not a string is given as JSON, an absent one as undefined. */
export interface Excerpt {
  before: string | undefined;
  after: string | undefined;
  /** The index of the first character that differs. */
  offset: number;
}

export type ClippedExcerpt = Omit<Excerpt, "offset">;

/** How many unchanged characters are shown on each side of a change. */
const CONTEXT_LENGTH = 36;
/** How many changed characters are shown at most. */
const MAX_CHANGED_LENGTH = 72;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** The whole old and new values at `difference`, without credentials. `layout` is the one that it was found under. */
export function createExcerpt(before: Prefix, after: Prefix, difference: Difference, layout = SECTIONS): Excerpt {
  const [beforeText, afterText] = findChangedValues(before, after, difference, layout).map((value) =>
    typeof value === "string" || value === undefined ? value : JSON.stringify(value),
  );
  return { before: beforeText, after: afterText, offset: countCommonPrefix(beforeText ?? "", afterText ?? "") };
}

function findChangedValues(
  before: Prefix,
  after: Prefix,
  { change, sharedCount }: Difference,
  layout: typeof SECTIONS,
): unknown[] {
  const { kind, section, path } = change;
  if (section === "settings") {
    const values = [before, after].map(({ settings }) => settings.find((setting) => setting.path === path)?.value);
    return path === "cache_salt" ? values.map((value) => value && "(redacted)") : values;
  }
  if (section === "tools" && kind === "reordered") {
    return [before, after].map(({ tools }) => tools.map(({ name }) => name).join(", "));
  }
  const precedingSections = layout.slice(0, layout.indexOf(section));
  const index = precedingSections.reduce((count, preceding) => count - before[preceding].length, sharedCount);
  const [oldSegment, newSegment] = [before, after].map((prefix) => redactSegment(prefix[section][index]));
  if (kind === "removed") return [getContent(oldSegment), undefined];
  if (kind === "inserted" || !oldSegment || !newSegment) return [undefined, getContent(newSegment)];

  const mismatch = findSegmentMismatch(oldSegment, newSegment, kind === "edited" ? "nowhere" : undefined);
  if (mismatch) return [mismatch.before, mismatch.after];
  return section === "tools" ? ["(redacted)", "(redacted)"] : [oldSegment.name, newSegment.name];
}

function redactSegment(segment: Segment | undefined): Segment | undefined {
  return segment?.section === "tools" ? { ...segment, value: redactTool(segment.value) } : segment;
}

function getContent(segment: Segment | undefined): unknown {
  return segment?.value === "" ? (segment.envelope?.value ?? "") : segment?.value;
}

/** Reduces both sides of `excerpt` to the changed characters and their context. */
export function clipExcerpt({ before, after, offset }: Excerpt): ClippedExcerpt {
  const suffixLength = countCommonSuffix(before ?? "", after ?? "", offset);
  const start = Math.max(0, offset - CONTEXT_LENGTH);
  const clipText = (text: string | undefined): string | undefined => {
    if (text === undefined) return undefined;
    const end = Math.min(text.length - suffixLength, offset + MAX_CHANGED_LENGTH) + CONTEXT_LENGTH;
    // Copied by code point: a slice would retain the whole text, and can cut a surrogate pair.
    const visible = [...text.slice(start, end)].filter((character) => !/\p{Cs}/u.test(character)).join("");
    return `${start > 0 ? "…" : ""}${visible}${end < text.length ? "…" : ""}`;
  };
  return { before: clipText(before), after: clipText(after) };
}

/** The `- old` and `+ new` lines of a clipped excerpt, with control and invisible characters escaped. */
export function formatClippedExcerpt({ before, after }: ClippedExcerpt): string[] {
  const escapeCharacter = (character: string): string =>
    SHORT_ESCAPES[character] ?? `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`;
  return Object.entries({ "-": before, "+": after }).flatMap(([sign, text]) =>
    text === undefined ? [] : `${sign} ${text.replace(/[\p{Cc}\p{Cf}\u00A0\u2028\u2029]/gu, escapeCharacter)}`,
  );
}

export function formatExcerpt(excerpt: Excerpt): string[] {
  return formatClippedExcerpt(clipExcerpt(excerpt));
}
