import {
  CLAUDE_EFFORT_PATHS,
  CONTENT_FIELDS,
  NAMED_CONTAINERS,
  NEUTRAL_FIELDS,
  SETTING_RULES,
  TOOL_FIELDS,
  TRANSPARENT_CONTAINERS,
  type ModelFamily,
} from "./fields.ts";
import { getNested, isObject, type JsonObject } from "./json.ts";
import type { Field, Prefix, Provider, Segment, Setting } from "./model.ts";

export const SETTING_RULES_BY_PATH = new Map(SETTING_RULES.flatMap((rule) => rule.paths.map((path) => [path, rule])));

/** The Claude models whose default effort is `medium`. On the others it is `high`. */
const MEDIUM_EFFORT_MODELS = /opus-5[-.][56]\b|sonnet-5[-.]6\b|haiku-5[-.]5\b/;

export function getModelFamily(provider: Provider): ModelFamily {
  return provider === "anthropic" || provider === "bedrock" ? "claude" : provider;
}

/** The prefix that the names of `value`'s fields have in the field tables, or undefined if it is no container. */
export function getContainerScope(name: string, value: unknown): string | undefined {
  if (!isObject(value)) return undefined;
  if (TRANSPARENT_CONTAINERS.has(name)) return "";
  return NAMED_CONTAINERS.has(name) ? `${name}.` : undefined;
}

/** Sorts the fields of `body` into those that are part of the cache key of `provider`, and the unknown ones. */
export function readSettings(
  body: JsonObject,
  provider: Provider,
  model: string | undefined,
): Pick<Prefix, "settings" | "unknownFields"> {
  const family = getModelFamily(provider);
  const settings: Setting[] = model === undefined ? [] : [{ path: "model", value: model, invalidates: "tools" }];
  const unknownFields: Field[] = [];
  const defaultEffort = MEDIUM_EFFORT_MODELS.test(model ?? "") ? "medium" : "high";

  const visit = (container: JsonObject, parentPath: string, scope: string): void => {
    for (const [key, value] of Object.entries(container)) {
      const [name, path] = [scope + key, parentPath + key];
      if (value == null || CONTENT_FIELDS.has(name) || TOOL_FIELDS.has(name) || NEUTRAL_FIELDS.has(name)) continue;
      const innerScope = getContainerScope(name, value);
      if (innerScope !== undefined) {
        visit(value as JsonObject, `${path}.`, innerScope);
        continue;
      }
      const rule = SETTING_RULES_BY_PATH.get(name);
      if (rule?.defaults?.includes(JSON.stringify(value))) continue;
      if (family === "claude" && value === defaultEffort && CLAUDE_EFFORT_PATHS.includes(name)) continue;
      const effect = rule ? rule[family] : "unknown";
      if (effect === "unknown") unknownFields.push({ path, value });
      else if (effect) settings.push({ path, value, invalidates: effect });
    }
  };
  visit(body, "", "");
  return { settings, unknownFields };
}

/** Claude renders a prompt differently if any message has an image, or any document has citations enabled. */
export function readContentSettings(messages: readonly Segment[], provider: Provider): Setting[] {
  if (getModelFamily(provider) !== "claude") return [];
  const settings: Setting[] = [];
  if (messages.some(({ value }) => hasBlock(value, isImage))) {
    settings.push({ path: "images", value: true, invalidates: "messages" });
  }
  if (messages.some(({ value }) => hasBlock(value, hasCitations))) {
    settings.push({ path: "citations", value: true, invalidates: "system" });
  }
  return settings;
}

/** Whether `block`, or a block nested in it as a tool result, satisfies `predicate`. */
function hasBlock(block: unknown, predicate: (block: JsonObject) => boolean): boolean {
  if (!isObject(block)) return false;
  const nested = block.content ?? getNested(block.toolResult, "content");
  return predicate(block) || (Array.isArray(nested) && nested.some((inner) => hasBlock(inner, predicate)));
}

function isImage({ type, image }: JsonObject): boolean {
  return type === "image" || type === "image_url" || type === "input_image" || image !== undefined;
}

function hasCitations(block: JsonObject): boolean {
  return getNested(block.document ?? block, "citations", "enabled") === true;
}
