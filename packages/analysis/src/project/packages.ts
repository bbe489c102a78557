import path from "node:path";
import { getAncestorDirectories, getRelativePath } from "./files.ts";
import { getDeclaredDependencies, tryReadManifest } from "./manifest.ts";
import type { Manifest } from "./manifest.ts";

export interface WorkspacePackage {
  directory: string;
  manifest: Manifest;
}

/** The named packages under a project's root, and how they depend on each other. */
export class Packages {
  readonly #byName = new Map<string, WorkspacePackage[]>();
  readonly #byDirectory = new Map<string, WorkspacePackage | undefined>();
  readonly #dependencies = new Map<WorkspacePackage, Set<WorkspacePackage>>();

  constructor(manifestPaths: string[]) {
    for (const directory of manifestPaths.map((file) => path.dirname(file))) {
      const manifest = tryReadManifest(directory);
      if (typeof manifest?.name !== "string") continue;
      const found = { directory, manifest };
      this.#byName.set(manifest.name, [...(this.#byName.get(manifest.name) ?? []), found]);
      this.#byDirectory.set(directory, found);
    }
  }

  /** The package called `name` that is nearest to `directory`. Templates and vendored copies repeat names. */
  findByName(name: string, directory: string): WorkspacePackage | undefined {
    const countParentSteps = (other: WorkspacePackage): number =>
      getRelativePath(directory, other.directory).split("../").length;
    return this.#byName
      .get(name)
      ?.reduce((nearest, other) => (countParentSteps(other) < countParentSteps(nearest) ? other : nearest));
  }

  #findOwner(file: string): WorkspacePackage | undefined {
    const directory = path.dirname(file);
    if (!this.#byDirectory.has(directory)) {
      const owner = [...getAncestorDirectories(directory)].find((ancestor) => this.#byDirectory.has(ancestor));
      this.#byDirectory.set(directory, owner === undefined ? undefined : this.#byDirectory.get(owner));
    }
    return this.#byDirectory.get(directory);
  }

  isSamePackage(first: string, second: string): boolean {
    return this.#findOwner(first) === this.#findOwner(second);
  }

  /** Whether the packages of two files are related: by a declared dependency, or else by what `user` imports. */
  mayUse(user: string, file: string, getUserImports: () => string[]): boolean {
    const [userPackage, filePackage] = [this.#findOwner(user), this.#findOwner(file)];
    if (
      !userPackage ||
      !filePackage ||
      this.#dependsOn(userPackage, filePackage) ||
      this.#dependsOn(filePackage, userPackage)
    ) {
      return true;
    }
    return getUserImports()
      .map((target) => this.#findOwner(target))
      .some((other) => other && this.#dependsOn(other, filePackage));
  }

  /** Whether `user` is `used`, or declares a dependency that leads to it. */
  #dependsOn(user: WorkspacePackage, used: WorkspacePackage): boolean {
    let reached = this.#dependencies.get(user);
    if (!reached) {
      this.#dependencies.set(user, (reached = new Set([user])));
      for (const { directory, manifest } of reached) {
        for (const name of Object.keys(getDeclaredDependencies(manifest))) {
          const dependency = this.findByName(name, directory);
          if (dependency) reached.add(dependency);
        }
      }
    }
    return reached.has(used);
  }
}
