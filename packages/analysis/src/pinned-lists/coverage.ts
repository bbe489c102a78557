import { isDeferred } from "../interpreter/deferred-tools.ts";
import { memoize } from "../memoize.ts";
import type { Project } from "../project/project.ts";
import { getDefinitions } from "../models/definition-index.ts";
import { getPropertyName, skipParentWrappers, getMemberPath, getStringValue, walk } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { isNamed } from "./entries.ts";
import { findOrderLists } from "./find.ts";
import { matchDeclaration } from "./declarations.ts";
import type { NamedEntry, OrderList } from "./order-list.ts";
import { parseFilesWithWord } from "./tool-finder.ts";
import { isJoined, isRendered, findReads } from "./orderings.ts";
import type { ListUse } from "./uses.ts";

/** Whether a tool is sent some other way: by another order list, or as `[…, TOOLS.name]`. */
function isListedElsewhere(project: Project, name: string): boolean {
  return parseFilesWithWord(project, name).some(
    (file) =>
      findOrderLists(project, file).some(({ list }) => !list.containsTools && list.names.includes(name)) ||
      findReads(file, name).some(
        (read) => read.type === "MemberExpression" && skipParentWrappers(read).parent?.type === "ArrayExpression",
      ),
  );
}

/** The tools written in the source that a list orders and does not name. */
export function findOmittedTools({ list, tools }: ListUse): string[] {
  if (list.names.includes(null)) return [];
  const listed = new Set(list.names);
  const prefixTools = tools
    .filter(isNamed)
    .filter(({ isDefinition, value }) => isDefinition && value && !isDeferred(value));
  const definedNames = new Set(prefixTools.map(({ name }) => name));
  const omitted = [...definedNames].filter((name) => !listed.has(name));
  // A list that leaves most tools out is a selection, unless its name says that it is the order of them all.
  if (list.declaration.name !== "TOOL_ORDER" && omitted.length > definedNames.size / 2) return [];
  return omitted.filter((name) => !isListedElsewhere(list.project, name));
}

/** The words that a file writes as keys, variables or values, any of which may become a tool's name. */
const getDeclaredWords = memoize((file: SourceFile) => {
  const words = new Set<string | undefined>();
  walk(file.program, (node) => {
    words.add(
      node.type === "AssignmentExpression"
        ? getMemberPath(node.left).at(-1)
        : (getPropertyName(node) ?? matchDeclaration(node)?.name),
    );
    const isMention = /^(ArrayExpression|SwitchCase|BinaryExpression|TSLiteralType)$/.test(
      skipParentWrappers(node).parent?.type ?? "",
    );
    if (!isMention) words.add(getStringValue(node));
  });
  return words;
});

/** The names in a list that no tool has, here or anywhere else. Any name may be that of a run-time tool. */
export function findUnknownNames({ list, tools }: ListUse): NamedEntry[] {
  if (!tools.every(isNamed)) return [];
  const known = new Set(tools.map(({ name }) => name));
  const mayNameATool = (name: string): boolean =>
    [list.file, ...parseFilesWithWord(list.project, name)].some((file) => getDeclaredWords(file).has(name));
  return list.entries.filter(isNamed).filter(({ name }) => !known.has(name) && !mayNameATool(name));
}

/** Whether a list that is named like an order of tools lists something else, such as hardware or a toolbar's buttons. */
export function isUnrelated(list: OrderList): boolean {
  if (list.containsTools) return false;
  // An evaluation's `expectedToolOrder` is a sequence of calls, and a `sortedToolOrder` is a copy.
  if (/^sorted|expected|actual|observed/i.test(list.declaration.name)) return true;
  const names = list.entries.filter(isNamed).map(({ name }) => name);
  const definitions = getDefinitions(list.file, list.project);
  const defined = new Set(
    definitions.map(({ name, node }) => getStringValue(name) ?? getPropertyName(skipParentWrappers(node).parent)),
  );
  if (names.some((name) => defined.has(name))) return false;
  // No tool's name has a space, or is a separator such as "|".
  if (names.some((name) => /\s|^[^\p{L}\p{N}*]+$/u.test(name))) return true;
  const isDisplayed = (read: Node): boolean => (isJoined(read) ? defined.size > 0 : isRendered(read));
  const reads = findReads(list.file, list.declaration.name);
  return reads.length > 0 && reads.every(isDisplayed);
}
