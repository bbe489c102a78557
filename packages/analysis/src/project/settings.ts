import path from "node:path";
import picomatch from "picomatch";
import { readConfig } from "./config.ts";
import type { Config } from "./config.ts";
import type { Content, FileCache } from "./file-cache.ts";

/** A project's `promptCache` settings, as one version of its package.json files gives them. */
export class Settings {
  readonly config: Config;
  readonly #files: FileCache;
  readonly #manifests: [file: string, version: Content][];
  #ignores: picomatch.Matcher | undefined;

  /** `member` is a package of the workspace that has settings of its own. */
  constructor(root: string, member: string | undefined, files: FileCache) {
    const paths = (member === undefined ? [root] : [root, member]).map((directory) =>
      path.join(directory, "package.json"),
    );
    this.#files = files;
    this.#manifests = paths.map((file) => [file, files.get(file)]);
    this.config = readConfig(root, member);
  }

  isCurrent(): boolean {
    return this.#manifests.every(([file, version]) => this.#files.get(file) === version);
  }

  ignores(fromRoot: string): boolean {
    const { ignore } = this.config;
    if (ignore.length === 0) return false;
    this.#ignores ??= picomatch(
      ignore.flatMap((glob) => [glob, path.posix.join(glob, "**")]),
      { dot: true },
    );
    return this.#ignores(fromRoot);
  }
}
