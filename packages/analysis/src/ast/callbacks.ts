import {
  findAncestor,
  getArgumentIndex,
  getCallAsArgument,
  getCallAsCallee,
  getCalleeName,
  getDeclaredName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  isClass,
  isFunction,
  skipParentWrappers,
} from "./nodes.ts";
import type { CallNode, ClassNode, FunctionNode, Identifier, Node } from "./nodes.ts";
import { findBinding, findReferences, resolveBinding } from "./scope.ts";

const ITERATING_METHODS = /^(map|flatMap|forEach|filter|find|findLast|findIndex|some|every)$/;
const ITERATING_FUNCTIONS =
  /^(Array\.from|pMap|(Promise|Bluebird|async)\.(map|each)(Limit)?|map(Limit|Async|Concurrent\w*|WithConcurrency\w*))$/;
const LISTENING_METHODS =
  /^(on|once|on[A-Z]\w*|addListener|addEventListener|subscribe|watch|setInterval|set(Request|Notification)Handler|get|post|put|patch|all|use|route|handle|serve|createServer|addNode)$/;
const HOOK_KEYS =
  /^((experimental_)?prepare(Step|Call)|isEnabled|tools|description|instructions|wrapModelCall|execute|handler|fetch|on[A-Z]\w*)$/;

/** The list over whose elements `fn` is called, if it is written inside `list.map(…)` or the like. */
export function getIteratedList(fn: Node): Node | undefined {
  const call = getCallAsArgument(fn);
  if (!call) return undefined;
  const index = getArgumentIndex(call, fn);
  if (index > 0 && ITERATING_FUNCTIONS.test(getMemberPath(call.callee).join("."))) return call.arguments[0];
  return index === 0 && ITERATING_METHODS.test(getCalleeName(call)) ? getReceiver(call) : undefined;
}

/** The promise whose result `fn` receives. */
export function getAwaitedPromise(fn: Node): Node | undefined {
  const call = getCallAsArgument(fn);
  return call && getCalleeName(call) === "then" && getArgumentIndex(call, fn) === 0 ? getReceiver(call) : undefined;
}

/** Whether a framework calls `fn` for each request, step or event. */
export function isHook(fn: Node): boolean {
  const call = getCallAsArgument(fn);
  if (call) return LISTENING_METHODS.test(getCalleeName(call));
  const holder = skipParentWrappers(fn).parent;
  return holder?.type === "Property" && HOOK_KEYS.test(getPropertyName(holder) ?? "");
}

/** Whether `fn` runs as part of the statement that it is written in, rather than later. */
export function isInvokedImmediately(fn: FunctionNode): boolean {
  return Boolean(getCallAsCallee(fn) ?? (getCallAsArgument(fn) && !isHook(fn)));
}

/** A function that can be called at any time. */
export function isDeferredFunction(node: Node): node is FunctionNode {
  return isFunction(node) && !isInvokedImmediately(node);
}

export function getEnclosingFunctionName(node: Node): string {
  const fn = findAncestor(node, isDeferredFunction);
  return (fn && getDeclaredName(fn)) ?? "";
}

/** The list that a variable is the element of, in a loop or a callback. */
export function getListOfElement(reference: Node): Node | undefined {
  const binding = resolveBinding(reference);
  const statement = binding?.declaration.parent?.parent;
  if (statement?.type === "ForOfStatement") return statement.right;
  return binding?.kind === "parameter" ? getIteratedList(binding.declaration) : undefined;
}

/** The name of a function, also where a wrapper's result has it, as in `const load = memoize(() => …)`. */
export function getFunctionName(node: FunctionNode | ClassNode): string | undefined {
  const wrapper =
    isFunction(node) && !getIteratedList(node) && !getAwaitedPromise(node) ? getCallAsArgument(node) : undefined;
  const holder =
    wrapper && wrapper.arguments.at(-1) === skipParentWrappers(node) ? skipParentWrappers(wrapper).parent : undefined;
  const isWrapped =
    holder?.type === "VariableDeclarator" && holder.id.type === "Identifier" && !getReceiver(wrapper as CallNode);
  return getDeclaredName(node) ?? (isWrapped ? (holder.id as Identifier).name : undefined);
}

/** Whether `node` is in a function that only the function around `scope` calls, while it builds its result. */
export function isInLocalHelper(node: Node, scope: Node): boolean {
  const helper = findAncestor(node, isDeferredFunction);
  const binding = helper?.parent && findBinding(getDeclaredName(helper) ?? "", helper.parent);
  if (!helper || !binding || scope.type === "Program" || isClass(scope)) return false;
  const outer = findAncestor(helper, isDeferredFunction);
  return findReferences(binding).every(
    (reference) => getCallAsCallee(reference) && [outer, helper].includes(findAncestor(reference, isDeferredFunction)),
  );
}
