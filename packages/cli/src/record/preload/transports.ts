// Observes requests through Node's diagnostics channels, so the program keeps its own `fetch`, responses and errors.
import { subscribe } from "node:diagnostics_channel";
import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { ClientHttp2Stream } from "node:http2";
import type { Readable } from "node:stream";
import { ignoreErrors, type Exchange } from "./exchange.ts";

type ExchangeFactory = (method: string, path: string) => Exchange | undefined;

interface UndiciMessage {
  request: { method: string; path: string };
  chunk: Uint8Array;
  /** Over HTTP/1.1 `headers` alternates names and values. Over HTTP/2 it can be a record. */
  response: { statusCode: number; headers: Buffer[] | Record<string, unknown> };
}

/** The exchange of each request object or HTTP/2 stream. */
const exchanges = new WeakMap<object, Exchange | undefined>();

/** Marks undici's sockets, whose HTTP/2 requests would be observed twice. A session exposes only a proxy of its socket. */
const UNDICI_SOCKET = Symbol("undici socket");

function subscribeTo(channel: string, listener: (message: never) => void): void {
  subscribe(channel, ignoreErrors(listener as (message: unknown) => void));
}

/** Observes the global `fetch` and the `undici` package. */
export function observeUndici(createExchange: ExchangeFactory): void {
  const on = (event: string, listener: (exchange: Exchange, message: UndiciMessage) => void): void =>
    subscribeTo(`undici:request:${event}`, (message: UndiciMessage) => {
      const exchange = exchanges.get(message.request);
      if (exchange) listener(exchange, message);
    });
  subscribeTo("undici:request:create", ({ request }: UndiciMessage) =>
    exchanges.set(request, createExchange(request.method, request.path)),
  );
  subscribeTo("undici:client:connected", ({ socket }: { socket: object }) =>
    Object.defineProperty(socket, UNDICI_SOCKET, { value: true }),
  );
  on("bodyChunkSent", (exchange, { chunk }) => exchange.addRequestChunk(chunk));
  on("bodySent", (exchange) => exchange.endRequest());
  on("headers", (exchange, { response }) => {
    const fields = (Array.isArray(response.headers) ? response.headers : Object.entries(response.headers).flat()).map(
      String,
    );
    const index = fields.findIndex((field, position) => position % 2 === 0 && /^content-encoding$/i.test(field));
    exchange.startResponse(response.statusCode, index === -1 ? undefined : fields[index + 1]);
  });
  on("bodyChunkReceived", (exchange, { chunk }) => exchange.addResponseChunk(chunk));
  on("trailers", (exchange) => exchange.endResponse());
  on("error", (exchange) => exchange.endResponse());
}

/** Observes `node:http` and `node:https`. */
export function observeHttp(createExchange: ExchangeFactory): void {
  subscribeTo("http.client.request.created", ({ request }: { request: ClientRequest }) =>
    observeRequestStream(request, createExchange(request.method, request.path)),
  );
  subscribeTo("http.client.response.finish", (message: { request: ClientRequest; response: IncomingMessage }) => {
    const { request, response } = message;
    exchanges.get(request)?.startResponse(response.statusCode, response.headers["content-encoding"]);
    observeResponseStream(response, exchanges.get(request));
  });
}

export function observeHttp2(createExchange: ExchangeFactory): void {
  interface Message {
    stream: ClientHttp2Stream;
    headers: OutgoingHttpHeaders;
  }
  subscribeTo("http2.client.stream.created", ({ stream, headers }: Message) => {
    if (Reflect.get(stream.session?.socket ?? {}, UNDICI_SOCKET)) return;
    const exchange = createExchange(String(headers[":method"]), String(headers[":path"]));
    observeRequestStream(stream, exchange);
    observeResponseStream(stream, exchange);
  });
  subscribeTo("http2.client.stream.finish", ({ stream, headers }: Message) =>
    exchanges.get(stream)?.startResponse(Number(headers[":status"]), headers["content-encoding"]),
  );
}

function observeRequestStream(request: ClientRequest | ClientHttp2Stream, exchange: Exchange | undefined): void {
  if (!exchange) return;
  exchanges.set(request, exchange);
  observeMethod(request, "write", (chunk, encoding) => exchange.addRequestChunk(chunk, encoding));
  observeMethod(request, "end", (chunk, encoding) => {
    exchange.addRequestChunk(chunk, encoding);
    exchange.endRequest();
  });
  request.once(
    "close",
    ignoreErrors(() => exchange.endResponse()),
  );
}

/** A `data` listener would start the flow before the program is ready for it, so chunks are read as they are pushed. */
function observeResponseStream(response: Readable, exchange: Exchange | undefined): void {
  if (!exchange) return;
  observeMethod(response, "push", (chunk) =>
    chunk === null ? exchange.endResponse() : exchange.addResponseChunk(chunk as Uint8Array),
  );
}

/** Calls `listener` with the arguments before each call of the method `name` of `target`. */
function observeMethod(target: object, name: string, listener: (...args: unknown[]) => void): void {
  const notify = ignoreErrors(listener);
  const value = new Proxy(Reflect.get(target, name) as () => unknown, {
    apply(method, receiver, args) {
      notify(...args);
      return Reflect.apply(method, receiver, args);
    },
  });
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}
