import { addBlocks, addMessage } from "./content.ts";
import { detectFormat, detectProvider } from "./format.ts";
import { asString, getField, getNested, isObject, type JsonObject } from "./json.ts";
import type { Prefix, Provider, RequestFormat, Segment } from "./model.ts";
import { getModelFamily, readContentSettings, readSettings } from "./settings.ts";
import { getRenderedTools, readTools } from "./tools.ts";

/** The dotted paths of a prompt's sections in one API's body. */
interface SectionPaths {
  tools: string[];
  system: string[];
  messages: string;
}

const SECTION_PATHS: Record<RequestFormat, SectionPaths> = {
  anthropic: { tools: ["tools"], system: ["system"], messages: "messages" },
  "openai-chat": { tools: ["tools", "functions"], system: [], messages: "messages" },
  // Gemini's Interactions API has this format too, with `system_instruction`.
  "openai-responses": { tools: ["tools"], system: ["instructions", "system_instruction"], messages: "input" },
  // The `config` paths are those of the SDK's parameters, for a capture taken before the SDK serializes them.
  gemini: {
    tools: ["tools", "config.tools"],
    system: ["systemInstruction", "system_instruction", "config.systemInstruction"],
    messages: "contents",
  },
  bedrock: { tools: ["toolConfig.tools"], system: ["system"], messages: "messages" },
};

export interface ReadOptions {
  /** Overrides the body's model. */
  model?: string;
  /** Applies if the body has no model. Gemini and Bedrock have theirs in the URL. */
  fallbackModel?: string;
  /** Overrides the detected provider. */
  provider?: Provider;
}

/** Reads a request body as a prefix. Undefined if `body` is not a model request. */
export function readPrefix(body: unknown, options: ReadOptions = {}): Prefix | undefined {
  if (!isObject(body)) return undefined;
  const format = detectFormat(body);
  if (!format) return undefined;

  const paths = SECTION_PATHS[format];
  const model = options.model ?? asString(body.model) ?? asString(body.modelId) ?? options.fallbackModel;
  const provider = options.provider ?? detectProvider(body, format, model);
  const tools = paths.tools.flatMap((path) => readTools([getField(body, path) ?? []].flat(), path));
  const continuation = readContinuation(body);
  const { system, messages } = readContent(body, paths, continuation !== undefined);
  const { settings, unknownFields } = readSettings(body, provider, model);
  const renderedTools = getRenderedTools(tools, getModelFamily(provider));
  return {
    format,
    provider,
    model,
    tools: renderedTools,
    deferredToolCount: tools.length - renderedTools.length,
    definitions: tools.map((tool) => tool.value),
    system,
    messages,
    settings: [...settings, ...readContentSettings(messages, provider)],
    unknownFields,
    caching: readCaching(body),
    continuation,
  };
}

/** Adds what the server stores from `previous` to a request that continues it. Returns any other request unchanged. */
export function resolveContinuation(previous: Prefix, next: Prefix): Prefix {
  if (!next.continuation) return next;
  const messages = [...previous.messages, ...next.messages];
  const inherited = readContentSettings(previous.messages, next.provider).filter(
    ({ path }) => !next.settings.some((setting) => setting.path === path),
  );
  const resolved = { ...next, messages, settings: [...next.settings, ...inherited] };
  if (next.continuation.keepsTools) {
    const { tools, definitions, deferredToolCount, system } = previous;
    return { ...resolved, tools, definitions, deferredToolCount, system };
  }
  // Developer messages are stored with the other input items. `instructions` is not.
  return { ...resolved, system: [...next.system, ...previous.system.filter(({ path }) => path.startsWith("input"))] };
}

function readContent(
  body: JsonObject,
  paths: SectionPaths,
  isContinuation: boolean,
): Pick<Prefix, "system" | "messages"> {
  const system: Segment[] = [];
  const messages: Segment[] = [];
  for (const path of paths.system) {
    const content = getField(body, path);
    if (getNested(content, "parts")) addMessage(system, "system", content, path);
    else addBlocks(system, "system", "system", content, path);
  }

  const history = body[paths.messages];
  if (Array.isArray(history)) {
    history.forEach((message, index) => {
      const path = `${paths.messages}[${index}]`;
      const isLeading = messages.length === 0 && !isContinuation;
      if (isLeading && hasSystemRole(message)) addMessage(system, "system", message, path);
      else addMessage(messages, "messages", message, path);
    });
  } else if (history != null) {
    addMessage(messages, "messages", history, paths.messages);
  }
  return { system, messages };
}

function hasSystemRole(message: unknown): boolean {
  const role = getNested(message, "role");
  return role === "system" || role === "developer";
}

function readCaching(body: JsonObject): Prefix["caching"] {
  if (body.cache_control) return { automatic: true, ttl: asString(getNested(body, "cache_control", "ttl")) };
  const options = body.prompt_cache_options;
  return {
    automatic: getNested(options, "mode") === "explicit" ? false : undefined,
    ttl: asString(getNested(options, "ttl")) ?? (body.prompt_cache_retention === "24h" ? "24h" : undefined),
  };
}

function readContinuation(body: JsonObject): Prefix["continuation"] {
  const messageId = asString(getNested(body, "thread", "previous_message_id"));
  if (messageId) return { id: messageId, keepsTools: true };
  const id =
    asString(body.previous_response_id) ??
    asString(body.previous_interaction_id) ??
    asString(body.conversation) ??
    asString(getNested(body, "conversation", "id"));
  return id ? { id, keepsTools: false } : undefined;
}
