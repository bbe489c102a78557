import fs from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import { run as runCheck } from "../../src/commands/check.ts";
import { run as runMigrate } from "../../src/commands/migrate.ts";
import { run as runPin } from "../../src/commands/pin.ts";

export const LOCK = "prompt-cache.lock.json";

const COMMANDS = { check: runCheck, migrate: runMigrate, pin: runPin };

/** Runs a command in this process, with `directory` as the working directory. `output` has both streams. */
export async function runCommand(directory: string, command: keyof typeof COMMANDS, ...args: string[]) {
  const lines: string[] = [];
  const spies = (["log", "error"] as const).map((method) =>
    vi.spyOn(console, method).mockImplementation((line) => void lines.push(line)),
  );
  const previousDirectory = process.cwd();
  process.chdir(directory);
  try {
    return { status: await COMMANDS[command](args), output: lines.join("\n") };
  } finally {
    process.chdir(previousDirectory);
    for (const spy of spies) spy.mockRestore();
  }
}

/** Runs `check` with only the rule for pinned lists. */
export function checkPins(directory: string, ...args: string[]) {
  return runCommand(directory, "check", "--preset", "none", "--rule", "append-only-tool-order", ...args);
}

export function readLockJson(root: string) {
  return JSON.parse(fs.readFileSync(path.join(root, LOCK), "utf8"));
}

/** The names, or sources, in the lock entry `id`, separated by spaces. */
export function readLockedNames(root: string, id: string): string {
  const tools: { name: string | null; source?: string }[] = readLockJson(root).lists[id];
  return tools.map(({ name, source }) => name ?? source).join(" ");
}

/** Replaces the first `search` in `file`, and throws if there is none. */
export function replaceInFile(root: string, file: string, search: string | RegExp, replacement: string): void {
  const text = fs.readFileSync(path.join(root, file), "utf8");
  const edited = text.replace(search, replacement);
  if (edited === text) throw new Error(`${file} does not contain ${search}`);
  fs.writeFileSync(path.join(root, file), edited);
}
