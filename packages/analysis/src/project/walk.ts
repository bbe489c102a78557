import fs from "node:fs";
import path from "node:path";
import ignore from "ignore";
import type { Ignore } from "ignore";
import {
  getAncestorDirectories,
  containsEntry,
  isSourceFile,
  describeReadFailure,
  readText,
  getRealPath,
  getRelativePath,
  readChangeStamp,
} from "./files.ts";
import type { Stamp } from "./files.ts";

const EXCLUDED_DIRECTORIES = new Set(["node_modules", ".git", ".yarn"]);

export const LOCK_FILE = "prompt-cache.lock.json";

export interface Listing {
  /** Source files and package.json files, as sorted absolute paths. A link to a file is given as its target. */
  files: string[];
  /** The absolute paths of the files named `LOCK_FILE`. */
  lockFiles: string[];
  /** The directories that were not entered although git does not ignore them, each with the reason. */
  skipped: Map<string, string>;
  /** Whether its directories and .gitignore files are unchanged. This is much faster than listing again. */
  isCurrent(): boolean;
}

/** The patterns of one .gitignore, and of those above it. */
interface Gitignore {
  file: string;
  directory: string;
  patterns: Ignore;
  outer: Gitignore | undefined;
}

function readGitignore(directory: string, outer: Gitignore | undefined): Gitignore | undefined {
  try {
    const file = path.join(directory, ".gitignore");
    const patterns = ignore({ ignorecase: false, allowRelativePaths: true });
    return { file, directory, outer, patterns: patterns.add(readText(file)) };
  } catch {
    return outer;
  }
}

/** Adds a negation for `directory` to the outer .gitignore files, which would otherwise still match its contents. */
function unignoreDirectory(gitignore: Gitignore | undefined, directory: string): void {
  for (let current = gitignore; current; current = current.outer) {
    current.patterns.add(`!/${getRelativePath(current.directory, directory).replace(/[*?[\]\\]/g, "\\$&")}/`);
  }
}

/** As in git, the nearest file with a matching pattern decides. */
function isIgnored(gitignore: Gitignore | undefined, file: string, isDirectory: boolean): boolean {
  for (let current = gitignore; current; current = current.outer) {
    const { ignored, unignored } = current.patterns.test(
      getRelativePath(current.directory, file) + (isDirectory ? "/" : ""),
    );
    if (unignored && isDirectory) unignoreDirectory(current.outer, file);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The patterns of the ancestors of `directory`, up to the top of the checkout or else of the outermost package. */
function readInheritedGitignore(directory: string): Gitignore | undefined {
  const chain = [...getAncestorDirectories(directory)];
  const checkout = chain.findIndex((current) => containsEntry(current, ".git"));
  const top = checkout >= 0 ? checkout : chain.findLastIndex((current) => containsEntry(current, "package.json"));
  const inherited = chain
    .slice(1, top + 1)
    .reduceRight<Gitignore | undefined>((outer, current) => readGitignore(current, outer), undefined);
  // An ignored directory that is requested explicitly is listed in full.
  return isIgnored(inherited, directory, true) ? undefined : inherited;
}

function isLinkToDirectory(link: string): boolean {
  return fs.existsSync(link) && fs.statSync(link).isDirectory();
}

/** Lists what git does not ignore below `start`. */
export function walkDirectory(start: string): Listing {
  const files = new Set<string>();
  const lockFiles: string[] = [];
  const skipped = new Map<string, string>();
  const stamps = new Map<string, Stamp>();

  function visit(directory: string, outer: Gitignore | undefined): void {
    stamps.set(directory, readChangeStamp(directory));
    let entries: fs.Dirent[];
    try {
      entries = fs.readdirSync(directory, { withFileTypes: true });
    } catch (error) {
      skipped.set(directory, describeReadFailure(error));
      return;
    }
    const gitignore = entries.some(({ name }) => name === ".gitignore") ? readGitignore(directory, outer) : outer;
    for (let current = gitignore; current && !stamps.has(current.file); current = current.outer) {
      stamps.set(current.file, readChangeStamp(current.file));
    }
    const prefix = directory.endsWith(path.sep) ? directory : directory + path.sep;
    for (const entry of entries) {
      const file = prefix + entry.name;
      if (EXCLUDED_DIRECTORIES.has(entry.name)) continue;
      if (entry.name === LOCK_FILE) lockFiles.push(file);
      if (entry.isDirectory()) {
        if (!isIgnored(gitignore, file, true)) visit(file, gitignore);
      } else if (entry.isSymbolicLink() && isLinkToDirectory(file)) {
        if (!isIgnored(gitignore, file, true)) skipped.set(file, "it is a symbolic link to a directory");
      } else if ((isSourceFile(entry.name) || entry.name === "package.json") && !isIgnored(gitignore, file, false)) {
        files.add(entry.isSymbolicLink() ? getRealPath(file) : file);
      }
    }
  }

  visit(start, readInheritedGitignore(start));
  return {
    files: [...files].sort(),
    lockFiles,
    skipped,
    isCurrent: () => [...stamps].every(([file, stamp]) => readChangeStamp(file) === stamp),
  };
}

/** The source files and package.json files below `directory` that git does not ignore, as sorted absolute paths. */
export function listFiles(directory: string): string[] {
  return walkDirectory(directory).files;
}
