import {
  ACTIVE_TOOLS_KEYS,
  AGENT_METHODS,
  findAncestor,
  getPropertyName,
  HANDLER_KEYS,
  encloses,
  getCalleeName,
  getEnclosingFunction,
  getReceiver,
  getSourceFile,
  HISTORY_KEYS,
  isFunction,
  SYSTEM_KEYS,
} from "@prompt-cache/analysis";
import type { CallNode, Node, Project } from "@prompt-cache/analysis";
import type { Change, PrefixBreak } from "@prompt-cache/cost";
import { BackwardSlice } from "./slice.ts";

/** A node that may have caused a break. */
export interface Candidate {
  node: Node;
  /** Why, as a phrase that can follow the location. */
  reason: string;
  /** Whether the evidence singles this node out. */
  isCertain: boolean;
}

/** What every strategy searches: a break, and the code that computes the changed part of its request. */
export interface Search extends Pick<PrefixBreak, "change" | "history" | "excerpt"> {
  project: Project;
  /** The application's calls that led to the request, most recent first. */
  stackCalls: CallNode[];
  /** The most recent of them that is passed the changed field, or else the most recent of all. */
  requestCall: CallNode | undefined;
  slice: BackwardSlice;
}

/**
 * One search for each call that may have sent the request, most recent first. There are several if a tool's handler
 * is among `stackCalls`: the request is either the handler's own, or the next step of the agent that called it.
 */
export function createSearches(project: Project, stackCalls: CallNode[], prefixBreak: PrefixBreak): Search[] {
  const { change, history, excerpt } = prefixBreak;
  const createSearch = (calls: CallNode[]): Search | undefined => {
    for (const requestCall of calls) {
      const slice = sliceRequest(project, calls, requestCall, change);
      if (slice) return { project, change, history, excerpt, stackCalls: calls, requestCall, slice };
    }
    return undefined;
  };
  const isInHandler = stackCalls.map((call) => findAncestor(call, isToolHandler) !== undefined);
  const segments: CallNode[][] = [[]];
  stackCalls.forEach((call, index) => {
    if (isInHandler[index - 1] && !isInHandler[index]) segments.push([]);
    segments.at(-1)?.push(call);
  });
  const searches = segments.flatMap((calls) => createSearch(calls) ?? []);
  const slice = new BackwardSlice(project, stackCalls, []);
  return searches.length > 0
    ? searches
    : [{ project, change, history, excerpt, stackCalls, requestCall: stackCalls[0], slice }];
}

function isToolHandler(node: Node): boolean {
  return (
    isFunction(node) && node.parent?.type === "Property" && HANDLER_KEYS.includes(getPropertyName(node.parent) ?? "")
  );
}

/** The slice of the changed field of `call`, or undefined if `call` is not given that field. */
function sliceRequest(
  project: Project,
  stackCalls: CallNode[],
  call: CallNode,
  change: Change,
): BackwardSlice | undefined {
  const byField = new BackwardSlice(project, stackCalls, getRequestInputs(call), getFieldNames(change));
  if (byField.nodes.length > 0) return byField;
  // LangChain's models and most agents take the messages as their first argument.
  if (!AGENT_METHODS.includes(getCalleeName(call))) return undefined;
  const roots = change.section === "tools" ? [getReceiver(call) ?? call.callee] : call.arguments.slice(0, 1);
  return roots.length > 0 ? new BackwardSlice(project, stackCalls, roots) : undefined;
}

/** The names that SDKs give to the field with the change. */
function getFieldNames({ section, path }: Change): string[] {
  if (section === "tools") return ["tools", "functionDeclarations", ...ACTIVE_TOOLS_KEYS];
  if (section === "messages") return HISTORY_KEYS;
  if (section === "system") return [...SYSTEM_KEYS, ...HISTORY_KEYS];
  const names = path.match(/[a-z]\w*/gi) ?? [];
  return [...names, ...names.map((name) => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()))];
}

/** The arguments of `call`, and its receiver, which can be an agent that holds the prompt. */
function getRequestInputs(call: CallNode): Node[] {
  const scope = getEnclosingFunction(call);
  // `node:http` and `node:http2` take the body in later calls.
  const writesBody = (other: CallNode): boolean =>
    /^(?:write|end)$/.test(getCalleeName(other)) && getEnclosingFunction(other) === scope;
  const bodyCalls = getCalleeName(call) === "request" ? getSourceFile(call).calls.filter(writesBody) : [];
  return [call, ...bodyCalls].flatMap((one) => [...one.arguments, getReceiver(one) ?? []].flat());
}

/** The test of the innermost condition that decides whether `node` is evaluated, but not whether the request is sent. */
export function findCondition(node: Node, { stackCalls, requestCall }: Search): Node | undefined {
  const leadsToRequest = (outer: Node): boolean =>
    [requestCall, ...stackCalls].some((call) => call && encloses(outer, call));
  for (let child = node; child.parent && !isFunction(child.parent); child = child.parent) {
    const test = getTest(child.parent);
    if (test && test !== child) return leadsToRequest(child) && child.type.endsWith("Statement") ? undefined : test;
  }
  return undefined;
}

/** The innermost condition on the path from `node` to the request. */
export function findConditionOnPath(node: Node, search: Search): Node | undefined {
  const conditions = search.slice
    .getPathToRoot(node)
    .values()
    .map((step) => findCondition(step, search));
  return conditions.find((condition) => condition !== undefined);
}

function getTest(node: Node): Node | undefined {
  if (node.type === "LogicalExpression") return node.left;
  if (node.type === "SwitchStatement") return node.discriminant;
  return node.type === "ConditionalExpression" || node.type === "IfStatement" ? node.test : undefined;
}
