import { getBindingImport } from "../ast/imports.ts";
import { getMemberPath, skipParentWrappers, unwrapExpression } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findBinding, findReferences, resolveBinding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { memoize } from "../memoize.ts";
import type { Project } from "../project/project.ts";
import { findCandidateFiles, MAX_CANDIDATE_FILES } from "./candidate-files.ts";
import type { Exported, SearchTarget } from "./candidate-files.ts";
import { getExportTable } from "./exports.ts";

function getExportedNames(file: SourceFile, { node, name }: SearchTarget): string[] {
  const { named, whole } = getExportTable(file);
  const names = [...named].flatMap(([exported, found]) => {
    const isTarget =
      "local" in found
        ? found.local === name
        : "expression" in found && skipParentWrappers(node) === skipParentWrappers(found.expression);
    return isTarget ? [exported] : [];
  });
  return whole ? [...names, name, "default"] : names;
}

/** The new names under which `file` re-exports another file's export. */
function findRenamedExports(file: SourceFile, { file: exporter, name }: Exported, project: Project): Exported[] {
  return [...getExportTable(file).named].flatMap(([as, found]) => {
    const binding = "local" in found ? findBinding(found.local, found.node) : undefined;
    const origin = "from" in found ? found.from : binding && getBindingImport(binding);
    if (origin?.path[0] !== name) return [];
    const isNew = name === "default" ? project.resolvePath(origin.specifier, file.path) === exporter.path : as !== name;
    return isNew ? [{ file, name: as }] : [];
  });
}

/** The top-level identifiers that may be bound to another file's default export. */
function findDefaultImports({ program }: SourceFile): Node[] {
  return program.body.flatMap((statement): Node[] => {
    if (statement.type === "VariableDeclaration") return statement.declarations.map(({ id }) => id);
    const specifiers = statement.type === "ImportDeclaration" ? statement.specifiers : [];
    return specifiers.filter(({ type }) => type === "ImportDefaultSpecifier").map(({ local }) => local);
  });
}

/** The expressions in `file` that are spelled `name`, or use an import's alias for it. */
function findReferencesByName(file: SourceFile, name: string): Node[] {
  const ids =
    name === "default" ? [...findDefaultImports(file), ...file.getIdentifiers(name)] : file.getIdentifiers(name);
  const byName = ids.flatMap((id): readonly Node[] => {
    const parent = id.parent;
    if (parent?.type === "MemberExpression" && parent.property === id) return [parent];
    const local = parent?.type === "ImportSpecifier" ? parent.local : parent?.type === "Property" ? parent.value : id;
    const binding = resolveBinding(local);
    return binding?.id === local ? findReferences(binding) : [];
  });
  return [...byName, ...getQuotedCallees(file).filter((callee) => getMemberPath(callee).at(-1) === name)];
}

/** `kit["build"]` in `kit["build"](…)`, which holds no identifier of that name. */
const getQuotedCallees = memoize((file: SourceFile): Node[] => {
  const callees = /["'`]\][!?.]{0,2}\(/.test(file.text) ? file.calls.map(({ callee }) => unwrapExpression(callee)) : [];
  return callees.filter((callee) => callee.type === "MemberExpression" && callee.computed);
});

/** The expressions in other files that may refer to `target`; undefined if more than `MAX_CANDIDATE_FILES` need parsing. */
function findCandidatesInOtherFiles(target: SearchTarget, names: string[], project: Project): Node[] | undefined {
  const exports = names.map((name) => ({ file: getSourceFile(target.node), name }));
  const candidates: Node[] = [];
  for (const exported of exports) {
    const files = findCandidateFiles(target, exported, project);
    if (!files || exports.length > MAX_CANDIDATE_FILES) return undefined;
    for (const file of files) {
      candidates.push(...findReferencesByName(file, exported.name));
      const isUnseen = ({ name }: Exported): boolean =>
        !exports.some((other) => other.file === file && other.name === name);
      if (!target.isMember) exports.push(...findRenamedExports(file, exported, project).filter(isUnseen));
    }
  }
  return candidates;
}

/**
 * Every expression in the project that refers to `target`; undefined if too many files need parsing. References that
 * scope analysis cannot resolve are matched by name, and `confirm` selects the true ones among them.
 */
export function findTargetReferences(
  project: Project,
  target: SearchTarget,
  confirm: (candidates: Node[]) => Node[],
): Node[] | undefined {
  const file = getSourceFile(target.node);
  const member = skipParentWrappers(target.node).parent;
  const isPrivate =
    target.name.startsWith("#") || (member && "accessibility" in member && member.accessibility === "private");
  const binding = target.isMember ? undefined : findBinding(target.name, target.node.parent ?? target.node);
  const isLocal = isPrivate || (binding && binding.scope.type !== "Program");
  const names = isLocal ? [] : target.isMember ? [target.name] : getExportedNames(file, target);
  const inOtherFiles = findCandidatesInOtherFiles(target, names, project);
  if (!inOtherFiles) return undefined;
  const candidates = [...(binding ? [] : findReferencesByName(file, target.name)), ...inOtherFiles];
  return [...new Set([...(binding ? findReferences(binding) : []), ...confirm(candidates)])];
}

/** Every expression in the project that refers to the module-level variable that `id` declares. */
export function findConstantReferences(id: Node & { name: string }, project: Project): Node[] | undefined {
  return project.memoizeQuery(id, findConstantReferences, () =>
    findTargetReferences(project, { node: id, name: id.name, isMember: false }, (candidates) =>
      candidates.filter((candidate) => resolveBinding(candidate)?.kind !== "parameter"),
    ),
  );
}
