import {
  findReferences,
  getCalleeName,
  getMutationAt,
  isFunction,
  resolveBinding,
  skipParentWrappers,
} from "@prompt-cache/analysis";
import type { Binding, Mutation, Node, Project } from "@prompt-cache/analysis";
import { findCallees } from "./resolve.ts";

/**
 * The mutations made through `references`, and by the functions that they are passed to. With `includesParts`, also
 * the assignments to the members of something that was read from them, such as a loop variable.
 */
export function findMutations(
  project: Project,
  references: readonly Node[],
  { includesParts }: { includesParts: boolean },
): Mutation[] {
  const mutations: Mutation[] = [];
  const aliases = new Map<Binding, "whole" | "part">();
  const addAlias = (pattern: Node | undefined, kind: "whole" | "part"): void => {
    const binding = pattern && resolveBinding(pattern);
    if (binding && !aliases.has(binding)) aliases.set(binding, kind);
  };
  const visit = (reference: Node, kind: "whole" | "part"): void => {
    const mutation = getMutationAt(reference);
    if (mutation?.kind === "pass") {
      const { functions, isExact } = findCallees(project, mutation.call);
      for (const fn of isExact ? functions : []) addAlias(fn.params[mutation.index], kind);
    } else if (mutation && (kind === "whole" || (mutation.kind === "assign" && mutation.path.length > 0))) {
      mutations.push(mutation);
    }
    if (includesParts) addAlias(findPartAlias(reference), "part");
  };
  for (const reference of references) visit(reference, "whole");
  for (const [binding, kind] of aliases) for (const reference of findReferences(binding)) visit(reference, kind);
  return mutations;
}

/** The loop variable, callback parameter or variable that receives `reference` or something read from it. */
function findPartAlias(reference: Node): Node | undefined {
  for (let node = skipParentWrappers(reference); node.parent; node = skipParentWrappers(node.parent)) {
    const { parent } = node;
    if (parent.type === "VariableDeclarator") return parent.id;
    if (parent.type === "ForOfStatement") {
      return parent.left.type === "VariableDeclaration" ? parent.left.declarations[0]?.id : undefined;
    }
    const isCallee = parent.type === "CallExpression" && parent.callee === node;
    const callback = isCallee && getCalleeName(parent) === "forEach" ? parent.arguments[0] : undefined;
    if (isFunction(callback)) return callback.params[0];
    if (!isCallee && !(parent.type === "MemberExpression" && parent.object === node)) return undefined;
  }
  return undefined;
}
