import { execFile } from "node:child_process";
import type { ExecFileOptions } from "node:child_process";
import path from "node:path";
import type { ESLint } from "eslint";

export const REPOSITORY = path.resolve(import.meta.dirname, "../..");

export interface ProcessResult {
  /** The exit status, or the signal that ended the process. */
  status: number | string;
  stdout: string;
  stderr: string;
}

/** The environment of a user's shell: nothing from the test runner or from the npm that started it. */
export const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(PROMPT_CACHE_|VITEST|FORCE_COLOR|GIT_|npm_(package|lifecycle))/.test(name),
  ),
);

export function run(
  cwd: string,
  command: string,
  args: string[],
  options: ExecFileOptions = {},
): Promise<ProcessResult> {
  return new Promise((resolve) => {
    execFile(
      command,
      args,
      { cwd, env: USER_ENV, maxBuffer: Infinity, ...options, encoding: "utf8" },
      (error, stdout, stderr) => resolve({ status: error ? (error.code ?? String(error.signal)) : 0, stdout, stderr }),
    );
  });
}

export async function runOrThrow(cwd: string, command: string, args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(cwd, command, args);
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} ended with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** Results in ESLint's format as `path:line:column rule`. */
export function getFindingLocations(root: string, results: ESLint.LintResult[] | ProcessResult): string[] {
  if (!Array.isArray(results) && !results.stdout.startsWith("[")) throw new Error(results.stdout + results.stderr);
  const parsed: ESLint.LintResult[] = Array.isArray(results) ? results : JSON.parse(results.stdout);
  return parsed.flatMap(({ filePath, messages }) =>
    messages.map(({ line, column, ruleId, message }) => {
      return `${path.relative(root, filePath)}:${line}:${column} ${ruleId?.replace("prompt-cache/", "") ?? message}`;
    }),
  );
}
