/** One read of data outside the analysis: the `Project` method that makes it, and that method's arguments. */
export type ProjectInput =
  | [method: "getText", file: string]
  | [method: "resolvePath", specifier: string, importer: string]
  | [method: "findFilesWithWord", word: string, pattern: RegExp | undefined]
  | [method: "mayUse", user: string, file: string]
  | [method: "isSamePackage", first: string, second: string]
  | [method: "getMajorVersion" | "hasDependency", dependency: string, file: string];

/** A store of word searches that outlives the process. */
export interface WordSearchCache {
  /** The stored result, or else that of `search`, which reads every file of the project. */
  findFiles(word: string, pattern: RegExp | undefined, search: () => string[]): string[];
}
