import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { asString, getField, isObject, tryParseJson } from "../prefix.ts";

/** One request in a log, normalized across formats. */
export interface LogEntry {
  /** The request body as parsed JSON. */
  body: unknown;
  /** What the record lacks of the request, if anything. */
  missing?: string;
  /** Whether the log can also hold requests that are not for a model, which are then skipped. */
  isMixedTraffic?: boolean;
  /** Whether the record is a list of tools that no provider has seen yet. */
  isToolList?: boolean;
  url?: string;
  /** For a body that has no model. */
  model?: string;
  /** An ISO or HTTP date, or seconds or milliseconds since the epoch. */
  time?: unknown;
  status?: unknown;
  /** The response body, or any value that contains a `usage` object. */
  response?: unknown;
  /** An assumption that was needed to read the record. */
  note?: string;
}

/** The first value that `record` has at one of the dotted `paths`. */
export function findField(record: unknown, ...paths: string[]): unknown {
  return paths.map((path) => getField(record, path)).find((value) => value != null && value !== "");
}

export function findString(record: unknown, ...paths: string[]): string | undefined {
  return paths.map((path) => asString(getField(record, path))).find(Boolean);
}

/** Parses a value that a log stores as JSON text, once or twice stringified. Any other value is returned unchanged. */
export function parseEmbeddedJson(value: unknown): unknown {
  const parsed = typeof value === "string" ? tryParseJson(value) : undefined;
  return parsed === undefined ? value : parseEmbeddedJson(parsed);
}

const MAX_DECOMPRESSED_BYTES = 100_000_000;

/** Unwraps an HTTP body as recorders store it: as text, parsed JSON or bytes, possibly encoded and compressed. */
export function decodeBody(stored: unknown): unknown {
  if (stored instanceof Uint8Array) return decompress(Buffer.from(stored));
  if (Array.isArray(stored) && stored.length > 0 && stored.every((chunk) => typeof chunk === "string")) {
    return decodeBytes(stored, "hex");
  }
  if (!isObject(stored) || "messages" in stored || "input" in stored || "usage" in stored) return stored;
  if (typeof stored.base64_string === "string") return decodeBytes([stored.base64_string], "base64");
  const text = stored.string ?? stored.text;
  if (typeof text === "string" && (stored.encoding === "base64" || stored.bodyEncoding === "base64")) {
    // Polly stores a JSON array of chunks.
    const chunks = [tryParseJson(text) ?? text].flat().map(String);
    return decodeBytes(chunks, "base64");
  }
  const isTagged = ["json", "text", "binary"].includes(stored.type as string);
  const inner = isTagged ? stored.content : text;
  return inner === undefined ? stored : decodeBody(inner);
}

function decodeBytes(chunks: string[], encoding: "hex" | "base64"): string {
  return decompress(Buffer.concat(chunks.map((chunk) => Buffer.from(chunk, encoding))));
}

/** Recorders keep a body's content encoding, but not always the header that names it. */
function decompress(bytes: Buffer): string {
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  try {
    return (isGzip ? gunzipSync : brotliDecompressSync)(bytes, { maxOutputLength: MAX_DECOMPRESSED_BYTES }).toString();
  } catch {
    return bytes.toString();
  }
}

/** Milliseconds since the epoch. A date without a zone is taken as UTC. */
export function parseTime(time: unknown): number | undefined {
  if (typeof time === "number") return time < 1e11 ? time * 1000 : time;
  if (typeof time !== "string") return undefined;
  const isZoneless = /^\d{4}-\d\d-\d\d[ T][\d.:]+$/.test(time);
  const milliseconds = Date.parse(isZoneless ? `${time}Z` : time);
  return Number.isNaN(milliseconds) ? undefined : milliseconds;
}
