import { isDeferredFunction } from "../ast/callbacks.ts";
import { getMutations, isInsertion, sortsInPlace } from "../ast/mutations.ts";
import type { Mutation } from "../ast/mutations.ts";
import { contains, getEnclosingFunction, isLoop } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { encloses, getSourceFile } from "../ast/source-file.ts";
import { applyMutation } from "./apply-mutation.ts";
import { asCollection, addUnknownEntries } from "./collections.ts";
import { getAncestorsBelow, LIMITS } from "./frame.ts";
import type { Frame } from "./frame.ts";
import { isAwaitingLoop, isCache } from "./state-changes.ts";
import { createConstantThunk, createThunk, isNullish, LazyUnion, UNKNOWN } from "./values.ts";
import type { Thunk, Value } from "./values.ts";

/** Code in which a location is visible: a variable's scope, or one class in an inheritance chain. */
export interface LocationScope {
  scope: Node;
  frame: Frame;
  /** For a class, the frame of its constructor, whose writes initialize the value. */
  construction?: Frame;
  references: readonly Node[];
}

export interface ScopedMutation {
  mutation: Mutation;
  /** The outermost node whose conditions and loops apply to the mutation. */
  scope: Node;
  frame: Frame;
  /** Whether the mutation is in a function that can be called at any time. */
  isDeferred: boolean;
  /** Whether the mutation reaches an earlier read through the next iteration of a loop. */
  isLoopCarried?: boolean;
}

function isDeferredFrom(scope: Node, node: Node): boolean {
  return getAncestorsBelow(scope, node).some(isDeferredFunction);
}

/** The constructor if `node` is inside it, and otherwise the whole scope. */
function getEnclosingFlow(node: Node, { scope, frame, construction }: LocationScope): { scope: Node; frame: Frame } {
  const isConstructing = construction !== undefined && contains(construction.owner, node);
  return isConstructing ? { scope: construction.owner, frame: construction } : { scope, frame };
}

function toScopedMutation(mutation: Mutation, locationScope: LocationScope): ScopedMutation {
  const { scope, frame } = getEnclosingFlow(mutation.node, locationScope);
  return { mutation, scope, frame, isDeferred: isDeferredFrom(scope, mutation.node) };
}

/** A variable or field: its initial value and its mutations, which are applied in order when a read needs them. */
export class AbstractLocation {
  readonly #initial: Thunk;
  readonly #scopes: LocationScope[];
  /** The mutations in the declaring flow, in source order, followed by the deferred ones. */
  readonly mutations: ScopedMutation[];
  readonly #inFlowCount: number;
  /** The value after each mutation. */
  readonly #values: Value[] = [];
  /** The insertion that summarizes all those beyond `LIMITS.insertions`. */
  readonly #overflow: ScopedMutation | undefined;
  #isApplying = false;
  #finalValue: Value | undefined;

  constructor(initial: () => Value, scopes: LocationScope[]) {
    const mutations = scopes.flatMap((locationScope) =>
      getMutations(locationScope.references).map((mutation) => toScopedMutation(mutation, locationScope)),
    );
    const deferred = mutations.filter(
      ({ isDeferred, mutation }) =>
        isDeferred && mutation.kind !== "pass" && !(mutation.kind === "method" && isCache(mutation.reference)),
    );
    let insertionCount = 0;
    const inFlow = mutations.filter(
      ({ isDeferred, mutation }) =>
        !isDeferred && (!isInsertion(mutation) || ++insertionCount <= LIMITS.insertions + 1),
    );
    if (insertionCount > LIMITS.insertions) this.#overflow = inFlow.findLast(({ mutation }) => isInsertion(mutation));
    // A deferred sort is assumed to run after the deferred insertions.
    this.mutations = [
      ...inFlow,
      ...deferred.filter(({ mutation }) => !sortsInPlace(mutation)),
      ...deferred.filter(({ mutation }) => sortsInPlace(mutation)),
    ];
    this.#inFlowCount = inFlow.length;
    this.#initial = createThunk(initial);
    this.#scopes = scopes;
  }

  /** The value at `reference`, or without one, the value after every mutation. */
  read(reference?: Node): Value {
    if (this.mutations.length === 0) return this.#initial();
    const locationScope = reference && this.#scopes.find(({ scope }) => encloses(scope, reference));
    if (!reference || !locationScope) return this.#getFinalValue();
    const isInScope = ({ mutation }: ScopedMutation): boolean =>
      contains(locationScope.scope, mutation.node) && getSourceFile(mutation.node) === getSourceFile(reference);
    const enclosesReference = (scoped: ScopedMutation): boolean =>
      contains(scoped.mutation.node, reference) &&
      isInScope(scoped) &&
      getEnclosingFunction(reference) === getEnclosingFunction(scoped.mutation.node);
    // A read inside a mutation, as in `list = list.filter(…)`, gets the value before that mutation.
    const enclosing = this.mutations.findIndex(enclosesReference);
    if (enclosing >= this.#inFlowCount) return this.#getValueAfter(enclosing);
    if (enclosing < 0 && isDeferredFrom(getEnclosingFlow(reference, locationScope).scope, reference)) {
      return this.#getFinalValue();
    }

    const next = this.mutations.findIndex(
      (scoped, index) =>
        index >= this.#inFlowCount || (scoped.mutation.node.end > reference.start && isInScope(scoped)),
    );
    const count = next < 0 ? this.mutations.length : next;
    const isInMutation = enclosing >= 0 && this.mutations[enclosing]?.mutation.kind !== "pass";
    return isInMutation
      ? this.#getValueAfter(count)
      : this.#applyLaterMutations(this.#getValueAfter(count), count, reference, locationScope);
  }

  /** Applies the mutations after `reference` that can still run before it: deferred and loop-carried ones. */
  #applyLaterMutations(value: Value, count: number, reference: Node, { scope }: LocationScope): Value {
    // A scalar that is read while the module loads is not affected by later assignments.
    const isCaptured =
      scope.type === "Program" && !getEnclosingFunction(reference) && value.kind !== "collection" && !isNullish(value);
    if (count === this.#inFlowCount && !this.#isApplying && !isCaptured) return this.#getFinalValue();
    const loop = getAncestorsBelow(scope, reference).find(isLoop);
    if (this.#isApplying || !isAwaitingLoop(loop)) return value;
    const carried = this.mutations
      .slice(count, this.#inFlowCount)
      .filter(({ mutation }) => contains(loop, mutation.node) && mutation.kind !== "pass");
    this.#isApplying = true;
    const result = carried.reduce((before, scoped) => applyMutation(before, { ...scoped, isLoopCarried: true }), value);
    this.#isApplying = false;
    return result;
  }

  /** The value after every mutation. It is lazy, because deferred mutations need a search for callers. */
  #getFinalValue(): Value {
    const first = this.mutations[this.#inFlowCount];
    if (!first || this.#isApplying) return this.#getValueAfter(this.mutations.length);
    const { node } = first.mutation;
    return (this.#finalValue ??= new LazyUnion({ node }, () => [
      { node, value: createConstantThunk(this.#getValueAfter(this.mutations.length)), guards: [] },
    ]));
  }

  #getValueAfter(count: number): Value {
    // A mutation that reads its own location gets the value so far.
    if (!this.#isApplying && this.#values.length < count) {
      let value = this.#values.at(-1) ?? this.#initial();
      this.#isApplying = true;
      for (const scoped of this.mutations.slice(this.#values.length, count)) {
        value = scoped.frame.context.consumeSteps() ? applyMutation(value, scoped) : UNKNOWN;
        if (scoped === this.#overflow) {
          value = addUnknownEntries(asCollection(value, scoped.mutation.node, scoped.frame));
        }
        this.#values.push(value);
      }
      this.#isApplying = false;
    }
    return this.#values[Math.min(count, this.#values.length) - 1] ?? this.#initial();
  }
}
