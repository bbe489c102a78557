import type { Mutation } from "../ast/mutations.ts";
import { resolveBinding } from "../ast/scope.ts";
import { getExecutionPhase, isWrittenInConversation } from "../call-graph/execution-phase.ts";
import { classifyDependence } from "../dependence/classify.ts";
import { getEvidenceDistance, isOrderSource, isStructure, MAX_VALUE_DISTANCE } from "../dependence/dependence.ts";
import type { Dependence } from "../dependence/dependence.ts";
import { isAtLeast } from "../dependence/variability.ts";
import type { Variability } from "../dependence/variability.ts";
import type { Project } from "../project/project.ts";

/**
 * The steps from the evidence to the site, within which a value is taken to vary. In a large program nearly every
 * condition leads back to some state, but seldom in a way that changes its outcome.
 */
const MAX_DISTANCES = {
  /** A name alone, a write that may run during a conversation, or a clock or random value in a condition. */
  suggested: 4,
  /** A write that is seen to run during one, or a number that is computed from a clock. */
  traced: 6,
  /** A loop's step, request data, or a name that the trace agrees with. */
  confirmed: MAX_VALUE_DISTANCE,
  /** A clock or the like, whose text is copied. */
  copied: Infinity,
};

/** The steps from a site to its sink, beyond which the site is taken to be in code that is not about the prefix. */
const MAX_SINK_DISTANCE = 16;

/** A write that supplies a service or fills a table, rather than one that switches something on or off. */
function suppliesValue(mutation: Mutation | undefined): boolean {
  if (mutation?.kind !== "assign") {
    return (
      mutation?.kind === "method" &&
      mutation.method === "set" &&
      !/^(?:Literal|BinaryExpression)$/.test(mutation.call.arguments[1]?.type ?? "")
    );
  }
  const type = resolveBinding(mutation.value)?.id.typeAnnotation?.typeAnnotation.type;
  return mutation.value.type === "NewExpression" || type === "TSTypeReference" || type === "TSUnionType";
}

function getStateDistance({ source, hint, site }: Dependence, project: Project): number {
  const isCounter = source.kind === "state" && source.mutation?.kind === "update";
  const isNamed = hint === "turn" || hint === "history";
  const isWritten = site === undefined || site.kind === "interpolation";
  // Many a flag can be reached from some handler, so a condition needs more than that.
  const isTraced =
    isCounter ||
    (isNamed || isWritten ? getExecutionPhase(source.node, project) === "turn" : isWrittenInConversation(source.node));
  if (isTraced) return isNamed || isWritten ? MAX_DISTANCES.confirmed : MAX_DISTANCES.traced;
  if (isNamed) return MAX_DISTANCES.traced;
  return isWritten || (source.kind === "state" && !suppliesValue(source.mutation)) ? MAX_DISTANCES.suggested : 0;
}

function getMaxDistance(dependence: Dependence, project: Project): number {
  const { source, isValue, isIndirect } = dependence;
  if (isIndirect) return MAX_DISTANCES.traced;
  switch (source.kind) {
    case "random":
    case "process":
      return isValue ? MAX_DISTANCES.suggested : MAX_DISTANCES.copied;
    case "clock":
    case "date":
      if (isValue && dependence.site?.kind !== "interpolation") return MAX_DISTANCES.suggested;
      return isValue ? MAX_DISTANCES.traced : MAX_DISTANCES.copied;
    case "live":
    case "user":
      return isValue ? MAX_DISTANCES.traced : MAX_DISTANCES.copied;
    case "state":
      return getStateDistance(dependence, project);
    case "step":
    case "request":
      return MAX_DISTANCES.confirmed;
    default:
      return dependence.hint === "history" ? MAX_DISTANCES.traced : MAX_DISTANCES.suggested;
  }
}

/** Whether a dependence that varies is certain enough to report. */
export function meetsConfidenceThreshold(dependence: Dependence, project: Project): boolean {
  const maxDistance = getMaxDistance(dependence, project);
  return (
    getEvidenceDistance(dependence) <= maxDistance && (maxDistance === MAX_DISTANCES.copied || isNearSink(dependence))
  );
}

function isNearSink({ site, distance, siteDistance = distance }: Dependence): boolean {
  return !site || distance - siteDistance <= MAX_SINK_DISTANCE;
}

/** A dependence with what it varies with. */
export interface ClassifiedDependence {
  dependence: Dependence;
  variability: Variability;
}

/** Whether a parameter can still lead to a source that meets the threshold. */
export function isWithinReach(dependence: Dependence): boolean {
  return (
    !dependence.isValue ||
    getEvidenceDistance(dependence) <= MAX_DISTANCES.confirmed ||
    dependence.source.kind === "limit"
  );
}

/** For each site, the dependence that varies most among those that are certain enough, and of those the nearest. */
export function classifyBySite(dependences: Dependence[], project: Project): ClassifiedDependence[] {
  const candidates = dependences.filter(
    (dependence) => !isStructure(dependence) && !isOrderSource(dependence) && isWithinReach(dependence),
  );
  const bySite = Map.groupBy(candidates, ({ site, source }) => site?.node ?? source.node);
  return [...bySite.values()].flatMap((group) => {
    let worst: ClassifiedDependence | undefined;
    for (const dependence of group.toSorted(
      (a, b) =>
        Number(a.isDateOnly ?? false) - Number(b.isDateOnly ?? false) ||
        getEvidenceDistance(a) - getEvidenceDistance(b),
    )) {
      const classified = classifyDependence(dependence, project);
      const variability =
        isAtLeast(classified, "process") && !meetsConfidenceThreshold(dependence, project) ? "unknown" : classified;
      if (!worst || !isAtLeast(worst.variability, variability)) worst = { dependence, variability };
      if (variability === "turn") break;
    }
    return worst ?? [];
  });
}
