/** Building a text's filter costs about as much as this many plain searches. */
const SEARCHES_BEFORE_FILTERING = 8;
const CHARACTERS_PER_BIT = 2;

const IS_WORD_CHARACTER = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w$]/.test(String.fromCharCode(code))),
);

function isWordCharacter(code: number): boolean {
  return code < 128 && IS_WORD_CHARACTER[code] === 1;
}

function extendHash(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

/** The hash of the longest ASCII word in `name`, such as `tools` in `my-tools`, or 0 if there is none. */
export function hashWord(name: string): number {
  const word = name.split(/[^\w$]/).reduce((longest, part) => (part.length > longest.length ? part : longest));
  return [...word].reduce((hash, character) => extendHash(hash, character.charCodeAt(0)), 0);
}

/** A word sets up to three bits in one element of the filter, whose length is a power of two. */
const getFilterIndex = (hash: number, filter: Int32Array): number => (hash >>> 15) & (filter.length - 1);
const getFilterBits = (hash: number): number => (1 << hash) | (1 << (hash >>> 5)) | (1 << (hash >>> 10));

/** A Bloom filter of a text's ASCII words. */
function buildBloomFilter(text: string): Int32Array {
  const filter = new Int32Array(2 ** Math.ceil(Math.log2(text.length / CHARACTERS_PER_BIT / 32 + 2)));
  let hash = 0;
  for (let i = 0; i <= text.length; i++) {
    const code = i < text.length ? text.charCodeAt(i) : 0;
    if (isWordCharacter(code)) hash = extendHash(hash, code);
    else if (hash !== 0) {
      (filter[getFilterIndex(hash, filter)] as number) |= getFilterBits(hash);
      hash = 0;
    }
  }
  return filter;
}

/** A text with a lazily built Bloom filter of its words, which rejects most absent words without a scan. */
export class SearchableText {
  readonly text: string;
  #searches = 0;
  #filter: Int32Array | undefined;

  constructor(text: string) {
    this.text = text;
  }

  /** False only if the word with this hash is absent. */
  mayContainHash(hash: number): boolean {
    const filter = (this.#filter ??= buildBloomFilter(this.text));
    return hash === 0 || (~(filter[getFilterIndex(hash, filter)] as number) & getFilterBits(hash)) === 0;
  }

  /** Whether the text contains `word` as a whole word. Pass `hash` when searching many texts. */
  has(word: string, hash = hashWord(word)): boolean {
    const isFiltered = this.#filter !== undefined || ++this.#searches > SEARCHES_BEFORE_FILTERING;
    if (word === "" || (isFiltered && !this.mayContainHash(hash))) return false;
    const { text } = this;
    for (let index = text.indexOf(word); index >= 0; index = text.indexOf(word, index + 1)) {
      if (!isWordCharacter(text.charCodeAt(index - 1)) && !isWordCharacter(text.charCodeAt(index + word.length))) {
        return true;
      }
    }
    return false;
  }
}
