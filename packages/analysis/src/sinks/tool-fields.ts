import { ELEMENT } from "../ast/access-paths.ts";
import { getEnclosingFunctionName } from "../ast/callbacks.ts";
import { findFieldReferences, findMembers } from "../ast/classes.ts";
import { getExpressionName } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getMutationAt, getMutations } from "../ast/mutations.ts";
import {
  findProperty,
  getCallAsArgument,
  getPropertyName,
  getStringValue,
  isClass,
  isFunction,
  skipParentWrappers,
} from "../ast/nodes.ts";
import type { ClassNode, Identifier, Node, ObjectNode } from "../ast/nodes.ts";
import { findReferences, resolveBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { findMethod } from "../call-graph/members.ts";
import type { Dependence, Query } from "../dependence/dependence.ts";
import { readField } from "../dependence/fields.ts";
import { readGetter } from "../dependence/functions.ts";
import { withPath } from "../dependence/query.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { getDefinitionAt, getDefinitions } from "../models/definition-index.ts";
import { findAgentTools, getSuperArguments } from "../models/definitions.ts";
import type { Definition } from "../models/definitions.ts";
import { EXAMPLE_KEYS, HOSTED_FIELDS, SCHEMA_KEYS } from "../models/sdk-models.ts";
import { findWrites } from "../models/writes.ts";
import { resolveConstant } from "../module-graph/constant-values.ts";
import type { Project } from "../project/project.ts";
import { readValueOrResult } from "./sink.ts";
import { isToolValue } from "./tool-types.ts";

export type PartName = "name" | "description" | "schema" | "examples";

/** A part of a tool that is sent to the model. */
export interface FieldSink {
  part: PartName;
  /** Where the part is written. */
  node: Node;
  /** The expression or variable that `path` leads from to the part. */
  value: Node;
  path: string[];
}

/** The fields of one tool, as one expression or class gives them. */
export interface ToolSink {
  node: Node;
  fields: FieldSink[];
  definition?: Definition;
}

const PART_BY_KEY = new Map<string, PartName>([
  ["name", "name"],
  ["id", "name"],
  ["description", "description"],
  ...SCHEMA_KEYS.map((key) => [key, "schema"] as const),
  ...EXAMPLE_KEYS.map((key) => [key, "examples"] as const),
]);

/** Functions by which a project's own tool interface gives its description. */
const DESCRIPTION_GETTERS = ["getDescription", "getToolDescription"];

function createField(part: PartName, node: Node): FieldSink {
  return { part, node, value: node, path: [] };
}

/** The variable that holds `node`, through which later writes reach it. */
function getHolder(node: Node): Identifier | undefined {
  const { parent } = skipParentWrappers(node);
  return parent?.type === "VariableDeclarator" && parent.id.type === "Identifier" ? parent.id : undefined;
}

function getLiteralFields(object: ObjectNode, keys: Iterable<[string, PartName]>): FieldSink[] {
  const hasSpread = object.properties.some(({ type }) => type === "SpreadElement");
  const holder = getHolder(object) ?? getHolder(getCallAsArgument(object) ?? object);
  return [...keys].flatMap(([key, part]) => {
    const own = findProperty(object, key);
    // An `id` beside a name is the project's own, and is not sent.
    if ((!own && !hasSpread) || (key === "id" && findProperty(object, "name"))) return [];
    if (own && own.kind !== "get" && isFunction(resolveInitializer(own.value))) return createField(part, own.value);
    const isWritten =
      holder && getMutations(findReferences(resolveBinding(holder) as Binding)).some(({ path }) => path[0] === key);
    return { part, node: own?.value ?? object, value: isWritten ? holder : object, path: [key] };
  });
}

function getClassFields(node: ClassNode, schema: Node | undefined): FieldSink[] {
  const members = [...PART_BY_KEY].flatMap(([key, part]): FieldSink[] => {
    const member =
      findMembers(node, key, false)[0] ?? findFieldReferences(node, key).find((reference) => getMutationAt(reference));
    const value = member && "value" in member && member.value ? (member.value as Node) : member;
    return value && key !== "id" ? [{ part, node: value, value: node, path: [key] }] : [];
  });
  // A base class from elsewhere is out of sight, but what is handed to it is not.
  const passed = getSuperArguments(node);
  const schemaIndex = schema ? passed.indexOf(schema) : -1;
  const texts = passed
    .slice(0, Math.max(schemaIndex, 0))
    .filter((text) => /Literal|Binary|Conditional|Call/.test(resolveInitializer(text).type));
  return [
    ...members,
    ...texts.map((text) => createField("description", text)),
    ...(schema && schemaIndex >= 0 ? [createField("schema", schema)] : []),
  ];
}

function getDefinitionFields(definition: Definition): FieldSink[] {
  const { node, fields, config } = definition;
  if (isClass(node)) return getClassFields(node, definition.schema);
  const positional = (["name", "description", "schema"] as const).flatMap((part) => {
    const value = definition[part];
    return value?.parent === node ? createField(part, value) : [];
  });
  if (fields) return [...positional, ...getLiteralFields(fields, PART_BY_KEY)];
  const configured = config
    ? [...PART_BY_KEY].map(([key, part]) => ({ part, node: config, value: config, path: [key] }))
    : [];
  return [...positional, ...configured];
}

/** A tool that is not a whole definition: a copy with a new description, a hosted tool, or a project's own form. */
function matchPartialTool(object: ObjectNode, project: Project): FieldSink[] {
  if (getDefinitionAt(object, project)) return [];
  const has = (keys: string[]): boolean => keys.some((key) => findProperty(object, key));
  if (has(["server_label"])) return getLiteralFields(object, HOSTED_FIELDS);
  const getters = DESCRIPTION_GETTERS.flatMap((key) => findProperty(object, key) ?? []);
  if (getters.length > 0 && has(SCHEMA_KEYS)) return getters.map(({ value }) => createField("description", value));
  const [first] = object.properties;
  const restated = [...PART_BY_KEY].filter(([key]) => key !== "id" && key !== "args" && findProperty(object, key));
  const isCopy = first?.type === "SpreadElement" && restated.length > 0 && isToolValue(first.argument, project);
  return isCopy ? getLiteralFields(object, restated) : [];
}

/** A class that has a description, and that its name or its base's shows to be a tool. */
function isToolClass(node: ClassNode, project: Project): boolean {
  if (getDefinitionAt(node, project) || findMembers(node, "description", false).length === 0) return false;
  const names = [node.id?.name, node.superClass ? getExpressionName(node.superClass) : undefined];
  return (
    names.some((name) => matchesHeuristic("tool", name) || /Tool[A-Z]?\w{0,10}Base$/.test(name ?? "")) &&
    Boolean(node.superClass ?? node.implements?.length)
  );
}

/** The local copies of a tool that are written to. */
function findWrittenTools(file: SourceFile, project: Project): ToolSink[] {
  return findWrites(file).flatMap(({ reference, path, node }) => {
    const binding = resolveBinding(reference);
    const index = path.findIndex((key) => typeof key === "string" && PART_BY_KEY.has(key));
    const keys = path.slice(0, index + 1).map((key) => (typeof key === "string" ? key : ELEMENT));
    const part = PART_BY_KEY.get(keys.at(-1) ?? "");
    if (!binding || !part || binding.kind === "import" || (binding.kind === "parameter" && index === 0)) return [];
    const isTool =
      index === 0 ? isToolValue(reference, project) : index === 1 && matchesHeuristic("tool-list", binding.name);
    return isTool ? { node, fields: [{ part, node, value: binding.id, path: keys }] } : [];
  });
}

function getAgentToolFields(options: ObjectNode): FieldSink[] {
  const text = findProperty(options, "toolDescription") ?? findProperty(options, "toolDescriptionOverride");
  const name = findProperty(options, "toolName");
  return [
    ...(name ? [createField("name", name.value)] : []),
    ...(text ? [createField("description", text.value)] : []),
  ];
}

export function findToolSinks(file: SourceFile, project: Project): ToolSink[] {
  return [
    ...getDefinitions(file, project).map((definition) => ({
      node: definition.node,
      definition,
      fields: getDefinitionFields(definition),
    })),
    ...findAgentTools(file).map((node) => ({ node, fields: getAgentToolFields(node) })),
    ...file.objects.map((node) => ({ node, fields: matchPartialTool(node, project) })),
    ...file.classes
      .filter((node) => isToolClass(node, project))
      .map((node) => ({ node, fields: getClassFields(node, undefined) })),
    ...findWrittenTools(file, project),
  ].filter(({ fields }) => fields.length > 0);
}

export function readFieldSink({ value, path, node }: FieldSink, project: Project): Dependence[] {
  const query: Query = { project, path, aspect: "content" };
  const [key] = path;
  if (!isClass(value) || key === undefined) return readValueOrResult(value, query);
  const method = findMethod(value, key, false);
  const inner = withPath(query, []);
  return method ? readGetter(method, inner) : readField(value, key, false, inner, node);
}

/** The name that a tool is sent under, or else the one that the source knows it by. */
export function getToolLabel({ node, fields }: ToolSink, project: Project): string | undefined {
  const name = fields.find(({ part }) => part === "name")?.node;
  const constant = name && getStringValue(resolveConstant(name, project));
  if (constant !== undefined) return constant;
  if (isClass(node)) return node.id?.name;
  const { parent } = skipParentWrappers(node);
  const holder = parent?.type === "AssignmentExpression" ? getExpressionName(parent.left) : getPropertyName(parent);
  return holder ?? getHolder(node)?.name ?? (getEnclosingFunctionName(node) || undefined);
}
