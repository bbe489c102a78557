import { memoize } from "../memoize.ts";
import {
  getEnclosingFunction,
  isCall,
  isClass,
  getPropertyName,
  getMemberName,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getSourceFile } from "../ast/source-file.ts";
import type { SourceFile } from "../ast/source-file.ts";

/** A variable, field, property, default export or function: anything that gives a list a name. */
export interface ListDeclaration {
  node: Node;
  /** Where the name is written. */
  id: Node;
  name: string;
  value: Node;
}

/** `TOOL_ORDER`, `*_TOOL_ORDER` and their camel-case equivalents. */
export function isOrderListName(name: string): boolean {
  return /(^|[_#])(TOOL_ORDER|toolOrder)$|ToolOrder$/.test(name);
}

/** False only for text that neither declares an order list nor passes one. */
export function mayContainOrderLists(text: string): boolean {
  return /TOOL_ORDER|[tT]oolOrder|orderTools/.test(text);
}

/** The words in `file` that are spelled like the name of an order list. */
export const findOrderListNames = memoize((file: SourceFile): string[] => {
  if (!mayContainOrderLists(file.text)) return [];
  return [...new Set(file.text.match(/#?[\p{ID_Continue}$]+/gu))].filter(isOrderListName);
});

function isNonEmptyArray(node: Node): boolean {
  const value = unwrapExpression(node);
  return value.type === "ArrayExpression" && value.elements.some((element) => element?.type !== "SpreadElement");
}

/** Of `given ?? ["a", "b"]`, the default: that is the list which the source writes. */
function getDefaultList(node: Node): Node {
  const value = unwrapExpression(node);
  const hasDefault = value.type === "LogicalExpression" && value.operator !== "&&" && isNonEmptyArray(value.right);
  return hasDefault ? value.right : node;
}

export function matchDeclaration(node: Node | null | undefined): ListDeclaration | undefined {
  const create = (id: Node | null, name: string | undefined, value: Node | null): ListDeclaration | undefined =>
    node && id && name && value ? { node, id, name, value: getDefaultList(value) } : undefined;
  switch (node?.type) {
    case "VariableDeclarator":
      return create(node.id, node.id.type === "Identifier" ? node.id.name : undefined, node.init);
    case "AssignmentPattern":
      return node.left.type === "Identifier" && isNonEmptyArray(node.right)
        ? create(node.left, node.left.name, node.right)
        : undefined;
    case "Property":
      return node.parent?.type === "ObjectExpression" ? create(node.key, getPropertyName(node), node.value) : undefined;
    case "PropertyDefinition":
    case "MethodDefinition":
      return create(node.key, getPropertyName(node), node.value);
    case "FunctionDeclaration":
      return create(node.id, node.id?.name, node);
    case "ExportDefaultDeclaration":
      return "id" in node.declaration && node.declaration.id ? undefined : create(node, "default", node.declaration);
    case "AssignmentExpression": {
      const target = unwrapExpression(node.left);
      const isField = node.operator === "=" && target.type === "MemberExpression";
      return isField ? create(target.property, getMemberName(target), node.right) : undefined;
    }
    default:
      return undefined;
  }
}

/** The declarations in a file whose local name is `name`, in source order. */
export function findDeclarations(file: SourceFile, name: string): ListDeclaration[] {
  const byIdentifier = file.getIdentifiers(name).flatMap(({ parent }) => [parent, parent?.parent]);
  const byQuotedKey = file.objects.flatMap(({ properties }) =>
    properties.filter((part) => getPropertyName(part) === name),
  );
  const candidates = new Set([...byIdentifier, ...byQuotedKey, ...(name === "default" ? file.program.body : [])]);
  return [...candidates]
    .flatMap((node) => matchDeclaration(node) ?? [])
    .filter((declaration) => declaration.name === name)
    .sort((a, b) => a.node.start - b.node.start);
}

/** A declaration's name, prefixed with those of the classes, functions and objects around it: `Agent.run.toolOrder`. */
function getQualifiedName({ node, name }: ListDeclaration): string {
  const parts = [name];
  let isArgument = false;
  for (let ancestor = node.parent; ancestor; ancestor = ancestor.parent) {
    isArgument ||= isCall(ancestor);
    // What a function calls a request's result says nothing about the list, and is often renamed.
    if (isArgument && ancestor.type === "VariableDeclarator" && getEnclosingFunction(ancestor)) continue;
    const outer =
      isClass(ancestor) && ancestor.type === "ClassDeclaration" ? ancestor.id?.name : matchDeclaration(ancestor)?.name;
    if (outer && outer !== "constructor") parts.unshift(outer);
  }
  return parts.join(".");
}

/** Whether `declaration` is a property, such as `{ tools }`, that creates no list of its own. */
export function isForwarding({ node, value }: ListDeclaration): boolean {
  return node.type === "Property" && /^(?:Identifier|MemberExpression|Literal)$/.test(unwrapExpression(value).type);
}

/** The declarations called `name`, by list name. Repeats of a qualified name end in `~2`, `~3` and so on. */
export function getDeclarationsByListName(file: SourceFile, name: string): Map<string, ListDeclaration> {
  return getDeclarationCache(file).getOrInsertComputed(name, () => assignListNames(file, name));
}

const getDeclarationCache = memoize<SourceFile, Map<string, Map<string, ListDeclaration>>>(() => new Map());

function assignListNames(file: SourceFile, name: string): Map<string, ListDeclaration> {
  const named = new Map<string, ListDeclaration>();
  const counts = new Map<string, number>();
  const declarations = findDeclarations(file, name);
  // A request's `tools` has a name even if it only forwards a list. It takes the last ordinals, so as to change no other.
  const forwarding = name === "tools" ? declarations.filter(isForwarding) : [];
  for (const declaration of [...declarations.filter((other) => !isForwarding(other)), ...forwarding]) {
    const qualified = getQualifiedName(declaration);
    const count = (counts.get(qualified) ?? 0) + 1;
    counts.set(qualified, count);
    named.set(count === 1 ? qualified : `${qualified}~${count}`, declaration);
  }
  return named;
}

/** The last segment of `listName`, without its ordinal. */
export function getLocalName(listName: string): string {
  return listName.replace(/^.*\.|~\d+$/g, "");
}

/** The name that the lock gives to the list in a variable declarator, class field or property. */
export function getListName(node: Node): string | undefined {
  const name = matchDeclaration(node)?.name;
  return (
    name && [...getDeclarationsByListName(getSourceFile(node), name)].find(([, other]) => other.node === node)?.[0]
  );
}
