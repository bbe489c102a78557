import path from "node:path";
import type { Project } from "../project/project.ts";
import { getCalleeName, isCall, isGetter, getReceiver } from "../ast/nodes.ts";
import type { Node, NodeOfType } from "../ast/nodes.ts";
import { getSourceText } from "../ast/source-file.ts";
import type { SourceFile } from "../ast/source-file.ts";
import {
  findDeclarations,
  findOrderListNames,
  getListName,
  isForwarding,
  getLocalName,
  getDeclarationsByListName,
  mayContainOrderLists,
} from "./declarations.ts";
import type { ListDeclaration } from "./declarations.ts";
import { OrderList, splitListId, unwrapFreeze } from "./order-list.ts";
import { findReads } from "./orderings.ts";
import { resolveDeclaration } from "./values.ts";

/** A list that needs no lock entry to be pinned, and the node at which a file shows that. */
export interface ListReference {
  list: OrderList;
  node: Node;
}

/** The lists that an expression only forwards, whole or filtered; undefined if it creates a list. */
function getForwardedLists(node: Node): Node[] | undefined {
  const value = unwrapFreeze(node);
  const getAll = (...sides: Node[]): Node[] => sides.flatMap((side) => getForwardedLists(side) ?? []);
  switch (value.type) {
    case "Identifier":
    case "MemberExpression":
      return [value];
    case "ConditionalExpression":
      return getAll(value.consequent, value.alternate);
    case "LogicalExpression":
      return getAll(value.left, value.right);
    case "ArrayExpression": {
      const [only, ...others] = value.elements;
      return only?.type === "SpreadElement" && others.length === 0 ? getForwardedLists(only.argument) : undefined;
    }
    default: {
      const receiver = isCall(value) && /^(filter|slice)$/.test(getCalleeName(value)) && getReceiver(value);
      return receiver ? getForwardedLists(receiver) : undefined;
    }
  }
}

/** What an import or export gives the name `id` to, if that was declared under another. */
function getRenamedReferences(id: Node): Node[] {
  const { parent } = id;
  if (parent?.type === "ImportDefaultSpecifier") return [id];
  if (parent?.type === "ImportSpecifier") return getSourceText(parent.imported) === getSourceText(id) ? [] : [id];
  const isLocalExport =
    parent?.type === "ExportSpecifier" && !(parent.parent as NodeOfType<"ExportNamedDeclaration">).source;
  return isLocalExport && getSourceText(parent.local) !== getSourceText(id) ? [parent.local] : [];
}

/** The lists that a file names as order lists, or passes as `toolOrder` or to `orderTools`. */
export function findOrderLists(project: Project, file: SourceFile): ListReference[] {
  const byFile = project.memoizePerSnapshot(findOrderLists, () => new Map<SourceFile, ListReference[]>());
  return byFile.getOrInsertComputed(file, () =>
    mayContainOrderLists(file.text) ? findListReferences(project, file) : [],
  );
}

/** Whether `declaration` is a constant spelled `TOOL_ORDER`, which is pinned even if it is empty or unreadable. */
function isOrderConstant({ name, node }: ListDeclaration): boolean {
  return name.endsWith("TOOL_ORDER") && node.type !== "Property";
}

/** Whether a list has tool names or tools, rather than settings or a schema. */
function isToolOrder({ entries, declaration, containsTools, isReadable }: OrderList): boolean {
  if (!isReadable) return isOrderConstant(declaration);
  return !containsTools || entries.some(({ isDefinition }) => isDefinition);
}

function findListReferences(project: Project, file: SourceFile): ListReference[] {
  const listReferences = new Map<OrderList, ListReference>();
  const addList = (declaration: ListDeclaration | undefined, node: Node): void => {
    const list = declaration && OrderList.get(project, declaration);
    if (!list || !isToolOrder(list) || listReferences.has(list)) return;
    listReferences.set(list, { list, node: list.file === file ? list.declaration.id : node });
  };
  const addReferencedLists = (references: Node[] = []): void =>
    references.forEach((reference) => addList(resolveDeclaration(project, reference), reference));

  for (const name of findOrderListNames(file)) {
    for (const declaration of findDeclarations(file, name)) {
      if (/Function/.test(unwrapFreeze(declaration.value).type) && !isGetter(declaration.node)) continue;
      const references = getForwardedLists(declaration.value);
      // A reference to JSON, to a schema's options or to a package has no declaration of its own.
      const isForwarded = references?.some((reference) => resolveDeclaration(project, reference));
      if (isForwarded) addReferencedLists(references);
      else addList(declaration, declaration.id);
    }
    addReferencedLists(file.getIdentifiers(name).flatMap(getRenamedReferences));
  }
  for (const call of file.calls) {
    if (getCalleeName(call) === "orderTools" && call.arguments[1]) {
      addReferencedLists(getForwardedLists(call.arguments[1]));
    }
  }
  return [...listReferences.values()];
}

/** The lists that `name` may mean in a file: the one with that full name, or else all whose name ends so. */
export function findListsByName(project: Project, file: SourceFile, name: string): OrderList[] {
  const declarationsByName = getDeclarationsByListName(file, getLocalName(name));
  const exact = declarationsByName.get(name);
  const declarations = exact
    ? [exact]
    : [...declarationsByName].flatMap(([listName, declaration]) =>
        listName.endsWith(`.${name}`) && !isForwarding(declaration) ? declaration : [],
      );
  return declarations.map((declaration) => OrderList.get(project, declaration));
}

/** An id or name without the `~2` or `~3` that distinguishes lists with the same name. */
export function stripOrdinal(id: string): string {
  return id.replace(/~\d+$/, "");
}

/** The lists whose id equals `id` apart from its ordinal, in source order. */
export function findListsWithSameName(project: Project, id: string): OrderList[] {
  const parts = splitListId(id);
  const file = project.getSourceFile(path.join(project.root, parts.path));
  return [...(file ? getDeclarationsByListName(file, getLocalName(parts.name)) : [])]
    .filter(([name]) => stripOrdinal(name) === stripOrdinal(parts.name))
    .map(([, declaration]) => OrderList.get(project, declaration));
}

/** The list that the expression `node` is or refers to. */
export function resolveList(project: Project, node: Node): OrderList | undefined {
  const declaration = resolveDeclaration(project, node);
  return declaration && getListName(declaration.node) ? OrderList.get(project, declaration) : undefined;
}

/** The lists that `file` imports or declares under one of `names`, and reads. */
export function findReadLists(project: Project, file: SourceFile, names: readonly string[]): OrderList[] {
  const reads = names.flatMap((name) => findReads(file, name));
  return [...new Set(reads.flatMap((read) => resolveList(project, read) ?? []))];
}
