import { getExpressionName } from "../ast/expressions.ts";
import { contains, findProperty, getCalleeName, getPropertyName, getStringValue, someNode } from "../ast/nodes.ts";
import type { Identifier, Node, ObjectNode } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { AGENT_CONFIGURATION_TYPE } from "../models/hosts/opencode.ts";
import { isPromptTsxFile } from "../models/hosts/vscode.ts";
import { findRequests } from "../models/requests.ts";
import { HISTORY_KEYS, MODEL_KEYS, SYSTEM_KEYS } from "../models/sdk-models.ts";
import { getContextualAnnotation } from "../models/sdk-types.ts";
import type { Project } from "../project/project.ts";
import { findDeclarations, findModelledSinks } from "./sink.ts";
import type { Sink } from "./sink.ts";

const CACHE_KEY_KEYS = ["prompt_cache_key", "promptCacheKey"];
/** Keys that hold a system prompt wherever they stand. `system` and `instructions` need a request around them. */
const UNAMBIGUOUS_KEYS = ["systemPrompt", "systemInstruction", "system_prompt", "systemPrompts", "systemRole"];

export function isSystemMessage(node: Node): boolean {
  if (node.type === "NewExpression") return getCalleeName(node) === "SystemMessage";
  const role = node.type === "ObjectExpression" ? getStringValue(findProperty(node, "role")?.value) : undefined;
  return role === "system" || role === "developer";
}

function isAgentConfiguration(object: ObjectNode): boolean {
  const annotation = getContextualAnnotation(object);
  return (
    !!annotation && someNode(annotation, (node) => node.type === "Identifier" && node.name === AGENT_CONFIGURATION_TYPE)
  );
}

/** The keys under which `object` holds a system prompt. */
export function getSystemPromptKeys(object: ObjectNode): string[] {
  const keys = object.properties.map(getPropertyName);
  const isRequestLike = [...HISTORY_KEYS, ...MODEL_KEYS, "tools"].some((key) => keys.includes(key));
  const isRequest = findRequests(getSourceFile(object)).some(({ options }) => options === object);
  const candidates =
    isRequest || isRequestLike
      ? [...UNAMBIGUOUS_KEYS, ...SYSTEM_KEYS, "instruction", "systemMessage"]
      : UNAMBIGUOUS_KEYS;
  const prompt = keys.includes("prompt") && isAgentConfiguration(object) ? ["prompt"] : [];
  return [...new Set(candidates.filter((key) => keys.includes(key))), ...prompt];
}

function matchObject(object: ObjectNode): Sink[] {
  const createSink = (role: Sink["role"], key: string): Sink[] => {
    const value = findProperty(object, key)?.value;
    return value ? [{ role, evidence: "position", value, path: [] }] : [];
  };
  if (isSystemMessage(object)) return createSink("system-prompt", "content");
  return [
    ...getSystemPromptKeys(object).flatMap((key) => createSink("system-prompt", key)),
    ...CACHE_KEY_KEYS.flatMap((key) => createSink("cache-key", key)),
  ];
}

/** What is assigned to a member that is named like a system prompt or a cache key. */
function findAssignedSinks(file: SourceFile): Sink[] {
  return file.getIdentifiersIn([...UNAMBIGUOUS_KEYS, "_systemPrompt", ...CACHE_KEY_KEYS]).flatMap((id): Sink[] => {
    const assignment =
      id.parent?.type === "MemberExpression" && id.parent.property === id ? id.parent.parent : undefined;
    if (assignment?.type !== "AssignmentExpression" || assignment.left !== id.parent) return [];
    const role = CACHE_KEY_KEYS.includes((id as Identifier).name) ? "cache-key" : "system-prompt";
    return [{ role, evidence: "name", value: assignment.right, path: [] }];
  });
}

/** The functions that a namespace exports, if it is named like a system prompt. */
function findPromptSections(file: SourceFile): Node[] {
  return file.functions.filter(({ parent }) => {
    const namespace = parent?.type === "ExportNamedDeclaration" ? parent.parent?.parent : undefined;
    return (
      namespace?.type === "TSModuleDeclaration" && matchesHeuristic("system-prompt", getExpressionName(namespace.id))
    );
  });
}

/** `<SystemMessage>` in VS Code's prompt-tsx. A user interface has components of that name too. */
function findPromptElements(file: SourceFile): Node[] {
  const tags = file.getIdentifiers("SystemMessage").filter((id) => id.parent?.type === "JSXOpeningElement");
  return tags.length > 0 && isPromptTsxFile(file) ? tags.flatMap((id) => id.parent?.parent ?? []) : [];
}

/** The values of a file that are system prompts or cache keys. */
export function findPromptSinks(file: SourceFile, project: Project): Sink[] {
  const requests = findRequests(file);
  const addRequest = (sink: Sink): Sink => {
    const request = requests.find(({ options }) => options && contains(options, sink.value));
    return request ? { ...sink, request, evidence: "model" } : sink;
  };
  const isPromptName = (name: string): boolean => matchesHeuristic("system-prompt", name);
  // A request that another function puts together has its system prompt there.
  const assembled = requests.filter(({ options, path, sdk }) => !options && path.length === 1 && sdk !== "mcp");
  return [
    ...[
      ...file.objects.flatMap(matchObject),
      ...findModelledSinks(file, project).filter(({ role }) => role === "system-prompt"),
    ].map(addRequest),
    ...assembled.flatMap((request) =>
      SYSTEM_KEYS.slice(0, 2).map((key): Sink => ({
        role: "system-prompt",
        evidence: "model",
        value: request.body,
        path: [key],
        request,
      })),
    ),
    ...findAssignedSinks(file),
    ...[...findDeclarations(file, isPromptName), ...findPromptSections(file), ...findPromptElements(file)].map(
      (value): Sink => ({
        role: "system-prompt",
        evidence: "name",
        value,
        path: [],
      }),
    ),
  ];
}
