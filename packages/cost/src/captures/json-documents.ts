import { parse } from "@humanwhocodes/momoa";
import { tryParseJson } from "../prefix.ts";
import { CaptureError } from "./capture-error.ts";

export interface ParsedDocument {
  value: unknown;
  line: number;
}

/** The consecutive JSON values in `text`, whether on one line each or pretty-printed. `text` starts on `firstLine`. */
export function* parseDocuments(text: string, file: string, firstLine: number): Generator<ParsedDocument> {
  const nonBlank = /\S/g; // `\s` includes the byte order mark, which concatenated files have in the middle.
  let line = firstLine;
  let countedIndex = 0;
  for (let match = nonBlank.exec(text); match; match = nonBlank.exec(text)) {
    const start = match.index;
    line += countLineEnds(text.slice(countedIndex, start));
    countedIndex = start;

    const newline = text.indexOf("\n", start);
    const firstLineEnd = newline === -1 ? text.length : newline;
    let end = firstLineEnd;
    let value = tryParseJson(text.slice(start, end));
    if (value === undefined) {
      end = findValueEnd(text, start) ?? throwUnclosedError(text.slice(start), file, line);
      value =
        tryParseJson(text.slice(start, end)) ??
        throwSyntaxError(text.slice(start, Math.max(end, firstLineEnd)), file, line);
    }
    yield { value, line };
    nonBlank.lastIndex = end;
  }
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let index = text.indexOf("\n"); index !== -1; index = text.indexOf("\n", index + 1)) count++;
  return count;
}

/** The end index of the value that opens at `start`, or undefined if its brackets never close. */
function findValueEnd(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (inString) {
      if (character === "\\") index++;
      // No string spans lines, so an unclosed one ends at the line's end.
      else if (character === '"' || character === "\n") inString = false;
    } else if (character === '"') inString = true;
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
    if (depth <= 0) return index + 1;
  }
  return undefined;
}

function throwUnclosedError(rest: string, file: string, line: number): never {
  const nextRequest = rest.indexOf("\n{");
  const lastLine = line + countLineEnds((nextRequest === -1 ? rest : rest.slice(0, nextRequest)).trimEnd());
  const request = lastLine === line ? "this request" : `the request that starts on line ${line}`;
  throw new CaptureError(`${file}:${lastLine}`, `the JSON of ${request} never closes. The capture looks truncated.`);
}

/** The errors of `JSON.parse` do not always have a position, so a second parser finds it. */
function throwSyntaxError(text: string, file: string, line: number): never {
  let offset = 0;
  try {
    parse(text);
  } catch (error) {
    offset = (error as { offset?: number }).offset ?? 0;
  }
  const found = /^.{0,12}/.exec(text.slice(offset))?.[0].replace(/[^ -~]/g, "?");
  const problem = `this is not valid JSON, at "${found}". A capture holds strict JSON and nothing else.`;
  throw new CaptureError(`${file}:${line + countLineEnds(text.slice(0, offset))}`, problem);
}
