import {
  findBinding,
  findExport,
  findReferences,
  getBindingImport,
  getExportName,
  getExportTable,
  getImportPath,
  getMemberName,
  getPropertyName,
  getRootObject,
  getSourceFile,
  isComponentFile,
  isExported,
  isExportedValue,
  resolveBinding,
  resolveProjectImport,
  unwrapExpression,
  unwrapFreeze,
} from "@prompt-cache/analysis";
import type { Binding, ImportPath, Node, Project, SourceFile } from "@prompt-cache/analysis";
import { isAssigned } from "../ast/nodes.ts";

const MAX_STEPS = 32;

/** What a name denotes once imports are followed: a variable, an exported expression, or an unresolved import. */
export interface Origin {
  binding?: Binding;
  /** The only expression that it is ever assigned. Absent for a parameter, or a variable that is reassigned. */
  value?: Node;
  /** An import of a package, or one that does not resolve. */
  external?: ImportPath;
  /** Whether it is read live from a CommonJS `exports` object, to which any importer can assign. */
  isReassignable?: boolean;
}

function isRedeclared(binding: Binding): boolean {
  const isDeclaration = (id: Node): boolean => id.parent?.type === "VariableDeclarator" && id.parent.id === id;
  return getSourceFile(binding.id)
    .getIdentifiers(binding.name)
    .some((id) => id !== binding.id && isDeclaration(id) && resolveBinding(id) === binding);
}

function getConstantValue(binding: Binding): Node | undefined {
  const { declaration, id, kind } = binding;
  if (kind !== "const" && findReferences(binding).some(isAssigned)) return undefined;
  if (kind === "var" && isRedeclared(binding)) return undefined;
  if (kind === "function" || kind === "class" || declaration.type === "TSEnumDeclaration") return declaration;
  return declaration.type === "VariableDeclarator" && declaration.id === id
    ? (declaration.init ?? undefined)
    : undefined;
}

/** The third-party package that the only unresolved `export *` of `file` names, as the source of its export `name`. */
function findStarredPackage(project: Project, file: SourceFile, name: string): Origin | undefined {
  const [specifier, other] = getExportTable(file).stars.filter(
    (one) => !resolveProjectImport(project, one, file.program),
  );
  return specifier !== undefined && other === undefined ? { external: { specifier, path: [name] } } : undefined;
}

function resolveImport(project: Project, imported: ImportPath, site: Node, seen: Set<unknown>): Origin | undefined {
  const file = resolveProjectImport(project, imported.specifier, site);
  if (!file) return { external: imported };
  // A component's markup is not parsed, and can assign to any variable of its script.
  if (isComponentFile(file.path)) return {};
  const [name = "default", ...members] = imported.path;
  const key = `${file.path}#${name}`;
  if (members.length > 0 || seen.has(key)) return undefined;
  seen.add(key);

  const resolveExported = (node: Node): Origin | undefined =>
    unwrapExpression(node).type === "Identifier" ? resolveOrigin(project, node, seen) : { value: node };
  const found = findExport(project, file, name);
  if (found && "from" in found) return resolveImport(project, found.from, found.node, seen);
  if (found && "local" in found) return resolveExported(findBinding(found.local, found.node)?.id ?? found.node);
  if (found?.node.type === "ExportDefaultDeclaration") return resolveExported(found.expression);

  const { whole } = getExportTable(file);
  const value =
    found?.expression ?? (whole && (name === "default" ? whole : getLiteralMember(unwrapExpression(whole), name)));
  if (!value) return findStarredPackage(project, file, name);
  // `const { a } = require(…)` copies the export once.
  const isCopied = site.type === "Identifier" && resolveBinding(site)?.kind !== "import";
  return { ...resolveExported(value), isReassignable: !isCopied };
}

/** The origin of an identifier, or of a member of an imported namespace. */
export function resolveOrigin(project: Project, node: Node, seen = new Set<unknown>()): Origin | undefined {
  const inner = unwrapExpression(node);
  const binding = resolveBinding(inner);
  const variable = binding ?? resolveBinding(getRootObject(inner));
  const isReassigned = variable?.kind !== "import" && variable && findReferences(variable).some(isAssigned);
  const imported = binding
    ? getBindingImport(binding)
    : inner.type === "MemberExpression"
      ? getImportPath(inner)
      : undefined;
  if (imported && !isReassigned) return resolveImport(project, imported, inner, seen);
  return binding && { binding, value: getConstantValue(binding) };
}

/** The value that an object literal or an enum has under `key`, if nothing in the literal can override it. */
export function getLiteralMember(object: Node, key: string | undefined): Node | undefined {
  if (key === undefined) return undefined;
  if (object.type === "TSEnumDeclaration") {
    return object.body.members.find((member) => getExportName(member.id) === key)?.initializer ?? undefined;
  }
  if (object.type !== "ObjectExpression") return undefined;
  // A later spread or computed key may override the property.
  const last = object.properties.findLast((property) => (getPropertyName(property) ?? key) === key);
  return last?.type === "Property" && last.kind === "init" && getPropertyName(last) === key ? last.value : undefined;
}

/**
 * The expression that `node` is initialized from, through constants, imports and the properties of literals, with the
 * origins that it passes through. Later writes to an object are not considered: callers check `origins` for those.
 * An edit needs the one certain node, whereas the analysis's `evaluate` gives every value that is possible.
 */
export function traceConstantExpression(project: Project, node: Node): { value: Node; origins: Origin[] } {
  const origins: Origin[] = [];
  let stepCount = 0;
  const resolve = (expression: Node): Node => {
    const value = unwrapFreeze(expression);
    if (++stepCount > MAX_STEPS) return value;
    const origin = resolveOrigin(project, value);
    if (origin) origins.push(origin);
    const isMember = !origin && value.type === "MemberExpression";
    const next = isMember ? getLiteralMember(resolve(value.object), getMemberName(value)) : origin?.value;
    return next ? resolve(next) : value;
  };
  return { value: resolve(node), origins };
}

export function resolveConstantExpression(project: Project, node: Node): Node {
  return traceConstantExpression(project, node).value;
}

/** Whether other modules can reach the variable or expression that `origin` denotes. */
export function isExportedOrigin({ binding, value }: Origin): boolean {
  return binding ? isExported(binding) : value !== undefined && isExportedValue(value);
}
