import path from "node:path";
import { containsEntry, getRealPath, getRelativePath } from "./files.ts";
import { tryReadManifest } from "./manifest.ts";
import { LISTING_LIFETIME_MS, Project } from "./project.ts";
import { findRoot } from "./root.ts";

/** Maps directories to projects, with one `Project` instance for each. */
export class Projects {
  readonly #cwd: string;
  readonly #projects = new Map<string, Project>();
  readonly #byDirectory = new Map<string, Project | undefined>();
  readonly #realPaths = new Map<string, string>();
  #refreshedAt = performance.now();

  /** `cwd` is the root of the files below it that are in no package and no checkout. */
  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  /** Clears the cached roots and real paths once `LISTING_LIFETIME_MS` has passed. */
  refresh(): void {
    if (performance.now() - this.#refreshedAt <= LISTING_LIFETIME_MS) return;
    this.#refreshedAt = performance.now();
    this.#byDirectory.clear();
    this.#realPaths.clear();
  }

  /** The path by which imports reach a file. It is cached because an editor requests it at each keystroke. */
  getRealPath(file: string): string {
    const real = this.#realPaths.get(file) ?? getRealPath(path.resolve(this.#cwd, file));
    this.#realPaths.set(file, real);
    return real;
  }

  getProject(directory: string): Project {
    const project = this.#getEnclosingProject(directory);
    return (
      project ??
      this.#getOrCreateProject(getRelativePath(this.#cwd, directory).startsWith("..") ? directory : this.#cwd)
    );
  }

  #getEnclosingProject(directory: string): Project | undefined {
    if (!this.#byDirectory.has(directory)) this.#byDirectory.set(directory, this.#findProject(directory));
    return this.#byDirectory.get(directory);
  }

  #findProject(directory: string): Project | undefined {
    if (!containsEntry(directory, "package.json") && !containsEntry(directory, ".git")) {
      const parent = path.dirname(directory);
      return parent === directory ? undefined : this.#getEnclosingProject(parent);
    }
    const root = findRoot(directory) ?? directory;
    const hasOwnSettings = root !== directory && tryReadManifest(directory)?.promptCache !== undefined;
    return this.#getOrCreateProject(root, hasOwnSettings ? directory : undefined);
  }

  #getOrCreateProject(root: string, member?: string): Project {
    const key = `${root}\0${member}`;
    const project = this.#projects.get(key) ?? new Project(root, member);
    this.#projects.set(key, project);
    return project;
  }
}
