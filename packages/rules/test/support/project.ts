import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";

/** Text by path, from the project's root. */
export type Files = Record<string, string>;

export function writeFiles(root: string, files: Files): void {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
}

export function makeTempDir(): string {
  return fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "prompt-cache-")));
}

/** Writes a project, with a package.json unless it brings its own, to a directory that is removed when the test ends. */
export function createProject(files: Files): string {
  const root = makeTempDir();
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  writeFiles(root, { "package.json": "{}", ...files });
  return root;
}

export function git(root: string, ...args: string[]): string {
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false", "init.defaultBranch=main"];
  return execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], {
    cwd: root,
    encoding: "utf8",
    stdio: "pipe",
  });
}

/** Commits everything in `root`, making it a repository first if need be. */
export function commitAll(root: string): void {
  if (!fs.existsSync(path.join(root, ".git"))) git(root, "init");
  git(root, "add", "--all");
  git(root, "commit", "--allow-empty", "--message", "Change");
}
