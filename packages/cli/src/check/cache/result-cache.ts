import type { Project, ProjectInput } from "@prompt-cache/analysis";
import { escapeControlCharacters } from "../../printable.ts";
import type { FileReport } from "../check-file.ts";
import { getCacheFilePath, readCacheFile, writeCacheFile } from "./cache-file.ts";
import { FileHashes } from "./file-hashes.ts";
import type { StoredHashes } from "./file-hashes.ts";
import { getSearchKey, WordSearches } from "./word-searches.ts";
import type { StoredSearches } from "./word-searches.ts";

/** An input with the value that it had. Entries share these objects, which the serializer stores once. */
interface Dependency {
  input: ProjectInput;
  digest: string;
}

interface Entry {
  report: FileReport;
  dependencies: Dependency[];
  /** The files among the dependencies that could not be parsed, each with the reason. */
  skipped: [file: string, reason: string][];
}

interface CacheData {
  entries: Map<string, Entry>;
  fileHashes: StoredHashes;
  wordSearches: StoredSearches;
}

/** The per-file reports of one project and one set of rules. A report is reused while every input that it read is unchanged. */
export class ResultCache {
  readonly #project: Project;
  readonly #file: string;
  readonly #data: CacheData;
  readonly #fileHashes: FileHashes;
  readonly #wordSearches: WordSearches;
  readonly #isCurrentByDependency = new Map<Dependency, boolean>();
  readonly #dependenciesByInput = new Map<ProjectInput, Dependency>();
  #hasChanged = false;

  /** `settingsKey` serializes everything other than the project that a report depends on. */
  constructor(project: Project, settingsKey: string) {
    this.#project = project;
    this.#file = getCacheFilePath(project.root, JSON.stringify([settingsKey, project.config]));
    this.#data = (readCacheFile(this.#file) as CacheData | undefined) ?? {
      entries: new Map(),
      fileHashes: new Map(),
      wordSearches: { hashes: new Map(), searches: new Map() },
    };
    this.#fileHashes = new FileHashes(project, this.#data.fileHashes);
    this.#wordSearches = project.wordSearchCache = new WordSearches(project, this.#fileHashes, this.#data.wordSearches);
  }

  /** The stored report of `file` if it is current, and otherwise the result of `check`. */
  getReport(file: string, check: () => FileReport | undefined): FileReport | undefined {
    const { skipped } = this.#project;
    const entry = this.#data.entries.get(file);
    if (entry?.dependencies.every((dependency) => this.#isCurrent(dependency))) {
      for (const [skippedFile, reason] of entry.skipped) skipped.set(skippedFile, reason);
      return entry.report;
    }

    const { result: report, inputs } = this.#project.recordInputs(check);
    if (this.#data.entries.delete(file)) this.#hasChanged = true;
    // A failure of the analysis, such as a stack overflow, may not recur.
    if (!report || !inputs || report.notices.some(({ kind }) => kind === "skipped")) return report;
    this.#hasChanged = true;
    this.#data.entries.set(file, {
      report,
      dependencies: inputs.map((input) =>
        this.#dependenciesByInput.getOrInsertComputed(input, () => ({ input, digest: this.#computeDigest(input) })),
      ),
      skipped: inputs.flatMap(([method, path]): Entry["skipped"] => {
        const reason = method === "getText" ? skipped.get(path) : undefined;
        return reason === undefined ? [] : [[path, reason]];
      }),
    });
    return report;
  }

  /** Writes the cache if it has changed. A failure only costs time in the next run, and is printed as a notice. */
  async save(): Promise<void> {
    if (!this.#hasChanged && !this.#fileHashes.hasChanged && !this.#wordSearches.hasChanged) return;
    this.#removeUnusedData();
    try {
      await writeCacheFile(this.#file, this.#data);
    } catch (error) {
      console.error(escapeControlCharacters(`The cache was not saved: ${(error as Error).message}`));
    }
  }

  #isCurrent(dependency: Dependency): boolean {
    return this.#isCurrentByDependency.getOrInsertComputed(
      dependency,
      ({ input, digest }) => this.#computeDigest(input) === digest,
    );
  }

  #computeDigest(input: ProjectInput): string {
    return input[0] === "getText" ? this.#fileHashes.getHash(input[1]) : String(this.#project.replayInput(input));
  }

  #removeUnusedData(): void {
    const { entries, fileHashes, wordSearches } = this.#data;
    for (const file of this.#wordSearches.deletedFiles) {
      entries.delete(file);
      fileHashes.delete(file);
    }
    const usedKeys = new Set(this.#wordSearches.usedKeys);
    const dependencies = new Set(entries.values().flatMap((entry) => entry.dependencies));
    for (const { input } of dependencies) {
      if (input[0] === "findFilesWithWord") usedKeys.add(getSearchKey(input[1], input[2]));
    }
    for (const key of wordSearches.searches.keys()) if (!usedKeys.has(key)) wordSearches.searches.delete(key);
  }
}
