import { asString, getNested, isObject, omitKeys, type JsonObject } from "./json.ts";
import type { Breakpoint } from "./model.ts";

const MARKER_KEYS = ["cache_control", "prompt_cache_breakpoint"];

/** Bedrock's marker is an element of its own, and applies to the one before it. */
export function isCachePoint(element: unknown): boolean {
  return isObject(element) && "cachePoint" in element;
}

export function getBreakpoint(element: unknown): Breakpoint | undefined {
  if (!isObject(element)) return undefined;
  const marker = element.cache_control ?? element.prompt_cache_breakpoint ?? element.cachePoint;
  return marker ? { ttl: asString(getNested(marker, "ttl")) } : undefined;
}

/** Markers select where entries end, and are not part of the cache key. */
export function removeMarker(element: JsonObject): JsonObject {
  return omitKeys(element, MARKER_KEYS);
}

/** Where markers are nested in a request, in the providers' formats and in the AI SDK's. */
const MARKER_PARENT_KEYS = [
  "system",
  "instructions",
  "messages",
  "prompt",
  "content",
  "providerOptions",
  "anthropic",
  "bedrock",
];

/** Whether `value`, which is a request, tool, message or list of them, has a marker with a TTL of one hour. */
export function hasLongTtlMarker(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasLongTtlMarker);
  if (!isObject(value)) return false;
  const ttl = getBreakpoint(value)?.ttl ?? getNested(value.cacheControl, "ttl");
  return ttl === "1h" || MARKER_PARENT_KEYS.some((key) => hasLongTtlMarker(value[key]));
}
