// The model of a prefix, for this repository's other packages. It is not part of the published API.
export { describeChange, describeMiss, type Quote } from "./cache/describe.ts";
export { diagnoseMiss, type CacheMiss, type CacheUsage, type MissCause, type Observation } from "./cache/miss.ts";
export {
  canCalibrate,
  computeExtraCost,
  computeWriteCost,
  getTokenOffset,
  getTtlSeconds,
  layOutPrompt,
  scaleRules,
  type Prompt,
} from "./cache/prompt.ts";
export {
  countKeptTokens,
  countReusableTokens,
  countSharedTextTokens,
  findEntry,
  roundForwardMatch,
} from "./cache/reuse.ts";
export { ATTACHMENT_TOKENS, measureSegment, type TextTokenCounter } from "./cache/segment-size.ts";
export { findBreak } from "./conversations/find-break.ts";
export { ConversationStore } from "./conversations/store.ts";
export { ConversationTracker, type PrefixBreak, type TrackedRequest } from "./conversations/tracker.ts";
export {
  findChangedFields,
  findFirstDifference,
  isGrowth,
  isInvalidated,
  type Change,
  type Difference,
} from "./prefix/difference.ts";
export {
  clipExcerpt,
  createExcerpt,
  formatClippedExcerpt,
  type ClippedExcerpt,
  type Excerpt,
} from "./prefix/excerpt.ts";
export { detectFormat } from "./prefix/format.ts";
export { alignHistories, getInputsFrom, type HistoryChange } from "./prefix/history.ts";
export { asString, getField, getNested, isObject, tryParseJson, type JsonObject } from "./prefix/json.ts";
export { PROVIDERS, SECTIONS, type Prefix, type Section, type Segment } from "./prefix/model.ts";
export { resolveRules, type ResolvedRules, type RuleOverrides } from "./prefix/providers.ts";
export { readPrefix, resolveContinuation, type ReadOptions } from "./prefix/read.ts";
export { countCommonSuffix, countSharedSegments, isModelOutput, isSameSegment } from "./prefix/segments.ts";
export { createCapture } from "./watch/capture.ts";
export { parseEndpoint } from "./watch/endpoint.ts";
export { isSuccess, ResponseScanner, type ResponseMetadata, type ResponseSummary } from "./watch/response-scanner.ts";
