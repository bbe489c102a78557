import { existsSync } from "node:fs";
import type { PromptMeasurer } from "../measurer.ts";
import {
  getNested,
  isSuccess,
  parseEndpoint,
  readPrefix,
  ResponseScanner,
  type Prefix,
  type ReadOptions,
  type ResponseMetadata,
} from "../prefix.ts";
import { CaptureError } from "./capture-error.ts";
import { parseTime, type LogEntry } from "./log-entry.ts";
import { readLogEntries } from "./log-formats.ts";
import { readDocuments } from "./read-documents.ts";

const MAX_DEPTH = 500;

/** The endpoints of the APIs that `readPrefix` reads. */
const MODEL_ENDPOINT =
  /(?:v1\/messages|chat\/completions|v1\/responses|\/converse(?:-stream)?|:(?:stream)?GenerateContent)$/i;

/** A model request from a file, with what the file records of its response. */
export interface Capture extends Partial<ResponseMetadata> {
  /** `file:line`, or `file#index` for a request that does not start its own line. Commands accept it as an argument. */
  location: string;
  line: number;
  prefix: Prefix;
  /** When the request was sent, in milliseconds since the epoch. */
  time: number | undefined;
  hasFailed: boolean;
  /** An assumption that was needed to read the record. */
  note: string | undefined;
}

export interface CaptureOptions extends ReadOptions {
  /** Interns each request as it is read. */
  measurer: PromptMeasurer;
}

/**
 * Reads the model requests at `source`: a file, `file:12` for those that start on line 12, or `file#3` for the third.
 * Throws `CaptureError` if there are none.
 */
async function readCaptures(source: string, options: CaptureOptions): Promise<Capture[]> {
  const [, file = source, separator, digits] = (existsSync(source) ? null : /^(.+)([:#])(\d+)$/.exec(source)) ?? [];
  const selected = Number(digits);
  const captures: Capture[] = [];
  let index = 0;
  let previousLine = 0;
  for await (const { value, line } of readDocuments(file)) {
    if (separator === ":" && line > selected) break;
    if (separator === ":" && line < selected) continue;
    assertDepth(value, `${file}:${line}`);
    const entries = [...readLogEntries(value)].filter((entry) => {
      // A body that the log stores as a string was not part of the first check.
      if (entry.body !== value) assertDepth(entry.body, `${file}:${line}`);
      return isModelRequest(entry);
    });
    for (const entry of entries) {
      index++;
      if (separator === "#" && index !== selected) continue;
      const isAlone = separator === ":" || (entries.length === 1 && line !== previousLine);
      const location = isAlone ? `${file}:${line}` : `${file}#${index}`;
      captures.push(createCapture(entry, location, line, options));
    }
    previousLine = line;
  }
  if (captures.length > 0) return captures;
  if (separator === "#") throw new CaptureError(source, `the file holds ${index} requests, numbered from 1.`);
  throw new CaptureError(
    separator ? source : `${file}:1`,
    separator ? "no request starts here." : "the file holds no request.",
  );
}

/** Reads each of `sources`, of which there is at least one, in order. */
export async function readAllCaptures(sources: string[], options: CaptureOptions): Promise<[Capture, ...Capture[]]> {
  const lists: Capture[][] = [];
  for (const source of sources) lists.push(await readCaptures(source, options));
  return lists.flat() as [Capture, ...Capture[]];
}

/** Reads the only request at `source`. */
export async function readCapture(source: string, options: CaptureOptions): Promise<Capture> {
  const [first, second] = (await readCaptures(source, options)) as [Capture, Capture?];
  if (!second) return first;
  const example = first.location === second.location ? first.location.replace(/:\d+$/, "#1") : first.location;
  throw new CaptureError(second.location, `a second request starts here. Select one, as in ${example}.`);
}

/** False for the other traffic in a log, and for a failed request of which no body was recorded. */
function isModelRequest(entry: LogEntry): boolean {
  const { body, url = "", missing, isMixedTraffic } = entry;
  if (missing !== undefined) return true;
  if (body == null && hasFailed(entry)) return false;
  if (!isMixedTraffic) return true;
  if (!parseEndpoint(url).usesCache) return false;
  return MODEL_ENDPOINT.test(url.split("?", 1)[0] ?? "") || readPrefix(body) !== undefined;
}

function createCapture(entry: LogEntry, location: string, line: number, options: CaptureOptions): Capture {
  const { body, missing, response, note } = entry;
  if (missing !== undefined || (entry.url !== undefined && body == null)) {
    throw new CaptureError(location, `this record lacks part of the request: ${missing ?? "the body"}.`);
  }
  const prefix = readPrefix(body, {
    model: options.model,
    fallbackModel: entry.model ?? parseEndpoint(entry.url ?? "").model,
    provider: options.provider ?? (entry.isToolList && options.model === undefined ? "prefix" : undefined),
  });
  if (!prefix) throw new CaptureError(location, `this JSON is not a model request. ${suggestFix(body)}`);
  const holder = prefix.definitions.length > 0 ? undefined : prefix.unknownFields.find(({ value }) => hasTools(value));
  if (holder) {
    throw new CaptureError(
      location,
      `this record is in an unknown format, with tools under "${holder.path}". Save the request body.`,
    );
  }

  const scanner = new ResponseScanner();
  if (response != null) scanner.push(typeof response === "string" ? response : JSON.stringify(response));
  const time = parseTime(entry.time);
  return {
    location,
    line,
    prefix: options.measurer.intern(prefix),
    time,
    hasFailed: hasFailed(entry),
    note,
    ...scanner.getMetadata(),
  };
}

function hasFailed({ status }: LogEntry): boolean {
  return typeof status === "number" ? !isSuccess(status) : status === "failure";
}

function hasTools(value: unknown): boolean {
  return Array.isArray(getNested(value, "tools"));
}

/** Recursive comparison would overflow the stack on deeper values. */
function assertDepth(value: unknown, location: string): void {
  if (isDeeperThan(MAX_DEPTH, value)) {
    throw new CaptureError(location, `this JSON is nested more than ${MAX_DEPTH} levels deep.`);
  }
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return false;
  if (depth === 0) return true;
  return (Array.isArray(value) ? value : Object.values(value)).some((inner) => isDeeperThan(depth - 1, inner));
}

function suggestFix(value: unknown): string {
  if (getNested(value, "usage") ?? getNested(value, "usageMetadata")) return "It looks like a response.";
  if (typeof value === "string" && value.startsWith("{")) {
    return value.endsWith("}") ? "It seems to be a body that was stringified twice." : "The body looks truncated.";
  }
  return 'Expected a body with "messages" (each with a role), "input" or "contents", or a supported log format.';
}
