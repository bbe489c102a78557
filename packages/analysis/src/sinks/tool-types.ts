import { ELEMENT } from "../ast/access-paths.ts";
import { getExpressionName } from "../ast/expressions.ts";
import {
  getConstructor,
  getPropertyName,
  getRootObject,
  isClass,
  isFunction,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getIteratedSource } from "../ast/patterns.ts";
import { getBoundIdentifiers, resolveBinding } from "../ast/scope.ts";
import { getInheritanceChain, resolveElement, resolveMember } from "../call-graph/members.ts";
import { resolvePath, resolveReturnTargets, resolveTargets } from "../call-graph/targets.ts";
import type { Target } from "../call-graph/targets.ts";
import { COLLECTION_TYPES, getTypeMembers, resolveBaseTypes } from "../call-graph/types.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { getDefinitionAt } from "../models/definition-index.ts";
import { ENVELOPE_KEYS, HANDLER_KEYS, LOOSE_SCHEMA_KEYS, SDK_ENTRIES, TOOL_SCHEMA_KEYS } from "../models/sdk-models.ts";
import { getTypeNames } from "../models/sdk-types.ts";
import type { Project } from "../project/project.ts";

/** The elements that tell what a list holds. Reading all of them would parse the file of every tool. */
const SAMPLE_SIZE = 4;
const MAX_BASE_TYPES = 3;

function getMemberNames(target: Target, project: Project, remainingDepth = MAX_BASE_TYPES): (string | undefined)[] {
  const { node } = target;
  if (isClass(node)) {
    return getInheritanceChain(node, project).flatMap((owner) => [
      ...owner.body.body.map(getPropertyName),
      ...((getConstructor(owner)?.params ?? []) as Node[]).flatMap(getBoundIdentifiers).map(({ name }) => name),
    ]);
  }
  if (target.kind === "external") return isToolTarget(target, project) ? ["description", "inputSchema"] : [];
  const bases = remainingDepth > 0 ? resolveBaseTypes(node, project) : [];
  const own = node.type === "ObjectExpression" ? node.properties : getTypeMembers(node);
  return [...own.map(getPropertyName), ...bases.flatMap((base) => getMemberNames(base, project, remainingDepth - 1))];
}

function isToolTarget(target: Target, project: Project): boolean {
  const { node } = target;
  if (target.kind === "external") {
    const type = target.path.at(-2) ?? "";
    return SDK_ENTRIES.some(([, { types, packages }]) => types?.includes(type) && packages.test(target.module));
  }
  if (target.kind === "list" || target.kind === "namespace") return false;
  if (isFunction(node)) {
    return resolveReturnTargets(node, project).some(
      (result) => result.kind !== "function" && isToolTarget(result, project),
    );
  }
  if (getDefinitionAt(node, project)) return true;
  const names = getMemberNames(target, project);
  const has = (keys: string[]): boolean => keys.some((key) => names.includes(key));
  if (names.includes("description") && has([...TOOL_SCHEMA_KEYS, "schema"])) return true;
  if (names.includes("description") && has(LOOSE_SCHEMA_KEYS) && target.kind !== "object") return true;
  if (node.type !== "ObjectExpression") {
    return ENVELOPE_KEYS.some(
      (key) =>
        names.includes(key) &&
        resolveMember(target, key, project).some((inner) => getMemberNames(inner, project).includes("description")),
    );
  }
  // A copy of a tool, or a record that has one among its fields.
  return node.properties.some((property) => {
    const inner = property.type === "SpreadElement" ? property.argument : property.value;
    const isHolder =
      property.type === "SpreadElement" ||
      /^(?:definition|tool|schema|toolSchema|toolSpec|function)$/.test(getPropertyName(property) ?? "");
    return (
      isHolder &&
      resolveTargets(inner, project).some(
        (held) =>
          held.node !== node &&
          (getDefinitionAt(held.node, project) || held.kind === "type") &&
          isToolTarget(held, project),
      )
    );
  });
}

/** Whether some of `targets` is a tool, or undefined if they do not say. */
function judgeTargets(targets: Target[], project: Project): boolean | undefined {
  const sample = targets.slice(0, SAMPLE_SIZE);
  if (sample.some((target) => isToolTarget(target, project))) return true;
  const isPlainData = (target: Target): boolean => {
    if (target.kind !== "object" && target.kind !== "type") return false;
    const names = getMemberNames(target, project);
    return (
      !names.includes(undefined) &&
      names.length > 0 &&
      ![...HANDLER_KEYS, ...ENVELOPE_KEYS, "tools", "inputSchema"].some((key) => names.includes(key))
    );
  };
  return sample.length > 0 && sample.every(isPlainData) ? false : undefined;
}

/** Whether `node` is one tool: by what it refers to, or else by its name or that of its list. */
export function isToolValue(node: Node, project: Project): boolean {
  const binding = resolveBinding(unwrapExpression(node));
  const list = binding && getIteratedSource(binding);
  const container = node.type === "MemberExpression" ? node.object : list;
  const isNamed =
    matchesHeuristic("tool", getExpressionName(node)) ||
    matchesHeuristic("tool-list", container && getExpressionName(getRootObject(container)));
  return judgeTargets(resolveTargets(node, project), project) ?? isNamed;
}

function sampleElements(list: Target, project: Project): Target[] {
  if (list.kind === "external") return list.path.at(-2) === "ToolSet" ? [list] : [];
  if (list.kind === "object" && getDefinitionAt(list.node, project)) return [];
  if (list.kind === "object") {
    return list.node.properties
      .slice(0, SAMPLE_SIZE)
      .flatMap((property) =>
        property.type === "Property"
          ? resolveTargets(property.value, project)
          : resolvePath(resolveTargets(property.argument, project), [ELEMENT], project),
      );
  }
  return list.kind === "list"
    ? list.elements.slice(0, SAMPLE_SIZE).flatMap((element) => resolveElement(element, project))
    : resolveMember(list, ELEMENT, project);
}

/** Whether the collections `lists` hold tools, or undefined if they do not say. */
export function judgeToolLists(lists: Target[], project: Project): boolean | undefined {
  const verdicts = lists.map((list) => judgeTargets(sampleElements(list, project), project));
  return verdicts.includes(true)
    ? true
    : verdicts.length > 0 && verdicts.every((verdict) => verdict === false)
      ? false
      : undefined;
}

/** Whether a type is written as a collection of something that is named like a tool: `Tool[]`, `Map<string, AgentTool>`. */
export function isNamedToolListType(type: Node | undefined): boolean {
  const isToolName = (node: Node | undefined): boolean =>
    node?.type === "TSTypeReference" && matchesHeuristic("tool", getTypeNames(node.typeName).at(-1));
  const isList = (node: Node): boolean => {
    if (node.type === "TSArrayType") return isToolName(node.elementType);
    if (node.type !== "TSTypeReference") return false;
    const name = getTypeNames(node.typeName).at(-1) ?? "";
    return name === "ToolSet" || (COLLECTION_TYPES.test(name) && isToolName(node.typeArguments?.params.at(-1)));
  };
  return (
    type !== undefined &&
    someNode(type, isList, (node) => node.type !== "TSTypeLiteral" && node.type !== "TSFunctionType")
  );
}
