import { isEmptyCollection } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getMutations } from "../ast/mutations.ts";
import type { Mutation } from "../ast/mutations.ts";
import {
  findAncestor,
  findProperty,
  getCallAsArgument,
  getCallAsCallee,
  getCalleeName,
  getMemberName,
  getPropertyName,
  getReceiver,
  getStringValue,
  isCall,
  skipParentWrappers,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node, ObjectNode } from "../ast/nodes.ts";
import { findReferences, getInitializer, isModuleLevel, resolveBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import { isAgentLoop } from "../call-graph/execution-phase.ts";
import { isRepetition } from "../dependence/arrival.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { MODEL_KEYS } from "../models/sdk-models.ts";
import type { Project } from "../project/project.ts";
import { getParameterUses, getSinkUses, getSuccessors, isObserverCall, searchForward } from "./forward-flow.ts";
import type { Sink } from "./sink.ts";
import { getSystemPromptKeys, isSystemMessage } from "./system-prompts.ts";

/** What follows a system prompt: a `history`, one `message` at most, or nothing, because it is `unsent` or comes last. */
export type PromptUsage = "history" | "message" | "unsent";

/** Whether a list of messages starts anew in each call of its function. */
function isNewConversation(messages: Node): boolean {
  const value = resolveInitializer(messages);
  if (value.type === "TemplateLiteral" || value.type === "Literal") return true;
  if (value.type !== "ArrayExpression" || value.elements.some((element) => element?.type === "SpreadElement")) {
    return false;
  }
  const binding = getHolderBinding(value);
  if (!binding) return true;
  const addsEarlierTurns = (mutation: Mutation): boolean =>
    mutation.kind === "method" &&
    !findAncestor(mutation.node, isAgentLoop) &&
    (mutation.call.arguments.some(({ type }) => type === "SpreadElement") ||
      !!findAncestor(mutation.node, isRepetition));
  return !isModuleLevel(binding) && !getMutations(findReferences(binding)).some(addsEarlierTurns);
}

function getHolderBinding(value: Node): Binding | undefined {
  const { parent } = skipParentWrappers(value);
  return parent?.type === "VariableDeclarator" ? resolveBinding(parent.id) : undefined;
}

/** The usage of the system prompt among the options `object`. */
function getOptionsUsage(object: ObjectNode, key: string): PromptUsage | undefined {
  const messages = ["messages", "input", "contents", "history"]
    .map((name) => findProperty(object, name)?.value)
    .find(Boolean);
  if (messages) return isNewConversation(messages) ? "message" : "history";
  const singleKeys = ["prompt", "userPrompt", "userMessage", "user", "schema"].filter((name) => name !== key);
  if (singleKeys.some((name) => findProperty(object, name))) return "message";
  // An agent keeps a conversation of its own.
  return [...MODEL_KEYS, "tools"].some((name) => findProperty(object, name)) ? "history" : undefined;
}

/** The usage of a system message, by its index in its list. */
function getMessageUsage(message: Node): PromptUsage | undefined {
  const { parent } = skipParentWrappers(message);
  if (parent?.type === "ArrayExpression") {
    const earlier = parent.elements.slice(0, parent.elements.indexOf(skipParentWrappers(message) as never));
    if (
      !earlier.every(
        (element) => element && element.type !== "SpreadElement" && isSystemMessage(resolveInitializer(element)),
      )
    ) {
      return "unsent";
    }
    return parent.elements.length === 1 && !getHolderBinding(parent)
      ? undefined
      : isNewConversation(parent)
        ? "message"
        : "history";
  }
  const call = getCallAsArgument(message);
  const list = call && getReceiver(call);
  if (!call || !list || !/^(?:push|unshift)$/.test(getCalleeName(call))) return undefined;
  const binding = resolveBinding(unwrapExpression(list));
  const initializer = getInitializer(binding);
  const isAppended = (mutation: Mutation): boolean =>
    mutation.kind === "method" &&
    mutation.node.end < call.start &&
    !mutation.call.arguments.every((argument) => isSystemMessage(resolveInitializer(argument)));
  const isFirst =
    binding && initializer && isEmptyCollection(initializer) && !getMutations(findReferences(binding)).some(isAppended);
  if (getCalleeName(call) === "push" && !isFirst) return "unsent";
  return isNewConversation(list) ? "message" : "history";
}

function isMessage(node: Node): boolean {
  return isSystemMessage(resolveInitializer(node));
}

function getUsageAt(node: Node): PromptUsage | undefined {
  const { parent } = node;
  if (isMessage(node)) return getMessageUsage(node);
  const object = parent?.type === "Property" && parent.value === node ? parent.parent : undefined;
  if (object?.type !== "ObjectExpression") return undefined;
  const key = getPropertyName(parent) ?? "";
  if (getSystemPromptKeys(object).includes(key)) return getOptionsUsage(object, key);
  return getStringValue(findProperty(object, "role")?.value) === "user" || key === "prompt" ? "unsent" : undefined;
}

function getTextSuccessors(node: Node, project: Project): readonly Node[] | "stop" {
  const { parent } = node;
  if (parent?.type === "TemplateLiteral" || (parent?.type === "BinaryExpression" && parent.operator === "+")) {
    return [parent];
  }
  if (parent?.type === "MemberExpression") {
    const name = getMemberName(parent);
    const isPart =
      parent.object === node &&
      (matchesHeuristic("system-prompt", name) ||
        /^(?:system|prompt|text|content|join|trim|filter|map|concat|replace(?:All)?)$/.test(name ?? ""));
    return isPart ? [getCallAsCallee(parent) ?? parent] : [];
  }
  if (!isCall(parent)) return getSuccessors(node, project);
  if (parent.callee === node || isObserverCall(parent)) return [];
  return isSystemMessage(parent) ? [parent] : getParameterUses(parent, node, project);
}

/** What follows the system prompt `sink`. Forward flow only refutes: a use that cannot be followed has a history. */
export function getPromptUsage({ value, row, path }: Sink, project: Project): PromptUsage {
  if ((row && !isSystemMessage(value.parent as Node)) || path.length > 0) return "history";
  if (value.type === "JSXElement") return "message";
  const { parent } = skipParentWrappers(value);
  const message =
    parent?.type === "Property" && parent.parent && isSystemMessage(parent.parent) ? parent.parent : undefined;
  const start = message ? [message] : getSinkUses(value, project);
  if (start === "stop") return "history";
  let usage: PromptUsage = "unsent";
  let isAheadOfHistory = false;
  const isUnresolved = searchForward(start, (node) => {
    const found = getUsageAt(node);
    // A message that is handed to another function is added to a conversation that is under way.
    if (found === undefined && isCall(node.parent) && isMessage(node)) return [];
    if (found === undefined) return getTextSuccessors(node, project);
    isAheadOfHistory = found === "history";
    if (found === "message") usage = found;
    return isAheadOfHistory ? "stop" : [];
  });
  // A system message whose index is not seen may be a notice in a transcript.
  return isAheadOfHistory || (isUnresolved && !message && usage === "unsent") ? "history" : usage;
}
