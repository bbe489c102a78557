import path from "node:path";
import { findAncestor, getDeclaredName, isClass, isFunction } from "@prompt-cache/analysis";
import type { Node, SourceFile } from "@prompt-cache/analysis";

/** Words that say nothing about which tool or list is meant. */
const STOP_WORDS = /^(TOOLS?|ALL|DEFINITIONS?|DECLARATIONS?|LIST|SET|DEFAULT)$/;
const FACTORY_VERBS = /^(CREATE|MAKE|BUILD|GET|DEFINE|REGISTER|NEW)$/;

/** `getPrice`, `get-price` and `get_price` as `["GET", "PRICE"]`. */
export function splitIdentifier(name: string): string[] {
  const spaced = name.replace(/([\p{Ll}\p{Nd}])(\p{Lu})|(\p{Lu})(?=\p{Lu}\p{Ll})/gu, "$1$3 $2");
  return spaced.toUpperCase().match(/[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}]*/gu) ?? [];
}

/** An identifier's words without stop words and factory verbs: `createBashTool` gives `["BASH"]`. */
export function getNamePrefix(name: string): string[] {
  const words = splitIdentifier(name);
  const namesTools = words.some((word) => /^TOOLS?$|^SERVER$/.test(word));
  return words.filter((word, i) => !STOP_WORDS.test(word) && !(i === 0 && namesTools && FACTORY_VERBS.test(word)));
}

/** The name prefixes of the functions and classes around `node`, innermost first, and then that of its file. */
export function getEnclosingPrefixes(node: Node, file: SourceFile): string[][] {
  const names: string[] = [];
  const isScope = (scope: Node): boolean => isFunction(scope) || isClass(scope);
  for (let scope = findAncestor(node, isScope); scope; scope = findAncestor(scope, isScope)) {
    const name = isFunction(scope) || isClass(scope) ? getDeclaredName(scope) : undefined;
    if (name && !/^(constructor|execute|handler|main)$/.test(name)) names.push(name);
  }
  const { name, dir } = path.parse(file.path);
  names.push(/^(index|route)$/.test(name) ? path.basename(dir) : name);
  return names.map(getNamePrefix).filter((words) => words.length > 0);
}

/** Allocates names that the file does not use in any scope. */
export class NameAllocator {
  readonly #file: SourceFile;
  readonly #allocated = new Set<string>();

  constructor(file: SourceFile) {
    this.#file = file;
  }

  isFree(name: string): boolean {
    return !this.#allocated.has(name) && this.#file.getIdentifiers(name).length === 0;
  }

  /** Reserves a name that the caller knows to be safe at module scope. False if it is already allocated. */
  reserve(name: string): boolean {
    if (this.#allocated.has(name)) return false;
    this.#allocated.add(name);
    return true;
  }

  /** The first free candidate, or as a last resort the one that `numbered` makes. */
  allocate(candidates: string[], numbered = (n: number) => `${candidates[0]}_${n}`): string {
    let name = candidates.find((candidate) => this.isFree(candidate));
    for (let n = 2; !name; n++) if (this.isFree(numbered(n))) name = numbered(n);
    this.#allocated.add(name);
    return name;
  }
}

/** Words as a constant's name, which cannot start with a digit. */
export function toConstantName(words: string[], suffix: string): string {
  const all = words.at(-1) === suffix ? words : [...words, suffix];
  return (/^\p{Nd}/u.test(all[0] ?? "") ? ["TOOL", ...all.filter((word) => word !== "TOOL")] : all).join("_");
}
