import { ELEMENT } from "./access-paths.ts";
import { memoize } from "../memoize.ts";
import { getIteratedList } from "./callbacks.ts";
import { getCallAsArgument, getCalleeName, getPropertyName, getReceiver, isFunction } from "./nodes.ts";
import type { Node } from "./nodes.ts";
import type { Binding } from "./scope.ts";

/** How an identifier in a destructuring pattern gets its value. */
export interface PatternAccess {
  /** The whole pattern: a declarator's target, or a parameter. */
  root: Node;
  /** The keys that lead from the destructured value to the identifier. */
  path: string[];
  /** Each default value on the way, with the keys that lead from it to the identifier. */
  defaults: { value: Node; path: string[] }[];
  /** For a rest element, the keys that its pattern takes out first. */
  omittedKeys: (string | undefined)[];
}

export const getPatternAccess = memoize(({ id, declaration }: Binding): PatternAccess => {
  const access: PatternAccess = { root: id, path: [], defaults: [], omittedKeys: [] };
  for (let { parent } = access.root; parent && parent !== declaration; { parent } = access.root) {
    if (parent.type === "Property") access.path.unshift(getPropertyName(parent) ?? ELEMENT);
    else if (parent.type === "AssignmentPattern") access.defaults.push({ value: parent.right, path: [...access.path] });
    else if (access.root.type === "RestElement") {
      if (parent.type === "ObjectPattern") access.omittedKeys = parent.properties.map(getPropertyName);
    } else if (parent.type === "ArrayPattern") {
      access.path.unshift(String((parent.elements as unknown[]).indexOf(access.root)));
    }
    access.root = parent;
  }
  return access;
});

/** The type annotation of a parameter or of a declarator's target. */
export function getPatternAnnotation(pattern: Node): Node | undefined {
  if (pattern.type === "TSParameterProperty") return getPatternAnnotation(pattern.parameter);
  if (pattern.type === "AssignmentPattern") return getPatternAnnotation(pattern.left);
  return ("typeAnnotation" in pattern && pattern.typeAnnotation) || undefined;
}

/** The list that a `for…of` loop or an iteration callback binds this variable to an element of. */
export function getIteratedSource(binding: Binding): Node | undefined {
  const { declaration } = binding;
  const loop = declaration.parent?.parent;
  if (declaration.type === "VariableDeclarator") {
    return loop?.type === "ForOfStatement" && loop.left === declaration.parent ? loop.right : undefined;
  }
  if (binding.kind !== "parameter" || !isFunction(declaration)) return undefined;
  const index = (declaration.params as Node[]).indexOf(getPatternAccess(binding).root);
  const call = getCallAsArgument(declaration);
  if (call && getCalleeName(call) === "reduce") return index === 1 ? getReceiver(call) : undefined;
  return index === 0 ? getIteratedList(declaration) : undefined;
}
