import { isDeferredFunction } from "../../ast/callbacks.ts";
import { resolveInitializer } from "../../ast/initializers.ts";
import {
  findAncestor,
  findProperty,
  getCallAsArgument,
  getMemberName,
  getPropertyName,
  getRootObject,
  isClass,
  skipParentWrappers,
  someNode,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { Node, ObjectNode } from "../../ast/nodes.ts";
import { getPredicates, isRelational } from "../../ast/predicates.ts";
import { findLocalMutations, findLocalReferences } from "../../ast/slices.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { resolveFunction } from "../../call-graph/function-uses.ts";
import { getVariability } from "../../dependence/classify.ts";
import { findRequests } from "../../models/requests.ts";
import { SYSTEM_KEYS } from "../../models/sdk-models.ts";
import type { Project } from "../../project/project.ts";
import { isObserverCall } from "../../sinks/forward-flow.ts";
import { hasHistoryName } from "../../sinks/histories.ts";
import type { Violation } from "../violation.ts";
import {
  getConversation,
  getRestSource,
  getWrittenField,
  isEmptyToolList,
  MESSAGE_LIST_KEYS,
} from "./request-fields.ts";

/** The variable that `object` initializes. */
function getVariable(object: ObjectNode): Node | undefined {
  const { parent } = skipParentWrappers(object);
  return parent?.type === "VariableDeclarator" ? parent.id : undefined;
}

/** The code that takes `tools` out of a copy of another request's options. */
function findRemoval(copy: ObjectNode): Node | undefined {
  const [first] = copy.properties;
  if (first?.type !== "SpreadElement") return undefined;
  const base = unwrapExpression(first.argument);
  const override = copy.properties
    .slice(1)
    .findLast((property) =>
      property.type === "SpreadElement"
        ? getWrittenField(property.argument, ["tools"])
        : getPropertyName(property) === "tools",
    );
  const variable = getVariable(copy);
  const write = variable && findLocalMutations(variable).findLast(({ path }) => path[0] === "tools");
  if (write) return write.kind === "delete" && write.path.length === 1 ? write.node : undefined;
  if (override) {
    const tools = override.type === "SpreadElement" ? getWrittenField(override.argument, ["tools"]) : override.value;
    return getWrittenField(base, ["tools"]) === null && isEmptyToolList(tools ?? undefined) ? override : undefined;
  }
  const taken = getRestSource(base)?.properties.find((property) => getPropertyName(property) === "tools");
  return taken?.type === "Property" && findLocalReferences(taken.value).length === 0 ? taken : undefined;
}

/** The `tools: []` of a request that has a history, and the system prompt of an agent which holds tools. */
function findEmptiedTools(options: ObjectNode): Node | undefined {
  const tools = findProperty(options, "tools");
  if (!tools || !isEmptyToolList(tools.value)) return undefined;
  const [system, history] = [SYSTEM_KEYS, MESSAGE_LIST_KEYS].map((keys) => getWrittenField(options, keys));
  const isOwnPrompt = system?.type === "MemberExpression" && getRootObject(system).type === "ThisExpression";
  const agent = findAncestor(options, isClass);
  const holdsTools = (node: Node): boolean => node.type === "MemberExpression" && getMemberName(node) === "tools";
  return isOwnPrompt &&
    history &&
    hasHistoryName(history) &&
    resolveInitializer(history).type !== "ArrayExpression" &&
    agent &&
    someNode(agent, holdsTools)
    ? tools
    : undefined;
}

/** Whether the request that `copy` belongs to resends a history: with more messages, or by calling its own function again. */
function resendsHistory(copy: ObjectNode, project: Project): boolean {
  const isExtended = (history: Node | null | undefined): boolean => !!history && getConversation(history).isExtended;
  const variable = getVariable(copy);
  return [copy, ...(variable ? findLocalReferences(variable) : [])].some((use) => {
    const { parent } = skipParentWrappers(use);
    const body = parent?.type === "Property" ? (parent.parent as Node) : use;
    if (isExtended(getWrittenField(body, MESSAGE_LIST_KEYS))) return true;
    const [call, fn] = [getCallAsArgument(use), findAncestor(use, isDeferredFunction)];
    const history = call?.arguments.find(hasHistoryName);
    if (!call || !history || isObserverCall(call)) return false;
    return isExtended(history) || (!!fn && resolveFunction(call.callee, project) === fn);
  });
}

/** Whether `removal` is a fallback, or applies to whole conversations: to a model without tools, for example. */
function isFixedPerConversation(removal: Node, project: Project): boolean {
  if (findAncestor(removal, ({ type }) => type === "CatchClause")) return true;
  const predicates = getPredicates(removal).filter(({ test }) =>
    findAncestor(removal, (outer) => "test" in outer && findAncestor(test, (one) => one === outer) !== undefined),
  );
  return (
    predicates.length > 0 &&
    !predicates.some(({ test }) => isRelational(test) || getVariability(test, project) === "turn")
  );
}

/** A request that is rebuilt from an earlier one's options without its tools, whichever client sends it. */
export function checkStrippedTools(file: SourceFile, project: Project): Violation[] {
  if (file.getIdentifiers("tools").length === 0) return [];
  return file.objects.flatMap((copy): Violation[] => {
    const emptied = findEmptiedTools(copy);
    const removal = emptied ?? findRemoval(copy);
    // With another model or system prompt, the request has another prefix anyway.
    const hasOwnPrefix = (): boolean => ["model", ...SYSTEM_KEYS].some((key) => findProperty(copy, key));
    if (!removal || (!emptied && (hasOwnPrefix() || !resendsHistory(copy, project)))) return [];
    if (isFixedPerConversation(removal, project)) return [];
    const request = findRequests(file).find(({ options }) => options === copy);
    const trace = [
      { node: removal, message: "the tools are removed here" },
      { node: copy, message: "from a request that resends the conversation" },
    ];
    return [
      {
        kind: "changing-set",
        change: "omitted",
        causeNode: removal,
        sinkNode: removal,
        request,
        trace,
        impact: "turn",
      },
    ];
  });
}
