import { isDeferredFunction } from "../ast/callbacks.ts";
import { getExpressionName } from "../ast/expressions.ts";
import { findAncestor, getReceiver, isCall } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import { encloses, getSourceFile } from "../ast/source-file.ts";
import { TOO_MANY_CALLERS } from "../call-graph/limits.ts";
import { flattenFlowPath } from "../dependence/dependence.ts";
import type { Dependence, NameHint, SourceKind } from "../dependence/dependence.ts";
import type { Variability } from "../dependence/variability.ts";
import type { LimitNotice, TraceStep, ViolationBase } from "./violation.ts";

const SOURCE_DESCRIPTIONS: Partial<Record<SourceKind, string>> = {
  clock: "the time",
  date: "the date",
  random: "a random value",
  process: "a detail of this process",
  environment: "a setting of the deployment",
  request: "request data",
  user: "user data",
  live: "live external state",
  step: "a value that changes with each step",
  state: "state that changes",
  listing: "an MCP listing",
  rows: "rows with no ORDER BY",
  directory: "a directory listing",
  completion: "an insertion by concurrent tasks",
  readded: "an entry that is removed and added again",
};

const HINT_DESCRIPTIONS: Record<NameHint, string> = {
  settings: "a setting",
  user: "user data",
  turn: "per-turn data",
  history: "the conversation",
};

/** What the source of a dependence is, as a noun phrase. */
function describeSource({ source, hint, isDateOnly }: Dependence): string {
  if (source.kind === "clock" && isDateOnly) return "the date";
  if (source.kind === "request" && hint && hint !== "settings") return HINT_DESCRIPTIONS[hint];
  const description = source.kind === "parameter" ? undefined : SOURCE_DESCRIPTIONS[source.kind];
  return description ?? (hint ? HINT_DESCRIPTIONS[hint] : "a caller's value");
}

/** The expression that varies: the one whose name says so, the source, or the variable or field that a write to state changes. */
export function getVaryingNode({ source, hint, hintNode }: Dependence): Node {
  // The name is the evidence, and is nearer to the code that is to be changed.
  if (hintNode && hint !== "settings") return hintNode;
  const { node } = source;
  if (node.type === "AssignmentExpression") return node.left;
  if (node.type === "UpdateExpression") return node.argument;
  const isWrite = source.kind !== "parameter" && source.mutation !== undefined;
  return (isWrite && isCall(node) && getReceiver(node)) || node;
}

/** The path of a dependence, with one step for each line. */
function createTrace(dependence: Dependence, causeNode: Node, sinkNode: Node, sinkDescription: string): TraceStep[] {
  const [first = causeNode, ...others] = flattenFlowPath(dependence.flowPath);
  const describe = (node: Node): string => {
    const name = getExpressionName(node);
    return name
      ? isCall(node)
        ? `passes through a call of \`${name}\``
        : `is read as \`${name}\``
      : "passes through here";
  };
  const causeIndex = others.findLastIndex((node) => encloses(causeNode, node));
  const steps = others.map((node) => ({ node, message: describe(node) }));
  if (causeNode !== first) steps.splice(causeIndex + 1, 0, { node: causeNode, message: "takes effect here" });
  const isOnSameLine = (a: Node, b: Node): boolean =>
    getSourceFile(a) === getSourceFile(b) &&
    getSourceFile(a).getPosition(a.start).line === getSourceFile(b).getPosition(b.start).line;
  const source = { node: first, message: `the source is ${describeSource(dependence)}` };
  const sink = { node: sinkNode, message: `reaches ${sinkDescription}` };
  const middle = steps.filter(
    ({ node }, index) => node === causeNode || !isOnSameLine(node, steps[index + 1]?.node ?? sinkNode),
  );
  return [source, ...middle, sink];
}

/** The node at which a dependence last enters the file of `fallback` on its way to the sink. */
function findEntryNode({ flowPath }: Dependence, fallback: Node): Node {
  const nodes = flattenFlowPath(flowPath);
  const lastOutside = nodes.findLastIndex((node) => getSourceFile(node) !== getSourceFile(fallback));
  const entry = lastOutside < 0 ? undefined : nodes[lastOutside + 1];
  return entry && resolveBinding(entry)?.kind !== "parameter" ? entry : fallback;
}

/** The fields that every violation takes from the dependence which shows it. */
export function createViolationBase(
  dependence: Dependence,
  causeNode: Node,
  sinkNode: Node,
  sinkDescription: string,
  variability: Variability,
): ViolationBase {
  return {
    causeNode,
    sinkNode: findEntryNode(dependence, sinkNode),
    source: { node: getVaryingNode(dependence), description: describeSource(dependence) },
    trace: createTrace(dependence, causeNode, sinkNode, sinkDescription),
    impact:
      variability === "turn" || variability === "conversation" || variability === "process" ? variability : "none",
    followingLength: dependence.followingLength,
    distance: dependence.distance,
  };
}

export function findLimits(dependences: Dependence[]): LimitNotice[] {
  // What a widely used function only passes on is checked where its callers build it.
  return dependences.flatMap(({ source, site, sorts }) =>
    source.kind === "limit" && (site || sorts || source.reason !== TOO_MANY_CALLERS)
      ? { node: source.node, reason: source.reason ?? "" }
      : [],
  );
}

/** A longer function than this makes selections that have nothing to do with each other. */
const MAX_SELECTION_LENGTH = 10_000;

/** The code whose conditions are changed together with the one at `node`: its function, or a part of a long one. */
export function getSelectionScope(node: Node): Node | undefined {
  const fn = findAncestor(node, isDeferredFunction);
  const isTooLong = ({ start, end }: Node): boolean => end - start > MAX_SELECTION_LENGTH;
  return fn && isTooLong(fn) ? findAncestor(node, ({ parent }) => !!parent && isTooLong(parent)) : fn;
}
