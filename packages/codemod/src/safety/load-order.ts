import {
  findLoadPath,
  findReferences,
  getCallAsCallee,
  getLoadedSpecifier,
  getSourceFile,
  isClass,
  isComponentFile,
  isExportedValue,
  isFunction,
  isPackageImport,
  isReference,
  resolveBinding,
  someNode,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Binding, Node, NodeOfType, Project, SourceFile, UnresolvedImport } from "@prompt-cache/analysis";
import {
  getDeclaration,
  getStatementDeclarations,
  getTopLevelStatement,
  isClassicScript,
  isDeferredCode,
} from "../ast/nodes.ts";
import type { SkipReason } from "./skip-reason.ts";

/** What must be initialized before an expression is evaluated. */
export interface LoadDependencies {
  reads: Iterable<Binding>;
  modules: Iterable<SourceFile>;
  /** The statement index of another new constant that it reads. */
  minimumIndex?: number;
}

function getStatementIndex(node: Node): number {
  return (getSourceFile(node).program.body as Node[]).indexOf(getTopLevelStatement(node));
}

/** Whether evaluating `root` may call a function of the project's, yield to other modules or end its own module. */
function mayRunCode(project: Project, root: Node): boolean {
  const isEffect = (node: Node): boolean => {
    const specifier = node.type === "CallExpression" ? getLoadedSpecifier(node) : undefined;
    if (specifier !== undefined) return !isPackageImport(project, specifier, getSourceFile(root).path);
    return /^((Call|New|Await|TaggedTemplate)Expression|(Return|Throw|ForOf)Statement|Decorator|SpreadElement)$/.test(
      node.type,
    );
  };
  return someNode(root, isEffect, (node) => !isDeferredCode(node));
}

/** Whether `node` is a function, or a table of functions and variables, so that evaluating it calls nothing. */
function isInertInitializer(node: Node): boolean {
  const value = unwrapExpression(node);
  const isStored = (part: Node): boolean =>
    part.type === "Property" && !part.computed && (part.value.type === "Identifier" || isFunction(part.value));
  return isFunction(value) || (value.type === "ObjectExpression" && value.properties.every(isStored));
}

/** Whether the top-level `statement` only declares names, so that the code in it runs only through those names. */
function isInertDeclaration(project: Project, statement: Node): boolean {
  const declaration = getDeclaration(statement);
  if (/^TS(TypeAlias|Interface)Declaration$/.test(declaration.type)) return true;
  if ("declare" in declaration && declaration.declare) return true;
  if (declaration.type === "VariableDeclaration") {
    return declaration.declarations.every(
      ({ id, init }) => id.type === "Identifier" && init && isInertInitializer(init),
    );
  }
  if (!isClass(declaration)) return isFunction(declaration);
  const hasStaticBlock = declaration.body.body.some(({ type }) => type === "StaticBlock");
  return !hasStaticBlock && !mayRunCode(project, declaration);
}

/** Whether the top-level `statement` only exports names or functions: `export { a }`, `exports.a = a`. */
function isInertExport(statement: Node): boolean {
  if (statement.type === "ExportNamedDeclaration") return !statement.declaration;
  const isAssignment = statement.type === "ExpressionStatement" && statement.expression.type === "AssignmentExpression";
  const value = isAssignment
    ? (statement.expression as NodeOfType<"AssignmentExpression">).right
    : getDeclaration(statement);
  return isExportedValue(value) && (value.type === "Identifier" || isInertInitializer(value));
}

/** How the code at a node can be reached while its module loads. */
interface Reachability {
  /** The top-level statements that may run it, or pass it to code that may. */
  callers: Node[];
  /** The top-level statements that export a name through which it can be called. */
  exports: Node[];
  /** Whether one of those names is a function declaration, which an importer can call before the module has run. */
  isHoistedExport: boolean;
}

function computeReachability(project: Project, site: Node): Reachability {
  const result: Reachability = { callers: [], exports: [], isHoistedExport: false };
  const statements = new Set([getTopLevelStatement(site)]);
  for (const statement of statements) {
    const isDeclaration = isInertDeclaration(project, statement);
    if (!isDeclaration && !isInertExport(statement)) {
      result.callers.push(statement);
      continue;
    }
    if (!isDeclaration || statement.type.startsWith("Export")) result.exports.push(statement);
    result.isHoistedExport ||=
      statement.type === "ExportDefaultDeclaration" && statement.declaration.type === "FunctionDeclaration";
    for (const binding of getStatementDeclarations(statement).flatMap((id) => resolveBinding(id) ?? [])) {
      const referencing = findReferences(binding).map(getTopLevelStatement);
      const isEsExport = [statement, ...referencing].some(
        (one) => one.type === "ExportNamedDeclaration" && (one === statement || !one.declaration),
      );
      result.isHoistedExport ||= binding.kind === "function" && isEsExport;
      for (const one of referencing) statements.add(one);
    }
  }
  return result;
}

function describeLoadPath(project: Project, loadPath: "resolved" | UnresolvedImport): string {
  if (loadPath === "resolved") return "an import cycle";
  return `the unresolved import \`${loadPath.specifier}\` in ${project.getRelativePath(loadPath.importer)}`;
}

/**
 * The index of the top-level statement before which a new constant goes, for code that is now at `site`. The constant
 * is then initialized after its `dependencies`, and before any caller can run `site`.
 */
export function findInsertionIndex(
  project: Project,
  site: Node,
  { reads, modules, minimumIndex = 0 }: LoadDependencies,
): number | SkipReason {
  const file = getSourceFile(site);
  const body: Node[] = file.program.body;
  // The script of a Vue, Svelte or Astro component runs for each instance, so it has no module constants.
  if (isComponentFile(file.path)) return "is in a component, which the codemod does not edit";
  if (isClassicScript(file)) return "is in a script with no import or export, whose constants would be global";
  if (file.getIdentifiers("eval").some((id) => isReference(id) && getCallAsCallee(id))) {
    return "is in a file that calls `eval`, which can assign to any of its variables";
  }
  for (const module of modules) {
    const loadPath = findLoadPath(project, module.path, file.path);
    if (loadPath) {
      return `reads a value of ${project.getRelativePath(module.path)}, which may load later because of ${describeLoadPath(project, loadPath)}`;
    }
  }

  const { callers, exports, isHoistedExport } = computeReachability(project, site);
  const cycle = exports.length > 0 ? findLoadPath(project, file.path, file.path) : undefined;
  if (cycle && isHoistedExport) {
    return `can run before its module has loaded, through ${describeLoadPath(project, cycle)}`;
  }
  // Code that runs after an export can call it: through a CommonJS `exports` object, or through a cyclic import.
  const callsAfterExports = exports
    .filter(({ type }) => cycle ?? !type.startsWith("Export"))
    .flatMap((exported) => body.find((one) => one.start > exported.start && mayRunCode(project, one)) ?? []);
  const latest = Math.min(body.length, ...[...callers, ...callsAfterExports].map(getStatementIndex));

  let earliest = minimumIndex;
  for (const binding of reads) {
    const index = binding.kind === "function" ? 0 : getStatementIndex(binding.id) + 1;
    if (index > latest) return `reads \`${binding.name}\`, which is declared too late`;
    earliest = Math.max(earliest, index);
  }
  if (earliest > latest) return "reads a constant that is declared too late";
  let index = Math.max(earliest, Math.min(getStatementIndex(site), latest));
  // Overload signatures must stay next to their function.
  while (index > earliest && getDeclaration(body[index - 1] as Node).type === "TSDeclareFunction") index--;
  return index;
}
