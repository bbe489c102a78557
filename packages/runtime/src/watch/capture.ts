import { hashJson } from "../hash.ts";
import { redactTool } from "../prefix/credentials.ts";
import { CONTENT_FIELDS, NEUTRAL_FIELDS, TOOL_FIELDS } from "../prefix/fields.ts";
import { isObject, type JsonObject } from "../prefix/json.ts";
import { getContainerScope, SETTING_RULES_BY_PATH } from "../prefix/settings.ts";

/** The allow-listed fields of a request `body`, as one line of JSON. */
export function createCapture(body: JsonObject): string {
  return JSON.stringify(selectFields(body, ""));
}

function selectFields(container: JsonObject, scope: string): JsonObject {
  return Object.fromEntries(Object.entries(container).map(([key, value]) => [key, selectValue(scope + key, value)]));
}

/** Undefined for a field that is not captured. */
function selectValue(name: string, value: unknown): unknown {
  const scope = getContainerScope(name, value);
  if (scope !== undefined) return selectFields(value as JsonObject, scope);
  if (TOOL_FIELDS.has(name)) return redactTool(value);
  if (CONTENT_FIELDS.has(name)) return Array.isArray(value) ? value.map(redactMessage) : value;
  // A salt is a secret, and only its equality matters.
  if (name === "cache_salt") return hashJson(value);
  if (SETTING_RULES_BY_PATH.has(name)) return value;
  return NEUTRAL_FIELDS.has(name) && (typeof value === "number" || typeof value === "boolean") ? value : undefined;
}

/** The Responses API also takes tools in its input items. */
function redactMessage(message: unknown): unknown {
  return isObject(message) && "tools" in message ? { ...message, tools: redactTool(message.tools) } : message;
}
