import { getListOfElement } from "./callbacks.ts";
import {
  getCalleeName,
  getMemberName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  isCall,
  isNullishLiteral,
  unwrapExpression,
} from "./nodes.ts";
import type { Node } from "./nodes.ts";
import { getInitializer, resolveBinding } from "./scope.ts";
import { getAssignedValues, getOwnFieldName } from "./slices.ts";

const MAX_PATH_LENGTH = 24;
const ELEMENT_METHODS = /^(?:at|find|findLast|pop|shift)$/;
/** Methods whose result holds the receiver's own elements. */
const SUBLIST_METHODS = /^(?:filter|slice|reverse|toReversed|entries|values)$/;

/** The key of a list's element, at any index. */
export const ELEMENT = "[]";

/** How an expression reaches its object from a parameter, a field of `this` or an allocation. */
export interface AccessPath {
  root: Node;
  /** The expressions from the one that was resolved back to `root`, each with the keys that lead from it to the first. */
  steps: { node: Node; keys: string[] }[];
}

function getVariableSource(node: Node): [source: Node, ...keys: string[]] | undefined {
  const binding = resolveBinding(node);
  if (!binding) return undefined;
  const holder = binding.id.parent?.type === "AssignmentPattern" ? binding.id.parent.parent : binding.id.parent;
  const field = holder?.type === "Property" ? [getPropertyName(holder) ?? ELEMENT] : [];
  const list = binding.kind === "parameter" || !getInitializer(binding) ? getListOfElement(node) : undefined;
  if (list) return [list, ELEMENT, ...field];
  const initializer = getInitializer(binding);
  if (initializer && holder?.type !== "VariableDeclarator") {
    return holder?.type === "RestElement" ? undefined : [initializer, field[0] ?? ELEMENT];
  }
  const value =
    binding.kind === "parameter" ? undefined : getAssignedValues(node).find((one) => !isNullishLiteral(one));
  return value && [value];
}

function getSource(node: Node): [source: Node, ...keys: string[]] | undefined {
  if (node.type === "LogicalExpression") return [node.operator === "&&" ? node.right : node.left];
  if (node.type === "MemberExpression") {
    if (getOwnFieldName(node) !== undefined) return undefined;
    const isIndex = node.computed && (node.property.type !== "Literal" || typeof node.property.value === "number");
    return [node.object, isIndex ? ELEMENT : (getMemberName(node) ?? ELEMENT)];
  }
  if (!isCall(node)) return getVariableSource(node);
  const [receiver, method] = [getReceiver(node), getCalleeName(node)];
  if (receiver && ELEMENT_METHODS.test(method)) return [receiver, ELEMENT];
  if (!receiver || !SUBLIST_METHODS.test(method)) return undefined;
  return [getMemberPath(receiver).join() === "Object" ? (node.arguments[0] ?? receiver) : receiver];
}

/** The outermost list that `path` takes an element of, as the expression nearest to that element, and the element. */
export function getOutermostList({ steps }: AccessPath): { list: Node; element: Node } | undefined {
  const index = steps.findLastIndex(
    ({ keys }, at) => keys[0] === ELEMENT && keys.length > (steps[at - 1]?.keys.length ?? 0),
  );
  const [element, list] = [steps[index - 1]?.node, steps[index]?.node];
  return element && list && { list, element };
}

/** Follows aliases, members and elements within one file. */
export function resolveAccessPath(expression: Node): AccessPath {
  let step = { node: unwrapExpression(expression), keys: [] as string[] };
  const steps = [step];
  for (let next = getSource(step.node); next && steps.length < MAX_PATH_LENGTH; next = getSource(step.node)) {
    const [source, ...keys] = next;
    steps.push((step = { node: unwrapExpression(source), keys: [...keys, ...step.keys] }));
  }
  return { root: step.node, steps };
}
