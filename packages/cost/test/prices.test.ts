import { expect, test } from "vitest";
import { findListPrice } from "../src/index.ts";

test.each([
  ["claude-opus-5-5", 4],
  ["us.anthropic.claude-sonnet-4-5-20250929-v1:0", 3],
  ["anthropic/claude-haiku-4.5", 1],
  ["gpt-4o-mini-2024-07-18", 0.15],
  ["gpt-5.5-pro", undefined],
  ["llama-4", undefined],
])("the list price of %s is %s", (model, price) => {
  expect(findListPrice(model)).toBe(price);
});
