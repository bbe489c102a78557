import type { CacheUsage } from "../cache/miss.ts";
import { asString, getField, getNested, tryParseJson } from "../prefix/json.ts";

/** What a response body says about the cache. */
export interface ResponseMetadata {
  usage: CacheUsage;
  /** The id by which a later request can continue the response. */
  responseId: string | undefined;
  /** The provider's own miss reason, such as `tools_changed`. */
  providerReason: string | undefined;
}

export interface ResponseSummary extends ResponseMetadata {
  /** The HTTP status. Undefined if the request failed without one. */
  status: number | undefined;
}

/** The paths of the token counts in one API's usage object. */
interface UsageFormat {
  input: string;
  read: string;
  write?: string;
  /** Whether `input` excludes the tokens read and written. */
  isInputUncached?: true;
}

const USAGE_FORMATS: UsageFormat[] = [
  {
    input: "input_tokens",
    read: "cache_read_input_tokens",
    write: "cache_creation_input_tokens",
    isInputUncached: true,
  },
  { input: "inputTokens", read: "cacheReadInputTokens", write: "cacheWriteInputTokens", isInputUncached: true },
  {
    input: "input_tokens",
    read: "input_tokens_details.cached_tokens",
    write: "input_tokens_details.cache_write_tokens",
  },
  // A gateway's reply for a Claude model.
  { input: "prompt_tokens", read: "cache_read_input_tokens", write: "cache_creation_input_tokens" },
  {
    input: "prompt_tokens",
    read: "prompt_tokens_details.cached_tokens",
    write: "prompt_tokens_details.cache_write_tokens",
  },
  { input: "promptTokenCount", read: "cachedContentTokenCount" },
  { input: "total_input_tokens", read: "total_cached_tokens" },
  // The AI SDK's provider-independent usage.
  { input: "inputTokens.total", read: "inputTokens.cacheRead", write: "inputTokens.cacheWrite" },
  // `CacheUsage` itself, as a capture stores it.
  { input: "inputTokens", read: "cacheReadTokens", write: "cacheWriteTokens" },
];

const COUNT_PATHS = new Set(USAGE_FORMATS.flatMap(({ input, read, write }) => [input, read, write ?? read]));

const OBJECT_START = /"(usage|usageMetadata|cache_miss_reason|prompt_cache_diagnostics)"\s{0,64}:\s{0,64}\{/g;
/** Bedrock's InvokeModel stream wraps each of the model's events in base64. */
const BASE64_EVENT = /\{"bytes":"([\d+/=A-Za-z]*)("?)/g;
const RESPONSE_ID = /"id"\s{0,64}:\s{0,64}"([^"]{1,256})"/;
/** The longest object that is read, in characters, and so the most text that is retained between chunks. */
const MAX_OBJECT_LENGTH = 16_384;
/** Enough characters to hold a key that a chunk boundary has split. */
const OVERLAP_LENGTH = 256;

export function isSuccess(status: number | undefined): boolean {
  return status !== undefined && status >= 200 && status < 300;
}

/**
 * Extracts the usage and diagnostics objects from a response body, chunk by chunk. JSON, server-sent events and
 * Bedrock's binary frames all contain them as plain JSON. In generated text their quotes would be escaped.
 */
export class ResponseScanner {
  readonly #decoder = new TextDecoder();
  readonly #counts = new Map<string, number>();
  #responseId: string | undefined;
  #providerReason: string | undefined;
  #pendingText = "";

  push(chunk: Uint8Array | string): void {
    const text =
      this.#pendingText + (typeof chunk === "string" ? chunk : this.#decoder.decode(chunk, { stream: true }));
    // Rejoined to make a copy: a slice would retain the whole chunk for as long as the id is stored.
    this.#responseId ??= RESPONSE_ID.exec(text)?.[1]?.split("").join("");

    let resumeIndex = Math.min(Math.max(0, text.length - OVERLAP_LENGTH), this.#scanObjects(text));
    for (const { 1: base64 = "", 2: closingQuote, index } of text.matchAll(BASE64_EVENT)) {
      if (closingQuote && base64.length % 4 === 0 && !/=[^=]|={3}/.test(base64)) this.#scanObjects(atob(base64));
      else if (text.length - index < MAX_OBJECT_LENGTH) resumeIndex = Math.min(resumeIndex, index);
    }
    this.#pendingText = text.slice(resumeIndex);
  }

  getMetadata(): ResponseMetadata {
    return { usage: this.#getUsage(), responseId: this.#responseId, providerReason: this.#providerReason };
  }

  /** Records the complete objects in `text`. Returns the index of the first incomplete one, or Infinity. */
  #scanObjects(text: string): number {
    let incompleteIndex = Infinity;
    for (const match of text.matchAll(OBJECT_START)) {
      const start = match.index + match[0].length - 1;
      const end = findClosingBrace(text, start);
      if (end !== undefined) this.#recordObject(match[1] ?? "", tryParseJson(text.slice(start, end + 1)));
      else if (text.length - start < MAX_OBJECT_LENGTH) incompleteIndex = Math.min(incompleteIndex, match.index);
    }
    return incompleteIndex;
  }

  /** A stream reports usage in several events, of which the later ones correct or complete the earlier. */
  #recordObject(key: string, object: unknown): void {
    if (key.startsWith("usage")) {
      for (const path of COUNT_PATHS) {
        const count = getField(object, path);
        if (typeof count === "number") this.#counts.set(path, count);
      }
      return;
    }
    const reason = asString(getNested(object, key === "cache_miss_reason" ? "type" : "reason"));
    if (reason && /^\w{1,64}$/.test(reason)) this.#providerReason = reason;
  }

  #getUsage(): CacheUsage {
    const getCount = (path: string | undefined): number | undefined => (path ? this.#counts.get(path) : undefined);
    const formats = USAGE_FORMATS.filter(({ input }) => getCount(input) !== undefined);
    const format = formats.find(({ read, write }) => (getCount(read) ?? getCount(write)) !== undefined) ?? formats[0];
    const [input, read, write] = [format?.input, format?.read, format?.write].map(getCount);
    const cachedTokens = format?.isInputUncached ? (read ?? 0) + (write ?? 0) : 0;
    return {
      inputTokens: input === undefined ? undefined : input + cachedTokens,
      cacheReadTokens: read,
      cacheWriteTokens: write,
    };
  }
}

function findClosingBrace(text: string, start: number): number | undefined {
  let depth = 0;
  for (let index = start; index < Math.min(text.length, start + MAX_OBJECT_LENGTH); index++) {
    if (text[index] === "{") depth++;
    else if (text[index] === "}" && --depth === 0) return index;
  }
  return undefined;
}
