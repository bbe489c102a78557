import fs from "node:fs";
import path from "node:path";
import { format } from "prettier";
import { expect, test } from "vitest";
import { HEURISTICS, matchesHeuristic } from "../src/heuristics/heuristics.ts";
import type { HeuristicId } from "../src/heuristics/heuristics.ts";

const MAX_HEURISTIC_COUNT = 25;
const DOCS_PATH = path.join(import.meta.dirname, "../../../docs/analysis.md");
const GENERATED_SECTION = /(?<=<!-- heuristics:start -->\n)[^]*(?=<!-- heuristics:end -->)/;
const IDS = Object.keys(HEURISTICS) as HeuristicId[];

test(`there are at most ${MAX_HEURISTIC_COUNT} heuristics`, () => {
  expect(IDS.length).toBeLessThanOrEqual(MAX_HEURISTIC_COUNT);
});

test.each(IDS)("%s matches its examples, and not a neutral name", (id) => {
  const { examples } = HEURISTICS[id];
  expect(examples).not.toEqual([]);
  expect([...examples, "value"].filter((name) => matchesHeuristic(id, name))).toEqual(examples);
});

test("docs/analysis.md lists the heuristics (`vitest --update` regenerates the table)", async () => {
  const rows = IDS.map((id) => {
    const { examples, decision } = HEURISTICS[id];
    return `| \`${id}\` | ${examples.map((name) => `\`${name}\``).join(", ")} | ${decision} |`;
  });
  const lines = ["| Id | Names such as | What a match decides |", "| - | - | - |", ...rows];
  const table = await format(lines.join("\n"), { parser: "markdown" });
  const page = fs.readFileSync(DOCS_PATH, "utf8");
  expect(page).toMatch(GENERATED_SECTION);
  await expect(page.replace(GENERATED_SECTION, () => `\n${table}\n`)).toMatchFileSnapshot(DOCS_PATH);
});
