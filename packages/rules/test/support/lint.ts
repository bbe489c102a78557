import fs from "node:fs";
import { isComponentFile, isSourceFile, listFiles, readText, getRelativePath } from "@prompt-cache/analysis";
import plugin from "@prompt-cache/eslint-plugin";
import parser from "@typescript-eslint/parser";
import { Linter } from "eslint";
import type { Rule } from "eslint";
import { createProject } from "./project.ts";
import type { Files } from "./project.ts";

export interface LintOptions {
  /** The one rule to run, without the plugin's prefix. By default, the preset's rules run. */
  rule?: string;
  options?: object;
  preset?: "recommended" | "strict";
}

export interface Reported {
  file: string;
  line: number;
  column: number;
  rule: string;
  messageId: string;
  message: string;
  /** The source text that is underlined. */
  text: string;
  /** The whole file after this finding's fix. */
  fixed?: string;
  /** Each suggestion, with the whole file after it. */
  suggestions: { message: string; output: string }[];
}

function createConfig({ rule, options, preset = "recommended" }: LintOptions): Linter.Config[] {
  const rules: Linter.RulesRecord = { [`prompt-cache/${rule}`]: options ? ["error", options] : "error" };
  return [
    { files: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"], languageOptions: { parser } },
    { linterOptions: { reportUnusedDisableDirectives: "off" } },
    { ...plugin.configs[preset], ...(rule && { rules }) },
  ];
}

function applyFix(text: string, { range: [start, end], text: replacement }: Rule.Fix): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

/** Lints every source file under `root` through ESLint. A syntax error throws. */
export function lintDirectory(root: string, options: LintOptions = {}): Reported[] {
  const linter = new Linter({ cwd: root });
  const config = createConfig(options);
  return listFiles(root)
    .filter((file) => isSourceFile(file) && !isComponentFile(file))
    .flatMap((absolute) => {
      const file = getRelativePath(root, absolute);
      const text = readText(absolute);
      return linter.verify(fs.readFileSync(absolute, "utf8"), config, absolute).map((found) => {
        const { line, column, endLine = line, endColumn = column, ruleId, message } = found;
        if (!ruleId) throw new Error(`${file}:${line}:${column}: ${message}`);
        const source = linter.getSourceCode();
        return {
          file,
          line,
          column,
          rule: ruleId.replace("prompt-cache/", ""),
          messageId: found.messageId!,
          message,
          text: text.slice(
            source.getIndexFromLoc({ line, column: column - 1 }),
            source.getIndexFromLoc({ line: endLine, column: endColumn - 1 }),
          ),
          ...(found.fix && { fixed: applyFix(text, found.fix) }),
          suggestions: (found.suggestions ?? []).map(({ desc, fix }) => ({
            message: desc,
            output: applyFix(text, fix),
          })),
        };
      });
    });
}

/** Lints a project given as text. A lone string is its only source file, `agent.ts`. */
export function lint(files: string | Files, options: LintOptions = {}): Reported[] {
  return lintDirectory(createProject(typeof files === "string" ? { "agent.ts": files } : files), options);
}
