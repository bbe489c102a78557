import fs from "node:fs";
import path from "node:path";
import { isComponentFile } from "../text/component-scripts.ts";
import { joinAlternatives } from "../text/word-pattern.ts";

const TEST_SUFFIXES = ["test", "spec", "test-d", "spec-d", "e2e-spec"];
const TEST_HELPERS = ["test-utils", "test-helpers", "testUtils", "testHelpers"];
const TEST_DIRECTORIES = [
  ...["test", "tests", "e2e", "__test__", "__tests__", "__mocks__", "__fixtures__"],
  ...["unit", "integration", "e2e", "eval"].map((kind) => `${kind}-tests`),
  ...TEST_HELPERS,
];

/** Globs of test files. They are neither linted nor searched for callers. */
export const TEST_FILES = [
  `**/*.{${TEST_SUFFIXES.join()}}.*`,
  `**/{${TEST_HELPERS.join()}}.*`,
  `**/{${TEST_DIRECTORIES.join()}}/**`,
];

const TEST_PATH = new RegExp(
  String.raw`(?:\.${joinAlternatives(TEST_SUFFIXES)}|(?:^|/)${joinAlternatives(TEST_HELPERS)})\.[^/]*$|(?:^|/)${joinAlternatives(TEST_DIRECTORIES)}/`,
);

export function isTestFile(fromRoot: string): boolean {
  return TEST_PATH.test(fromRoot);
}

export function isSourceFile(file: string): boolean {
  return (/\.[cm]?[jt]sx?$/.test(file) && !/\.d\.[cm]?ts$/.test(file)) || isComponentFile(file);
}

export function stripBom(text: string): string {
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}

export function readText(file: string): string {
  return stripBom(fs.readFileSync(file, "utf8"));
}

/** The path of `file` relative to `directory`, with forward slashes. */
export function getRelativePath(directory: string, file: string): string {
  const isBelow = file.startsWith(directory) && file[directory.length] === path.sep;
  const relative = isBelow ? file.slice(directory.length + 1) : path.relative(directory, file);
  return path.sep === "/" ? relative : relative.replaceAll(path.sep, "/");
}

/** `directory` and the directories above it, nearest first. */
export function* getAncestorDirectories(directory: string): Generator<string> {
  for (
    let current = directory, previous = "";
    current !== previous;
    previous = current, current = path.dirname(current)
  ) {
    yield current;
  }
}

export function containsEntry(directory: string, name: string): boolean {
  return fs.existsSync(directory + path.sep + name);
}

/** The path by which imports reach `file`. The file need not exist: it may be a buffer that was never saved. */
export function getRealPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const directory = path.dirname(file);
    return directory === file ? file : path.join(getRealPath(directory), path.basename(file));
  }
}

/** Why a file or directory could not be read, without the path that Node's message repeats. */
export function describeReadFailure(error: unknown): string {
  return `it cannot be read (${(error as Error).message.replace(/^\w+: |, \w+( '.*')?$/gs, "")})`;
}

/** The coarsest resolution of file times. A file modified more recently may change again and keep its timestamp. */
const TIME_GRANULARITY_MS = 2000;

/** Equal to an earlier one only if the file or directory has not changed in between. A symbol equals no other. */
export type Stamp = string | symbol;

/** `readAt` is the earliest time at which the content may have been read. */
export function getChangeStamp({ mtimeMs, ctimeMs, ino, size }: fs.Stats, readAt = Date.now()): Stamp {
  const changedAt = Math.max(mtimeMs, ctimeMs);
  // Renaming a directory puts other files at these paths, and leaves their times alone.
  return readAt - changedAt > TIME_GRANULARITY_MS ? `${changedAt} ${ino} ${size}` : Symbol("recently changed");
}

export function readChangeStamp(file: string, readAt?: number): Stamp {
  try {
    return getChangeStamp(fs.statSync(file), readAt);
  } catch {
    return Symbol("unreadable");
  }
}
