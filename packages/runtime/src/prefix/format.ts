import { asString, getNested, isObject, type JsonObject } from "./json.ts";
import type { Provider, RequestFormat } from "./model.ts";

/** The API format of `body`, or undefined if it is not a model request. */
export function detectFormat(body: JsonObject): RequestFormat | undefined {
  if (Array.isArray(body.contents) || isObject(body.contents)) return "gemini";
  if (typeof body.contents === "string" && "model" in body) return "gemini";
  if (Array.isArray(body.messages)) return body.messages.every(hasRole) ? detectChat(body, body.messages) : undefined;
  const hasInput = typeof body.input === "string" || (Array.isArray(body.input) && body.input.every(isObject));
  if (hasInput) return "model" in body || "tools" in body || "prompt" in body ? "openai-responses" : undefined;
  return "model" in body && "instructions" in body && !("object" in body) ? "openai-responses" : undefined;
}

function hasRole(message: unknown): message is JsonObject {
  return isObject(message) && typeof message.role === "string";
}

/** Three APIs name their history `messages`. Fields that only one of them has are tested first. */
function detectChat(body: JsonObject, messages: JsonObject[]): RequestFormat {
  const tools: unknown[] = Array.isArray(body.tools) ? body.tools : [];
  const first = messages[0];
  const firstBlock: unknown = Array.isArray(first?.content) ? first.content[0] : undefined;

  if ("toolConfig" in body || "inferenceConfig" in body || (isObject(firstBlock) && !("type" in firstBlock))) {
    return "bedrock";
  }
  if ("system" in body || "anthropic_version" in body || tools.some((tool) => getNested(tool, "input_schema"))) {
    return "anthropic";
  }
  if (tools.some((tool) => getNested(tool, "function")) || first?.role === "system" || first?.role === "developer") {
    return "openai-chat";
  }
  return "cache_control" in body || asString(body.model)?.includes("claude") ? "anthropic" : "openai-chat";
}

/** Gateways serve a vendor's models in other vendors' formats, so `model` takes precedence over `format`. */
export function detectProvider(body: JsonObject, format: RequestFormat, model = ""): Provider {
  if (format === "bedrock" || asString(body.anthropic_version)?.startsWith("bedrock")) return "bedrock";
  if (/claude/i.test(model)) return "anthropic";
  if (/gemini/i.test(model)) return "gemini";
  if (/\bgpt-/i.test(model)) return "openai";
  return format === "openai-chat" || format === "openai-responses" ? "openai" : format;
}
