import type { InventoryItem } from "@prompt-cache/analysis";
import { formatCount } from "@prompt-cache/cost/counts";

export type Role = InventoryItem["role"];
export type RoleCounts = Partial<Record<Role, number>>;

/** In the order of a request's prefix. */
export const ROLE_NAMES: Record<Role, [singular: string, plural: string]> = {
  definition: ["tool definition", "tool definitions"],
  tools: ["tool list", "tool lists"],
  "system-prompt": ["system prompt", "system prompts"],
  history: ["history", "histories"],
};

export const ROLES = Object.keys(ROLE_NAMES) as Role[];

export function countRoles(roles: Role[]): RoleCounts {
  const counts: RoleCounts = {};
  for (const role of roles) counts[role] = (counts[role] ?? 0) + 1;
  return counts;
}

export function isEmptyInventory(counts: RoleCounts): boolean {
  return Object.keys(counts).length === 0;
}

/** One sentence, such as "Found 2 tool definitions, 1 tool list, 1 system prompt and 0 histories." */
export function formatRoleCounts(counts: RoleCounts): string {
  if (isEmptyInventory(counts)) {
    return 'Found no LLM code: no tool definition, tool list, system prompt or history. If there is some, declare it under "promptCache" in package.json.';
  }
  const phrases = ROLES.map((role) => {
    const count = counts[role] ?? 0;
    return `${formatCount(count)} ${ROLE_NAMES[role][count === 1 ? 0 : 1]}`;
  });
  return `Found ${phrases.slice(0, -1).join(", ")} and ${phrases.at(-1)}.`;
}
