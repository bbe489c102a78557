import { basename, parse } from "node:path";
import { findAncestor, isClass, isGetter } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import type { Project } from "../project/project.ts";
import { CALLED, createWordPattern, MEMBER, QUOTE, QUOTED } from "../text/word-pattern.ts";

/** The most files that are parsed to find the references to one export. */
export const MAX_CANDIDATE_FILES = 40;
/** With more candidate files than this for a member, only those that also contain its owner's name are parsed. */
const MAX_MEMBER_FILES = 10;

/** What a search looks for: a function, class or module constant, and the name it has in its own file. */
export interface SearchTarget {
  node: Node;
  name: string;
  /** It is reached as a member of something, so a use needs no import. */
  isMember: boolean;
}

/** A name by which other files can reach a target, and the file that gives it that name. */
export interface Exported {
  file: SourceFile;
  name: string;
}

/** A member's name that is unlikely to be shared with something else. */
export function isDistinctive({ name, isMember }: SearchTarget): boolean {
  return isMember && /[a-z][A-Z]/.test(name);
}

/** The word by which an import of the file's default export can be found. */
function getModuleWord({ path }: SourceFile): string {
  const { dir, name } = parse(path);
  return name === "index" ? basename(dir) : name;
}

const IN_COMMENT = String.raw`\n[\t ]{0,80}(?://[^\n]{0,200}|\* [^\n/()]{0,200}(?!.{0,200}\())`;
const IN_IMPORT = String.raw`[^{}]{0,500}\}\s{0,80}from\s{0,80}["']`;
const DESTRUCTURED = { before: "[{,]", after: String.raw`[\w\s,:]{0,200}\} =(?![=>])` };

/** What a file must contain to use the target as `word`, rather than re-export it or name it in a type or comment. */
function createUsePattern(target: SearchTarget, word: string): RegExp {
  const name = RegExp.escape(word);
  if (target.isMember) {
    const isAnyAccess = isDistinctive(target) || isGetter(target.node.parent);
    const accesses = isAnyAccess ? [{}] : [CALLED, { after: String.raw`\. bind|call|apply` }];
    return createWordPattern(name, ...accesses.map((access) => ({ ...MEMBER, ...access })), DESTRUCTURED, QUOTED);
  }
  const renamed = { after: String.raw`as\b` };
  const uses = isClass(target.node)
    ? [renamed, CALLED, MEMBER, { before: "new|extends" }, { before: "[(,{]", after: "[,):]" }]
    : [];
  return createWordPattern(String.raw`${name}(?:(?=\s*(?:as\b|/[/*]))|(?<!${IN_COMMENT})(?!${IN_IMPORT}))`, ...uses);
}

/** What a file must contain to import an export: its name as a member, between braces or bound to a module. */
function createImportPattern(word: string): RegExp {
  return createWordPattern(
    RegExp.escape(word),
    MEMBER,
    QUOTED,
    { before: "[{,]", after: String.raw`as\b|[:=,}]` },
    { after: String.raw`from\b` },
    { after: "(?::[^=;]{0,200})?= require|await" },
  );
}

/** The end of a path that may lead to the module. A sibling file imports an `index` without naming its directory. */
function createPathPattern(word: string): RegExp {
  const path = String.raw`(?:${RegExp.escape(word)}|${QUOTE}[./]{1,40})/?(?:index)?(?:\.\w{1,3})?${QUOTE}`;
  return new RegExp(`${path}|${createWordPattern("default", MEMBER).source}`);
}

/** The files that may use the target by one name under which it is exported, or undefined if they are too many. */
export function findCandidateFiles(
  target: SearchTarget,
  { file: exporter, name }: Exported,
  project: Project,
): SourceFile[] | undefined {
  const word = name === "default" ? getModuleWord(exporter) : name;
  const filterByPattern = (pattern: RegExp, paths: string[]): string[] => {
    const found = new Set(project.findFilesWithWord(word, pattern));
    return paths.filter((path) => found.has(path));
  };
  let paths = project.findFilesWithWord(
    word,
    name === "default" ? createPathPattern(word) : createUsePattern(target, name),
  );
  if (name !== "default" && !target.isMember) paths = filterByPattern(createImportPattern(name), paths);
  paths = paths.filter((path) => path !== exporter.path && project.mayUse(path, exporter.path));
  // Only for a member can a common name stand for many things, since the users of an export import it.
  if (paths.length > (target.isMember ? MAX_MEMBER_FILES : MAX_CANDIDATE_FILES)) {
    const owner = findAncestor(target.node, isClass)?.id?.name ?? getModuleWord(exporter);
    const withOwner = filterByPattern(new RegExp(RegExp.escape(owner)), paths);
    if (withOwner.length > MAX_CANDIDATE_FILES) return undefined;
    if (withOwner.length > 0 || paths.length > MAX_CANDIDATE_FILES) paths = withOwner;
  }
  return paths.flatMap((path) => project.getSourceFile(path) ?? []);
}
