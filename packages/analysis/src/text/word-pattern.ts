/**
 * Patterns that find a word by the tokens next to it. They take linear time by construction: each match attempt
 * starts at an occurrence of the word, reads a fixed number of tokens, and never reads through a comment.
 */

/** Token patterns separated by spaces, such as `\( \{`. A token pattern must not contain a space. */
export interface WordContext {
  /** The tokens that precede the word. */
  before?: string;
  /** The tokens that follow the word. */
  after?: string;
}

export const QUOTE = "[\"'`]";
/** The end of a name that was matched by a part. The bound keeps a long run of such parts linear. */
export const NAME_TAIL = String.raw`[\w$]{0,100}`;
/** The start of a cast or a non-null assertion, which may hide any token that follows it. */
export const CAST = String.raw`!(?!=)|as\b|satisfies\b`;

/** A quoted key or member: `"name":` or `["name"]`. */
export const QUOTED: WordContext = { before: QUOTE, after: String.raw`${QUOTE} [:\]]` };
export const MEMBER: WordContext = { before: String.raw`\.` };
export const CALLED: WordContext = { after: String.raw`[(<]|\?\.|\)\s*[(/]|${CAST}` };

export function joinAlternatives(sources: readonly string[]): string {
  return `(?:${sources.join("|")})`;
}

// A comment matches in place of all the remaining tokens, so a pattern never misses code because of one.

function createLookahead(tokens: string): string {
  return `(?=${tokens.split(" ").reduceRight((rest, token) => String.raw`\s*(?:/[/*]|(?:${token})${rest})`, "")})`;
}

function createLookbehind(tokens: string): string {
  const source = tokens.split(" ").reduce((rest, token) => String.raw`(?:\*/|//.*[\r\n]|${rest}(?:${token}))\s*`, "");
  return String.raw`(?<=${source}(?<![\w$])[\w$]+)`;
}

/** Matches `source`, which must end with a word, in any of `contexts`. With no context it matches everywhere. */
export function createWordPattern(source: string, ...contexts: WordContext[]): RegExp {
  const assertions = contexts.map(
    ({ before, after }) => (after ? createLookahead(after) : "") + (before ? createLookbehind(before) : ""),
  );
  return new RegExp(String.raw`(?:${source})(?![\w$])${joinAlternatives(assertions)}`);
}
