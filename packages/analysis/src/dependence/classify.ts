import { findAncestor, isFunction, isLoop } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findCallsByName } from "../call-graph/callers.ts";
import { getExecutionPhase, mayRunPerTurn } from "../call-graph/execution-phase.ts";
import type { Project } from "../project/project.ts";
import { bindParameters } from "./callers.ts";
import { isOrderSource, isStructure } from "./dependence.ts";
import type { Aspect, Dependence, NameHint } from "./dependence.ts";
import { computeDependence } from "./expressions.ts";
import { createQuery } from "./query.ts";
import { joinVariabilities } from "./variability.ts";
import type { Variability } from "./variability.ts";

const HINT_VARIABILITIES: Record<NameHint, Variability> = {
  settings: "deployment",
  user: "conversation",
  turn: "turn",
  history: "turn",
};

function classifyState({ source, hint }: Dependence, project: Project): Variability {
  return hint !== "settings" && mayRunPerTurn(getExecutionPhase(source.node, project)) ? "turn" : "deployment";
}

/** Whether `node` is in a function that its module calls once as it loads, and outside that function's loops. */
function isInMain(node: Node): boolean {
  const owner = findAncestor(node, (outer) => isFunction(outer) || isLoop(outer));
  const calls = isFunction(owner) && owner.parent?.type === "Program" ? findCallsByName(owner) : [];
  return (
    calls.length === 1 && calls.every((call) => !findAncestor(call, (outer) => isFunction(outer) || isLoop(outer)))
  );
}

/** What a value varies with through one of its dependences. Parameters must have been bound. */
export function classifyDependence(dependence: Dependence, project: Project): Variability {
  const { source, hint, capturedFor, isIndirect } = dependence;
  const hinted = hint && HINT_VARIABILITIES[hint];
  if (isStructure(dependence)) return "constant";
  if (isOrderSource(dependence)) return "process";
  switch (source.kind) {
    case "environment":
      return "deployment";
    case "process":
      // A condition on the host's name or the working directory has one outcome throughout a deployment.
      return isIndirect ? "unknown" : dependence.isValue ? "deployment" : "process";
    case "clock":
    case "date":
      return isIndirect ? "unknown" : (capturedFor ?? "turn");
    case "random":
      return isIndirect ? "unknown" : (capturedFor ?? (isInMain(source.node) ? "process" : "turn"));
    case "limit":
      return "unknown";
  }
  // What is read as an agent is constructed is fixed for it, as a subagent's task is.
  if (capturedFor || source.kind === "tool-input") return "deployment";
  switch (source.kind) {
    case "step":
    case "live":
      return "turn";
    case "user":
      return "conversation";
    case "request":
      return hinted ?? "conversation";
    case "state":
      return isIndirect && hint !== "history" && hint !== "turn" ? "unknown" : classifyState(dependence, project);
    default:
      return hinted ?? "unknown";
  }
}

/** What the part of `node` that `aspect` names varies with, through all callers. */
export function getVariability(node: Node, project: Project, aspect: Aspect = "value"): Variability {
  const dependences = bindParameters(computeDependence(node, createQuery(project, aspect)), project);
  return joinVariabilities(dependences.map((dependence) => classifyDependence(dependence, project)));
}
