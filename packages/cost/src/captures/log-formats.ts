import { getField, isObject, type JsonObject } from "../prefix.ts";
import {
  readBedrockInvocation,
  readDevtoolsStep,
  readFlatExchange,
  readHttpExchange,
  readWrappedBody,
} from "./http-records.ts";
import type { LogEntry } from "./log-entry.ts";
import { readGenAiSpan, readLangfuseObservation, readLiteLlmRecord, readMcpToolList } from "./trace-records.ts";

/** The paths at which log files and export APIs keep their list of records. */
const RECORD_LIST_PATHS = [
  "log.entries",
  "interactions",
  "http_interactions",
  "steps",
  "requests",
  "data",
  "observations",
  "resourceSpans",
  "scopeSpans",
  "spans",
];

type RecordReader = (record: JsonObject) => LogEntry | undefined;

/** Records of these formats have top-level fields such as `messages` or `input`, and would pass for a body. */
const BODY_LIKE_READERS: RecordReader[] = [
  readLangfuseObservation,
  readLiteLlmRecord,
  readDevtoolsStep,
  readBedrockInvocation,
];
const OTHER_READERS: RecordReader[] = [
  readHttpExchange,
  readFlatExchange,
  readMcpToolList,
  readGenAiSpan,
  readWrappedBody,
];

/** The entries in one top-level value of a file. A value in no known format is taken as a request body. */
export function* readLogEntries(value: unknown): Generator<LogEntry> {
  if (Array.isArray(value)) {
    for (const record of value) yield* readLogEntries(record);
    return;
  }
  if (!isObject(value)) return yield { body: value };
  const isBodyLike = Array.isArray(value.messages) || ("model" in value && "input" in value) || "contents" in value;
  const records = isBodyLike ? undefined : RECORD_LIST_PATHS.map((path) => getField(value, path)).find(Array.isArray);
  if (records) return yield* readLogEntries(records);

  for (const readRecord of isBodyLike ? BODY_LIKE_READERS : [...BODY_LIKE_READERS, ...OTHER_READERS]) {
    const entry = readRecord(value);
    if (!entry) continue;
    const batch = getField(entry.body, "requests");
    return Array.isArray(batch) ? yield* readLogEntries(batch) : yield entry;
  }
  yield { body: value };
}
