import { getFunctionName } from "../ast/callbacks.ts";
import { getOption } from "../ast/expressions.ts";
import { getMutations } from "../ast/mutations.ts";
import type { Mutation } from "../ast/mutations.ts";
import {
  contains,
  findAncestor,
  findProperty,
  getCallAsArgument,
  getCallAsCallee,
  getCallAsReceiver,
  getCalleeName,
  getEnclosingFunction,
  getMemberName,
  getMemberPath,
  getPropertyName,
  getStringValue,
  isCall,
  isFunction,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, Identifier, MemberNode, Node } from "../ast/nodes.ts";
import { findReferences, getBoundIdentifiers, resolveBinding } from "../ast/scope.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { resolveTargets } from "../call-graph/targets.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { isHandler } from "../models/definitions.ts";
import { findRequests } from "../models/requests.ts";
import type { Request } from "../models/requests.ts";
import { ENVELOPE_KEYS, LISTING_METHOD, SCHEMA_KEYS } from "../models/sdk-models.ts";
import type { Project } from "../project/project.ts";
import {
  getParameterUses,
  getSinkUses,
  getSuccessors,
  getVariableUses,
  isObserverCall,
  joinUses,
  searchForward,
} from "./forward-flow.ts";

/**
 * Whether a tool list reaches a request: `shown` (never), `reordered` (only after a sort or pin), `sent` as it is, or
 * `escaped` into code that cannot be followed.
 */
export type SinkReachability = "shown" | "reordered" | "sent" | "escaped";

const LIST_PRESERVING_METHODS =
  /^(?:filter|slice|take|drop|toArray|concat|union|flat|values|entries|reverse|toReversed|catch|finally|(?:get|to)?(?:Schema|Declaration|Definition|JSON))$/;
const LIST_PRESERVING_FUNCTIONS =
  /^(?:Object\.(?:values|entries|fromEntries|freeze|assign)|(?:Array|Iterator)\.from|Promise\.(?:all|allSettled|resolve)|Map|Set|structuredClone|JSON\.stringify)$/;
/** Calls that test or store what they are given, or answer an HTTP request with it. */
const CONSUMING_CALLS =
  /^(?:Object\.keys|Array\.isArray|String|Boolean|(?:Next)?Response|(?:this\.)?(?:prisma|db|tx)\..*|(?:res|reply|response)\.(?:send|end)|\.update)$|(?:^|\.)(?:has|includes)$/;
const TOOL_HOLDING_KEYS = new Set([
  ...ENVELOPE_KEYS,
  ...SCHEMA_KEYS,
  "tool",
  "tools",
  "declaration",
  "definition",
  "functionDeclarations",
  "value",
  "toolSchema",
]);

const CACHE_SAFE_SELECTIONS = new Set<string | undefined>([
  "allowed_tools",
  "allowedTools",
  "allowedFunctionNames",
  "additional_tools",
]);

const FIRST_AI_SDK_WITH_TOOL_ORDER = 7;

/** Whether `toolOrder` decides what the request sends. Older AI SDKs and Mastra ignore it. */
export function hasToolOrder({ sdk, options, node }: Request, project: Project): boolean {
  if (sdk !== "ai" || !options || !findProperty(options, "toolOrder")) return false;
  return (project.getMajorVersion("ai", getSourceFile(node).path) ?? Infinity) >= FIRST_AI_SDK_WITH_TOOL_ORDER;
}

/** Whether a name in a pattern holds the tool or its schema, rather than its name or some other detail. */
function holdsTool({ parent }: Identifier): boolean {
  return parent?.type !== "Property" || TOOL_HOLDING_KEYS.has(getPropertyName(parent) ?? "");
}

function getElementUses(pattern: Node | null | undefined, project: Project): readonly Node[] | "stop" {
  return joinUses(
    getBoundIdentifiers(pattern ?? null)
      .filter(holdsTool)
      .map((id) => getVariableUses(id, project)),
  );
}

function getMemberUses(member: MemberNode, project: Project): readonly Node[] | "stop" {
  const [name, call] = [getMemberName(member) ?? "", getCallAsCallee(member)];
  if (!call) return TOOL_HOLDING_KEYS.has(name) || matchesHeuristic("tool-list", name) ? [member] : [];
  if (LIST_PRESERVING_METHODS.test(name)) return [call];
  if (matchesHeuristic("registrar", name)) return "stop";
  const callback =
    /^(?:map|flatMap|forEach|then|reduce)$/.test(name) && call.arguments[0] && unwrapExpression(call.arguments[0]);
  if (!callback) return [];
  return isFunction(callback)
    ? getElementUses(callback.params[name === "reduce" ? 1 : 0], project)
    : name === "then" && !resolveTargets(callback, project).length
      ? []
      : [call];
}

function getArgumentUses(call: CallNode, argument: Node, project: Project): readonly Node[] | "stop" {
  const callee = getMemberPath(call.callee).join(".");
  if (LIST_PRESERVING_FUNCTIONS.test(callee) || /^(?:concat|union)$/.test(getCalleeName(call))) return [call];
  return isObserverCall(call) || CONSUMING_CALLS.test(callee) ? [] : getParameterUses(call, argument, project);
}

/** Whether the list at `node` is put in order here, by a sort or by a pin. */
function isReordered(node: Node): boolean {
  const call = getCallAsReceiver(node) ?? getCallAsArgument(node);
  if (call && /^(?:sort|toSorted|sortBy|orderTools)$/.test(getCalleeName(call))) return true;
  const binding = resolveBinding(unwrapExpression(node));
  const isSortedBefore = (mutation: Mutation): boolean =>
    mutation.kind === "method" && mutation.method === "sort" && mutation.node.end < node.start;
  return binding !== undefined && getMutations(findReferences(binding)).some(isSortedBefore);
}

/** Whether `property` narrows or extends the tools in a way that keeps the prefix. */
function isCacheSafeSelection(property: Node | null | undefined): boolean {
  const object = property?.type === "Property" ? property.parent : undefined;
  if (object?.type !== "ObjectExpression") return false;
  const names = [getPropertyName(property), getStringValue(getOption(object, "type")), getPropertyName(object.parent)];
  return (
    names.some((name) => CACHE_SAFE_SELECTIONS.has(name)) ||
    (getOption(object, "mode") !== undefined && object.properties.length === 2)
  );
}

/** How far a list gets. Forward flow only refutes: a use that cannot be followed may send it. */
export function computeSinkReachability(value: Node, project: Project): SinkReachability {
  if (isFunction(value) && getFunctionName(value) === LISTING_METHOD) return "shown";
  let isSentReordered = false;
  let isRequested = false;
  const start = getSinkUses(value, project);
  const isSent =
    start === "stop" ||
    searchForward(start, (node) => {
      const requests = findRequests(getSourceFile(node));
      const request = requests.find(({ tools, body }) => tools === node || body === node);
      // What a handler computes is a tool's result, which comes after the prefix.
      const handler = findAncestor(node, isHandler);
      if (!request && handler && !requests.some((inner) => contains(handler, inner.node))) return [];
      if (isReordered(node) || (request && hasToolOrder(request, project))) {
        isSentReordered = true;
        return [];
      }
      const { parent } = node;
      isRequested = request !== undefined;
      if (request) return "stop";
      if (isCacheSafeSelection(parent)) return [];
      if (parent?.type === "MemberExpression") return parent.object === node ? getMemberUses(parent, project) : [];
      if (isCall(parent)) return parent.callee === node ? [] : getArgumentUses(parent, node, project);
      if (parent?.type === "ForOfStatement" && parent.left.type === "VariableDeclaration") {
        return getElementUses(parent.left.declarations[0]?.id, project);
      }
      const fn = parent?.type === "ReturnStatement" ? getEnclosingFunction(node) : undefined;
      return fn && getFunctionName(fn) === LISTING_METHOD ? [] : getSuccessors(node, project);
    });
  return isSent ? (isRequested ? "sent" : "escaped") : isSentReordered ? "reordered" : "shown";
}
