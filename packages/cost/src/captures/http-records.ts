// Formats that store the request body as it was sent.
import { getField, isObject, type JsonObject } from "../prefix.ts";
import { decodeBody, findField, findString, parseEmbeddedJson, type LogEntry } from "./log-entry.ts";

/** An entry of a HAR file or a cassette, which has a `request` with a URL and a `response`. */
export function readHttpExchange(record: JsonObject): LogEntry | undefined {
  const url = findString(record, "request.url", "request.uri");
  if (url === undefined) return undefined;
  const response = findField(record, "response.parsed_body", "response.body", "response.content");
  const isBase64 = getField(record, "response.bodyEncoding") === "base64";
  return {
    url,
    body: readBody(findField(record, "request.postData", "request.parsed_body", "request.body")),
    isMixedTraffic: true,
    time: findField(record, "startedDateTime", "recorded_at") ?? findDateHeader(getField(record, "response.headers")),
    status: findField(record, "response.status.code", "response.status_code", "response.status"),
    response: decodeBody(isBase64 ? { text: response, encoding: "base64" } : response),
    ...getMethodOverride(getField(record, "request.method")),
  };
}

/** A nock recording, or any flat record with a URL and a `body`, such as a line of an OpenAI batch. */
export function readFlatExchange(record: JsonObject): LogEntry | undefined {
  const url = findString(record, "url", "path");
  if (url === undefined || !("body" in record || "method" in record)) return undefined;
  return {
    url,
    body: readBody(record.body),
    isMixedTraffic: true,
    time: findField(record, "timestamp", "time") ?? findDateHeader(record.rawHeaders),
    status: findField(record, "status", "response.status", "response.status_code"),
    response: decodeBody(findField(record, "response.body", "response")),
    ...getMethodOverride(record.method),
  };
}

export function readDevtoolsStep(record: JsonObject): LogEntry | undefined {
  if (!("raw_request" in record)) return undefined;
  return {
    body: parseEmbeddedJson(record.raw_request),
    missing: record.raw_request == null && !record.error ? '"raw_request"' : undefined,
    model: findString(record, "model_id"),
    time: record.started_at,
    status: record.error ? 500 : undefined,
    response: { usage: parseEmbeddedJson(record.usage) },
  };
}

export function readBedrockInvocation(record: JsonObject): LogEntry | undefined {
  if (!("modelId" in record) || !isObject(record.input)) return undefined;
  const body = parseEmbeddedJson(record.input.inputBodyJson);
  return {
    body,
    missing:
      body == null && !record.errorCode ? '"input.inputBodyJson" (Bedrock stores a large body in S3)' : undefined,
    isMixedTraffic: true,
    model: findString(record, "modelId"),
    time: record.timestamp,
    status: record.errorCode ? 500 : undefined,
    response: getField(record, "output.outputBodyJson"),
  };
}

/** The keys under which exports and batch files store a whole body. */
const BODY_KEYS = ["request_body", "proxy_server_request", "request", "params", "modelInput", "body"];

/** Helicone's exports, LiteLLM's spend logs, batch files, and the output of `record`. */
export function readWrappedBody(record: JsonObject): LogEntry | undefined {
  const key = BODY_KEYS.find((name) => name in record);
  if (key === undefined) return undefined;
  const body = parseEmbeddedJson(record[key]);
  const isEmpty = body == null || (isObject(body) && Object.keys(body).length === 0);
  const response = findField(record, "response_body", "response", "modelOutput");
  return {
    body,
    missing: isEmpty ? `"${key}"` : undefined,
    model: findString(record, "model", "request_model"),
    time: findField(record, "timestamp", "request_created_at", "startTime"),
    status: findField(record, "response_status", "status"),
    response: isObject(record.usage) ? { usage: record.usage } : response,
  };
}

function readBody(stored: unknown): unknown {
  return parseEmbeddedJson(decodeBody(stored));
}

/** Excludes a request that has no body by its method, such as a browser's preflight to a model's endpoint. */
function getMethodOverride(method: unknown): Partial<LogEntry> {
  return typeof method === "string" && /^(?:GET|HEAD|OPTIONS|DELETE)$/i.test(method)
    ? { url: undefined, body: undefined }
    : {};
}

/** `headers` is a record, or a flat list of names and values. */
function findDateHeader(headers: unknown): unknown {
  const flat: unknown[] = isObject(headers) ? Object.entries(headers).flat(2) : [headers].flat();
  const index = flat.findIndex((name) => typeof name === "string" && name.toLowerCase() === "date");
  return index === -1 ? undefined : flat[index + 1];
}
