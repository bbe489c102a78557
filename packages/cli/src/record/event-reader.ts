import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { EVENT_EXTENSION, type RecordEvent, type Session } from "./protocol.ts";

const POLL_INTERVAL_MS = 50;

/** Owns the directory of a session's event files, and deletes each file as it reads it. */
export class EventReader {
  readonly session: Session = {
    directory: fs.mkdtempSync(path.join(os.tmpdir(), "prompt-cache-record-")),
    readerPid: process.pid,
  };

  /** Yields the events in order, up to the last one that is written before `end` settles. */
  async *readUntil(end: Promise<unknown>): AsyncGenerator<{ event: RecordEvent; body: string }> {
    let hasEnded = false;
    void end.then(() => (hasEnded = true));
    for (let isLastPass = false; !isLastPass;) {
      await setTimeout(POLL_INTERVAL_MS);
      isLastPass = hasEnded;
      for (const file of this.#listEventFiles()) {
        const text = fs.readFileSync(file, "utf8");
        fs.rmSync(file);
        const headerLength = text.indexOf("\n");
        yield { event: JSON.parse(text.slice(0, headerLength)) as RecordEvent, body: text.slice(headerLength + 1) };
        // Lets signals be forwarded while a backlog is read.
        await setImmediate();
      }
    }
  }

  #listEventFiles(): string[] {
    const { directory } = this.session;
    // A listing can miss a file that is created meanwhile, and yet have a later one. The second listing has both.
    const list = (): string[] =>
      fs
        .readdirSync(directory)
        .filter((name) => name.endsWith(EVENT_EXTENSION))
        .sort();
    const lastName = list().at(-1);
    return lastName ? list().flatMap((name) => (name <= lastName ? path.join(directory, name) : [])) : [];
  }

  close(): void {
    fs.rmSync(this.session.directory, { recursive: true, force: true, maxRetries: 3 });
  }
}
