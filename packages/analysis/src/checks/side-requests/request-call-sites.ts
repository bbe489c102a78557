import { areEquivalent } from "../../ast/equivalence.ts";
import { resolveObjectLiteral } from "../../ast/initializers.ts";
import {
  contains,
  getArgumentIndex,
  getCallAsArgument,
  getCallAsReceiver,
  getCalleeName,
  getEnclosingFunction,
  getMemberPath,
  getReceiver,
  isCall,
  skipParentWrappers,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../ast/nodes.ts";
import { findReferences, resolveBinding } from "../../ast/scope.ts";
import type { Binding } from "../../ast/scope.ts";
import { findLocalReferences } from "../../ast/slices.ts";
import { getSourceFile } from "../../ast/source-file.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { findCallsByName } from "../../call-graph/callers.ts";
import { resolveFunction } from "../../call-graph/function-uses.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";
import { findRequests } from "../../models/requests.ts";
import type { Request } from "../../models/requests.ts";
import { SYSTEM_KEYS } from "../../models/sdk-models.ts";
import type { Project } from "../../project/project.ts";
import { hasHistoryName } from "../../sinks/histories.ts";
import { getConversation, getWrittenField, isEmptyToolList, MESSAGE_LIST_KEYS } from "./request-fields.ts";

/** One call that sends a conversation, with the fields that decide whether it shares a prefix with another. */
export interface RequestCallSite {
  /** Undefined for a call of a project's own client. */
  request: Request | undefined;
  node: Node;
  /** For a request in another function, the call here that leads to it. */
  helperCall?: Node;
  /** Where it is decided that this call is made, if that is not at the call. */
  selection?: Node;
  history: Node | undefined;
  tools: Node | undefined;
  /** The model, the system prompt and what else must be equal in two requests with one prefix. */
  settings: (Node | undefined)[];
}

function getSettings(body: Node, options?: Node | null): (Node | undefined)[] {
  const system = getWrittenField(body, SYSTEM_KEYS) ?? (options && getWrittenField(options, SYSTEM_KEYS));
  return [getWrittenField(body, ["model", "modelId"]) ?? undefined, system ?? undefined];
}

function getParameterPosition(node: Node | undefined, fn: FunctionNode): number {
  return (fn.params as Node[]).indexOf((node && resolveBinding(unwrapExpression(node))?.id) as Node);
}

/** The request itself or, if it only passes on a conversation and tools, each call in the file that gives it those. */
function findOwnSites(request: Request): RequestCallSite[] {
  const { node, body, path } = request;
  const options = path.length === 2 ? getWrittenField(body, path.slice(0, 1)) : body;
  const history = getWrittenField(body, MESSAGE_LIST_KEYS);
  const tools = options && getWrittenField(options, path.slice(-1));
  if (path.length === 0 || !history || tools === null) return [];
  const settings = getSettings(body, options);
  const fn = getEnclosingFunction(node);
  const [historyIndex = -1, toolsIndex = -1] = fn
    ? [history, tools].map((field) => getParameterPosition(field, fn))
    : [];
  if (!fn || historyIndex < 0 || toolsIndex < 0) {
    return [{ request, node: isCall(node) ? node.callee : node, history, tools, settings }];
  }
  return findCallsByName(fn).map((call) => ({
    request,
    node: call.callee,
    history: call.arguments[historyIndex],
    tools: call.arguments[toolsIndex],
    // Any other argument may be the system prompt.
    settings: [...settings, ...call.arguments.filter((_, index) => index !== historyIndex && index !== toolsIndex)],
  }));
}

/** The other bodies that go through the function which sends this one, as in `post({ model, messages })`. */
function findSiblingSites(request: Request): RequestCallSite[] {
  const sender = request.sdk === undefined ? getCallAsArgument(request.node) : undefined;
  if (!sender) return [];
  const index = getArgumentIndex(sender, request.node);
  const hasSameDestination = (call: CallNode): boolean =>
    areEquivalent(call.callee, sender.callee) &&
    sender.arguments.slice(0, index).every((argument, at) => areEquivalent(argument, call.arguments[at]));
  return getSourceFile(sender)
    .calls.filter(hasSameDestination)
    .flatMap((call) => {
      const body = resolveObjectLiteral(call.arguments[index]);
      return body && !getWrittenField(body, ["tools"])
        ? findOwnSites({ ...request, node: body, body, options: body })
        : [];
    });
}

/** The calls of `invoke` and `stream` on a chat model, also where a ternary selects it or a variable holds it. */
function findInvocations(model: Node, visited = new Set<Binding>()): CallNode[] {
  const outer = skipParentWrappers(model);
  const { parent } = outer;
  if (parent?.type === "ConditionalExpression" && parent.test !== outer) return findInvocations(parent, visited);
  const binding = parent?.type === "VariableDeclarator" ? resolveBinding(parent.id) : undefined;
  if (binding) {
    return visited.has(binding)
      ? []
      : findReferences(binding).flatMap((read) => findInvocations(read, visited.add(binding)));
  }
  const call = getCallAsReceiver(model);
  return call && /^(?:invoke|stream)$/.test(getCalleeName(call)) ? [call] : [];
}

/** The calls of a LangChain model that has tools bound to it, with them and without. */
function findBoundModelSites(request: Request): RequestCallSite[] {
  const model = request.path.length === 0 && isCall(request.node) ? getReceiver(request.node) : undefined;
  if (!model) return [];
  const findSites = (selection: Node, tools?: Node): RequestCallSite[] =>
    findInvocations(selection)
      .filter(({ arguments: [, options] }) => tools ?? !(options && getWrittenField(options, ["tools"])))
      .map((call) => ({ request, node: call.callee, selection, history: call.arguments[0], tools, settings: [model] }));
  return [
    ...findSites(request.node, request.body),
    ...findLocalReferences(unwrapExpression(model)).flatMap((read) => findSites(read)),
  ];
}

/** A call of a project's own client: `llm.chat({ messages, tools })`, `llm.chat(messages, tools)` or `llm.chat(messages, { tools })`. */
function matchClientCall(call: CallNode): RequestCallSite | undefined {
  if (!matchesHeuristic("model-call", getCalleeName(call))) return undefined;
  const site: RequestCallSite = {
    request: undefined,
    node: call.callee,
    history: undefined,
    tools: undefined,
    settings: [call.callee],
  };
  for (const argument of call.arguments) {
    const options = resolveObjectLiteral(argument);
    const tools = options && getWrittenField(options, ["tools"]);
    if (tools === null || argument.type === "SpreadElement") return undefined;
    if (options) {
      site.history ??= getWrittenField(options, MESSAGE_LIST_KEYS) ?? undefined;
      site.tools ??= tools;
      site.settings.push(...getSettings(options).filter(Boolean));
    } else if (!site.history && hasHistoryName(argument)) site.history = argument;
    else if (!site.history) site.settings.push(argument);
    else if (matchesHeuristic("tool-list", getMemberPath(isCall(argument) ? argument.callee : argument).at(-1))) {
      site.tools = argument;
    }
    // An argument that cannot be read may hold the tools.
    else if (
      !isEmptyToolList(argument) &&
      !site.tools &&
      argument === call.arguments[getArgumentIndex(call, site.history) + 1]
    ) {
      return undefined;
    }
  }
  return site.history && site;
}

/** The requests in the summarizing functions to which the conversation of `usual` is passed. */
function findHelperSites(usual: RequestCallSite, project: Project): RequestCallSite[] {
  if (!usual.history || isEmptyToolList(usual.tools)) return [];
  return findLocalReferences(getConversation(usual.history).store).flatMap((history) => {
    const call = getCallAsArgument(history);
    const helper =
      call && matchesHeuristic("side-request", getCalleeName(call)) ? resolveFunction(call.callee, project) : undefined;
    if (!call || !helper) return [];
    const requests = findRequests(getSourceFile(helper)).filter(({ node }) => contains(helper, node));
    return requests.flatMap(findOwnSites).flatMap((site) => {
      const conversation = site.history && getConversation(site.history);
      const isPassed =
        conversation?.leadingMessages.length === 0 &&
        getParameterPosition(conversation.store, helper) === getArgumentIndex(call, history);
      return isPassed ? [{ ...site, history, helperCall: call.callee }] : [];
    });
  });
}

/** The calls that send a conversation: the requests of `file`, its calls of other clients, and the helpers that they lead to. */
export function findRequestCallSites(file: SourceFile, project: Project): RequestCallSite[] {
  const requests = findRequests(file);
  const known = [findOwnSites, findSiblingSites, findBoundModelSites].flatMap((find) => requests.flatMap(find));
  const isKnown = (call: CallNode): boolean => known.some(({ node }) => contains(call, node));
  const sites = [...known, ...file.calls.flatMap((call) => (isKnown(call) ? undefined : matchClientCall(call)) ?? [])];
  return [...sites, ...sites.flatMap((usual) => findHelperSites(usual, project))];
}
