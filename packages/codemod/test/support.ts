import fs from "node:fs";
import path from "node:path";
import { FileModel, isSourceFile, listFiles, Project } from "@prompt-cache/analysis";
import { expect } from "vitest";
import { makeTempDir, writeFiles } from "../../rules/test/support/project.ts";
import type { Files } from "../../rules/test/support/project.ts";
import { migrate, planFileMigration } from "../src/index.ts";
import type { Migration, MigrationPlan } from "../src/index.ts";
import { rewriteFile } from "../src/rewrite.ts";
import { runProgram } from "./run-program.ts";

const REPOSITORY = path.resolve(import.meta.dirname, "../../..");

export const STRICT_TSCONFIG = JSON.stringify({
  compilerOptions: {
    target: "es2023",
    module: "nodenext",
    types: ["node"],
    strict: true,
    noUncheckedIndexedAccess: true,
    noUnusedLocals: true,
    verbatimModuleSyntax: true,
    allowJs: true,
  },
});

export function readFiles(root: string): Files {
  return Object.fromEntries(
    listFiles(root)
      .filter(isSourceFile)
      .map((file) => [path.relative(root, file).replaceAll(path.sep, "/"), fs.readFileSync(file, "utf8")]),
  );
}

/** Lets a project find the SDKs that this repository has installed. */
function linkDependencies(root: string): void {
  fs.symlinkSync(path.join(REPOSITORY, "node_modules"), path.join(root, "node_modules"), "junction");
}

/** Writes a project to a directory that exists while `use` runs. */
async function withPlans<Result>(
  files: Files,
  installed: boolean,
  use: (plans: Map<string, MigrationPlan>) => Result,
): Promise<Awaited<Result>> {
  const root = makeTempDir();
  try {
    writeFiles(root, { "package.json": '{ "type": "module" }', ...files });
    if (installed) linkDependencies(root);
    const project = new Project(root);
    const planFile = (name: string): MigrationPlan =>
      planFileMigration(FileModel.of(project, project.getSourceFile(path.join(root, name))!));
    return await use(
      new Map(
        Object.keys(files)
          .filter((name) => /\.[cm]?[jt]sx?$/.test(name))
          .map((name) => [name, planFile(name)]),
      ),
    );
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

export interface Outcome {
  files: Files;
  /** Why each site was left alone. */
  reasons: string[];
}

/** The codemod's edits, without the type check. */
export function rewriteFiles(files: Files, { installed = true } = {}): Promise<Outcome> {
  return withPlans(files, installed, (plans) => ({
    files: { ...files, ...Object.fromEntries([...plans].map(([name, one]) => [name, rewriteFile(one).text])) },
    reasons: [...plans.values()].flatMap(({ tools, skippedLists }) =>
      [...tools.filter(({ whole }) => !whole), ...skippedLists].flatMap((site) =>
        "reason" in site ? site.reason : (site.skipReason ?? []),
      ),
    ),
  }));
}

/** The whole migration of each file, type check included. */
export function migrateFiles(files: Files, { installed = true } = {}): Promise<Record<string, Migration>> {
  return withPlans(files, installed, async (plans) => {
    const migrations = await migrate([...plans.values()]);
    return Object.fromEntries([...plans.keys()].map((name, i) => [name, migrations[i]!]));
  });
}

/** Rewrites a program whose entry is `agent.ts`, and expects it to behave as before and to need no second run. */
export async function rewriteAndCompare(
  program: string | Files,
  entry = "agent.ts",
): Promise<Outcome & { text: string }> {
  const files = typeof program === "string" ? { [entry]: program } : program;
  const outcome = await rewriteFiles(files);
  const before = await runProgram(files, entry);
  expect(before.bodies).not.toEqual([]);
  expect(await runProgram(outcome.files, entry)).toEqual(before);
  expect((await rewriteFiles(outcome.files)).files).toEqual(outcome.files);
  return { ...outcome, text: outcome.files[entry]! };
}

/** The start of a program that sends tools with `client.messages.create({ ...BASE, tools })`. */
export const PRELUDE = `import Anthropic from "@anthropic-ai/sdk";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { z } from "zod";

const client = new Anthropic();
const BASE = { model: "stub", max_tokens: 1, messages: [] };
`;

/** A tool on one line. */
export function toolSource(
  name: string,
  description = `"Does ${name}."`,
  schema = '{ type: "object", properties: {} }',
): string {
  return `{ name: "${name}", description: ${description}, input_schema: ${schema} }`;
}

/** A program that calls `ask` three times, with `top` above it and `body` ahead of its request. */
export function agentSource({
  top = "",
  body = "",
  tools = "tools",
}: {
  top?: string;
  body?: string;
  tools?: string;
}): string {
  return `${PRELUDE}${top}

async function ask(user: string) {
  ${body}
  await client.messages.create({ ...BASE, tools: ${tools} });
}

export default async () => {
  for (const user of ["ada", "bo", "cy"]) await ask(user);
};
`;
}

/** A program whose tool has a zod schema with the one field `field`. */
export const createZodProgram = (field: string, top = ""): string =>
  agentSource({
    top,
    tools: `[betaZodTool({ name: "look", description: "Looks.", inputSchema: z.object({ at: ${field} }), run: () => "" })]`,
  });
