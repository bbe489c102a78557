import { styleText } from "node:util";
import {
  ENCODING,
  formatClippedExcerpt,
  type ClippedExcerpt,
  type Diagnostics,
  type Prompt,
  type Quote,
} from "@prompt-cache/cost";
import { escapeControlCharacters } from "../printable.ts";

export const ESTIMATE_NOTE = `Token counts are estimates (${ENCODING}).`;

/** A code span, whose fence is longer than any run of backticks in the text. */
export const quoteMarkdown: Quote = (text) => {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  const padding = longestRun > 0 || text === "" ? " " : "";
  return `${fence}${padding}${escapeControlCharacters(text)}${padding}${fence}`;
};

/** The old and new text of a change, indented for the terminal. */
export function renderExcerpt(excerpt: ClippedExcerpt | undefined): string[] {
  const lines = excerpt ? formatClippedExcerpt(excerpt) : [];
  return lines.map((line) => `  ${styleText(line.startsWith("-") ? "red" : "green", line)}`);
}

export function describeProvider({ rules, prefix }: Prompt, quote: Quote = escapeControlCharacters): string {
  return prefix.model === undefined ? rules.provider : `${rules.provider}, ${quote(prefix.model)}`;
}

export function formatPercent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function formatDollars(dollars: number): string {
  const digits = Math.abs(dollars) < 1 ? 4 : 2;
  return dollars.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: digits });
}

/** Paragraphs of a report for the terminal, followed by its warnings and notes. */
export function joinReport(paragraphs: (string | undefined)[], { warnings, notes }: Diagnostics): string {
  const diagnostics = [
    ...warnings.map((warning) => `${styleText("yellow", "Warning:")} ${escapeControlCharacters(warning)}`),
    ...[...notes, ESTIMATE_NOTE].map((note) => styleText("dim", escapeControlCharacters(note))),
  ];
  return [...paragraphs, diagnostics.join("\n")].filter(Boolean).join("\n\n");
}

/** A report of estimates as JSON. A field that does not apply is null rather than absent. */
export function formatEstimatesJson(report: object): string {
  return JSON.stringify({ estimated: true, encoding: ENCODING, ...report }, (_key, value: unknown) => value ?? null, 2);
}

/** A report on a prompt as JSON, with the rules that were applied. */
export function formatPromptJson({ rules, prefix }: Prompt, report: object): string {
  const { provider, isAssumed, isCalibrated, ...figures } = rules;
  return formatEstimatesJson({ provider, model: prefix.model, ...report, rules: figures });
}
