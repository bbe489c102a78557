import fs from "node:fs";
import path from "node:path";
import { UsageError } from "../usage-error.ts";

/** A file that is checked before the command starts, and replaced only when there is something to write. */
export class OutputFile {
  readonly path: string;
  #descriptor: number | undefined;
  #error: unknown;

  /** `flag` is the name of the option that gave `file`. */
  constructor(flag: string, file: string) {
    this.path = path.resolve(file);
    try {
      const stats = fs.statSync(this.path, { throwIfNoEntry: false });
      if (stats?.isDirectory()) throw new Error("it is a directory");
      fs.accessSync(stats ? this.path : path.dirname(this.path), fs.constants.W_OK);
    } catch (error) {
      throw new UsageError(`--${flag} cannot write ${JSON.stringify(file)}: ${(error as Error).message}.`);
    }
  }

  /** A failure is thrown by `close`, so that it does not interrupt the recorded command. */
  writeLine(line: string): void {
    try {
      // Prompts are private, so only the owner can read a new file.
      this.#descriptor ??= fs.openSync(this.path, "w", 0o600);
      fs.writeFileSync(this.#descriptor, `${line}\n`);
    } catch (error) {
      this.#error ??= error;
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    if (this.#error) throw this.#error;
  }
}
