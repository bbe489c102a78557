// Formats that store the parts of a request in separate fields, from which the body is reassembled.
import { asString, getField, getNested, isObject, type JsonObject } from "../prefix.ts";
import { findField, findString, parseEmbeddedJson, type LogEntry } from "./log-entry.ts";

/** LiteLLM's standard logging payload. */
export function readLiteLlmRecord(record: JsonObject): LogEntry | undefined {
  if (!("model_parameters" in record || "call_type" in record)) return undefined;
  if (/embed|moderat|speech|transcri|image|rerank/.test(asString(record.call_type) ?? "")) {
    return { body: undefined, isMixedTraffic: true };
  }
  const sent = parseEmbeddedJson(record.proxy_server_request);
  const hasSentBody = isObject(sent) && Object.keys(sent).length > 0;
  const parameters = parseEmbeddedJson(record.model_parameters);
  const messages = parseEmbeddedJson(record.messages);
  const historyKey = /responses/.test(asString(record.call_type) ?? "") ? "input" : "messages";
  const body = hasSentBody ? sent : { ...(parameters as object), model: record.model, [historyKey]: messages };
  const usage = findField(record, "response.usage", "metadata.usage_object");

  let missing = findMissingTools(body);
  if (!hasSentBody && !isObject(parameters)) missing = '"model_parameters", which has the tools';
  else if (!hasSentBody && (messages == null || isObject(messages))) missing = '"messages"';
  else if (/redacted-by-litellm|litellm_truncated|truncated by litellm/.test(JSON.stringify(body))) {
    missing = "text that LiteLLM redacted or truncated";
  }
  return { body, missing, time: record.startTime, status: record.status, response: { usage } };
}

/** A Langfuse observation. Only generations are model requests. */
export function readLangfuseObservation(record: JsonObject): LogEntry | undefined {
  const input = parseEmbeddedJson(record.input);
  const isObservation = ["traceId", "trace_id", "modelParameters", "model_parameters"].some((key) => key in record);
  // A Responses API body that is sent to a gateway can have a trace id too.
  const isOtherFormat = ["call_type", "tools", "instructions"].some((key) => key in record);
  if (!("input" in record) || isOtherFormat || !(isObservation || getNested(input, "messages"))) {
    return undefined;
  }
  if (typeof record.type === "string" && record.type.toUpperCase() !== "GENERATION") {
    return { body: undefined, isMixedTraffic: true };
  }
  const parameters = parseEmbeddedJson(record.modelParameters ?? record.model_parameters);
  const model = findString(record, "model", "providedModelName", "provided_model_name");
  const body = { ...(isObject(parameters) && parameters), model, ...(isObject(input) ? input : { messages: input }) };
  return {
    body,
    missing: typeof input === "object" && input !== null ? findMissingTools(body) : 'the messages in "input"',
    time: findField(record, "startTime", "start_time"),
    status: record.level === "ERROR" ? 500 : undefined,
    response: { usage: readLangfuseUsage(parseEmbeddedJson(findField(record, "usageDetails", "usage_details"))) },
  };
}

/** Langfuse's `input` excludes the cached tokens. */
function readLangfuseUsage(details: unknown): object {
  return {
    input_tokens: findField(details, "input"),
    cache_read_input_tokens: findField(details, "input_cached_tokens", "input_cache_read", "cache_read_input_tokens"),
    cache_creation_input_tokens: findField(details, "input_cache_creation", "cache_creation_input_tokens"),
  };
}

/** An OpenTelemetry span with the GenAI attributes, as a record or in OTLP's list form. */
export function readGenAiSpan(record: JsonObject): LogEntry | undefined {
  const attributes = readAttributes(record.attributes);
  if (!attributes) return undefined;
  const getAttribute = (name: string): unknown => parseEmbeddedJson(attributes[`gen_ai.${name}`]);
  const operation = asString(getAttribute("operation.name"));
  const isGeneration = operation ? ["chat", "generate_content"].includes(operation) : getAttribute("input.messages");
  if (!isGeneration) return { body: undefined, isMixedTraffic: true };

  const toBlocks = (parts: unknown): unknown =>
    [parts ?? []]
      .flat()
      .map((part) => (getNested(part, "type") === "text" ? { type: "text", text: getNested(part, "content") } : part));
  const [history, system] = [getAttribute("input.messages"), getAttribute("system_instructions")];
  const messages = [history ?? []]
    .flat()
    .map((message) => ({ role: getNested(message, "role"), content: toBlocks(getNested(message, "parts")) }));
  const model = asString(getAttribute("request.model"));
  const isClaude = /claude/i.test(model ?? "");
  const body = {
    model,
    tools: getAttribute("tool.definitions"),
    messages: system ? [{ role: "system", content: toBlocks(system) }, ...messages] : messages,
    cache_control: isClaude ? { type: "ephemeral" } : undefined,
  };
  const usage = {
    inputTokens: getAttribute("usage.input_tokens"),
    cacheReadTokens: getAttribute("usage.cache_read.input_tokens"),
    cacheWriteTokens: getAttribute("usage.cache_creation.input_tokens"),
  };
  return {
    body,
    missing: Array.isArray(history) ? findMissingTools(body) : '"gen_ai.input.messages"',
    time: record.startTimeUnixNano
      ? Number(record.startTimeUnixNano) / 1e6
      : findField(record, "startTime", "start_time"),
    response: { usage },
    note: isClaude ? "Spans record no cache markers, so a breakpoint at the end of each prompt is assumed." : undefined,
  };
}

function readAttributes(attributes: unknown): JsonObject | undefined {
  if (!Array.isArray(attributes)) return isObject(attributes) ? attributes : undefined;
  return Object.fromEntries(
    attributes.map((attribute) => [
      getNested(attribute, "key"),
      findField(attribute, "value.stringValue", "value.intValue"),
    ]),
  );
}

/** The result of an MCP `tools/list` request, with or without its JSON-RPC envelope. */
export function readMcpToolList(record: JsonObject): LogEntry | undefined {
  const result = isObject(record.result) ? record.result : record;
  const { tools } = result;
  if (!Array.isArray(tools) || !tools.every((tool) => getField(tool, "inputSchema"))) return undefined;
  if (["model", "messages", "input", "contents"].some((key) => key in result)) return undefined;
  return {
    body: {
      tools: tools.map(({ name, description, inputSchema }: JsonObject) => ({
        name,
        description,
        input_schema: inputSchema,
      })),
      messages: [],
      cache_control: { type: "ephemeral" },
    },
    isToolList: true,
    missing: result.nextCursor ? 'the pages after "nextCursor"' : undefined,
    note: "An MCP tool list has no system prompt or messages. A change also loses those of every client.",
  };
}

/** A history with tool calls was sent with tools, so a record without them is incomplete. */
function findMissingTools(body: JsonObject): string | undefined {
  if (body.tools ?? body.functions) return undefined;
  const hasCall = /"tool_calls":\[\{|"type":"(?:tool_use|tool_call|function_call)"/.test(JSON.stringify(body));
  return hasCall ? "the tools that its messages call" : undefined;
}
