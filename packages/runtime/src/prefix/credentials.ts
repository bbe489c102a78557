import { isObject, type JsonObject } from "./json.ts";

/** Keys whose values the application defines freely, so that a property named `headers` is no credential. */
const SCHEMA_KEYS = new Set(
  `parameters input_schema inputSchema parametersJsonSchema parameters_json_schema output_schema outputSchema response
   responseJsonSchema response_json_schema input_examples`.split(/\s+/),
);

/** The keys of a tool whose string values are kept. */
const TEXT_KEYS = new Set(
  `type name description server_label server_description mcp_server_name connector_id ttl mode require_approval
   allowed_callers allowed_tools tool_names allowed_domains blocked_domains vector_store_ids fileSearchStoreNames
   search_context_size syntax definition execution behavior model environment`.split(/\s+/),
);

const URL_KEYS = new Set(["url", "server_url", "endpoint"]);

/** Objects under such keys are dropped whole, since their own keys can be on the allow-list. */
const CREDENTIAL_CONTAINER = /auth|header|secret|credential|^env$/i;

/**
 * A copy of a tool or MCP server definition with its schemas, numbers and booleans, and only the allow-listed strings.
 * A URL is reduced to its origin, since the user, path and query can each hold a token.
 */
export function redactTool(value: unknown, key = "", isHosted = false): unknown {
  if (typeof value === "string") return TEXT_KEYS.has(key) ? value : URL_KEYS.has(key) ? getOrigin(value) : undefined;
  if (Array.isArray(value)) {
    return value.map((item) => redactTool(item, key, isHosted)).filter((item) => item !== undefined);
  }
  if (!isObject(value)) return value;

  const isFunction = !isHosted && isFunctionDefinition(value);
  const entries = Object.entries(value).flatMap(([innerKey, inner]) => {
    if (isFunction && SCHEMA_KEYS.has(innerKey)) return [[innerKey, inner]];
    if (key !== "configs" && CREDENTIAL_CONTAINER.test(innerKey)) return [];
    const redacted = redactTool(inner, innerKey, isHosted || SCHEMA_KEYS.has(innerKey));
    return redacted === undefined ? [] : [[innerKey, redacted]];
  });
  return Object.fromEntries(entries);
}

/** Hosted tools can have `parameters` too, which configure the tool and are not a schema. */
function isFunctionDefinition({ name, type }: JsonObject): boolean {
  return type === "tool_search" || (name !== undefined && (type == null || type === "function" || type === "custom"));
}

function getOrigin(url: string): string | undefined {
  try {
    const { protocol, host } = new URL(url);
    return host ? `${protocol}//${host}` : undefined;
  } catch {
    return undefined;
  }
}
