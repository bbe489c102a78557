import { isDeferredFunction } from "../ast/callbacks.ts";
import { getExpressionName } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import {
  findAncestor,
  findProperty,
  getPropertyName,
  getReceiver,
  isCall,
  isFunction,
  skipParentWrappers,
  someNode,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getExecutionPhase } from "../call-graph/execution-phase.ts";
import { bindParameters } from "../dependence/callers.ts";
import { getEvidenceDistance } from "../dependence/dependence.ts";
import type { Dependence, Site } from "../dependence/dependence.ts";
import { computeDependence } from "../dependence/expressions.ts";
import { findFlags } from "../dependence/literals.ts";
import { getTextLength } from "../dependence/text.ts";
import { isAtLeast } from "../dependence/variability.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { HISTORY_KEYS, MARKER_KEYS } from "../models/sdk-models.ts";
import type { Project } from "../project/project.ts";
import { getPromptUsage } from "../sinks/prompt-usage.ts";
import type { PromptUsage } from "../sinks/prompt-usage.ts";
import { getSinkName, getSinkNode, readSink } from "../sinks/sink.ts";
import type { Sink } from "../sinks/sink.ts";
import { isSystemMessage } from "../sinks/system-prompts.ts";
import { checkCacheKey } from "./cache-keys.ts";
import { classifyBySite, isWithinReach } from "./confidence.ts";
import type { ClassifiedDependence } from "./confidence.ts";
import { checkTextOrder } from "./order.ts";
import { createViolationBase, findLimits, getSelectionScope } from "./reporting.ts";
import { choosesLiteral, isInWordedText, selectsWording } from "./text-sites.ts";
import type { CheckResult, Violation } from "./violation.ts";

/** Less constant text than this after a volatile value is the rest of its paragraph, and not worth moving it for. */
const STABLE_TEXT_LENGTH = 200;
/** Shared text that is worth moving a user's value for: about the 512 tokens that the smallest cache entry has. */
const SHARED_TEXT_LENGTH = 2000;
/** The steps from an unordered list to a prompt that lists its items. Further on, little of the list is left. */
const MAX_LIST_DISTANCE = 16;
/** Likewise from a clock. Further on, it is data that a generic function relays for one of many callers. */
const MAX_CLOCK_DISTANCE = 24;
/** The steps from a random value to the text that shows it. Further on, it is the identifier of a session or directory. */
const MAX_RANDOM_DISTANCE = 8;
/** Likewise from a name that says whose data a value is, or from a flag to the condition on it. */
const MAX_NAME_DISTANCE = 3;

const isClockOrRandom = ({ source }: Dependence): boolean => /^(?:clock|date|random)$/.test(source.kind);

/** Whether a request marks a breakpoint behind its system prompt. */
function hasLaterMarker({ request }: Sink): boolean {
  const options = request?.options;
  if (!options) return false;
  const messages = HISTORY_KEYS.flatMap((key) => findProperty(options, key)?.value ?? []).map(resolveInitializer);
  const isMarker = (node: Node): boolean =>
    MARKER_KEYS.includes(getPropertyName(node) ?? "") && !findAncestor(node, isSystemMessage);
  return findFlags(options, MARKER_KEYS).length > 0 || messages.some((list) => someNode(list, isMarker));
}

/** The constant text of the system messages that follow the one which holds `value`. */
function getLaterSystemTextLength(value: Node, project: Project): number {
  const message = findAncestor(value, isSystemMessage);
  const list = message && skipParentWrappers(message).parent;
  const later =
    list?.type === "ArrayExpression" && message
      ? list.elements.filter((element) => element && element.start > message.end && isSystemMessage(element))
      : [];
  return later.reduce(
    (sum, element) =>
      sum + getTextLength(computeDependence(element as Node, { project, path: ["content"], aspect: "content" })),
    0,
  );
}

/** Whether a filter picks among messages or the prompt's own blocks, as an adapter does. */
function filtersHistory({ node }: Site): boolean {
  const list = isCall(node.parent) ? getReceiver(node.parent) : undefined;
  const isMessageList = (inner: Node): boolean =>
    matchesHeuristic("history", getExpressionName(inner)) ||
    matchesHeuristic("system-prompt", getExpressionName(inner));
  return (
    !list ||
    !isFunction(node) ||
    someNode(list, isMessageList) ||
    someNode(node, (inner) => getExpressionName(inner) === "role")
  );
}

function isUserText(dependence: Dependence): boolean {
  const { source, hint, site, isValue } = dependence;
  const isUserData =
    source.kind === "user" || (hint === "user" && getEvidenceDistance(dependence) <= MAX_NAME_DISTANCE);
  return isUserData && site?.kind === "interpolation" && !isValue;
}

/** Whether a value that varies by turn words the prompt, rather than steering code that converts or forwards it. */
function changesText(dependence: Dependence, project: Project): boolean {
  const { source, site, hint, hintNode, isIndirect, isValue } = dependence;
  if (source.kind === "live") return true;
  if (site?.kind === "filter") return (hint === "history" || hint === "turn") && !filtersHistory(site);
  if (!site || (site.isTentative && !choosesLiteral(site))) return false;
  if (site.kind === "interpolation" && !isInWordedText(site.node)) return false;
  // A search with the conversation as its query.
  if (isIndirect) return site.kind === "interpolation";
  if (hint === "history" || (site.kind === "condition" && !selectsWording(site, project))) return false;
  // An adapter branches on each `message` of a `prompt` that it converts.
  if (site.kind !== "interpolation" && /^(?:prompt|message)$/.test((hintNode && getExpressionName(hintNode)) ?? "")) {
    return false;
  }
  if (source.kind !== "state" || hint === "turn") return true;
  const isDirect = !isValue || getEvidenceDistance(dependence) <= MAX_NAME_DISTANCE;
  return isDirect && getExecutionPhase(source.node, project) === "turn";
}

function checkSegment(
  { dependence, variability }: ClassifiedDependence,
  sink: Sink,
  getUsage: () => PromptUsage,
  project: Project,
): Violation[] {
  const { site, source, markerPosition, isDateOnly = false } = dependence;
  const isVolatile =
    isClockOrRandom(dependence) &&
    dependence.distance <= MAX_CLOCK_DISTANCE &&
    (source.kind !== "random" || getEvidenceDistance(dependence) <= MAX_RANDOM_DISTANCE) &&
    site?.kind !== "filter" &&
    (site?.kind !== "condition" || choosesLiteral(site));
  const isPerUser = variability === "conversation" && isUserText(dependence);
  const isPerTurn = variability === "turn" && !isClockOrRandom(dependence) && changesText(dependence, project);
  // A message of a user interface has an id and a time beside its text.
  if (site?.kind === "field" && /message$/i.test(getSinkName(sink) ?? "")) return [];
  if (!isAtLeast(variability, "process") || !(isVolatile || isPerUser || isPerTurn)) return [];
  const isMarkedLater = hasLaterMarker(sink);
  if ((markerPosition === "after" && !isMarkedLater) || getUsage() === "unsent") return [];
  const followingLength = (dependence.followingLength ?? 0) + getLaterSystemTextLength(sink.value, project);
  const sinkNode = getSinkNode(sink);
  const base = {
    ...createViolationBase(dependence, site?.node ?? sinkNode, sinkNode, "the system prompt", variability),
    followingLength,
  };
  const isBeforeMarker = markerPosition === "before" || isMarkedLater;
  if (isVolatile) {
    const ahead =
      getUsage() === "history" && variability === "turn"
        ? "history"
        : isBeforeMarker
          ? "marker"
          : followingLength >= STABLE_TEXT_LENGTH
            ? "text"
            : undefined;
    const isDate = isDateOnly || source.kind === "date";
    return ahead ? [{ ...base, kind: "volatile-prefix", ahead, isDate, group: isDate ? undefined : source.node }] : [];
  }
  if (isPerTurn) {
    const group = getSelectionScope(base.causeNode) ?? source.node;
    return getUsage() === "history" ? [{ ...base, kind: "changing-prompt", change: "turn", group }] : [];
  }
  const isAheadOfSharedText = followingLength >= SHARED_TEXT_LENGTH;
  return isAheadOfSharedText
    ? [{ ...base, kind: "changing-prompt", change: "user", group: findAncestor(base.causeNode, isDeferredFunction) }]
    : [];
}

/** Whether an argument for this parameter could be reported. Finding its callers is most of the analysis's cost. */
function isWorthBinding(dependence: Dependence, sink: Sink, getUsage: () => PromptUsage, project: Project): boolean {
  const { site, isIndirect, isValue, hint, followingLength = 0, markerPosition } = dependence;
  // A prompt that a function is given and only passes on is checked where it is built, unless a request sends it.
  if (!site) return sink.evidence === "model" && !isIndirect;
  const isUnreportable = {
    filter: () => hint !== "history" && hint !== "turn",
    interpolation: () => sink.evidence !== "model" && !isInWordedText(site.node),
    condition: () => (site.isTentative ? !choosesLiteral(site) : !selectsWording(site, project)),
    field: () => false,
    lookup: () => false,
  }[site.kind];
  if (isUnreportable()) return false;
  if (getUsage() !== "message") return getUsage() === "history";
  const isAheadOfCache =
    followingLength >= STABLE_TEXT_LENGTH || markerPosition === "before" || sink.request !== undefined;
  return isAheadOfCache && (!isValue || site.kind === "interpolation");
}

/** What can make a system prompt, or a cache key, differ between requests that should share a prefix. */
export function checkPrompt(sink: Sink, project: Project): CheckResult {
  if (sink.role === "cache-key") return { violations: checkCacheKey(sink, project), limits: [] };
  let usage: PromptUsage | undefined;
  const getUsage = (): PromptUsage => (usage ??= getPromptUsage(sink, project));
  const isRelevant = (dependence: Dependence): boolean => {
    const { source, isIndirect, hint } = dependence;
    if (!isWithinReach(dependence)) return false;
    if (source.kind === "parameter") return isWorthBinding(dependence, sink, getUsage, project);
    return !isIndirect || hint === "history" || hint === "turn";
  };
  const dependences = bindParameters(readSink(sink, "content", project), project, isRelevant);
  // A clock is reported even where some other value at the same site varies too.
  const { true: volatile = [], false: others = [] } = Object.groupBy(
    dependences,
    (dependence) => `${isClockOrRandom(dependence)}`,
  );
  const classified = [...classifyBySite(volatile, project), ...classifyBySite(others, project)];
  const order = checkTextOrder(
    dependences.filter(({ markerPosition, distance }) => markerPosition !== "after" && distance <= MAX_LIST_DISTANCE),
    getSinkNode(sink),
    undefined,
    project,
  );
  const segments = classified.flatMap((segment) => checkSegment(segment, sink, getUsage, project));
  const perUser = segments.filter((violation) => "change" in violation && violation.change === "user");
  const volatileSites = new Set(
    segments.flatMap(({ kind, causeNode }) => (kind === "volatile-prefix" ? causeNode : [])),
  );
  const changing = segments.filter(
    (violation) =>
      violation.kind === "volatile-prefix" || (!perUser.includes(violation) && !volatileSites.has(violation.causeNode)),
  );
  // Until a prompt is the same on each turn, nothing else about it matters. The first user's value ends what is shared.
  const isChanging = changing.some(
    (violation) => violation.impact === "turn" && !("isDate" in violation && violation.isDate),
  );
  const first = perUser.toSorted((a, b) => (b.followingLength ?? 0) - (a.followingLength ?? 0)).slice(0, 1);
  const lesser = isChanging ? [] : [...first, ...(order.length > 0 && getUsage() === "history" ? order : [])];
  return {
    violations: [...changing, ...lesser],
    limits: findLimits(dependences),
  };
}
