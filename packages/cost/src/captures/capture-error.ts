/** A capture cannot be read. The message starts with `location`: a file, `file:line` or `file#index`. */
export class CaptureError extends Error {
  override name = "CaptureError";

  constructor(location: string, problem: string) {
    super(`${location}: ${problem}`);
  }
}
