import { areEquivalent } from "../../ast/equivalence.ts";
import { resolveInitializer } from "../../ast/initializers.ts";
import {
  findProperty,
  getEnclosingFunction,
  getMemberPath,
  getRootObject,
  someNode,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { getPathConditions } from "../../ast/path-conditions.ts";
import type { PathCondition } from "../../ast/path-conditions.ts";
import { isSameVariable } from "../../ast/slices.ts";
import { getSourceFile } from "../../ast/source-file.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { getVariability } from "../../dependence/classify.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";
import type { Project } from "../../project/project.ts";
import type { Violation } from "../violation.ts";
import { findRequestCallSites } from "./request-call-sites.ts";
import type { RequestCallSite } from "./request-call-sites.ts";
import { getConversation, isEmptyToolList } from "./request-fields.ts";

function areAllEquivalent(left: (Node | undefined)[], right: (Node | undefined)[]): boolean {
  return left.length === right.length && left.every((node, index) => areEquivalent(node, right[index]));
}

/** Whether `later` names the response to `usual` as its `previous_response_id`. */
function followsResponse({ request }: RequestCallSite, usual: RequestCallSite): boolean {
  const id = request?.options && findProperty(request.options, "previous_response_id")?.value;
  const response = id && resolveInitializer(getRootObject(resolveInitializer(id)));
  return response?.type === "AwaitExpression" && unwrapExpression(response.argument) === usual.request?.node;
}

function continuesConversation(later: RequestCallSite, usual: RequestCallSite): boolean {
  if (!later.history || !usual.history || !areAllEquivalent(later.settings, usual.settings)) return false;
  const [a, b] = [getConversation(later.history), getConversation(usual.history)];
  return (
    (isSameVariable(a.store, b.store) && areAllEquivalent(a.leadingMessages, b.leadingMessages)) ||
    followsResponse(later, usual)
  );
}

/** Whether `later` continues the conversation of `usual`, with no tools or with a list of its own. */
function dropsTools(later: RequestCallSite, usual: RequestCallSite): boolean {
  if (!usual.tools || isEmptyToolList(usual.tools) || !continuesConversation(later, usual)) return false;
  if (!later.tools || isEmptyToolList(later.tools)) return true;
  const isOwnList =
    later.tools.type === "ArrayExpression" && later.tools.elements.every((element) => element?.type === "Identifier");
  return (
    isOwnList &&
    !later.helperCall &&
    later.node.start > usual.node.start &&
    !areEquivalent(later.tools, resolveInitializer(usual.tools))
  );
}

function getSiteConditions({ node, selection = node }: RequestCallSite): PathCondition[] {
  return getPathConditions(selection, getEnclosingFunction(selection) ?? getSourceFile(selection).program, true);
}

/** Whether a conversation makes only one of two calls: the deployment or the model decides, or whether there are tools at all. */
function areAlternatives(later: RequestCallSite, usual: RequestCallSite, project: Project): boolean {
  const others = getSiteConditions(usual);
  const namesTools = (node: Node): boolean =>
    node.type === "Identifier" && matchesHeuristic("tool-list", getMemberPath(node).at(-1));
  return getSiteConditions(later).some(
    ({ test, requiredValue }) =>
      others.some((other) => other.test === test && other.requiredValue !== requiredValue) &&
      (someNode(resolveInitializer(test), namesTools) ||
        /^(?:constant|deployment)$/.test(getVariability(test, project))),
  );
}

/** A summary or last call that resends a conversation without the tools that its other requests have. */
export function checkOmittedTools(file: SourceFile, project: Project): Violation[] {
  const sites = findRequestCallSites(file, project);
  return sites.flatMap((later): Violation[] => {
    const tools = sites.find(
      (usual) => !usual.helperCall && dropsTools(later, usual) && !areAlternatives(later, usual, project),
    )?.tools;
    if (!tools) return [];
    const { node, helperCall, request } = later;
    const trace = [
      { node: tools, message: "the conversation is sent with these tools" },
      { node, message: "and is resent without them here" },
    ];
    return [
      {
        kind: "changing-set",
        change: "omitted",
        causeNode: node,
        sinkNode: helperCall ?? node,
        related: [tools],
        request,
        trace,
        impact: "turn",
      },
    ];
  });
}
