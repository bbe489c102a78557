import fs from "node:fs";
import path from "node:path";
import {
  isSourceFile,
  isTestFile,
  Projects,
  getRealPath,
  getRelativePath,
  walkDirectory,
} from "@prompt-cache/analysis";
import type { Project } from "@prompt-cache/analysis";
import picomatch from "picomatch";
import { printSkipped } from "./notices.ts";
import { UsageError } from "./usage-error.ts";

/** A run of at most this many files parses all of them, to report every syntax error. A larger one relies on the prefilter. */
export const MAX_FILES_TO_PARSE_ALL = 50;

type SkipListener = (file: string, reason: string) => void;

export interface Selection {
  project: Project;
  /** Sorted absolute paths. */
  files: string[];
}

export function shouldParseAll(selections: Selection[]): boolean {
  return selections.reduce((count, { files }) => count + files.length, 0) <= MAX_FILES_TO_PARSE_ALL;
}

function withDefaultPath(paths: string[]): string[] {
  return paths.length > 0 ? paths : ["."];
}

/** Why every command excludes `file`, or undefined if it is included. */
export function getExclusionReason(project: Project, file: string): string | undefined {
  if (!isSourceFile(file)) return "it is not JavaScript or TypeScript source";
  if (isTestFile(project.getRelativePath(file))) return "it is a test";
  return project.isIgnored(file) ? "promptCache.ignore matches it" : undefined;
}

function listSourceFiles(directory: string, projects: Projects, onSkipped: SkipListener): string[] {
  const project = projects.getProject(directory);
  const { files, skipped } = project.root === directory ? project.listing : walkDirectory(directory);
  for (const [skippedPath, reason] of skipped) if (!project.isIgnored(skippedPath)) onSkipped(skippedPath, reason);
  return files.filter(isSourceFile);
}

/** The base directory of a glob, and a predicate for the files that it matches. */
function parseGlob(pattern: string): { directory: string; matches(file: string): boolean } | undefined {
  const { base, glob } = picomatch.scan(pattern);
  if (!glob) return undefined;
  const directory = getRealPath(path.resolve(base));
  const matches = picomatch(glob, { dot: true });
  return { directory, matches: (file) => matches(getRelativePath(directory, file)) };
}

function listMatchingFiles(pattern: string, projects: Projects, onSkipped: SkipListener): string[] {
  const glob = parseGlob(pattern);
  return glob && fs.existsSync(glob.directory)
    ? listSourceFiles(glob.directory, projects, onSkipped).filter(glob.matches)
    : [];
}

function expandPath(argument: string, projects: Projects, onSkipped: SkipListener): string[] {
  const target = getRealPath(path.resolve(argument));
  const stats = fs.statSync(target, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) {
    const reason = getExclusionReason(projects.getProject(path.dirname(target)), target);
    if (reason) onSkipped(target, reason);
    return [target];
  }
  const files = stats ? listSourceFiles(target, projects, onSkipped) : listMatchingFiles(argument, projects, onSkipped);
  if (files.length === 0) {
    throw new UsageError(`No JavaScript or TypeScript source matches ${JSON.stringify(argument)}.`);
  }
  if (files.every((file) => getExclusionReason(projects.getProject(path.dirname(file)), file))) {
    onSkipped(target, "it contains only tests, and files that promptCache.ignore matches");
  }
  return files;
}

/** Groups `files` by project, without tests and ignored files. A project is kept even if all its files are excluded. */
export function groupByProject(files: string[], projects: Projects, excludedFiles?: ReadonlySet<string>): Selection[] {
  const groups = Map.groupBy([...new Set(files)].sort(), (file) => projects.getProject(path.dirname(file)));
  return [...groups].map(([project, group]) => ({
    project,
    files: group.filter((file) => !getExclusionReason(project, file) && !excludedFiles?.has(file)),
  }));
}

/**
 * The source files that a command's `[paths]` match, grouped by project. A directory or glob excludes git-ignored
 * files. `onSkipped` receives each explicitly named file that is excluded, and each directory that cannot be read.
 */
export function selectFiles(
  paths: string[],
  excludedFiles?: ReadonlySet<string>,
  onSkipped: SkipListener = printSkipped,
): Selection[] {
  const projects = new Projects(getRealPath(process.cwd()));
  const files = withDefaultPath(paths).flatMap((argument) => expandPath(argument, projects, onSkipped));
  return groupByProject(files, projects, excludedFiles);
}

/** A predicate for the files that a command's `[paths]` match, including files that no longer exist. */
export function createPathMatcher(paths: string[]): (file: string) => boolean {
  const matchers = withDefaultPath(paths).map((argument) => {
    const target = getRealPath(path.resolve(argument));
    const glob = fs.existsSync(target) ? undefined : parseGlob(argument);
    return glob?.matches ?? ((file: string) => !getRelativePath(target, file).startsWith("../"));
  });
  return (file) => matchers.some((matches) => matches(file));
}
