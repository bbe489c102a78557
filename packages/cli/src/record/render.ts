import { describeChange, describeMiss, plural, sum } from "@prompt-cache/cost";
import { formatDollars, renderExcerpt } from "../cost/format.ts";
import { formatPath } from "../notices.ts";
import { escapeControlCharacters } from "../printable.ts";
import type { StackFrame } from "./protocol.ts";
import type { BreakGroup, RecordReport } from "./recording.ts";

const NO_REQUEST_MESSAGE = `prompt-cache record: no model request was observed. It observes what Node processes send through
fetch, node:http or node:http2. It cannot observe a mocked fetch, or a script that replaces NODE_OPTIONS.`;

export const RECORD_FORMATS = { text: renderText, json: renderJson };

function renderText(report: RecordReport): string {
  const { requestCount, breaks, divergences, otherMisses, unknownFields, errors } = report;
  if (requestCount === 0 && errors.length === 0) return NO_REQUEST_MESSAGE;
  const notes = [
    ...otherMisses.map((miss) => `Not cached (${plural(miss.count, "request")}): ${describeMiss(miss, miss.change)}.`),
    ...unknownFields.map((field) => `The field ${field} changed. Its effect on the cache is not known.`),
    ...errors,
  ];
  return [
    ...breaks.map((group) => renderGroup("Break", group)),
    ...divergences.map((group) => renderGroup("Differs between conversations", group)),
    notes.map(escapeControlCharacters).join("\n"),
    renderSummary(report),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function renderGroup(title: string, group: BreakGroup): string {
  const { cause, origin, alternatives, request } = group.source;
  const rows: [label: string, text: string | undefined][] = [
    [
      cause?.isCertain ? "Source" : "Source (uncertain)",
      cause ? `${formatLocation(cause)}, ${cause.reason}` : "not found",
    ],
    ["", cause?.code],
    ["Value from", origin && `${formatLocation(origin)}  ${origin.code}`],
    ...alternatives.map((other): [string, string] => ["Or", `${formatLocation(other)}  ${other.code}`]),
    ["Request", request && formatLocation(request)],
    ["Provider's reason", group.providerReason],
    ["Lost", describeLoss([group])],
  ];
  const lines = [
    ...renderExcerpt(group.excerpt),
    ...rows.flatMap(([label, text]) => (text ? escapeControlCharacters(`  ${label ? `${label}:` : " "} ${text}`) : [])),
  ];
  const heading = `${title}: ${describeChange(group.change, group.history, escapeControlCharacters)}`;
  return [`${heading} (${plural(group.count, "request")})`, ...lines].join("\n");
}

function renderSummary({ requestCount, failedRequestCount, conversationCount, breaks }: RecordReport): string {
  const failures = failedRequestCount > 0 ? ` (${failedRequestCount} failed)` : "";
  const scope = `${plural(requestCount, "request")}${failures} in ${plural(conversationCount, "conversation")}`;
  const breakCount = sum(breaks.map(({ count }) => count));
  const result = breakCount === 0 ? "no breaks" : `${plural(breakCount, "break")}. Lost: ${describeLoss(breaks)}`;
  return `prompt-cache record: ${scope}, ${result}.`;
}

function describeLoss(groups: BreakGroup[]): string {
  const tokenCount = sum(groups.map(({ lostTokens }) => lostTokens));
  if (tokenCount === 0) return "nothing yet, since the changed text was not cached";
  const dollars = sum(groups.map((group) => group.dollars ?? NaN));
  return `about ${plural(tokenCount, "token")}${Number.isNaN(dollars) ? " (set --price for the cost)" : `, ${formatDollars(dollars)}`}`;
}

function formatLocation({ file, line, column }: StackFrame): string {
  return `${formatPath(file)}:${line}:${column}`;
}

/** What does not apply is null, never absent. Paths are relative to the working directory. */
function renderJson(report: RecordReport): string {
  return JSON.stringify(
    report,
    (key, value: unknown) => (key === "file" ? formatPath(value as string) : (value ?? null)),
    2,
  );
}
