import {
  findProperty,
  findReferences,
  getMemberPath,
  isCall,
  resolveBinding,
  resolveInitializer,
  SourceFile,
  unwrapExpression,
  walk,
} from "@prompt-cache/analysis";
import type { Node } from "@prompt-cache/analysis";

/** An edit of a config file's text, which returns undefined if the file has a form that it does not handle. */
export type SourceEdit = (config: ParsedConfig) => string | undefined;

export interface ParsedConfig {
  source: SourceFile;
  /** The value of `export default` or `module.exports`. */
  exported: Node;
  isCommonJs: boolean;
}

/** JSON with comments is parsed as this module, so that one set of edits serves both syntaxes. */
const JSON_PREFIX = "export default ";

function parseConfig(file: string, text: string): ParsedConfig | undefined {
  const source = new SourceFile(file, text);
  const exports = source.program.body.flatMap((statement): Node[] => {
    if (statement.type === "ExportDefaultDeclaration") return [statement.declaration];
    const expression = statement.type === "ExpressionStatement" ? statement.expression : undefined;
    const isExport =
      expression?.type === "AssignmentExpression" && getMemberPath(expression.left).join(".") === "module.exports";
    return isExport ? [expression.right] : [];
  });
  const [value] = exports;
  if (source.problem || !value || exports.length > 1) return undefined;
  // Another reference to the exported variable may index or modify it.
  const binding = unwrapExpression(value).type === "Identifier" ? resolveBinding(unwrapExpression(value)) : undefined;
  if (binding && findReferences(binding).length > 1) return undefined;
  return { source, exported: resolveInitializer(value), isCommonJs: value.parent?.type === "AssignmentExpression" };
}

/** Applies `edits` in order. Returns undefined if one of them does not apply, or the result does not parse. */
export function applySourceEdits(file: string, text: string, edits: SourceEdit[]): string | undefined {
  const prefix = /\.[cm]?[jt]s$/.test(file) ? "" : JSON_PREFIX;
  let config = parseConfig(file, prefix + text);
  for (const edit of edits) {
    const edited = config && edit(config);
    config = edited === undefined ? undefined : parseConfig(file, edited);
  }
  return config?.source.text.slice(prefix.length);
}

function getElements(container: Node): (Node | null)[] | undefined {
  if (container.type === "ArrayExpression") return container.elements;
  if (container.type === "ObjectExpression") return container.properties;
  return isCall(container) ? container.arguments : undefined;
}

function getLineStart(text: string, offset: number): number {
  return text.lastIndexOf("\n", offset - 1) + 1;
}

function getIndentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(getLineStart(text, offset)))?.[0] ?? "";
}

/** Appends `code` to an array, an object or a call's arguments, in the layout of the last element. */
export function appendElement({ text, comments }: SourceFile, container: Node, code: string): string | undefined {
  const last = getElements(container)?.at(-1);
  if (!getElements(container) || last === null) return undefined;
  const close = container.end - 1;
  const closeLineStart = getLineStart(text, close);
  const isMultiline = text.slice(closeLineStart, close).trim() === "";
  const indent = last ? getIndentAt(text, last.start) : `${getIndentAt(text, close)}  `;
  const indented = code.replaceAll("\n", `\n${indent}`);
  if (!last) {
    return isMultiline
      ? `${text.slice(0, closeLineStart)}${indent}${indented}\n${text.slice(closeLineStart)}`
      : text.slice(0, close) + indented + text.slice(close);
  }

  const gap = comments
    .filter(({ start, end }) => start >= last.end && end <= close)
    .reduceRight(
      (rest, { start, end }) => rest.slice(0, start - last.end) + rest.slice(end - last.end),
      text.slice(last.end, close),
    )
    .trim();
  // The last element is in parentheses.
  if (gap !== "" && gap !== ",") return undefined;
  if (!isMultiline) return `${text.slice(0, last.end)}, ${indented}${text.slice(last.end)}`;
  const head = text.slice(0, last.end) + (gap ? "" : ",") + text.slice(last.end, closeLineStart);
  return `${head}${indent}${indented}${gap}\n${text.slice(closeLineStart)}`;
}

/** Converts the double quotes of `code` to single quotes, if the config's first string has those. */
function matchQuotes({ source }: ParsedConfig, code: string): string {
  let quote: string | undefined;
  walk(source.program, (node) => {
    if (node.type === "Literal" && typeof node.value === "string") quote ??= source.text[node.start];
  });
  return quote === "'" ? code.replaceAll('"', "'") : code;
}

/** Appends `code` to the array property `key` of `object`. A missing property is added, and a string becomes an array. */
export function appendToProperty(config: ParsedConfig, object: Node, key: string, code: string): string | undefined {
  const { source } = config;
  // A spread may define the same property.
  if (object.type !== "ObjectExpression" || object.properties.some(({ type }) => type !== "Property")) return undefined;
  const element = matchQuotes(config, code);
  const value = findProperty(object, key)?.value;
  if (!value) {
    const name = /\.[cm]?[jt]s$/.test(source.path) ? key : JSON.stringify(key);
    const array = element.includes("\n") ? `[\n${element.replace(/^/gm, "  ")}\n]` : `[${element}]`;
    return appendElement(source, object, `${name}: ${array}`);
  }
  if (value.type === "ArrayExpression") return appendElement(source, value, element);
  if (value.type !== "Literal" || typeof value.value !== "string") return undefined;
  return `${source.text.slice(0, value.start)}[${value.raw}, ${element}]${source.text.slice(value.end)}`;
}

/** Declares `promptCache`, after the leading imports or `require` declarations. */
export const importPlugin: SourceEdit = (config) => {
  const { source, isCommonJs } = config;
  const { text, program } = source;
  if (source.getIdentifiers("promptCache").length > 0) return undefined;
  const isHeader = (statement: Node): boolean =>
    statement.type === "ImportDeclaration" ||
    "directive" in statement ||
    (statement.type === "VariableDeclaration" && /= require\(/.test(text.slice(statement.start, statement.end)));
  const firstIndex = program.body.findIndex((statement) => !isHeader(statement));
  const previous = program.body[firstIndex - 1];
  const code = isCommonJs
    ? 'const promptCache = require("eslint-plugin-prompt-cache")'
    : 'import promptCache from "eslint-plugin-prompt-cache"';
  const hasSemicolon = text[(previous ?? (program.body[0] as Node)).end - 1] === ";";
  const statement = matchQuotes(config, code) + (hasSemicolon ? ";" : "");
  if (previous) {
    const lineEnd = text.indexOf("\n", previous.end);
    if (lineEnd < 0 || lineEnd > (program.body[firstIndex] as Node).start) return undefined;
    return `${text.slice(0, lineEnd)}\n${statement}${text.slice(lineEnd)}`;
  }
  // `// @ts-check` must stay first, and a JSDoc comment must stay on its statement.
  const offset = /^(?:(?:\/\/|#!).*\n)*/.exec(text)?.[0].length ?? 0;
  return `${text.slice(0, offset)}${statement}\n\n${text.slice(offset)}`;
};
