import { dirname, join } from "node:path";
import { containsEntry, getAncestorDirectories, walk } from "@prompt-cache/analysis";
import type { Node, Project, SourceFile } from "@prompt-cache/analysis";
import { getIndentAt, LOOKAROUND_LENGTH } from "./lines.ts";

const DEFAULT_WIDTH = 80;
const WIDTHS = [DEFAULT_WIDTH, 100, 120];
const FORMATTER_SETTINGS = [
  ...["", ".json", ".yaml", ".yml", ".js", ".cjs", ".mjs"].map((extension) => `.prettierrc${extension}`),
  ...[".js", ".cjs", ".mjs"].map((extension) => `prettier.config${extension}`),
  ...["biome.json", "biome.jsonc", ".oxfmtrc.json", ".oxfmtrc.jsonc"],
];
/** The statements that end in a semicolon, if the file uses them. */
const SIMPLE_STATEMENT = /^(Import|Variable)Declaration$|^(Expression|Return)Statement$/;

/** A file's formatting conventions, which new code follows. */
export interface Style {
  /** How types are written, if at all. */
  types: "typescript" | "jsdoc" | undefined;
  eol: string;
  indent: string;
  quote: string;
  /** A semicolon, or nothing. */
  semicolon: string;
  /** Whether a literal, and a list of parameters or arguments, ends in a comma when it is spread over lines. */
  trailingCommas: { literals: boolean; calls: boolean };
  /** The space inside `{ a }`, or nothing. */
  bracketSpace: string;
  /** Whether a lone parameter is written `(name) =>`. */
  arrowParentheses: boolean;
  width: number;
}

class Counter<Choice> {
  readonly #counts = new Map<Choice, number>();

  add(choice: Choice): void {
    this.#counts.set(choice, (this.#counts.get(choice) ?? 0) + 1);
  }

  getMostFrequent(fallback: Choice): Choice {
    return [...this.#counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? fallback;
  }
}

type StyleCounts = Record<"indents" | "quotes" | "semicolons" | "spaces", Counter<string>> &
  Record<"commas" | "callCommas" | "parentheses", Counter<boolean>>;

export function isTypeScript(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path);
}

/** The text of the nearest formatter settings. They are only searched, as some are code. */
function readFormatterSettings(project: Project, file: string): string | undefined {
  for (const directory of getAncestorDirectories(dirname(file))) {
    const settings = project.memoizePerSnapshot(`formatter in ${directory}`, () => {
      const read = (name: string): string | undefined =>
        containsEntry(directory, name) ? project.getText(join(directory, name)) : undefined;
      return FORMATTER_SETTINGS.map(read).find(Boolean) ?? /"prettier": *\{[^}]*/.exec(read("package.json") ?? "")?.[0];
    });
    if (settings || directory === project.root) return settings;
  }
  return undefined;
}

/** The smallest of `WIDTHS` that no line exceeds which a formatter could have wrapped. */
function inferLineWidth(text: string): number {
  const breakable = text
    .split("\n")
    .filter(
      (line) =>
        line.length < LOOKAROUND_LENGTH &&
        /[,({] ?\S./.test(line) &&
        /[)}\]][,;]?( \{)?\r?$/.test(line) &&
        !/^\s*(\/?\*|\/\/)|`|["'].{40,}["']/.test(line),
    );
  const longest = breakable.reduce((most, line) => Math.max(most, line.trimEnd().length), 0);
  return WIDTHS.find((width) => longest <= width) ?? 120;
}

function getChildren(node: Node): readonly (Node | null)[] {
  if (node.type === "ObjectExpression") return node.properties;
  if (node.type === "ArrayExpression") return node.elements;
  return node.type === "BlockStatement" || node.type === "ClassBody" ? node.body : [];
}

const styles = new WeakMap<SourceFile, Style>();

export function getStyle(project: Project, file: SourceFile): Style {
  if (!styles.has(file)) styles.set(file, readStyle(project, file));
  return styles.get(file) as Style;
}

/** Counts how often the file makes each choice. */
function countStyleChoices({ text, program }: SourceFile): StyleCounts {
  const counts: StyleCounts = {
    indents: new Counter(),
    quotes: new Counter(),
    semicolons: new Counter(),
    spaces: new Counter(),
    commas: new Counter(),
    callCommas: new Counter(),
    parentheses: new Counter(),
  };
  const { indents, quotes, semicolons, spaces, commas, callCommas, parentheses } = counts;
  walk(program, (node) => {
    if (node.type === "Literal" && typeof node.value === "string" && node.parent?.type !== "JSXAttribute") {
      quotes.add(text.charAt(node.start));
    }
    if (SIMPLE_STATEMENT.test(node.type) && !node.parent?.type.startsWith("For")) {
      semicolons.add(/\S;$/.test(text.slice(node.end - 2, node.end)) ? ";" : "");
    }
    if (node.type === "ArrowFunctionExpression" && node.params.length === 1) {
      const [only] = node.params;
      if (only?.type === "Identifier" && !only.typeAnnotation && !node.returnType) {
        parentheses.add(text[only.end] === ")");
      }
    }
    const lastArgument = node.type === "CallExpression" ? node.arguments.at(-1) : undefined;
    const closing = lastArgument ? text.slice(lastArgument.end, node.end) : "";
    if (closing.includes("\n")) callCommas.add(closing.startsWith(","));
    const children = getChildren(node);
    const [first, last] = [children[0], children.at(-1)];
    if (!first || !last) return;
    if (!text.slice(node.start, first.start).includes("\n")) {
      if (node.type === "ObjectExpression") spaces.add(first.start > node.start + 1 ? " " : "");
      return;
    }
    indents.add(getIndentAt(text, first.start).slice(getIndentAt(text, node.end - 1).length));
    if (node.type.endsWith("Expression")) commas.add(/^\s*,/.test(text.slice(last.end, node.end)));
  });
  return counts;
}

function readStyle(project: Project, file: SourceFile): Style {
  const { path, text } = file;
  const { indents, quotes, semicolons, spaces, commas, callCommas, parentheses } = countStyleChoices(file);
  const settings = readFormatterSettings(project, path);
  return {
    types: isTypeScript(path) ? "typescript" : undefined,
    eol: /\r?\n/.exec(text)?.[0] ?? "\n",
    indent: indents.getMostFrequent("  ") || "  ",
    quote: quotes.getMostFrequent('"'),
    semicolon: semicolons.getMostFrequent(";"),
    trailingCommas: {
      literals: commas.getMostFrequent(true),
      calls: callCommas.getMostFrequent(commas.getMostFrequent(true)),
    },
    bracketSpace: spaces.getMostFrequent(" "),
    arrowParentheses: parentheses.getMostFrequent(!/arrowParen\w+\W+(avoid|asNeeded)/.test(settings ?? "")),
    width: settings ? Number(/(?:print|line)Width\W+(\d+)/.exec(settings)?.[1] ?? DEFAULT_WIDTH) : inferLineWidth(text),
  };
}
