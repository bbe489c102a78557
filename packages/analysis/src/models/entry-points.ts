import { getIteratedList, isHook } from "../ast/callbacks.ts";
import { getExpressionName } from "../ast/expressions.ts";
import {
  getCallAsArgument,
  getCalleeName,
  getDeclaredName,
  getReceiver,
  isFunction,
  skipParentWrappers,
  someNode,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";

export const ROUTE_HANDLER = /^(?:GET|POST|PUT|PATCH)$/;

/** Callees that run a callback for each call, message or job: tRPC, chat bots, h3 and queue workers. */
const SERVING_METHODS = /^(?:mutation|query|subscription)$/;
const BOT_METHODS = /^(?:event|message|command|hears)$/;
const SERVING_FUNCTIONS = /^(?:defineEventHandler|eventHandler|Worker|registerCommand|registerShortcut)$/;

/** The parameter of a function that a route wrapper is given. */
const REQUEST_PARAMETER = /^(?:req|request|c|ctx|event)$/;

/** Whether the result of `call`, perhaps wrapped again, is installed as a route. */
function isRouteWrapper(call: Node): boolean {
  const holder = skipParentWrappers(call).parent;
  if (holder?.type === "VariableDeclarator") return ROUTE_HANDLER.test(getExpressionName(holder.id) ?? "");
  const outer = getCallAsArgument(call);
  return outer !== undefined && (isHook(call) || isRouteWrapper(outer));
}

function isServingCall(call: CallNode): boolean {
  const [name, receiver] = [getCalleeName(call), getReceiver(call)];
  if (SERVING_FUNCTIONS.test(name)) return true;
  if (!receiver) return false;
  if (BOT_METHODS.test(name)) return /^(?:app|bot)$/.test(getExpressionName(receiver) ?? "");
  return (
    SERVING_METHODS.test(name) && someNode(receiver, (node) => /[pP]rocedure$/.test(getExpressionName(node) ?? ""))
  );
}

/** The signature of a handler in Express, Fastify and node:http. */
function takesRequestAndResponse({ params }: FunctionNode): boolean {
  return /^(?:req,_?res|request,_?(?:reply|response))$/.test(params.slice(0, 2).map(getExpressionName).join());
}

/** Whether a framework calls `fn` with the data of each request, also through wrappers such as `withAuth(fn)`. */
export function isEntryPoint(fn: Node): boolean {
  if (isHook(fn) || (isFunction(fn) && ROUTE_HANDLER.test(getDeclaredName(fn) ?? ""))) return true;
  if (isFunction(fn) && takesRequestAndResponse(fn)) return true;
  const call = getCallAsArgument(fn);
  if (!call || getIteratedList(fn)) return false;
  const [first] = isFunction(fn) ? fn.params : [];
  return (
    isServingCall(call) || (first?.type === "Identifier" && REQUEST_PARAMETER.test(first.name) && isRouteWrapper(call))
  );
}
