import { copyWithField } from "./objects.ts";
import { getNested, isObject, omitKeys } from "./prefix/json.ts";

/** An AI SDK tool with Anthropic's marker set or removed. The tool itself if there is nothing to do. */
export function setCacheControlOption(tool: unknown, cacheControl: object | undefined): unknown {
  const providerOptions = getNested(tool, "providerOptions") ?? {};
  const current = getNested(providerOptions, "anthropic") ?? {};
  if (!isObject(current)) return tool;
  const unmarked = omitKeys(current, ["cacheControl", "cache_control"]);
  if (!cacheControl && unmarked === current) return tool;

  const anthropic = discardIfEmpty({ ...unmarked, ...(cacheControl && { cacheControl }) });
  return copyWithField(tool, "providerOptions", discardIfEmpty(copyWithField(providerOptions, "anthropic", anthropic)));
}

function discardIfEmpty(value: unknown): unknown {
  return isObject(value) && Object.keys(value).length === 0 ? undefined : value;
}
