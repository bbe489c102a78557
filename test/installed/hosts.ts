import fs from "node:fs";
import path from "node:path";
import { inject } from "vitest";
import { writeFiles } from "../../packages/rules/test/support/project.ts";
import type { Files } from "../../packages/rules/test/support/project.ts";
import { REPOSITORY, run } from "../support/run.ts";
import type { ProcessResult } from "../support/run.ts";

export const MODULES = path.join(inject("hosts"), "node_modules");

export const FLAT_CONFIG = `import promptCache from "eslint-plugin-prompt-cache";
export default [promptCache.configs.recommended];
`;

/** A project from which the installed plugin and hosts resolve. */
export function createHostedProject(files: Files): string {
  const root = fs.mkdtempSync(path.join(inject("hosts"), "project-"));
  writeFiles(root, { "package.json": '{ "type": "module" }', ...files });
  return root;
}

export function runESLint(cwd: string, args: string[] = [], version = "eslint"): Promise<ProcessResult> {
  return run(cwd, process.execPath, [path.join(MODULES, version, "bin/eslint.js"), "--format", "json", ...args, "."]);
}

export function runBin(cwd: string, bin: string, ...args: string[]): Promise<ProcessResult> {
  return run(cwd, path.join(MODULES, ".bin", bin), args);
}

/** The code block in a docs page whose fence has `title=<name>`, as a file of that name. */
export function readDocsExample(page: string, name: string): Files {
  const markdown = fs.readFileSync(path.join(REPOSITORY, page), "utf8");
  const block = [...markdown.matchAll(/^```\w+ title=(\S+)\n([^]*?)^```$/gm)].find(([, title]) => title === name);
  if (!block) throw new Error(`${page} has no block titled ${name}.`);
  return { [name]: block[2]! };
}
