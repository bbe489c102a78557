import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { createProject, type Files } from "../../packages/rules/test/support/project.ts";
import { REPOSITORY, run, USER_ENV } from "../support/run.ts";
import { startStubServer } from "../support/stub-server.ts";
import { BIN, runCli } from "./hosts.ts";

const NODE = process.execPath;
const VITEST = path.join(REPOSITORY, "node_modules/vitest/vitest.mjs");

/** A copy of the fixtures with `files` added, and a stub provider for it. */
async function createApplication(files: Files = {}, tls?) {
  const root = createProject({ "package.json": '{ "type": "module" }', ".tmp/.keep": "", ...files });
  fs.cpSync(path.join(REPOSITORY, "test-fixtures/record"), root, { recursive: true });
  fs.symlinkSync(path.join(REPOSITORY, "node_modules"), path.join(root, "node_modules"), "junction");
  const stub = await startStubServer(tls);
  const env = { ...USER_ENV, ...stub.env, TMPDIR: path.join(root, ".tmp") };
  const read = (file: string) => fs.readFileSync(path.join(root, file), "utf8");
  const record = (...args: string[]) => run(root, NODE, [BIN, "record", ...args], { env });
  return {
    root,
    env,
    requests: stub.requests,
    read,
    record,
    async recordJson(...command: string[]) {
      const result = await record("--format=json", "--report=report.json", "--output=capture.jsonl", "--", ...command);
      return { ...result, report: JSON.parse(read("report.json")) };
    },
    findLine: (file: string, marker: string) => ({
      file,
      line:
        read(file)
          .split("\n")
          .findIndex((line) => line.includes(marker)) + 1,
    }),
  };
}

function expectEachCause({ findLine }, { status, stderr, report }, file: string) {
  expect(report, stderr).toMatchObject({ requestCount: 12, failedRequestCount: 0, conversationCount: 3, errors: [] });
  const request = findLine(file, "// request");
  expect(report.breaks).toHaveLength(3);
  expect(Object.fromEntries(report.breaks.map(({ change, source }) => [change.section, source]))).toMatchObject({
    tools: { cause: { ...findLine("shared.ts", "cause: tools"), isCertain: true }, request },
    system: { cause: { ...findLine("shared.ts", "cause: system"), isCertain: true }, request },
    messages: { cause: findLine(file, "cause: messages"), request },
  });
  expect(status).toBe(1);
}

describe.each(["anthropic.ts", "openai.ts", "ai-sdk.ts", "bedrock.ts"])(
  "finds a break in a tool, a system prompt and a history: %s",
  (file) => {
    test("run by Node", async () => {
      const app = await createApplication();
      expectEachCause(app, await app.recordJson(NODE, file), file);
    });

    test("under Vitest", async () => {
      const app = await createApplication({
        "app.test.ts": `import { test } from "vitest"; test("converses", () => import("./${file}"), 100_000);`,
      });
      const pool = file === "openai.ts" ? "threads" : "forks";
      expectEachCause(app, await app.recordJson(NODE, VITEST, "run", `--pool=${pool}`), file);
    });
  },
);

test.each([
  ["beside it", { sourcemap: true, packages: "external" }],
  ["inline, with the SDK bundled", { sourcemap: "inline", minify: true }],
])("maps compiled code to its source through a source map %s", async (_, options) => {
  const app = await createApplication();
  buildSync({
    absWorkingDir: app.root,
    entryPoints: ["anthropic.ts"],
    outdir: "dist",
    bundle: true,
    format: "esm",
    platform: "node",
    ...options,
  });
  expectEachCause(app, await app.recordJson(NODE, "dist/anthropic.js"), "anthropic.ts");
});

test("attributes a break in an agent's later step to the agent, not to the subagent that ran last", async () => {
  const app = await createApplication();
  const { report } = await app.recordJson(NODE, "agents.ts");
  const getSource = (name: string) => ({
    cause: app.findLine("agents.ts", `cause: ${name}`),
    request: app.findLine("agents.ts", `request: ${name}`),
  });
  expect(Object.fromEntries(report.breaks.map(({ change, source }) => [change.section, source]))).toMatchObject({
    tools: getSource("tools"),
    messages: getSource("messages"),
    system: getSource("system"),
  });
});

test("reports where two users' prompts differ, without failing", async () => {
  const app = await createApplication({
    "app.js": `await Promise.all(["Ana", "Bo"].map((name) => fetch(process.env.STUB_URL + "/v1/messages", {
      method: "POST",
      body: JSON.stringify({
        system: "You advise " + name + " on which plants suit a garden.",
        messages: [{ role: "user", content: "Hi" }],
      }),
    })));`,
  });
  const { status, report } = await app.recordJson(NODE, "app.js");
  expect(report).toMatchObject({ breaks: [], divergences: [{ source: { cause: { file: "app.js", line: 4 } } }] });
  expect(status).toBe(0);
});

const TWO_TURNS = 'const { sendTurn } = require("./client.cjs"); sendTurn(1).then(() => sendTurn(2))';

describe("transports", () => {
  const expectBreakWithUsage = (app, { report }) => {
    expect(report).toMatchObject({
      requestCount: 2,
      breaks: [{ source: { cause: app.findLine("client.cjs", "cause: system") } }],
    });
    const lines = app.read("capture.jsonl").trim().split("\n");
    expect(lines.map((line) => JSON.parse(line).usage.cacheReadTokens)).toEqual([700, 700]);
  };

  test("reads a chunked node:http request, and leaves the response to a late reader", async () => {
    const app = await createApplication({
      "app.js": `import http from "node:http";
        import { once } from "node:events";
        import { text } from "node:stream/consumers";
        import { setTimeout } from "node:timers/promises";
        import { createBody } from "./client.cjs";
        for (const turn of [1, 2]) {
          const request = http.request(process.env.STUB_URL + "/v1/messages", { method: "POST" });
          request.write(Buffer.from(createBody(turn).slice(0, 9)));
          request.end(createBody(turn).slice(9));
          const [response] = await once(request, "response");
          await setTimeout(20);
          console.log(JSON.parse(await text(response)).id);
        }`,
    });
    const result = await app.recordJson(NODE, "app.js");
    expect(result.stdout).toBe("msg_1\nmsg_2\n");
    expectBreakWithUsage(app, result);
  });

  test("counts a fetch over HTTP/2 once, and reads its compressed response", async () => {
    const directory = createProject({});
    const subject = ["-subj", "/CN=stub", "-addext", "subjectAltName=IP:127.0.0.1"];
    execFileSync(
      "openssl",
      ["req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", "key", "-out", "cert", ...subject],
      { cwd: directory, stdio: "ignore" },
    );
    const [key, cert] = ["key", "cert"].map((name) => fs.readFileSync(path.join(directory, name), "utf8"));
    const app = await createApplication({ "app.cjs": TWO_TURNS }, { key, cert });
    Object.assign(app.env, { STUB_URL: app.env.STUB_HTTP2_URL, NODE_EXTRA_CA_CERTS: path.join(directory, "cert") });
    expectBreakWithUsage(app, await app.recordJson(NODE, "app.cjs"));
    expect(app.requests[0].headers).toHaveProperty(":path");
  });

  test.each([
    ["a child", "once(spawn(process.execPath, ['turn.cjs', '2']), 'exit')"],
    ["a child with its own environment", "once(spawn(process.execPath, ['turn.cjs', '2'], { env }), 'exit')"],
    ["a synchronous child with its own environment", "execFileSync(process.execPath, ['turn.cjs', '2'], { env })"],
    ["a worker", "once(new Worker('./turn.cjs', { argv: [2] }), 'exit')"],
    ["a worker with its own environment", "once(new Worker('./turn.cjs', { argv: [2], env, execArgv: [] }), 'exit')"],
  ])("follows a conversation into %s that calls process.exit", async (_, start) => {
    const app = await createApplication({
      "turn.cjs": 'require("./client.cjs").sendTurn(Number(process.argv[2])).then(() => process.exit());',
      "app.js": `import { execFileSync, spawn } from "node:child_process";
        import { once } from "node:events";
        import { Worker } from "node:worker_threads";
        import { sendTurn } from "./client.cjs";
        const env = { STUB_URL: process.env.STUB_URL };
        await sendTurn(1);
        await ${start};`,
    });
    expectBreakWithUsage(app, await app.recordJson(NODE, "app.js"));
  });
});

test("changes nothing that the program sends or prints, and leaves no file", async () => {
  const app = await createApplication({
    "app.cjs": `${TWO_TURNS}.then(async (reply) => {
      console.log(reply.content, fetch, process.execArgv, process.argv.slice(2), Error.stackTraceLimit, new Error().stack);
      await fetch(process.env.STUB_URL + "/login", { method: "POST", body: '{"password":"fake"}' });
      console.error(require("node:fs").readFileSync(0, "utf8"));
      throw new Error("The program's own failure");
    });`,
  });
  const runWithInput = async (...args: string[]) => {
    const child = spawn(NODE, [...args, "app.cjs", "--help"], { cwd: app.root, env: app.env });
    child.stdin.end("input");
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
    return { stdout, stderr, requests: app.requests.splice(0) };
  };
  const listFiles = () =>
    [app.root, app.env.TMPDIR]
      .flatMap((directory) => fs.readdirSync(directory))
      .filter((name) => name !== "node-compile-cache");
  const [plain, files] = [await runWithInput(), listFiles()];
  const recorded = await runWithInput(BIN, "record", "--", NODE);
  expect(plain.requests).toHaveLength(3);
  expect({ ...recorded, stderr: recorded.stderr.slice(0, plain.stderr.length) }).toEqual(plain);
  expect(recorded.stderr.slice(plain.stderr.length)).toMatch(/^\nBreak: [^]*2 requests in 1 conversation, 1 break/);
  expect(listFiles()).toEqual(files);
});

test("reports the text, the line and the loss", async () => {
  const app = await createApplication();
  const { stderr } = await app.record("--price=3", "--", NODE, "anthropic.ts");
  const { line } = app.findLine("shared.ts", "cause: tools");
  expect(stderr).toContain(`Break: tool search edited at tools[0].description (3 requests)
  - Searches the 99 items in stock.
  + Searches the 98 items in stock.
  Source: shared.ts:${line}:26, this expression supplies the changed text
`);
  expect(stderr).toMatch(/Source \(uncertain\): anthropic\.ts:\d+:\d+, this operation removes messages/);
  expect(stderr).toMatch(/12 requests in 3 conversations, 8 breaks\. Lost: about [\d,]+ tokens, \$0\.\d+\.\n$/);
});

test("--output saves a private capture without credentials, which replay reads", async () => {
  const app = await createApplication({ "app.cjs": TWO_TURNS });
  await app.recordJson(NODE, "app.cjs");
  expect(app.read("capture.jsonl") + app.read("report.json")).not.toContain("fake-key");
  expect(fs.statSync(path.join(app.root, "capture.jsonl")).mode & 0o777).toBe(0o600);
  expect((await runCli(app.root, "diff", "capture.jsonl:1", "capture.jsonl:2")).stdout).toContain("This is turn 2");
  expect(await runCli(app.root, "replay", "capture.jsonl")).toMatchObject({ status: 0, stderr: "" });
});

describe("exit status", () => {
  test.each([
    [0, "no breaks", 'require("./client.cjs").sendTurn(1)'],
    [0, "no model request was observed", ""],
    [1, "1 break", TWO_TURNS],
    [7, "1 break", `${TWO_TURNS}.then(() => process.exit(7))`],
    [137, "1 break", `${TWO_TURNS}.then(() => process.kill(process.pid, "SIGKILL"))`],
  ])("is %i with the report %s", async (status, summary, code) => {
    const app = await createApplication({ "app.cjs": code });
    expect(await app.record("--", NODE, "app.cjs")).toEqual({
      status,
      stdout: "",
      stderr: expect.stringContaining(summary),
    });
  });

  test.each(["SIGINT", "SIGTERM"])("forwards %s to a server, and still reports", async (signal) => {
    const app = await createApplication({
      "app.cjs": `setInterval(() => {}, 1000);
        process.on("${signal}", () => process.exit(0));
        ${TWO_TURNS}.then(() => console.log("ready"));`,
    });
    const child = spawn(NODE, [BIN, "record", "--", NODE, "app.cjs"], { cwd: app.root, env: app.env });
    await once(child.stdout, "data");
    child.kill(signal);
    expect(await Promise.all([once(child, "exit"), text(child.stderr)])).toEqual([
      [1, null],
      expect.stringContaining("1 break"),
    ]);
  });

  test.each([
    [["node", "app.cjs"], 'Name the command after "--"'],
    [["-o", "old.jsonl", "--", "no-such-program"], '"no-such-program" could not be started: no such command'],
    [["-o", "missing/capture.jsonl", "--", NODE, "app.cjs"], "--output cannot write"],
    [["-o", "old.jsonl", "--report", "./old.jsonl", "--", NODE, "app.cjs"], "name the same file"],
  ])("is 2 for %j, and nothing runs or is lost", async (args, message) => {
    const app = await createApplication({ "app.cjs": 'console.log("ran")', "old.jsonl": "old" });
    expect(await app.record(...args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
    expect(app.read("old.jsonl")).toBe("old");
  });
});
