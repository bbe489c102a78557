import { SourceFile } from "@prompt-cache/analysis";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { programs } from "./generated-programs.ts";
import { rewriteAndCompare } from "./support.ts";

const RUN_COUNT = Number(process.env.PROPERTY_RUNS ?? 200);

function getComments(file: string, text: string): string[] {
  return new SourceFile(file, text).comments
    .map(({ value }) => value.trim())
    .filter((value) => !/[Oo]rder/.test(value));
}

test("generated programs send the same bytes, and keep their comments and line ends", async () => {
  let changedCount = 0;
  const property = fc.asyncProperty(programs, async ({ file, eol, files }) => {
    const text = files[file]!;
    const after = (await rewriteAndCompare(files, file)).text;
    expect(getComments(file, after).sort()).toEqual(getComments(file, text).sort());
    expect(new Set(after.match(/\r?\n|\r/g))).toEqual(new Set([eol]));
    if (after !== text) changedCount++;
  });
  await fc.assert(property, { seed: 20270102, numRuns: RUN_COUNT });
  expect(changedCount).toBeGreaterThan(RUN_COUNT / 2);
});
