import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { listFiles } from "@prompt-cache/analysis";

const PROJECT_FILES =
  /^([tj]sconfig.*\.json|pnpm-workspace\.yaml|turbo\.json|lerna\.json|nx\.json|prompt-cache\.lock\.json)$/;

export const REPOSITORY = path.dirname(import.meta.dirname);
export const DEFAULT_DIST = path.join(REPOSITORY, "dist");

/** Resolves a path argument against the directory in which `npm run` was called. */
export function resolveArgument(argument: string): string {
  return fs.realpathSync(path.resolve(process.env.INIT_CWD ?? ".", argument));
}

/** Creates a temporary directory that is removed when the process exits. */
export function createScratchDirectory(): string {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "prompt-cache-bench-")));
  process.on("exit", () => fs.rmSync(directory, { recursive: true }));
  return directory;
}

/** Copies the source that git does not ignore, with the files that configure import resolution. */
export function copySource(from: string, to: string): void {
  const sources = listFiles(from).filter((file) => file.startsWith(from + path.sep));
  const configFiles = [...new Set(sources.map((file) => path.dirname(file)))].flatMap((directory) =>
    fs.readdirSync(directory).flatMap((name) => (PROJECT_FILES.test(name) ? path.join(directory, name) : [])),
  );
  for (const file of [...sources, ...configFiles]) {
    const copy = path.join(to, path.relative(from, file));
    fs.mkdirSync(path.dirname(copy), { recursive: true });
    // Unlike a file copy, this makes a writable regular file of a link or a read-only file.
    fs.writeFileSync(copy, fs.readFileSync(file));
  }
}

export function runGit(cwd: string, ...args: string[]): void {
  execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], {
    cwd,
    stdio: "ignore",
  });
}

/** Links each installed package of `from` into `to`. The directory itself is not linked, since caches are written there. */
export function linkDependencies(from: string, to: string): void {
  const [source, target] = [path.join(from, "node_modules"), path.join(to, "node_modules")];
  fs.mkdirSync(target);
  // With Prettier installed, `migrate` would load the project's Prettier config, which may be code.
  for (const name of fs.readdirSync(source).filter((entry) => !entry.startsWith(".") && entry !== "prettier")) {
    fs.symlinkSync(path.join(source, name), path.join(target, name), "junction");
  }
}

/** Writes an ESLint config that parses every source file. `extraConfig` is the code of a further config object. */
export function writeConfig(file: string, extraConfig = "{}"): string {
  fs.writeFileSync(
    file,
    `import parser from ${JSON.stringify(import.meta.resolve("@typescript-eslint/parser"))};
    import { loadTimedPreset } from ${JSON.stringify(import.meta.resolve("./timed-preset.js"))};
    const linterOptions = { noInlineConfig: true, reportUnusedDisableDirectives: "off" };
    export default [{ files: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"], languageOptions: { parser }, linterOptions }, ${extraConfig}];`,
  );
  return file;
}
