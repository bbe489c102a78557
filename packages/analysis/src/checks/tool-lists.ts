import { resolveInitializer } from "../ast/initializers.ts";
import {
  findAncestor,
  getCallAsCallee,
  getCallAsReceiver,
  getCalleeName,
  getPropertyName,
  isCall,
  isFunction,
  someNode,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { bindParameters } from "../dependence/callers.ts";
import { flattenFlowPath, isOrderSource, isStructure } from "../dependence/dependence.ts";
import type { Dependence } from "../dependence/dependence.ts";
import { isMcpListing } from "../models/unordered-sources.ts";
import type { Project } from "../project/project.ts";
import { computeSinkReachability, hasToolOrder } from "../sinks/sink-reachability.ts";
import { getSinkNode, readSink } from "../sinks/sink.ts";
import type { Sink } from "../sinks/sink.ts";
import { confirmToolList } from "../sinks/tool-lists.ts";
import { checkAvailability } from "./availability.ts";
import { classifyBySite, isWithinReach } from "./confidence.ts";
import { checkMembership, checkReplacement, isTurnList } from "./membership.ts";
import { checkListOrder } from "./order.ts";
import { findLimits } from "./reporting.ts";
import type { CheckResult } from "./violation.ts";

function isUnconvertedListing({ source, flowPath }: Dependence): boolean {
  const isIterated = (node: Node): boolean => {
    const member = node.parent?.type === "MemberExpression" && !getCallAsCallee(node.parent) ? node.parent : node;
    const user = findAncestor(
      member,
      ({ type }) => !/^(?:Await|Chain|Logical|Parenthesized|TS\w+)Expression$/.test(type),
    );
    return user?.type === "ForOfStatement" || user?.type === "SpreadElement" || getCallAsReceiver(member) !== undefined;
  };
  return (
    source.kind === "listing" &&
    isCall(source.node) &&
    getCalleeName(source.node) !== "tools" &&
    isMcpListing(source.node, undefined) &&
    !flattenFlowPath(flowPath).some(isIterated)
  );
}

function isNoteworthy(dependence: Dependence): boolean {
  const { site, sorts, source } = dependence;
  return (
    site !== undefined ||
    isTurnList(dependence) ||
    sorts !== undefined ||
    isOrderSource(dependence) ||
    /^(?:state|step|limit)$/.test(source.kind)
  );
}

/** Whether a hook never sets the option itself, so that its branches are about other options. */
function isForwardingHook({ row, value, path }: Sink, dependences: Dependence[]): boolean {
  if (!row || path.length === 0 || dependences.some(isStructure)) return false;
  return !someNode(resolveInitializer(value), (node) => getPropertyName(node) === path[0]);
}

/** What can change the membership or order of a tool list. */
export function checkToolList(candidate: Sink, project: Project): CheckResult {
  const result: CheckResult = { violations: [], limits: [] };
  if (candidate.row?.replaces) return { ...result, violations: checkReplacement(candidate, project) };
  const own = readSink(candidate, "entries", project);
  // What a function is given and only passes on is checked where it is built, unless a request is known to send it.
  const followsCallers = candidate.evidence === "model";
  if (!followsCallers && !own.some(isNoteworthy)) return result;
  const hasListing = own.some(({ source }) => source.kind === "listing");
  const sink =
    confirmToolList(candidate, project) ?? (hasListing && isFunction(candidate.value) ? candidate : undefined);
  if (!sink) return result;
  const isRelevant = (dependence: Dependence): boolean =>
    isWithinReach(dependence) &&
    (dependence.source.kind !== "parameter" || isNoteworthy(dependence) || (followsCallers && !dependence.isIndirect));
  const dependences = bindParameters(own, project, isRelevant);
  const isOrdered = sink.role === "tool-names" || (sink.request !== undefined && hasToolOrder(sink.request, project));
  const order = isOrdered ? [] : checkListOrder(dependences, getSinkNode(sink), project);
  const isPassedOn = isForwardingHook(sink, own);
  const selections = dependences.filter(
    (dependence) =>
      (isNoteworthy(dependence) || (sink.role === "tool-names" && !dependence.isIndirect)) &&
      !(isPassedOn && dependence.site?.kind === "condition"),
  );
  const membership = [
    ...classifyBySite(selections, project).flatMap((classified) => checkMembership(classified, sink, project)),
    ...dependences.flatMap((dependence) => checkAvailability(dependence, sink, project)),
  ];
  const isCertain =
    sink.evidence === "model" ||
    sink.evidence === "configuration" ||
    (sink.evidence === "position" && sink.value.parent?.type !== "Property");
  const reachability =
    isCertain || order.length + membership.length === 0 ? "sent" : computeSinkReachability(sink.value, project);
  if (reachability === "shown") return result;
  // A listing that is handed on as it came may be anyone's data. Whatever makes tools of it is a sink too.
  const isRawListing =
    reachability === "escaped" &&
    sink.evidence !== "position" &&
    dependences.every((dependence) => !isOrderSource(dependence) || isUnconvertedListing(dependence));
  // Much that is only called tools is sorted to be displayed.
  const isGuess = reachability === "escaped" && sink.evidence === "name" && !hasListing;
  const ordering =
    reachability === "reordered"
      ? []
      : order.filter((violation) =>
          violation.kind === "unordered" ? !isRawListing : violation.impact === "turn" || !isGuess,
        );
  return { violations: [...ordering, ...membership], limits: findLimits(dependences) };
}
