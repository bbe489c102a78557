import { isBuiltin } from "node:module";
import path from "node:path";
import { getLoadedSpecifier } from "../ast/imports.ts";
import { getSourceText } from "../ast/source-file.ts";
import { SCHEMA_LIBRARIES } from "../models/schemas.ts";
import { isSdkPackage } from "../models/sdk-models.ts";
import { containsEntry, getAncestorDirectories, isTestFile } from "../project/files.ts";
import { getDeclaredDependencies, tryReadManifest } from "../project/manifest.ts";
import type { Project } from "../project/project.ts";

// Imports are read from text, since a cycle can run through a thousand files. A false match only adds an edge.
const IMPORT = /\b(from|import|require)\s*(\(\s*)?["']([^"'\n]{1,300})["']|\bimport\.meta\.glob\b/g;
const TYPE_CLAUSE = /(?:im|ex)port\s+type\s+(?:\{[^{}]*\}|\*(?: as \w+)?|[\w$]+)\s*$/y;
const RUNTIME_SCHEME = /^(?:node|bun|npm|jsr|https?|cloudflare):/;
const ASSET =
  /\.(?:json5?|css|scss|less|svg|png|jpe?g|gif|webp|ico|md|txt|ya?ml|html|wasm|node|woff2?)$|\?(?:raw|url)$/;

interface ImportEdge {
  specifier: string;
  /** The imported source file; undefined for a package, an asset or an unresolved import. */
  target: string | undefined;
  /** Whether the import is evaluated as the importer loads. `import type` and `import()` are not. */
  isEager: boolean;
}

/** Whether the clause in `text`, which ends before a `from` keyword, is `import type …` or `export type …`. */
function isTypeClause(text: string): boolean {
  TYPE_CLAUSE.lastIndex = Math.max(text.lastIndexOf("import "), text.lastIndexOf("export "));
  return TYPE_CLAUSE.test(text);
}

function getImportEdges(project: Project, file: string): ImportEdge[] {
  return project.memoizePerSnapshot(`imports of ${file}`, () => {
    const text = project.getText(file) ?? "";
    let previousIndex = 0;
    return Array.from(text.matchAll(IMPORT), ({ 0: match, 1: keyword, 2: parenthesis, 3: specifier, index }) => {
      const isDeferred =
        keyword === "from" ? isTypeClause(text.slice(previousIndex, index)) : keyword === "import" && !!parenthesis;
      previousIndex = index;
      const target = specifier === undefined ? undefined : project.resolvePath(specifier, file);
      return { specifier: specifier ?? match, target, isEager: !isDeferred };
    });
  });
}

/** Whether `specifier` names a built-in module, or a package that is declared or installed above `importer`. */
export function isPackageImport(project: Project, specifier: string, importer: string): boolean {
  if (specifier.startsWith(".")) return false;
  if (isBuiltin(specifier) || RUNTIME_SCHEME.test(specifier)) return true;
  if (isSdkPackage(specifier) || SCHEMA_LIBRARIES.test(specifier)) return true;
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  return getAncestorDirectories(path.dirname(importer)).some((directory) =>
    project.memoizePerSnapshot(`package ${name} in ${directory}`, () => {
      if (!containsEntry(directory, "package.json")) return containsEntry(directory, path.join("node_modules", name));
      const manifest = tryReadManifest(directory);
      const declared = { ...getDeclaredDependencies(manifest), ...manifest?.optionalDependencies };
      return (
        name in declared || `@types/${name}` in declared || containsEntry(directory, path.join("node_modules", name))
      );
    }),
  );
}

/** Whether `specifier` is imported by the code of `file`, rather than quoted in a comment or a string. */
function isImportedInCode(project: Project, file: string, specifier: string): boolean {
  const source = project.getSourceFile(file);
  if (!source || source.problem) return true;
  const isTypeOnly = (node: object): boolean =>
    ("importKind" in node && node.importKind === "type") || ("exportKind" in node && node.exportKind === "type");
  return (
    source.program.body.some((node) => "source" in node && node.source?.value === specifier && !isTypeOnly(node)) ||
    source.calls.some((call) => getLoadedSpecifier(call) === specifier || getSourceText(call.callee) === specifier)
  );
}

/** An import of neither a source file, a package nor an asset: a bundler's alias, or a file that is not generated yet. */
export interface UnresolvedImport {
  specifier: string;
  importer: string;
}

function findUnresolvedImport(project: Project, importer: string): UnresolvedImport | undefined {
  return project.memoizePerSnapshot(`unresolved import of ${importer}`, () => {
    const edge = getImportEdges(project, importer).find(
      ({ specifier, target, isEager }) =>
        isEager &&
        target === undefined &&
        !ASSET.test(specifier) &&
        !isPackageImport(project, specifier, importer) &&
        isImportedInCode(project, importer, specifier),
    );
    return edge && { specifier: edge.specifier, importer };
  });
}

/** The files that loading `file` loads. They include `file` only if it is part of a cycle. */
function getLoadedFiles(project: Project, file: string): Set<string> {
  return project.memoizePerSnapshot(`loaded by ${file}`, () => {
    const getTargets = (importer: string): string[] =>
      getImportEdges(project, importer).flatMap(({ specifier, target, isEager }) =>
        // An SDK does not import the code that uses it, even in a repository that holds both.
        isEager && target !== undefined && !isSdkPackage(specifier) ? target : [],
      );
    const files = new Set(getTargets(file));
    for (const importer of files) for (const target of getTargets(importer)) files.add(target);
    return files;
  });
}

/**
 * How loading the file `from` may load the file `to`: `"resolved"` through the project's imports, or through an
 * unresolved import, which may lead to any file. Undefined if it cannot. With `from === to` it finds an import cycle.
 */
export function findLoadPath(project: Project, from: string, to: string): "resolved" | UnresolvedImport | undefined {
  const files = getLoadedFiles(project, from);
  if (files.has(to)) return "resolved";
  for (const importer of [from, ...files]) {
    const unresolved = findUnresolvedImport(project, importer);
    if (unresolved) return unresolved;
  }
  return undefined;
}

/** Every file that imports `file`, directly or not, for values or types. Tests are included. */
export function findDependents(project: Project, file: string): Set<string> {
  const edgesByTarget = project.memoizePerSnapshot(findDependents, () => {
    const edges = project
      .listSourceFiles()
      .flatMap((importer) => getImportEdges(project, importer).map(({ target }) => ({ importer, target })));
    return Map.groupBy(edges, ({ target }) => target);
  });
  const dependents = new Set([file]);
  for (const target of dependents) for (const { importer } of edgesByTarget.get(target) ?? []) dependents.add(importer);
  dependents.delete(file);
  return dependents;
}

/** `file` and the files that load it, other than tests, in the order in which their module bodies are evaluated. */
export function getEvaluationOrder(project: Project, file: string): string[] {
  const dependents = [...findDependents(project, file)].filter((other) => !isTestFile(project.getRelativePath(other)));
  const pending = new Set([file, ...dependents.sort()]);
  const imported = new Set(dependents.flatMap((other) => getImportEdges(project, other).map(({ target }) => target)));
  const order: string[] = [];
  const visit = (importer: string | undefined): void => {
    if (importer === undefined || !pending.delete(importer)) return;
    for (const { target } of getImportEdges(project, importer)) visit(target);
    order.push(importer);
  };
  for (const entryPoint of [...dependents.filter((other) => !imported.has(other)), ...pending]) visit(entryPoint);
  return order;
}
