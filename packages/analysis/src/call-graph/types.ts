import { ELEMENT } from "../ast/access-paths.ts";
import { getBindingImport } from "../ast/imports.ts";
import type { ImportPath } from "../ast/imports.ts";
import { getMemberPath, getPropertyName, isClass } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findBinding, findTypeBinding } from "../ast/scope.ts";
import { getTypeNames } from "../models/sdk-types.ts";
import { findExport, resolveProjectImport } from "../module-graph/exports.ts";
import type { Project } from "../project/project.ts";
import { memoizeTargets, resolveBindingTargets, resolvePath } from "./targets.ts";
import type { Target } from "./targets.ts";

/** Generic types that stand for their first argument. */
const TRANSPARENT_TYPES = /^(?:Promise|Awaited|Readonly|Partial|Required|NonNullable|Pick|Omit)$/;
/** Generic types whose last argument is the type of their elements. */
export const COLLECTION_TYPES = /^(?:(?:Readonly)?(?:Array|Map|Set)|Record|Iterable)$/;

/** What a value of a declared type may be, read from the syntax of the type. */
export function resolveType(type: Node, project: Project): Target[] {
  switch (type.type) {
    case "TSTypeAnnotation":
    case "TSTypeOperator":
      return resolveType(type.typeAnnotation, project);
    case "TSUnionType":
    case "TSIntersectionType":
      return type.types.flatMap((member) => resolveType(member, project));
    case "TSArrayType":
      return [{ kind: "list", node: type, elements: [type.elementType] }];
    case "TSTypeLiteral":
    case "TSFunctionType":
      return [{ kind: "type", node: type }];
    case "TSTypeReference": {
      const name = getTypeNames(type.typeName).join(".");
      const typeArguments = type.typeArguments?.params ?? [];
      if (typeArguments[0] && TRANSPARENT_TYPES.test(name)) return resolveType(typeArguments[0], project);
      if (COLLECTION_TYPES.test(name)) return [{ kind: "list", node: type, elements: typeArguments.slice(-1) }];
      return resolveTypeName(getTypeNames(type.typeName), type, project);
    }
    default:
      return [];
  }
}

function resolveTypeName([first = "", ...members]: string[], node: Node, project: Project): Target[] {
  const binding = findTypeBinding(first, node);
  if (!binding) return [];
  return memoizeTargets(project, binding, `type ${members.join(".")}`, () => {
    const { declaration } = binding;
    const imported = getBindingImport(binding);
    if (imported) {
      return resolveImportedType({ ...imported, path: [...imported.path, ...members] }, binding.id, project);
    }
    if (isClass(declaration)) return [{ kind: "instance", node: declaration }];
    if (declaration.type === "TSTypeAliasDeclaration") return resolveType(declaration.typeAnnotation, project);
    return declaration.type === "TSInterfaceDeclaration" ? [{ kind: "type", node: declaration }] : [];
  });
}

function resolveImportedType({ specifier, path }: ImportPath, node: Node, project: Project): Target[] {
  const file = resolveProjectImport(project, specifier, node);
  if (!file) return [{ kind: "external", node, module: specifier, path: [...path, "()"] }];
  const [name = "", ...members] = path;
  const found = findExport(project, file, name);
  if (!found || "expression" in found) return [];
  if ("local" in found) return resolveTypeName([found.local, ...members], found.node, project);
  return memoizeTargets(project, found.node, `type ${members.join(".")}`, () =>
    resolveImportedType({ ...found.from, path: [...found.from.path, ...members] }, found.node, project),
  );
}

/** The members that an interface or type literal declares itself. */
export function getTypeMembers(declaration: Node): Node[] {
  if (declaration.type === "TSInterfaceDeclaration") return declaration.body.body;
  return declaration.type === "TSTypeLiteral" ? declaration.members : [];
}

export function resolveBaseTypes(declaration: Node, project: Project): Target[] {
  const bases = declaration.type === "TSInterfaceDeclaration" ? declaration.extends : [];
  return bases.flatMap(({ expression, typeArguments }) => {
    const names = getMemberPath(expression);
    const wrapped = TRANSPARENT_TYPES.test(names.join(".")) ? typeArguments?.params[0] : undefined;
    return wrapped ? resolveType(wrapped, project) : resolveTypeName(names, expression, project);
  });
}

export function resolveTypeMember(declaration: Node, name: string, project: Project): Target[] {
  if (declaration.type === "TSModuleDeclaration") {
    const binding = declaration.body && findBinding(name, declaration.body);
    return binding && binding.scope === declaration.body ? resolveBindingTargets(binding, project) : [];
  }
  const member = getTypeMembers(declaration).find((candidate) =>
    name === ELEMENT ? candidate.type === "TSIndexSignature" : getPropertyName(candidate) === name,
  );
  if (!member) return resolvePath(resolveBaseTypes(declaration, project), [name], project);
  if (member.type === "TSMethodSignature") return [{ kind: "type", node: member }];
  return "typeAnnotation" in member && member.typeAnnotation ? resolveType(member.typeAnnotation, project) : [];
}

/** The result of calling a value whose type is the signature `node`. */
export function resolveSignatureResult(node: Node, project: Project): Target[] {
  return "returnType" in node && node.returnType ? resolveType(node.returnType, project) : [];
}
