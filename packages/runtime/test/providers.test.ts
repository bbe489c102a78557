import fs from "node:fs";
import { expect, test } from "vitest";
import { detectProvider } from "../src/prefix/format.ts";
import { PROVIDER_TABLE, resolveRules } from "../src/prefix/providers.ts";

test.each([
  ["anthropic", "claude-sonnet-4-20250514", "anthropic", 1024, 0.1],
  ["anthropic", "claude-opus-4-20250514", "anthropic", 1024, 0.1],
  ["anthropic", "claude-opus-4-5-20251101", "anthropic", 4096, 0.1],
  ["anthropic", "claude-opus-4-7", "anthropic", 2048, 0.1],
  ["anthropic", "claude-opus-5", "anthropic", 512, 0.1],
  ["anthropic", "claude-opus-5-6", "anthropic", 512, 0.05],
  ["anthropic", "claude-sonnet-5-6", "anthropic", 512, 0.05],
  ["anthropic", "claude-fable-5-2", "anthropic", 512, 0.025],
  ["anthropic", "claude-mythos-preview", "anthropic", 2048, 0.1],
  ["anthropic", "claude-3-5-haiku-20241022", "anthropic", 2048, 0.1],
  ["anthropic", "openai/gpt-4o", "openai", 1024, 0.5],
  ["bedrock", "us.anthropic.claude-opus-4-7-v1:0", "bedrock", 4096, 0.1],
  ["openai-chat", "anthropic/claude-haiku-4.5", "anthropic", 4096, 0.1],
  ["openai-chat", "o3", "openai", 1024, 0.25],
  ["openai-responses", "gemini-3.5-flash", "gemini", 4096, 0.1],
  ["gemini", "models/gemini-2.5-pro", "gemini", 2048, 0.1],
  ["openai-responses", "gpt-6.1", "openai", 1024, 0.1],
  ["openai-responses", "gpt-6.1-sol", "openai", 1024, 0.05],
] as const)("a %s body for %s", (format, model, provider, minTokens, readMultiplier) => {
  const rules = resolveRules({ provider: detectProvider({}, format, model), model });
  expect(rules).toMatchObject({ provider, minTokens, readMultiplier, isAssumed: false });
});

test("a model without a row is not given its predecessor's rules as known", () => {
  const request = { provider: "anthropic", model: "claude-opus-5-9" } as const;
  expect(resolveRules(request).isAssumed).toBe(true);
  expect(resolveRules(request, { minTokens: 0, readMultiplier: 0 })).toMatchObject({ minTokens: 0, isAssumed: false });
});

test("the docs show every row of the table, with its source and date", () => {
  const page = fs.readFileSync(new URL("../../../docs/providers.md", import.meta.url), "utf8").replace(/ +/g, " ");
  for (const { provider, models, minTokens, readMultiplier, writeMultiplier, source, date } of PROVIDER_TABLE) {
    const start = `| \`${provider}\` | ${models} | ${minTokens.toLocaleString("en-US")} | ${readMultiplier} | ${writeMultiplier}`;
    const [, label, shownDate] =
      /\[(.+)\] \| (.+) \|/.exec(page.split("\n").find((line) => line.startsWith(start)) ?? "") ?? [];
    expect(shownDate, start).toBe(date);
    expect(page).toContain(`[${label?.toLowerCase()}]: ${source}\n`);
  }
});
