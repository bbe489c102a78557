/** Estimates the number of tokens in a string, or in the JSON of any other value. */
export type TokenCounter = (value: unknown) => number;

export const ENCODING = "o200k_base";

/** Positions at which no token of the encoding can continue: after a line break, and after a sentence. */
const TOKEN_BOUNDARY = /\n(?=[^\s/])|\.(?= )/g;
/** On average, a chunk ends at one in this many boundaries. */
const BOUNDARIES_PER_CHUNK = 8;
const MIN_CHUNK_LENGTH = 256;
const MAX_CACHED_CHUNKS = 50_000;

/** Loads the tokenizer, which takes a few hundred milliseconds. */
export async function loadTokenCounter(): Promise<TokenCounter> {
  const { countTokens } = await import("gpt-tokenizer/encoding/o200k_base");
  // The text of a special token, such as <|endoftext|>, is ordinary text in a request.
  const options = { disallowedSpecial: new Set<string>() };
  // A long system prompt with a timestamp differs on every turn, while nearly all of its chunks repeat.
  const chunkCounts = new Map<string, number>();
  return (value) => {
    const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
    if (text.length < MIN_CHUNK_LENGTH) return countTokens(text, options);
    if (chunkCounts.size > MAX_CACHED_CHUNKS) chunkCounts.clear();
    let count = 0;
    for (const chunk of splitIntoChunks(text)) {
      count += chunkCounts.getOrInsertComputed(chunk, () => countTokens(chunk, options));
    }
    return count;
  };
}

/** Boundaries are selected by the text before them, so that an edit moves only the nearest ones. */
function* splitIntoChunks(text: string): Generator<string> {
  let [start, previousIndex] = [0, 0];
  for (const { index } of text.matchAll(TOKEN_BOUNDARY)) {
    const checksum = index - previousIndex + (index < 4 ? 0 : text.charCodeAt(index - 4));
    previousIndex = index;
    if (checksum % BOUNDARIES_PER_CHUNK !== 0) continue;
    yield text.slice(start, index + 1);
    start = index + 1;
  }
  yield text.slice(start);
}
