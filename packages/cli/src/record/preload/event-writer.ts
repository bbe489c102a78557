import { renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { threadId } from "node:worker_threads";
import { EVENT_EXTENSION, type RecordEvent, type Session } from "../protocol.ts";

// Bound before the program runs, since a test can mock the clocks and `fs`.
const original = {
  getTime: Date.now,
  getMonotonicTime: process.hrtime.bigint,
  kill: process.kill.bind(process),
  renameSync,
  writeFileSync,
};

export const { getTime } = original;

export class EventWriter {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** An id that is unique on this machine. Later ids sort after earlier ones. */
  createId(): string {
    return `${String(original.getMonotonicTime()).padStart(20, "0")}-${process.pid}-${threadId}`;
  }

  write(event: RecordEvent, body: Uint8Array = new Uint8Array()): void {
    // Signal 0 throws if the reader has exited. Nothing would delete the file.
    original.kill(this.#session.readerPid, 0);
    const file = path.join(this.#session.directory, this.createId());
    original.writeFileSync(file, Buffer.concat([Buffer.from(`${JSON.stringify(event)}\n`), body]));
    original.renameSync(file, file + EVENT_EXTENSION);
  }
}
