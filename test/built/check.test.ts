import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, createProject, git, writeFiles } from "../../packages/rules/test/support/project.ts";
import type { Files } from "../../packages/rules/test/support/project.ts";
import { getFindingLocations } from "../support/run.ts";
import {
  CATALOGUE,
  createPinnedAgent,
  createRequest,
  SORT,
  createSortingAgent,
  createTool,
} from "../support/samples.ts";
import { createESLint, parseAsESLintResults, runCli, runJsonCheck } from "./hosts.ts";

const SORTED = "prompt-cache/no-sorted-tools";

function createInvalidProject(files: Files = {}): string {
  return createProject({ "catalogue.js": CATALOGUE, "agent.js": createSortingAgent(), ...files });
}

describe("the exit status", () => {
  test.each<[string[], number]>([
    [[], 1],
    [["catalogue.js"], 0],
    [["--rule", "no-sorted-tools=off"], 0],
    [["--rule", `${SORTED}: warn`], 0],
    [["--rule", "no-sorted-tools: [1]", "--max-warnings", "1"], 0],
    [["--rule", "no-sorted-tools=warn", "--max-warnings", "0"], 1],
    [["--preset", "none"], 0],
    [["--preset", "none", "--rule", "no-sorted-tools"], 1],
    [["a*.js"], 1],
  ])("of check %j is %i", async (args, status) => {
    expect((await runCli(createInvalidProject(), "check", ...args)).status).toBe(status);
  });

  test.each<[string[], string]>([
    [[], "A command is required"],
    [["lint"], '"lint" is not a command'],
    [["check", "--fix"], "--fix"],
    [["check", "--format", "xml"], "must be one of stylish, json, sarif, github"],
    [["check", "--preset", "all"], "must be one of recommended, strict, none"],
    [["check", "--max-warnings", "few"], "must be a count"],
    [["check", "--rule", "no-sorting"], '"no-sorting" is not a rule'],
    [["check", "--rule", "no-sorted-tools=loud"], "off, warn or error"],
    [["check", "--rule", "no-sorted-tools: [error, { speed: 1 }]"], '"speed" is not an option'],
    [["check", "--sort", "size"], "must be one of file, cost"],
    [["check", "--only-new"], "--only-new requires --base"],
    [["check", "--suppress-all", "--prune-suppressions"], "cannot be used together"],
    [["check", "--suppressions-location", "none.json"], "none.json does not exist"],
    [["list", "--format", "sarif"], "must be one of text, json"],
    [["check", "missing/"], 'No JavaScript or TypeScript source matches "missing/"'],
    [["check", "**/*.tsx"], "No JavaScript or TypeScript source matches"],
  ])("of %j is 2, with a reason", async (args, reason) => {
    expect(await runCli(createInvalidProject(), ...args)).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining(reason),
    });
  });
});

test.each(["check", "list", "init", "pin", "migrate", "map", "diff", "replay"])("%s has help", async (command) => {
  const { status, stdout } = await runCli(createInvalidProject(), command, "--help");
  expect([status, stdout]).toEqual([0, expect.stringContaining(`prompt-cache ${command}`)]);
});

test("--rule passes options to the rule", async () => {
  const description = 'process.env.BETA ? "New." : "Old."';
  const root = createProject({ "agent.js": createRequest(`[${createTool("search", description)}]`) });
  const checkWith = async (isAllowed: boolean) => {
    const setting = `no-conditional-schema: [error, { allowDeploymentConditions: ${isAllowed} }]`;
    return getFindingLocations(root, await runJsonCheck(root, "--preset", "none", "--rule", setting));
  };
  expect(await checkWith(false)).toEqual([expect.stringContaining("no-conditional-schema")]);
  expect(await checkWith(true)).toEqual([]);
});

test("tests, git-ignored files and promptCache.ignore are excluded", async () => {
  const agent = createSortingAgent("../catalogue.js");
  const root = createInvalidProject({
    "package.json": '{ "promptCache": { "ignore": ["vendor/**"] } }',
    ".gitignore": "out/",
    ...Object.fromEntries(["out/a.js", "vendor/a.js", "test/a.js", "src/a.spec.js"].map((file) => [file, agent])),
  });
  const expected = [expect.stringMatching(/^agent\.js:2:\d+ no-sorted-tools$/)];
  expect(getFindingLocations(root, await runJsonCheck(root))).toEqual(expected);
  expect(getFindingLocations(root, await createESLint(root).lintFiles(["agent.js", "vendor", "test", "src"]))).toEqual(
    expected,
  );
  expect((await runCli(root, "check", "test/a.js")).stderr).toBe("Skipped test/a.js: it is a test.\n");
});

test("an invalid setting is one clear error in each host", async () => {
  const root = createInvalidProject({ "package.json": '{ "promptCache": { "wrapper": [] } }' });
  const message = expect.stringContaining('"promptCache.wrapper" is not a setting');
  expect(await runCli(root, "check")).toMatchObject({ status: 2, stderr: message });
  expect((await createESLint(root).lintFiles("agent.js"))[0]!.messages).toMatchObject([{ line: 1, message }]);
});

test("comments disable and configure rules exactly as in ESLint", async () => {
  const sort = `const tools = ${SORT};`;
  const valid = [
    `${sort} // eslint-disable-line`,
    `${sort} /* eslint-disable-line no-undef, "${SORTED}" */`,
    `// eslint-disable-next-line ${SORTED} -- sent once\n${sort}`,
    `/* eslint-disable-next-line\n   ${SORTED} */\n${sort}`,
    `/* eslint-disable */\n${sort}\n/* eslint-enable */`,
    `/* eslint-disable ${SORTED} */\n/* eslint-enable no-undef */\n${sort}`,
    `/* eslint ${SORTED}: "off" */\n${sort}`,
  ];
  const invalid = [
    `// eslint-disable\n${sort}`,
    `// eslint-disable-next-line no-undef -- ${SORTED}\n${sort}`,
    `// eslint-disable-next-line\n\n${sort}`,
    `${sort} /* eslint-disable */`,
    `/* eslint-disable */\n/* eslint-enable ${SORTED} */\n${sort}`,
    `const text = "/* eslint-disable */";\n${sort}`,
    `/* eslint ${SORTED}: 1 */\n${sort}`,
  ];
  const createAgents = (name: string, bodies: string[]) =>
    bodies.map((body, i) => [
      `${name}-${i}.js`,
      `import { CATALOGUE } from "./catalogue.js";\n${createRequest("tools")}${body}\n`,
    ]);
  const root = createProject({
    "catalogue.js": CATALOGUE,
    ...Object.fromEntries([...createAgents("silent", valid), ...createAgents("reported", invalid)]),
  });
  const results = parseAsESLintResults(await runJsonCheck(root));
  expect(getFindingLocations(root, results).map((location) => location.split(":")[0])).toEqual(
    invalid.map((_, i) => `reported-${i}.js`),
  );
  expect(results).toEqual((await createESLint(root).lintFiles(".")).map(({ source, ...result }) => result));
});

test.each([
  ["off", "error", [null]],
  ["warn", "off", [null, SORTED]],
])(
  "of two inline settings, %s and %s, the first applies and the second is an error",
  async (first, second, ruleIds) => {
    const comments = `/* eslint ${SORTED}: "${first}" */\n/* eslint ${SORTED}: "${second}" */\n`;
    const root = createInvalidProject({ "agent.js": comments + createSortingAgent() });
    const [checked] = parseAsESLintResults(await runJsonCheck(root, "agent.js"));
    const [linted] = await createESLint(root).lintFiles("agent.js");
    expect(checked!.messages.map(({ ruleId }) => ruleId)).toEqual(ruleIds);
    expect(checked!.messages).toEqual(linted!.messages);
  },
);

describe("pinned lists", () => {
  function createCommittedProject(...names: string[]): string {
    const root = createProject({ "agent.js": createPinnedAgent(...names) });
    commitAll(root);
    return root;
  }

  test("--base catches an insertion that is already committed", async () => {
    const root = createCommittedProject("search", "book");
    git(root, "branch", "$(touch${IFS}ran);base");
    writeFiles(root, { "agent.js": createPinnedAgent("search", "compare", "book") });
    commitAll(root);
    const plain = await runJsonCheck(root);
    expect([plain.status, plain.stderr]).toEqual([0, expect.stringContaining("TOOL_ORDER")]);
    const result = await runJsonCheck(root, "--base", "$(touch${IFS}ran);base");
    expect(getFindingLocations(root, result)).toEqual(["agent.js:3:3 append-only-tool-order"]);
    expect(fs.existsSync(path.join(root, "ran"))).toBe(false);
  });

  test("--base in a shallow clone without that commit says what to fetch", async () => {
    const origin = createCommittedProject("search");
    const base = git(origin, "rev-parse", "HEAD").trim();
    commitAll(origin);
    const parent = createProject({});
    git(parent, "clone", "--depth=1", `file://${origin}`, "clone");
    const result = await runCli(path.join(parent, "clone"), "check", "--base", base);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("shallow") });
  });

  test("a lock entry whose list no longer exists is a finding in the lock", async () => {
    const root = createCommittedProject("search", "book");
    await runCli(root, "pin");
    fs.renameSync(path.join(root, "agent.js"), path.join(root, "moved.js"));
    const result = await runJsonCheck(root);
    expect(result.status).toBe(1);
    expect(getFindingLocations(root, result)).toEqual([
      expect.stringMatching(/^prompt-cache\.lock\.json:.* append-only-tool-order$/),
    ]);
  });
});
