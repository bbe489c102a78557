import path from "node:path";
import { expect, test } from "vitest";
import { migrateFiles, readFiles, rewriteFiles } from "./support.ts";

// Mastra is not a dependency, so unlike the other fixtures this one is not run.
const FIXTURE = path.resolve(import.meta.dirname, "../../../test-fixtures/migrate-without-sdk/mastra");

test("a Mastra agent's tools move, and its record is ordered by its keys", async () => {
  const { text, ordered, left } = (await migrateFiles(readFiles(path.join(FIXTURE, "input"))))["ferry.ts"]!;
  await expect(text).toMatchFileSnapshot(path.join(FIXTURE, "output/ferry.ts"));
  expect(ordered).toMatchObject([{ constant: "TOOL_ORDER", tools: ["timetable", "book", "cancel"] }]);
  expect(left).toEqual([]);
  expect((await rewriteFiles({ "ferry.ts": text })).files).toEqual({ "ferry.ts": text });
});
