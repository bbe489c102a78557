import path from "node:path";
import parser from "@typescript-eslint/parser";
import { ESLint } from "eslint";
import { inject } from "vitest";
import type Plugin from "../../packages/eslint-plugin/src/public.d.ts";
import { createProject } from "../../packages/rules/test/support/project.ts";
import { REPOSITORY, run } from "../support/run.ts";
import type { ProcessResult } from "../support/run.ts";

export const BIN = path.join(inject("dist"), "bin.js");
export const PLUGIN = path.join(inject("dist"), "index.js");

const plugin: typeof Plugin = (await import(PLUGIN)).default;

export function runCli(cwd: string, ...args: string[]): Promise<ProcessResult> {
  return run(cwd, process.execPath, [BIN, ...args]);
}

export function runJsonCheck(cwd: string, ...args: string[]): Promise<ProcessResult> {
  return runCli(cwd, "check", "--format", "json", ...args);
}

/** `check`'s JSON output without the fields that ESLint's format lacks. */
export function parseAsESLintResults({ stdout }: ProcessResult): ESLint.LintResult[] {
  return JSON.parse(stdout, (_, value) => {
    if (value?.ruleId === undefined) return value;
    const { trace, impact, tokens, ...message } = value;
    return message;
  });
}

/** Runs ESLint's own CLI with the recommended preset, for the features that its API lacks. */
export function runESLintCli(cwd: string, ...args: string[]): Promise<ProcessResult> {
  const config = `import plugin from ${JSON.stringify(PLUGIN)};\nexport default [plugin.configs.recommended];\n`;
  const configFile = path.join(createProject({ "eslint.config.mjs": config }), "eslint.config.mjs");
  const bin = path.join(REPOSITORY, "node_modules/eslint/bin/eslint.js");
  return run(cwd, process.execPath, [bin, "--config", configFile, ...args]);
}

export function createESLint(cwd: string, preset: "recommended" | "strict" = "recommended", fix = false): ESLint {
  return new ESLint({
    cwd,
    fix,
    overrideConfigFile: true,
    overrideConfig: [
      { files: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"], languageOptions: { parser } },
      { linterOptions: { reportUnusedDisableDirectives: "off" } },
      plugin.configs[preset],
    ],
  });
}
