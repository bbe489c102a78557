import type { AccessPath } from "./access-path.ts";

/** Models of JavaScript's built-in functions: what each does with the arrays and objects that it receives. */

export const splitWords = (list: string): string[] => list.split(" ");
const mapNamesTo = <Value>(list: string, value: Value): [string, Value][] =>
  splitWords(list).map((name) => [name, value]);

/** Schema methods that keep an argument and return it from `parse`. Valibot's `optional` takes one after the schema. */
export const DEFAULT_METHODS = new Set(
  splitWords("default prefault catch fallback optional exactOptional nullable nullish undefinedable"),
);

export const ADDERS = new Set(splitWords("push unshift splice"));
export const MUTATORS = new Set([...ADDERS, ...splitWords("pop shift sort reverse fill copyWithin")]);
export const REORDERERS = new Set(splitWords("sort toSorted reverse toReversed"));

/** Methods that take a callback, with the indexes of the parameters that receive an item and the list. */
export const ITERATORS = new Map<string, { items: number[]; list?: number }>([
  ...mapNamesTo("map flatMap filter forEach some every find findLast findIndex findLastIndex", { items: [0], list: 2 }),
  ...mapNamesTo("sort toSorted", { items: [0, 1] }),
  ...mapNamesTo("then", { items: [0] }),
]);

/** Methods, by which part of the receiver their result aliases. */
export const READERS = new Map<string, "item" | "copy" | "nothing">([
  ...mapNamesTo("at find findLast pop shift", "item" as const),
  ...mapNamesTo(
    "filter slice splice concat sort toSorted reverse toReversed fill copyWithin values catch finally clone",
    "copy" as const,
  ),
  ...mapNamesTo(
    "join includes indexOf keys toString hasOwnProperty parse safeParse parseAsync safeParseAsync",
    "nothing" as const,
  ),
]);

export const READING_FUNCTIONS =
  /^(console\.\w+|JSON\.stringify|structuredClone|Object\.(keys|hasOwn)|Array\.isArray|Boolean|String|Number|Math\.\w+|Response\.json)$/;

/** Functions that may write to their first argument. */
export const WRITING_FUNCTIONS = /^(Object\.(assign|defineProperty|defineProperties|setPrototypeOf)|Reflect\.\w+)$/;

/** Functions, with the mapping from an access path in their argument to one in their result. */
export const COPYING_FUNCTIONS = new Map<string, (path: AccessPath) => AccessPath | undefined>([
  ...mapNamesTo("Object.freeze Promise.resolve Promise.all", (path: AccessPath) => path),
  ...mapNamesTo("Object.values Array.from", (path: AccessPath) => path.readMember()?.prepend()),
  ["Object.entries", (path) => path.readMember()?.prepend("1").prepend()],
  ["Object.fromEntries", (path) => path.readMember()?.readMember("1")?.prepend()],
]);

/** Functions and methods whose result depends on their receiver and arguments alone, and that change neither. */
export const PURE_FUNCTIONS =
  /^(String|Number|Boolean|parseInt|parseFloat|JSON\.stringify|Object\.(keys|values|entries|fromEntries|freeze)|Array\.(from|isArray)|Math\.(?!random)\w+)$/;
export const PURE_METHODS = new Set([
  ...splitWords("join map flatMap flat filter find some every slice concat includes indexOf at toSorted toReversed"),
  ...splitWords("trim trimStart trimEnd toUpperCase toLowerCase toString toFixed replace replaceAll repeat split"),
  ...splitWords("padStart padEnd startsWith endsWith charAt substring"),
]);
