import fs from "node:fs";
import path from "node:path";
import { containsEntry, getDeclaredDependencies, readText } from "@prompt-cache/analysis";
import type { Manifest } from "@prompt-cache/analysis";
import { isMap, isSeq, parseDocument, stringify } from "yaml";
import type { Document } from "yaml";
import { formatDocsPath } from "../notices.ts";
import { findConfigFile, planConfigEdit } from "./step.ts";
import type { SetupStep } from "./step.ts";

const CHECK = "npx --no prompt-cache check --cache --skip-unstaged";
const PIN = "npx --no prompt-cache pin --skip-unstaged";
const STAGE_LOCK = "git update-index --add --remove prompt-cache.lock.json";
const COMMANDS = [CHECK, PIN, STAGE_LOCK];
const ADDITION = "`check` and `pin`";

const LEFTHOOK_FILES = ["lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml"];
const PRE_COMMIT_FILES = [".pre-commit-config.yaml", ".pre-commit-config.yml"];

/** Applies `mutate`, which returns whether it could, if printing the document again changes nothing else in `text`. */
function editYaml(text: string, mutate: (document: Document) => boolean): string | undefined {
  const document = parseDocument(text);
  if (document.errors.length > 0) return undefined;
  const options = [true, false]
    .flatMap((indentSeq) =>
      [true, false].map((flowCollectionPadding) => ({ lineWidth: 0, indentSeq, flowCollectionPadding })),
    )
    .find((candidate) => document.toString(candidate).trimEnd() === text.trimEnd());
  return options && mutate(document) ? document.toString(options) : undefined;
}

function planHusky(file: string): SetupStep {
  const snippet = COMMANDS.join("\n");
  return planConfigEdit(file, {
    addition: ADDITION,
    snippet,
    // Appended commands would not run after `exit` or `exec`, or would run in another directory after `cd`.
    edit: (text) => (/^(?:exit|exec|cd)\b/m.test(text) ? undefined : `${text.trimEnd()}\n${snippet}\n`.trimStart()),
  });
}

function planLefthook(file: string): SetupStep {
  // One job, so that the commands run in order whether or not the hook is parallel.
  const run = COMMANDS.join(" && ");
  const job = { name: "prompt-cache", run };
  const addJob = (document: Document): boolean => {
    const [hook, jobs, commands] = [[], ["jobs"], ["commands"]].map((keys) => document.getIn(["pre-commit", ...keys]));
    if (isSeq(jobs)) jobs.add(document.createNode(job));
    else if (isMap(commands)) commands.set(job.name, document.createNode({ run }));
    else if (hook === undefined || isMap(hook)) document.setIn(["pre-commit", "jobs"], document.createNode([job]));
    else return false;
    return true;
  };
  return planConfigEdit(file, {
    addition: ADDITION,
    snippet: stringify({ "pre-commit": { jobs: [job] } }, { lineWidth: 0 }).trimEnd(),
    edit: (text) => editYaml(text, addJob),
  });
}

function planPreCommit(file: string): SetupStep {
  const hooks = Object.entries({ check: CHECK, pin: PIN }).map(([command, entry]) => ({
    id: `prompt-cache-${command}`,
    name: `prompt-cache ${command}`,
    entry,
    language: "system",
    pass_filenames: false,
    always_run: true,
    // Otherwise the framework hides the output of a hook that passes.
    verbose: true,
  }));
  const repo = { repo: "local", hooks };
  const addRepo = (document: Document): boolean => {
    const repos = document.get("repos");
    if (isSeq(repos)) repos.add(document.createNode(repo));
    return isSeq(repos);
  };
  return planConfigEdit(file, {
    addition: ADDITION,
    snippet: stringify({ repos: [repo] }).trimEnd(),
    edit: (text) => editYaml(text, addRepo),
  });
}

function isRunByLintStaged(root: string, manifest: Manifest): boolean {
  const files = fs.globSync(["lint-staged.config.*", ".lintstagedrc*"], { cwd: root });
  const configs = files.map((file) => readText(path.join(root, file)));
  if ("lint-staged" in manifest) configs.push(JSON.stringify(manifest["lint-staged"]));
  return configs.some((config) => config.includes("prompt-cache check"));
}

/** The step for the commit hook runner of the package in `root`. `checkoutRoot` is where git runs hooks. */
export function planHookSetup(root: string, checkoutRoot: string, manifest: Manifest): SetupStep {
  if (isRunByLintStaged(root, manifest)) return { kind: "note", description: "lint-staged already runs prompt-cache." };
  if (root !== checkoutRoot) {
    const description =
      "Run these in the package's directory from your pre-commit hook, which git starts at the root of the checkout";
    return { kind: "manual", description, snippet: COMMANDS.join("\n") };
  }
  const lefthook = findConfigFile([root], LEFTHOOK_FILES);
  if (lefthook) return planLefthook(lefthook);
  const preCommit = findConfigFile([root], PRE_COMMIT_FILES);
  if (preCommit) return planPreCommit(preCommit);
  if (containsEntry(root, ".husky")) return planHusky(path.join(root, ".husky/pre-commit"));
  const dependencies = getDeclaredDependencies(manifest);
  const runner = ["lint-staged", "simple-git-hooks", "husky", "lefthook"].find((name) => name in dependencies);
  return runner
    ? {
        kind: "manual",
        description: `Add ${ADDITION} to the pre-commit hook that runs ${runner}`,
        snippet: COMMANDS.join("\n"),
      }
    : { kind: "note", description: `Found no commit hook runner. For recipes, see ${formatDocsPath("ci")}.` };
}
