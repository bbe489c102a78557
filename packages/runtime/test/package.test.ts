import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import vm from "node:vm";
import { buildSync } from "esbuild";
import { publint } from "publint";
import { afterAll, beforeAll, expect, test } from "vitest";

const packageRoot = path.dirname(import.meta.dirname);
const modules = path.join(packageRoot, "../../node_modules");
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "prompt-cache-runtime-"));
const installed = path.join(directory, "node_modules/prompt-cache-runtime");

const runCommand = (command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd: directory, encoding: "utf8" });
const writeFile = (name: string, text: string) => fs.writeFileSync(path.join(directory, name), text);

beforeAll(() => {
  execFileSync("npm", ["pack", "--silent", "--pack-destination", directory], { cwd: packageRoot });
  const [tarball] = fs.readdirSync(directory);
  writeFile("package.json", '{ "type": "module" }');
  runCommand("npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball}`);
});

afterAll(() => fs.rmSync(directory, { recursive: true }));

test("installs alone, with its README and licence, and is clean under publint", async () => {
  expect(fs.readdirSync(path.dirname(installed)).filter((name) => !name.startsWith("."))).toEqual([
    "prompt-cache-runtime",
  ]);
  expect(fs.readdirSync(installed).sort()).toEqual(["LICENSE", "README.md", "dist", "package.json"]);
  expect((await publint({ pkgDir: installed, pack: false })).messages).toEqual([]);
});

test("loads through import and require", () => {
  const use = "console.log(Object.keys(orderTools({ a: {}, b: {} }, ['b'])).join());";
  writeFile("use.mjs", `import { orderTools } from "prompt-cache-runtime"; ${use}`);
  writeFile("use.cjs", `const { orderTools } = require("prompt-cache-runtime"); ${use}`);
  expect([runCommand(process.execPath, "use.mjs"), runCommand(process.execPath, "use.cjs")]).toEqual([
    "b,a\n",
    "b,a\n",
  ]);
});

test("bundles for a browser, and runs with web globals alone", async () => {
  writeFile(
    "page.js",
    `import { createToolSession, watchFetch } from "prompt-cache-runtime";
     const tools = createToolSession({ provider: "anthropic", core: [{ name: "a", input_schema: {} }] }).tools();
     const body = JSON.stringify({ tools, messages: [{ role: "user", content: "Hi" }] });
     globalThis.fetch = watchFetch({ onReport: resolve, onError: reject });
     fetch("/v1/messages", { method: "POST", body });`,
  );
  const { outputFiles } = buildSync({ entryPoints: [path.join(directory, "page.js")], bundle: true, write: false });
  const fetch = async () => Response.json({ usage: { input_tokens: 1, cache_read_input_tokens: 700 } });
  const web = { fetch, Request, Response, ReadableStream, TextDecoder, setTimeout, clearTimeout };
  const report = new Promise((resolve, reject) =>
    vm.runInNewContext(outputFiles[0]!.text, { ...web, resolve, reject }),
  );
  expect(await report).toMatchObject({ format: "anthropic", cacheReadTokens: 700 });
});

test("its types keep each SDK's own", () => {
  const sdks = path.join(directory, "app/node_modules");
  fs.mkdirSync(sdks, { recursive: true });
  for (const name of ["@anthropic-ai", "@aws-sdk", "ai", "openai", "zod"]) {
    fs.symlinkSync(path.join(modules, name), path.join(sdks, name), "junction");
  }
  writeFile(
    "app/use.ts",
    `import Anthropic from "@anthropic-ai/sdk";
     import type { Tool } from "@aws-sdk/client-bedrock-runtime";
     import { tool, type ToolSet } from "ai";
     import OpenAI from "openai";
     import { z } from "zod";
     import { canonicalize, createToolSession, orderTools, watchFetch } from "prompt-cache-runtime";

     declare const claude: Anthropic.Tool[], gpt: readonly OpenAI.ChatCompletionTool[], aws: Tool[];
     const ORDER = ["find"] as const;
     const a: Anthropic.Tool[] = createToolSession({ provider: "anthropic", core: orderTools(claude, ORDER) }).tools(claude);
     const b: OpenAI.ChatCompletionTool[] = orderTools(gpt, ORDER).map(canonicalize);
     const c: Tool[] = createToolSession({ provider: "bedrock", core: aws }).tools();

     const find = tool({ inputSchema: z.object({ city: z.string() }) });
     const session = createToolSession({ provider: "anthropic", core: orderTools({ find }, ORDER) });
     const d: { find: typeof find; more: typeof find } = session.tools({ more: find });
     const e: ToolSet = createToolSession({ provider: "openai", core: orderTools(d as ToolSet, ORDER) }).tools();
     // @ts-expect-error The record's keys are known.
     session.tools().more;

     const fetch = watchFetch({ onReport: (report) => report.change?.tool?.length });
     new Anthropic({ fetch });
     new OpenAI({ fetch });`,
  );
  const options = "--noEmit --strict --skipLibCheck --module nodenext --target es2022 app/use.ts";
  expect(runCommand(process.execPath, path.join(modules, "@typescript/native/bin/tsc"), ...options.split(" "))).toBe(
    "",
  );
});
