import { describeChange } from "./cache/describe.ts";
import { findBreak } from "./conversations/find-break.ts";
import { ConversationTracker } from "./conversations/tracker.ts";
import type { Change } from "./prefix/difference.ts";
import { formatExcerpt } from "./prefix/excerpt.ts";
import { interceptFetch } from "./watch/intercept-fetch.ts";
import { ResponseScanner, type ResponseSummary } from "./watch/response-scanner.ts";
import { createReport, type WatchOptions } from "./watch/watch-fetch.ts";

/** How many breaks an error message shows. */
const MAX_SHOWN_BREAKS = 3;

export interface AssertOptions extends Pick<WatchOptions, "fetch" | "conversation" | "onReport"> {
  /** Returns true for a change that is intended, such as a compaction of the history. */
  allow?: (change: Change & { history: "dropped" | "rewritten" | "compacted" | undefined }) => boolean;
}

/**
 * Calls `run` with a `fetch` to give to the SDK, and resolves to its result. Rejects if a request broke the prompt
 * cache, if no model request was sent, or with the first exception from `run` or from a callback in `options`.
 */
export async function assertStablePrefix<Result>(
  run: (fetch: typeof globalThis.fetch) => Result,
  options: AssertOptions = {},
): Promise<Awaited<Result>> {
  const tracker = new ConversationTracker({
    conversation: options.conversation,
    maxConversations: Infinity,
    maxCharacters: Infinity,
  });
  const breaks: string[] = [];
  const errors: unknown[] = [];
  const inspections: Promise<unknown>[] = [];
  const endCallbacks: ((response: ResponseSummary) => void)[] = [];
  let requestCount = 0;

  const inspect = async (url: string, body: string | Promise<string>, end: Promise<ResponseSummary>): Promise<void> => {
    const request = tracker.track({ url, body: await body });
    if (!request) return;
    const requestNumber = ++requestCount;
    const response = await end;
    const result = request.complete(response);
    const found = findBreak(result);
    if (found && !options.allow?.({ ...found.change, history: found.history })) {
      const heading = `Request ${requestNumber}: ${describeChange(found.change, found.history)}`;
      breaks.push([heading, ...formatExcerpt(found.excerpt)].join("\n  "));
    }
    await options.onReport?.(createReport(request, result, response));
  };
  const watchedFetch = interceptFetch(
    options.fetch ?? fetch,
    ({ url, body }) => {
      let onEnd!: (response: ResponseSummary) => void;
      const end = new Promise<ResponseSummary>((resolve) => endCallbacks.push((onEnd = resolve)));
      inspections.push(inspect(url, body, end).catch((error: unknown) => errors.push(error)));
      return { onEnd };
    },
    (error) => errors.push(error),
  );

  const result = await run(watchedFetch);
  // A stream that `run` did not read would never end. Its request is checked all the same.
  for (const onEnd of endCallbacks) onEnd({ status: undefined, ...new ResponseScanner().getMetadata() });
  await Promise.all(inspections);

  if (errors.length > 0) throw errors[0];
  if (requestCount === 0) {
    throw new Error(
      "assertStablePrefix observed no model request. Pass its `fetch` to the SDK, and await the requests.",
    );
  }
  if (breaks.length === 0) return result;
  const heading = `${breaks.length} of ${requestCount} requests broke the prompt cache.`;
  throw new Error([heading, ...breaks.slice(0, MAX_SHOWN_BREAKS)].join("\n\n"));
}
