import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createProject } from "../../packages/rules/test/support/project.ts";
import type { Files } from "../../packages/rules/test/support/project.ts";
import { getFindingLocations, run } from "../support/run.ts";
import { CATALOGUE, EDITION_AGENT, createRequest, SORT, createSortingAgent, createTool } from "../support/samples.ts";
import { BIN, runJsonCheck, runCli, createESLint, runESLintCli } from "./hosts.ts";

const SORT_FINDING = expect.stringMatching(/^agent\.js:\d+:\d+ no-sorted-tools$/);

function repeatText(count: number, part: (index: number) => string, separator = ""): string {
  return Array.from({ length: count }, (_, index) => part(index)).join(separator);
}

function createCatalogueProject(catalogue: string, files: Files = {}): string {
  return createProject({ "agent.js": createSortingAgent(), "catalogue.js": catalogue, ...files });
}

describe("is analysed by both hosts", () => {
  const createCatalogue = (description: string) =>
    `export const CATALOGUE = [${createTool("search", description)}, ${createTool("book")}];`;

  test.each<[string, string, Files?]>([
    [
      "an import cycle",
      `import { a } from "./a.js";\n${createCatalogue("a")}`,
      {
        "a.js": 'import { b } from "./b.js"; export const a = b;',
        "b.js": 'import { a } from "./a.js"; export const b = a;',
      },
    ],
    [
      "a cycle of barrels",
      `import { x } from "./a.js";\n${createCatalogue("x")}`,
      {
        "a.js": 'export * from "./b.js";',
        "b.js": 'export * from "./a.js";',
      },
    ],
    ["recursion", `const f = (n) => g(n + 1) + f(n);\nconst g = (n) => f(n) + g(n);\n${createCatalogue("f(0)")}`],
    ["a list that holds itself", `${CATALOGUE}CATALOGUE.push(...CATALOGUE);`],
    ["a list of 10,000 tools", `export const CATALOGUE = [${repeatText(10_000, (i) => createTool(`t${i}`), ",\n")}];`],
    [
      "10,000 pushes",
      `export const CATALOGUE = [];\n${repeatText(10_000, (i) => `CATALOGUE.push(${createTool(`t${i}`)});\n`)}`,
    ],
    ["one word of 500,000 letters", `// ${"tools".repeat(100_000)}\n${CATALOGUE}`],
    ["a concatenation of 5,000 terms", createCatalogue(repeatText(5000, (i) => `"part ${i}"`, " + "))],
    [
      "a chain of 5,000 constants",
      `const c0 = "";\n${repeatText(5000, (i) => `const c${i + 1} = c${i};\n`)}${createCatalogue("c5000")}`,
    ],
    [
      "calls that double 40 times",
      `const f0 = (x) => x;\n${repeatText(40, (i) => `const f${i + 1} = (x) => f${i}(x + 1) + f${i}(x + 2);\n`)}${createCatalogue("f40(0)")}`,
    ],
    [
      "a schema 400 deep",
      `export const CATALOGUE = [${createTool("a").replace("{}", `${repeatText(400, () => "{ a: ")}1${repeatText(400, () => " }")}`)}, ${createTool("b")}];`,
    ],
    [
      "a tsconfig with comments and a missing extends",
      CATALOGUE,
      {
        "agent.js": createSortingAgent("@/catalogue"),
        "tsconfig.json": '{ /* ours */ "extends": "@acme/gone", "compilerOptions": { "paths": { "@/*": ["./*"] } }, }',
      },
    ],
  ])("%s", async (_, catalogue, files) => {
    const root = createCatalogueProject(catalogue, files);
    const result = await runJsonCheck(root, "--preset", "strict");
    expect(result.stderr).not.toContain("Skipped");
    expect(getFindingLocations(root, result)).toContainEqual(SORT_FINDING);
    expect(getFindingLocations(root, await createESLint(root).lintFiles("agent.js"))).toContainEqual(SORT_FINDING);
  });
});

describe("is named with the reason, and other findings are still reported", () => {
  const createWriter = (text: string | Buffer) => (file: string) => fs.writeFileSync(file, text);

  test.each<[string, (file: string) => void]>([
    ["syntax error at 2:", createWriter("export const tools = [\n  { name: ; }")],
    ["syntax error at 1:", createWriter(`const tools = [${"/* ".repeat(200_000)}`)],
    ["syntax error at 2:", createWriter("const a = 1;\n\u200Bexport const tools = [];")],
    ["syntax error at 2:", createWriter("const a = 1;\n/* export const tools = [];")],
    ["it is minified", createWriter(repeatText(2000, (i) => `var t${i}=${createTool("a")};`))],
    ["it is longer than 2,000,000 characters", createWriter(repeatText(250_000, () => "// tools\n"))],
    ["it is not UTF-8", createWriter(Buffer.from(`\uFEFF${CATALOGUE}`, "utf16le"))],
    ["it nests deeper", createWriter(`tools = ${"[".repeat(20_000)}${"]".repeat(20_000)};`)],
    ["it nests deeper", createWriter(`tools = ${"'a' +\n".repeat(60_000)}'';`)],
    ["it nests deeper", createWriter(`${"if (tools) a();\nelse ".repeat(12_000)}{}`)],
    ["it cannot be read (too many symbolic links", (file) => fs.symlinkSync("odd.js", file)],
    ["it does not exist", (file) => fs.symlinkSync("gone.js", file)],
    ["it is a symbolic link to a directory", (file) => fs.symlinkSync(".", file)],
  ])("%s (%#)", async (reason, create) => {
    const root = createCatalogueProject(
      `import { odd } from "./odd.js";\nexport const CATALOGUE = [${createTool("a", "odd")}, ${createTool("b")}];`,
    );
    create(path.join(root, "odd.js"));
    const result = await runJsonCheck(root);
    expect(result.stderr).toContain(`Skipped odd.js: ${reason}`);
    expect([result.status, getFindingLocations(root, result)]).toEqual([1, [SORT_FINDING]]);
    expect(getFindingLocations(root, await createESLint(root).lintFiles("agent.js"))).toEqual([SORT_FINDING]);
  });
});

test("both hosts name every file that reaches a limit of the analysis, and neither fails", async () => {
  const chain = `const c0 = Date.now();\n${repeatText(5000, (i) => `const c${i + 1} = String(c${i});\n`)}`;
  const files = Array.from({ length: 6 }, (_, index) => `agent-${index}.js`);
  const agent = chain + createRequest(`[${createTool("search", "c5000")}]`);
  const root = createProject({ ...Object.fromEntries(files.map((file) => [file, agent])), "plain.js": CATALOGUE });
  for (const result of await Promise.all([runCli(root, "check"), runESLintCli(root, "--max-warnings", "0")])) {
    const named = result.stderr.matchAll(/Not analysed further at (\S+):\d+:\d+: /g).map(([, file]) => file);
    expect([result.status, [...new Set(named)].sort()]).toEqual([0, files]);
  }
});

test("ESLint names an imported file that is skipped, once", async () => {
  const root = createProject({ "a.js": EDITION_AGENT, "b.js": EDITION_AGENT, "edition.js": "export const = ;" });
  const { status, stderr } = await runESLintCli(root, "a.js", "b.js");
  expect([status, stderr.match(/PromptCacheWarning: Skipped edition\.js: syntax error at 1:/g)?.length]).toEqual([
    0, 1,
  ]);
});

test("a file and a directory without read permission are named", async () => {
  const root = createCatalogueProject(CATALOGUE, { "secret.js": "", "private/a.js": "" });
  fs.chmodSync(path.join(root, "secret.js"), 0);
  fs.chmodSync(path.join(root, "private"), 0);
  // Permissions bind root only once it gives up these capabilities.
  const asUser = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const [command, ...args] = [...asUser, process.execPath, BIN, "check"];
  const { status, stderr } = await run(root, command, args);
  fs.chmodSync(path.join(root, "private"), 0o700);
  expect(status).toBe(1);
  expect(stderr).toContain("Skipped private: it cannot be read (permission denied).");
  expect(stderr).toContain("Skipped secret.js: it cannot be read (permission denied).");
});

test("a skipped file counts as a warning, and a run that could check nothing fails", async () => {
  const root = createProject({ "catalogue.js": CATALOGUE, "broken.js": "const tools = [" });
  expect((await runCli(root, "check")).status).toBe(0);
  expect((await runCli(root, "check", "--max-warnings", "0")).status).toBe(1);
  expect((await runCli(root, "check", "broken.js")).status).toBe(2);
});

test("a BOM, CRLF, other scripts and spaces in the path leave a finding on the same text", async () => {
  const agent = `/* 検索 🏠 é */ const tools = ${SORT};\n${createRequest("tools")}import { CATALOGUE } from "./catalogue.js";\n`;
  const variants: Files = {
    "my agents/plain.js": agent.replace("検索 🏠 é", "abcdefg"),
    "my agents/ünïcode 名前.js": agent,
    "my agents/bom.js": `\uFEFF${agent}`,
    "my agents/crlf.js": `\uFEFF${agent.replaceAll("\n", "\r\n")}`,
  };
  const root = createProject({ ...variants, "my agents/catalogue.js": `\uFEFF${CATALOGUE}` });
  const found = getFindingLocations(root, await runJsonCheck(root));
  expect(found).toHaveLength(4);
  expect(new Set(found.map((location) => location.split(".js:")[1])).size).toBe(1);
  expect(getFindingLocations(root, await createESLint(root).lintFiles(".")).sort()).toEqual(found.sort());
});
