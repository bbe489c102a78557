import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { loadTokenCounter } from "../src/index.ts";

test("counting a text in chunks gives the tokenizer's count of the whole", async () => {
  const countInChunks = await loadTokenCounter();
  const piece = fc.constantFrom("flat", "Пол", "'s", "12", ".", ". ", " ", "  ", "\n", "\r\n", "/", "})", "\t", "😀");
  const text = fc.array(piece, { minLength: 300, maxLength: 600 }).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.property(text, (value) => void expect(countInChunks(value)).toBe(countTokens(value))),
    { seed: 1, numRuns: 100 },
  );
});
