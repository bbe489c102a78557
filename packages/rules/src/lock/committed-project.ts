import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { isSourceFile, LOCK_FILE, Project } from "@prompt-cache/analysis";
import type { SourceFile } from "@prompt-cache/analysis";
import { Lock, parseLock } from "./format.ts";
import type { Checkout } from "./git.ts";
import { getLockPath } from "./lock-file.ts";

/** A committed version of the lock. One that was committed damaged has since been replaced, and counts as empty. */
export function parseCommittedLock(text: string | undefined): Lock {
  try {
    return text === undefined ? new Lock() : parseLock(text, LOCK_FILE);
  } catch {
    return new Lock();
  }
}

const MAX_SEPARATE_READ_COUNT = 4;
const SHA1_HEX_LENGTH = 40;

/** Whether git gives `text` the object id `blobId`, as it is or with the LF line ends that `autocrlf` commits. */
function hasBlobId(text: string, blobId: string): boolean {
  const algorithm = blobId.length === SHA1_HEX_LENGTH ? "sha1" : "sha256";
  const matches = (content: string): boolean =>
    hash(algorithm, `blob ${Buffer.byteLength(content)}\0${content}`) === blobId;
  return matches(text) || matches(text.replaceAll("\r\n", "\n"));
}

function stripModuleSuffix(file: string): string {
  return file.replace(/(?:[\\/]index)?(?:\.[cm]?[jt]sx?)?$/, "");
}

/** A project as it was at a commit. Files are read from git on demand, and imports are resolved in the work tree. */
export class CommittedProject extends Project {
  readonly commit: string;
  readonly checkout: Checkout;
  readonly #workTree: Project;
  readonly #texts = new Map<string, string | undefined>();
  #blobIds: Map<string, string> | undefined;
  #deletedFiles: string[] | undefined;
  #lock: Lock | undefined;

  constructor(workTree: Project, checkout: Checkout, commit: string) {
    super(workTree.root);
    this.commit = commit;
    this.checkout = checkout;
    this.#workTree = workTree;
  }

  get lock(): Lock {
    return (this.#lock ??= parseCommittedLock(this.getText(getLockPath(this.root))));
  }

  override getText(file: string): string | undefined {
    return this.#texts.getOrInsertComputed(file, () => {
      const text = this.#readFile(file);
      if (text !== undefined) this.setText(file, text);
      return text;
    });
  }

  /** Starting git costs far more than hashing a file, so once many are read, unchanged ones come from the work tree. */
  #readFile(file: string): string | undefined {
    if (this.#texts.size >= MAX_SEPARATE_READ_COUNT) {
      const blobId = (this.#blobIds ??= this.checkout.listBlobIds(this.commit)).get(file);
      if (blobId === undefined) return undefined;
      const text = fs.existsSync(file) ? this.#workTree.getText(file) : undefined;
      if (text !== undefined && hasBlobId(text, blobId)) return text;
    }
    return this.checkout.readFile(this.commit, file);
  }

  override getSourceFile(file: string): SourceFile | undefined {
    return this.getText(file) === undefined ? undefined : super.getSourceFile(file);
  }

  override resolvePath(specifier: string, importer: string): string | undefined {
    const resolved = super.resolvePath(specifier, importer);
    if (resolved !== undefined || !/^(?:[.#~$]|@\/)/.test(specifier)) return resolved;
    // The resolver cannot find a file that was deleted or moved since the commit. An alias is matched by its suffix.
    this.#deletedFiles ??= this.checkout.listDeletedFiles(this.commit).filter(isSourceFile);
    const suffix = specifier.startsWith(".")
      ? path.resolve(path.dirname(importer), specifier)
      : path.normalize(specifier.slice(specifier.indexOf("/")));
    const matches = this.#deletedFiles.filter((file) => stripModuleSuffix(file).endsWith(stripModuleSuffix(suffix)));
    return matches.length === 1 ? matches[0] : undefined;
  }

  override findFilesWithWord(word: string, pattern?: RegExp): string[] {
    return this.#workTree.findFilesWithWord(word, pattern);
  }
}
