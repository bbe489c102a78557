import { describeChange, formatCount, plural, type MapRow, type Prompt, type PromptMap } from "@prompt-cache/cost";
import { escapeControlCharacters } from "../printable.ts";
import { renderSegmentTable } from "./segment-table.ts";
import { describeProvider, formatPercent, joinReport, renderExcerpt } from "./format.ts";

export function renderMap(prompt: Prompt, map: PromptMap, requestCount: number): string {
  const { rows, totalTokens, cachedTokens, varies } = map;
  const labelled = rows.map((row, index) => ({ ...row, label: formatLabel(row, index === varies?.row) }));
  return joinReport(
    [
      `Prefix order under ${describeProvider(prompt)}`,
      renderSegmentTable(labelled, { totalTokens }),
      `Total: about ${plural(totalTokens, "token")}, of which ${formatCount(cachedTokens)} are cached.`,
      requestCount > 1 ? describeVariation(map, requestCount) : undefined,
    ],
    map,
  );
}

function formatLabel({ section, name, path, breakpoint }: MapRow, isFirstToVary: boolean): string {
  const parts = [
    `${path} ${section === "system" && name === "system" && path.startsWith("system") ? "" : name}`.trim(),
  ];
  if (breakpoint) {
    const details = [breakpoint.automatic && "automatic", breakpoint.ttl, !breakpoint.cached && "too short"];
    parts.push(["◆ breakpoint", ...details.filter(Boolean)].join(", "));
  }
  if (isFirstToVary) parts.push("◀ first to vary");
  return parts.join("  ");
}

function describeVariation({ varies, totalTokens }: PromptMap, requestCount: number): string {
  if (!varies) return `Nothing varies between the ${requestCount} requests.`;
  const share = formatPercent(varies.ceilingTokens / Math.max(1, totalTokens));
  return [
    `First to vary between the ${requestCount} requests: ${escapeControlCharacters(describeChange(varies))}.`,
    ...renderExcerpt(varies.excerpt),
    `The ceiling on all reuse is ${plural(varies.ceilingTokens, "token")} (${share}). ` +
      `As sent, they share ${formatCount(varies.reusedTokens)}.`,
  ].join("\n");
}
