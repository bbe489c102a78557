export interface BodyObserver {
  /** Must not throw or retain `bytes`. */
  onChunk(bytes: Uint8Array): void;
  /** Called once, when the body has ended, failed or been cancelled. Must not throw. */
  onEnd(): void;
}

export interface RelayOptions {
  /** Whether to read the body before the caller does, so that a reply that is never read still ends. */
  readsAhead: boolean;
  /** The request's signal. */
  signal: AbortSignal | null | undefined;
}

/** The most that is buffered for a caller that does not read. */
const MAX_READ_AHEAD_BYTES = 8 * 1024 * 1024;

/** `fetch` closes the connection of a response that is garbage-collected, but not while the relay has it locked. */
const abandonedStreams =
  typeof FinalizationRegistry === "undefined"
    ? undefined
    : new FinalizationRegistry<RelaySource>((source) => void source.cancel().catch(() => undefined));

/**
 * Returns an equivalent response whose body passes through `observer`. A clone would not do: cancelling one branch of
 * a teed stream neither settles nor closes the connection while the other is open.
 */
export function relayResponse(response: Response, observer: BodyObserver, options: RelayOptions): Response {
  const { body } = response;
  if (!response.ok || !(body instanceof ReadableStream) || body.locked) {
    observer.onEnd();
    return response;
  }
  const source = new RelaySource(response, body, observer, options.signal);
  const stream = new ReadableStream(source as UnderlyingSource<Uint8Array>, { highWaterMark: 0 });
  const copy = copyReadOnlyProperties(new Response(stream, response), response);
  // The body is locked last, so that `response` is still usable if the copy cannot be constructed.
  source.open(options.readsAhead);
  abandonedStreams?.register(stream, source);
  return copy;
}

type UnderlyingSource<Chunk> = NonNullable<ConstructorParameters<typeof ReadableStream<Chunk>>[0]>;

interface StreamController {
  byobRequest?: { respond(byteCount: number): void } | null;
  enqueue(chunk: Uint8Array): void;
  close(): void;
}

/** The underlying source of the relayed stream. It holds no reference to that stream, which must stay collectable. */
class RelaySource {
  /** A byte stream is relayed as one, which BYOB readers require. */
  readonly type: "bytes" | undefined;
  /** Retained, since `fetch` stops forwarding an abort to a response that was garbage-collected. */
  readonly response: Response;
  readonly #body: ReadableStream<Uint8Array>;
  readonly #signal: AbortSignal | null | undefined;
  /** The reads that were started ahead of the caller, in order. Undefined marks the end of the body. */
  readonly #pendingReads: Promise<Uint8Array | undefined>[] = [];
  #observer: BodyObserver | undefined;
  #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;

  constructor(
    response: Response,
    body: ReadableStream<Uint8Array>,
    observer: BodyObserver,
    signal?: AbortSignal | null,
  ) {
    this.type = isByteStream(body) ? "bytes" : undefined;
    this.response = response;
    this.#body = body;
    this.#observer = observer;
    this.#signal = signal;
  }

  open(readsAhead: boolean): void {
    this.#reader = this.#body.getReader();
    // An abort fails the body even while no read is pending.
    this.#reader.closed.catch(() => this.#end());
    if (readsAhead) void this.#readAhead();
  }

  async pull(controller: StreamController): Promise<void> {
    const buffered = this.#pendingReads.shift();
    // An abort discards the chunks that the caller has not read.
    if (buffered) this.#signal?.throwIfAborted();
    const chunk = await (buffered ?? this.#readChunk());
    if (chunk) return controller.enqueue(chunk);
    controller.close();
    controller.byobRequest?.respond(0);
  }

  async cancel(reason?: unknown): Promise<void> {
    this.#end();
    await this.#reader?.cancel(reason);
  }

  async #readAhead(): Promise<void> {
    for (let byteCount = 0; byteCount < MAX_READ_AHEAD_BYTES;) {
      // `pull` transfers a chunk's buffer, after which its length is 0.
      const read = this.#readChunk((length) => (byteCount += length));
      this.#pendingReads.push(read);
      // The caller receives a failure from its own read.
      if (!(await read.catch(() => undefined))) return;
    }
  }

  async #readChunk(onLength?: (length: number) => void): Promise<Uint8Array | undefined> {
    const chunk = (await this.#reader?.read())?.value;
    if (chunk) this.#observer?.onChunk(chunk);
    else this.#end();
    onLength?.(chunk?.length ?? 0);
    return chunk;
  }

  #end(): void {
    this.#observer?.onEnd();
    this.#observer = undefined;
  }
}

function isByteStream(stream: ReadableStream<Uint8Array>): boolean {
  try {
    stream.getReader({ mode: "byob" }).releaseLock();
    return true;
  } catch {
    return false;
  }
}

/** Gives `copy` the properties of `original` that the `Response` constructor cannot set. */
function copyReadOnlyProperties(copy: Response, original: Response): Response {
  return Object.defineProperties(copy, {
    url: { value: original.url, configurable: true },
    redirected: { value: original.redirected, configurable: true },
    type: { value: original.type, configurable: true },
    headers: { value: original.headers, configurable: true },
    clone: {
      value: () => copyReadOnlyProperties(Response.prototype.clone.call(copy), original),
      configurable: true,
      writable: true,
    },
  });
}
