import {
  detectFormat,
  isObject,
  parseEndpoint,
  ResponseScanner,
  tryParseJson,
} from "../../../../runtime/src/internal.ts";
import { toStackFrames, type CallStackTracker } from "./call-stack.ts";
import { getTime, type EventWriter } from "./event-writer.ts";

/** Larger than any provider accepts. A longer body is not buffered. */
const MAX_BODY_BYTES = 128 * 1024 * 1024;

const DECOMPRESSORS = {
  gzip: "gunzipSync",
  deflate: "inflateSync",
  br: "brotliDecompressSync",
  zstd: "zstdDecompressSync",
} as const;

interface Services {
  writer: EventWriter;
  stacks: CallStackTracker;
  /** The model requests whose response has not ended. */
  openExchanges: Set<Exchange>;
}

/** Wraps `callback` so that a failure of the recorder does not reach the program. */
export function ignoreErrors<Args extends unknown[]>(callback: (...args: Args) => void): (...args: Args) => void {
  return (...args) => {
    try {
      callback(...args);
    } catch {
      // The recorder has no channel of its own to the terminal.
    }
  };
}

/** One HTTP request and its response, on any transport. It writes events only if the body is a model request. */
export class Exchange {
  readonly #services: Services;
  readonly #path: string;
  readonly #callSites: NodeJS.CallSite[];
  readonly #scanner = new ResponseScanner();
  readonly #compressedChunks: Uint8Array[] = [];
  /** Undefined once the request has ended, or cannot be a model request. */
  #requestChunks: Uint8Array[] | undefined = [];
  #requestByteCount = 0;
  #id = "";
  #status: number | undefined;
  #encoding: keyof typeof DECOMPRESSORS | undefined;

  /** Call in the context that creates the request. The query of `target` is dropped, since it can hold an API key. */
  static create(method: string, target: string, services: Services): Exchange | undefined {
    const [path = ""] = target.split("?", 1);
    return method === "POST" && parseEndpoint(path).usesCache ? new Exchange(path, services) : undefined;
  }

  private constructor(path: string, services: Services) {
    this.#services = services;
    this.#path = path;
    this.#callSites = services.stacks.getCallSites();
  }

  addRequestChunk(chunk: unknown, encoding?: unknown): void {
    if (!this.#requestChunks || !(typeof chunk === "string" || ArrayBuffer.isView(chunk))) return;
    // Copied, since the program can reuse its buffer.
    const bytes =
      typeof chunk === "string"
        ? Buffer.from(chunk, typeof encoding === "string" ? (encoding as BufferEncoding) : "utf8")
        : Buffer.from(chunk as Uint8Array);
    const mayBeJsonObject = this.#requestByteCount > 0 || /^\s*(?:\{|$)/.test(bytes.toString("latin1", 0, 64));
    this.#requestByteCount += bytes.length;
    if (mayBeJsonObject && this.#requestByteCount <= MAX_BODY_BYTES) this.#requestChunks.push(bytes);
    else this.#requestChunks = undefined;
  }

  endRequest(): void {
    const bytes = Buffer.concat(this.#requestChunks ?? []);
    this.#requestChunks = undefined;
    const body = tryParseJson(bytes.toString());
    if (!isObject(body) || !detectFormat(body)) return;

    const { writer, stacks, openExchanges } = this.#services;
    stacks.captureIndefinitely();
    this.#id = writer.createId();
    const frames = toStackFrames(this.#callSites);
    writer.write({ type: "request", id: this.#id, time: getTime(), path: this.#path, frames }, bytes);
    openExchanges.add(this);
  }

  startResponse(status: number | undefined, contentEncoding: unknown): void {
    const encoding = String(contentEncoding).toLowerCase();
    this.#status = status;
    this.#encoding = Object.hasOwn(DECOMPRESSORS, encoding) ? (encoding as keyof typeof DECOMPRESSORS) : undefined;
  }

  addResponseChunk(bytes: Uint8Array): void {
    if (!this.#services.openExchanges.has(this)) return;
    if (this.#encoding) this.#compressedChunks.push(Buffer.from(bytes));
    else this.#scanner.push(bytes);
  }

  /** Call when the response has ended or the exchange has failed. Later calls do nothing. */
  endResponse(): void {
    if (!this.#services.openExchanges.delete(this)) return;
    ignoreErrors(() => this.#scanCompressedChunks())();
    const response = { status: this.#status, ...this.#scanner.getMetadata() };
    this.#services.writer.write({ type: "response", id: this.#id, response });
  }

  #scanCompressedChunks(): void {
    if (!this.#encoding) return;
    const decompress = process.getBuiltinModule("node:zlib")[DECOMPRESSORS[this.#encoding]];
    this.#scanner.push(decompress(Buffer.concat(this.#compressedChunks), { maxOutputLength: MAX_BODY_BYTES }));
  }
}
