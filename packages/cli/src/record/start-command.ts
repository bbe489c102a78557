import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isatty } from "node:tty";
import { spawn } from "cross-spawn";
import { getPreloadVariables, type Session } from "./protocol.ts";

const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
/** A terminal sends these to the whole process group. A second copy would make many servers exit without cleanup. */
const TERMINAL_SIGNALS = new Set(["SIGINT", "SIGQUIT"]);

/** Starts `command` with the preload and this process's standard streams. `exit` resolves to a shell's exit status. */
export async function startCommand(
  command: string,
  args: string[],
  session: Session,
): Promise<{ exit: Promise<number> }> {
  // The build puts this module in `chunks/`, and the preload beside `bin.js`.
  const preloadFile = path.join(import.meta.dirname, "../record-preload.cjs");
  if (!fs.existsSync(preloadFile)) throw new Error(`${preloadFile} is missing. "record" runs only from a build.`);
  const env = { ...process.env, ...getPreloadVariables(process.env, preloadFile, JSON.stringify(session)) };
  const child = spawn(command, args, { env, stdio: "inherit" });
  try {
    await once(child, "spawn");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(
      `${JSON.stringify(command)} could not be started: ${code === "ENOENT" ? "no such command" : code}.`,
    );
  }

  const hasTerminal = [0, 1, 2].some(isatty);
  for (const signal of FORWARDED_SIGNALS) {
    process.on(signal, () => (hasTerminal && TERMINAL_SIGNALS.has(signal)) || child.kill(signal));
  }
  const { promise: exit, resolve } = Promise.withResolvers<number>();
  child.on("exit", (status, signal) => resolve(signal ? 128 + os.constants.signals[signal] : (status ?? 1)));
  // On Windows a missing command is reported after the shell has started.
  child.on("error", () => resolve(2));
  return { exit };
}
