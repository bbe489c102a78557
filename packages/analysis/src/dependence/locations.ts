import { ELEMENT } from "../ast/access-paths.ts";
import { isDeferredFunction } from "../ast/callbacks.ts";
import { isConstructor } from "../ast/classes.ts";
import { isSameExpression } from "../ast/expressions.ts";
import { resolveObjectLiteral } from "../ast/initializers.ts";
import { getMutationAt, isInsertion, readsOwnTarget, sortsInPlace } from "../ast/mutations.ts";
import { contains, findAncestor, isClass, isFunction, isLoop, someNode } from "../ast/nodes.ts";
import type { FunctionNode, Node } from "../ast/nodes.ts";
import { areExclusive, getPathConditions } from "../ast/path-conditions.ts";
import type { PathCondition } from "../ast/path-conditions.ts";
import { encloses, getSourceFile } from "../ast/source-file.ts";
import { isAgentLoop } from "../call-graph/execution-phase.ts";
import { isForwardedEntry, isRepetition, readCallSites, readRepetition } from "./arrival.ts";
import { readConditions } from "./conditions.ts";
import { createDependence, deduplicate, INDEPENDENT, isStructure } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { capture } from "./functions.ts";
import { isLazyInitialization, readStateChange } from "./state.ts";
import { joinSegments } from "./text.ts";
import { captureStoredValue } from "./variables.ts";
import { applySort, readWriteEffect } from "./write-effects.ts";
import type { WriteEffect } from "./write-effects.ts";
import type { Write } from "./writes.ts";

/** A variable or field. */
export interface Location {
  /** The code that can see it: a variable's scope, or a class. */
  scope: Node;
  name: string;
  initializer: Node | undefined;
  writes: Write[];
}

/** The function around `node` that can run at any time after the location in `scope` was made, if there is one. */
export function getWriteOwner(node: Node, scope: Node): FunctionNode | undefined {
  const fn = findAncestor(node, isDeferredFunction);
  return fn && !encloses(fn, scope) && !(isClass(scope) && isConstructor(fn)) ? fn : undefined;
}

/** The outermost code inside which the conditions and loops around `write` count. */
function getWriteRoot({ position }: Write, scope: Node): Node {
  const fn = findAncestor(position, isDeferredFunction);
  return fn && !encloses(fn, scope) ? fn : encloses(scope, position) ? scope : getSourceFile(position).program;
}

/** The conditions under which `write` runs and `read` need not. */
function getOwnConditions(write: Write, scope: Node, read: Node | undefined): PathCondition[] {
  const root = getWriteRoot(write, scope);
  const ofRead = read && encloses(root, read) ? getPathConditions(read, root) : [];
  const isShared = ({ test, requiredValue }: PathCondition): boolean =>
    ofRead.some((other) => other.test === test && other.requiredValue === requiredValue);
  return getPathConditions(write.position, root).filter(
    (condition) => !isShared(condition) && !convertsElement(condition.test, write),
  );
}

/** Whether both arms of an `if` in a loop add to the same list, so that it only picks the form of each element. */
function convertsElement({ parent: statement }: Node, { mutation }: Write): boolean {
  if (statement?.type !== "IfStatement" || !statement.alternate || !findAncestor(statement, isRepetition)) return false;
  const inserts = (node: Node): boolean => {
    const other = isSameExpression(node, mutation.reference) ? getMutationAt(node) : undefined;
    return other !== undefined && isInsertion(other);
  };
  return someNode(statement.consequent, inserts) && someNode(statement.alternate, inserts);
}

/** Whether `write` certainly replaces the queried value before `read`, given that no condition guards it. */
function isStrongUpdate(write: Write, scope: Node, read: Node | undefined, query: Query): boolean {
  const { mutation, path, position, invocation } = write;
  if (mutation.kind !== "assign" || mutation.operator !== "=" || invocation || path.includes(ELEMENT)) return false;
  if (path.length > query.path.length ? path.at(-1) !== "length" : query.path.slice(0, path.length).includes(ELEMENT)) {
    return false;
  }
  const root = getWriteRoot(write, scope);
  const skippable = findAncestor(
    position,
    (outer) => outer === root || isLoop(outer) || isFunction(outer) || outer.type === "CatchClause",
  );
  return skippable === root || (read !== undefined && skippable !== undefined && contains(skippable, read));
}

/** The value after a write that is in the flow of `read`. */
function applyLocalWrite(
  before: Dependence[],
  write: Write,
  location: Location,
  query: Query,
  read?: Node,
): Dependence[] {
  const { scope } = location;
  const sorted = applySort(before, write, query);
  if (sorted) return sorted;
  const conditions = getOwnConditions(write, scope, read);
  const effect = readWriteEffect(write, location, query);
  const isConstruction = isClass(scope) && !getWriteOwner(write.position, scope);
  const lifetime = isConstruction
    ? "conversation"
    : scope.type === "Program" && !getWriteOwner(write.position, scope)
      ? "process"
      : undefined;
  const outcomes = effect.kind === "replace" ? [before, effect.dependences] : [INDEPENDENT, effect.evidence];
  const added = [
    ...effect.dependences,
    ...(isLazyInitialization(write, conditions) ? [] : readConditions(conditions, outcomes, query)),
    ...readRepetition(write, getWriteRoot(write, scope), location, query, read),
  ];
  const stored = lifetime ? captureStoredValue(added, lifetime, query) : added;
  if (conditions.length === 0 && isStrongUpdate(write, scope, read, query)) return stored;
  if (effect.kind === "replace" && isExtension(write) && conditions.length === 0) {
    return [...before.filter(isStructure), ...stored];
  }
  return combine(before, stored, effect.kind, write, query);
}

function isExtension({ mutation }: Write): boolean {
  return (
    mutation.kind === "assign" && mutation.operator === "=" && mutation.path.length === 0 && readsOwnTarget(mutation)
  );
}

function combine(
  before: Dependence[],
  added: Dependence[],
  kind: WriteEffect["kind"],
  write: Write,
  query: Query,
): Dependence[] {
  // A list's entries are distinct, so comparing them after each insertion would take quadratic time.
  if (query.aspect === "entries" && kind !== "replace") return before.concat(added);
  if (query.aspect !== "content" || kind === "replace") return deduplicate([...before, ...added]);
  return deduplicate(joinSegments(kind === "prepend" ? [added, before] : [before, added], write.position));
}

/** A random value that is stored is an identifier. It changes when the write runs, which counts by itself. */
function captureIdentifier(dependence: Dependence): Dependence[] {
  return capture([dependence], "conversation");
}

/** The value after a write by a function that can run at any time. */
function applyDeferredWrite(before: Dependence[], write: Write, location: Location, query: Query): Dependence[] {
  const sorted = applySort(before, write, query);
  if (sorted) return sorted;
  const state = readStateChange(write, location, query);
  // That a value is state is all that a condition on it needs.
  if (state.length > 0 && query.aspect === "value" && query.path.length <= write.path.length + 1) {
    return [...before, ...state];
  }
  const effect = readWriteEffect(write, location, query);
  const owner = getWriteRoot(write, location.scope);
  const isKept = isLazyInitialization(write, getPathConditions(write.position, owner, true));
  const stored = isKept
    ? captureStoredValue(effect.dependences, isClass(location.scope) ? "conversation" : "process", query)
    : effect.dependences.flatMap((dependence) =>
        dependence.source.kind === "random" && effect.kind === "replace" && !dependence.site
          ? captureIdentifier(dependence)
          : dependence,
      );
  const isAddition = effect.kind !== "replace" || isExtension(write);
  const repetition = isAddition ? readRepetition(write, owner, location, query) : INDEPENDENT;
  // A function that inserts concurrently decides the order itself, whatever its callers pass.
  const isConcurrent = repetition.some(({ source }) => source.kind === "completion");
  const callSites = isAddition ? readCallSites(write, location, effect.evidence, query) : INDEPENDENT;
  const arrival = [...repetition, ...callSites.filter(({ source }) => !isConcurrent || source.kind !== "entry")];
  // Its callers tell whether what it inserts is written in the source.
  const added = stored.filter(
    ({ source }) => effect.kind === "replace" || source.kind !== "entry" || !isForwardedEntry(source.node),
  );
  return combine(before, [...state, ...added, ...arrival], effect.kind, write, query);
}

/** The writes that an agent loop around `read` makes in one iteration, and that `read` sees in the next. */
function readLoopCarriedWrites({ scope, writes }: Location, read: Node, query: Query): Dependence[] {
  const loop = findAncestor(read, (outer) => outer === scope || isAgentLoop(outer) || isDeferredFunction(outer));
  if (!loop || !isAgentLoop(loop)) return INDEPENDENT;
  const carried = writes.filter((write) => {
    if (!encloses(loop, write.position) || getWriteOwner(write.position, scope)) return false;
    // A result that is fetched again has most of its fields as before.
    const { mutation, path } = write;
    if (mutation.kind === "assign" && query.path.length > path.length && !resolveObjectLiteral(mutation.value)) {
      return false;
    }
    const isRecomputed = write.position.end <= read.start && isStrongUpdate(write, scope, read, query);
    const conditions = getOwnConditions(write, scope, read);
    return (
      !(isRecomputed && conditions.length === 0 && !isExtension(write)) &&
      !isLazyInitialization(write, conditions) &&
      !sortsInPlace(write.mutation)
    );
  });
  return carried.flatMap(({ mutation }) => createDependence({ kind: "step", node: mutation.node, mutation }));
}

/** A location's value at `read`: its initial value, after the writes that can come first. */
export function readLocation(
  location: Location,
  readInitial: () => Dependence[],
  query: Query,
  read?: Node,
): Dependence[] {
  const { scope, writes } = location;
  const readOwner = read && getWriteOwner(read, scope);
  const precedesRead = ({ position }: Write): boolean =>
    !read ||
    getSourceFile(position) !== getSourceFile(read) ||
    (position.end <= read.start && !areExclusive(position, read));
  const initializing: Write[] = [];
  const deferred: Write[] = [];
  const local: Write[] = [];
  for (const write of writes) {
    const owner = getWriteOwner(write.position, scope);
    if (!owner && (readOwner || precedesRead(write))) initializing.push(write);
    else if (owner && owner === readOwner && precedesRead(write)) local.push(write);
    else if (owner) deferred.push(write);
  }
  let value = readInitial();
  for (const write of initializing) {
    value = applyLocalWrite(value, write, location, query, readOwner ? undefined : read);
  }
  // A method that sorts a registry is there to be called after those that fill it.
  for (const write of deferred.toSorted(
    (a, b) => Number(sortsInPlace(a.mutation)) - Number(sortsInPlace(b.mutation)),
  )) {
    value = applyDeferredWrite(value, write, location, query);
  }
  let isReplaced = false;
  for (const write of local) {
    isReplaced ||=
      isStrongUpdate(write, scope, read, query) &&
      !isExtension(write) &&
      getOwnConditions(write, scope, read).length === 0;
    value = applyLocalWrite(value, write, location, query, read);
    if (!isReplaced) value = [...value, ...readStateChange(write, location, query)];
  }
  return read ? [...value, ...readLoopCarriedWrites(location, read, query)] : value;
}
