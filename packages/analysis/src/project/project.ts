import path from "node:path";
import type { Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSourceFile } from "../ast/source-file.ts";
import type { SearchableText } from "../text/searchable-text.ts";
import type { Config } from "./config.ts";
import { FileCache } from "./file-cache.ts";
import type { Content } from "./file-cache.ts";
import { FileIndex } from "./file-index.ts";
import { getAncestorDirectories, getRelativePath, isSourceFile } from "./files.ts";
import type { ProjectInput, WordSearchCache } from "./inputs.ts";
import { getDeclaredDependencies, readMajorVersion, tryReadManifest } from "./manifest.ts";
import { QueryCache } from "./query-cache.ts";
import type { Lattice } from "./query-cache.ts";
import { Resolver } from "./resolver.ts";
import { Settings } from "./settings.ts";
import type { Listing } from "./walk.ts";

/** How long a long-lived process reuses a file listing before it revalidates it. */
export const LISTING_LIFETIME_MS = 2000;

/** The total length of the parsed texts at which trees are dropped. A tree takes about 20 times the memory of its text. */
const INITIAL_PARSED_LENGTH = 12_000_000;
/** The budget is at least this many times what one file needed, or its neighbors would each parse the same imports. */
const WORKING_SET_FACTOR = 4;
/** The budget never grows past this, which keeps the heap under about 1.5 GB. */
const MAX_PARSED_LENGTH = 30_000_000;

const IMPORT = /\b(?:from|import|require)[\s(]*["']([^"'\n]+)["']/g;

/** The projects that count against `budget`. */
const projectsSharingBudget = new Set<Project>();
const budget = { length: INITIAL_PARSED_LENGTH, previousTotal: 0 };

/**
 * The files under one root. Everything is read on demand and then cached. Reads between two calls of `refresh`
 * form a snapshot: a one-off command never calls it, and an editor's host calls it before each lint.
 */
export class Project {
  readonly root: string;
  /** The files that were requested in this snapshot and could not be analyzed, each with the reason. */
  readonly skipped = new Map<string, string>();
  /** Set only on a project without buffers, whose snapshot is never refreshed. */
  wordSearchCache: WordSearchCache | undefined;
  readonly #member: string | undefined;
  readonly #files = new FileCache();
  readonly #queries = new QueryCache();
  readonly #resolver = new Resolver(() => this.#getIndex().packages);
  #snapshotResults = new Map<unknown, unknown>();
  #imports = new WeakMap<Content, string[]>();
  #index: FileIndex | undefined;
  #listedAt = performance.now();
  #isIndexStale = true;
  #settings: Settings | undefined;
  #areSettingsValidated = false;

  /** `member` is a package of the workspace that has settings of its own. */
  constructor(root: string, member?: string) {
    this.root = root;
    this.#member = member;
  }

  /** Starts a new snapshot. The file listing is revalidated at most once per `LISTING_LIFETIME_MS`. */
  refresh(): void {
    this.#files.nextSnapshot();
    this.#resolver.nextSnapshot();
    this.#queries.startRevision();
    this.#snapshotResults = new Map();
    this.#areSettingsValidated = false;
    this.skipped.clear();
    if (performance.now() - this.#listedAt <= LISTING_LIFETIME_MS) return;
    this.#listedAt = performance.now();
    this.#isIndexStale = true;
    this.#imports = new WeakMap();
    this.#resolver.clear();
  }

  /** Drops every project's trees once they exceed the shared budget. Call it between files: it invalidates nodes. */
  trim(): void {
    const projects = [...projectsSharingBudget.add(this)];
    const total = projects.reduce((sum, project) => sum + project.#files.parsedLength, 0);
    const requiredLength = WORKING_SET_FACTOR * (total - budget.previousTotal);
    budget.length = Math.min(MAX_PARSED_LENGTH, Math.max(budget.length, requiredLength));
    budget.previousTotal = total <= budget.length ? total : 0;
    if (total <= budget.length) return;
    for (const project of projects) {
      project.#files.dropTrees();
      project.#queries.clear();
      project.#snapshotResults = new Map();
    }
    projectsSharingBudget.clear();
    projectsSharingBudget.add(this);
  }

  /**
   * Runs `compute`, and returns every input that it read. `inputs` is undefined if it also used `memoizePerSnapshot` or
   * `listing`, whose inputs are not recorded.
   */
  recordInputs<Result>(compute: () => Result): { result: Result; inputs: ProjectInput[] | undefined } {
    const { result, descriptors } = this.#queries.recordInputs(compute);
    return { result, inputs: descriptors.includes(undefined) ? undefined : (descriptors as ProjectInput[]) };
  }

  /** The current value of an input that `recordInputs` returned, possibly in another process. */
  replayInput([method, ...args]: ProjectInput): unknown {
    return Reflect.apply(this[method], this, args);
  }

  /** Memoizes `compute` under `key` until the next snapshot. A result that uses it cannot be stored by `check --cache`. */
  memoizePerSnapshot<Result>(key: unknown, compute: () => Result): Result {
    this.#markUnrecorded();
    return this.memoizeWithoutInputs(key, compute);
  }

  /** Like `memoizePerSnapshot`, for a value that holds nothing which was read for another file. */
  memoizeWithoutInputs<Result>(key: unknown, compute: () => Result): Result {
    if (!this.#snapshotResults.has(key)) this.#snapshotResults.set(key, compute());
    return this.#snapshotResults.get(key) as Result;
  }

  /** Memoizes `compute` for `subject` and `queryKey`, until an input that it read from this project changes. */
  memoizeQuery<Result>(subject: object, queryKey: unknown, compute: () => Result, lattice?: Lattice<Result>): Result {
    this.#getSettings();
    return this.#queries.memoizeQuery(subject, queryKey, compute, lattice);
  }

  /** The number of queries that are being computed inside one another. */
  get queryDepth(): number {
    return this.#queries.depth;
  }

  get computationCount(): number {
    return this.#queries.computationCount;
  }

  get config(): Config {
    return this.#getSettings().config;
  }

  /** A path as messages and the lock write it: from the root, with forward slashes. */
  getRelativePath(file: string): string {
    return getRelativePath(this.root, file);
  }

  /** A node of any file as `path:line`. */
  formatLocation(node: Node): string {
    const file = getSourceFile(node);
    return `${this.getRelativePath(file.path)}:${file.getPosition(node.start).line}`;
  }

  isIgnored(file: string): boolean {
    return this.#getSettings().ignores(this.getRelativePath(file));
  }

  /** Makes `text`, such as an unsaved buffer, the file's content for this snapshot. */
  setText(file: string, text: string, tree?: object): void {
    if (this.#files.set(file, text, tree)) this.#queries.startRevision();
    this.skipped.delete(file);
  }

  /** The file's text, or undefined if it cannot be read. */
  getText(file: string): string | undefined {
    return this.#recordProblem(file, this.#getContent(file)).text;
  }

  /** `text`, by default the file's current text, with its word filter. */
  getSearchableText(file: string, text = this.getText(file)): SearchableText {
    return this.#files.getSearchable(file, text);
  }

  /** The parsed file, or undefined if it cannot be read or is past a limit. `skipped` then says why. */
  getSourceFile(file: string): SourceFile | undefined {
    return this.#recordProblem(file, this.#files.parse(file, this.#getContent(file))).parsed;
  }

  /** The project file that `specifier` resolves to from `importer`. */
  resolvePath(specifier: string, importer: string): string | undefined {
    return this.#readInput(`import ${specifier}\0${importer}`, () => this.#resolver.resolve(specifier, importer), [
      "resolvePath",
      specifier,
      importer,
    ]);
  }

  /** Like `resolvePath`, but returns the parsed file. */
  resolveSourceFile(specifier: string, importer: string): SourceFile | undefined {
    const file = this.resolvePath(specifier, importer);
    return file === undefined ? undefined : this.getSourceFile(file);
  }

  get listing(): Listing {
    this.#markUnrecorded();
    return this.#getIndex().listing;
  }

  /** Every source file that git does not ignore, tests included. */
  listSourceFiles(): string[] {
    return this.listing.files.filter(isSourceFile);
  }

  /** The files, other than tests, whose text has `word` as a whole word and matches `pattern`. Nothing is parsed. */
  findFilesWithWord(word: string, pattern?: RegExp): string[] {
    const search = (): string[] => this.#getIndex().findFilesWithWord(word, pattern);
    const files = this.#readInput(
      `mention ${word}\0${pattern?.source}`,
      () => (this.wordSearchCache?.findFiles(word, pattern, search) ?? search()).join("\0"),
      ["findFilesWithWord", word, pattern],
    );
    return files === "" ? [] : files.split("\0");
  }

  /** The same search among `files` only, which reads no other file. */
  filterFilesWithWord(files: string[], word: string, pattern?: RegExp): string[] {
    return this.#getIndex().filterFilesWithWord(files, word, pattern);
  }

  /**
   * False if `user` cannot use what `file` declares, because their packages are unrelated:
   * neither depends on the other, and no import of `user` resolves there. Nothing is parsed.
   */
  mayUse(user: string, file: string): boolean {
    return this.#readInput(
      `use ${user}\0${path.dirname(file)}`,
      () => this.#getIndex().packages.mayUse(user, file, () => this.#resolveImports(user)),
      ["mayUse", user, file],
    );
  }

  /** Whether two files belong to the same workspace package. */
  isSamePackage(first: string, second: string): boolean {
    return this.#readInput(
      `package ${path.dirname(first)}\0${path.dirname(second)}`,
      () => this.#getIndex().packages.isSamePackage(first, second),
      ["isSamePackage", first, second],
    );
  }

  /** Whether a package.json at or above `file` declares a dependency. */
  hasDependency(dependency: string, file: string): boolean {
    const isDeclared = (directory: string): boolean =>
      dependency in getDeclaredDependencies(tryReadManifest(directory));
    return this.#queries.readInput(
      `dependency ${dependency}\0${path.dirname(file)}`,
      () => [...getAncestorDirectories(path.dirname(file))].some(isDeclared),
      ["hasDependency", dependency, file],
    );
  }

  /** The major version of a dependency as seen from `file`. */
  getMajorVersion(dependency: string, file: string): number | undefined {
    return this.#readInput(`version ${dependency}\0${path.dirname(file)}`, () => readMajorVersion(dependency, file), [
      "getMajorVersion",
      dependency,
      file,
    ]);
  }

  #resolveImports(file: string): string[] {
    const content = this.#getContent(file);
    const imports =
      this.#imports.get(content) ??
      [...(content.text ?? "").matchAll(IMPORT)].flatMap(
        ([, specifier = ""]) => this.resolvePath(specifier, file) ?? [],
      );
    this.#imports.set(content, imports);
    return imports;
  }

  #getContent(file: string): Content {
    return this.#readInput(file, () => this.#files.get(file), ["getText", file]);
  }

  /** `input` is required, since `check --cache` cannot store a result that read an input without a descriptor. */
  #readInput<Result>(key: string, read: () => Result, input: ProjectInput): Result {
    return this.#queries.readInput(key, read, input);
  }

  /** Reads an input that has no descriptor. */
  #markUnrecorded(): void {
    this.#queries.readInput("unrecorded", () => undefined);
  }

  #recordProblem(file: string, content: Content): Content {
    if (content.problem && isSourceFile(file)) this.skipped.set(file, content.problem);
    return content;
  }

  #getIndex(): FileIndex {
    if (this.#index && !this.#isIndexStale) return this.#index;

    this.#isIndexStale = false;
    return (this.#index = this.#index?.revalidate() ? this.#index : new FileIndex(this.root, this.#files));
  }

  #getSettings(): Settings {
    if (this.#settings && this.#areSettingsValidated) return this.#settings;
    if (!this.#settings?.isCurrent()) {
      // Nearly every query depends on the settings, so none records them as an input.
      this.#queries.clear();
      this.#settings = new Settings(this.root, this.#member, this.#files);
    }
    this.#areSettingsValidated = true;
    return this.#settings;
  }
}
