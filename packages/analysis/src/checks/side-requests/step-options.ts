import { resolveInitializer } from "../../ast/initializers.ts";
import {
  findProperty,
  getPropertyName,
  getReturnExpressions,
  getStringValue,
  isCall,
  isFunction,
  someNode,
  walk,
} from "../../ast/nodes.ts";
import type { CallNode, Node } from "../../ast/nodes.ts";
import { getPredicates } from "../../ast/predicates.ts";
import { someInSlice } from "../../ast/slices.ts";
import { getSourceFile } from "../../ast/source-file.ts";
import { resolveFunction } from "../../call-graph/function-uses.ts";
import { getVariability } from "../../dependence/classify.ts";
import { inferEndpoint, rejectsForcedToolChoice } from "../../sinks/endpoints.ts";
import type { Request } from "../../models/requests.ts";
import { STEP_HOOK_KEYS } from "../../models/sdk-models.ts";
import { resolveConstant } from "../../module-graph/constant-values.ts";
import type { Project } from "../../project/project.ts";
import type { Violation } from "../violation.ts";

/** Options by which a tool retrieval library limits the tools of one step. */
const SELECTION_KEYS = /^(?:maxTools|topK|toolLimit)$/;
/** Earlier majors of `@ai-sdk/anthropic` send no tools for `toolChoice: "none"`. */
const FIRST_ADAPTER_THAT_KEEPS_TOOLS = 3;

/** The call of a library that makes the step hook `hook`, directly or inside a project's own factory. */
function findSelectorCall(hook: Node, project: Project): Node | undefined {
  const isSelector = (node: Node): node is CallNode =>
    isCall(node) &&
    node.arguments.some((argument) =>
      someNode(resolveInitializer(argument), (inner) => SELECTION_KEYS.test(getPropertyName(inner) ?? "")),
    );
  const value = resolveConstant(hook, project);
  if (!isCall(value)) return undefined;
  const factory = resolveFunction(value.callee, project);
  const isLibraryCall = (node: Node): boolean => isSelector(node) && !resolveFunction(node.callee, project);
  const isFromLibrary = factory
    ? getReturnExpressions(factory).some((result) => someInSlice(result, isLibraryCall))
    : isSelector(value);
  return isFromLibrary ? value : undefined;
}

/** Whether the request's adapter implements `choice` by sending other tools. */
function changesTools(choice: Node, request: Request, project: Project): boolean {
  const endpoint = inferEndpoint(request, project);
  const value = resolveInitializer(choice);
  if (value.type === "ObjectExpression") {
    return findProperty(value, "toolName") !== undefined && rejectsForcedToolChoice(endpoint);
  }
  if (getStringValue(value) !== "none") return false;
  const major =
    endpoint.api === "anthropic-messages"
      ? project.getMajorVersion("@ai-sdk/anthropic", getSourceFile(request.node).path)
      : undefined;
  return endpoint.api === "bedrock-converse" || (major ?? Infinity) < FIRST_ADAPTER_THAT_KEEPS_TOOLS;
}

function getBranches(expression: Node): Node[] {
  const value = resolveInitializer(expression);
  return value.type === "ConditionalExpression" ? [value.consequent, value.alternate] : [value];
}

/** The values of `toolChoice` that apply to some steps or turns only. */
function findVaryingChoices(request: Request, hook: Node | undefined, project: Project): Node[] {
  const choices: Node[] = [];
  const fn = hook && resolveConstant(hook, project);
  if (isFunction(fn)) {
    walk(fn, (node) => {
      if (node.type !== "Property" || getPropertyName(node) !== "toolChoice") return;
      choices.push(...getBranches(node.value).filter((choice) => getPredicates(choice, fn).length > 0));
    });
  }
  const own = request.options && findProperty(request.options, "toolChoice")?.value;
  const value = own && resolveInitializer(own);
  const varies =
    value?.type === "ConditionalExpression" &&
    getBranches(value).some((choice) => changesTools(choice, request, project)) &&
    getVariability(value.test, project) === "turn";
  return varies ? [...choices, ...getBranches(value)] : choices;
}

/** AI SDK options that change the tools where the source does not show it. */
export function checkStepOptions(request: Request, project: Project): Violation[] {
  const { options, tools } = request;
  if (!options || !tools) return [];
  const hook = STEP_HOOK_KEYS.map((key) => findProperty(options, key)?.value).find(Boolean);
  const createViolation = (change: "step-library" | "tool-choice", causeNode: Node): Violation => {
    const trace = [
      { node: causeNode, message: "this selects tools for some steps" },
      { node: tools, message: "out of these" },
    ];
    return { kind: "changing-set", change, causeNode, sinkNode: hook ?? causeNode, request, trace, impact: "turn" };
  };
  const selector = hook && findSelectorCall(hook, project);
  const choices = findVaryingChoices(request, hook, project).filter((choice) => changesTools(choice, request, project));
  return [
    ...(selector ? [createViolation("step-library", selector)] : []),
    ...choices.map((choice) => createViolation("tool-choice", choice)),
  ];
}
