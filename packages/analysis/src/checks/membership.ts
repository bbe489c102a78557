import { getFunctionName, isDeferredFunction } from "../ast/callbacks.ts";
import { getExpressionName, isSameExpression } from "../ast/expressions.ts";
import { getMutationAt, isInsertion } from "../ast/mutations.ts";
import {
  findAncestor,
  getCallAsArgument,
  getCalleeName,
  getEnclosingFunction,
  isCall,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { getExecutionPhase, isWrittenInConversation, mayRunPerTurn } from "../call-graph/execution-phase.ts";
import { isRepetition } from "../dependence/arrival.ts";
import { flattenFlowPath, getEvidenceDistance } from "../dependence/dependence.ts";
import type { Dependence, Site } from "../dependence/dependence.ts";
import { isAtLeast } from "../dependence/variability.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { isEntryPoint } from "../models/entry-points.ts";
import { findRequestsIn } from "../models/requests.ts";
import type { Project } from "../project/project.ts";
import { getSinkNode } from "../sinks/sink.ts";
import type { Sink } from "../sinks/sink.ts";
import type { ClassifiedDependence } from "./confidence.ts";
import { createViolationBase, getSelectionScope, getVaryingNode } from "./reporting.ts";
import type { SetChange, Violation } from "./violation.ts";

/** The steps from request data to a condition around some tools, within which it is reported. */
const MAX_CHOICE_DISTANCE = 7;

/** Whether a write to a kept list, which no condition of its own guards, changes it during a conversation. */
function changesOpenConversation({ source }: Dependence, project: Project): boolean {
  if (source.kind === "step") return true;
  const mutation = source.kind === "state" ? source.mutation : undefined;
  if (!mutation) return false;
  const fn = findAncestor(mutation.node, isDeferredFunction);
  if (!isInsertion(mutation)) {
    const isWrittenList =
      mutation.kind === "assign" &&
      mutation.value.type === "ArrayExpression" &&
      mutation.value.elements.every((element) => element?.type === "Identifier");
    return isWrittenList || (getExecutionPhase(mutation.node, project, 1) === "turn" && !isEntryPoint(fn as Node));
  }
  const isUndone = (node: Node): boolean => {
    const other = isSameExpression(node, mutation.reference) ? getMutationAt(node) : undefined;
    return other !== undefined && other.kind !== "pass" && !isInsertion(other);
  };
  if (!fn || someNode(fn, isUndone)) return false;
  const isAppendedPerRequest =
    mutation.kind === "method" && mutation.method === "push" && findRequestsIn(fn).length > 0;
  return isAppendedPerRequest || isWrittenInConversation(mutation.node);
}

function getChange({ site, source }: Dependence, sink: Sink): SetChange {
  if (sink.row) return "step";
  if (sink.role === "tool-names" && sink.evidence === "model") return sink.request ? "active-tools" : "disallowed";
  if (site) return site.kind === "condition" ? "condition" : "filter";
  return source.kind !== "parameter" && source.mutation && isInsertion(source.mutation) ? "grows" : "replaced";
}

/** Whether a hook returns the options that it was given, as `{ ...options, temperature }` does. */
function isForwardedBySpread({ flowPath }: Dependence): boolean {
  return flattenFlowPath(flowPath).some(
    ({ parent }) => parent?.type === "SpreadElement" && parent.parent?.type === "ObjectExpression",
  );
}

/** A list that is named for the tools which a conversation has come to need. */
export function isTurnList({ hint, hintNode, isValue }: Dependence): boolean {
  return hint === "turn" && !isValue && matchesHeuristic("tool-list", hintNode && getExpressionName(hintNode));
}

/** A list of names that an SDK or a model row gives its role, as `activeTools` is. */
function isSelection({ role, evidence }: Sink): boolean {
  return role === "tool-names" && evidence !== "name";
}

/** Whether a site only asks a registry for a tool. That depends on its state, and says nothing of a conversation. */
function isRegistryLookup(dependence: Dependence, sink: Sink): boolean {
  const name = getExpressionName(getVaryingNode(dependence))?.replace(/Registry$/, "s");
  const isUnnamedState = dependence.source.kind === "state" && !dependence.hint;
  return isUnnamedState && (sink.evidence === "name" || matchesHeuristic("tool-list", name));
}

/** Whether distant request data decides a whole branch, which usually selects the agent to run. */
function isAgentChoice(dependence: Dependence, site: Site, sink: Sink): boolean {
  const { source, hint } = dependence;
  if (source.kind !== "request" || hint || isSelection(sink) || sink.row) return false;
  // An entry that is removed under a key from a request is about to be replaced.
  if (site.kind === "filter" && isCall(site.node) && getCalleeName(site.node) === "delete") return true;
  const isBranch = site.kind === "condition" && !findAncestor(site.node, isRepetition);
  return isBranch && getEvidenceDistance(dependence) > MAX_CHOICE_DISTANCE;
}

/** Whether a dependence that varies changes which tools one agent has. */
function changesMembership({ dependence, variability }: ClassifiedDependence, sink: Sink, project: Project): boolean {
  const { site, source, hint } = dependence;
  // A list with only a name for evidence must be seen to follow the conversation.
  if (!isAtLeast(variability, sink.evidence === "name" ? "turn" : "conversation")) return false;
  if (site) return !isRegistryLookup(dependence, sink) && !isAgentChoice(dependence, site, sink);
  if (source.kind === "request" && isForwardedBySpread(dependence)) return false;
  const isChosenByCaller =
    isSelection(sink) && (source.kind === "request" || source.kind === "state" || hint === "user");
  return isChosenByCaller || isTurnList(dependence) || changesOpenConversation(dependence, project);
}

function checkComputedName({ dependence, variability }: ClassifiedDependence, site: Site, sink: Sink): Violation[] {
  if (!/^(?:clock|random)$/.test(dependence.source.kind)) return [];
  const base = createViolationBase(dependence, site.node, getSinkNode(sink), "a tool's name", variability);
  return [{ ...base, kind: "volatile", within: { tool: undefined, part: "name" } }];
}

export function checkMembership(classified: ClassifiedDependence, sink: Sink, project: Project): Violation[] {
  const { dependence, variability } = classified;
  const { site, source } = dependence;
  if (site?.kind === "interpolation") return checkComputedName(classified, site, sink);
  if (!changesMembership(classified, sink, project)) return [];
  const sinkNode = getSinkNode(sink);
  const isLookedUpElsewhere =
    site?.kind === "lookup" && getEnclosingFunction(site.node) !== getEnclosingFunction(sinkNode);
  const isOptionOfRequest = isSelection(sink) && !sink.row && !isLookedUpElsewhere;
  const origin = isTurnList(dependence) ? getVaryingNode(dependence) : source.node;
  const causeNode = isOptionOfRequest ? sinkNode : (site?.node ?? (isSelection(sink) ? sinkNode : origin));
  // The conditions of one function are changed together, but each branch of a hook is a restriction of its own.
  const scope = getSelectionScope(site?.node ?? causeNode);
  const group = (sink.row && scope === sink.value ? undefined : scope) ?? causeNode;
  const base = createViolationBase(dependence, causeNode, sinkNode, "the tool list", variability);
  // The option is the code to change, so it stands for the other violations of its group.
  const distance = isOptionOfRequest ? 0 : base.distance;
  return [
    { ...base, kind: "changing-set", change: getChange(dependence, sink), group, distance, request: sink.request },
  ];
}

/** A call that replaces the tools of an open conversation. */
export function checkReplacement({ value }: Sink, project: Project): Violation[] {
  const call = getCallAsArgument(value);
  const fn = call && findAncestor(call, isDeferredFunction);
  // The host's own implementation only forwards the call.
  const isForwarded =
    resolveBinding(unwrapExpression(value))?.kind === "parameter" &&
    /^setActiveTools/.test((fn && getFunctionName(fn)) ?? "");
  if (!call || isForwarded || !mayRunPerTurn(getExecutionPhase(call, project))) return [];
  return [
    { kind: "changing-set", change: "replaced", causeNode: call, sinkNode: call, group: getSourceFile(call).program },
  ];
}
