import {
  getCalleeName,
  getDeclaredName,
  getMemberName,
  getReturnExpressions,
  isFunction,
  isLoop,
  unwrapExpression,
  walkBody,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";
import { getEnclosingConditions } from "../ast/path-conditions.ts";
import { getForwardedCallee } from "../call-graph/aliases.ts";
import { getDefinitionAt } from "../models/definition-index.ts";
import type { Definition } from "../models/definitions.ts";
import { asksAboutModel } from "../models/model-references.ts";
import { deepCopy } from "./built-ins.ts";
import { asCollection, createCollection, getElements, isExact, putEntry } from "./collections.ts";
import { isDeepCopyFunction } from "./deep-copies.ts";
import { enumerateExecutionPaths } from "./execution-paths.ts";
import { createOperand, evaluate, evaluateLazily } from "./expressions.ts";
import { callExternal, callOnExternal } from "./externals.ts";
import { enterFrame, getAncestorsBelow, LIMITS } from "./frame.ts";
import type { Frame } from "./frame.ts";
import { callOnCollection, LIST_METHODS, nestEntries } from "./list-methods.ts";
import { evaluateArray } from "./literals.ts";
import { readMember } from "./members.ts";
import { evaluatePathConditions } from "./operators.ts";
import { callOnScalar } from "./scalar-methods.ts";
import { applyDeclaredType } from "./types.ts";
import {
  createConstantThunk,
  createExternal,
  createThunk,
  createUnion,
  flattenUnion,
  isNullish,
  mapUnion,
  UNDEFINED,
  UNKNOWN,
} from "./values.ts";
import type { Closure, Collection, Operand, Thunk, UnionMember, Value } from "./values.ts";

/** A call being evaluated. */
export interface Call {
  node: CallNode;
  args: Operand[];
  frame: Frame;
}

/** A spread of unknown length leaves the parameters from there on unknown. */
const UNKNOWN_ARGUMENTS = Array.from({ length: 8 }, () => createConstantThunk(UNKNOWN));

function spreadArguments(list: Value, at: Node, frame: Frame): Thunk[] {
  const elements = getElements(list, at, frame);
  return isExact(elements) ? elements.entries.map(({ value }) => value) : UNKNOWN_ARGUMENTS;
}

export function evaluateArguments(call: CallNode, frame: Frame): Thunk[] {
  return call.arguments.flatMap((argument) => {
    if (argument.type !== "SpreadElement") return [evaluateLazily(argument, frame)];
    return spreadArguments(evaluate(argument.argument, frame), argument, frame);
  });
}

/** The arguments that `fn.call(self, …)` or `fn.apply(self, […])` passes to `fn`. */
function getForwardedArguments(call: CallNode, frame: Frame): Thunk[] {
  const passed = evaluateArguments(call, frame).slice(1);
  if (getCalleeName(call) !== "apply" || !passed[0]) return passed;
  return spreadArguments(passed[0](), call, frame);
}

/** The arguments that `call` passes to `fn`, also through `call`, `apply` or `bind`. */
export function evaluateArgumentsFor(fn: FunctionNode, call: CallNode, frame: Frame): Thunk[] {
  const name = getDeclaredName(fn);
  if (name === "constructor" || getCalleeName(call) === name) return evaluateArguments(call, frame);
  const forwarded = getForwardedCallee(call);
  const callee = flattenUnion(evaluate(forwarded ?? call.callee, frame)).find(
    (value): value is Closure => value.kind === "function" && value.node === fn,
  );
  return [
    ...(callee?.bound ?? []),
    ...(forwarded ? getForwardedArguments(call, frame) : evaluateArguments(call, frame)),
  ];
}

/** The frame for a call of `fn`, or undefined if the call is recursive or exceeds `LIMITS.calls`. */
export function enterCall(fn: Closure, args: Thunk[], caller: Frame, self?: Value): Frame | undefined {
  let depth = 0;
  for (let at: Frame | undefined = caller; at; at = at.caller) {
    if (at.owner === fn.node || ++depth > LIMITS.calls) return undefined;
  }
  const isArrow = fn.node.type === "ArrowFunctionExpression";
  return enterFrame(fn.frame, fn.node, {
    args: fn.bound ? [...fn.bound, ...args] : args,
    caller,
    self: isArrow ? undefined : (fn.self ?? self),
  });
}

/** The values that the generator `fn` yields, as an array. */
function collectYields(fn: FunctionNode, frame: Frame): Collection {
  const list = createCollection("array", fn, frame);
  walkBody(fn, (node) => {
    if (node.type !== "YieldExpression" || !node.argument) return;
    for (const path of enumerateExecutionPaths(node, fn, frame, false)) {
      const { entries, orderEffects } = node.delegate
        ? getElements(evaluate(node.argument, path.frame), node, path.frame)
        : evaluateArray(node, [node.argument], path.frame);
      list.entries.push(...nestEntries(path, entries));
      list.orderEffects.push(...path.orderEffects, ...orderEffects);
    }
  });
  return list;
}

/** The return value of the function that owns `frame`. */
export function evaluateResult(frame: Frame): Value {
  const fn = frame.owner;
  if (!isFunction(fn)) return UNKNOWN;
  if (fn.generator) return fn.async ? UNKNOWN : collectYields(fn, frame);
  const members: UnionMember[] = [];
  let hasUnconditionalReturn = false;
  for (const node of getReturnExpressions(fn)) {
    const guards = evaluatePathConditions(getEnclosingConditions(node, fn), () => frame);
    if (!guards) continue;
    members.push({
      node,
      guards,
      value: createThunk(() => applyDeclaredType(evaluate(node, frame), fn.returnType, frame)),
    });
    hasUnconditionalReturn = guards.length === 0 && !isSkippable(node, fn);
    if (hasUnconditionalReturn) break;
  }
  const last = fn.body?.type === "BlockStatement" ? fn.body.body.at(-1) : undefined;
  const fallsThrough =
    last && (last.type === "IfStatement" ? !last.alternate : !/Return|Throw|Switch|Try/.test(last.type));
  if (!hasUnconditionalReturn && fallsThrough) {
    members.push({ node: fn, guards: [], value: createConstantThunk(UNDEFINED) });
  }
  return createUnion(fn, members);
}

/** Whether the `return` at `node` is in a loop or a `catch`, and so may not run although it has no condition. */
function isSkippable(node: Node, fn: Node): boolean {
  return getAncestorsBelow(fn, node).some((ancestor) => isLoop(ancestor) || ancestor.type === "CatchClause");
}

/** Calls a function of the project. Anything else gives an unknown value. */
export function invoke(callee: Value, args: Thunk[], node: Node, caller: Frame, self?: Value): Value {
  return caller.context.nested(() => {
    if (callee.kind === "union") {
      return mapUnion(callee, caller.context, (member) => invoke(member, args, node, caller, self));
    }
    if (callee.kind === "class") return { kind: "instance", node, classValue: callee, construction: { args, caller } };
    const frame = callee.kind === "function" ? enterCall(callee, args, caller, self) : undefined;
    return frame ? evaluateResult(frame) : UNKNOWN;
  });
}

/** A helper's or registration's tool, as a record of its parts. */
export function evaluateDefinitionCall(tool: Definition, frame: Frame): Collection {
  const record = { ...createCollection("record", tool.node, frame), tool };
  const config =
    tool.fields && tool.config && unwrapExpression(tool.config) !== tool.fields ? tool.fields : tool.config;
  if (config) {
    record.entries = [
      ...asCollection(
        evaluate(config, config === tool.config ? frame : frame.context.getFrameAt(config)),
        config,
        frame,
      ).entries,
    ];
  }
  const parts = { name: tool.name, description: tool.description, inputSchema: tool.schema };
  for (const [key, node] of Object.entries(parts)) {
    if (node?.parent === tool.node) putEntry(record.entries, { key, ...createOperand(node, frame), guards: [] });
  }
  return record;
}

function isList(value: Value): boolean {
  return value.kind === "collection" && value.shape !== "record";
}

function callOnFunction(fn: Closure, method: string, { node, args, frame }: Call): Value {
  if (method === "bind") return { ...fn, bound: [...(fn.bound ?? []), ...evaluateArguments(node, frame).slice(1)] };
  return getForwardedCallee(node)
    ? invoke(fn, getForwardedArguments(node, frame), node, frame, args[0]?.value())
    : UNKNOWN;
}

function callMethod(receiver: Value, method: string, call: Call): Value {
  const { node, frame } = call;
  if (method === "then") return invoke(call.args[0]?.value() ?? UNKNOWN, [createConstantThunk(receiver)], node, frame);
  if (method === "catch" || method === "finally") {
    if (receiver.kind !== "derived") return receiver;
  }
  switch (receiver.kind) {
    case "literal":
    case "derived":
      return callOnScalar(receiver, method, call);
    case "external":
      return callOnExternal(receiver, method, call);
    case "function":
      return callOnFunction(receiver, method, call);
    case "union": {
      const alternatives = LIST_METHODS.test(method) ? flattenUnion(receiver).filter((value) => !isNullish(value)) : [];
      const isListMethod =
        alternatives.some(isList) && alternatives.every((value) => isList(value) || value.kind === "external");
      const result = isListMethod ? callOnCollection(asCollection(receiver, node, frame), method, call) : undefined;
      return result ?? mapUnion(receiver, frame.context, (member) => callMethod(member, method, call));
    }
    default:
      if (receiver.kind === "collection" && isList(receiver)) {
        return callOnCollection(receiver, method, call) ?? UNKNOWN;
      }
      return callValue(readMember(receiver, method, node.callee, frame), call, receiver);
  }
}

function callValue(callee: Value, call: Call, self?: Value): Value {
  if (callee.kind === "function" && call.args[0] && isDeepCopyFunction(callee.node)) {
    return deepCopy(call.args[0].value(), call);
  }
  if (callee.kind === "external") return callExternal(callee, call);
  return invoke(callee, evaluateArguments(call.node, call.frame), call.node, call.frame, self);
}

export function evaluateCall(node: CallNode, frame: Frame): Value {
  const tool = getDefinitionAt(node, frame.context.project);
  // A wrapper that takes a callback returns a factory, so its body is evaluated like that of any function.
  if (tool && !isFunction(tool.config && unwrapExpression(tool.config))) return evaluateDefinitionCall(tool, frame);
  if (asksAboutModel(node)) return createExternal(node);
  const call = { node, args: node.arguments.map((argument) => createOperand(argument, frame)), frame };
  const callee = unwrapExpression(node.callee);
  const method = callee.type === "MemberExpression" ? getMemberName(callee) : undefined;
  if (callee.type !== "MemberExpression" || method === undefined) return callValue(evaluate(callee, frame), call);
  return callMethod(evaluate(callee.object, frame), method, call);
}
