import {
  describeChange,
  formatClippedExcerpt,
  formatCount,
  plural,
  type Quote,
  type Impact,
  type Prompt,
  type PromptDiff,
  type Traffic,
} from "@prompt-cache/cost";
import { escapeControlCharacters } from "../printable.ts";
import {
  describeProvider,
  ESTIMATE_NOTE,
  formatDollars,
  joinReport,
  quoteMarkdown,
  formatPromptJson,
  renderExcerpt,
} from "./format.ts";

export interface DiffReport {
  before: Prompt;
  diff: PromptDiff;
  traffic: Traffic;
  impact: Impact;
}

export const DIFF_FORMATS = { text: renderText, json: renderJson, markdown: renderMarkdown };

function renderText(report: DiffReport): string {
  const rows = getFigures(report);
  const labelWidth = Math.max(...rows.map(([label]) => label.length));
  const valueWidth = Math.max(...rows.map(([, value]) => value.length));
  const lines = rows.map(([label, value, detail]) =>
    `${label.padEnd(labelWidth)}  ${value.padStart(valueWidth)}  ${detail}`.trimEnd(),
  );
  const { diff, before } = report;
  const summary = [
    `${formatHeadline(diff)} (${describeProvider(before)}).`,
    formatDifference(diff, escapeControlCharacters),
    ...renderExcerpt(diff.excerpt),
    ...formatCaveats(diff, escapeControlCharacters),
  ];
  return joinReport([summary.join("\n"), lines.join("\n")], report.diff);
}

/** Text from the captures is in code spans or blocks, and outside the table, where a `|` would end a cell. */
function renderMarkdown(report: DiffReport): string {
  const { diff, before } = report;
  const rows = getFigures(report).map(([label, ...rest]) => `| ${[label.replace(/^ +/, "↳ "), ...rest].join(" | ")} |`);
  return [
    `### ${formatHeadline(diff)}`,
    formatDifference(diff, quoteMarkdown),
    // Each line starts with a sign, so no text can close the fence.
    ...(diff.excerpt ? [["```diff", ...formatClippedExcerpt(diff.excerpt), "```"].join("\n")] : []),
    ...formatCaveats(diff, quoteMarkdown),
    ["| | Estimate | |", "| :-- | --: | :-- |", ...rows].join("\n"),
    ...diff.warnings.map((warning) => `> **Warning:** ${warning}`),
    [`Priced under ${describeProvider(before, quoteMarkdown)}.`, ...diff.notes, ESTIMATE_NOTE].join(" "),
  ].join("\n\n");
}

function renderJson({ before, diff, impact }: DiffReport): string {
  const { change, extraCost, warnings, notes, ...fields } = diff;
  const [unknownPath] = diff.unknownFields;
  const isUnknown = unknownPath !== undefined && !diff.excerpt;
  const { kind, tool, section, path } = isUnknown
    ? { kind: "unknown", tool: undefined, section: "settings", path: unknownPath }
    : (change ?? {});
  return formatPromptJson(before, { kind, tool, section, path, ...fields, ...impact, warnings, notes });
}

function formatHeadline({ lostTokens, totalTokens, unknownFields }: PromptDiff): string {
  if (totalTokens === 0) return "Nothing was cached, so nothing is lost";
  if (lostTokens === 0) {
    return unknownFields.length > 0 ? "The effect on the cache is unknown" : "Nothing cached is lost";
  }
  return `About ${formatCount(lostTokens)} of ${plural(totalTokens, "cached token")} are lost`;
}

function formatDifference({ change, history, unknownFields, cause }: PromptDiff, quote: Quote): string {
  if (change) return `First difference: ${describeChange(change, history, quote)}.`;
  if (unknownFields.length > 0 || cause) return "The tools, system prompt and messages are unchanged.";
  return "The two prompts are the same.";
}

function formatCaveats({ cause, unknownFields }: PromptDiff, quote: Quote): string[] {
  const caveats: string[] = [];
  if (cause === "no-breakpoint") caveats.push("No breakpoint of the second request looks up the first one's entry.");
  if (unknownFields.length > 0) {
    caveats.push(
      `Changed, with an unknown effect on the cache: ${unknownFields.map((path) => quote(path)).join(", ")}.`,
    );
  }
  return caveats;
}

type Figure = [label: string, value: string, detail: string];

function getFigures({ diff, impact, traffic, before }: DiffReport): Figure[] {
  const figures: Figure[] = [
    ["Kept", formatCount(diff.keptTokens), "tokens"],
    ["Lost", formatCount(diff.lostTokens), "tokens"],
  ];
  const hasLoss = diff.lostTokens > 0;
  if (hasLoss) {
    figures.push(
      ["  edited", formatCount(diff.editedTokens), "in the segments that changed"],
      ["  collateral", formatCount(diff.collateralTokens), "in segments that did not"],
    );
  }
  if (diff.uncachedTokens > 0) figures.push(["Never cached", formatCount(diff.uncachedTokens), "tokens"]);
  if (!hasLoss) return figures;

  const speed = `per request, at ${formatCount(traffic.prefillTokensPerSecond)} tokens per second`;
  figures.push(["Prefill delay", `${impact.prefillSeconds.toFixed(2)} s`, speed]);
  if (impact.dollarsPerRequest !== undefined) {
    const rates = `per request, written again rather than read at ${before.rules.readMultiplier}x`;
    figures.push(["Extra cost", formatDollars(impact.dollarsPerRequest), rates]);
  }
  if (impact.requestsAffected !== undefined) {
    const minutes = Number(traffic.windowMinutes?.toFixed(2));
    const load = `at ${traffic.requestsPerMinute} per minute for ${minutes} min`;
    figures.push(["Requests affected", formatCount(impact.requestsAffected), load]);
  }
  if (impact.dollars !== undefined) figures.push(["Total extra cost", formatDollars(impact.dollars), ""]);
  return figures;
}
