import type { ToolCollection } from "./collection.ts";
import { hashJson } from "./hash.ts";
import { snapshotTools } from "./snapshot-tools.ts";

/**
 * Sixteen hex digits that change with anything the tools send, the order of tools and of keys included.
 * Handlers and cache markers do not count. The hash is fast, not cryptographic.
 */
export function fingerprint(tools: ToolCollection): string {
  return hashJson(snapshotTools(tools).map((tool) => tool.value));
}
