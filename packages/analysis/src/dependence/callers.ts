import { isConstructor } from "../ast/classes.ts";
import { findAncestor, getCallAsArgument, getCallAsCallee, isClass, isFunction } from "../ast/nodes.ts";
import type { FunctionNode, Node } from "../ast/nodes.ts";
import { encloses } from "../ast/source-file.ts";
import { resolveCallees } from "../call-graph/callees.ts";
import { findCallers, findFunctionReferences, hasUnresolvedCaller } from "../call-graph/callers.ts";
import { isAgentLoop } from "../call-graph/execution-phase.ts";
import { TOO_MANY_CALLERS } from "../call-graph/limits.ts";
import type { Project } from "../project/project.ts";
import { addFlowStep, createLimit, createSource, DEPENDENCE_LATTICE, INDEPENDENT } from "./dependence.ts";
import type { Dependence, ParameterSource, Query } from "./dependence.ts";
import { continueDependence, createArgumentReader, readDefault } from "./functions.ts";
import { createArgumentQuery, createQuery, hasCallStep, memoizeDependences } from "./query.ts";
import { captureStoredValue, readCallbackArgument } from "./variables.ts";

/** The functions through whose parameters one value is followed back. */
const MAX_PARAMETER_DEPTH = 20;
/** The uses of callers' own parameters that are followed for one value, nearest first. Any others are unknown. */
const MAX_INDIRECT_USES = 32;
/** The steps from a sink beyond which the arguments for a text or a condition are not searched for. */
const MAX_ARGUMENT_DISTANCE = 24;

/** An agent loop that is written as recursion counts its steps in a parameter. */
function readRecursiveStep(fn: FunctionNode, reference: Node, index: number): Dependence[] {
  const next = fn.async ? getCallAsCallee(reference)?.arguments[index] : undefined;
  return next?.type === "BinaryExpression" ? createSource("step", next) : INDEPENDENT;
}

function readArguments({ fn, index, node }: ParameterSource, query: Query): Dependence[] {
  const { project } = query;
  const references = findFunctionReferences(fn, project);
  const calls = findCallers(fn, project);
  // A class with this many users is a library's, and what they construct it with is checked by their own sinks.
  if (!references || !calls) {
    return isConstructor(fn) ? createSource("unknown", node) : createLimit(fn, TOO_MANY_CALLERS);
  }
  const given = [
    ...calls.map((call) => {
      const callee = resolveCallees(call, project).find((target) => target.node === fn) ?? {
        kind: "function",
        node: fn,
      };
      const argument = addFlowStep(createArgumentReader(call, callee)(index, query), call);
      return findAncestor(call, (outer) => isFunction(outer) || isClass(outer)) || findAncestor(call, isAgentLoop)
        ? argument
        : captureStoredValue(argument, "process", query);
    }),
    ...references.flatMap((reference) => {
      if (encloses(fn, reference)) return [];
      const argument = readCallbackArgument(reference, node, index, query);
      return argument ? [argument] : [];
    }),
  ];
  const steps = references
    .filter((reference) => encloses(fn, reference))
    .flatMap((reference) => readRecursiveStep(fn, reference, index));
  if (given.length > 0) return [...given.flat(), ...steps];
  const isCalledOutOfSight =
    references.some((reference) => getCallAsArgument(reference)) ||
    getCallAsArgument(fn) ||
    hasUnresolvedCaller(fn, project);
  return [
    ...createSource(isCalledOutOfSight ? "unknown" : "unbound", node),
    ...readDefault(fn, index, query),
    ...steps,
  ];
}

/** Whether `fn` is one of several implementations of an interface, which all have the same callers. */
function isImplementation(fn: FunctionNode): boolean {
  const { parent: member } = fn;
  const owner =
    member?.type === "MethodDefinition" && member.kind === "method" && member.accessibility !== "private"
      ? member.parent?.parent
      : undefined;
  return isClass(owner) && Boolean(owner.superClass ?? owner.implements?.length);
}

/** A list is followed to its origin. A text or a condition that has come this far is checked where it is built. */
function isTooFar({ distance, isValue, site, hint }: Dependence, { aspect }: ParameterSource): boolean {
  if (!isValue && aspect === "entries") return false;
  // A history has a part of everything in the program.
  return hint === "history" || distance > (site ? MAX_ARGUMENT_DISTANCE : MAX_ARGUMENT_DISTANCE / 2);
}

function bindParameter(dependence: Dependence, source: ParameterSource, project: Project): Dependence[] {
  const { fn, index, path, aspect, node } = source;
  const query = createArgumentQuery(createQuery(project, "content"), dependence, source);
  const continueFrom = (given: Dependence[]): Dependence[] =>
    given.flatMap((argument) => continueDependence(argument, dependence));
  if (isTooFar(dependence, source)) return continueFrom(createSource("unknown", node));
  // What an agent or server is constructed with is the same for all of its requests.
  if (isConstructor(fn) && (aspect === "value" || dependence.isValue)) {
    return continueFrom(createSource(hasCallStep(path) ? "unknown" : "environment", node));
  }
  // A value that an adapter only passes on is checked where it is built.
  if (!dependence.site && !dependence.sorts && !dependence.isValue && isImplementation(fn)) {
    return continueFrom(createSource("unknown", node));
  }
  const given = memoizeDependences(fn, `parameter ${index}`, query, () => readArguments(source, query));
  return continueFrom(isConstructor(fn) ? captureStoredValue(given, "conversation", query) : given);
}

/** Replaces each parameter that `isRelevant` accepts with what its function's callers pass, and drops the others. */
export function bindParameters(
  dependences: Dependence[],
  project: Project,
  isRelevant: (dependence: Dependence) => boolean = () => true,
): Dependence[] {
  const bound: Dependence[] = [];
  let known = INDEPENDENT;
  let pending = dependences;
  let remainingUses = MAX_INDIRECT_USES;
  for (let depth = 0; pending.length > 0; depth++) {
    const joined = DEPENDENCE_LATTICE.join(known, pending.filter(isRelevant));
    const added = joined.slice(known.length);
    known = joined;
    const uses = depth === 0 ? [] : added.filter(({ source }) => source.kind === "parameter");
    const excess = new Set(uses.sort((a, b) => a.distance - b.distance).slice(remainingUses));
    remainingUses -= uses.length - excess.size;
    pending = added.flatMap((dependence) => {
      const { source } = dependence;
      if (source.kind !== "parameter") {
        bound.push(dependence);
        return [];
      }
      if (excess.has(dependence)) {
        return createSource("unknown", source.node).flatMap((unknown) => continueDependence(unknown, dependence));
      }
      if (depth < MAX_PARAMETER_DEPTH) return bindParameter(dependence, source, project);
      return createLimit(
        source.node,
        `a value passes through the parameters of more than ${MAX_PARAMETER_DEPTH} functions`,
      );
    });
  }
  return bound;
}
