import type { Style } from "./style.ts";

export function printString(value: string, { quote }: Style): string {
  const escaped = JSON.stringify(value).slice(1, -1);
  return quote === '"' ? `"${escaped}"` : `'${escaped.replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

export function printPropertyKey(name: string, style: Style): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : printString(name, style);
}

export function printArrowFunction(parameter: string, body: string, style: Style): string {
  return `${style.arrowParentheses ? `(${parameter})` : parameter} => ${body}`;
}

/** What goes before and after a literal so that it keeps its literal type. */
export function getConstAssertion({ types }: Style): [before: string, after: string] {
  return types === "jsdoc" ? ["/** @type {const} */ (", ")"] : ["", types ? " as const" : ""];
}

export function printCast(expression: string, type: string, { types }: Style): string {
  if (types === "jsdoc") return `/** @type {${type}} */ (${expression})`;
  return types ? `${expression} as ${type}` : expression;
}
