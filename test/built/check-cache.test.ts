import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { commitAll, createProject, git, writeFiles } from "../../packages/rules/test/support/project.ts";
import { getFindingLocations, run } from "../support/run.ts";
import { createRequest, createTool, EDITION_AGENT, VOLATILE_EDITION } from "../support/samples.ts";
import { BIN, runJsonCheck } from "./hosts.ts";

const PROJECT = { "agent.js": EDITION_AGENT, "edition.js": VOLATILE_EDITION };

/** A file's change stamp is trusted only once it is older than this. */
const TIME_GRANULARITY_MS = 2000;

async function checkWithReadLog(root: string, ...paths: string[]) {
  const preload = ["--import", path.join(import.meta.dirname, "log-reads.js")];
  const result = await run(root, process.execPath, [...preload, BIN, "check", "--cache", "--format", "json", ...paths]);
  return {
    findingCount: getFindingLocations(root, result).length,
    reads: result.stderr.match(/(?<=^read ).*/gm)?.sort() ?? [],
  };
}

test("a run reads only the files that changed and those that their results depend on", async () => {
  const createCaller = (argument: string) =>
    `import { makeTools } from "./tools.js";\n${createRequest(`makeTools(${argument})`)}`;
  const root = createProject({
    "tools.js": `export const makeTools = (edition) => [${createTool("search", "`Edition ${edition}.`")}];`,
    "caller.js": createCaller("1234567890"),
    // A run of at most 50 files parses each of them.
    ...Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`plain-${index}.js`, "export {};"])),
  });
  const caller = path.join(root, "caller.js");
  fs.utimesSync(caller, 1000, 1000);
  await setTimeout(TIME_GRANULARITY_MS + 100);
  expect((await checkWithReadLog(root)).reads).toHaveLength(52);
  expect(await checkWithReadLog(root)).toEqual({ findingCount: 0, reads: [] });
  expect(await checkWithReadLog(root, "tools.js")).toEqual({ findingCount: 0, reads: ["tools.js"] });

  // The size and the modification time stay the same.
  writeFiles(root, { "caller.js": createCaller("Date.now()") });
  fs.utimesSync(caller, 1000, 1000);
  await setTimeout(TIME_GRANULARITY_MS + 100);
  expect(await checkWithReadLog(root)).toEqual({ findingCount: 1, reads: ["caller.js", "tools.js"] });
});

test.each<[string, (bytes: Buffer) => Buffer]>([
  ["empty", () => Buffer.alloc(0)],
  ["truncated", (bytes) => bytes.subarray(0, bytes.length / 2)],
  [
    "altered inside a rule id",
    (bytes) => Buffer.from(bytes.toString("latin1").replaceAll("no-volatile", "no-variable"), "latin1"),
  ],
])("a cache file that is %s changes no finding", async (_, damage) => {
  const root = createProject(PROJECT);
  const cold = await runJsonCheck(root, "--cache");
  const [file] = fs.globSync(path.join(root, "node_modules/.cache/prompt-cache/*.bin"));
  const bytes = fs.readFileSync(file!);
  expect(damage(bytes)).not.toEqual(bytes);
  fs.writeFileSync(file!, damage(bytes));
  expect(await runJsonCheck(root, "--cache")).toEqual(cold);
});

test("concurrent runs change no finding, and leave nothing for git to track", async () => {
  const root = createProject(PROJECT);
  commitAll(root);
  const cold = await runJsonCheck(root);
  const results = await Promise.all(Array.from({ length: 4 }, () => runJsonCheck(root, "--cache")));
  expect([...results, await runJsonCheck(root, "--cache")]).toEqual(Array(5).fill(cold));
  expect(git(root, "status", "--porcelain")).toBe("");
});

test("a nested package gets no cache directory of its own", async () => {
  const root = createProject({ ...PROJECT, "template/package.json": "{}", "template/index.js": "" });
  await runJsonCheck(root, "--cache");
  expect(fs.globSync("**/node_modules", { cwd: root })).toEqual(["node_modules"]);
});

test("a cache that cannot be written is a notice", async () => {
  const root = createProject({ ...PROJECT, "node_modules/.cache": "Not a directory." });
  const [cold, cached] = [await runJsonCheck(root), await runJsonCheck(root, "--cache")];
  expect(cached).toEqual({ ...cold, stderr: expect.stringContaining("The cache was not saved") });
});
