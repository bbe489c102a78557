import { findBinding, getSourceText, isFunction } from "@prompt-cache/analysis";
import type { EditBuffer } from "../text/edit-buffer.ts";
import { printItems } from "../text/layout.ts";
import type { NameAllocator } from "../text/names.ts";
import { printArrowFunction, printCast } from "../text/snippets.ts";
import type { Style } from "../text/style.ts";

/** Helpers follow the constants that have the same statement index. */
const RANK = Number.MAX_SAFE_INTEGER;

export type HelperKind = "array" | "sparseArray" | "record";

interface Helper {
  names: string[];
  summary: string;
  generics: string[];
  order: string;
  tools: string;
  result: string;
  printBody(style: Style): string[];
}

const HELPERS: Record<HelperKind, Helper> = {
  array: {
    names: ["inOrder", "listInOrder"],
    summary: "Lists the tools in the given order.",
    generics: ["Name extends string", "T"],
    order: "readonly Name[]",
    tools: "Record<Name, T>",
    result: "T[]",
    printBody: (style) => [`return order.map(${printArrowFunction("name", "tools[name]", style)})`],
  },
  sparseArray: {
    names: ["inOrder", "presentInOrder"],
    summary: "Lists the tools that are present, in the given order.",
    generics: ["Name extends string", "T"],
    order: "readonly Name[]",
    tools: "{ [Key in Name]?: T }",
    result: "T[]",
    // An entry that is `null` keeps its index, as it did in the literal.
    printBody: (style) => [
      `const names = order.filter(${printArrowFunction("name", "name in tools", style)})`,
      `return names.map(${printArrowFunction("name", printCast("tools[name]", "T", style), style)})`,
    ],
  },
  record: {
    names: ["withOrder", "withKeyOrder"],
    summary: "Returns the same tools, with their keys in the given order.",
    generics: ["T extends object"],
    order: "readonly (keyof T)[]",
    tools: "T",
    result: "T",
    printBody: (style) => [
      `const names = order.filter(${printArrowFunction("name", "name in tools", style)})`,
      `const entries = names.map(${printArrowFunction("name", "[name, tools[name]]", style)})`,
      `return {${style.bracketSpace}...Object.fromEntries(entries), ...tools${style.bracketSpace}}`,
    ],
  },
};

function printHelper(buffer: EditBuffer, helper: Helper, name: string): string {
  const { style } = buffer;
  const ifTypeScript = (text: string): string => (style.types === "typescript" ? text : "");
  const parameters = [
    { text: `order${ifTypeScript(`: ${helper.order}`)}` },
    { text: `tools${ifTypeScript(`: ${helper.tools}`)}` },
  ];
  const open = `function ${name}${ifTypeScript(`<${helper.generics.join(", ")}>`)}(`;
  const signature = printItems(buffer, parameters, { open, close: `)${ifTypeScript(`: ${helper.result}`)} {` });
  const printBody = helper.printBody(style).map((line) => style.indent + line + style.semicolon);
  return [signature, ...printBody, "}"].join(style.eol);
}

function printHelperComment({ summary, generics, order, tools, result }: Helper, { types, eol }: Style): string {
  if (types !== "jsdoc") return `/** ${summary} */`;
  const templates = generics.map((generic) => `@template ${generic.replace(/^(\w+) extends (\w+)/, "{$2} $1")}`);
  const lines = [summary, ...templates, `@param {${order}} order`, `@param {${tools}} tools`, `@returns {${result}}`];
  return ["/**", ...lines.map((line) => ` * ${line}`), " */"].join(eol);
}

const stripPunctuation = (code: string): string => code.replace(/[\s;,()]/g, "");

/** Declares the helper functions that a file's lookups call, once each. */
export class HelperDeclarations {
  readonly #buffer: EditBuffer;
  readonly #names: NameAllocator;
  readonly #declared = new Map<HelperKind, { name: string; declaration: { statementIndex: number } }>();

  constructor(buffer: EditBuffer, names: NameAllocator) {
    this.#buffer = buffer;
    this.#names = names;
  }

  /** Returns the helper's name, and declares it at `statementIndex` unless the file has it already. */
  declare(kind: HelperKind, statementIndex: number): string {
    const buffer = this.#buffer;
    const helper = HELPERS[kind];
    const written = this.#declared.get(kind);
    if (written) {
      written.declaration.statementIndex = Math.min(written.declaration.statementIndex, statementIndex);
      return written.name;
    }
    const existingName = helper.names.find((name) => {
      const declaration = findBinding(name, buffer.file.program)?.declaration;
      return (
        isFunction(declaration) &&
        stripPunctuation(getSourceText(declaration)) === stripPunctuation(printHelper(buffer, helper, name))
      );
    });
    if (existingName) return existingName;
    const name = this.#names.allocate(helper.names, (n) => `${helper.names[0]}${n}`);
    const text = printHelperComment(helper, buffer.style) + buffer.style.eol + printHelper(buffer, helper, name);
    this.#declared.set(kind, { name, declaration: buffer.declare(statementIndex, RANK, text) });
    return name;
  }
}
