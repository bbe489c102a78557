import {
  contains,
  findAncestor,
  getCallAsCallee,
  getCalleeName,
  getDeclaredName,
  getMemberName,
  getStringValue,
  isCall,
  someNode,
} from "../ast/nodes.ts";
import type { FunctionNode, Node } from "../ast/nodes.ts";
import { isReference, resolveBinding } from "../ast/scope.ts";
import { memoize } from "../memoize.ts";

/** The members that generic code needs to traverse and rebuild any value. */
const TRAVERSAL_MEMBERS = new Set(
  `isArray map forEach reduce push length keys values entries fromEntries from assign create getPrototypeOf prototype
  constructor hasOwn hasOwnProperty call getTime get set has add`.split(/\s+/),
);
const TYPEOF_RESULTS = new Set(["object", "function", "undefined"]);

/** Whether `reference` is called in a condition, as a type guard such as `isPlainObject` is. */
function isPredicate(reference: Node): boolean {
  const isTest = (node: Node): boolean => "test" in node && !!node.test && contains(node.test, reference);
  return getCallAsCallee(reference) !== undefined && findAncestor(reference, isTest) !== undefined;
}

/** Whether `node` lets the function `fn` treat some keys or values differently from others. */
function isSpecific(node: Node, fn: FunctionNode): boolean {
  if (node.type === "MemberExpression") return !node.computed && !TRAVERSAL_MEMBERS.has(getMemberName(node) ?? "");
  if (node.type === "Property") return !node.computed;
  if (node.type === "Literal") return "regex" in node || !TYPEOF_RESULTS.has(getStringValue(node) ?? "object");
  const binding = isReference(node) ? resolveBinding(node) : undefined;
  if (!binding || contains(fn, binding.id) || binding.name === getDeclaredName(fn)) return false;
  return !isPredicate(node);
}

function allocates(node: Node): boolean {
  return node.type === "ObjectExpression" || (isCall(node) && /^(?:fromEntries|create)$/.test(getCalleeName(node)));
}

/**
 * Whether `fn` is a project-defined deep copy: a recursive function that allocates objects and singles out no key.
 * The interpreter does not evaluate recursion, so it needs this summary.
 */
export const isDeepCopyFunction = memoize((fn: FunctionNode): boolean => {
  const [name, { body }] = [getDeclaredName(fn), fn];
  if (!name || !body) return false;
  const isValueNode = (node: Node): boolean => !/^TS(?:TypeAnnotation|TypeReference|TypeParameter)/.test(node.type);
  const isRecursion = (node: Node): boolean => node.type === "Identifier" && node.name === name;
  const isOwnName = (node: Node): boolean => node.type === "MemberExpression" && getMemberName(node) === name;
  return (
    !someNode(body, (node) => !isOwnName(node) && isSpecific(node, fn), isValueNode) &&
    someNode(body, isRecursion) &&
    someNode(body, allocates)
  );
});
