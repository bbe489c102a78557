import { isSourceFile, isTestFile } from "@prompt-cache/analysis";
import type { Project, WordSearchCache } from "@prompt-cache/analysis";
import type { FileHashes } from "./file-hashes.ts";

interface WordSearch {
  word: string;
  pattern: RegExp | undefined;
  files: string[];
}

export interface StoredSearches {
  /** The hash of every searched file, in the version for which `searches` hold. */
  hashes: Map<string, string>;
  searches: Map<string, WordSearch>;
}

export function getSearchKey(word: string, pattern?: RegExp): string {
  return `${word}\0${pattern}`;
}

/** Keeps the results of project-wide word searches between runs, and updates them by reading only the changed files. */
export class WordSearches implements WordSearchCache {
  readonly stored: StoredSearches;
  readonly usedKeys = new Set<string>();
  readonly deletedFiles: string[] = [];
  hasChanged = false;
  readonly #project: Project;
  readonly #fileHashes: FileHashes;

  constructor(project: Project, fileHashes: FileHashes, stored: StoredSearches) {
    this.#project = project;
    this.#fileHashes = fileHashes;
    this.stored = stored;
  }

  findFiles(word: string, pattern: RegExp | undefined, search: () => string[]): string[] {
    if (this.usedKeys.size === 0) this.#update();
    const key = getSearchKey(word, pattern);
    this.usedKeys.add(key);
    return this.stored.searches.getOrInsertComputed(key, () => {
      this.hasChanged = true;
      return { word, pattern, files: search() };
    }).files;
  }

  #update(): void {
    const project = this.#project;
    const previous = this.stored.hashes;
    const files = project.listing.files.filter(
      (file) => isSourceFile(file) && !isTestFile(project.getRelativePath(file)),
    );
    const hashes = (this.stored.hashes = new Map(files.map((file) => [file, this.#fileHashes.getHash(file)])));
    const changedFiles = files.filter((file) => hashes.get(file) !== previous.get(file));
    for (const file of previous.keys()) if (!hashes.has(file)) this.deletedFiles.push(file);
    if (changedFiles.length + this.deletedFiles.length === 0) return;

    this.hasChanged = true;
    for (const search of this.stored.searches.values()) {
      const unchanged = search.files.filter((file) => hashes.get(file) === previous.get(file));
      search.files = [...unchanged, ...project.filterFilesWithWord(changedFiles, search.word, search.pattern)].sort();
    }
  }
}
