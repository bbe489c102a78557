import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { findCheckout, ProjectError, getRelativePath, stripBom } from "@prompt-cache/analysis";

const checkouts = new Map<string, Checkout>();

/** Read-only access to a git work tree's history and index. */
export class Checkout {
  readonly #root: string;
  #directories: string[] | undefined;
  #head: { stamp: string; commit: string | undefined } | undefined;

  private constructor(root: string) {
    this.#root = root;
  }

  /** The checkout that holds `directory`. Outside one, git is never started. */
  static find(directory: string): Checkout | undefined {
    const root = findCheckout(directory);
    if (root === undefined) return undefined;
    if (!checkouts.has(root)) checkouts.set(root, new Checkout(root));
    return checkouts.get(root);
  }

  /** The commit at HEAD, if there is one that git will show. Git is asked again only after HEAD has moved. */
  getHead(): string | undefined {
    const stamp = this.#readHeadStamp();
    if (this.#head?.stamp !== stamp) this.#head = { stamp, commit: this.resolveCommit("HEAD") };
    return this.#head.commit;
  }

  /** The commit that is being merged in, while a merge is under way. */
  getMergeHead(): string | undefined {
    const isMerging = fs.existsSync(path.resolve(this.#root, this.#getGitDirectories().own, "MERGE_HEAD"));
    return isMerging ? this.resolveCommit("MERGE_HEAD") : undefined;
  }

  /** The commit that `ref` names, if there is one. */
  resolveCommit(ref: string): string | undefined {
    const commit = this.#tryRun("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`)?.trim();
    return commit && /^[\da-f]+$/.test(commit) ? commit : undefined;
  }

  /** The distinct commits of the branches that a pull request usually targets, each with one of its names. */
  listDefaultBranches(): Map<string, string> {
    const refs = ["main", "master"].flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`]);
    const lines = this.#tryRun(
      "for-each-ref",
      "--format=%(objectname) %(refname:short)",
      "refs/remotes/*/HEAD",
      ...refs,
    );
    return new Map(
      (lines ?? "")
        .split("\n")
        .filter(Boolean)
        .map((line) => line.split(" ") as [string, string]),
    );
  }

  /**
   * The merge base of `ref` and this branch, or the commit of `ref` if they share no history. Throws a ProjectError
   * if `ref` is not a commit.
   */
  getMergeBase(ref: string): string {
    const commit = this.resolveCommit(ref);
    const parents = ["HEAD", this.getMergeHead() ?? []].flat();
    if (commit) return this.#tryRun("merge-base", commit, ...parents)?.trim() ?? commit;
    const advice = this.isShallow()
      ? " This clone is shallow: fetch that commit first (in GitHub Actions, check out with `fetch-depth: 0`)."
      : "";
    throw new ProjectError(`${JSON.stringify(ref)} is not a commit in ${this.#root}.${advice}`);
  }

  isShallow(): boolean {
    return this.#run("rev-parse", "--is-shallow-repository").trim() === "true";
  }

  /** A file's text at a commit, without its BOM; undefined if the commit has no such file. */
  readFile(commit: string, file: string): string | undefined {
    const text = this.#tryRun("cat-file", "blob", `${commit}:${getRelativePath(this.#root, file)}`);
    return text && stripBom(text);
  }

  /** The object id of each file in `commit`, by its absolute path. */
  listBlobIds(commit: string): Map<string, string> {
    // Each line is `<mode> <type> <id>\t<path>`.
    const lines = (this.#tryRun("ls-tree", "-r", "-z", commit) ?? "").split("\0").filter(Boolean);
    return new Map(
      lines.map((line) => {
        const tabIndex = line.indexOf("\t");
        return [
          this.#toAbsolutePath(line.slice(tabIndex + 1)),
          line.slice(line.lastIndexOf(" ", tabIndex) + 1, tabIndex),
        ];
      }),
    );
  }

  /** The files of `commit` that the work tree lacks. */
  listDeletedFiles(commit: string): string[] {
    return this.#listDifferences(commit, "--diff-filter=D");
  }

  /** The files of `commit` in which a line that matches the extended regex `pattern` was since changed or deleted. */
  listFilesWithChangedLines(commit: string, pattern: string): string[] {
    return this.#listDifferences(commit, "--diff-filter=DM", `-G${pattern}`);
  }

  #listDifferences(commit: string, ...options: string[]): string[] {
    const paths = this.#tryRun(
      "diff-index",
      "--name-only",
      "--no-renames",
      "--no-textconv",
      "-z",
      ...options,
      commit,
      "--",
    );
    return (paths ?? "").split("\0").filter(Boolean).map(this.#toAbsolutePath);
  }

  /** The latest commits on this branch that changed a file, oldest first. A merged branch counts as one. */
  listCommits(file: string, limit: number): string[] {
    if (!this.getHead()) return [];
    const options = ["--first-parent", "--reverse", `--max-count=${limit}`];
    return this.#run("rev-list", ...options, "HEAD", "--", getRelativePath(this.#root, file))
      .split("\n")
      .filter(Boolean);
  }

  /** The files that git neither tracks nor ignores, and those that differ from their staged version. */
  listUnstagedFiles(): string[] {
    return this.#runList("ls-files", "--modified", "--others", "--exclude-standard").map(this.#toAbsolutePath);
  }

  /** The files that git could restore as they are. Its status alone would say nothing of an ignored one. */
  listCommittedFiles(): Set<string> {
    const status = this.#runList("status", "--porcelain", "--no-renames", "--untracked-files=no");
    const changed = new Set(status.map((entry) => entry.slice("XY ".length)));
    const committed = this.#runList("ls-files").filter((file) => !changed.has(file));
    return new Set(committed.map(this.#toAbsolutePath));
  }

  /** Whether git tracks a file that a sparse checkout leaves off the disk. */
  isExcludedBySparseCheckout(file: string): boolean {
    return this.#tryRun("ls-files", "-t", "--", getRelativePath(this.#root, file))?.startsWith("S ") ?? false;
  }

  /** Writes the files of `commit` whose relative path passes `filter` into `directory`, through an index of its own. */
  exportFiles(commit: string, directory: string, filter: (file: string) => boolean): void {
    const files = this.#run("ls-tree", "-r", "--name-only", "-z", commit).split("\0").filter(filter);
    // The `.git` directory also makes `directory` the outermost project root.
    fs.mkdirSync(path.join(directory, ".git"));
    const env = { GIT_INDEX_FILE: path.join(directory, ".git/index") };
    this.#spawn(["read-tree", commit], { env });
    this.#spawn(["checkout-index", `--prefix=${directory}/`, "-z", "--stdin"], { env, input: files.join("\0") });
  }

  /** The path at `commit` of each tracked file that has been renamed since, by its current path. */
  findRenames(commit: string): Map<string, string> {
    const fields = this.#runList("diff", "--find-renames", "--diff-filter=R", "--name-status", commit).map(
      this.#toAbsolutePath,
    );
    // Each rename has three fields: its status, the old path and the new path.
    return new Map(fields.flatMap((file, index) => (index % 3 === 2 ? [[file, fields[index - 1] as string]] : [])));
  }

  #toAbsolutePath = (file: string): string => path.join(this.#root, file);

  #runList(...args: string[]): string[] {
    return this.#run("--no-optional-locks", ...args, "-z")
      .split("\0")
      .filter(Boolean);
  }

  /** A linked work tree has a directory of its own, and shares another. */
  #getGitDirectories(): { own: string; shared: string } {
    this.#directories ??= this.#tryRun("rev-parse", "--git-dir", "--git-common-dir")?.split("\n");
    const [own = ".git", shared = own] = this.#directories ?? [];
    return { own, shared };
  }

  /** Changes whenever HEAD does, wherever git keeps the branch: in its own file, packed, or in a reftable. */
  #readHeadStamp(): string {
    const { own, shared } = this.#getGitDirectories();
    const tryRead = (directory: string, name: string, read: (file: string) => string | number): string => {
      try {
        return String(read(path.resolve(this.#root, directory, name)));
      } catch {
        return "";
      }
    };
    const readContent = (file: string): string => fs.readFileSync(file, "utf8").trim();
    const head = tryRead(own, "HEAD", readContent);
    return [
      head,
      tryRead(shared, head.replace(/^ref: /, ""), readContent),
      tryRead(shared, "packed-refs", (file) => fs.statSync(file).ctimeMs),
      ...[own, shared].map((directory) => tryRead(directory, "reftable/tables.list", readContent)),
    ].join("\n");
  }

  #tryRun(...args: string[]): string | undefined {
    try {
      return this.#run(...args);
    } catch {
      return undefined;
    }
  }

  #run(...args: string[]): string {
    return this.#spawn(args);
  }

  #spawn(args: string[], options: { env?: NodeJS.ProcessEnv; input?: string } = {}): string {
    // A hook inherits these from the git that started it, which may be another checkout's.
    const { GIT_DIR, GIT_WORK_TREE, ...env } = process.env;
    try {
      return execFileSync("git", ["--literal-pathspecs", ...args], {
        cwd: this.#root,
        env: { ...env, ...options.env },
        input: options.input,
        encoding: "utf8",
        stdio: "pipe",
        maxBuffer: Infinity,
        windowsHide: true,
      });
    } catch (cause) {
      const { stderr, message } = cause as Error & { stderr?: string };
      throw new ProjectError(`git failed in ${this.#root}: ${stderr?.trim() || message}`, { cause });
    }
  }
}
