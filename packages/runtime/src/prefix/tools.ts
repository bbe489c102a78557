import type { ModelFamily } from "./fields.ts";
import { asString, getNested, isObject, omitKeys, type JsonObject } from "./json.ts";
import { getBreakpoint, isCachePoint, removeMarker } from "./markers.ts";
import type { Segment } from "./model.ts";

/** A hosted MCP tool carries its server's credentials, which the model never sees. */
const TOOL_CREDENTIAL_KEYS = ["authorization", "authorization_token", "headers"];

const DEFERRED_KEYS = ["parameters", "output_schema", "strict", "format", "allowed_tools"];

const GROUP_KEYS = ["functionDeclarations", "function_declarations"];

/** A tool's name in any SDK's shape. A built-in tool is named by its server, its type or its only key. */
export function getToolName(tool: unknown): string | undefined {
  if (!isObject(tool)) return undefined;
  return (
    // OpenAI Agents gives all of its hosted MCP tools one name.
    asString(getNested(tool.providerData, "server_label")) ??
    asString(tool.name) ??
    asString(getNested(tool.function ?? tool.toolSpec ?? tool.custom ?? tool.systemTool, "name")) ??
    asString(tool.server_label ?? tool.mcp_server_name ?? tool.type) ??
    getOnlyKey(tool)
  );
}

/** Gemini writes a built-in tool as `{ googleSearch: {} }`. */
function getOnlyKey(tool: JsonObject): string | undefined {
  const [first, second] = Object.entries(tool);
  return first && !second && isObject(first[1]) ? first[0] : undefined;
}

/** Whether `tool` is loaded on demand. An MCP toolset is deferred if each of its tools is. */
export function isDeferred(tool: unknown): boolean {
  if (getNested(tool, "default_config", "defer_loading") !== true) return getNested(tool, "defer_loading") === true;
  const overrides = Object.values(getNested(tool, "configs") ?? {});
  return !overrides.some((override) => getNested(override, "defer_loading") === false);
}

/** The tools as the models of `family` render them into the prefix. */
export function getRenderedTools(tools: Segment[], family: ModelFamily): Segment[] {
  if (family === "openai") return tools.map((tool) => ({ ...tool, value: removeDeferredFields(tool.value) }));
  const loaded = tools.filter((tool) => !isDeferred(tool.value));
  // Claude renders its web tools into the system prompt, so adding one keeps the other tools cached.
  return family === "claude" ? loaded.sort((a, b) => Number(isWebTool(a)) - Number(isWebTool(b))) : loaded;
}

function isWebTool({ value }: Segment): boolean {
  return /^web_(?:search|fetch)_/.test(asString(getNested(value, "type")) ?? "");
}

/** OpenAI renders the name and description of a deferred tool, and nothing of a namespace's deferred members. */
function removeDeferredFields(tool: unknown): unknown {
  if (!isObject(tool)) return tool;
  if (tool.type === "namespace" && Array.isArray(tool.tools)) {
    return { ...tool, tools: tool.tools.filter((member) => !isDeferred(member)) };
  }
  return isDeferred(tool) ? omitKeys(tool, DEFERRED_KEYS) : tool;
}

/** One of Gemini's groups of declarations, in either spelling. */
export function getDeclarationGroup(tool: unknown): { key: string; declarations: unknown[] } | undefined {
  const key = GROUP_KEYS.find((one) => Array.isArray(getNested(tool, one)));
  return key === undefined ? undefined : { key, declarations: getNested(tool, key) as unknown[] };
}

/** One segment for each tool of a request's list, with Gemini's groups of declarations flattened. */
export function readTools(list: readonly unknown[], listPath: string): Segment[] {
  const segments: Segment[] = [];
  list.forEach((tool, index) => {
    const path = `${listPath}[${index}]`;
    const group = getDeclarationGroup(tool);
    if (isCachePoint(tool)) {
      const previous = segments.at(-1);
      if (previous) previous.breakpoint = getBreakpoint(tool);
    } else if (group && isObject(tool)) {
      for (const declaration of readTools(group.declarations, `${path}.${group.key}`)) {
        segments.push(declaration);
      }
      const builtIns = omitKeys(tool, [group.key]);
      if (Object.keys(builtIns).length > 0) segments.push(createToolSegment(builtIns, path));
    } else {
      segments.push(createToolSegment(tool, path));
    }
  });
  return segments;
}

function createToolSegment(tool: unknown, path: string): Segment {
  const value = isObject(tool) ? omitKeys(removeMarker(tool), TOOL_CREDENTIAL_KEYS) : tool;
  return { section: "tools", path, name: getToolName(value) ?? "(unnamed)", value, breakpoint: getBreakpoint(tool) };
}
