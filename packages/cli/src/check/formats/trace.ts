import { styleText } from "node:util";
import { readText } from "@prompt-cache/analysis";
import { formatPath } from "../../notices.ts";
import { escapeControlCharacters } from "../../printable.ts";
import type { TraceLocation } from "../report.ts";
import { splitLines } from "../source-lines.ts";

/** The most characters that a code frame shows before its range, and from the start of its range. */
const MAX_LEADING_LENGTH = 50;
const MAX_TRAILING_LENGTH = 70;

const linesByFile = new Map<string, string[]>();

/** A tab becomes one space, so that the markers line up. */
function escapeCode(code: string): string {
  return escapeControlCharacters(code.replaceAll("\t", " "));
}

/** The first line of a range, and a line of markers under it. */
function formatCodeFrame({ filePath, line, column, endLine, endColumn = column }: TraceLocation): string[] {
  const text = linesByFile.getOrInsertComputed(filePath, () => splitLines(readText(filePath)))[line - 1] ?? "";
  const leading = escapeCode(text.slice(0, column - 1).trimStart());
  const trailing = escapeCode(text.slice(column - 1).trimEnd());
  const prefix = leading.length > MAX_LEADING_LENGTH ? `…${leading.slice(-MAX_LEADING_LENGTH)}` : leading;
  const suffix = trailing.length > MAX_TRAILING_LENGTH ? `${trailing.slice(0, MAX_TRAILING_LENGTH)}…` : trailing;
  const rangeLength = endLine === line ? escapeCode(text.slice(column - 1, endColumn - 1)).length : suffix.length;
  const markers = "^".repeat(Math.max(1, Math.min(rangeLength, suffix.length)));
  return [
    `${styleText("dim", `${line} |`)} ${prefix}${suffix}`,
    `${styleText("dim", `${" ".repeat(String(line).length)} |`)} ${" ".repeat(prefix.length)}${styleText("red", markers)}`,
  ];
}

function formatLocation({ filePath, line, column }: TraceLocation): string {
  return `${formatPath(filePath)}:${line}:${column}`;
}

/** Numbered steps from source to sink. Consecutive steps with the same code frame share it. */
export function formatTrace(trace: TraceLocation[]): string[] {
  const frames = trace.map(formatCodeFrame);
  const width = `${trace.length}. `.length;
  return trace.flatMap((step, index) => {
    const next = trace[index + 1];
    const isShared = next?.filePath === step.filePath && String(frames[index + 1]) === String(frames[index]);
    return [
      `${`${index + 1}. `.padStart(width)}${styleText("cyan", formatLocation(step))}  ${escapeControlCharacters(step.message)}`,
      ...(isShared ? [] : (frames[index] ?? [])).map((line) => " ".repeat(width) + line),
    ];
  });
}
