#!/usr/bin/env node
import { enableCompileCache } from "node:module";
import manifest from "../../../package.json" with { type: "json" };
import { escapeControlCharacters } from "./printable.ts";
import { UsageError } from "./usage-error.ts";

// Caches V8's compiled code between runs.
enableCompileCache();

interface Command {
  help: string;
  run(args: string[]): Promise<number>;
}

// Each command is imported on demand, so `check` loads neither the type checker nor the tokenizer.
const COMMANDS: Record<string, [summary: string, load: () => Promise<Command>]> = {
  check: ["Run the lint rules on a project, without ESLint or a config", () => import("./commands/check.ts")],
  list: ["List the tools, system prompts and histories that the analysis finds", () => import("./commands/list.ts")],
  init: ["Add the plugin to the project's linter config and commit hook", () => import("./commands/init.ts")],
  pin: ["Record the order lists in prompt-cache.lock.json", () => import("./commands/pin.ts")],
  migrate: ["Move inline tools into constants, behind an explicit TOOL_ORDER", () => import("./commands/migrate.ts")],
  record: ["Run a command, and trace each cache break to its source line", () => import("./commands/record.ts")],
  map: ["Print a captured request in the provider's prefix order", () => import("./commands/map.ts")],
  diff: ["Price the difference between two captured requests", () => import("./commands/diff.ts")],
  replay: [
    "Diagnose the cache misses in captured requests, and price the repairs",
    () => import("./commands/replay.ts"),
  ],
};

const HELP = `Usage: prompt-cache <command> [options]

${Object.entries(COMMANDS)
  .map(([name, [summary]]) => `  ${name.padEnd(9)}${summary}`)
  .join("\n")}

Run "prompt-cache <command> --help" for a command's options.
Exit status: 0 for no findings or only warnings, 1 for errors, 2 if the command could not run.`;

const argv = process.argv.slice(2);
const [name = "", ...args] = argv[0] === "help" ? [...argv.slice(1), "--help"] : argv;
const load = Object.hasOwn(COMMANDS, name) ? COMMANDS[name]?.[1] : undefined;

function printInfo(text: string): number {
  console.log(text.trimEnd());
  return 0;
}

async function main(): Promise<number> {
  if (name === "--help" || name === "-h") return printInfo(HELP);
  if (name === "--version" || name === "-v") return printInfo(manifest.version);
  if (!load) throw new UsageError(name ? `"${name}" is not a command.` : "A command is required.");
  const command = await load();
  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return flags.includes("--help") || flags.includes("-h") ? printInfo(command.help) : command.run(args);
}

try {
  process.exitCode = await main();
} catch (thrown) {
  const error = thrown as NodeJS.ErrnoException;
  // Node follows an unknown option with advice on paths that start with a dash.
  const message =
    error.code === "ERR_PARSE_ARGS_UNKNOWN_OPTION" ? error.message.replace(/ To specify .*/, "") : error.message;
  const text = (process.env.PROMPT_CACHE_DEBUG && error.stack) || message;
  console.error(`prompt-cache: ${text.split("\n").map(escapeControlCharacters).join("\n")}`);
  if (error instanceof UsageError || error.code?.startsWith("ERR_PARSE_ARGS")) {
    console.error(`Run "prompt-cache ${load ? `${name} ` : ""}--help" for usage.`);
  }
  process.exitCode = 2;
}
