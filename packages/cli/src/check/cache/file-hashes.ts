import crypto from "node:crypto";
import { readChangeStamp } from "@prompt-cache/analysis";
import type { Project } from "@prompt-cache/analysis";

/** The hash of each file's text, with the change stamp under which it was computed. */
export type StoredHashes = Map<string, [stamp: string, hash: string]>;

/** Content hashes, which cost a `stat` for a file whose change stamp is as stored, and a read for any other. */
export class FileHashes {
  readonly stored: StoredHashes;
  hasChanged = false;
  readonly #project: Project;
  readonly #current = new Map<string, string>();

  constructor(project: Project, stored: StoredHashes) {
    this.#project = project;
    this.stored = stored;
  }

  /** For a file that cannot be read, the reason instead. */
  getHash(file: string): string {
    return this.#current.getOrInsertComputed(file, () => this.#computeHash(file));
  }

  #computeHash(file: string): string {
    // The project may have read the text earlier in this run, so a stamp counts only if it predates the process.
    const stamp = readChangeStamp(file, performance.timeOrigin);
    const [storedStamp, storedHash = ""] = this.stored.get(file) ?? [];
    if (stamp === storedStamp) return storedHash;

    const { skipped } = this.#project;
    const wasSkipped = skipped.has(file);
    const text = this.#project.getText(file);
    const skipReason = skipped.get(file);
    // A file that only the cache asked for, such as a deleted one, gets no notice.
    if (!wasSkipped) skipped.delete(file);
    if (text === undefined) return `unreadable: ${skipReason}`;
    const hash = crypto.hash("sha1", text, "base64");
    if (typeof stamp === "string") {
      this.stored.set(file, [stamp, hash]);
      this.hasChanged = true;
    }
    return hash;
  }
}
