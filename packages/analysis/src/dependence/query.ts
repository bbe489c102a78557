import { ELEMENT } from "../ast/access-paths.ts";
import type { Node } from "../ast/nodes.ts";
import { MAX_COMPUTATIONS, MAX_QUERY_DEPTH } from "../call-graph/limits.ts";
import type { Project } from "../project/project.ts";
import { createLimit, createSource, DEPENDENCE_LATTICE, formatAccessPath } from "./dependence.ts";
import type { AccessStep, Aspect, Dependence, ParameterSource, Query } from "./dependence.ts";

/** Access paths are k-limited: what lies behind more steps than this is unknown. */
const MAX_PATH_LENGTH = 5;
/** The calls and fields between a condition and a source that can be reported for it. */
const MAX_CONDITION_DEPTH = 3;
/** Likewise, the members. */
const MAX_CONDITION_PATH_LENGTH = 3;

export function withPath(query: Query, path: AccessStep[]): Query {
  return { ...query, path };
}

/** The same query about a whole value. */
export function withAspect({ project, remainingDepth }: Query, aspect: Aspect): Query {
  return {
    project,
    path: [],
    aspect,
    remainingDepth: remainingDepth ?? (aspect === "value" ? MAX_CONDITION_DEPTH : undefined),
  };
}

export function createQuery(project: Project, aspect: Aspect, path: AccessStep[] = []): Query {
  return withPath(withAspect({ project, path, aspect }, aspect), path);
}

/** The query for the argument that `use` of a parameter reads, as part of `query`. */
export function createArgumentQuery(
  { project, remainingDepth }: Query,
  use: Dependence,
  { path, aspect }: ParameterSource,
): Query {
  const isCondition = use.isValue === true || aspect === "value";
  return { project, path, aspect, remainingDepth: remainingDepth ?? (isCondition ? MAX_CONDITION_DEPTH : undefined) };
}

/** Runs `read` one call or field deeper. A condition that lies deeper than any check would report is unknown. */
export function descend(node: Node, query: Query, read: (inner: Query) => Dependence[]): Dependence[] {
  const { remainingDepth } = query;
  if (remainingDepth === undefined) return read(query);
  return remainingDepth === 0 ? createSource("unknown", node) : read({ ...query, remainingDepth: remainingDepth - 1 });
}

/** A path that repeats a step goes round a recursive structure, whose deeper levels add nothing. */
function isRecursivePath(path: AccessStep[]): boolean {
  const keys = path.filter((step) => step !== ELEMENT && step !== "0" && step !== "1");
  return new Set(keys).size < keys.length;
}

/** Computes the dependences of `subject` once, and to a fixpoint if they depend on themselves. */
export function memoizeDependences(
  subject: Node,
  role: string,
  query: Query,
  compute: () => Dependence[],
): Dependence[] {
  const { project, path, aspect, remainingDepth } = query;
  const maxLength = remainingDepth === undefined ? MAX_PATH_LENGTH : MAX_CONDITION_PATH_LENGTH;
  if (path.length > maxLength || (path.length > 1 && isRecursivePath(path))) return createSource("unknown", subject);
  if (project.computationCount > MAX_COMPUTATIONS) {
    return createLimit(subject, `one file leads to more than ${MAX_COMPUTATIONS} values`);
  }
  if (project.queryDepth > MAX_QUERY_DEPTH) {
    return createLimit(subject, `a value passes through more than ${MAX_QUERY_DEPTH} variables and calls`);
  }
  return project.memoizeQuery(
    subject,
    `${role} ${aspect} ${remainingDepth} ${formatAccessPath(path)}`,
    compute,
    DEPENDENCE_LATTICE,
  );
}

export function hasCallStep(path: AccessStep[]): boolean {
  return path.some((step) => typeof step !== "string");
}

export function isIndexStep(step: AccessStep | undefined): boolean {
  return step === ELEMENT || (typeof step === "string" && /^\d+$/.test(step));
}
