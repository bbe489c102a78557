import { resolveAccessPath } from "../../ast/access-paths.ts";
import { areEquivalent } from "../../ast/equivalence.ts";
import { getNumberValue, resolveInitializer } from "../../ast/initializers.ts";
import { findEnclosingIterations, getCallbackIteration } from "../../ast/iterations.ts";
import type { Iteration } from "../../ast/iterations.ts";
import {
  findAncestor,
  getCalleeName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  getReturnExpressions,
  isCall,
  isFunction,
  isNullishLiteral,
  unwrapExpression,
  walk,
} from "../../ast/nodes.ts";
import type { CallNode, FunctionNode, Node, ObjectNode } from "../../ast/nodes.ts";
import { getPredicates, isRelational, splitCondition } from "../../ast/predicates.ts";
import type { Predicate } from "../../ast/predicates.ts";
import { getBoundIdentifiers, resolveBinding } from "../../ast/scope.ts";
import type { Binding } from "../../ast/scope.ts";
import { bindArguments, getAssignedValues } from "../../ast/slices.ts";
import type { Substitutions } from "../../ast/slices.ts";
import { encloses, getSourceFile } from "../../ast/source-file.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { getWriteOfValue } from "../../ast/writes.ts";
import type { Write } from "../../ast/writes.ts";
import { memoize } from "../../memoize.ts";
import { getMarkerSite, getSection, PROVIDER_OPTIONS_KEYS } from "../../models/markers.ts";
import type { MarkerSite, Section } from "../../models/markers.ts";
import { resolveConstant } from "../../module-graph/constant-values.ts";
import type { Project } from "../../project/project.ts";
import { resolveFunction } from "../../call-graph/function-uses.ts";
import { endsIteration, getMaxLength, selectsElements } from "./selection.ts";

const MAX_CALL_DEPTH = 3;

/** One marker in a request. */
export interface Placement {
  site: MarkerSite;
  /** Undefined for a marker on the request itself. */
  section: Section | undefined;
  /** The expression, in the file of the request, that puts the marker there. */
  location: Node;
  /** Identifies the block that carries the marker. A block counts once, however often it is marked. */
  block: unknown;
  /** The provider name that the marker is nested under. */
  namespace?: string;
  predicates: Predicate[];
  /** The alternative that is taken at each `switch`, reassigned variable and function with several results. */
  choices: ReadonlyMap<unknown, unknown>;
  /** The number of blocks that an iteration gives this marker. */
  count: number;
  /** Whether its position within `section` is known. */
  isOrdered: boolean;
}

type Context = Omit<Placement, "site"> & {
  substitutions?: Substitutions;
  callDepth: number;
  isProviderOptions?: boolean;
};

/** A write, or a call that may write to its argument, with the variables through which it reaches its target. */
interface Effect {
  node: Node;
  steps: { binding: Binding; keys: string[] }[];
  write?: Write & { value: Node };
  argumentIndex?: number;
}

const findEffects = memoize((scope: Node): Effect[] => {
  const effects: Effect[] = [];
  const getSteps = (target: Node): Effect["steps"] =>
    resolveAccessPath(target).steps.flatMap(({ node, keys }) => {
      const binding = resolveBinding(node);
      return binding ? { binding, keys } : [];
    });
  walk(scope, (node) => {
    const values: Node[] = node.type === "AssignmentExpression" ? [node.right] : isCall(node) ? node.arguments : [];
    values.forEach((value, argumentIndex) => {
      const write = getWriteOfValue(value);
      if (write) effects.push({ node, steps: getSteps(write.target), write: { ...write, value } });
      else if (node.parent?.type === "ExpressionStatement" && isCall(node)) {
        effects.push({ node, steps: getSteps(value), argumentIndex });
      }
    });
    return scope.type !== "Program" || !isFunction(node);
  });
  return effects;
});

/** Collects the markers that can be in a request, backward from its body. */
class PlacementCollector {
  readonly placements: Placement[] = [];
  readonly #project: Project;
  readonly #file: SourceFile;
  /** The variables and functions being visited. */
  readonly #active = new Set<unknown>();
  /** The variables that held no marker, which need no second visit. */
  readonly #unmarked = new Set<unknown>();
  readonly #targets: Node[] = [];

  constructor(file: SourceFile, project: Project) {
    this.#file = file;
    this.#project = project;
  }

  visit(expression: Node, context: Context): void {
    const node = unwrapExpression(expression);
    const visitIf = (branch: Node, test: Node, value: boolean): void =>
      this.visit(branch, {
        ...context,
        predicates: [...context.predicates, ...splitCondition(test, value)],
        choices: new Map(context.choices).set(test, value),
      });
    if (node.type === "ObjectExpression") this.#visitObject(node, context);
    else if (node.type === "ArrayExpression") {
      for (const element of node.elements) {
        if (element) this.visit(element, { ...this.#locate(element, context), block: {} });
      }
    } else if (node.type === "SpreadElement" || node.type === "AwaitExpression") this.visit(node.argument, context);
    else if (node.type === "ConditionalExpression") {
      visitIf(node.consequent, node.test, true);
      visitIf(node.alternate, node.test, false);
    } else if (node.type === "LogicalExpression") {
      if (node.operator !== "&&") visitIf(node.left, node.left, true);
      visitIf(node.right, node.left, node.operator === "&&");
    } else if (isCall(node)) this.#visitCall(node, context);
    else this.#visitReference(node, context);
  }

  #locate(node: Node, context: Context): Context {
    return context.callDepth === 0 && getSourceFile(node) === this.#file ? { ...context, location: node } : context;
  }

  #add(site: MarkerSite, context: Context): void {
    const value = resolveInitializer(site.value);
    const isOptional =
      value.type === "ConditionalExpression" && [value.consequent, value.alternate].some(isNullishLiteral);
    const predicates = isOptional ? splitCondition(value.test, isNullishLiteral(value.alternate)) : [];
    const binding = resolveBinding(value);
    const argument = binding && context.substitutions?.get(binding);
    // A helper's optional parameter is a marker only where the call passes one.
    if (binding?.kind === "parameter" && context.callDepth > 0 && (!argument || isNullishLiteral(argument))) return;
    // A lookup that takes the block's own options may find no marker.
    if (value.type === "LogicalExpression" || (isCall(value) && !resolveFunction(value.callee, this.#project))) return;
    const location = encloses(context.location, site.node) ? site.node : context.location;
    this.placements.push({ ...context, site, location, predicates: [...context.predicates, ...predicates] });
  }

  #visitObject({ properties }: ObjectNode, context: Context): void {
    for (const property of properties) {
      const site = getMarkerSite(property);
      if (site) this.#add(site, context);
      else if (property.type === "SpreadElement") this.visit(property, context);
      else this.#visitField(getPropertyName(property), property.value, context);
    }
  }

  #visitField(key: string | undefined, value: Node, context: Context): void {
    const section = context.section ?? getSection(key);
    if (context.isProviderOptions) this.visit(value, { ...context, namespace: key, isProviderOptions: false });
    else if (PROVIDER_OPTIONS_KEYS.includes(key ?? "")) this.visit(value, { ...context, isProviderOptions: true });
    else if (section !== context.section || key === "content" || key === "parts" || key === "tools") {
      this.visit(value, { ...this.#locate(value, context), section, block: {} });
    } else if (section === "tools" && isCall(resolveConstant(value, this.#project))) {
      this.visit(value, { ...this.#locate(value, context), block: {} });
    }
  }

  /** Visits alternatives, of which one is taken. */
  #visitAlternatives(values: Node[], context: Context): void {
    for (const value of values) {
      const predicates = [...context.predicates, ...getPredicates(value)];
      this.visit(value, { ...context, predicates, choices: new Map(context.choices).set(values, value) });
    }
  }

  #visitOnce(subject: unknown, visit: () => void): void {
    if (this.#active.has(subject) || this.#unmarked.has(subject)) return;
    const count = this.placements.length;
    this.#active.add(subject);
    visit();
    this.#active.delete(subject);
    if (this.placements.length === count) this.#unmarked.add(subject);
  }

  #visitReference(node: Node, context: Context): void {
    const binding = resolveBinding(node);
    const argument = binding && context.substitutions?.get(binding);
    if (!binding || binding.kind === "import") {
      const value = resolveConstant(node, this.#project);
      if (value !== node) this.#visitOnce(value, () => this.visit(value, context));
      return;
    }
    if (argument && binding.id.parent === binding.declaration) {
      this.#visitOnce(argument, () => this.visit(argument, context));
    }
    this.#visitOnce(binding, () => {
      this.#visitAlternatives(getAssignedValues(node), context);
      this.#visitEffects(binding, context);
    });
  }

  #visitEffects(binding: Binding, outer: Context): void {
    for (const { node, steps, write, argumentIndex = 0 } of findEffects(binding.scope)) {
      const keys = steps.find((step) => step.binding === binding)?.keys;
      if (!keys) continue;
      const predicates = getPredicates(node, binding.scope);
      const caseNode = findAncestor(node, ({ type }) => type === "SwitchCase");
      const context: Context = {
        ...this.#locate(node, outer),
        section: outer.section ?? keys.map(getSection).find(Boolean),
        predicates: [...outer.predicates, ...predicates],
        choices: caseNode ? new Map(outer.choices).set(caseNode.parent, caseNode) : outer.choices,
        isOrdered: false,
      };
      const first = this.placements.length;
      if (write) this.#visitWrite(write, context);
      else if (isCall(node)) {
        this.#visitCallee(node, context, (fn, inner) => this.#visitParameter(fn, argumentIndex, inner));
      }
      const iterations = findEnclosingIterations(node).filter(
        ({ scope }) => scope !== binding.scope && encloses(binding.scope, scope),
      );
      for (const iteration of iterations) this.#multiply(first, iteration, node);
    }
  }

  #visitParameter(fn: FunctionNode, index: number, context: Context): void {
    const [id] = getBoundIdentifiers(fn.params[index] ?? null);
    const binding = id && resolveBinding(id);
    if (binding) this.#visitOnce(binding, () => this.#visitEffects(binding, context));
  }

  #visitWrite({ node, target, key, value, isInsertion }: Write & { value: Node }, context: Context): void {
    const site = getMarkerSite(node);
    const resolved = resolveInitializer(target);
    const known = this.#targets.find((other) => areEquivalent(other, resolved));
    if (!known) this.#targets.push(resolved);
    const block = isInsertion ? node : (known ?? resolved);
    if (site) this.#add(site, { ...context, block: context.callDepth > 0 ? context.location : block });
    else if (key === undefined) this.visit(value, { ...context, block });
    else this.#visitField(key, value, context);
  }

  #visitCallee(call: CallNode, context: Context, visit: (fn: FunctionNode, context: Context) => void): boolean {
    const fn = context.callDepth < MAX_CALL_DEPTH ? resolveFunction(call.callee, this.#project) : undefined;
    if (!fn || this.#active.has(fn)) return false;
    this.#active.add(fn);
    visit(fn, {
      ...context,
      substitutions: bindArguments(fn, call.arguments, context.substitutions),
      callDepth: context.callDepth + 1,
    });
    this.#active.delete(fn);
    return true;
  }

  #visitCall(call: CallNode, context: Context): void {
    const [name, receiver, [argument]] = [getCalleeName(call), getReceiver(call), call.arguments];
    const callback = argument && /^(?:map|flatMap)$/.test(name) ? resolveFunction(argument, this.#project) : undefined;
    const iteration = callback && getCallbackIteration(argument as Node, callback);
    if (iteration) {
      const first = this.placements.length;
      this.#visitOnce(callback, () =>
        this.#visitAlternatives(getReturnExpressions(callback), { ...context, block: {}, isOrdered: false }),
      );
      this.#multiply(first, iteration, callback);
    } else if (receiver && name === "concat") {
      for (const list of [receiver, ...call.arguments]) this.visit(list, { ...context, block: {} });
    } else if (/^(?:tool|dynamicTool|structuredClone|Object\.freeze)$/.test(getMemberPath(call.callee).join("."))) {
      if (argument) this.visit(argument, context);
    } else {
      this.#visitCallee(call, context, (fn, inner) => this.#visitAlternatives(getReturnExpressions(fn), inner));
    }
  }

  /** Multiplies the count of each placement from index `first` on by the number of elements that it is given to. */
  #multiply(first: number, iteration: Iteration, node: Node): void {
    for (const placement of this.placements.slice(first)) {
      const selectors = placement.predicates.filter((predicate) => selectsElements(predicate, iteration));
      const isUnlimited = selectors.length === 0 && iteration.list && !endsIteration(node, iteration);
      const count = isUnlimited ? getMaxLength(iteration.list as Node, this.#project) : getTailLength(selectors);
      if (count !== undefined && count !== Infinity) placement.count *= count;
      placement.predicates = placement.predicates.filter((predicate) => !selectors.includes(predicate));
    }
  }
}

/** `count`, if the only predicate is `index >= list.length - count`. */
function getTailLength([predicate, ...others]: Predicate[]): number | undefined {
  const test = predicate?.requiredValue && others.length === 0 ? predicate.test : undefined;
  const bound =
    test && isRelational(test) && test.operator.startsWith(">") ? resolveInitializer(test.right) : undefined;
  const count = bound?.type === "BinaryExpression" && bound.operator === "-" ? getNumberValue(bound.right) : undefined;
  return count !== undefined && test && "operator" in test && test.operator === ">" ? count - 1 : count;
}

/** The markers that `body` can hold, on any path. */
export function collectPlacements(body: Node, project: Project): Placement[] {
  const collector = new PlacementCollector(getSourceFile(body), project);
  collector.visit(body, {
    section: undefined,
    location: body,
    block: {},
    predicates: [],
    choices: new Map(),
    count: 1,
    isOrdered: true,
    callDepth: 0,
  });
  return collector.placements;
}
