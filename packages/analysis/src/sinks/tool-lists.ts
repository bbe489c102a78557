import { isDeferredFunction } from "../ast/callbacks.ts";
import { getExpressionName, isEmptyCollection } from "../ast/expressions.ts";
import { getImportedSpecifiers } from "../ast/imports.ts";
import { getMutations, isInsertion } from "../ast/mutations.ts";
import {
  contains,
  findAncestor,
  findProperty,
  getCallAsArgument,
  getCalleeName,
  getReceiver,
  getReturnExpressions,
  getStringValue,
  isCall,
  isFunction,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { findReferences, getInitializer, resolveBinding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { resolveCallees } from "../call-graph/callees.ts";
import { resolveTargets } from "../call-graph/targets.ts";
import type { Target } from "../call-graph/targets.ts";
import { resolveType } from "../call-graph/types.ts";
import { getRepeatedList, isRepetition } from "../dependence/arrival.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { getDefinitionAt, getDefinitions } from "../models/definition-index.ts";
import { findRequests, findToolSelections } from "../models/requests.ts";
import type { Request } from "../models/requests.ts";
import {
  ACTIVE_TOOLS_KEYS,
  HISTORY_KEYS,
  LISTING_METHOD,
  SDK_ENTRIES,
  SYSTEM_KEYS,
  TOOL_SCHEMA_KEYS,
} from "../models/sdk-models.ts";
import { getTypeNames } from "../models/sdk-types.ts";
import type { Project } from "../project/project.ts";
import { findDeclarations, findModelledSinks, getDeclaredBinding, getSinkName, readSink } from "./sink.ts";
import type { Sink } from "./sink.ts";
import { isNamedToolListType, judgeToolLists } from "./tool-types.ts";

/** Names that show that a file is about a model's requests. */
const REQUEST_WORDS = [
  ...TOOL_SCHEMA_KEYS,
  "systemPrompt",
  "toolChoice",
  "tool_choice",
  "tool_calls",
  "toolCalls",
  "toolCallId",
  "McpServer",
];

/** Whether a file is about a model, so that what it calls tools are a model's. */
function isModelCode(file: SourceFile, project: Project): boolean {
  return (
    file.getIdentifiersIn(REQUEST_WORDS).length > 0 ||
    findRequests(file).length > 0 ||
    getDefinitions(file, project).length > 0 ||
    getImportedSpecifiers(file).some((specifier) =>
      SDK_ENTRIES.some(([name, { packages }]) => name !== "vscode" && packages.test(specifier)),
    )
  );
}

function findRequestSinks(request: Request): Sink[] {
  const { body, path, options } = request;
  const selections = ACTIVE_TOOLS_KEYS.flatMap((key) => (options && findProperty(options, key)?.value) ?? []);
  return [
    { role: "tools", evidence: "model", value: body, path, request },
    ...selections.map((value): Sink => ({ role: "tool-names", evidence: "model", value, path: [], request })),
  ];
}

/** The `tools` of any object, and whatever is assigned to a member of that name. */
function findPositionalSinks(file: SourceFile): Sink[] {
  return file.getIdentifiers("tools").flatMap((id): Sink[] => {
    const { parent } = id;
    const assignment = parent?.type === "MemberExpression" && parent.property === id ? parent.parent : undefined;
    if (assignment?.type === "AssignmentExpression" && assignment.left === parent) {
      return [{ role: "tools", evidence: "name", value: assignment.right, path: [] }];
    }
    if (parent?.type !== "Property" || parent.key !== id || parent.parent?.type !== "ObjectExpression") return [];
    const object = parent.parent;
    const isBesidePrompt = [...HISTORY_KEYS, ...SYSTEM_KEYS].some((key) => findProperty(object, key));
    const isOption = getCallAsArgument(object) !== undefined && isBesidePrompt && !findProperty(object, "role");
    return [{ role: "tools", evidence: isOption ? "position" : "name", value: parent.value, path: [] }];
  });
}

function registersTool(call: CallNode, project: Project): boolean {
  const isRegistration = (node: Node): boolean => getDefinitionAt(node, project)?.form === "registration";
  if (isRegistration(call) || matchesHeuristic("registrar", getCalleeName(call))) return true;
  return (
    unwrapExpression(call.callee).type === "MemberExpression" &&
    getCalleeName(call) === "" &&
    resolveCallees(call, project).some(({ node }) => someNode(node, isRegistration))
  );
}

/** The lists that a loop registers tools from. A server lists its tools in the order of their registration. */
function findRegistrationLoops(file: SourceFile, project: Project): Sink[] {
  const lists = file.calls.flatMap((call) => {
    const isRegistration = getDefinitionAt(call, project)?.form === "registration";
    if (!isRegistration && getCalleeName(call) !== "" && !matchesHeuristic("registrar", getCalleeName(call))) return [];
    const loop = findAncestor(call, (outer) => isRepetition(outer) || isDeferredFunction(outer));
    const list = loop && isRepetition(loop) ? getRepeatedList(loop) : undefined;
    const isOfTools =
      list && (isRegistration || someNode(list, (node) => matchesHeuristic("tool-list", getExpressionName(node))));
    return isOfTools && registersTool(call, project) ? list : [];
  });
  return [...new Set(lists)].map((value) => ({ role: "tools", evidence: "position", value, path: [] }));
}

function findDeclaredSinks(file: SourceFile, { config }: Project): Sink[] {
  const isScalar = (type: Node | undefined): boolean =>
    type !== undefined &&
    !someNode(
      type,
      (node) =>
        /^TS(?:ArrayType|AnyKeyword|TypeLiteral)$/.test(node.type) ||
        (node.type === "TSTypeReference" && getTypeNames(node.typeName)[0] !== "Promise"),
    );
  const declarations = findDeclarations(file, (name, type) => {
    if (config.builders.includes(name)) return true;
    return (
      name !== LISTING_METHOD && (isNamedToolListType(type) || (matchesHeuristic("tool-list", name) && !isScalar(type)))
    );
  });
  return declarations.map((value) => {
    const sink: Sink = { role: "tools", evidence: "name", value, path: [] };
    return config.builders.includes(getSinkName(sink) ?? "") ? { ...sink, evidence: "configuration" } : sink;
  });
}

/** The lists that are destructured from something else, and then added to. */
function findExtendedLists(file: SourceFile): Sink[] {
  const ids = file.calls.flatMap((call) => {
    const receiver = getCalleeName(call) === "push" ? getReceiver(call) : undefined;
    const binding =
      receiver && matchesHeuristic("tool-list", getExpressionName(receiver)) ? resolveBinding(receiver) : undefined;
    return binding?.declaration.type === "VariableDeclarator" && binding.declaration.id !== binding.id
      ? binding.id
      : [];
  });
  return [...new Set(ids)].map((value) => ({ role: "tools", evidence: "name", value, path: [] }));
}

/** The values of a file that may be tool lists. Those with only a name for evidence need `confirmToolList`. */
export function findToolListSinks(file: SourceFile, project: Project): Sink[] {
  const requests = findRequests(file);
  const requested = new Set(requests.map(({ tools }) => tools));
  const findRequest = ({ value }: Sink): Request | undefined =>
    requests.find(({ options }) => options && contains(options, value));
  return [
    ...requests.flatMap(findRequestSinks),
    ...findToolSelections(file).map(({ value }): Sink => ({ role: "tool-names", evidence: "model", value, path: [] })),
    ...findModelledSinks(file, project)
      .filter(({ role }) => role !== "system-prompt")
      .map((sink) => ({ ...sink, request: findRequest(sink) })),
    ...findRegistrationLoops(file, project),
    ...findDeclaredSinks(file, project),
    ...findExtendedLists(file),
    ...findPositionalSinks(file).filter(({ value }) => !requested.has(value)),
  ];
}

function getDeclaredType(value: Node): Node | undefined {
  return (isFunction(value) ? value.returnType : getDeclaredBinding(value)?.id.typeAnnotation) ?? undefined;
}

/** What the list that `value` gives is made from, as far as its own function shows. */
function resolveListParts(value: Node, project: Project): Target[] {
  const binding = getDeclaredBinding(value);
  const expressions = isFunction(value) ? getReturnExpressions(value) : [getInitializer(binding) ?? value];
  const variables = binding
    ? [binding]
    : expressions.flatMap((expression) => resolveBinding(unwrapExpression(expression)) ?? []);
  const inserted = variables
    .flatMap((variable) => getMutations(findReferences(variable)).filter(isInsertion))
    .flatMap((mutation) =>
      mutation.kind === "assign"
        ? [mutation.value]
        : mutation.kind === "method"
          ? mutation.call.arguments.slice(-1)
          : [],
    );
  const lists = expressions
    .flatMap((expression) => resolveTargets(expression, project))
    .filter(({ node }) => !isEmptyCollection(node) || isCall(node));
  return inserted.length > 0 ? [...lists, { kind: "list", node: value, elements: inserted }] : lists;
}

function isNameList(sink: Sink, type: Node | undefined, lists: Target[]): boolean {
  const isString = (node: Node): boolean =>
    node.type === "TSStringKeyword" || getStringValue(node) !== undefined || getExpressionName(node) === "name";
  const hasStrings = (list: Target): boolean => list.kind === "list" && list.elements.some(isString);
  return /names$/i.test(getSinkName(sink) ?? "") || lists.some(hasStrings) || type?.type === "TSStringKeyword";
}

/** The sink with the evidence that its type and content give, or undefined if they show that it holds no tools. */
export function confirmToolList(sink: Sink, project: Project): Sink | undefined {
  if (sink.evidence !== "name") return sink;
  return project.memoizeQuery(sink.value, confirmToolList, (): Sink | undefined => {
    const type = getDeclaredType(sink.value);
    const declared = type ? resolveType(type, project) : [];
    const byType = judgeToolLists(declared, project);
    if (byType !== undefined) return byType ? { ...sink, evidence: "type" } : undefined;
    const lists = resolveListParts(sink.value, project);
    const entries = readSink(sink, "entries", project).flatMap(({ source }) =>
      source.kind === "entry" ? source.node : [],
    );
    const byContent =
      judgeToolLists(lists, project) ??
      (judgeToolLists([{ kind: "list", node: sink.value, elements: entries }], project) || undefined);
    if (byContent !== undefined) return byContent ? { ...sink, evidence: "content" } : undefined;
    const isNamedTwice = isNamedToolListType(type) && matchesHeuristic("tool-list", getSinkName(sink));
    if (!isNamedTwice && !isModelCode(getSourceFile(sink.value), project)) return undefined;
    return isNameList(sink, type, [...declared, ...lists]) ? { ...sink, role: "tool-names" } : sink;
  });
}
