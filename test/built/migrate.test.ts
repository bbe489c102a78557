import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import prettier from "prettier";
import { describe, expect, inject, test } from "vitest";
import { commitAll, createProject, git, writeFiles } from "../../packages/rules/test/support/project.ts";
import { REPOSITORY, run } from "../support/run.ts";
import { runCli, createESLint } from "./hosts.ts";

const toolSource = (name: string, description = `"Does ${name}."`): string =>
  `{ name: "${name}", description: ${description}, input_schema: { type: "object" } }`;
const agentSource = (...tools: string[]): string => `export function ask(client, user) {
  return client.messages.create({
    model: "m",
    tools: [
      ${tools.join(",\n      ")},
    ],
  });
}
`;
const AGENT = agentSource(toolSource("a"), toolSource("b"));
const LOCK = "prompt-cache.lock.json";

const readFile = (root: string, name: string): string => fs.readFileSync(path.join(root, name), "utf8");

async function migrateJson(root: string, ...args: string[]) {
  const { status, stdout } = await runCli(root, "migrate", "--format", "json", ...args);
  return { status, ...JSON.parse(stdout) };
}

describe("migrate", () => {
  test("prints a diff that git applies, and writes nothing", async () => {
    const root = createProject({ "src/my agent.js": AGENT });
    commitAll(root);
    const { status, stdout } = await runCli(root, "migrate");
    expect(status).toBe(0);
    expect(stdout).toMatch(/Would change 1 file: 2 tools moved, 1 list put in order\..* Run again with --write/);
    expect(git(root, "status", "--porcelain")).toBe("");
    execFileSync("git", ["apply"], { cwd: root, input: stdout });
    const patched = readFile(root, "src/my agent.js");
    git(root, "checkout", ".");
    await runCli(root, "migrate", "--write");
    expect(readFile(root, "src/my agent.js")).toBe(patched);
  });

  test("reports what moved, what is pinned and what stays, and a second run changes nothing", async () => {
    const tuple = `export const TOOLS = [${toolSource("x")}, ${toolSource("y")}] as const;\n`;
    const root = createProject({
      "agent.js": agentSource(toolSource("a"), toolSource("b", "`For ${user}`")),
      "tuple.ts": tuple,
    });
    commitAll(root);
    expect(await migrateJson(root, "--write")).toMatchObject({
      status: 0,
      written: true,
      changed: [{ file: "agent.js" }],
      moved: [{ file: "agent.js", line: 5, tool: "a", extent: "parts", constants: ["A_DESCRIPTION"] }],
      ordered: [{ file: "agent.js", line: 4, constant: "TOOL_ORDER", tools: ["a", "b"] }],
      left: [
        {
          file: "agent.js",
          line: 5,
          kind: "tool",
          tool: "a",
          reason: expect.stringContaining("schema may be changed"),
        },
        { file: "agent.js", line: 6, kind: "tool", tool: "b", reason: "its description uses the local `user`" },
        { file: "tuple.ts", line: 1, kind: "list", tools: ["x", "y"], reason: expect.stringContaining("tuple") },
      ],
      unchanged: ["x", "y"].map((name) => ({ file: "tuple.ts", tool: name, reason: "it is a module constant" })),
      pinned: ["agent.js#TOOL_ORDER", "tuple.ts#TOOLS"],
      failed: [],
    });
    const before = [readFile(root, "agent.js"), readFile(root, LOCK)];
    expect(await migrateJson(root, "--write")).toMatchObject({ status: 0, changed: [] });
    expect([readFile(root, "agent.js"), readFile(root, LOCK)]).toEqual(before);

    writeFiles(root, { "tuple.ts": tuple.replace("[", `[${toolSource("w")}, `) });
    expect((await runCli(root, "check")).stdout).toMatch(/`w` was inserted/);
  });

  test.each([
    ["server", "export const server = makeServer();\nCALLS"],
    ["addTools", "export function addTools(server) {\nCALLS}\n"],
  ])("pins a run of MCP registrations through the lock, as #%s", async (name, template) => {
    const server = (...names: string[]): string =>
      template.replace("CALLS", names.map((one) => `server.registerTool("${one}", config, handler);\n`).join(""));
    const root = createProject({ "server.js": server("b", "a") });
    await runCli(root, "migrate", "--write", "--force");
    expect(JSON.parse(readFile(root, LOCK)).lists).toMatchObject({
      [`server.js#${name}`]: [{ name: "b" }, { name: "a" }],
    });

    writeFiles(root, { "server.js": server("b", "a", "c") });
    expect((await runCli(root, "check")).status).toBe(0);
    writeFiles(root, { "server.js": server("b", "c", "a") });
    expect((await runCli(root, "check")).stdout).toMatch(/`c` was inserted at position 2/);
  });

  test("pins the whole of a list that an order list drives in part, in the first run", async () => {
    const root = createProject({
      "agent.js": `import { Agent, hostedMcpTool, tool } from "@openai/agents";
${["a", "b", "c"].map((name) => `const ${name} = tool({ name: "${name}", description: "d", parameters: {} });`).join("\n")}
export const agent = new Agent({ name: "x", tools: [a, b, hostedMcpTool({ serverLabel: "wiki" }), c] });
`,
    });
    await runCli(root, "migrate", "--write", "--force");
    const lock = readFile(root, LOCK);
    expect(Object.keys(JSON.parse(lock).lists)).toEqual(["agent.js#TOOL_ORDER", "agent.js#agent.tools"]);
    await runCli(root, "migrate", "--write", "--force");
    expect(readFile(root, LOCK)).toBe(lock);
  });

  test("pins a list under the name that it has once the tool around it has moved", async () => {
    const root = createProject({
      "agent.js": `import Anthropic from "@anthropic-ai/sdk";
const client = new Anthropic();
const a = ${toolSource("a")};
const b = ${toolSource("b")};
export function ask() {
  return client.messages.create({ model: "m", tools: [{ name: "delegate", description: "d", input_schema: {},
    run: () => client.messages.create({ model: "m", tools: [a, , b] }) }] });
}
`,
    });
    expect(await migrateJson(root, "--write", "--force")).toMatchObject({
      pinned: ["agent.js#DELEGATE_TOOL.run.tools"],
      notPinned: [],
    });
  });

  test("pins a record with integer-like keys in the order that it is sent, in the first run", async () => {
    const root = createProject({
      "package.json": '{ "dependencies": { "ai": "7.0.0" } }',
      "agent.js": `import { generateText, tool } from "ai";
const create = (description) => tool({ description, inputSchema: {} });
export const ask = (prompt) => generateText({ model: "m", prompt, tools: { a: create("A"), 911: create("B"), 311: create("C") } });
`,
    });
    commitAll(root);
    expect(await migrateJson(root, "--write")).toMatchObject({
      ordered: [{ tools: ["311", "911", "a"] }],
      notPinned: [],
    });
    commitAll(root);
    await runCli(root, "migrate", "--write");
    expect(git(root, "status", "--porcelain")).toBe("");
  });

  test("does not overwrite a file that git ignores without --force", async () => {
    const root = createProject({ ".gitignore": "local.js\n", "local.js": AGENT });
    commitAll(root);
    expect(await migrateJson(root, "--write", "local.js")).toMatchObject({
      status: 1,
      failed: [{ file: "local.js", reason: expect.stringContaining("uncommitted") }],
    });
    expect(readFile(root, "local.js")).toBe(AGENT);
  });

  test("does not overwrite uncommitted changes without --force", async () => {
    const root = createProject({ "clean.js": AGENT, "edited.js": AGENT });
    commitAll(root);
    writeFiles(root, { "edited.js": `${AGENT}// Mine.\n`, "new.js": AGENT });
    const { status, changed, failed } = await migrateJson(root, "--write");
    expect({ status, changed }).toMatchObject({ status: 1, changed: [{ file: "clean.js" }] });
    expect(failed).toEqual(
      ["edited.js", "new.js"].map((file) => ({ file, reason: expect.stringContaining("--force") })),
    );
    expect(readFile(root, "new.js")).toBe(AGENT);
    expect(await migrateJson(root, "--write", "--force")).toMatchObject({ status: 0, changed: [{}, {}] });
  });

  test("names the files that it cannot parse, decode or write, and migrates the others", async () => {
    const root = createProject({ "good.js": AGENT, "broken.js": `${AGENT}}`, "read-only.js": AGENT });
    const latin1 = Buffer.from(`// caf\u00e9\n${AGENT}`, "latin1");
    fs.writeFileSync(path.join(root, "latin1.js"), latin1);
    fs.chmodSync(path.join(root, "read-only.js"), 0o444);
    const { status, stdout } = await runCli(root, "migrate", "--write");
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /broken\.js {2}syntax error at 10:1.*\n {2}latin1\.js {2}it is not valid UTF-8\n {2}read-only\.js {2}it is read-only/,
    );
    expect(readFile(root, "good.js")).toContain("TOOL_ORDER");
    expect(readFile(root, "read-only.js")).toBe(AGENT);
    expect(fs.readFileSync(path.join(root, "latin1.js"))).toEqual(latin1);
  });

  test("names a syntax error that the parser reads past, also in a file without tools", async () => {
    const root = createProject({ "agent.js": `const b;\n${AGENT}`, "other.js": "const b;\nexport {};" });
    const failed = ["agent.js", "other.js"].map((file) => ({
      file,
      reason: expect.stringContaining("syntax error at 1:7"),
    }));
    expect(await migrateJson(root, "--write")).toMatchObject({ status: 1, changed: [], failed });
  });

  test("keeps a BOM, line ends, modes and symlinks, and replaces each file in one step", async () => {
    const root = createProject({ "lib/real.js": `\uFEFF${AGENT.replaceAll("\n", "\r\n")}` });
    const [real, link] = [path.join(root, "lib/real.js"), path.join(root, "link.js")];
    fs.chmodSync(real, 0o750);
    fs.symlinkSync("lib/real.js", link);
    // Whoever has the old file open goes on seeing all of it.
    const old = fs.openSync(real, "r");
    expect((await runCli(root, "migrate", "--write", "link.js")).status).toBe(0);
    expect(fs.readFileSync(old, "utf8")).not.toContain("TOOL_ORDER");
    fs.closeSync(old);
    expect(readFile(root, "link.js")).toMatch(/^\uFEFFconst A_DESCRIPTION/);
    expect(readFile(root, "link.js")).not.toMatch(/[^\r]\n/);
    expect(fs.lstatSync(link).isSymbolicLink()).toBe(true);
    expect(fs.statSync(real).mode & 0o777).toBe(0o750);
    expect(fs.readdirSync(path.join(root, "lib"))).toEqual(["real.js"]);
  });

  test("does not follow a symbolic link out of the checkout without --force", async () => {
    const [root, outside] = [createProject({}), createProject({ "shared.js": AGENT })];
    fs.symlinkSync(path.join(outside, "shared.js"), path.join(root, "shared.js"));
    commitAll(root);
    commitAll(outside);
    for (const given of [".", "shared.js"]) {
      expect(await migrateJson(root, "--write", given)).toMatchObject({
        status: 1,
        failed: [{ reason: expect.stringContaining("symbolic link") }],
      });
    }
    expect(git(outside, "status", "--porcelain")).toBe("");
    expect(await migrateJson(root, "--write", "--force")).toMatchObject({ status: 0, changed: [{}] });
  });

  test("names a tool whose name is not a constant after the function that defines it", async () => {
    const root = createProject({
      "tools.js":
        'import { tool } from "ai";\nexport const createSearch = (user) => tool({ description: `For ${user}`, inputSchema: user });',
    });
    expect((await runCli(root, "migrate")).stdout).toContain(
      "tools.js:2  createSearch: its description uses the local `user`",
    );
  });

  test("does not edit a component", async () => {
    const root = createProject({ "Chat.vue": `<script>\n${AGENT}</script>\n` });
    expect(await migrateJson(root, "--write")).toMatchObject({
      changed: [],
      left: expect.arrayContaining([
        expect.objectContaining({ tool: "a", reason: expect.stringContaining("component") }),
      ]),
    });
  });

  describe("with Prettier installed", () => {
    const options = { filepath: "agent.js", quoteProps: "consistent", embeddedLanguageFormatting: "off" } as const;
    const migrateWithPrettier = async (text: string, files = {}): Promise<string> => {
      const root = createProject({
        "package.json": JSON.stringify({
          devDependencies: { prettier: "*" },
          prettier: { quoteProps: "consistent" },
        }),
        "agent.js": text,
        ...files,
      });
      fs.symlinkSync(path.join(REPOSITORY, "node_modules"), path.join(root, "node_modules"), "junction");
      await runCli(root, "migrate", "--write", "agent.js");
      return readFile(root, "agent.js");
    };

    test("formats a file that was formatted, but not the text in its templates", async () => {
      const template = "markdown`*  Does   b.`";
      const migrated = await migrateWithPrettier(
        await prettier.format(agentSource(toolSource("a-1"), toolSource("b", template)), options),
      );
      expect(migrated).toContain("TOOL_ORDER");
      expect(migrated).toContain(template);
      expect(await prettier.check(migrated, options)).toBe(true);
    });

    test("does not format a file that was not formatted, or that Prettier ignores", async () => {
      expect(await migrateWithPrettier(`const  untouched=1\n${AGENT}`)).toContain("const  untouched=1\n");
      const ignored = await migrateWithPrettier(
        await prettier.format(agentSource(toolSource("a-1"), toolSource("b")), options),
        {
          ".prettierignore": "agent.js",
        },
      );
      expect(await prettier.check(ignored, options)).toBe(false);
    });
  });

  test("writes nothing if the lock is damaged", async () => {
    const root = createProject({ "agent.js": AGENT, [LOCK]: "<<<<<<< HEAD" });
    expect(await runCli(root, "migrate", "--write")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(LOCK),
    });
    expect(readFile(root, "agent.js")).toBe(AGENT);
  });

  test("leaves alone what a comment disables its rule for", async () => {
    const root = createProject({
      "agent.js": `/* eslint-disable prompt-cache/require-tool-order */\n${agentSource(toolSource("a"), `// eslint-disable-next-line prompt-cache/no-inline-tools\n${toolSource("b")}`)}`,
    });
    expect(await migrateJson(root)).toMatchObject({ moved: [{ tool: "a" }], ordered: [] });
  });

  test("refuses at once a file with more tools than its limit", async () => {
    const root = createProject({
      "agent.js": agentSource(...Array.from({ length: 10_000 }, (_, i) => toolSource(`t${i}`))),
    });
    expect(await migrateJson(root)).toMatchObject({
      changed: [],
      left: [{ reason: "its file defines more than 500 tools" }],
    });
  });
});

describe("the other entry points produce the same edits", () => {
  const FIXTURES = path.join(REPOSITORY, "test-fixtures/migrate");
  const FILES = { "librarian.ts": "anthropic-cache-control", "oncall.ts": "conditional-spread", "tax.cjs": "commonjs" };
  const readFixtures = (directory: string) =>
    Object.fromEntries(
      Object.entries(FILES).map(([file, name]) => [file, readFile(path.join(FIXTURES, name, directory), file)]),
    );

  test("eslint --fix", async () => {
    const root = createProject(readFixtures("input"));
    const results = await createESLint(root, "strict", true).lintFiles(".");
    expect(Object.fromEntries(results.map(({ filePath, output }) => [path.basename(filePath), output]))).toEqual(
      readFixtures("output"),
    );
  });

  test("jscodeshift", async () => {
    const disabled = `/* eslint-disable prompt-cache/no-inline-tools, prompt-cache/require-tool-order */\n${AGENT}`;
    const root = createProject({
      ...readFixtures("input"),
      "broken.js": `${AGENT}}`,
      "stays.js": agentSource(toolSource("a", "`For ${user}`")),
      "disabled.js": disabled,
      "module.mts": AGENT,
    });
    const extensions = /--extensions=\S+/.exec(readFile(REPOSITORY, "docs/migrate.md"))![0];
    const args = ["-t", path.join(inject("dist"), "transform.cjs"), extensions, "--run-in-band", "."];
    const { stdout } = await run(root, path.join(REPOSITORY, "node_modules/.bin/jscodeshift"), args);
    for (const [file, text] of Object.entries(readFixtures("output"))) expect(readFile(root, file)).toBe(text);
    expect(stdout).toContain("line 5 was left alone: its description uses the local `user`");
    expect(readFile(root, "disabled.js")).toBe(disabled);
    expect(readFile(root, "module.mts")).toContain("TOOL_ORDER");
    expect(stdout).toMatch(/1 errors[^]*4 ok/);
  });
});
