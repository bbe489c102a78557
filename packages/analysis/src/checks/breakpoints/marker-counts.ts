import { areEquivalent } from "../../ast/equivalence.ts";
import { findProperty, getStringValue } from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { getStringComparison, isRelational } from "../../ast/predicates.ts";
import type { Predicate } from "../../ast/predicates.ts";
import { findLocalMutations, someInSlice } from "../../ast/slices.ts";
import { MAX_MARKERS, SECTIONS } from "../../models/markers.ts";
import { resolveConstant } from "../../module-graph/constant-values.ts";
import type { Project } from "../../project/project.ts";
import type { Violation } from "../violation.ts";
import type { Placement } from "./placements.ts";

function areContradictory(left: Predicate, right: Predicate): boolean {
  if (left.requiredValue === undefined || right.requiredValue === undefined) return false;
  const [a, b] = [getStringComparison(left), getStringComparison(right)];
  if (a && b && areEquivalent(a.subject, b.subject)) {
    return a.text === b.text ? a.isEqual !== b.isEqual : a.isEqual === true && b.isEqual === true;
  }
  return left.requiredValue !== right.requiredValue && areEquivalent(left.test, right.test);
}

/** Whether two placements can be different markers of one request. */
function canCoexist(a: Placement, b: Placement): boolean {
  return (
    a.block !== b.block &&
    a.choices.entries().every(([choice, taken]) => (b.choices.get(choice) ?? taken) === taken) &&
    !a.predicates.some((left) => b.predicates.some((right) => areContradictory(left, right)))
  );
}

/** Whether a predicate compares a count, as `used < 4` does. */
function comparesCount({ test }: Predicate): boolean {
  return (
    isRelational(test) &&
    someInSlice(
      test,
      (node, binding) =>
        (node.type === "Literal" && node.value === MAX_MARKERS) ||
        (binding?.kind === "let" && findLocalMutations(node).length > 0),
    )
  );
}

function sortByPosition(placements: Placement[]): Placement[] {
  const getRank = ({ section }: Placement): number => (section ? SECTIONS.indexOf(section) : SECTIONS.length);
  return placements.toSorted((a, b) => getRank(a) - getRank(b));
}

const sumCounts = (placements: Placement[]): number => placements.reduce((sum, { count }) => sum + count, 0);

/** The markers of the path that has the most. Each placement starts one greedy search. */
function findFullestPath(placements: Placement[]): Placement[] {
  const paths = placements.map((seed) => {
    const path = new Set([seed]);
    for (const next of placements) if (path.values().every((other) => canCoexist(other, next))) path.add(next);
    return placements.filter((placement) => path.has(placement));
  });
  return paths.reduce((fullest, path) => (sumCounts(path) > sumCounts(fullest) ? path : fullest), []);
}

/** More markers than the provider accepts. The one reported is the first over the limit. */
export function checkMarkerCount(placements: Placement[]): Violation[] {
  const uncounted = placements.filter(({ predicates }) => !predicates.some(comparesCount));
  if (sumCounts(uncounted) <= MAX_MARKERS) return [];
  const path = findFullestPath(sortByPosition(uncounted));
  const causeNode = path.find((_, index) => sumCounts(path.slice(0, index + 1)) > MAX_MARKERS)?.location;
  if (!causeNode) return [];
  const trace = path.map(({ site, section }) => ({
    node: site.node,
    message: `a marker on the ${section ?? "request"}`,
  }));
  return [
    {
      kind: "marker",
      fault: "too-many",
      count: sumCounts(path),
      causeNode,
      sinkNode: causeNode,
      trace,
      impact: "rejected",
    },
  ];
}

/** One factory's marker on several of a request's tools. Two can be a deliberate split into a stable and a changing part. */
export function checkToolFactory(placements: Placement[], tools: Node): Violation[] {
  const bySite = Map.groupBy(
    placements.filter(({ section }) => section === "tools"),
    ({ site }) => site.node,
  );
  return [...bySite].flatMap(([causeNode, marked]): Violation[] => {
    const isFactory = findFullestPath(marked).length > 2;
    return isFactory
      ? [{ kind: "marker", fault: "every-tool", causeNode, sinkNode: tools, subject: tools, impact: "rejected" }]
      : [];
  });
}

/** The marker's TTL, if it is a constant. */
function getTtl({ site }: Placement, project: Project): string | undefined {
  const marker = resolveConstant(site.value, project);
  if (marker.type !== "ObjectExpression" || marker.properties.some(({ type }) => type === "SpreadElement")) {
    return undefined;
  }
  const ttl: Node | undefined = findProperty(marker, "ttl")?.value;
  return ttl ? getStringValue(resolveConstant(ttl, project)) : "5m";
}

/** A one-hour marker behind a five-minute one. */
export function checkTtlOrder(placements: Placement[], project: Project): Violation[] {
  const sorted = sortByPosition(placements);
  const ttls = sorted.map((placement) => getTtl(placement, project));
  for (const [index, long] of sorted.entries()) {
    const isAhead = (other: Placement): boolean =>
      other.section !== long.section || (other.isOrdered && long.isOrdered);
    const short =
      ttls[index] === "1h" &&
      sorted.find((other, at) => at < index && ttls[at] === "5m" && isAhead(other) && canCoexist(other, long));
    if (!short) continue;
    const trace = [
      { node: short.site.node, message: "a 5-minute marker" },
      { node: long.site.node, message: "is followed by a 1-hour marker" },
    ];
    return [
      {
        kind: "marker",
        fault: "ttl-order",
        causeNode: long.location,
        sinkNode: long.location,
        related: [short.location],
        trace,
        impact: "rejected",
      },
    ];
  }
  return [];
}
