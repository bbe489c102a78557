import { hashWord } from "./searchable-text.ts";
import type { SearchableText } from "./searchable-text.ts";
import { createWordPattern, joinAlternatives } from "./word-pattern.ts";
import type { WordContext } from "./word-pattern.ts";

export interface Term {
  pattern: RegExp;
  /** Hashes of whole words, one of which a text must contain for `pattern` to match. They spare most scans. */
  hashes?: number[];
}

/** Terms that must all match. */
export type Clause = Term[];

/** Matches one of `words`, as a whole word, in one of `contexts`. */
export function matchWords(words: string[], ...contexts: WordContext[]): Term {
  const source = String.raw`\b${joinAlternatives(words.map(RegExp.escape))}`;
  return { pattern: createWordPattern(source, ...contexts), hashes: words.map(hashWord) };
}

/** Matches a name whose end matches the regular expression `source`, in one of `contexts`. */
export function matchNames(source: string, ...contexts: WordContext[]): Term {
  return { pattern: createWordPattern(source, ...contexts) };
}

/** Tests whether a text satisfies any of several clauses. A term that clauses share scans the text once. */
export class TextMatcher {
  readonly #clauses: Clause[];
  readonly #results = new WeakMap<SearchableText, boolean>();

  constructor(clauses: Clause[]) {
    this.#clauses = clauses;
  }

  /** Several rules test each text, so the result is cached. */
  test(searchable: SearchableText): boolean {
    return this.#results.getOrInsertComputed(searchable, () => this.#match(searchable));
  }

  #match(searchable: SearchableText): boolean {
    const results = new Map<Term, boolean>();
    const mayContain = (hash: number): boolean => searchable.mayContainHash(hash);
    const mayMatch = ({ hashes }: Term): boolean => hashes?.some(mayContain) ?? true;
    const scan = ({ pattern }: Term): boolean => pattern.test(searchable.text);
    const matches = (term: Term): boolean => results.getOrInsertComputed(term, scan);
    return this.#clauses.some((clause) => clause.every(mayMatch) && clause.every(matches));
  }
}
