import type { OrderList } from "@prompt-cache/analysis";
import { formatCount, loadTokenCounter, plural, sum } from "@prompt-cache/cost";
import { getFirstChangedIndex } from "@prompt-cache/rules";
import type { Change, PinnedTool } from "@prompt-cache/rules";
import { escapeControlCharacters } from "../printable.ts";
import { findEditedIndexes } from "./list-tools.ts";
import type { ListTool } from "./list-tools.ts";

const MAX_LINES = 20;

export const PROVIDER_CAVEAT =
  "Tokens are estimates. Where reuse ends only at a breakpoint (Anthropic, Bedrock, OpenAI from GPT-5.6), the tools ahead of the change are normally written again too.";

export function describeListChange({ kind, name, formerName, index, formerIndex = index }: Change): string {
  switch (kind) {
    case "appended":
      return `${name} was appended`;
    case "inserted":
      return `${name} was inserted at position ${index + 1}`;
    case "resolved":
      return `${name} can now be read at position ${index + 1}`;
    case "moved":
      return `${name} was moved from position ${formerIndex + 1} to ${index + 1}`;
    case "renamed":
      return `${formerName} was renamed to ${name}`;
    case "removed":
      return `${name} was removed from position ${formerIndex + 1}`;
    case "unreadable":
      return `${name} can no longer be read at position ${formerIndex + 1}`;
  }
}

export function limitLines(lines: string[]): string[] {
  return lines.length > MAX_LINES
    ? [...lines.slice(0, MAX_LINES), `and ${formatCount(lines.length - MAX_LINES)} more`]
    : lines;
}

/** A line for each part of `list` whose tools' names are known only at run time. */
export function formatRuntimeParts(
  { entries, project }: OrderList,
  consequence = ", so only its position is pinned",
): string[] {
  return entries.flatMap(({ source, node }) =>
    source === undefined
      ? []
      : `${source} (${project.formatLocation(node)}) cannot be read from the source${consequence}`,
  );
}

/** A line for each tool whose definition cannot be evaluated. */
export function formatUnevaluatedTools(tools: readonly ListTool[]): string[] {
  return limitLines(
    tools.flatMap(({ name, serialized }) =>
      name !== null && "reason" in serialized ? `${name} is not evaluated: ${serialized.reason}` : [],
    ),
  );
}

async function formatCost(
  tools: ListTool[],
  firstIndex: number,
  tokensAfterTools: number | undefined,
): Promise<string> {
  const countTokens = await loadTokenCounter();
  const following = tools.slice(firstIndex);
  const tokenCounts = following.flatMap(({ serialized }) => ("sent" in serialized ? countTokens(serialized.sent) : []));
  const toolTokens = sum(tokenCounts);
  const uncountedCount = following.length - tokenCounts.length;
  const parts = [
    tokenCounts.length > 0 && `${formatCount(toolTokens)} in ${plural(tokenCounts.length, "tool")}`,
    tokensAfterTools !== undefined && `${formatCount(tokensAfterTools)} after the tools`,
  ].filter(Boolean);
  const exclusions = [
    uncountedCount > 0 && `${formatCount(uncountedCount)} of the list's entries that cannot be evaluated`,
    tokensAfterTools === undefined && "the system prompt and history (set promptCache.tokensAfterTools)",
  ].filter(Boolean);
  const range = `from the first change (position ${firstIndex + 1}) on`;
  const total = formatCount(toolTokens + (tokensAfterTools ?? 0));
  const sentence =
    parts.length > 0
      ? `About ${total} tokens are lost ${range}: ${parts.join(" and ")}.`
      : `The cache is lost ${range}.`;
  return exclusions.length > 0 ? `${sentence} Not counted: ${exclusions.join("; ")}.` : sentence;
}

/** A line for each of `changes` and each edited tool, and one for the tokens from the first of them on. */
export async function formatChanges(
  list: OrderList,
  changes: readonly Change[],
  before: readonly PinnedTool[],
  tools: ListTool[],
): Promise<{ lines: string[]; hasCost: boolean }> {
  const editedIndexes = findEditedIndexes(before, tools);
  const descriptions = [
    ...changes.map((change) => ({ index: change.index, text: describeListChange(change) })),
    ...editedIndexes.map((index) => ({ index, text: `${tools[index]?.name} was edited` })),
  ].sort((a, b) => a.index - b.index);
  const certainChanges = changes.filter(({ kind }) => kind !== "resolved" && kind !== "unreadable");
  const firstIndex = Math.min(getFirstChangedIndex(certainChanges), editedIndexes[0] ?? Infinity);
  const lines = limitLines(descriptions.map(({ text }) => text));
  const hasCost = firstIndex < Infinity;
  if (hasCost) lines.push(await formatCost(tools, firstIndex, list.project.config.tokensAfterTools));
  return { lines, hasCost };
}

export function formatSection(heading: string, lines: string[]): string {
  return [escapeControlCharacters(heading), ...lines.map((line) => `  ${escapeControlCharacters(line)}`)].join("\n");
}
