import path from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, createProject, writeFiles } from "../../packages/rules/test/support/project.ts";
import {
  CATALOGUE,
  createPinnedAgent,
  createRequest,
  createSortingAgent,
  createTool,
  EDITION_AGENT,
  VOLATILE_EDITION,
} from "../support/samples.ts";
import { runCli, runJsonCheck } from "./hosts.ts";

const SORTING_PROJECT = { "catalogue.js": CATALOGUE, "agent.js": createSortingAgent() };
const VOLATILE_PROJECT = { "agent.js": EDITION_AGENT, "edition.js": VOLATILE_EDITION };

describe("stylish", () => {
  test("prints the location, message, rule and impact, then a summary and the inventory count", async () => {
    expect((await runCli(createProject(VOLATILE_PROJECT), "check")).stdout.split("\n")).toEqual([
      expect.stringMatching(/^\w+\.js$/),
      expect.stringMatching(/^ {2}\d:\d+ {2}error {2}.+ {2}prompt-cache\/no-volatile-definition$/),
      expect.stringMatching(/^ +Re-bills the conversation every turn/),
      "",
      "1 problem (1 error, 0 warnings) in 2 files. Add --explain to trace each one.",
      expect.stringMatching(/^Found 1 tool definition, \d tool lists?, 0 system prompts and \d histor/),
      "",
    ]);
  });

  test("says when a project has no LLM code", async () => {
    const { status, stdout } = await runCli(
      createProject({ "sum.js": "export const sum = (a, b) => a + b;" }),
      "check",
    );
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^No problems in 1 file\.\nFound no LLM code: .*\n$/)]);
  });

  test("escapes control characters in a file name and in a code frame", async () => {
    const agent = createSortingAgent().replace("const tools", "/* \u001B[2J */ const tools");
    const root = createProject({ "catalogue.js": CATALOGUE, "\u001B[2Jx.js": agent });
    const { stdout } = await runCli(root, "check", "--explain");
    expect(stdout).toMatch(/^\\u001b\[2Jx\.js\n[^]*\/\* \\u001b\[2J \*\//);
    expect(stdout).not.toContain("\u001B");
  });
});

describe("a trace leads from the source to the sink", () => {
  test.each([
    ["LF", (text: string) => text],
    ["a BOM, CRLF and tabs", (text: string) => `\uFEFF\r\n\t${text.replace(" = ", "\t=\t").replace("\n", "\r\n")}`],
  ])("under --explain, with markers under the source, in a file with %s", async (_, encode) => {
    const root = createProject({ ...VOLATILE_PROJECT, "edition.js": encode(VOLATILE_EDITION) });
    const lines = (await runCli(root, "check", "--explain")).stdout.split("\n");
    const index = lines.findIndex((line) => /^ +1\. edition\.js:\d:\d+ {2}\S/.test(line));
    const [code, markers] = [lines[index + 1]!, lines[index + 2]!];
    expect(code.slice(markers.indexOf("^"), markers.length)).toBe("Date.now()");
    expect(lines.findLast((line) => /^ +\d+\. /.test(line))).toContain(" agent.js:");
    expect(lines).toContainEqual(expect.stringMatching(/^ +See .*docs\/rules\/no-volatile-definition\.md$/));
  });

  test("in JSON", async () => {
    const root = createProject(VOLATILE_PROJECT);
    const results = JSON.parse((await runJsonCheck(root)).stdout);
    const [{ trace, impact }] = results.flatMap(({ messages }: { messages: object[] }) => messages);
    const column = VOLATILE_EDITION.indexOf("Date") + 1;
    expect(impact).toBe("turn");
    expect(trace[0]).toMatchObject({
      filePath: path.join(root, "edition.js"),
      line: 1,
      column,
      message: expect.any(String),
    });
    expect(trace.at(-1).filePath).toBe(path.join(root, "agent.js"));
  });

  test("in SARIF, whose rules have a full description and help", async () => {
    const { stdout } = await runCli(createProject(VOLATILE_PROJECT), "check", "--format", "sarif");
    const [{ results, tool }] = JSON.parse(stdout).runs;
    const { locations } = results[0].codeFlows[0].threadFlows[0];
    const uris = [locations[0], locations.at(-1)].map(({ location }) => location.physicalLocation.artifactLocation.uri);
    expect(uris).toEqual(["edition.js", "agent.js"]);
    expect(tool.driver.rules[results[0].ruleIndex]).toMatchObject({
      fullDescription: { text: expect.stringMatching(/^[A-Z].+\.$/) },
      help: { markdown: expect.stringMatching(/^# no-volatile-definition\n/) },
    });
  });
});

test("github paths start at the root of the checkout, and a file name is escaped", async () => {
  const root = createProject({ "app/catalogue.js": CATALOGUE, "app/a,b\n::error::50%.js": createSortingAgent() });
  commitAll(root);
  const { stdout } = await runCli(path.join(root, "app"), "check", "--format", "github");
  expect(stdout).toMatch(/^::error file=app\/a%2Cb%0A%3A%3Aerror%3A%3A50%25\.js,line=2,.*no-sorted-tools::.+\n$/);
});

describe("--quiet", () => {
  test("prints errors", async () => {
    expect((await runCli(createProject(SORTING_PROJECT), "check", "--quiet")).stdout).toContain("no-sorted-tools");
  });

  test("prints no warning, although --max-warnings still counts it", async () => {
    const root = createProject(SORTING_PROJECT);
    const args = ["check", "--quiet", "--rule", "no-sorted-tools=warn"];
    expect(await runCli(root, ...args)).toEqual({ status: 0, stdout: "", stderr: "" });
    expect(await runCli(root, ...args, "--max-warnings", "0")).toMatchObject({ status: 1, stdout: "" });
  });
});

describe("list", () => {
  test("prints each definition and tool list with its location, and the count that closes check", async () => {
    const root = createProject({ "agent.js": createRequest(`[${createTool("search")}]`), "broken.js": "tools(" });
    const { status, stdout } = await runCli(root, "list");
    expect(status).toBe(0);
    expect(stdout).toMatch(/^Tool definitions \(1\)\n.*\n {2}search .* agent\.js:3\n\nTool lists \(1\)\n/);
    expect(stdout).toMatch(/^Incomplete \(1\)\n {2}Skipped broken\.js: syntax error/m);
    expect((await runCli(root, "check")).stdout).toContain(/^Found [^.]+\./m.exec(stdout)![0]);
  });

  test("has definitions, sinks and incomplete in JSON, and says what is pinned", async () => {
    const root = createProject({
      "catalogue.js": CATALOGUE,
      "pinned.js": createPinnedAgent("cancel"),
      "broken.js": "tools(",
    });
    await runCli(root, "pin", "pinned.js");
    const { definitions, sinks, incomplete } = JSON.parse((await runCli(root, "list", "--format", "json")).stdout);
    expect(definitions).toMatchObject([
      { name: "search", filePath: path.join(root, "catalogue.js"), line: 1, pinned: false },
      { name: "book", pinned: false },
      { name: "cancel", pinned: true },
    ]);
    expect(sinks).toContainEqual(expect.objectContaining({ role: "tools", evidence: "model", line: 7, pinned: true }));
    expect(incomplete).toMatchObject([{ kind: "skipped", filePath: path.join(root, "broken.js") }]);
  });

  test.each([
    ["loadProfile()", "loadProfile()"],
    ["accounts.profiles.load(7)", "profiles.load()"],
  ])("names the entry that resolves %s, and check then reports it", async (call, name) => {
    const imports = 'import { accounts, loadProfile } from "accounts-client";\n';
    const root = createProject({
      "agent.js": imports + createRequest(`[${createTool("search", `\`For \${${call}}.\``)}]`),
    });
    expect((await runCli(root, "check")).status).toBe(0);
    expect((await runCli(root, "list")).stdout).toContain(`"sources": [{ "name": "${name}", "kind": "user" }]`);

    const [{ configuration }] = JSON.parse((await runCli(root, "list", "--format", "json")).stdout).unresolved;
    writeFiles(root, { "package.json": JSON.stringify({ promptCache: configuration }) });
    expect((await runCli(root, "list")).stdout).not.toContain("Unresolved");
    expect((await runCli(root, "check")).stdout).toContain("Splits the cache between users");
  });
});

test("--sort cost lists a change on every turn before one on a restart", async () => {
  const root = createProject({ ...VOLATILE_PROJECT, "catalogue.js": CATALOGUE, "a-sorted.js": createSortingAgent() });
  const getRules = async (order: string) =>
    (await runCli(root, "check", "--sort", order)).stdout.match(/(?<=prompt-cache\/)[\w-]+$/gm);
  expect(await getRules("file")).toEqual(["no-sorted-tools", "no-volatile-definition"]);
  expect(await getRules("cost")).toEqual(["no-volatile-definition", "no-sorted-tools"]);
});
