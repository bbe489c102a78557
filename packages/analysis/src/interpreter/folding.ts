import { memoize } from "../memoize.ts";
import {
  getCalleeName,
  getCallAsCallee,
  contains,
  findAncestor,
  isFunction,
  getMemberName,
  getReceiver,
  walk,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { isDeferredFunction, getIteratedList } from "../ast/callbacks.ts";
import { resolveBinding, isReference } from "../ast/scope.ts";
import { getSourceFile, getSourceText } from "../ast/source-file.ts";

const CHEAP_METHODS = /^(has|includes|indexOf|startsWith|endsWith|to(Lower|Upper)Case|trim|isArray|keys|map|filter)$/;

const resultsByCondition = new WeakMap<Node, boolean>();

function isCheapNode(node: Node): boolean {
  if (node.type === "ThisExpression" || node.type === "AwaitExpression") return false;
  if (node.type === "NewExpression") return getCalleeName(node) === "Set";
  if (node.type === "CallExpression") return getReceiver(node) !== undefined && CHEAP_METHODS.test(getCalleeName(node));
  const binding = isReference(node) ? resolveBinding(node) : undefined;
  if (binding?.declaration.type !== "VariableDeclarator" || binding.id === node) return true;
  const { init } = binding.declaration;
  return binding.kind === "const" && (!init || binding.scope.type === "Program" || isCheapToFold(init));
}

/**
 * Whether the condition `test` is cheap enough to evaluate. One that calls project code is seldom constant, and its
 * evaluation can read much of the project, so it is treated as unknown.
 */
export function isCheapToFold(test: Node): boolean {
  let isCheap = resultsByCondition.get(test);
  if (isCheap !== undefined) return isCheap;
  resultsByCondition.set(test, false);
  isCheap = true;
  walk(isFunction(test) ? (test.body as Node) : test, (node) => (isCheap &&= isCheapNode(node)));
  resultsByCondition.set(test, isCheap);
  return isCheap;
}

/** The names of the variables and fields in an expression. */
function getReferencedNames(expression: Node | undefined): string[] {
  const names: string[] = [];
  const visit = (node: Node): boolean => {
    const name =
      node.type === "MemberExpression"
        ? getMemberName(node)
        : resolveBinding(node) && isReference(node)
          ? getSourceText(node)
          : undefined;
    if (name !== undefined && !getCallAsCallee(node)) names.push(name);
    return node === expression || !isFunction(node);
  };
  if (expression) walk(expression, visit);
  return names;
}

/**
 * The assignments of a literal to a field that the `filter` callback `test` reads. Aliases are not tracked, so an
 * assignment counts if it is in another function of the same file that also names the list.
 */
export const findFlagWrites = memoize((test: Node): Node[] => {
  const file = getSourceFile(test);
  const writes = file
    .getIdentifiersIn(isFunction(test) ? getReferencedNames(test) : [])
    .flatMap(({ parent: field }) => {
      const write =
        field?.type === "MemberExpression" && field.object.type !== "ThisExpression" ? field.parent : undefined;
      const isFlagWrite =
        write?.type === "AssignmentExpression" && write.left === field && write.right.type === "Literal";
      return isFlagWrite && findAncestor(write, isDeferredFunction) !== findAncestor(test, isDeferredFunction)
        ? [write]
        : [];
    });
  const listReferences = writes.length > 0 ? file.getIdentifiersIn(getReferencedNames(getIteratedList(test))) : [];
  return writes.filter((write) => {
    const declaration = findAncestor(write, ({ parent }) => parent?.type === "Program" || parent?.type === "ClassBody");
    return declaration !== undefined && listReferences.some((listReference) => contains(declaration, listReference));
  });
});
