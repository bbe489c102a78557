import { diagnoseMiss, type CacheMiss, type Observation } from "../cache/miss.ts";
import { canCalibrate, computeExtraCost, layOutPrompt, scaleRules, type Prompt } from "../cache/prompt.ts";
import { countReusableTokens } from "../cache/reuse.ts";
import { countTokensByLength, type TextTokenCounter } from "../cache/segment-size.ts";
import { hashJson } from "../hash.ts";
import { findChangedFields, isGrowth, type Change, type Difference } from "../prefix/difference.ts";
import { createExcerpt, type Excerpt } from "../prefix/excerpt.ts";
import type { HistoryChange } from "../prefix/history.ts";
import { findMismatch, isObject, tryParseJson, type JsonObject } from "../prefix/json.ts";
import type { Prefix } from "../prefix/model.ts";
import { resolveRules } from "../prefix/providers.ts";
import { readPrefix } from "../prefix/read.ts";
import { parseEndpoint } from "../watch/endpoint.ts";
import { isSuccess, type ResponseSummary } from "../watch/response-scanner.ts";
import { ConversationStore, type AddedTurn, type StoreLimits, type Turn } from "./store.ts";

export interface TrackerOptions extends Partial<StoreLimits> {
  /** By default tokens are estimated from the number of characters. */
  countTokens?: TextTokenCounter;
  /** Returns the name of a request's conversation, or undefined to match it by content. */
  conversation?: (body: Readonly<JsonObject>) => string | undefined;
}

export interface RequestInput<Context> {
  url?: string;
  body: string;
  /** When the request was sent, in milliseconds since the epoch. The default is now. */
  time?: number;
  /** Returned as `previous.context` for the conversation's next request. */
  context?: Context;
}

export interface TrackedRequest<Context> {
  body: JsonObject;
  prefix: Prefix;
  conversation: string;
  turn: number;
  /** Undefined if the server stores the tools from a request that was not tracked. */
  fingerprint: string | undefined;
  /** The first difference from `previous`. Undefined if there is none, or if messages were only appended. */
  change: Change | undefined;
  /** The paths of the fields that differ from `previous`, and whose effect on the cache is not known. */
  unknownFields: string[];
  previous: { prefix: Prefix; context: Context | undefined } | undefined;
  /** Call once, when the response has ended or the request has failed. */
  complete(response: Partial<ResponseSummary>): TrackingResult;
}

/** A change of a prompt other than growth, with its price. */
export interface PrefixBreak {
  change: Change;
  history: HistoryChange | undefined;
  excerpt: Excerpt;
  /** 0 if the earlier request cached nothing at or after the change. */
  lostTokens: number;
  /** The cost of writing the lost tokens again, less that of reading them, in uncached input tokens. */
  extraCost: number;
  /** Whether the earlier request has breakpoints, all of which precede the change. */
  isAfterLastBreakpoint: boolean;
}

export interface TrackingResult {
  prefixBreak: PrefixBreak | undefined;
  /** For a first turn: where its prefix first differs from that of the most similar other `conversation`. */
  divergence: (PrefixBreak & { conversation: string }) | undefined;
  /** Undefined for a failed request. */
  miss: CacheMiss | undefined;
}

interface TurnData<Context> {
  time: number;
  context: Context | undefined;
  fingerprint?: string;
  response?: Partial<ResponseSummary>;
}

/** Follows the conversations in a sequence of requests, and diagnoses each request's use of the cache. */
export class ConversationTracker<Context = undefined> {
  readonly #store: ConversationStore<TurnData<Context>>;
  readonly #options: TrackerOptions;
  #lastTools: { definitions: unknown[]; fingerprint: string } | undefined;

  constructor(options: TrackerOptions = {}) {
    const { maxConversations = 100, maxCharacters = 16_000_000 } = options;
    if (!(maxConversations >= 0 && maxCharacters >= 0)) {
      throw new RangeError("maxConversations and maxCharacters must be 0 or more.");
    }
    this.#store = new ConversationStore({ maxConversations, maxCharacters });
    this.#options = options;
  }

  /** Call in the order in which requests are sent. Returns undefined if `input` is not a model request. */
  track({
    url = "",
    body: text,
    time = Date.now(),
    context,
  }: RequestInput<Context>): TrackedRequest<Context> | undefined {
    const { usesCache, model } = parseEndpoint(url);
    const body = usesCache ? tryParseJson(text) : undefined;
    const sent = readPrefix(body, { fallbackModel: model });
    if (!sent || !isObject(body)) return undefined;

    const added = this.#store.add(sent, text.length, { time, context }, this.#options.conversation?.(body));
    const { turn, previous, difference } = added;
    turn.data.fingerprint = sent.continuation?.keepsTools ? previous?.data.fingerprint : this.#hashTools(turn.prefix);
    if (previous) copySizes(previous.prefix, turn.prefix, difference);
    return {
      body,
      prefix: turn.prefix,
      conversation: turn.conversation,
      turn: turn.number,
      fingerprint: turn.data.fingerprint,
      change: difference && !isGrowth(difference.change) ? difference.change : undefined,
      unknownFields: findChangedFields((previous ?? turn).prefix.unknownFields, sent.unknownFields).map(
        ({ path }) => path,
      ),
      previous: previous && { prefix: previous.prefix, context: previous.data.context },
      complete: (response) => {
        turn.responseId = response.responseId;
        turn.hasFailed = !isSuccess(response.status);
        turn.data.response = response;
        return this.#diagnose(added);
      },
    };
  }

  /** Comparing with the last definitions is several times faster than hashing them again. */
  #hashTools({ definitions }: Prefix): string {
    if (!this.#lastTools || findMismatch(this.#lastTools.definitions, definitions, "everywhere")) {
      this.#lastTools = { definitions, fingerprint: hashJson(definitions) };
    }
    return this.#lastTools.fingerprint;
  }

  #diagnose({ turn, previous, duplicate, difference, divergence }: AddedTurn<TurnData<Context>>): TrackingResult {
    const countTokens = this.#options.countTokens ?? countTokensByLength;
    const uncalibrated = layOutPrompt(turn.prefix, resolveRules(turn.prefix), countTokens);
    const inputTokens = turn.data.response?.usage?.inputTokens;
    const factor = canCalibrate(uncalibrated, inputTokens) ? inputTokens / uncalibrated.totalTokens : 1;
    const observe = ({ prefix, data }: Turn<TurnData<Context>>): Observation => ({
      prompt: layOutPrompt(prefix, scaleRules(resolveRules(prefix), factor), countTokens),
      usage: data.response?.usage,
      providerReason: data.response?.providerReason,
      time: data.time,
    });

    const current = observe(turn);
    const before = previous && observe(previous);
    // A failed request neither reads nor writes the cache.
    const baseline = previous?.hasFailed ? undefined : (before ?? (duplicate?.data.response && observe(duplicate)));
    const miss = turn.hasFailed ? undefined : diagnoseMiss(baseline, current, difference);
    const isBreak = before && difference && !isGrowth(difference.change);
    const reportedLoss = miss?.cause.endsWith("-changed") ? miss.lostTokens : undefined;
    return {
      miss,
      prefixBreak: isBreak ? priceBreak(before.prompt, current.prompt, difference, reportedLoss) : undefined,
      divergence: divergence && {
        ...priceBreak(observe(divergence.other).prompt, current.prompt, divergence.difference),
        conversation: divergence.other.conversation,
      },
    };
  }
}

/** Copies the memoized sizes of the shared segments, so that each turn measures only what it adds. */
function copySizes(before: Prefix, after: Prefix, difference: Difference | undefined): void {
  const [source, target] = [before, after].map(({ tools, system, messages }) => tools.concat(system, messages));
  target?.slice(0, difference?.sharedCount).forEach((segment, index) => (segment.size ??= source?.[index]?.size));
}

function priceBreak(before: Prompt, after: Prompt, difference: Difference, reportedLoss?: number): PrefixBreak {
  const lostTokens = reportedLoss ?? before.cachedTokens - countReusableTokens(before, after, difference, Infinity);
  return {
    change: difference.change,
    history: difference.history,
    excerpt: createExcerpt(before.prefix, after.prefix, difference),
    lostTokens,
    extraCost: computeExtraCost(before, lostTokens),
    isAfterLastBreakpoint: difference.sharedCount >= (before.checkpoints.at(-1)?.segmentCount ?? Infinity),
  };
}
