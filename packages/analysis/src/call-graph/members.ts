import { ELEMENT } from "../ast/access-paths.ts";
import { findField, findFieldReferences, findMembers, findParameterProperty } from "../ast/classes.ts";
import { findProperty, isFunction, isGetter, unwrapExpression } from "../ast/nodes.ts";
import type { ClassNode, FunctionNode, Node, ObjectNode } from "../ast/nodes.ts";
import { findBinding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { findExport, getExportTable } from "../module-graph/exports.ts";
import type { Project } from "../project/project.ts";
import {
  findAssignedValues,
  memoizeTargets,
  preferValues,
  resolveBindingTargets,
  resolveImport,
  resolvePath,
  resolveReturnTargets,
  resolveTargets,
} from "./targets.ts";
import type { Target } from "./targets.ts";
import { resolveType, resolveTypeMember } from "./types.ts";

/** `node` and its base classes in the project, most derived first. */
export function getInheritanceChain(node: ClassNode, project: Project): ClassNode[] {
  const chain = new Set([node]);
  for (const { superClass } of chain) {
    const base = superClass && resolveTargets(superClass, project).find(({ kind }) => kind === "class");
    if (base?.kind === "class") chain.add(base.node);
  }
  return [...chain];
}

/** The targets of the member `name` of `object`, or of its elements if `name` is `ELEMENT`. */
export function resolveMember(object: Target, name: string, project: Project): Target[] {
  if (object.kind === "external") return [{ ...object, path: [...object.path, name] }];
  if (object.kind === "function") return [];
  return memoizeTargets(project, object.node, `${object.kind} ${name}`, () => {
    switch (object.kind) {
      case "class":
      case "instance":
        return resolveClassMember(object.node, name, object.kind === "class", project);
      case "object":
        return resolveProperty(object.node, name, project);
      case "list":
        return name === ELEMENT ? object.elements.flatMap((element) => resolveElement(element, project)) : [];
      case "type":
        return resolveTypeMember(object.node, name, project);
      case "namespace":
        return (name === ELEMENT ? [...getExportTable(object.file).named.keys()] : [name]).flatMap((exported) =>
          resolveExport(object.file, exported, project),
        );
    }
  });
}

export function resolveElement(element: Node, project: Project): Target[] {
  if (element.type === "SpreadElement") {
    return resolvePath(resolveTargets(element.argument, project), [ELEMENT], project);
  }
  const isType = element.type.startsWith("TS") && unwrapExpression(element) === element;
  return isType ? resolveType(element, project) : resolveTargets(element, project);
}

function resolveExport(file: SourceFile, name: string, project: Project): Target[] {
  const found = findExport(project, file, name);
  if (!found) return [];
  if ("expression" in found) return resolveTargets(found.expression, project);
  if ("from" in found) return resolveImport(found.from, found.node, project);
  const binding = findBinding(found.local, found.node);
  return binding ? resolveBindingTargets(binding, project) : [];
}

function resolveMemberValue(member: Node, value: Node, project: Project): Target[] {
  return isGetter(member) && isFunction(value) ? resolveReturnTargets(value, project) : resolveTargets(value, project);
}

function resolveProperty(object: ObjectNode, name: string, project: Project): Target[] {
  const own = findProperty(object, name);
  if (own) return resolveMemberValue(own, own.value, project);
  return object.properties.flatMap((property) => {
    if (property.type === "SpreadElement") {
      return resolvePath(resolveTargets(property.argument, project), [name], project);
    }
    return name === ELEMENT ? resolveMemberValue(property, property.value, project) : [];
  });
}

/** The method or getter with a body that `name` means in a class itself. */
export function findMethod(node: ClassNode, name: string, isStatic: boolean): FunctionNode | undefined {
  for (const member of findMembers(node, name, isStatic)) {
    if (member.type === "MethodDefinition" && member.value.body && member.kind !== "set") return member.value;
  }
  return undefined;
}

function resolveClassMember(derived: ClassNode, name: string, isStatic: boolean, project: Project): Target[] {
  const resolveIn = (node: ClassNode): Target[] => {
    const method = findMethod(node, name, isStatic);
    if (method) return resolveMemberValue(method.parent as Node, method, project);
    const parameter = findParameterProperty(node, name);
    if (parameter) return resolveTargets(parameter, project);
    const field = findField(node, name, isStatic);
    const values = [
      ...(field?.value ? [field.value] : []),
      ...findAssignedValues(findFieldReferences(node, name, isStatic)),
    ];
    const declared = field?.typeAnnotation ? resolveType(field.typeAnnotation, project) : [];
    if (declared.some(({ kind }) => kind === "instance")) return declared;
    return preferValues(
      values.flatMap((value) => resolveTargets(value, project)),
      field?.typeAnnotation,
      project,
    );
  };
  const own = resolveIn(derived);
  if (own.length > 0) return own;
  return (
    getInheritanceChain(derived, project)
      .slice(1)
      .map(resolveIn)
      .find((targets) => targets.length > 0) ?? []
  );
}
