import { getExportName } from "../ast/imports.ts";
import type { ImportPath } from "../ast/imports.ts";
import { getMemberPath, skipParentWrappers, unwrapExpression } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findReferences, getDeclaredIdentifiers } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import { getSourceFile } from "../ast/source-file.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { memoize } from "../memoize.ts";
import { SCHEMA_LIBRARIES } from "../models/schemas.ts";
import { isSdkPackage } from "../models/sdk-models.ts";
import type { Project } from "../project/project.ts";
import { hashWord } from "../text/searchable-text.ts";

/** An export is a variable of the module, an expression, or another module's export. */
export type Export = { node: Node } & ({ local: string } | { expression: Node } | { from: ImportPath });

export interface ExportTable {
  named: Map<string, Export>;
  /** The specifiers of `export * from`. */
  stars: string[];
  /** What `module.exports` is set to. */
  whole?: Node;
}

const WHOLE_MODULE = "";

/** `name` for the target `exports.name`, and `WHOLE_MODULE` for `module.exports`. */
function getCommonJsExportName(target: Node): string | undefined {
  const match = /^(?:module\.)?exports(?:\.([^.]+))?$/.exec(getMemberPath(target).join("."));
  return match ? (match[1] ?? WHOLE_MODULE) : undefined;
}

function addCommonJsExport(table: ExportTable, expression: Node): void {
  if (expression.type !== "AssignmentExpression") return;
  const name = getCommonJsExportName(expression.left);
  if (name === WHOLE_MODULE) table.whole = expression.right;
  else if (name) table.named.set(name, { node: expression, expression: expression.right });
}

export const getExportTable = memoize((file: SourceFile): ExportTable => {
  const table: ExportTable = { named: new Map(), stars: [] };
  for (const node of file.program.body) {
    if (node.type === "ExportNamedDeclaration") {
      for (const id of getDeclaredIdentifiers(node.declaration)) {
        table.named.set(getExportName(id), { node: id, local: getExportName(id) });
      }
      for (const specifier of node.specifiers) {
        const local = getExportName(specifier.local);
        const target = node.source ? { from: { specifier: node.source.value, path: [local] } } : { local };
        table.named.set(getExportName(specifier.exported), { node: specifier, ...target });
      }
    } else if (node.type === "ExportAllDeclaration") {
      const specifier = node.source.value;
      if (node.exported) table.named.set(getExportName(node.exported), { node, from: { specifier, path: [] } });
      else table.stars.push(specifier);
    } else if (node.type === "ExportDefaultDeclaration") {
      const [id = unwrapExpression(node.declaration)] = getDeclaredIdentifiers(node.declaration);
      table.named.set("default", id.type === "Identifier" ? { node, local: id.name } : { node, expression: id });
    } else if (node.type === "TSExportAssignment") {
      table.whole = node.expression;
    } else if (node.type === "ExpressionStatement") {
      addCommonJsExport(table, node.expression);
    }
  }
  return table;
});

/** Whether `node` is exported as it stands: by `export { … }`, `export default`, or an assignment to `exports`. */
export function isExportedValue(node: Node): boolean {
  const outer = skipParentWrappers(node);
  const { parent } = outer;
  if (/^(ExportSpecifier|ExportDefaultDeclaration|TSExportAssignment)$/.test(parent?.type ?? "")) return true;
  if (parent?.type === "Property") return parent.value === outer && isExportedValue(parent.parent as Node);
  return (
    parent?.type === "AssignmentExpression" &&
    parent.right === outer &&
    getCommonJsExportName(parent.left) !== undefined
  );
}

/** Whether code outside the module or TypeScript namespace that declares `binding` can read it. */
export function isExported(binding: Binding): boolean {
  const { declaration, kind } = binding;
  const statement = declaration.type === "VariableDeclarator" ? declaration.parent : declaration;
  const hasExportKeyword =
    kind !== "parameter" && /^Export(Named|Default)Declaration$/.test(statement?.parent?.type ?? "");
  return hasExportKeyword || findReferences(binding).some(isExportedValue);
}

/** The source file that `specifier` names at `node`. An SDK resolves to none, even in a repository that holds its source. */
export function resolveProjectImport(project: Project, specifier: string, node: Node): SourceFile | undefined {
  const isModelled = SCHEMA_LIBRARIES.test(specifier) || isSdkPackage(specifier);
  return isModelled ? undefined : project.resolveSourceFile(specifier, getSourceFile(node).path);
}

/** For each barrel, the `export *` specifier that last provided each name. No other specifier may provide it too. */
const getLastSpecifiers = memoize<SourceFile, Map<string, string>>(() => new Map());

/** The export `name` of `file`, or of the file that it re-exports with `export *`. */
export function findExport(
  project: Project,
  file: SourceFile,
  name: string,
  seen = new Set<SourceFile>(),
): Export | undefined {
  const { named, stars } = getExportTable(file);
  if (named.has(name) || stars.length === 0 || seen.has(file)) return named.get(name);
  seen.add(file);
  const lastSpecifiers = getLastSpecifiers(file);
  const search = (specifiers: string[], mayExport: (path: string) => unknown): Export | undefined => {
    for (const specifier of specifiers) {
      const path = project.resolvePath(specifier, file.path);
      const next = path !== undefined && mayExport(path) ? project.getSourceFile(path) : undefined;
      const found = next && findExport(project, next, name, seen);
      if (!found) continue;
      lastSpecifiers.set(name, specifier);
      return found;
    }
    return undefined;
  };
  // A barrel can lead to hundreds of files. Only those that contain the name, or are barrels, need parsing.
  const last = lastSpecifiers.get(name);
  const hash = hashWord(name);
  return (
    search(last === undefined ? [] : [last], () => true) ??
    search(stars, (path) => project.getSearchableText(path).has(name, hash)) ??
    search(stars, (path) => project.getText(path)?.includes("export *"))
  );
}
