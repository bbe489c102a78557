import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import {
  containsEntry,
  getAncestorDirectories,
  getDeclaredDependencies,
  SourceFile,
  tryReadManifest,
} from "@prompt-cache/analysis";
import { hasSameSyntaxTree } from "@prompt-cache/codemod";
import type * as Prettier from "prettier";

import { escapeControlCharacters } from "../printable.ts";
import { formatPath } from "../notices.ts";

const TIMEOUT_MS = 30_000;

type Formatter = (text: string) => string | Promise<string>;

/** Loads a formatter for `file` from the package that the package.json in `directory` depends on. */
type FormatterLoader = (directory: string, file: string) => Formatter | Promise<Formatter>;

function resolveFrom(directory: string, specifier: string): string {
  return createRequire(path.join(directory, "package.json")).resolve(specifier);
}

async function loadPrettier(directory: string, file: string): Promise<Formatter> {
  const { default: prettier } = (await import(pathToFileURL(resolveFrom(directory, "prettier")).href)) as {
    default: typeof Prettier;
  };
  const { ignored } = await prettier.getFileInfo(file, { ignorePath: path.join(directory, ".prettierignore") });
  const options = await prettier.resolveConfig(file, { editorconfig: true });
  // Prettier formats the Markdown, CSS or GraphQL in a tagged template, which changes its text.
  return (text) =>
    ignored ? text : prettier.format(text, { ...options, filepath: file, embeddedLanguageFormatting: "off" });
}

/** A formatter that runs the Node.js script `script` of the package `name`, with the text on standard input. */
function createCommandLoader(name: string, script: string, getArguments: (file: string) => string[]): FormatterLoader {
  return (directory, file) => {
    const home = getAncestorDirectories(directory).find((one) => containsEntry(one, path.join("node_modules", name)));
    const args = [path.join(home ?? directory, "node_modules", name, script), ...getArguments(file)];
    return (input) =>
      execFileSync(process.execPath, args, {
        cwd: directory,
        input,
        encoding: "utf8",
        stdio: "pipe",
        timeout: TIMEOUT_MS,
      });
  };
}

const FORMATTER_LOADERS: Record<string, FormatterLoader> = {
  prettier: loadPrettier,
  "@biomejs/biome": createCommandLoader("@biomejs/biome", "bin/biome", (file) => [
    "format",
    `--stdin-file-path=${file}`,
  ]),
  oxfmt: createCommandLoader("oxfmt", "bin/oxfmt", (file) => [`--stdin-filepath=${file}`]),
};

/** The installed formatters that a package.json above `file` depends on, nearest first. */
function* findFormatters(file: string): Generator<() => Formatter | Promise<Formatter>> {
  for (const directory of getAncestorDirectories(path.dirname(file))) {
    const dependencies = getDeclaredDependencies(tryReadManifest(directory));
    for (const [name, load] of Object.entries(FORMATTER_LOADERS)) {
      const isInstalled = (one: string): boolean => containsEntry(one, path.join("node_modules", name));
      if (name in dependencies && getAncestorDirectories(directory).some(isInstalled)) {
        yield () => load(directory, file);
      }
    }
    if (containsEntry(directory, ".git")) return;
  }
}

/**
 * Runs the project's formatter on `text`, the migrated form of `original`. It returns `text` unchanged if the formatter
 * fails, would also change `original` (and so lines that the migration did not touch), or changes the syntax tree.
 */
export async function formatMigratedText(original: SourceFile, text: string): Promise<string> {
  // A suppression applies to one line, and the formatter may move its error to another.
  if (text === original.text || /@ts-(?:expect-error|ignore)/.test(text)) return text;
  for (const load of findFormatters(original.path)) {
    try {
      const format = await load();
      const formatted = await format(text);
      if (formatted === text) return text;
      if ((await format(original.text)) !== original.text) continue;
      return hasSameSyntaxTree(new SourceFile(original.path, text), new SourceFile(original.path, formatted))
        ? formatted
        : text;
    } catch (error) {
      const reason = (error as Error).message.split("\n")[0];
      console.error(escapeControlCharacters(`${formatPath(original.path)} was not formatted: ${reason}`));
    }
  }
  return text;
}
