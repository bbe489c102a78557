import { isBuiltin } from "node:module";
import path from "node:path";
import { ResolverFactory } from "oxc-resolver";
import type { NapiResolveOptions } from "oxc-resolver";
import { getAncestorDirectories, containsEntry, isSourceFile, readChangeStamp } from "./files.ts";
import type { Stamp } from "./files.ts";
import type { Manifest } from "./manifest.ts";
import type { Packages } from "./packages.ts";

const OPTIONS: NapiResolveOptions = {
  extensions: [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs"],
  extensionAlias: {
    ".js": [".ts", ".tsx", ".js", ".jsx"],
    ".jsx": [".tsx", ".jsx"],
    ".mjs": [".mts", ".mjs"],
    ".cjs": [".cts", ".cjs"],
  },
  conditionNames: ["source", "node", "import", "require"],
};

/** Every file that an `exports` value names, whatever the condition. */
function listExportTargets(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(listExportTargets) : [];
}

/** The files that `exports` gives for a subpath such as `./tools`, by name or through a `*` pattern. */
function listSubpathTargets(exports: unknown, subpath: string): string[] {
  return Object.entries(exports ?? {}).flatMap(([key, value]) => {
    const [before = "", after] = key.split("*");
    if (after === undefined) return key === subpath ? listExportTargets(value) : [];
    if (!subpath.startsWith(before) || !subpath.endsWith(after)) return [];
    const wildcard = subpath.slice(before.length, subpath.length - after.length);
    return listExportTargets(value).map((target) => target.replaceAll("*", () => wildcard));
  });
}

/** Candidate source paths for a workspace package's entry point, whose published file may not have been built. */
function listSourceCandidates({ exports, main }: Manifest, subpath: string): string[] {
  const bySubpath = listSubpathTargets(exports, `.${subpath}`);
  const published = subpath || bySubpath.length > 0 ? bySubpath : listExportTargets(exports ?? main);
  const sourcePaths = published.map((target) =>
    target.replace(/^(\.\/)?(dist|build|lib|out)(\/src|\/esm|\/cjs)?\//, "./src/").replace(/(\.d)?\.[cm]?[jt]s$/, ""),
  );
  return [...sourcePaths.map((target) => `./${target}`), `./src${subpath}`, `.${subpath}`];
}

interface Resolution {
  /** The resolved path, which may be outside the project's source. */
  target: string | undefined;
  /** The files and directories that the resolution depends on, with their change stamps. */
  stamps: [string, Stamp][];
  resolvedSnapshot: number;
}

/** The paths whose change may alter a resolution. A directory changes when a file is added that may shadow `target`. */
function listResolutionInputs(target: string, specifier: string, importer: string): string[] {
  const targetDirectory = path.dirname(target);
  const directories = path.basename(target).startsWith("index.")
    ? [targetDirectory, path.dirname(targetDirectory)]
    : [targetDirectory];
  if (specifier.startsWith(".")) return directories;
  const ancestors = [...getAncestorDirectories(path.dirname(importer))];
  // A nearer tsconfig.json or package.json may be added between the importer and the current one.
  const configName = specifier.startsWith("#") ? "package.json" : "tsconfig.json";
  const searchPath = ancestors.slice(0, ancestors.findIndex((directory) => containsEntry(directory, configName)) + 1);
  return [...directories, ...searchPath, ...searchPath.slice(-1).map((directory) => path.join(directory, configName))];
}

/** Resolves imports to the project's own source files. Third-party code resolves to nothing. */
export class Resolver {
  readonly #plainResolver = new ResolverFactory(OPTIONS);
  readonly #tsconfigResolver = this.#plainResolver.cloneWithOptions({ ...OPTIONS, tsconfig: "auto" });
  readonly #resolved = new Map<string, Resolution>();
  readonly #stamps = new Map<string, Stamp>();
  readonly #getPackages: () => Packages;
  #snapshot = 0;
  #clearedSnapshot = 0;

  constructor(packages: () => Packages) {
    this.#getPackages = packages;
  }

  resolve(specifier: string, importer: string): string | undefined {
    if (isBuiltin(specifier)) return undefined;
    const key = `${path.dirname(importer)}\0${specifier}`;
    let resolution = this.#resolved.get(key);
    if (!resolution || !this.#isCurrent(resolution)) {
      const target = this.#resolveUncached(specifier, importer);
      const inputs = target === undefined ? [] : listResolutionInputs(target, specifier, importer);
      resolution = {
        target,
        stamps: inputs.map((input) => [input, this.#getStamp(input)]),
        resolvedSnapshot: this.#snapshot,
      };
      this.#resolved.set(key, resolution);
    }
    return filterProjectSource(resolution.target);
  }

  /** Starts a snapshot, in which failed resolutions are retried and the others are validated against the disk. */
  nextSnapshot(): void {
    this.#snapshot++;
    this.#stamps.clear();
  }

  /** Clears the cache, for changes that validation misses, such as an edit to an extended tsconfig. */
  clear(): void {
    this.#resolved.clear();
  }

  #isCurrent({ target, stamps, resolvedSnapshot: foundIn }: Resolution): boolean {
    if (foundIn === this.#snapshot) return true;
    return target !== undefined && stamps.every(([place, stamp]) => this.#getStamp(place) === stamp);
  }

  #getStamp(input: string): Stamp {
    const stamp = this.#stamps.get(input) ?? readChangeStamp(input);
    this.#stamps.set(input, stamp);
    return stamp;
  }

  #resolveUncached(specifier: string, importer: string): string | undefined {
    if (this.#clearedSnapshot !== this.#snapshot) {
      // oxc-resolver caches file system reads.
      for (const resolver of [this.#plainResolver, this.#tsconfigResolver]) resolver.clearCache();
      this.#clearedSnapshot = this.#snapshot;
    }
    // A relative import needs no tsconfig, so a broken one cannot hide it.
    if (specifier.startsWith(".")) return this.#plainResolver.sync(path.dirname(importer), specifier).path;

    const resolved = this.#tsconfigResolver.resolveFileSync(importer, specifier).path;
    if (resolved && (isThirdParty(resolved) || !/[\\/](dist|build|out)[\\/]/.test(resolved))) return resolved;
    return this.#resolveInWorkspace(specifier, importer) ?? resolved;
  }

  #resolveInWorkspace(specifier: string, importer: string): string | undefined {
    const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
    const subpath = specifier.slice(name.length);
    const member = this.#getPackages().findByName(name, path.dirname(importer));
    if (!member) return undefined;
    for (const candidate of listSourceCandidates(member.manifest, subpath)) {
      const found = filterProjectSource(this.#plainResolver.sync(member.directory, candidate).path);
      if (found) return found;
    }
    return undefined;
  }
}

function isThirdParty(file: string): boolean {
  return /[\\/]node_modules[\\/]/.test(file);
}

function filterProjectSource(file: string | undefined): string | undefined {
  return file && isSourceFile(file) && !isThirdParty(file) ? file : undefined;
}
