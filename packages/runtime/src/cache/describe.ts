import type { Change } from "../prefix/difference.ts";
import type { HistoryChange } from "../prefix/history.ts";
import type { CacheMiss, MissCause } from "./miss.ts";

/** Escapes text from a request for the output format. */
export type Quote = (text: string) => string;

const CAUSE_DESCRIPTIONS: Record<MissCause, string> = {
  "prefix-changed": "the prefix changed",
  "setting-changed": "a setting changed",
  expired: "the entry expired",
  "below-minimum": "the prefix is below the cacheable minimum",
  "no-breakpoint": "no breakpoint covers the prefix",
  "not-read": "the prefix is stable, but the provider did not read it",
};

export function describeChange(change: Change, history?: HistoryChange, quote: Quote = String): string {
  const { kind, section, tool = "", path } = change;
  if (history) return `history ${history} at ${quote(path)}`;
  const subjects = { tools: `tool ${quote(tool)}`, system: "system block", messages: "message", settings: "setting" };
  return `${subjects[section]} ${kind === "key order only" ? "changed in key order only" : kind} at ${quote(path)}`;
}

export function describeMiss({ cause, history, providerReason }: CacheMiss, change: Change | undefined): string {
  const isChange = cause === "prefix-changed" || cause === "setting-changed";
  const description = isChange && change ? describeChange(change, history) : CAUSE_DESCRIPTIONS[cause];
  return providerReason ? `${description} (provider: ${providerReason})` : description;
}
