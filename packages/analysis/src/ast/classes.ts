import type { PropertyDefinition } from "oxc-parser";
import { memoize } from "../memoize.ts";
import {
  contains,
  findAncestor,
  getConstructor,
  getMemberName,
  getPropertyName,
  isClass,
  isFunction,
  unwrapExpression,
} from "./nodes.ts";
import type { ClassNode, Identifier, Node } from "./nodes.ts";
import { getBoundIdentifiers } from "./scope.ts";
import { getSourceFile } from "./source-file.ts";

const groupMembers = memoize((node: ClassNode) => Map.groupBy(node.body.body as Node[], getPropertyName));

export function findMembers(node: ClassNode, name: string, isStatic: boolean): Node[] {
  const members = groupMembers(node).get(name) ?? [];
  return members.filter((member) => "static" in member && member.static === isStatic);
}

export function findField(node: ClassNode, name: string, isStatic: boolean): PropertyDefinition | undefined {
  return findMembers(node, name, isStatic).find(
    (member): member is PropertyDefinition => member.type === "PropertyDefinition",
  );
}

/** The constructor parameter that declares the field `name`, as `private name: T` does. */
export function findParameterProperty(node: ClassNode, name: string): Identifier | undefined {
  const parameters = getConstructor(node)?.params.filter(({ type }) => type === "TSParameterProperty") ?? [];
  return (parameters as Node[]).flatMap(getBoundIdentifiers).find((id) => id.name === name);
}

const getReferencesByField = memoize<ClassNode, Map<string, Node[]>>(() => new Map());

/** Each `this.name` in a class, and for a static member each `Class.name` too. */
export function findFieldReferences(node: ClassNode, name: string, isStatic = false): Node[] {
  const referencesByField = getReferencesByField(node);
  const key = isStatic ? `static ${name}` : name;
  const references =
    referencesByField.get(key) ??
    getSourceFile(node)
      .getIdentifiers(name)
      .flatMap(({ parent }) => {
        if (parent?.type !== "MemberExpression" || !contains(node, parent) || getMemberName(parent) !== name) return [];
        const object = unwrapExpression(parent.object);
        const isOwn =
          object.type === "ThisExpression" ||
          (isStatic && object.type === "Identifier" && object.name === node.id?.name);
        return isOwn && findAncestor(parent, isClass) === node ? [parent] : [];
      });
  referencesByField.set(key, references);
  return references;
}

export function isConstructor(fn: Node | undefined): boolean {
  return fn?.parent?.type === "MethodDefinition" && fn.parent.kind === "constructor";
}

/** The class member or object property whose `this` is meant at `node`. */
export function getThisOwner(node: Node): Node | undefined {
  const owner = findAncestor(
    node,
    (outer) => outer.type === "PropertyDefinition" || (isFunction(outer) && outer.type !== "ArrowFunctionExpression"),
  );
  return isFunction(owner) ? (owner.parent ?? undefined) : owner;
}
