import { hash } from "node:crypto";
import { serializeToolList } from "@prompt-cache/analysis";
import type { OrderList, SerializedTool } from "@prompt-cache/analysis";
import type { PinnedTool } from "@prompt-cache/rules";

export interface ListTool extends PinnedTool {
  serialized: SerializedTool;
}

function computeFingerprint(serialized: SerializedTool): string | null {
  return "sent" in serialized ? hash("sha256", JSON.stringify(serialized.sent)).slice(0, 12) : null;
}

/** The tools of `list` as the source has them now, each name once. */
export function getListTools(list: OrderList): ListTool[] {
  const seen = new Set<string | undefined>();
  return serializeToolList(list).flatMap((serialized, index) => {
    const { name = null, source } = list.entries[index] ?? {};
    if (seen.size === seen.add(list.memberIds[index]).size) return [];
    return { name, source, fingerprint: computeFingerprint(serialized), serialized };
  });
}

/** The indexes of the tools in `after` whose fingerprint differs from that of the same tool in `before`. */
export function findEditedIndexes(before: readonly PinnedTool[], after: readonly PinnedTool[]): number[] {
  const formerFingerprints = new Map(before.map(({ name, fingerprint }) => [name, fingerprint]));
  return after.flatMap(({ name, fingerprint }, index) => {
    const formerFingerprint = formerFingerprints.get(name);
    return formerFingerprint && fingerprint && formerFingerprint !== fingerprint ? index : [];
  });
}
