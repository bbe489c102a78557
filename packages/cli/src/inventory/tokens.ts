const CHARACTERS_PER_TOKEN = 4;

/** The analysis has only the length of a text, so no tokenizer applies. */
export function estimateTokens(textLength: number | undefined): number | undefined {
  return textLength ? Math.ceil(textLength / CHARACTERS_PER_TOKEN) : undefined;
}
