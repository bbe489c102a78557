import type { Impact } from "@prompt-cache/analysis";
import { plural } from "@prompt-cache/cost/counts";
import type { CheckMessage, CheckResult } from "./report.ts";

/** From most to least costly. */
const IMPACT_DESCRIPTIONS: Record<Impact, string> = {
  rejected: "The provider rejects the request",
  turn: "Re-bills the conversation every turn",
  conversation: "Splits the cache between users",
  process: "Resets the cache on a restart or deploy",
  none: "Has no cost per request",
};

const IMPACTS = Object.keys(IMPACT_DESCRIPTIONS);

export const SORT_ORDERS = ["file", "cost"] as const;
export type SortOrder = (typeof SORT_ORDERS)[number];

export function describeImpact({ impact, tokens }: CheckMessage): string | undefined {
  if (!impact) return undefined;
  const hasSize = tokens !== undefined && impact !== "none" && impact !== "rejected";
  return `${IMPACT_DESCRIPTIONS[impact]}${hasSize ? `; about ${plural(tokens, "token")} of constant text behind it` : ""}.`;
}

/** Costliest first: by impact, then by tokens, then by severity. */
function compareCost(a: CheckMessage | undefined, b: CheckMessage | undefined): number {
  if (!a || !b) return Number(!a) - Number(!b);
  const byImpact = IMPACTS.indexOf(a.impact ?? "none") - IMPACTS.indexOf(b.impact ?? "none");
  return byImpact || (b.tokens ?? 0) - (a.tokens ?? 0) || b.severity - a.severity;
}

export interface FileMessage {
  filePath: string;
  message: CheckMessage;
}

export function flattenMessages(results: CheckResult[], order: SortOrder): FileMessage[] {
  const messages = results.flatMap(({ filePath, messages }) => messages.map((message) => ({ filePath, message })));
  return order === "cost" ? messages.sort((a, b) => compareCost(a.message, b.message)) : messages;
}

/** Under `cost`, sorts each file's messages, and then the files by their first message. */
export function sortResults(results: CheckResult[], order: SortOrder): CheckResult[] {
  if (order === "file") return results;
  return results
    .map((result) => ({ ...result, messages: result.messages.toSorted(compareCost) }))
    .sort((a, b) => compareCost(a.messages[0], b.messages[0]));
}
