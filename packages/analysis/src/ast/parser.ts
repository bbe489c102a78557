import { parseSync, rawTransferSupported } from "oxc-parser";
import type { Comment, OxcError, ParseResult, ParserOptions, Program } from "oxc-parser";
import { extractComponentScripts, isComponentFile } from "../text/component-scripts.ts";

export interface SyntaxProblem {
  message: string;
  offset: number;
}

export interface ParsedText {
  program: Program;
  comments: Comment[];
  problem: SyntaxProblem | undefined;
}

/** Raw transfer is over twice as fast as JSON, but loading and warming its deserializer costs this much parsing. */
const RAW_TRANSFER_THRESHOLD = 200_000;

let parsedLength = 0;
let canUseRawTransfer = true;

function parseWithFastestTransfer(path: string, code: string, options: ParserOptions): ParseResult {
  parsedLength += code.length;
  if (parsedLength > RAW_TRANSFER_THRESHOLD && canUseRawTransfer && rawTransferSupported()) {
    try {
      return parseSync(path, code, { ...options, rawTransfer: true });
    } catch (error) {
      // Its deserializer recurses, and can overflow on one file. Its buffer needs 2 GB of address space.
      canUseRawTransfer = error instanceof RangeError && error.message.includes("call stack");
    }
  }
  return parseSync(path, code, options);
}

function isSyntaxError({ severity, message }: OxcError, path: string): boolean {
  // Astro's frontmatter is the body of a function.
  return (severity as string) === "Error" && !(path.endsWith(".astro") && message.includes("'return' statement"));
}

/** Parses `text` in the language that the extension of `path` implies. */
export function parseText(path: string, text: string): ParsedText {
  const component = isComponentFile(path) ? extractComponentScripts(path, text) : undefined;
  const { program, comments, errors } = parseWithFastestTransfer(path, component?.code ?? text, {
    lang: component?.language ?? (/\.[cm]?ts$/.test(path) ? "ts" : path.endsWith(".tsx") ? "tsx" : "jsx"),
    sourceType: path.endsWith(".cjs") ? "commonjs" : "unambiguous",
    preserveParens: false,
  });
  const error = errors.find((candidate) => isSyntaxError(candidate, path));
  return { program, comments, problem: error && { message: error.message, offset: error.labels[0]?.start ?? 0 } };
}
