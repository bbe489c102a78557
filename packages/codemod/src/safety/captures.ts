import {
  contains,
  findAncestor,
  findBinding,
  findTypeBinding,
  getTypeNames,
  isClass,
  isFunction,
  isModuleLevel,
  isReference,
  memoize,
  resolveBinding,
  walk,
} from "@prompt-cache/analysis";
import type { Binding, ClassNode, Node } from "@prompt-cache/analysis";
import { getPartValue } from "../ast/literals.ts";
import type { SkipReason } from "./skip-reason.ts";

/** The function or class member that gives `this` its meaning at `node`. */
function getThisOwner(node: Node): Node | undefined {
  return findAncestor(node, (ancestor) =>
    /^(Function(Expression|Declaration)|PropertyDefinition|AccessorProperty|StaticBlock)$/.test(ancestor.type),
  );
}

function declaresTypeParameter(node: Node, name: string): boolean {
  const parameters = "typeParameters" in node ? node.typeParameters : undefined;
  return parameters?.type === "TSTypeParameterDeclaration" && parameters.params.some((one) => one.name.name === name);
}

/** A name other than a variable that is bound by the code around `root`, such as `this` or a type parameter. */
function getContextDependentName(node: Node, root: Node): string | undefined {
  const isOutside = (owner: Node | undefined): boolean => !owner || !contains(root, owner);
  switch (node.type) {
    case "ThisExpression":
    case "TSThisType":
      return isOutside(getThisOwner(node)) ? "this" : undefined;
    case "Super":
      return isOutside(getThisOwner(node)) ? "super" : undefined;
    case "MetaProperty":
      return node.meta.name === "new" && isOutside(getThisOwner(node)) ? "new.target" : undefined;
    case "PrivateIdentifier":
      return isOutside(findAncestor(node, isClass)) ? `#${node.name}` : undefined;
    case "Identifier":
      if (!isReference(node)) return undefined;
      return node.name === "eval" || (node.name === "arguments" && isOutside(getThisOwner(node)))
        ? node.name
        : undefined;
    case "TSTypeReference": {
      const name = getTypeNames(node.typeName)[0] ?? "";
      const generic = findAncestor(node, (ancestor) => declaresTypeParameter(ancestor, name));
      if (generic) return isOutside(generic) ? name : undefined;
      const binding = findTypeBinding(name, node);
      return binding && !isModuleLevel(binding) && isOutside(binding.id) ? name : undefined;
    }
    default:
      return undefined;
  }
}

export interface Captures {
  /** The variables of enclosing functions and blocks. */
  variables: Set<Binding>;
  reason?: SkipReason;
}

/** The bindings that `root` captures from enclosing scopes other than the module's. */
export function findCaptures(root: Node): Captures {
  const captures: Captures = { variables: new Set() };
  walk(root, (node) => {
    const name = getContextDependentName(node, root);
    if (name) captures.reason ??= `uses \`${name}\``;
    const inTypeQuery = node.type === "Identifier" && node.parent?.type === "TSTypeQuery";
    const binding = inTypeQuery ? findBinding(node.name, node) : isReference(node) ? resolveBinding(node) : undefined;
    if (binding && !isModuleLevel(binding) && !contains(root, binding.id)) captures.variables.add(binding);
  });
  return captures;
}

/** The `this` expressions in an object's own methods, through which a tool reaches itself. */
export function findSelfReferences(root: Node): Node[] {
  const found: Node[] = [];
  walk(root, (node) => {
    const owner = node.type === "ThisExpression" ? getThisOwner(node) : undefined;
    if (isFunction(owner) && contains(root, owner) && owner.parent?.type === "Property") found.push(node);
  });
  return found;
}

/** The `this` expressions that denote `literal` itself, rather than an object inside it. */
export function findOwnThisReferences(literal: Node): Node[] {
  const values = literal.type === "ObjectExpression" ? literal.properties.map(getPartValue) : [];
  const methods = values.filter(({ type }) => type === "FunctionExpression");
  return methods.flatMap((method) => findSelfReferences(method).filter((self) => getThisOwner(self) === method));
}

/** Every `this` and `super` in a class. */
export const findThisReferences = memoize((owner: ClassNode): Node[] => {
  const found: Node[] = [];
  walk(owner.body, (node) => {
    if (node.type === "ThisExpression" || node.type === "Super") found.push(node);
  });
  return found;
});
