import { findAncestor, findProperty, getStringValue } from "@prompt-cache/analysis";
import { getContainerName } from "../ast/containers.ts";
import type { EditBuffer } from "../text/edit-buffer.ts";
import { printItems } from "../text/layout.ts";
import { getEnclosingPrefixes, getNamePrefix, splitIdentifier } from "../text/names.ts";
import type { NameAllocator } from "../text/names.ts";
import { getConstAssertion, printString } from "../text/snippets.ts";
import { getOrderedNames } from "./forms.ts";
import type { Ordering } from "./forms.ts";

const ORDER_COMMENT = "// Order is part of the prompt cache's key: add new tools at the end.";
/** Variable names that describe a request or its result, and so say nothing about its tools. */
const GENERIC_NAME =
  /^(RES|RESULT|RESPONSE|REPLY|STREAM|COMPLETION|MESSAGE|MSG|RUNNER|OUTPUT|PARAMS|REQUEST|OPTIONS|BODY)\d*$/;

export interface OrderConstant {
  name: string;
  declaration: { statementIndex: number; text: string };
  isNew: boolean;
}

/** The name prefixes that may distinguish a list in its file, best first: its variable's, agent's and function's. */
function getNamePrefixes({ list, node }: Ordering, buffer: EditBuffer): string[][] {
  const options = list.requests[0]?.options;
  const call = list.requests[0]?.node;
  const variable =
    call?.type === "NewExpression" ? findAncestor(call, ({ type }) => type === "VariableDeclarator") : undefined;
  const own = [
    getContainerName(list.literal),
    variable?.type === "VariableDeclarator" && variable.id.type === "Identifier" ? variable.id.name : undefined,
    options && getStringValue(findProperty(options, "name")?.value),
  ].map((name) => getNamePrefix(name ?? "").filter((word) => !GENERIC_NAME.test(word) && word !== "FUNCTION"));
  return [...own, ...getEnclosingPrefixes(node, buffer.file)].filter((words) => words.length > 0 && words.length < 5);
}

/** Declares a file's order lists. Lists with the same names share one. */
export class OrderConstants {
  readonly #buffer: EditBuffer;
  readonly #names: NameAllocator;
  readonly #orderings: Ordering[];
  readonly #declared = new Map<string, OrderConstant>();

  constructor(buffer: EditBuffer, names: NameAllocator, orderings: Ordering[]) {
    this.#buffer = buffer;
    this.#names = names;
    this.#orderings = orderings;
  }

  #chooseName(ordering: Ordering, names: string[]): string {
    const others = this.#orderings.filter((other) =>
      getOrderedNames(other).some((otherWords) => otherWords.join() !== names.join()),
    );
    const otherPrefixes = others.map((other) => getNamePrefixes(other, this.#buffer).map(String));
    // A prefix is usable if no other list has it at the same or a better rank.
    const prefixes = getNamePrefixes(ordering, this.#buffer).filter(
      (words, rank) => !otherPrefixes.some((otherWords) => otherWords.slice(0, rank + 1).includes(String(words))),
    );
    const otherNames = new Set(
      others
        .flatMap(getOrderedNames)
        .filter((otherWords) => otherWords.join() !== names.join())
        .flat(),
    );
    // The last resort is the first tool name that no other list has.
    prefixes.push(splitIdentifier(names.find((name) => !otherNames.has(name)) ?? names[0] ?? ""));
    const candidates = prefixes
      .filter(([first = "0"]) => !/^\p{Nd}/u.test(first))
      .map((words) => `${words.join("_")}_TOOL_ORDER`);
    const isOnly = others.length === 0 && !/\bconst \w+_TOOL_ORDER\b/.test(this.#buffer.source);
    return this.#names.allocate(isOnly ? ["TOOL_ORDER", ...candidates] : candidates, (n) => `LIST_${n}_TOOL_ORDER`);
  }

  /** `rank` orders the declaration among those with the same `statementIndex`. */
  declare(ordering: Ordering, names: string[], statementIndex: number, rank: number): OrderConstant {
    const buffer = this.#buffer;
    const { style } = buffer;
    // A comparator looks up any string, and a lookup needs the names as types.
    const isTyped = style.types !== undefined && ordering.form !== "rank";
    const key = JSON.stringify(names);
    const shared = this.#declared.get(`${isTyped}${key}`);
    // A shared declaration cannot move up, since a record of tools may have been appended to it.
    if (shared && shared.declaration.statementIndex <= statementIndex) return { ...shared, isNew: false };
    const name = this.#chooseName(ordering, names);
    const items = names.map((one) => ({ text: printString(one, style) }));
    const [before, after] = isTyped ? getConstAssertion(style) : ["", ""];
    const delimiters = { open: `const ${name} = ${before}[`, close: `]${after}${style.semicolon}` };
    const text = ORDER_COMMENT + style.eol + printItems(buffer, items, delimiters);
    const constant = { name, declaration: buffer.declare(statementIndex, rank, text), isNew: true };
    this.#declared.set(`${isTyped}${key}`, constant);
    return constant;
  }
}
