import { DEFERRED_KEYS } from "../models/sdk-models.ts";
import { getTruthiness } from "./values.ts";
import type { Value } from "./values.ts";

const PROVIDER_OPTIONS = new Set(
  "providerOptions providerMetadata anthropic bedrock openai openrouter extras".split(" "),
);

function hasDeferralFlag(value: Value, visited: Set<Value>): boolean {
  if (visited.has(value)) return false;
  visited.add(value);
  if (value.kind === "union") {
    const isUnconditional = value.members.every(({ guards }) => guards.length === 0);
    return isUnconditional && value.members.some((member) => hasDeferralFlag(member.value(), visited));
  }
  if (value.kind !== "collection" || value.shape !== "record") return false;
  return value.entries.some(({ key = "", guards, value: getField }) => {
    if (guards.length > 0) return false;
    if (DEFERRED_KEYS.includes(key)) return getTruthiness(getField()) === true;
    return PROVIDER_OPTIONS.has(key) && hasDeferralFlag(getField(), visited);
  });
}

/** Whether `tool` or its provider options unconditionally set a flag that keeps it out of the cached prefix. */
export function isDeferred(tool: Value): boolean {
  return hasDeferralFlag(tool, new Set());
}
