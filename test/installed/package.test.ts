import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, inject, test } from "vitest";
import { createProject, writeFiles } from "../../packages/rules/test/support/project.ts";
import { runOrThrow, getFindingLocations, REPOSITORY, run } from "../support/run.ts";
import { CATALOGUE, createRequest, createSortingAgent, createTool } from "../support/samples.ts";
import { FLAT_CONFIG, readDocsExample, createHostedProject, MODULES, runBin } from "./hosts.ts";
import { installPackages } from "./install.ts";

const INLINE_AGENT = createRequest(`[${createTool("search")}, ${createTool("book")}]`);

test.each([
  ["the tarball, beside TypeScript 7", () => [inject("tarball"), "typescript@7.1.2"]],
  ["a git URL", () => [`git+${pathToFileURL(inject("snapshot"))}`]],
])(
  "installed in an empty directory from %s, the plugin and the bin work",
  { timeout: 600_000 },
  async (_, packages) => {
    const root = createProject({});
    await installPackages(root, "eslint@10.17.0", ...packages());
    writeFiles(root, {
      "eslint.config.js": FLAT_CONFIG,
      "catalogue.js": CATALOGUE,
      "agent.js": createSortingAgent(),
      "inline.ts": INLINE_AGENT,
    });
    const npx = (...args: string[]) => run(root, "npx", ["--no", "--", ...args]);
    const expected = [expect.stringMatching(/^agent\.js:2:\d+ no-sorted-tools$/)];
    expect(getFindingLocations(root, await npx("eslint", "--format", "json"))).toEqual(expected);
    expect(getFindingLocations(root, await npx("prompt-cache", "check", "--format", "json"))).toEqual(expected);
    expect((await npx("prompt-cache", "migrate", "inline.ts")).stdout).toContain("+const TOOL_ORDER");
  },
);

test("migrate --write type-checks with the installed native compiler", async () => {
  const root = createHostedProject({
    "tsconfig.json": '{ "compilerOptions": { "strict": true, "module": "nodenext" } }',
    "agent.ts": `function sendPair(tools: [object, object]) { return JSON.stringify(tools); }
export const ask = () => sendPair([${createTool("search")}, ${createTool("book")}]);
`,
  });
  const { stdout, stderr } = await runBin(root, "prompt-cache", "migrate", "--write", "--force");
  // A list that is built from TOOL_ORDER is not a tuple, which only the compiler can report.
  expect(stdout + stderr).toContain("type error (TS2345");
  expect(fs.readFileSync(path.join(root, "agent.ts"), "utf8")).toContain("sendPair([SEARCH_TOOL, BOOK_TOOL])");
});

test("publint finds nothing", async () => {
  const args = ["run", inject("tarball"), "--strict", "--level", "suggestion"];
  expect(await runOrThrow(REPOSITORY, path.join(REPOSITORY, "node_modules/.bin/publint"), args)).toContain("All good");
});

test("the licences of bundled packages ship with it", () => {
  const notices = fs.readFileSync(
    path.join(MODULES, "eslint-plugin-prompt-cache/dist/THIRD-PARTY-NOTICES.txt"),
    "utf8",
  );
  expect(notices).toMatch(/^picomatch [\d.]+ \(MIT\)\n\nThe MIT License/m);
});

test("the types fit defineConfig", async () => {
  const root = createHostedProject({
    "eslint.config.ts": `${readDocsExample("README.md", "eslint.config.mjs")["eslint.config.mjs"]}
defineConfig({ plugins: { "prompt-cache": promptCache }, extends: [promptCache.configs.strict] });
// @ts-expect-error There is no such preset.
promptCache.configs.all;`,
  });
  const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext"];
  expect(await runBin(root, "tsc", ...options, "eslint.config.ts")).toMatchObject({ status: 0, stdout: "" });
});

test("the transform loads in jscodeshift", async () => {
  const root = createHostedProject({ "agent.ts": INLINE_AGENT });
  const transform = createRequire(`${root}/`).resolve("eslint-plugin-prompt-cache/transform");
  await runOrThrow(root, path.join(REPOSITORY, "node_modules/.bin/jscodeshift"), ["-t", transform, "agent.ts"]);
  expect(fs.readFileSync(path.join(root, "agent.ts"), "utf8")).toContain("const TOOL_ORDER");
});

test("the demo shows findings and a migration, and changes no file", async () => {
  const output = await runOrThrow(inject("snapshot"), "npm", ["run", "demo"]);
  for (const part of ["no-sorted-tools", "no-conditional-schema", "+const TOOL_ORDER"]) expect(output).toContain(part);
  expect(await runOrThrow(inject("snapshot"), "git", ["status", "--porcelain", "--", ":!node_modules"])).toBe("");
});
