import {
  ConversationTracker,
  type TrackedRequest,
  type TrackerOptions,
  type TrackingResult,
} from "../conversations/tracker.ts";
import { interceptFetch, runGuarded, type ErrorHandler } from "./intercept-fetch.ts";
import type { ResponseSummary } from "./response-scanner.ts";

export interface TrackFetchOptions extends TrackerOptions {
  fetch?: typeof fetch;
  onError?: ErrorHandler;
}

export type ExchangeHandler = (
  request: TrackedRequest<undefined>,
  result: TrackingResult,
  response: ResponseSummary,
) => unknown;

/** Returns a `fetch` that tracks model requests, and calls `onExchange` for each one when its response has ended. */
export function trackFetch(options: TrackFetchOptions, onExchange: ExchangeHandler): typeof fetch {
  const { onError } = options;
  const tracker = new ConversationTracker({
    ...options,
    conversation: (body) => runGuarded(onError, () => options.conversation?.(body)),
  });
  // The global is read now, so that the result can replace it.
  return interceptFetch(
    options.fetch ?? fetch,
    ({ url, body }) => {
      const time = Date.now();
      let tracking: Promise<TrackedRequest<undefined> | undefined> | undefined;
      const trackOnce = (): NonNullable<typeof tracking> =>
        (tracking ??= Promise.resolve(body).then((text) =>
          runGuarded(onError, () => tracker.track({ url, body: text, time })),
        ));
      // The body is parsed after the request is sent, while the caller waits for the response.
      const timer = setTimeout(trackOnce);
      return {
        onEnd(response) {
          clearTimeout(timer);
          void runGuarded(onError, async () => {
            const request = await trackOnce();
            if (request) await onExchange(request, request.complete(response), response);
          });
        },
      };
    },
    onError,
  );
}
