import type { CacheMiss, CacheUsage } from "../cache/miss.ts";
import type { TrackedRequest, TrackingResult } from "../conversations/tracker.ts";
import type { Change } from "../prefix/difference.ts";
import type { RequestFormat } from "../prefix/model.ts";
import { createCapture } from "./capture.ts";
import { runGuarded } from "./intercept-fetch.ts";
import type { ResponseSummary } from "./response-scanner.ts";
import { trackFetch } from "./track-fetch.ts";

const BLOCK_PATH = /^(?:config\.)?\w+(?:\[\d+\])?(?:\.\w+(?:\[\d+\])?)?/;

export interface CacheReport extends CacheUsage {
  format: RequestFormat;
  model: string | undefined;
  /** The name from the `conversation` option, or else a serial number. */
  conversation: string;
  /** 1 for the first request seen of a conversation. */
  turn: number;
  /** The `fingerprint` of the tools sent. Undefined if the server stores them from a request that was not seen. */
  fingerprint: string | undefined;
  /** The first difference from the conversation's last request. Undefined if there is none, or it only grew. */
  change: Change | undefined;
  /** Why the request missed the cache. Undefined for a hit, a first write or a failed request. */
  miss: CacheMiss | undefined;
  /** For a first turn: where its tools, system prompt or settings first differ from the most similar `conversation`. */
  divergence: (Change & { conversation: string }) | undefined;
  /** The fields that differ from the conversation's last request, and whose effect on the cache is not known. */
  unknownFields: string[];
  /** The HTTP status. Undefined if the request failed without one. */
  status: number | undefined;
}

export interface WatchOptions {
  /** Called for each model request when its response has ended. */
  onReport?: (report: CacheReport) => unknown;
  /** Receives the allow-listed fields of each body as one line of JSON, for `prompt-cache map`, `diff` and `replay`. */
  onCapture?: (body: string, report: CacheReport) => unknown;
  /** Receives any exception from the watcher or a callback. It never reaches the request. */
  onError?: (error: unknown) => unknown;
  /** The `fetch` to wrap. The default is the global one. */
  fetch?: typeof fetch;
  /** Returns the name of a request's conversation. By default conversations are matched by their messages. */
  conversation?: (body: Readonly<Record<string, unknown>>) => string | undefined;
  /** How many conversations to retain. The default is 100. */
  maxConversations?: number;
  /** How many characters of request bodies to retain in total. The default is 16 million. */
  maxCharacters?: number;
}

/** Returns a `fetch` that reports each model request's use of the prompt cache, and changes no request or response. */
export function watchFetch(options: WatchOptions): typeof fetch {
  return trackFetch(options, (request, result, response) => {
    const report = createReport(request, result, response);
    runGuarded(options.onError, () => options.onReport?.(report));
    return options.onCapture?.(createCapture(request.body), report);
  });
}

export function createReport(
  request: TrackedRequest<undefined>,
  { miss, divergence }: TrackingResult,
  { status, usage }: ResponseSummary,
): CacheReport {
  return {
    format: request.prefix.format,
    model: request.prefix.model,
    conversation: request.conversation,
    turn: request.turn,
    fingerprint: request.fingerprint,
    change: request.change && truncatePath(request.change),
    miss,
    divergence: divergence && { ...truncatePath(divergence.change), conversation: divergence.conversation },
    unknownFields: request.unknownFields,
    status,
    ...usage,
  };
}

/** Inside a block, a path can contain the keys of a call's arguments or result, which are user data. */
function truncatePath(change: Change): Change {
  if (change.section === "tools" || change.section === "settings") return change;
  return { ...change, path: BLOCK_PATH.exec(change.path)?.[0] ?? change.section };
}
