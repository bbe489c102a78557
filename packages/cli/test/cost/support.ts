import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { loadTokenCounter } from "@prompt-cache/cost";
import { afterAll, vi } from "vitest";
import * as diff from "../../src/commands/diff.ts";
import * as map from "../../src/commands/map.ts";
import * as replay from "../../src/commands/replay.ts";

const COMMANDS = { diff, map, replay };
const countTokens = await loadTokenCounter();
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "prompt-cache captures "));
let savedCount = 0;

afterAll(() => fs.rmSync(directory, { recursive: true }));

/** Saves a body, or the text or bytes of a capture, and returns the file's path. */
export function saveCapture(capture: object | string, extension = "json"): string {
  const file = path.join(directory, `capture-${++savedCount}.${extension}`);
  fs.writeFileSync(file, typeof capture === "string" || Buffer.isBuffer(capture) ? capture : JSON.stringify(capture));
  return file;
}

export function saveLines(bodies: object[]): string {
  return saveCapture(bodies.map((body) => `${JSON.stringify(body)}\n`).join(""));
}

type CommandName = keyof typeof COMMANDS;

/** Runs a command with its default token calibration. An object among `args` is saved as a capture first. */
export async function runCalibrated(command: CommandName, ...args: (string | object)[]) {
  const log = vi.spyOn(console, "log").mockImplementation(() => undefined);
  try {
    const status = await COMMANDS[command].run(args.map((arg) => (typeof arg === "string" ? arg : saveCapture(arg))));
    const raw = log.mock.calls.join("\n");
    return { status, raw, output: stripVTControlCharacters(raw) };
  } finally {
    log.mockRestore();
  }
}

/** Runs a command with unscaled counts, under which `createText` and `createTool` have exact sizes. */
export function runCommand(command: CommandName, ...args: (string | object)[]) {
  return runCalibrated(command, "--token-scale", "1", "--tool-overhead", "0", ...args);
}

export async function runJson(command: CommandName, ...args: (string | object)[]) {
  const { status, raw } = await runCommand(command, ...args, "--format", "json");
  return { status, ...JSON.parse(raw) };
}

/** Text of exactly `tokens` tokens. */
export function createText(tokens: number, word = "flat"): string {
  return ` ${word}`.repeat(tokens);
}

export const MARKER = { cache_control: { type: "ephemeral" } };

/** An Anthropic tool of exactly `tokens` tokens. */
export function createTool(name: string, tokens = 100, word = "flat") {
  const define = (padding: number) => ({
    name,
    description: createText(padding, word),
    input_schema: { type: "object" },
  });
  return define(1 + tokens - countTokens(define(1)));
}

export function createMarkedBlocks(text: string) {
  return [{ type: "text", text, ...MARKER }];
}

export function createMessages(...contents: unknown[]) {
  return contents.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));
}

/** An Anthropic request whose minimum is 1,024 tokens. The system prompt has 2,000 and the marked message 500. */
export function createRequest(fields: object = {}) {
  const tools = [createTool("a"), createTool("b"), createTool("c")];
  return {
    model: "claude-sonnet-5",
    messages: createMessages(createMarkedBlocks(createText(500))),
    system: createText(2000),
    tools,
    ...fields,
  };
}
