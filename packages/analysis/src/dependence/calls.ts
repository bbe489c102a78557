import { getExpressionName } from "../ast/expressions.ts";
import { getImportPath, getLoadedSpecifier } from "../ast/imports.ts";
import { resolveObjectLiteral } from "../ast/initializers.ts";
import { getCalleeName, getReceiver, isCall, isFunction, unwrapExpression } from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node, NodeOfType } from "../ast/nodes.ts";
import { resolveCallees, resolveCalleesByName } from "../call-graph/callees.ts";
import type { Callee } from "../call-graph/callees.ts";
import { resolveTargets, returnsFirstParameter } from "../call-graph/targets.ts";
import type { ExternalTarget } from "../call-graph/targets.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { getClockResolution, splitsAtTime } from "../models/clocks.ts";
import { getDefinitionAt } from "../models/definition-index.ts";
import { findRow, getCalleeRowNames, getFlowRows, getMemberRowNames } from "../models/flow-rows.ts";
import { asksAboutModel } from "../models/model-references.ts";
import { addFlowStep, createSource, INDEPENDENT, isOrderSource, isStructure } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { applyClockResolution, computeDependence, readTargets, readValues } from "./expressions.ts";
import { readModelledCall, readSource } from "./externals.ts";
import { applySummary, getFunctionSummary, readFunction, readInvocation } from "./functions.ts";
import { addCalleeHint } from "./hints.ts";
import { addSort, isListMethod, readListMethod } from "./list-methods.ts";
import { hasCallStep, withAspect, withPath } from "./query.ts";
import { fillTemplate } from "./text.ts";
import { readImport } from "./variables.ts";

/** Methods that write their arguments into the text of their receiver, whatever that is. */
const TEXT_METHODS = /^(?:replace(?:All)?|pad(?:Start|End)|render\w{0,6}|format(?:ToParts|Messages)?|toFormat|dump)$/;
/** Methods that give their receiver's text in another form. */
const CONVERTING_METHODS =
  /^(?:trim(?:Start|End)?|to[A-Z]\w{0,30}|valueOf|normalize|substring|substr|repeat|split|json|text|formData|digest)$/;
/** Methods whose result is a number or a truth value, or a part of a request that a key names. */
const SCALAR_METHODS = /^(?:startsWith|endsWith|match|matchAll|test|charAt|localeCompare|getTime|header|param|update)$/;

function isIdentityFunction(fn: FunctionNode): boolean {
  return returnsFirstParameter(fn) && (fn.body?.type !== "BlockStatement" || fn.body.body.length === 1);
}

function readOwnCall(call: CallNode, callees: Callee[], query: Query): Dependence[] {
  const [argument] = call.arguments;
  if (argument && callees.every(({ node }) => isIdentityFunction(node))) return computeDependence(argument, query);
  const dependences = callees.flatMap((callee) => readInvocation(call, callee, query));
  return addFlowStep(query.aspect === "value" ? addCalleeHint(dependences, call, query) : dependences, call);
}

/** What the arguments of a call that cannot be seen into say of its result. */
function readOpaqueArguments(call: CallNode, query: Query): Dependence[] {
  if (query.aspect === "entries" && query.path.length > 0) return INDEPENDENT;
  const operands = call.arguments.flatMap((argument): Node[] => {
    const inner = unwrapExpression(argument);
    return inner.type === "ObjectExpression"
      ? inner.properties.map((property) => (property.type === "Property" ? property.value : property))
      : [inner];
  });
  return readValues(operands, query)
    .filter(
      ({ source, hint }) =>
        /^(?:parameter|request|user|step|limit)$/.test(source.kind) ||
        hint === "history" ||
        (hint === "turn" && source.kind !== "state"),
    )
    .map((dependence) => ({ ...dependence, isIndirect: true }));
}

/** A third party's function. Its result may be that of a callback, as with `useMemo`, or the callback itself. */
function readOpaqueCall(call: CallNode, query: Query): Dependence[] {
  const callback = call.arguments.map(unwrapExpression).findLast(isFunction);
  const wrapped = !callback
    ? INDEPENDENT
    : hasCallStep(query.path.slice(0, 1))
      ? readFunction(callback, query)
      : getFunctionSummary(callback, query);
  const result = wrapped.length > 0 ? wrapped : [...createSource("unknown", call), ...readOpaqueArguments(call, query)];
  // A function that converts a list is taken to keep its entries.
  const lists =
    query.aspect === "entries" && query.path.length === 0
      ? call.arguments.filter((argument) => matchesHeuristic("tool-list", getExpressionName(argument)))
      : [];
  return lists.length > 0
    ? lists.flatMap((list) => computeDependence(list, query))
    : addCalleeHint(result, call, query);
}

function readDataMethod(call: CallNode, receiver: Node, query: Query): Dependence[] | undefined {
  const method = getCalleeName(call);
  const [first] = call.arguments;
  if (method === "then" && first) {
    const callbacks = resolveTargets(first, query.project).filter((target) => target.kind === "function");
    return callbacks.flatMap(({ node }) =>
      applySummary(getFunctionSummary(node, query), node, (_, inner) => computeDependence(receiver, inner), query),
    );
  }
  if (method === "catch" || method === "finally" || method === "pipe") return computeDependence(receiver, query);
  if (splitsAtTime(call) && query.path[0] === "0") {
    return applyClockResolution(computeDependence(receiver, withAspect(query, query.aspect)), "day");
  }
  if (TEXT_METHODS.test(method)) {
    return fillTemplate(receiver, call.arguments.slice(method.startsWith("replace") ? 1 : 0), call, query);
  }
  if (CONVERTING_METHODS.test(method)) {
    const isSameShape = method === "json" || method === "toArray" || method === "toJSON";
    return computeDependence(receiver, isSameShape ? query : withAspect(query, query.aspect));
  }
  return SCALAR_METHODS.test(method) ? readValues([receiver, ...call.arguments], query) : undefined;
}

function readUnresolvedCall(call: CallNode, external: ExternalTarget | undefined, query: Query): Dependence[] {
  const receiver = getReceiver(call);
  const modelled = readModelledCall(call, external, query);
  if (modelled) return modelled;
  const isLibraryFunction =
    external !== undefined && !external.path.includes("()") && external.module !== "" && external.path.length <= 2;
  const ofMethod =
    receiver && !(isLibraryFunction && isListMethod(call))
      ? (readListMethod(call, receiver, query) ?? readDataMethod(call, receiver, query))
      : undefined;
  if (ofMethod) return ofMethod;
  const implementations = resolveCalleesByName(call, query.project);
  if (implementations.length > 0) return readOwnCall(call, implementations, query);
  if (external && !external.path.includes("()")) return readOpaqueCall(call, query);
  // The function may be a parameter or a field of some element, and then the call is part of the access path.
  const ofCallee = computeDependence(call.callee, withPath(query, [call, ...query.path]));
  const isOpaque = ofCallee.every(({ source }) => source.kind === "unknown");
  if (isOpaque && !ofCallee.some(({ hint }) => hint === "settings")) return readOpaqueCall(call, query);
  return addFlowStep(
    addCalleeHint(isOpaque ? ofCallee : [...ofCallee, ...readOpaqueArguments(call, query)], call, query),
    call,
  );
}

/** `render(template, { … })`. Whichever engine is behind it, the template decides where each value goes. */
function rendersTemplate(call: CallNode): boolean {
  const [template, data] = call.arguments;
  return (
    /^render(?:Template|Prompt|String)?$/.test(getCalleeName(call)) &&
    !!template &&
    !!data &&
    !resolveObjectLiteral(template) &&
    !!resolveObjectLiteral(data)
  );
}

function readCallResult(call: CallNode, query: Query): Dependence[] {
  const { project } = query;
  const declared = findRow(getFlowRows(project.config).sources, getCalleeRowNames(call));
  if (declared) return readSource(declared, call, query);
  if (asksAboutModel(call)) return INDEPENDENT;
  const definition = getDefinitionAt(call, project);
  if (
    definition?.config &&
    definition.form === "helper" &&
    query.path.length > 0 &&
    !isFunction(unwrapExpression(definition.config))
  ) {
    return computeDependence(definition.config, query);
  }
  if (query.aspect === "content" && query.path.length === 0 && rendersTemplate(call)) {
    return fillTemplate(call.arguments[0], call.arguments.slice(1), call, query);
  }
  const targets = resolveTargets(call.callee, project);
  const ofInstance = call.type === "NewExpression" && readTargets(resolveTargets(call, project), call, query);
  if (ofInstance) return ofInstance;
  const callees = resolveCallees(call, project);
  if (callees.length > 0) return readOwnCall(call, callees, query);
  if (getCalleeName(call) === "bind") return computeDependence(getReceiver(call) ?? call.callee, query);
  return readUnresolvedCall(
    call,
    targets.find((target) => target.kind === "external"),
    query,
  );
}

export function readCall(node: CallNode | NodeOfType<"ImportExpression">, query: Query): Dependence[] {
  const specifier = getLoadedSpecifier(node);
  if (specifier !== undefined) return readImport({ specifier, path: [] }, node, query);
  if (!isCall(node)) return createSource("unknown", node);
  return sanitize(applyClockResolution(readCallResult(node, query), getClockResolution(node)), node, query);
}

function sanitize(dependences: Dependence[], call: CallNode, { project }: Query): Dependence[] {
  const imported = getImportPath(call.callee);
  const names = [
    ...getCalleeRowNames(call),
    ...(imported ? getMemberRowNames(imported.specifier, [...imported.path, "()"]) : []),
  ];
  const state = findRow(getFlowRows(project.config).sanitizers, names);
  if (state === undefined) return dependences;
  if (state === "order") return addSort(dependences, call);
  const isOfMembership = ({ site }: Dependence): boolean => site?.kind !== "interpolation" && site?.kind !== "field";
  return dependences.filter(
    (dependence) =>
      isStructure(dependence) || (state === "membership" && (isOrderSource(dependence) || !isOfMembership(dependence))),
  );
}
