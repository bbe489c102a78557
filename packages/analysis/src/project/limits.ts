import { extractComponentScripts, isComponentFile } from "../text/component-scripts.ts";

/** Larger files are generated, and are neither linted nor analyzed as imports. */
export const MAX_FILE_LENGTH = 2_000_000;
export const TOO_LONG = "it is longer than 2,000,000 characters";

const MINIFIED_LINE = { length: 5000, statements: 50 };

// The native parser recurses, and overflowing its stack kills the process. These costs follow its frame sizes, and
// allow 500 open brackets, 1,000 chained branches or 10,000 chained operators.
const MAX_DEPTH = 10_000;
const BRACKET_COST = 20;
const BRANCH_COST = 10;

const TOKEN = new RegExp(
  [
    // eslint-disable-next-line regexp/no-super-linear-move -- A match that starts always succeeds.
    /\/\/.*|\/\*[^]*?(?:\*\/|$)/,
    // The closing quote is optional, so that an unterminated string is scanned once.
    /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?|`[^`\\]*(?:\\[^][^`\\]*)*`?/,
    /[()[\]{},+.]|;(?!\s*else\b)|\?(?![.:])|=>|&&|\|\||\belse\b/,
    /\n(?=[ \t]*(?:const|let|var|export|function|class|type|if|await)\b)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** Estimates the depth from an approximate tokenization. Real code stays far below the limit. */
function nestsTooDeeply(text: string): boolean {
  if (text.length < MAX_DEPTH / 4) return false;
  const outerDepths: number[] = [];
  let depth = 0;
  for (const token of text.match(TOKEN) ?? []) {
    const first = token[0] as string;
    if ("([{".includes(first)) {
      outerDepths.push(depth);
      depth += BRACKET_COST;
    } else if (")]}".includes(first)) depth = outerDepths.pop() ?? 0;
    else if (",;\n".includes(first)) depth = outerDepths.length > 0 ? (outerDepths.at(-1) as number) + BRACKET_COST : 0;
    else if ("?=e".includes(first)) depth += BRANCH_COST;
    else if ("+.&|".includes(first)) depth++;
    if (depth > MAX_DEPTH) return true;
  }
  return false;
}

function isMinified(file: string, text: string): boolean {
  if (!/\.[cm]?js$/.test(file)) return false;
  return text
    .split("\n")
    .some((line) => line.length > MINIFIED_LINE.length && (line.match(/;\S/g)?.length ?? 0) > MINIFIED_LINE.statements);
}

/** Why `text` must be skipped, if it must. The depth check is omitted if a host has parsed it (`isParsed`). */
export function getSkipReason(file: string, text: string, isParsed: boolean): string | undefined {
  if (text.length > MAX_FILE_LENGTH) return TOO_LONG;
  if (isMinified(file, text)) return "it is minified";
  const code = isComponentFile(file) ? extractComponentScripts(file, text).code : text;
  return !isParsed && nestsTooDeeply(code) ? "it nests deeper than the parser can follow" : undefined;
}
