import { parseEndpoint } from "./endpoint.ts";
import { relayResponse } from "./relay-response.ts";
import { ResponseScanner, type ResponseSummary } from "./response-scanner.ts";

const OPENING_BRACE = 0x7b;

/** A request whose body may be a JSON object. Its `url` can hold an API key. */
export interface InterceptedRequest {
  url: string;
  body: string | Promise<string>;
}

export interface ExchangeListener {
  /** Called once, when the response has ended or been cancelled, or the request has failed. */
  onEnd(response: ResponseSummary): void;
}

export type ErrorHandler = (error: unknown) => unknown;

/**
 * Wraps `send` without changing what it sends or returns. `onRequest` is called synchronously, before the request is
 * sent. An exception from a callback goes to `onError`, and never to the caller.
 */
export function interceptFetch(
  send: typeof fetch,
  onRequest: (request: InterceptedRequest) => ExchangeListener | undefined,
  onError?: ErrorHandler,
): typeof fetch {
  return async (...args) => {
    const [input, init] = args;
    const request = input instanceof Request ? input : undefined;
    const exchange = runGuarded(onError, () => {
      const url = request?.url ?? String(input);
      const { usesCache, isStreaming } = parseEndpoint(url);
      const body = usesCache ? peekBody(init?.body, request) : undefined;
      const listener = body === undefined ? undefined : onRequest({ url, body });
      return listener && { listener, isStreaming };
    });
    if (!exchange) return send(...args);

    const scanner = new ResponseScanner();
    const end = (status: number | undefined): void =>
      runGuarded(onError, () => exchange.listener.onEnd({ status, ...scanner.getMetadata() }));
    let response: Response;
    try {
      response = await send(...args);
    } catch (error) {
      end(undefined);
      throw error;
    }
    const relay = (): Response => {
      const { status, headers } = response;
      const readsAhead = !exchange.isStreaming && Boolean(headers.get("content-type")?.includes("application/json"));
      return relayResponse(
        response,
        { onChunk: (bytes) => runGuarded(onError, () => scanner.push(bytes)), onEnd: () => end(status) },
        { readsAhead, signal: init?.signal ?? request?.signal },
      );
    };
    return runGuarded(onError, relay) ?? response;
  };
}

/** The text of a body that may be a JSON object, read without consuming it. */
function peekBody(body: unknown, request?: Request): InterceptedRequest["body"] | undefined {
  if (typeof body === "string") return /^\s*\{/.test(body) ? body : undefined;
  if (body instanceof ArrayBuffer) return peekBody(new Uint8Array(body));
  if (body instanceof Uint8Array) return body[0] === OPENING_BRACE ? new TextDecoder().decode(body) : undefined;
  if (body != null || !request?.body || !request.headers.get("content-type")?.includes("json")) return undefined;
  return request
    .clone()
    .text()
    .catch(() => "");
}

/** Runs `callback`, and passes an exception or a rejection to `onError`. */
export function runGuarded<Result>(onError: ErrorHandler | undefined, callback: () => Result): Result | undefined {
  const handleError = (error: unknown): undefined => void (onError && runGuarded(undefined, () => onError(error)));
  try {
    const result = callback();
    if (result instanceof Promise) result.catch(handleError);
    return result;
  } catch (error) {
    return handleError(error);
  }
}
