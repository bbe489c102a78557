import { findCallers } from "../../call-graph/callers.ts";
import { ELEMENT, resolveAccessPath } from "../../ast/access-paths.ts";
import { areEquivalent } from "../../ast/equivalence.ts";
import { getNumberValue, resolveInitializer } from "../../ast/initializers.ts";
import { findEnclosingIterations, getCallbackIteration, isDeclaredIn } from "../../ast/iterations.ts";
import type { Iteration } from "../../ast/iterations.ts";
import { getMutationAt } from "../../ast/mutations.ts";
import {
  getCallAsArgument,
  getCallAsCallee,
  getEnclosingFunction,
  getMemberPath,
  getPropertyName,
  isCall,
  isFunction,
  isLoop,
  skipParentWrappers,
  someNode,
} from "../../ast/nodes.ts";
import type { FunctionNode, Node } from "../../ast/nodes.ts";
import { getPredicates, isRelational, splitCondition } from "../../ast/predicates.ts";
import type { Predicate } from "../../ast/predicates.ts";
import { resolveBinding } from "../../ast/scope.ts";
import { bindArguments, findLocalReferences, getOwnFieldName, getParameterIndex } from "../../ast/slices.ts";
import type { Substitutions } from "../../ast/slices.ts";
import { encloses, getSourceFile } from "../../ast/source-file.ts";
import { getWriteOfValue } from "../../ast/writes.ts";
import type { Write } from "../../ast/writes.ts";
import { findMarkerRemovals, getSection, MAX_MARKERS } from "../../models/markers.ts";
import type { MarkerSite } from "../../models/markers.ts";
import type { Project } from "../../project/project.ts";
import { findFunctionUses } from "../../call-graph/function-uses.ts";
import type { Violation } from "../violation.ts";
import { getElementRole } from "./element-roles.ts";
import { endsIteration, getMaxLength, selectsElements } from "./selection.ts";

const MAX_CALL_DEPTH = 3;
/** Parents whose value holds the value of their child. */
const CONTAINER_TYPES = /^(?:(?:Object|Array|Conditional|Logical|Await)Expression|SpreadElement|Property)$/;

/** What is known along one path from a marker to the lists that hold it. */
interface FlowState {
  /** The predicates that decide whether the marker is set, in the functions passed so far. */
  predicates: Predicate[];
  substitutions?: Substitutions;
  callDepth: number;
}

/** Whether only appends and requests use `history`, so that a marker in it is sent on every later turn. */
function keepsMarkers(history: Node, write: Node): boolean {
  const references = findLocalReferences(history);
  const isSent = ({ parent }: Node): boolean =>
    parent?.type === "SpreadElement"
      ? isSent(parent.parent as Node)
      : parent?.type === "Property" && getSection(getPropertyName(parent)) === "messages";
  const mayUnmark = (reference: Node): boolean => {
    const mutation = encloses(write, reference) ? undefined : getMutationAt(reference);
    if (mutation?.kind === "method") return mutation.method !== "push";
    return (
      mutation?.kind === "pass" ||
      (mutation?.kind === "assign" && !encloses(mutation.value, write) && isCall(mutation.value))
    );
  };
  return (
    references.some(isSent) && !references.some(mayUnmark) && findMarkerRemovals(getSourceFile(history)).length === 0
  );
}

function hasFewRounds({ scope }: Iteration): boolean {
  const test = scope.type === "ForStatement" ? scope.test : undefined;
  return !!test && isRelational(test) && (getNumberValue(test.right) ?? Infinity) <= MAX_MARKERS;
}

/** Follows one marker forward until an iteration repeats it within one list. */
class MarkerFlow {
  violation: Violation | undefined;
  readonly #site: MarkerSite;
  readonly #project: Project;
  readonly #visited = new Set<Node>();

  constructor(site: MarkerSite, project: Project) {
    this.#site = site;
    this.#project = project;
    // A marker that is itself chosen per element is absent from some.
    const state = { predicates: splitValue(site.value), callDepth: 0 };
    if (site.target) this.#followWrite({ node: site.node, target: site.target, isInsertion: false }, state);
    else this.#followValue(site.node, state);
  }

  #followValue(start: Node, previous: FlowState): void {
    if (this.violation || this.#visited.has(start)) return;
    this.#visited.add(start);
    const state = { ...previous, predicates: [...previous.predicates, ...getPredicates(start)] };
    let node = skipParentWrappers(start);
    for (; CONTAINER_TYPES.test(node.parent?.type ?? ""); node = skipParentWrappers(node.parent as Node)) {
      const { parent } = node;
      // Each request has markers of its own.
      if (getSection(getPropertyName(parent)) || (parent?.type === "ConditionalExpression" && parent.test === node)) {
        return;
      }
    }
    const { parent } = node;
    const write = getWriteOfValue(node);
    const call = getCallAsArgument(node);
    const fn = getEnclosingFunction(node);
    if (write && !getSection(write.key)) this.#followWrite(write, state);
    if (call && /^(?:Object\.(?:assign|freeze)|Promise\.all)$/.test(getMemberPath(call.callee).join("."))) {
      this.#followValue(call, state);
    } else if (parent?.type === "VariableDeclarator") this.#followVariable(parent.id, state);
    else if (parent?.type === "AssignmentExpression" && parent.right === node) this.#followVariable(parent.left, state);
    else if (fn && (parent?.type === "ReturnStatement" || fn.body === node)) this.#followResult(fn, state);
  }

  #followVariable(variable: Node, state: FlowState): void {
    for (const reference of findLocalReferences(variable)) this.#followValue(reference, state);
  }

  #followResult(fn: FunctionNode, state: FlowState): void {
    for (const use of state.callDepth < MAX_CALL_DEPTH ? findFunctionUses(fn, this.#project) : [fn]) {
      const [iteration, call] = [getCallbackIteration(use, fn), getCallAsCallee(use)];
      if (iteration && !this.#checkIteration(iteration, fn, state)) {
        const substitutions = bindArguments(fn, [iteration.list], state.substitutions);
        this.#followValue(iteration.node, { ...state, substitutions });
      } else if (call) {
        const substitutions = bindArguments(fn, call.arguments, state.substitutions);
        this.#followValue(call, { ...state, substitutions, callDepth: state.callDepth + 1 });
      }
    }
  }

  #followWrite(write: Write, previous: FlowState): void {
    if (this.violation || this.#visited.has(write.node)) return;
    this.#visited.add(write.node);
    const { root, steps } = resolveAccessPath(write.target);
    const variable = steps.findLast(({ node }) => resolveBinding(node) ?? getOwnFieldName(node));
    if (!variable) return;
    const binding = resolveBinding(variable.node);
    const iterations = findEnclosingIterations(write.node);
    const predicates = getPredicates(write.node, iterations.at(-1)?.scope);
    const state = { ...previous, predicates: [...previous.predicates, ...predicates] };

    for (const iteration of iterations) {
      const element = steps.find(({ node, keys }) => keys[0] === ELEMENT && areEquivalent(node, iteration.list));
      const isOuterVariable = !binding || !isDeclaredIn(iteration, binding);
      const spansTurns =
        isLoop(iteration.scope) && !element && someNode(iteration.scope, ({ type }) => type === "AwaitExpression");
      if (element?.keys.some(getSection)) return;
      if (spansTurns && isOuterVariable) this.#checkHistory(variable, write, iteration, state);
      else if (element || (write.isInsertion && isOuterVariable)) this.#checkIteration(iteration, write.node, state);
    }
    if (getOwnFieldName(root) !== undefined) this.#checkHistory(variable, write, undefined, state);
    else if (binding?.kind === "parameter" && isFunction(binding.declaration) && variable.node === root) {
      if (!variable.keys.some(getSection)) {
        this.#followArgument(binding.declaration, getParameterIndex(binding), write, state);
      }
    } else if (!variable.keys.some(getSection)) this.#followVariable(variable.node, state);
  }

  /** Continues a write to a parameter at each call. */
  #followArgument(fn: FunctionNode, index: number, write: Write, state: FlowState): void {
    if (state.callDepth >= MAX_CALL_DEPTH) return;
    for (const use of findFunctionUses(fn, this.#project)) {
      const iteration = index === 0 ? getCallbackIteration(use, fn) : undefined;
      if (iteration) this.#checkIteration(iteration, fn, state);
    }
    for (const call of findCallers(fn, this.#project) ?? []) {
      const target = call.arguments[index];
      const substitutions = bindArguments(fn, call.arguments, state.substitutions);
      if (target) {
        this.#followWrite(
          { ...write, node: call, target },
          { ...state, substitutions, callDepth: state.callDepth + 1 },
        );
      }
    }
  }

  #isSelective(iteration: Iteration, { predicates, substitutions }: FlowState): boolean {
    return predicates.some((predicate) => selectsElements(predicate, iteration, substitutions));
  }

  /** Reports a marker that each turn adds to a stored history. `loop` is absent if each turn is one call of a method. */
  #checkHistory(
    history: { node: Node; keys: string[] },
    write: Write,
    loop: Iteration | undefined,
    state: FlowState,
  ): void {
    // A marker at a constant index, or on the history's first message, is set again on the same block.
    const isConstantIndex = ({ node }: { node: Node }): boolean =>
      node.type === "MemberExpression" &&
      node.computed &&
      areEquivalent(node.object, history.node) &&
      getNumberValue(node.property) !== undefined;
    const isLimited = loop
      ? hasFewRounds(loop) || this.#isSelective(loop, state)
      : state.predicates.some(({ test }) => !isCall(test)) ||
        getPropertyName(getEnclosingFunction(write.node)?.parent) === "constructor" ||
        !sendsHistory(history.node, write.node);
    if (
      isLimited ||
      resolveAccessPath(write.target).steps.some(isConstantIndex) ||
      !keepsMarkers(history.node, write.node)
    ) {
      return;
    }
    this.#report("every-turn", history.node, write.node);
  }

  #checkIteration(iteration: Iteration, node: Node, state: FlowState): boolean {
    const { list } = iteration;
    if (!list || endsIteration(node, iteration) || this.#isSelective(iteration, state)) return false;
    const role = getElementRole(list, this.#site.node);
    // The tools change together, so even two markers on them waste one.
    const isTooLong = (getMaxLength(list, this.#project) ?? 0) > (role === "tool" ? 1 : MAX_MARKERS);
    if (isTooLong) this.#report(`every-${role}`, list, iteration.node);
    return isTooLong;
  }

  #report(fault: `every-${"tool" | "message" | "block" | "turn"}`, list: Node, repetition: Node): void {
    const causeNode = this.#site.node;
    const trace = [
      { node: causeNode, message: "the marker is set here" },
      { node: repetition, message: "and is repeated here" },
    ];
    const related = encloses(repetition, causeNode) ? [] : [list];
    this.violation ??= {
      kind: "marker",
      fault,
      causeNode,
      sinkNode: causeNode,
      subject: list,
      related,
      trace,
      impact: "rejected",
    };
  }
}

/** Whether the function that contains `write` also sends `history`, which makes each call of it one turn. */
function sendsHistory(history: Node, write: Node): boolean {
  const fn = getEnclosingFunction(write);
  return findLocalReferences(history).some(
    (reference) => !!fn && encloses(fn, reference) && reference.parent?.type === "Property",
  );
}

/** The predicates that decide whether a marker's value is present. */
function splitValue(value: Node): Predicate[] {
  const node = resolveInitializer(value);
  if (node.type === "ConditionalExpression") return splitCondition(node.test, undefined);
  if (node.type === "LogicalExpression") return splitCondition(node.left, undefined);
  return node.type === "ObjectExpression" ? [] : [{ test: value, requiredValue: undefined }];
}

/** A marker that is set on every tool, message or block of a list, or on every turn of a stored history. */
export function checkRepeatedMarker(site: MarkerSite, project: Project): Violation[] {
  const { violation } = new MarkerFlow(site, project);
  return violation ? [violation] : [];
}
