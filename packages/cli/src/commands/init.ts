import fs from "node:fs";
import path from "node:path";
import { parseArgs, styleText } from "node:util";
import {
  findCheckout,
  findRoot,
  getAncestorDirectories,
  getDeclaredDependencies,
  getRelativePath,
  ProjectError,
  readManifest,
} from "@prompt-cache/analysis";
import type { Manifest } from "@prompt-cache/analysis";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import writeFileAtomic from "write-file-atomic";
import ownManifest from "../../../../package.json" with { type: "json" };
import { planHookSetup } from "../init/hooks.ts";
import { planLinterSetup } from "../init/linters.ts";
import type { SetupStep } from "../init/step.ts";
import { formatDocsPath, formatPath } from "../notices.ts";
import { escapeControlCharacters } from "../printable.ts";

export const help = `Usage: prompt-cache init [options]

Finds the project's linter config (ESLint or oxlint) and commit hook runner (husky, lint-staged,
lefthook or pre-commit), and prints the changes that add prompt-cache to them.

  --write  Apply the changes that are shown as a diff. The others are left to you

Exit status: 0, or 2 if the command could not run.`;

function planInstallation(manifests: (Manifest | undefined)[]): SetupStep[] {
  const { name, version } = ownManifest;
  if (manifests.some((manifest) => name in getDeclaredDependencies(manifest))) return [];
  const snippet = `npm install --save-dev /path/to/${name}-${version}.tgz`;
  return [{ kind: "manual", description: `Install ${name}, which package.json does not list`, snippet }];
}

function planSetup(): SetupStep[] {
  const root = findRoot(process.cwd());
  const manifest = root === undefined ? undefined : readManifest(root);
  if (root === undefined || !manifest) {
    throw new ProjectError(`There is no package.json in ${process.cwd()} or a directory above it.`);
  }
  const directories = [...getAncestorDirectories(process.cwd()).filter((directory) => directory.length >= root.length)];
  return [
    ...planInstallation(directories.map(readManifest)),
    planLinterSetup(directories, root, manifest),
    planHookSetup(root, findCheckout(root) ?? root, manifest),
  ];
}

function formatStep(step: SetupStep): string {
  if (step.kind === "note") return step.description;
  if (step.kind === "manual") {
    return `${styleText("bold", `${step.description} (by hand):`)}\n${step.snippet.replace(/^/gm, "  ")}`;
  }
  const file = getRelativePath(process.cwd(), step.file);
  const oldName = step.before === undefined ? "/dev/null" : `a/${file}`;
  const patch = createTwoFilesPatch(oldName, `b/${file}`, step.before ?? "", step.after, undefined, undefined, {
    context: 2,
    headerOptions: FILE_HEADERS_ONLY,
  });
  const lines = patch
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.split("\t").map(escapeControlCharacters).join("\t"));
  return [styleText("bold", `${step.description}:`), ...lines].join("\n");
}

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { write: { type: "boolean" } } });
  const steps = planSetup();
  const edits = steps.filter((step) => step.kind === "edit");
  console.log(steps.map(formatStep).join("\n\n"));

  if (values.write) {
    // Renaming a new file over a read-only one would succeed.
    for (const { file, before } of edits) if (before !== undefined) fs.accessSync(file, fs.constants.W_OK);
    for (const { file, after } of edits) {
      // Older versions of husky run a hook only if it is executable.
      const isNewHook = path.basename(file) === "pre-commit" && !fs.existsSync(file);
      await writeFileAtomic(file, after, isNewHook ? { mode: 0o755 } : {});
    }
  }
  const files = edits.map(({ file }) => formatPath(file)).join(" and ");
  if (files) {
    console.log(values.write ? `\nWrote ${files}.` : `\nRun \`prompt-cache init --write\` to change ${files}.`);
  }
  console.log(`\nNext, run \`prompt-cache check\`. To fail only on new findings, see ${formatDocsPath("ci")}.`);
  return 0;
}
