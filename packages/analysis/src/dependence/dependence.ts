import type { Mutation } from "../ast/mutations.ts";
import type { CallNode, FunctionNode, Identifier, Node } from "../ast/nodes.ts";
import { memoize } from "../memoize.ts";
import type { SourceRowKind } from "../models/flow-model.ts";
import type { Project } from "../project/project.ts";
import type { Lattice } from "../project/query-cache.ts";

/** Which part of a value a query asks about. */
export type Aspect =
  /** Whatever it is, as a condition reads it. */
  | "value"
  /** The membership and order of a collection, without what its elements hold. */
  | "entries"
  /** Its text, as it is serialized. */
  | "content";

/** A key, `ELEMENT`, or a call of the function that the steps before it lead to. */
export type AccessStep = string | CallNode;

export interface Query {
  project: Project;
  /** The steps that lead from the queried expression to the part that is asked about. */
  path: AccessStep[];
  aspect: Aspect;
  /** Set where only a condition's outcome is asked about: the calls and fields that it may still be traced into. */
  remainingDepth?: number;
}

/** Lists whose order nothing guarantees. */
export type OrderSourceKind = "listing" | "rows" | "directory" | "completion" | "readded";

/** Facts about how a value is made, which vary with nothing. */
type StructureKind = "text" | "entry" | "dynamic-entries" | "subset" | "marker";

export type SourceKind =
  | SourceRowKind
  | OrderSourceKind
  | StructureKind
  /** A variable that an agent loop changes between iterations. */
  | "step"
  /** A write by a function that can run at any time. */
  | "state"
  /** What a model passes to a tool's handler. */
  | "tool-input"
  /** A parameter with no visible caller. */
  | "unbound"
  | "unknown"
  /** A limit kept the value from being traced. */
  | "limit";

export interface ConcreteSource {
  kind: SourceKind;
  node: Node;
  /** Sources that share this are one cause, as the tasks of one `Promise.all` are. */
  group?: Node;
  /** For `state`, the write. */
  mutation?: Mutation;
  /** For `text`, the number of characters. */
  length?: number;
  /** For `text`, whether it has a sentence or a schema, rather than only a word or punctuation. */
  isWorded?: boolean;
  /** For `limit`, which one. */
  reason?: string;
}

/** A parameter of a function whose callers have not been looked at. It makes a result a summary. */
export interface ParameterSource {
  kind: "parameter";
  node: Identifier;
  fn: FunctionNode;
  index: number;
  path: AccessStep[];
  aspect: Aspect;
}

/** The code through which a source gets into the value, and which is to be changed. */
export interface Site {
  kind: "interpolation" | "field" | "condition" | "filter" | "lookup";
  node: Node;
  /** For a condition, the statement or expression that branches on it. */
  branchNode?: Node;
  /** The condition chooses no wording, so it only computes a value if another function writes that into a text. */
  isTentative?: boolean;
}

/** What the names on a dependence's path say of a source that cannot be traced further. */
export type NameHint = "settings" | "user" | "turn" | "history";

/** The nodes from a source to the value, as a rope. */
export type FlowPath = Node | readonly [FlowPath, FlowPath];

/** One way in which a value depends on a source. */
export interface Dependence {
  source: ConcreteSource | ParameterSource;
  flowPath: FlowPath;
  /** The number of nodes in `flowPath`. */
  distance: number;
  site?: Site;
  /** The value that `distance` had at the site. */
  siteDistance?: number;
  hint?: NameHint;
  /** The value that `distance` had at the last name which gave the hint. */
  hintDistance?: number;
  /** The expression that has that name. */
  hintNode?: Node;
  /** The calls that sorted the list, first to last. */
  sorts?: Node[];
  /** It was read once and kept, for the life of a process or of an object. */
  capturedFor?: "process" | "conversation";
  /** It is read again at each use, by a getter. */
  isLive?: boolean;
  /** Only its value counts, not its text or order. */
  isValue?: boolean;
  /** It is an argument of a call that cannot be seen into. */
  isIndirect?: boolean;
  /** A time was reduced to its date. */
  isDateOnly?: boolean;
  /** It is part of a longer text. */
  isEmbedded?: boolean;
  /** The number of constant characters that follow it in the text. */
  followingLength?: number;
  markerPosition?: "before" | "after";
}

export const INDEPENDENT: Dependence[] = [];

const ORDER_KINDS = new Set<string>(["listing", "rows", "directory", "completion", "readded"]);
const STRUCTURE_KINDS = new Set<string>(["text", "entry", "dynamic-entries", "subset", "marker"]);
/** How many writes to state are kept for one site, the nearest first. Each costs a search for when it runs. */
const MAX_STATE_WRITES = 4;
/** The dependences of one value. Combining two values takes time in the product of their counts. */
const MAX_DEPENDENCES = 300;
/** The steps from the evidence to the site beyond which no check reports a condition or a number. */
export const MAX_VALUE_DISTANCE = 12;
/** Kinds that most text in a large program depends on, and that alone are no evidence that it varies. */
const WEAK_KINDS = new Set<string>(["parameter", "unknown", "unbound", "environment", "state", "tool-input"]);
/** How many sites with such a source one result keeps, the nearest first. */
const MAX_WEAK_SITES = 100;
/** Likewise for nested members of parameters, which multiply in functions that walk a tree. */
const MAX_NESTED_PARAMETERS = 32;

export function isOrderSource({ source }: Dependence): boolean {
  return ORDER_KINDS.has(source.kind);
}

export function isStructure({ source }: Dependence): boolean {
  return STRUCTURE_KINDS.has(source.kind);
}

/** The steps between the evidence that a value varies, which is its source or a name, and the site that it affects. */
export function getEvidenceDistance({
  distance,
  site,
  siteDistance = distance,
  hint,
  hintDistance = 0,
}: Dependence): number {
  return (site ? siteDistance : distance) - (hint ? hintDistance : 0);
}

/** Every dependence is copied from this, so that all have one hidden class. V8 copies those several times faster. */
export const BLANK_DEPENDENCE = {
  source: undefined,
  flowPath: undefined,
  distance: undefined,
  site: undefined,
  siteDistance: undefined,
  hint: undefined,
  hintDistance: undefined,
  sorts: undefined,
  capturedFor: undefined,
  isLive: undefined,
  isValue: undefined,
  isIndirect: undefined,
  isDateOnly: undefined,
  isEmbedded: undefined,
  followingLength: undefined,
  markerPosition: undefined,
};

export function createDependence(source: Dependence["source"]): Dependence[] {
  return [{ ...BLANK_DEPENDENCE, source, flowPath: source.node, distance: 1 }];
}

export function createSource(kind: SourceKind, node: Node): Dependence[] {
  return createDependence({ kind, node });
}

export function createLimit(node: Node, reason: string): Dependence[] {
  return createDependence({ kind: "limit", node, reason });
}

/** Adds `node` to the path of each dependence. */
export function addFlowStep(dependences: Dependence[], node: Node): Dependence[] {
  return dependences.map((dependence) =>
    isStructure(dependence) && !dependence.sorts
      ? dependence
      : { ...dependence, flowPath: [dependence.flowPath, node], distance: dependence.distance + 1 },
  );
}

export function flattenFlowPath(flowPath: FlowPath): Node[] {
  const nodes: Node[] = [];
  const pending = [flowPath];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if ("type" in next) nodes.push(next);
    else pending.push(next[1], next[0]);
  }
  return nodes;
}

/** Gives `site` to the dependences that have none. The innermost site is the one to change. */
export function addSite(dependences: Dependence[], site: Site): Dependence[] {
  return dependences.map((dependence) =>
    dependence.site || isStructure(dependence) || isOrderSource(dependence)
      ? dependence
      : { ...dependence, site, siteDistance: dependence.distance },
  );
}

/** The dependences of a number or a truth value that is computed from these. */
export function toValue(dependences: Dependence[]): Dependence[] {
  return dependences.flatMap((dependence) => {
    if (isStructure(dependence)) return [];
    const { source } = dependence;
    const valueSource = isOrderSource(dependence) ? { kind: "unknown" as const, node: source.node } : source;
    return { ...dependence, source: valueSource, site: undefined, sorts: undefined, isValue: true };
  });
}

const nodeIds = new WeakMap<Node, number>();
let nextNodeId = 0;

export function getNodeId(node: Node): number {
  let id = nodeIds.get(node);
  if (id === undefined) nodeIds.set(node, (id = nextNodeId++));
  return id;
}

export function formatAccessPath(path: AccessStep[]): string {
  return path.map((step) => (typeof step === "string" ? step : `(${getNodeId(step)})`)).join(".");
}

const getParameterKey = memoize(
  ({ fn, index, aspect, path }: ParameterSource) => `${getNodeId(fn)} ${index} ${aspect} ${formatAccessPath(path)}`,
);

/** Dependences with one key are equivalent for every check, so one of them stands for all. */
function getKey(dependence: Dependence): string {
  const { source, site, sorts } = dependence;
  let key: string = source.kind;
  if (source.kind === "parameter") {
    key += `${getParameterKey(source)} ${dependence.isValue}`;
  } else if (
    source.kind !== "text" &&
    (isStructure(dependence) || isOrderSource(dependence) || source.kind === "state")
  ) {
    key += getNodeId(source.node);
  }
  // An unknown source with no hint is never reported, so its sites need not be told apart.
  if (site) key += source.kind === "unknown" && !dependence.hint ? " site" : ` ${getNodeId(site.node)}`;
  if (sorts) key += ` s${sorts.map(getNodeId).join()}`;
  return `${key} ${dependence.hint} ${dependence.capturedFor} ${dependence.isIndirect} ${dependence.isDateOnly}`;
}

function isBetterWitness(candidate: Dependence, current: Dependence): boolean {
  const [a, b] = [candidate.source, current.source];
  if (a.kind === "text" && b.kind === "text") return (a.length ?? 0) > (b.length ?? 0);
  return (getEvidenceDistance(candidate) - getEvidenceDistance(current) || candidate.distance - current.distance) < 0;
}

function limitStateWrites(dependences: Dependence[]): Dependence[] {
  const writes = dependences.filter(({ source, site, isValue }) => source.kind === "state" && (site ?? isValue));
  if (writes.length <= MAX_STATE_WRITES) return dependences;
  const groups = Map.groupBy(writes, ({ site, hint }) => `${site && getNodeId(site.node)} ${hint}`);
  const dropped = new Set(
    groups.values().flatMap((group) => group.sort((a, b) => a.distance - b.distance).slice(MAX_STATE_WRITES)),
  );
  return dependences.filter((dependence) => !dropped.has(dependence));
}

function limitNestedParameters(dependences: Dependence[]): Dependence[] {
  if (dependences.length <= MAX_NESTED_PARAMETERS) return dependences;
  const nested = dependences.filter(({ source }) => source.kind === "parameter" && source.path.length > 1);
  const dropped = new Set(nested.sort((a, b) => a.distance - b.distance).slice(MAX_NESTED_PARAMETERS));
  return dropped.size === 0 ? dependences : dependences.filter((dependence) => !dropped.has(dependence));
}

function limitWeakSites(dependences: Dependence[]): Dependence[] {
  if (dependences.length <= MAX_WEAK_SITES) return dependences;
  const uses = dependences.filter(({ source, site }) => site && WEAK_KINDS.has(source.kind));
  const dropped = new Set(uses.sort((a, b) => a.distance - b.distance).slice(MAX_WEAK_SITES));
  return dropped.size === 0 ? dependences : dependences.filter((dependence) => !dropped.has(dependence));
}

/** Once a dependence has a site, its evidence can only get further from it. */
function isBeyondReach(dependence: Dependence): boolean {
  const { site, isValue, source } = dependence;
  return !!site && !!isValue && source.kind !== "limit" && getEvidenceDistance(dependence) > MAX_VALUE_DISTANCE;
}

function indexByKey(dependences: Dependence[]): Map<string, Dependence> {
  const byKey = new Map<string, Dependence>();
  for (const dependence of dependences) {
    if (isBeyondReach(dependence)) continue;
    const key = getKey(dependence);
    const current = byKey.get(key);
    if (!current || isBetterWitness(dependence, current)) byKey.set(key, dependence);
  }
  return byKey;
}

/** Keeps the nearest dependences of a value that has too many, and records that as a limit. Written entries all stay. */
function limitCount(dependences: Dependence[]): Dependence[] {
  if (dependences.length <= MAX_DEPENDENCES) return dependences;
  const traced = dependences.filter(({ source, sorts }) => source.kind !== "entry" || (sorts?.length ?? 0) > 1);
  const [farthest, ...others] = traced.sort((a, b) => a.distance - b.distance).slice(MAX_DEPENDENCES);
  if (!farthest) return dependences;
  const dropped = new Set([farthest, ...others]);
  const limit = createLimit(farthest.source.node, `a value has more than ${MAX_DEPENDENCES} sources`);
  return [...dependences.filter((dependence) => !dropped.has(dependence)), ...limit];
}

export function deduplicate(dependences: Dependence[]): Dependence[] {
  return dependences.length < 2
    ? dependences
    : limitCount(limitWeakSites(limitNestedParameters(limitStateWrites([...indexByKey(dependences).values()]))));
}

export const DEPENDENCE_LATTICE: Lattice<Dependence[]> = {
  initial: INDEPENDENT,
  join(previous, next) {
    if (previous.length === 0) return next.length === 0 ? previous : deduplicate(next);
    const known = new Set(previous.map(getKey));
    const added = deduplicate(next).filter((dependence) => !known.has(getKey(dependence)));
    return added.length === 0 ? previous : [...previous, ...added];
  },
};
