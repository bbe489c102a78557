const INTERVAL_MS = 200;

/** One line on a terminal that says how far a long run has come. Short runs, and pipes, show nothing. */
export class Progress {
  #shownAt = performance.now();
  #isShown = false;

  show(task: string, doneCount: number, total: number): void {
    if (!process.stderr.isTTY || (doneCount > 0 && performance.now() - this.#shownAt < INTERVAL_MS)) return;
    process.stderr.write(`\r${task}: ${doneCount} of ${total} files\u001B[K`);
    this.#shownAt = performance.now();
    this.#isShown = true;
  }

  clear(): void {
    if (this.#isShown) process.stderr.write("\r\u001B[K");
    this.#isShown = false;
  }
}
