import { expect, onTestFinished, test, vi } from "vitest";
import type * as Rewriting from "../src/rewrite.ts";
import { migrateFiles, toolSource } from "./support.ts";

vi.hoisted(() => vi.resetModules());

// Only the attempts of the type check have options.
vi.mock("../src/rewrite.ts", async (importOriginal) => {
  const { rewriteFile } = await importOriginal<typeof Rewriting>();
  const throwingRewrite: typeof rewriteFile = (plan, options) => {
    if (options && plan.model.file.path.endsWith("throwing.ts")) throw new TypeError("no such node");
    return rewriteFile(plan, options);
  };
  return { rewriteFile: throwingRewrite };
});

test("an exception in an attempt of the type check fails only its file", async () => {
  vi.stubEnv("PROMPT_CACHE_DEBUG", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const text = `export const ask = () => JSON.stringify({ model: "m", messages: [], tools: [${toolSource("a")}] });\n`;
  const results = await migrateFiles({ "throwing.ts": text, "valid.ts": text }, { installed: false });
  expect(results["throwing.ts"]).toMatchObject({ text, failure: "the codemod failed (TypeError: no such node)" });
  expect(results["valid.ts"]!.text).toContain("tools: [A_TOOL]");
});
