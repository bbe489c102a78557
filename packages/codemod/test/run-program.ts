import { createRequire } from "node:module";
import path from "node:path";
import { transformSync } from "esbuild";
import { vi } from "vitest";
import type { Files } from "../../rules/test/support/index.ts";

const requirePackage = createRequire(import.meta.url);
const DAY_MS = 86_400_000;

interface Body {
  messages?: { content?: string | { text?: string }[] }[];
  input?: string | Body["messages"];
}

/** A provider's answer. To a last message of the form `call <tool> <json>`, the model calls that tool. */
function createReply(url: string, { messages, input }: Body): object {
  const content = typeof input === "string" ? input : (messages ?? input)?.at(-1)?.content;
  const [, name, args = ""] =
    /^call (\S+) (\{.*\})$/.exec((Array.isArray(content) ? content[0]?.text : content) ?? "") ?? [];
  const base = { id: "id_1", model: "stub", usage: { input_tokens: 1, output_tokens: 1 } };
  const role = "assistant";
  if (url.includes("/messages")) {
    const block = name
      ? { type: "tool_use", id: "call_1", name, input: JSON.parse(args) }
      : { type: "text", text: "ok" };
    return { ...base, type: "message", role, stop_reason: name ? "tool_use" : "end_turn", content: [block] };
  }
  if (url.includes("/chat/completions")) {
    const calls = name && [{ id: "call_1", type: "function", function: { name, arguments: args } }];
    const message = { role, content: "ok", tool_calls: calls };
    return { ...base, choices: [{ index: 0, finish_reason: name ? "tool_calls" : "stop", message }] };
  }
  if (url.includes("/responses")) {
    const text = {
      type: "message",
      id: "msg_1",
      role,
      status: "completed",
      content: [{ type: "output_text", text: "ok", annotations: [] }],
    };
    const call = { type: "function_call", id: "fc_1", call_id: "call_1", name, arguments: args };
    return { ...base, object: "response", output: [name ? call : text] };
  }
  return { candidates: [{ finishReason: "STOP", content: { role: "model", parts: [{ text: "ok" }] } }] };
}

/**
 * Loads a program from text, as a bundler would: it runs the script of a component, and resolves the alias `~/`.
 * Each file is a module of its own, so constants keep their temporal dead zones.
 */
function loadModule(files: Files, name: string, loaded = new Map<string, { exports: object }>()): object {
  const known = loaded.get(name);
  if (known) return known.exports;
  const module = { exports: {} };
  loaded.set(name, module);
  const require = (specifier: string): unknown => {
    const isAlias = specifier.startsWith("~/");
    if (!specifier.startsWith(".") && !isAlias) return requirePackage(specifier);
    const target = isAlias ? specifier.slice(2) : path.posix.join(path.posix.dirname(name), specifier);
    return loadModule(
      files,
      [target, target.replace(/\.js$/, ".ts")].find((one) => one in files)!,
      loaded,
    );
  };
  const { code } = transformSync(/<script[^>]*>([^]*)<\/script>/.exec(files[name]!)?.[1] ?? files[name]!, {
    loader: name.endsWith(".ts") ? "ts" : "js",
    format: "cjs",
    supported: { "dynamic-import": false },
  });
  new Function("module", "exports", "require", code.replace(/^#!.*/, ""))(module, module.exports, require);
  return module.exports;
}

export interface Behaviour {
  /** The body of every request, as sent. */
  bodies: string[];
  result: string | undefined;
}

/** Runs the default export of `entry` on the real SDKs. A stub `fetch` answers, and a day passes with each request. */
export async function runProgram(files: Files, entry = "drive.ts"): Promise<Behaviour> {
  const bodies: string[] = [];
  const advanceClock = (): unknown => vi.setSystemTime(Date.now() + DAY_MS);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2030, 0, 1) });
  for (const provider of ["ANTHROPIC", "OPENAI", "GEMINI"]) vi.stubEnv(`${provider}_API_KEY`, "dummy");
  for (const name of ["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"]) vi.stubEnv(name, "false");
  vi.stubGlobal("AI_SDK_LOG_WARNINGS", false);
  vi.stubGlobal("fetch", async (input: string, init: RequestInit) => {
    const request = new Request(input, init);
    bodies.push(await request.text());
    advanceClock();
    return Response.json(createReply(request.url, JSON.parse(bodies.at(-1)!)));
  });
  try {
    const program = loadModule(files, entry) as { default: () => unknown };
    advanceClock();
    return { bodies, result: JSON.stringify(await program.default()) };
  } finally {
    vi.useRealTimers();
    vi.unstubAllEnvs();
    vi.unstubAllGlobals();
  }
}
