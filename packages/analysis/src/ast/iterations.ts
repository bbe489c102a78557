import { memoize } from "../memoize.ts";
import { getIteratedList, isInvokedImmediately } from "./callbacks.ts";
import { getNumberValue, resolveInitializer } from "./initializers.ts";
import {
  contains,
  getCallAsArgument,
  getCalleeName,
  getMemberName,
  getMemberPath,
  getReceiver,
  isCall,
  isFunction,
  isLoop,
  someNode,
  unwrapExpression,
  walk,
} from "./nodes.ts";
import type { FunctionNode, Node } from "./nodes.ts";
import { getBoundIdentifiers, resolveBinding } from "./scope.ts";
import type { Binding } from "./scope.ts";
import { findLocalMutations } from "./slices.ts";
import { encloses } from "./source-file.ts";

/** A loop, or a call such as `list.map(callback)`. */
export interface Iteration {
  /** The loop or the call. */
  node: Node;
  /** The loop or the callback. Variables declared in it have one value per element. */
  scope: Node;
  /** Undefined for a loop that is not over a list. */
  list: Node | undefined;
  index: Binding | undefined;
  /** Whether it starts at the last element. */
  isReversed: boolean;
}

/** `list`, if `node` is `list.length`. */
export function getMeasuredList(node: Node): Node | undefined {
  const value = resolveInitializer(node);
  return value.type === "MemberExpression" && getMemberName(value) === "length" ? value.object : undefined;
}

/** `list`, if `index` is `list.length - 1`. */
export function getListOfLastIndex(index: Node): Node | undefined {
  const value = resolveInitializer(index);
  const isLast = value.type === "BinaryExpression" && value.operator === "-" && getNumberValue(value.right) === 1;
  return isLast ? getMeasuredList(value.left) : undefined;
}

/** `list`, if `node` is `list[list.length - 1]` or `list.at(-1)`. */
export function getListOfLastElement(node: Node): Node | undefined {
  const value = resolveInitializer(node);
  if (value.type === "MemberExpression" && value.computed) return getListOfLastIndex(value.property) && value.object;
  const isLast = isCall(value) && getCalleeName(value) === "at" && getNumberValue(value.arguments[0]) === -1;
  return isLast ? getReceiver(value) : undefined;
}

function findMeasuredList(root: Node | null | undefined): Node | undefined {
  let list: Node | undefined;
  if (root) walk(root, (node) => void (list ??= getMeasuredList(node)));
  return list;
}

/** The list in the first `list[index]` of a loop. */
function findIndexedList(loop: Node, index: Binding | undefined): Node | undefined {
  let list: Node | undefined;
  walk(loop, (node) => {
    if (index && node.type === "MemberExpression" && node.computed && resolveBinding(node.property) === index) {
      list ??= node.object;
    }
  });
  return list;
}

function isReversedList(list: Node): boolean {
  const value = resolveInitializer(list);
  return isCall(value) && /^(?:reverse|toReversed)$/.test(getCalleeName(value));
}

function getBoundVariable(pattern: Node | null | undefined): Binding | undefined {
  const [id] = getBoundIdentifiers(pattern ?? null);
  return id && resolveBinding(id);
}

const getLoopIteration = memoize((loop: Node): Iteration => {
  const iteration: Iteration = { node: loop, scope: loop, list: undefined, index: undefined, isReversed: false };
  if (loop.type === "ForOfStatement" || loop.type === "ForInStatement") {
    const right = unwrapExpression(loop.right);
    const entriesOf = isCall(right) && right.arguments.length === 0 && getCalleeName(right) === "entries";
    const pattern = loop.left.type === "VariableDeclaration" ? loop.left.declarations[0]?.id : undefined;
    const list = (entriesOf && getReceiver(right)) || right;
    const index = entriesOf && pattern?.type === "ArrayPattern" ? getBoundVariable(pattern.elements[0]) : undefined;
    return { ...iteration, list, index, isReversed: isReversedList(list) };
  }
  if (loop.type !== "ForStatement") return iteration;
  const declarator = loop.init?.type === "VariableDeclaration" ? loop.init.declarations[0] : undefined;
  const index = getBoundVariable(declarator?.id);
  const isDecrement = (node: Node): boolean => "operator" in node && /^-[-=]$/.test(node.operator as string);
  const isReversed = !!loop.update && someNode(loop.update, isDecrement);
  const list = findIndexedList(loop, index) ?? findMeasuredList(isReversed ? declarator?.init : loop.test);
  return { ...iteration, list, index, isReversed };
});

/** The iteration in which `callback`, an argument of `list.map(…)` or the like, calls `fn`. */
export function getCallbackIteration(callback: Node, fn: FunctionNode): Iteration | undefined {
  const [list, node] = [getIteratedList(callback), getCallAsArgument(callback)];
  return (
    list && node && { node, scope: fn, list, index: getBoundVariable(fn.params[1]), isReversed: isReversedList(list) }
  );
}

/** The iterations that repeat `node` in one run of its function, innermost first. */
export function findEnclosingIterations(node: Node): Iteration[] {
  const iterations: Iteration[] = [];
  for (let child = node; child.parent; child = child.parent) {
    const { parent } = child;
    if (isLoop(parent) && "body" in parent && parent.body === child) iterations.push(getLoopIteration(parent));
    if (!isFunction(parent)) continue;
    const iteration = getCallbackIteration(parent, parent);
    if (iteration) iterations.push(iteration);
    else if (!isInvokedImmediately(parent)) break;
  }
  return iterations;
}

/** Whether `binding` has one value per element of `iteration`. */
export function isDeclaredIn({ scope }: Iteration, binding: Binding): boolean {
  return encloses(scope, binding.scope);
}

/** The `break` and `return` statements that end a loop early. */
export function findLoopExits({ scope }: Iteration): Node[] {
  const exits: Node[] = [];
  const nested: Node[] = [];
  if (!isLoop(scope)) return exits;
  walk(scope, (node) => {
    if (node !== scope && (isLoop(node) || node.type === "SwitchStatement")) nested.push(node);
    const isOwnBreak = node.type === "BreakStatement" && (node.label ?? !nested.some((inner) => contains(inner, node)));
    if (isOwnBreak || node.type === "ReturnStatement") exits.push(node);
    return !isFunction(node);
  });
  return exits;
}

/** Whether `binding` carries state from one element of `iteration` to the next. */
export function isAccumulator(reference: Node, binding: Binding, iteration: Iteration): boolean {
  return (
    !isDeclaredIn(iteration, binding) &&
    findLocalMutations(reference).some(
      ({ node, kind, path }) =>
        kind !== "pass" &&
        path.length <= 1 &&
        encloses(iteration.scope, node) &&
        (kind !== "method" || isMeasured(reference)),
    )
  );
}

function isMeasured({ parent }: Node): boolean {
  return parent?.type === "MemberExpression" && /^(?:length|size)$/.test(getMemberPath(parent).at(-1) ?? "");
}

/** Whether `node` is the index in `list[index]`, which only fetches the element. */
export function isSubscript(node: Node): boolean {
  return node.parent?.type === "MemberExpression" && node.parent.property === node;
}
