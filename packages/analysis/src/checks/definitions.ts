import { getFunctionName } from "../ast/callbacks.ts";
import { isConstructor } from "../ast/classes.ts";
import { areEquivalent } from "../ast/equivalence.ts";
import { getAlternatives, getExpressionName } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import {
  contains,
  getEnclosingFunction,
  getMemberName,
  getRootObject,
  getStringValue,
  isFunction,
  skipParentWrappers,
  someNode,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getEnclosingConditions } from "../ast/path-conditions.ts";
import { getIteratedSource, getPatternAccess, getPatternAnnotation } from "../ast/patterns.ts";
import { getInitializer, isModuleLevel, isReference, resolveBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { bindParameters } from "../dependence/callers.ts";
import { addSite, isOrderSource } from "../dependence/dependence.ts";
import type { Dependence, Site } from "../dependence/dependence.ts";
import { readValues } from "../dependence/expressions.ts";
import { isDeferredTool } from "../dependence/literals.ts";
import { createQuery } from "../dependence/query.ts";
import { isAtLeast } from "../dependence/variability.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { getDefinitions } from "../models/definition-index.ts";
import type { Definition } from "../models/definitions.ts";
import { SCHEMA_KEYS } from "../models/sdk-models.ts";
import type { Project } from "../project/project.ts";
import { getToolLabel, readFieldSink } from "../sinks/tool-fields.ts";
import type { FieldSink, ToolSink } from "../sinks/tool-fields.ts";
import { classifyBySite, isWithinReach } from "./confidence.ts";
import type { ClassifiedDependence } from "./confidence.ts";
import { checkTextOrder } from "./order.ts";
import { createViolationBase, findLimits } from "./reporting.ts";
import { selectsWording } from "./text-sites.ts";
import type { CheckResult, ToolField, Violation } from "./violation.ts";

/** Sources that vary whichever tool a generic definition stands for. */
const INTRINSIC_KINDS = new Set<string>([
  "clock",
  "date",
  "random",
  "process",
  "live",
  "step",
  "state",
  "environment",
  "limit",
]);

interface ToolContext {
  tool: ToolSink;
  project: Project;
  /** Its name comes from a parameter or an element, so each call makes another tool, as in an adapter. */
  isGeneric: boolean;
}

/** Whether `node` reads a variable that differs with each call of its function, or each iteration of its loop. */
function readsArgument(node: Node, keys?: string[]): boolean {
  const isArgument = (inner: Node): boolean => {
    const isKey =
      !keys ||
      (inner.type === "MemberExpression"
        ? keys.includes(getMemberName(inner) ?? "")
        : keys.includes(getExpressionName(inner) ?? "") &&
          getIteratedSource(resolveBinding(inner) ?? ({ declaration: inner } as Binding)) !== undefined);
    const root = getRootObject(inner);
    const binding = isKey && isReference(root) ? resolveBinding(root) : undefined;
    if (!binding || contains(node, binding.id) || isModuleLevel(binding)) return false;
    const initializer = getInitializer(binding);
    return (
      binding.kind === "parameter" ||
      getIteratedSource(binding) !== undefined ||
      (!!initializer && initializer.end <= inner.start && readsArgument(initializer))
    );
  };
  return someNode(resolveInitializer(node), isArgument, (inner) => !isFunction(inner));
}

function isGenericTool({ fields }: ToolSink): boolean {
  return fields.some(({ part, node }) => {
    if (node.type === "ObjectExpression" && part !== "schema") return false;
    const isChoice = getAlternatives(node).every((alternative) => getStringValue(alternative) !== undefined);
    return part === "name"
      ? !isChoice && readsArgument(node)
      : readsArgument(node, part === "schema" ? SCHEMA_KEYS : ["description"]) &&
          !isChoice &&
          node.type !== "TemplateLiteral" &&
          node.type !== "ObjectExpression";
  });
}

/** Whether a parameter with no visible caller is the options of a factory, which are fixed for what it makes. */
function isConfiguration({ source }: Dependence): boolean {
  const binding = resolveBinding(source.node);
  if (!binding || !isFunction(binding.declaration)) return true;
  const { root, defaults } = getPatternAccess(binding);
  const type = getPatternAnnotation(root);
  const isOptions = (name: string | undefined): boolean =>
    matchesHeuristic("options", name) || matchesHeuristic("settings", name);
  return (
    defaults.length > 0 ||
    isOptions(binding.name) ||
    (type !== undefined && someNode(type, (node) => node.type === "Identifier" && isOptions(node.name))) ||
    isConstructor(binding.declaration) ||
    matchesHeuristic("initializer", getFunctionName(binding.declaration))
  );
}

/** Whether each value that a condition or lookup chooses among is a constant of a module. */
function choosesAmongConstants({ kind, branchNode }: Site): boolean {
  const isConstant = (node: Node): boolean => {
    const binding = resolveBinding(getRootObject(node));
    return binding !== undefined && isModuleLevel(binding) && binding.kind !== "let";
  };
  return (
    kind === "lookup" || (branchNode?.type === "ConditionalExpression" && getAlternatives(branchNode).every(isConstant))
  );
}

function checkCondition(
  { dependence, variability }: ClassifiedDependence,
  field: FieldSink,
  { tool, project }: ToolContext,
): Violation[] {
  const { site, source, isEmbedded, distance } = dependence;
  if (!site) return [];
  const isOpenSwitch = source.kind === "unbound" && variability === "unknown" && distance <= 4;
  const level = isOpenSwitch ? (isConfiguration(dependence) ? "deployment" : "conversation") : variability;
  const within = { tool: getToolLabel(tool, project), part: field.part };
  const base = createViolationBase(dependence, site.node, field.node, describeField(within), level);
  if (choosesAmongConstants(site) && !isEmbedded) {
    return isAtLeast(level, "conversation") ? [{ ...base, kind: "changing-set", change: "swap", within }] : [];
  }
  if (site.kind === "lookup") return isAtLeast(level, "process") ? [{ ...base, kind: "volatile", within }] : [];
  if (level === "unknown" || level === "constant") return [];
  const isElsewhere = getSourceFile(site.node) !== getSourceFile(field.node);
  if (isElsewhere && field.part !== "schema" && !selectsWording(site, project)) return [];
  return [{ ...base, kind: "branch", within, group: level === "deployment" ? tool.node : site.node }];
}

export function describeField({ part, tool }: ToolField): string {
  return `the ${part} of ${tool === undefined ? "a tool" : `\`${tool}\``}`;
}

function checkValue(
  { dependence, variability }: ClassifiedDependence,
  field: FieldSink,
  { tool, project }: ToolContext,
): Violation[] {
  const { site, source } = dependence;
  if (!isAtLeast(variability, "process")) return [];
  // A field that is passed through whole is checked where it is written.
  const isWritten = site !== undefined && (site.kind !== "field" || source.kind === "request");
  const isOwnState =
    source.kind === "state" && field.part !== "schema" && getSourceFile(source.node) === getSourceFile(field.node);
  if (
    !isWritten &&
    !(source.kind === "state"
      ? isOwnState || site
      : INTRINSIC_KINDS.has(source.kind) || (source.kind === "request" && field.part === "description"))
  ) {
    return [];
  }
  const within = { tool: getToolLabel(tool, project), part: field.part };
  const causeNode = site?.node ?? (source.kind === "state" ? source.node : field.node);
  return [
    {
      ...createViolationBase(dependence, causeNode, field.node, describeField(within), variability),
      kind: "volatile",
      within,
    },
  ];
}

function checkField(field: FieldSink, context: ToolContext): CheckResult {
  const { project, isGeneric, tool } = context;
  const isRelevant = (dependence: Dependence): boolean => {
    const { source, isIndirect, hint } = dependence;
    if (isIndirect || !isWithinReach(dependence)) return false;
    return (
      !isGeneric ||
      INTRINSIC_KINDS.has(source.kind) ||
      isOrderSource(dependence) ||
      (dependence.site !== undefined && hint !== undefined && hint !== "settings")
    );
  };
  const dependences = bindParameters(readFieldSink(field, project), project, isRelevant);
  const violations = classifyBySite(dependences, project).flatMap((classified) => {
    const kind = classified.dependence.site?.kind;
    return (kind === "condition" || kind === "lookup" ? checkCondition : checkValue)(classified, field, context);
  });
  const orderViolations = dependences.some((dependence) => isOrderSource(dependence) || dependence.sorts)
    ? checkTextOrder(dependences, field.node, { tool: getToolLabel(tool, project), part: field.part }, project)
    : [];
  return { violations: [...violations, ...orderViolations], limits: isGeneric ? [] : findLimits(dependences) };
}

/** The function or ternary that chooses among definitions, if `node` is one of its results. */
function getChooser(node: Node): Node | undefined {
  const { parent } = skipParentWrappers(node);
  if (parent?.type === "ConditionalExpression") return parent;
  return parent?.type === "ReturnStatement" ? getEnclosingFunction(node) : undefined;
}

function hasSameFields(first: Definition, second: Definition): boolean {
  const getParts = ({ description, schema, fields, config }: Definition): (Node | undefined)[] => [
    description,
    schema,
    ...(fields?.properties.filter(({ type }) => type === "SpreadElement") ?? [config]),
  ];
  const [a, b] = [getParts(first), getParts(second)];
  return (
    a.length === b.length &&
    a.every((part, index) => part === b[index] || (!!part && !!b[index] && areEquivalent(part, b[index])))
  );
}

/** One tool that is written out twice, with an early return or a ternary to pick the version. */
function checkVersions(definition: Definition, context: ToolContext): Violation[] {
  const { project, tool } = context;
  const chooser = getChooser(definition.node);
  const name = getStringValue(definition.name);
  if (!chooser || context.isGeneric || (definition.name && name === undefined)) return [];
  const isVersion = (other: Definition): boolean =>
    getChooser(other.node) === chooser && getStringValue(other.name) === name && !hasSameFields(other, definition);
  const [condition] = getDefinitions(getSourceFile(chooser), project).some(isVersion)
    ? getEnclosingConditions(definition.node, chooser)
    : [];
  // Tools with no name of their own that a `switch` picks are different tools.
  if (!condition || (name === undefined && condition.labels)) return [];
  const site: Site = { kind: "condition", node: condition.test };
  const dependences = bindParameters(
    addSite(readValues([condition.test], createQuery(project, "value")), site),
    project,
    isWithinReach,
  );
  const field = tool.fields.find(({ part }) => part !== "name") ?? (tool.fields[0] as FieldSink);
  return classifyBySite(dependences, project).flatMap((classified) => checkCondition(classified, field, context));
}

/** What can make one tool differ between requests or processes, wherever it is sent. */
export function checkTool(tool: ToolSink, project: Project): CheckResult {
  if (isDeferredTool(tool.node)) return { violations: [], limits: [] };
  const context = { tool, project, isGeneric: isGenericTool(tool) };
  const results = tool.fields.map((field) => checkField(field, context));
  const versions = tool.definition ? checkVersions(tool.definition, context) : [];
  return {
    violations: [...results.flatMap(({ violations }) => violations), ...versions],
    limits: results.flatMap(({ limits }) => limits),
  };
}
