import { getPropertyName, getMemberName, skipParentWrappers, getStringValue, unwrapExpression } from "./nodes.ts";
import type { Node } from "./nodes.ts";
import { resolveBinding } from "./scope.ts";
import type { Binding } from "./scope.ts";
import type { SourceFile } from "./source-file.ts";

/** An imported value: `path` is empty for the module itself, and starts with the export's name. */
export interface ImportPath {
  specifier: string;
  path: string[];
}

/** The specifier in `require("x")`, `import("x")` or `await import("x")`. */
export function getLoadedSpecifier(node: Node): string | undefined {
  const inner = unwrapExpression(node);
  if (inner.type === "AwaitExpression") return getLoadedSpecifier(inner.argument);
  if (inner.type === "ImportExpression") return getStringValue(inner.source);
  if (inner.type !== "CallExpression" || inner.callee.type !== "Identifier") return undefined;
  return inner.callee.name === "require" ? getStringValue(inner.arguments[0]) : undefined;
}

export function getExportName(node: Node): string {
  return node.type === "Identifier" ? node.name : (getStringValue(node) ?? "");
}

/** Where a variable was imported from, by `import` or by a constant that holds a `require`. */
export function getBindingImport({ declaration, id }: Binding): ImportPath | undefined {
  if (declaration.parent?.type === "ImportDeclaration") {
    const specifier = declaration.parent.source.value;
    if (declaration.type === "ImportSpecifier") return { specifier, path: [getExportName(declaration.imported)] };
    return { specifier, path: declaration.type === "ImportDefaultSpecifier" ? ["default"] : [] };
  }
  if (declaration.type === "TSImportEqualsDeclaration") {
    const reference = declaration.moduleReference;
    return reference.type === "TSExternalModuleReference"
      ? { specifier: reference.expression.value, path: [] }
      : undefined;
  }
  if (declaration.type !== "VariableDeclarator" || !declaration.init) return undefined;
  const moduleImport = getRequiredPath(declaration.init);
  if (!moduleImport || declaration.id === id) return moduleImport;
  const key = skipParentWrappers(id).parent?.parent === declaration.id ? getPropertyName(id.parent) : undefined;
  return key === undefined ? undefined : { ...moduleImport, path: [...moduleImport.path, key] };
}

function resolveImportPath(node: Node, resolveRoot: (root: Node) => ImportPath | undefined): ImportPath | undefined {
  const path: string[] = [];
  let root = unwrapExpression(node);
  for (; root.type === "MemberExpression"; root = unwrapExpression(root.object)) {
    path.unshift(getMemberName(root) ?? "");
  }
  const specifier = getLoadedSpecifier(root);
  const origin = specifier === undefined ? resolveRoot(root) : { specifier, path: [] };
  return origin && { specifier: origin.specifier, path: [...origin.path, ...path] };
}

function getRequiredPath(node: Node): ImportPath | undefined {
  return resolveImportPath(node, () => undefined);
}

/** What an expression such as `ai.generateText` refers to, if it starts at an import. */
export function getImportPath(node: Node): ImportPath | undefined {
  return resolveImportPath(node, (root) => {
    const binding = resolveBinding(root);
    return binding && getBindingImport(binding);
  });
}

/** The names by which a file may call exports of these names: the names themselves, and what imports rename them to. */
export function getLocalNames(file: SourceFile, exported: string[]): Set<string> {
  const names = new Set<string>();
  for (const id of file.getIdentifiersIn(exported)) {
    const { parent } = id;
    const local =
      parent?.type === "ImportSpecifier" ? parent.local : parent?.type === "Property" ? parent.value : undefined;
    const holder =
      parent?.type === "MemberExpression" && parent.parent?.type === "VariableDeclarator" ? parent.parent.id : local;
    for (const candidate of [id, holder]) if (candidate?.type === "Identifier") names.add(candidate.name);
  }
  return names;
}

/** The specifiers of a file's `import` declarations, `require` calls and `import()` expressions. */
export function getImportedSpecifiers(file: SourceFile): string[] {
  const declared = file.program.body.flatMap((node) => (node.type === "ImportDeclaration" ? node.source.value : []));
  const loads = [...file.getIdentifiers("require").flatMap(({ parent }) => parent ?? []), ...file.importExpressions];
  return [...declared, ...loads.flatMap((node) => getLoadedSpecifier(node) ?? [])];
}
