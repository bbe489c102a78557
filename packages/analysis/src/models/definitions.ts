import { getImportPath, getLocalNames } from "../ast/imports.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import {
  findProperty,
  getCallAsArgument,
  getCalleeName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  getReturnExpressions,
  getStringValue,
  getSuperCalls,
  isCall,
  isFunction,
  skipParentWrappers,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, ClassNode, Node, ObjectNode } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import type { Config } from "../project/config.ts";
import type { ArgumentIndexes } from "./library-model.ts";
import { isBuiltSchema, looksLikeSchema } from "./schemas.ts";
import {
  ENVELOPE_KEYS,
  findRowKey,
  getRowNames,
  HANDLER_KEYS,
  isAuditedSdk,
  SCHEMA_KEYS,
  SDK_ENTRIES,
  TOOL_SCHEMA_KEYS,
} from "./sdk-models.ts";
import type { SdkName } from "./sdk-models.ts";
import { findSdkByAnnotation, findSdkByToolType, getContextualAnnotation } from "./sdk-types.ts";

/** A tool as it is written in one file. Its parts are the expressions as written there, not their values. */
export interface Definition {
  /**
   * - `object`: an object literal, with its envelope if it has one
   * - `helper`: a call of an SDK helper or a project-defined wrapper
   * - `registration`: a call that adds the tool to an MCP server
   * - `class`: a class whose instances are tools
   */
  form: "object" | "helper" | "registration" | "class";
  node: Node;
  sdk?: SdkName;
  /** The object literal that holds the parts, unless they are positional or come from another file. */
  fields?: ObjectNode;
  /** The argument that supplies the fields, be it a literal or not. */
  config?: Node;
  name?: Node;
  description?: Node;
  schema?: Node;
  handler?: Node;
}

type Parts = Pick<Definition, "fields" | "config" | "name" | "description" | "schema" | "handler">;

/** Workflows and prompts are described just as tools are, but are not sent. */
const NOT_A_WRAPPER = /^(create|define)(Step|Workflow|Flow|Prompt)$/;
const HELPER_NAMES = SDK_ENTRIES.flatMap(([, { helpers }]) => getRowNames(helpers));
const NAME_KEYS = ["name", "id"];
const LABEL_KEYS = new Set<string | undefined>([...NAME_KEYS, "description"]);
const REGISTRATION_METHODS = new Set(["registerTool", "addTool", "tool"]);

function findFirstField(object: ObjectNode, keys: string[]): Node | undefined {
  for (const key of keys) {
    const property = findProperty(object, key);
    if (property) return property.value;
  }
  return undefined;
}

function getParts(fields: ObjectNode): Parts {
  return {
    fields,
    name: findFirstField(fields, NAME_KEYS),
    description: findFirstField(fields, ["description"]),
    schema: findFirstField(fields, SCHEMA_KEYS),
    handler: findFirstField(fields, HANDLER_KEYS),
  };
}

function getCallParts(call: CallNode, positions: ArgumentIndexes): Parts {
  const argument = (index: number | undefined): Node | undefined => call.arguments[index ?? -1];
  const config = argument(positions.config);
  let literal = config && unwrapExpression(config);
  if (isFunction(literal) && getReturnExpressions(literal).length === 1) {
    literal = unwrapExpression(getReturnExpressions(literal)[0] as Node);
  }
  const parts: Parts = literal?.type === "ObjectExpression" ? { ...getParts(literal), config } : { config };
  for (const part of ["name", "description", "schema", "handler"] as const) {
    parts[part] = argument(positions[part]) ?? parts[part];
  }
  return parts;
}

interface HelperMatch {
  sdk: SdkName;
  positions: ArgumentIndexes;
}

/** The library helper that `callee` names, with the indexes of its arguments. */
function matchHelper(callee: Node): HelperMatch | undefined {
  const imported = getImportPath(callee);
  if (!imported) return undefined;
  for (const [sdk, { helpers, packages }] of SDK_ENTRIES) {
    const key = findRowKey(helpers, imported.path);
    const positions = key && helpers?.[key];
    if (positions && packages.test(imported.specifier)) return { sdk, positions };
  }
  return undefined;
}

/** Like `matchHelper`, for the helpers of audited SDKs, which are pure. */
export function matchSdkHelper(callee: Node): HelperMatch | undefined {
  const helper = matchHelper(callee);
  return isAuditedSdk(helper?.sdk) ? helper : undefined;
}

/** `registerTool(name, config, handler)`, `addTool(config)`, or MCP's older `tool(name, description?, shape?, handler)`. */
function matchRegistration(call: CallNode): Definition | undefined {
  const count = call.arguments.length;
  const method = getCalleeName(call);
  if (!getReceiver(call) || !REGISTRATION_METHODS.has(method) || getImportPath(call.callee)) return undefined;
  let positions: ArgumentIndexes;
  if (count === 1 && unwrapExpression(call.arguments[0] as Node).type === "ObjectExpression") positions = { config: 0 };
  else if (method === "registerTool" && count === 3) positions = { name: 0, config: 1, handler: 2 };
  else if (method === "tool" && count >= 3) {
    const second = call.arguments[1] as Node;
    const described = count > 3 || !(looksLikeSchema(second) || resolveInitializer(second).type === "ObjectExpression");
    positions = described ? { description: 1, schema: count > 3 ? 2 : undefined } : { schema: 1 };
    positions = { ...positions, name: 0, handler: count - 1 };
  } else return undefined;
  return { form: "registration", node: call, sdk: "mcp", ...getCallParts(call, positions) };
}

function matchCall(call: CallNode, config: Config): Definition | undefined {
  const helper = matchHelper(call.callee);
  if (helper) return { form: "helper", node: call, sdk: helper.sdk, ...getCallParts(call, helper.positions) };
  const registered = matchRegistration(call);
  if (registered) return registered;

  const path = getMemberPath(call.callee);
  const names = [path.at(-1) ?? "", path.slice(-2).join(".")];
  const configured = names.some((name) => config.wrappers.includes(name));
  if (!configured && !names.some((name) => matchesHeuristic("tool-wrapper", name))) return undefined;
  for (let index = 0; index < call.arguments.length; index++) {
    const named = index > 0 && getStringValue(call.arguments[0]) !== undefined;
    const parts = getCallParts(call, { config: index, name: named ? 0 : undefined });
    if (!parts.fields) continue;
    // The name is not sufficient: a drawing program has a `defineTool` too.
    if (configured || hasToolFields(parts) || (parts.description && parts.handler)) {
      return { form: "helper", node: call, ...parts };
    }
  }
  return undefined;
}

/** Whether the fields themselves show a tool: a schema beside a name, a description or a handler. */
function hasToolFields({ fields, name, description, schema, handler }: Parts): boolean {
  if (!fields || !schema) return false;
  const spreads = fields.properties.some((property) => property.type === "SpreadElement");
  if (TOOL_SCHEMA_KEYS.includes(getPropertyName(schema.parent) ?? "")) {
    // Workflow steps and forms have an `inputSchema` too, and what they lack is a description.
    return Boolean(description ?? findProperty(fields, "name") ?? (spreads ? handler : undefined));
  }
  // `args` is too common a name to show a tool outside a wrapper.
  if (getPropertyName(schema.parent) === "args") return false;
  const isRoute = !name && findProperty(fields, "method") !== undefined;
  return Boolean(description && (name ?? handler)) && !isRoute && !isOutputFormat(fields) && looksLikeSchema(schema);
}

/** A structured-output format has a name, a description and a schema, like a tool. */
function isOutputFormat(fields: ObjectNode): boolean {
  const holder = skipParentWrappers(fields).parent;
  if (isCall(holder)) return getMemberPath(holder.callee).includes("Output") || Boolean(findProperty(fields, "model"));
  const type = getStringValue(findProperty(fields, "type")?.value);
  return (
    /^(json_schema|format|responseFormat)$/.test(getPropertyName(holder) ?? "") || Boolean(type?.startsWith("json"))
  );
}

/** A row that is written to a database is sent, if ever, by the code that reads it. */
function isStoredRow(object: ObjectNode): boolean {
  const holder = skipParentWrappers(object).parent;
  if (isCall(holder)) return /^(values|insert(One)?)$/.test(getCalleeName(holder));
  const call =
    holder?.parent && /^(data|create|update)$/.test(getPropertyName(holder) ?? "")
      ? getCallAsArgument(holder.parent)
      : undefined;
  return call !== undefined && /^(create|update|upsert)$/.test(getCalleeName(call));
}

/** `{ ...SHARED, description }`, where the shared fields have the schema. */
function spreadsSchema({ properties }: ObjectNode): boolean {
  return properties.some((property) => {
    const shared = property.type === "SpreadElement" ? resolveInitializer(property.argument) : undefined;
    return (
      shared?.type === "ObjectExpression" &&
      !findProperty(shared, "description") &&
      findFirstField(shared, TOOL_SCHEMA_KEYS)
    );
  });
}

function isFunctionType(object: ObjectNode): boolean {
  return getStringValue(findProperty(object, "type")?.value) === "function";
}

function matchObject(object: ObjectNode): Definition | undefined {
  if (!object.properties.some((property) => LABEL_KEYS.has(getPropertyName(property)))) return undefined;
  const parts = getParts(object);
  // The shape of a schema that describes something with a name, a description and a schema.
  if (parts.description && isBuiltSchema(parts.description)) return undefined;
  const holder = skipParentWrappers(object).parent;
  if ((isCall(holder) && NOT_A_WRAPPER.test(getCalleeName(holder))) || isStoredRow(object)) return undefined;
  const envelopeKey = holder?.type === "Property" ? (getPropertyName(holder) ?? "") : "";
  const envelope = ENVELOPE_KEYS.includes(envelopeKey) ? (holder?.parent as ObjectNode) : undefined;
  const node = envelope ?? object;
  // `{ type: "function", function: { name } }` alone is a tool choice, and with `arguments` it is a call.
  const declares = Boolean(parts.description ?? parts.schema);

  let sdk = findSdkByAnnotation(getContextualAnnotation(node));
  if (envelopeKey === "toolSpec") sdk ??= "bedrock";
  else if (declares && isFunctionType(node) && parts.name) sdk ??= envelope ? "openai-chat" : "openai-responses";
  if (!sdk && !hasToolFields(parts) && !(parts.description && spreadsSchema(object))) return undefined;
  const schemaKey = getPropertyName(parts.schema?.parent);
  sdk ??= schemaKey === "input_schema" ? "anthropic" : schemaKey === "parametersJsonSchema" ? "gemini" : undefined;
  return { form: "object", node, sdk, ...parts };
}

/** A class with a description and a schema as members, or one that extends a tool class. */
function matchClass(node: ClassNode): Definition | undefined {
  const member = (keys: string[]): Node | undefined => {
    const found = node.body.body.find((element) => keys.includes(getPropertyName(element) ?? ""));
    return (found && "value" in found && found.value) || undefined;
  };
  const parts = { name: member(["name"]), description: member(["description"]), schema: member(SCHEMA_KEYS) };
  const base = node.superClass ? getMemberPath(node.superClass) : [];
  const sdk = findSdkByToolType(base, node);
  if (sdk || (parts.description && parts.schema && looksLikeSchema(parts.schema))) {
    return { form: "class", node, sdk, ...parts };
  }
  const passed = getSuperArguments(node);
  const schema = passed.find((argument) => looksLikeSchema(argument));
  return schema && passed.length >= 2 && isToolLike(node, base) ? { form: "class", node, ...parts, schema } : undefined;
}

function isToolLike(node: ClassNode, base: string[]): boolean {
  const [name, description] = getSuperArguments(node);
  const isNamedSo = [node.id?.name, base.at(-1)].some((className) => matchesHeuristic("tool", className));
  return isNamedSo || (getStringValue(name) !== undefined && getStringValue(description) !== undefined);
}

/** What a class's constructor passes to `super`. */
export function getSuperArguments(node: ClassNode): Node[] {
  return getSuperCalls(node)[0]?.arguments ?? [];
}

/** The tools that can be recognised from `file` alone, in source order. */
export function findDefinitions(file: SourceFile, config: Config): Definition[] {
  const names = getLocalNames(file, [...HELPER_NAMES, ...config.wrappers.map((name) => name.split(".").at(-1) ?? "")]);
  const mayDefine = (name: string): boolean => names.has(name) || /[tT]ool$|^(define|create|make)$/.test(name);
  const byCall = file.calls
    .filter((call) => mayDefine(getCalleeName(call)))
    .flatMap((call) => matchCall(call, config) ?? []);
  const taken = new Set(byCall.map((definition) => definition.fields));
  return [
    ...byCall,
    ...file.objects.flatMap((object) => (taken.has(object) ? [] : (matchObject(object) ?? []))),
    ...file.classes.flatMap((node) => matchClass(node) ?? []),
  ].sort((a, b) => a.node.start - b.node.start);
}

/** The options of agents that are offered as tools or handoffs, which the SDK turns into definitions. */
export function findAgentTools(file: SourceFile): ObjectNode[] {
  const calls = file.calls.filter((call) => /^(asTool|handoff)$/.test(getCalleeName(call)));
  return calls
    .flatMap((call) => call.arguments.map(unwrapExpression))
    .filter((options) => options.type === "ObjectExpression");
}

/** Whether `node` is a function that runs when the model calls a tool. */
export function isHandler(node: Node): boolean {
  if (!isFunction(node)) return false;
  const call = getCallAsArgument(node);
  if (!call) return node.parent?.type === "Property" && HANDLER_KEYS.includes(getPropertyName(node.parent) ?? "");
  const [first, second] = call.arguments;
  if (!first || !second) return false;
  if (getCalleeName(call) === "setRequestHandler") {
    return getStringValue(first) === "tools/call" || getMemberPath(first).at(-1) === "CallToolRequestSchema";
  }
  return REGISTRATION_METHODS.has(getCalleeName(call));
}
