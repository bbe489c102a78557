import { getCalleeName } from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import type { Dependence, NameHint, Query } from "./dependence.ts";
import { hasCallStep } from "./query.ts";

const HINTS: NameHint[] = ["settings", "history", "turn", "user"];

/** Sources whose variability a name can decide. */
const UNDECIDED_KINDS = new Set<string>(["unknown", "unbound", "parameter", "request", "state"]);

export function getNameHint(name: string | undefined): NameHint | undefined {
  return HINTS.find((hint) => matchesHeuristic(hint, name));
}

/** Inside a prefix, a `prompt` is a part of that prefix, and a `role` is the agent's. */
function getTextHint(name: string | undefined): NameHint | undefined {
  return matchesHeuristic("turn-text", name)
    ? "turn"
    : name === "prompt" || name === "role"
      ? undefined
      : getNameHint(name);
}

/** The hint nearest to the source stands, except that whatever is read through settings is a setting. */
export function mergeHints({ source, hint: inner }: Dependence, outer: NameHint | undefined): NameHint | undefined {
  if (!outer || !UNDECIDED_KINDS.has(source.kind)) return inner;
  if (outer === "settings" && source.kind !== "state") return outer;
  if (outer === "turn" && inner === "settings" && source.kind === "request") return outer;
  return !inner || (inner === "user" && outer !== "settings") ? outer : inner;
}

/** Notes what `name`, under which a value is read, says of the sources that were not traced. */
export function addNameHint(
  dependences: Dependence[],
  name: string | undefined,
  { path, aspect }: Query,
  hintNode?: Node,
): Dependence[] {
  const hint = aspect === "content" ? getTextHint(name) : getNameHint(name);
  // A name says what an object's own data is, and nothing about the services that hang on it.
  if (!hint || (hint !== "settings" && hint !== "history" && (path.length > 2 || hasCallStep(path)))) {
    return dependences;
  }
  // The first message is the same on every turn.
  if (hint === "history" && path[0] === "0") return dependences;
  return dependences.map((dependence) => {
    const isHinted = !dependence.site && mergeHints(dependence, hint) === hint;
    return isHinted ? { ...dependence, hint, hintDistance: dependence.distance, hintNode } : dependence;
  });
}

/** A callee's name of one word is a verb, as `query` is, and says nothing of its result. */
export function addCalleeHint(dependences: Dependence[], call: CallNode, query: Query): Dependence[] {
  const name = getCalleeName(call);
  return matchesHeuristic("distinctive-member", name) ? addNameHint(dependences, name, query, call) : dependences;
}
