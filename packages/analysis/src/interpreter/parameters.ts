import { getAwaitedPromise, getIteratedList, isHook } from "../ast/callbacks.ts";
import { getCallAsArgument, getCallAsCallee, getDeclaredName } from "../ast/nodes.ts";
import type { FunctionNode, Node } from "../ast/nodes.ts";
import { encloses } from "../ast/source-file.ts";
import { findFunctionReferences } from "../call-graph/callers.ts";
import { isEntryPoint, ROUTE_HANDLER } from "../models/entry-points.ts";
import { findCallersWithinBudget } from "./callers.ts";
import { evaluateArgumentsFor } from "./calls.ts";
import { createCollection, getElements, joinElements } from "./collections.ts";
import { evaluate } from "./expressions.ts";
import type { Frame } from "./frame.ts";
import { getInstanceOfType, applyDeclaredType } from "./types.ts";
import { createConstantThunk, createExternal, createThunk, LazyUnion, UNDEFINED, UNKNOWN } from "./values.ts";
import type { Thunk, UnionMember, Value } from "./values.ts";

function getNameAndType(parameter: Node): { name: string; type: Node | undefined } {
  if (parameter.type === "TSParameterProperty") return getNameAndType(parameter.parameter);
  if (parameter.type === "AssignmentPattern") return getNameAndType(parameter.left);
  const type = "typeAnnotation" in parameter ? (parameter.typeAnnotation ?? undefined) : undefined;
  return { name: parameter.type === "Identifier" ? parameter.name : "", type };
}

function getPassedValue(args: Thunk[], parameter: Node, index: number, frame: Frame): Value {
  if (parameter.type !== "RestElement") return args[index]?.() ?? UNDEFINED;
  return createCollection(
    "array",
    parameter,
    frame,
    args.slice(index).map((value) => ({ node: parameter, value, guards: [] })),
  );
}

/** The argument that a function receives as the callback at `use`. */
function getCallbackArgument(use: Node, parameter: Node, index: number, frame: Frame): Value | undefined {
  const [list, promise] = [getIteratedList(use), getAwaitedPromise(use)];
  if (list) return index === 0 ? joinElements(getElements(evaluate(list, frame), list, frame), parameter) : UNKNOWN;
  if (promise) return evaluate(promise, frame);
  return isEntryPoint(use) ? createExternal(parameter, { path: [getNameAndType(parameter).name] }) : undefined;
}

/** The union of a parameter's arguments over all calls of `fn`. */
function joinArguments(fn: FunctionNode, index: number, frame: Frame): Value {
  const parameter = fn.params[index] as Node;
  const { name, type } = getNameAndType(parameter);
  const outerFrame = frame.parent ?? frame;

  const callbackArgument = ROUTE_HANDLER.test(getDeclaredName(fn) ?? "")
    ? createExternal(parameter, { path: [name] })
    : getCallbackArgument(fn, parameter, index, outerFrame);
  if (callbackArgument) return callbackArgument;
  // A declared class is more precise and cheaper than a search for callers.
  const instance = getInstanceOfType(type, frame);
  if (instance) return instance;

  if (getCallAsArgument(fn) || frame.context.scope === "no-callers") {
    return createExternal(parameter, { path: [name] });
  }
  return new LazyUnion({ node: parameter, isOverCallers: true }, () => {
    const callers = findCallersWithinBudget(fn, frame.context);
    const members: UnionMember[] = (callers ?? []).map((call) => {
      const site = frame.context.getFrameAt(call);
      const value = createThunk(() =>
        applyDeclaredType(getPassedValue(evaluateArgumentsFor(fn, call, site), parameter, index, site), type, frame),
      );
      return { node: call.arguments[index] ?? call, value, guards: [] };
    });
    for (const use of (callers && findFunctionReferences(fn, frame.context.project)) ?? []) {
      const value = createThunk(
        () => getCallbackArgument(use, parameter, index, frame.context.getFrameAt(use)) ?? UNKNOWN,
      );
      if (getCallAsArgument(use) ?? isHook(use)) members.push({ node: use, value, guards: [] });
      // A counter that a recursive call increments is not constant.
      const next = fn.async && encloses(fn, use) ? getCallAsCallee(use)?.arguments[index] : undefined;
      if (next?.type === "BinaryExpression") {
        members.push({ node: next, value: createConstantThunk(createExternal(next)), guards: [] });
      }
    }
    if (members.length > 0) return members;
    return [
      { node: parameter, value: createConstantThunk(createExternal(parameter, { path: [name], type })), guards: [] },
    ];
  });
}

export function evaluateParameter(fn: FunctionNode, index: number, frame: Frame): Thunk {
  const parameter = fn.params[index];
  if (!parameter) return createConstantThunk(UNKNOWN);
  const { args } = frame;
  return createThunk(() => {
    const value = args ? getPassedValue(args, parameter, index, frame) : joinArguments(fn, index, frame);
    return applyDeclaredType(value, getNameAndType(parameter).type, frame);
  });
}
