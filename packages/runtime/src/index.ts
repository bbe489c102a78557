export type { CacheMiss, CacheUsage, MissCause } from "./cache/miss.ts";
export { assertStablePrefix, type AssertOptions } from "./assert-stable-prefix.ts";
export { canonicalize } from "./canonicalize.ts";
export type { ToolCollection } from "./collection.ts";
export { fingerprint } from "./fingerprint.ts";
export { orderTools, type ListOrderOptions, type OrderMismatch, type OrderOptions } from "./order-tools.ts";
export type { Change, ChangeKind } from "./prefix/difference.ts";
export type { HistoryChange } from "./prefix/history.ts";
export type { RequestFormat } from "./prefix/model.ts";
export {
  createToolSession,
  ToolPrefixViolation,
  type CachePoint,
  type ListSession,
  type RecordSession,
  type SessionOptions,
  type SessionProvider,
} from "./session.ts";
export { watchFetch, type CacheReport, type WatchOptions } from "./watch/watch-fetch.ts";
