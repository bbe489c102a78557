// Resolves names across files by syntax. A result is only a candidate for the source line, so a guess is acceptable.
import {
  findAncestor,
  findBinding,
  findExport,
  getBindingImport,
  getCalleeName,
  getDeclaredName,
  getExportTable,
  getImportPath,
  getInitializer,
  getMemberName,
  getSourceFile,
  isClass,
  isFunction,
  resolveBinding,
  resolveProjectImport,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { CallNode, FunctionNode, ImportPath, Node, Project, SourceFile } from "@prompt-cache/analysis";

/** The most aliases and re-exports that are followed. */
const MAX_ALIAS_COUNT = 12;
/** A word that is in more files than this identifies nothing. */
const MAX_FILES_PER_WORD = 20;

const BUILT_IN_PROTOTYPES = [Array, String, Map, Set, Promise].map(({ prototype }) => prototype as object);

export function isBuiltInMethod(name: string): boolean {
  return BUILT_IN_PROTOTYPES.some((prototype) => name in prototype);
}

export function parseFilesWithWord(project: Project, word: string): SourceFile[] {
  const paths = project.findFilesWithWord(word);
  return paths.length > MAX_FILES_PER_WORD ? [] : paths.flatMap((path) => project.getSourceFile(path) ?? []);
}

/** The expression or declared identifier that `imported` refers to, and the member names that are left to read from it. */
export function resolveImport(
  project: Project,
  imported: ImportPath,
  importer: Node,
  depth = 0,
): { node: Node; path: string[] } | undefined {
  const file = depth < MAX_ALIAS_COUNT ? resolveProjectImport(project, imported.specifier, importer) : undefined;
  if (!file) return undefined;
  const [name = "default", ...path] = imported.path;
  const found = findExport(project, file, name);
  if (!found) {
    const { whole } = getExportTable(file);
    return whole && { node: whole, path: name === "default" ? path : imported.path };
  }
  if ("from" in found) {
    return resolveImport(project, { ...found.from, path: [...found.from.path, ...path] }, found.node, depth + 1);
  }
  const node = "expression" in found ? found.expression : findBinding(found.local, found.node)?.id;
  return node && { node, path };
}

/** The expression or function behind `node`, through constants and imports. */
export function resolveConstant(project: Project, node: Node): Node {
  let value = unwrapExpression(node);
  for (let count = 0; count < MAX_ALIAS_COUNT; count++) {
    const binding = resolveBinding(value);
    if (binding?.kind === "function") return binding.declaration;
    const imported = binding ? getBindingImport(binding) : getImportPath(value);
    const target = imported && resolveImport(project, imported, value);
    const isPlainConstant = !imported && binding?.kind === "const" && binding.id.parent === binding.declaration;
    const next = target?.path.length === 0 ? target.node : isPlainConstant ? getInitializer(binding) : undefined;
    if (!next) break;
    value = unwrapExpression(next);
  }
  return value;
}

/** The project's functions that `call` can invoke. Unless `isExact`, they are methods that only match by name. */
export function findCallees(project: Project, call: CallNode): { functions: FunctionNode[]; isExact: boolean } {
  const callee = resolveConstant(project, call.callee);
  if (isFunction(callee)) return { functions: [callee], isExact: true };
  const name = callee.type === "MemberExpression" ? getMemberName(callee) : undefined;
  if (!name || callee.type !== "MemberExpression") return { functions: [], isExact: false };
  const findMethods = (file: SourceFile): FunctionNode[] => file.functions.filter((fn) => getDeclaredName(fn) === name);

  const file = getSourceFile(callee);
  if (callee.object.type === "ThisExpression") {
    const owner = findAncestor(callee, isClass);
    const functions = findMethods(file).filter((fn) => findAncestor(fn, isClass) === owner);
    if (functions.length > 0) return { functions, isExact: true };
  }
  const files = isBuiltInMethod(name) ? [] : new Set([file, ...parseFilesWithWord(project, name)]);
  return { functions: [...files].flatMap(findMethods), isExact: false };
}

/** The calls that name `fn`: the most recent one among `stackCalls`, or else those in the project. */
export function findCallers(project: Project, fn: FunctionNode, stackCalls: CallNode[]): CallNode[] {
  const owner = findAncestor(fn, isClass);
  const name = getDeclaredName(fn) === "constructor" && owner ? getDeclaredName(owner) : getDeclaredName(fn);
  if (!name) return [];
  // A method often has the name of the SDK method that it wraps.
  const isCaller = (call: CallNode): boolean =>
    getCalleeName(call) === name && !findAncestor(call, (node) => node === fn);
  const onStack = stackCalls.find(isCaller);
  if (onStack) return [onStack];
  const files = new Set([...[fn, ...stackCalls].map(getSourceFile), ...parseFilesWithWord(project, name)]);
  return [...files].flatMap((file) => file.calls.filter(isCaller));
}
