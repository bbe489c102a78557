import fs from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  CATALOGUE,
  createPinnedAgent,
  createRequest,
  createSortingAgent,
  createTool,
  EDITION_AGENT,
  STABLE_EDITION,
  VOLATILE_EDITION,
} from "../../../test/support/samples.ts";
import { commitAll, createProject, writeFiles } from "../../rules/test/support/project.ts";
import { run } from "../src/commands/check.ts";

const createCaller = (argument: string) =>
  `import { makeTools } from "../tools.js";\n${createRequest(`makeTools(${argument})`)}`;
const createTsconfig = (target: string) => JSON.stringify({ compilerOptions: { paths: { "#edition": [target] } } });
const CALLERS = [null, createCaller("7"), createCaller("Date.now()"), "export const unrelated = 1;\n"];

/** The versions of each file, of which the first is the initial one. Null deletes the file. */
const VERSIONS: Record<string, (string | null)[]> = {
  "agent.js": [EDITION_AGENT, `// Moved.\n${EDITION_AGENT}`, `/* eslint-disable */\n${EDITION_AGENT}`, null],
  "edition.js": [STABLE_EDITION, VOLATILE_EDITION, 'export * from "./lib/clock.js";\n', "export const = ;", null],
  // It takes precedence over edition.js.
  "edition.ts": [null, STABLE_EDITION, VOLATILE_EDITION],
  "lib/clock.js": [VOLATILE_EDITION, STABLE_EDITION, `\n${VOLATILE_EDITION}`, null],
  "aliased.ts": [EDITION_AGENT.replace("./edition.js", "#edition")],
  "tsconfig.json": [createTsconfig("./edition.js"), createTsconfig("./lib/clock.js"), null],
  "tools.js": [`export const makeTools = (edition) => [${createTool("search", "`Edition ${edition}.`")}];`],
  "app/first.js": CALLERS,
  "app/second.js": CALLERS,
  "sorted.js": [createSortingAgent(), null],
  "catalogue.js": [CATALOGUE, "export const CATALOGUE = [];\n", null],
  "pinned.js": [createPinnedAgent("search", "book"), createPinnedAgent("book", "search"), null],
  ".gitignore": ["", "app/\n"],
  "package.json": ["{}", '{ "promptCache": { "ignore": ["lib"] } }'],
};

const EDITS = Object.entries(VERSIONS).flatMap(([file, versions]) =>
  versions.length > 1 ? versions.map((text) => ({ file, text })) : [],
);
const ARGUMENTS = [[], [], [], ["tools.js"], ["aliased.ts"], ["--preset", "strict"]];

function applyEdit(root: string, { file, text }: (typeof EDITS)[number]): void {
  if (text === null) fs.rmSync(path.join(root, file), { force: true });
  else writeFiles(root, { [file]: text });
}

async function runCheck(args: string[]) {
  const [log, error] = (["log", "error"] as const).map((method) =>
    vi.spyOn(console, method).mockImplementation(() => undefined),
  );
  const status = await run(["--format", "json", ...args]);
  const output = { status, results: JSON.parse(log!.mock.calls.join("")), stderr: error!.mock.calls.join("\n") };
  vi.restoreAllMocks();
  return output;
}

test.each([1, 2, 3])("after random edits, --cache gives the output of a cold run (seed %i)", async (seed) => {
  const root = createProject({});
  for (const [file, [text = null]] of Object.entries(VERSIONS)) applyEdit(root, { file, text });
  commitAll(root);
  const cwd = process.cwd();
  process.chdir(root);
  onTestFinished(() => process.chdir(cwd));
  const step = fc.record({
    edits: fc.array(fc.constantFrom(...EDITS), { maxLength: 2 }),
    args: fc.constantFrom(...ARGUMENTS),
    commits: fc.constantFrom(true, ...Array<boolean>(9).fill(false)),
  });
  const steps = await fc.sample(step, { seed, numRuns: 80, unbiased: true });
  const distinctOutputs = new Set<string>();
  for (const [index, { edits, args, commits }] of steps.entries()) {
    for (const edit of edits) applyEdit(root, edit);
    if (commits) commitAll(root);
    const cold = await runCheck(args);
    expect(await runCheck([...args, "--cache"]), `step ${index}`).toEqual(cold);
    distinctOutputs.add(JSON.stringify(cold));
  }
  expect(distinctOutputs.size).toBeGreaterThan(20);
});
