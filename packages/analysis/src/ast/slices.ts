import { getListOfElement } from "./callbacks.ts";
import { areEquivalent } from "./equivalence.ts";
import { getMutations } from "./mutations.ts";
import type { Mutation } from "./mutations.ts";
import {
  contains,
  isFunction,
  findAncestor,
  getMemberName,
  getPropertyName,
  getRootObject,
  isClass,
  someNode,
  unwrapExpression,
} from "./nodes.ts";
import type { FunctionNode, Node } from "./nodes.ts";
import { findReferences, getBoundIdentifiers, getInitializer, isReference, resolveBinding } from "./scope.ts";
import type { Binding } from "./scope.ts";
import { getSourceFile } from "./source-file.ts";

/** The name of the field that `node` reads, if it is `this.name`. */
export function getOwnFieldName(node: Node): string | undefined {
  const isOwnField = node.type === "MemberExpression" && unwrapExpression(node.object).type === "ThisExpression";
  return isOwnField ? getMemberName(node) : undefined;
}

/** Every reference in the file to the variable or `this` field that `node` names. */
export function findLocalReferences(node: Node): readonly Node[] {
  const binding = resolveBinding(node);
  if (binding) return findReferences(binding);
  const name = getOwnFieldName(node);
  const owner = name === undefined ? undefined : findAncestor(node, isClass);
  if (!name || !owner) return [];
  return getSourceFile(node)
    .getIdentifiers(name)
    .flatMap(({ parent }) =>
      parent && getOwnFieldName(parent) === name && findAncestor(parent, isClass) === owner ? parent : [],
    );
}

/** The writes to, and through, the variable or `this` field that `node` names. */
export function findLocalMutations(node: Node): Mutation[] {
  return getMutations(findLocalReferences(node));
}

function getDeclaredValue(node: Node): Node | undefined {
  const binding = resolveBinding(node);
  const { id, declaration } = binding ?? {};
  if (binding) {
    return declaration?.type === "VariableDeclarator" && declaration.id === id ? getInitializer(binding) : undefined;
  }
  const name = getOwnFieldName(node);
  const field = name && findAncestor(node, isClass)?.body.body.find((member) => getPropertyName(member) === name);
  return field && "value" in field ? (field.value ?? undefined) : undefined;
}

/** The initializer of the variable or `this` field that `node` names, and the right side of each assignment to it. */
export function getAssignedValues(node: Node): Node[] {
  const declared = getDeclaredValue(node);
  const assigned = findLocalMutations(node).flatMap((mutation) =>
    mutation.kind === "assign" && mutation.path.length === 0 ? mutation.value : [],
  );
  return declared ? [declared, ...assigned] : assigned;
}

/** The argument that each parameter receives along one call path. */
export type Substitutions = ReadonlyMap<Binding, Node>;

/** The expressions that a variable's value is computed from. */
function getInputs(reference: Node, binding: Binding, substitutions?: Substitutions): Node[] {
  const declared = substitutions?.get(binding) ?? getInitializer(binding) ?? getListOfElement(reference);
  const written = findLocalMutations(reference).flatMap((mutation): Node[] => {
    if (mutation.kind === "assign") return mutation.path.length === 0 ? [mutation.value] : [];
    return mutation.kind === "method" ? mutation.call.arguments : [];
  });
  return declared ? [declared, ...written] : written;
}

/**
 * Whether a node in the backward data slice of `root` passes `test`. The slice follows the variables of one file,
 * except those that `isBarrier` accepts.
 */
export function someInSlice(
  root: Node,
  test: (node: Node, binding: Binding | undefined) => boolean,
  { substitutions, isBarrier }: { substitutions?: Substitutions; isBarrier?: (binding: Binding) => boolean } = {},
): boolean {
  const expressions = new Set([root]);
  const visit = (node: Node): boolean => {
    const binding = isReference(node) ? resolveBinding(node) : undefined;
    if (test(node, binding)) return true;
    if (binding && !isBarrier?.(binding)) {
      getInputs(node, binding, substitutions).forEach((input) => expressions.add(input));
    }
    return false;
  };
  for (const expression of expressions) if (someNode(expression, visit)) return true;
  return false;
}

/** The index of the parameter that declares `binding`, or -1. */
export function getParameterIndex({ kind, declaration, id }: Binding): number {
  if (kind !== "parameter" || !isFunction(declaration)) return -1;
  return (declaration.params as Node[]).findIndex((parameter) => contains(parameter, id));
}

/** `substitutions`, extended with the arguments of a call of `fn`. */
export function bindArguments(
  fn: FunctionNode,
  values: (Node | undefined)[],
  substitutions?: Substitutions,
): Substitutions {
  const pairs = (fn.params as Node[]).flatMap((parameter, index) =>
    getBoundIdentifiers(parameter).flatMap((id): [Binding, Node][] => {
      const [binding, argument] = [resolveBinding(id), values[index]];
      return binding && argument ? [[binding, argument]] : [];
    }),
  );
  return new Map([...(substitutions ?? []), ...pairs]);
}

/** Whether two expressions name the same variable, or the same member of one. */
export function isSameVariable(left: Node, right: Node): boolean {
  const [a, b] = [getRootObject(left), getRootObject(right)];
  const isSameRoot =
    a.type === "ThisExpression"
      ? findAncestor(a, isClass) === findAncestor(b, isClass)
      : a.type === "Identifier" && resolveBinding(a) === resolveBinding(b);
  return isSameRoot && areEquivalent(left, right);
}
