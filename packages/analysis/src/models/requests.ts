import { getImportedSpecifiers, getImportPath, getLocalNames } from "../ast/imports.ts";
import { resolveInitializer, resolveObjectLiteral } from "../ast/initializers.ts";
import {
  contains,
  findAncestor,
  findProperty,
  getCallAsArgument,
  getCalleeName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  getReturnExpressions,
  getStringValue,
  isCall,
  isFunction,
  skipParentWrappers,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, Node, ObjectNode, PropertyNode } from "../ast/nodes.ts";
import { findReferences, resolveBinding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { memoize } from "../memoize.ts";
import type { Provider } from "./library-model.ts";
import {
  ACTIVE_TOOLS_KEYS,
  findRowKey,
  getRowNames,
  HISTORY_KEYS,
  MODEL_KEYS,
  SDK_ENTRIES,
  SDKS,
  STEP_HOOK_KEYS,
} from "./sdk-models.ts";
import type { SdkName } from "./sdk-models.ts";

/** Code that sends tools to a model: a request, an agent's options, or an MCP server's listing. */
export interface Request {
  /** The call, or the object literal if no known call takes it. */
  node: Node;
  sdk?: SdkName;
  provider?: Provider;
  /** The expression that holds the request's options. */
  body: Node;
  /** The keys that lead from `body` to the tools. */
  path: string[];
  /** `body` as an object literal, if this file has it as one. */
  options?: ObjectNode;
  /** The expression at the end of `path`, if this file spells it out. A request may have no tools at all. */
  tools?: Node;
}

interface Sink {
  sdk: SdkName;
  /** The keys that lead from the request to its tools. */
  path: string[];
  /** The index of the request among the call's arguments. */
  index: number;
}

export const AGENT_METHODS = ["generate", "stream", "invoke", "clone"];

const SENDING_NAMES = [
  ...new Set([
    ...SDK_ENTRIES.flatMap(([, model]) => [model.functions, model.methods, model.clientMethods].flatMap(getRowNames)),
    ...AGENT_METHODS,
    "setRequestHandler",
  ]),
];

const PROVIDER_WORDS: [RegExp, Provider][] = [
  [/bedrock/i, "bedrock"],
  [/anthropic|claude/i, "anthropic"],
  [/openai|^gpt-/i, "openai"],
  [/google|gemini|vertex/i, "google"],
];

/** The library models whose packages `file` imports. */
const getImportedModels = memoize((file: SourceFile) => {
  const specifiers = getImportedSpecifiers(file);
  return SDK_ENTRIES.filter(([, { packages }]) => specifiers.some((specifier) => packages.test(specifier)));
});

function findSink(
  models: typeof SDK_ENTRIES,
  kinds: ("functions" | "methods" | "clientMethods")[],
  calleePath: string[],
): Sink | undefined {
  for (const [sdk, model] of models) {
    for (const kind of kinds) {
      const key = findRowKey(model[kind], calleePath);
      const path = key && model[kind]?.[key];
      if (path) return { sdk, path, index: model.optionsIndexes?.[key] ?? 0 };
    }
  }
  return undefined;
}

/** An imported function takes precedence over a method, and a library that the file imports over any other. */
function matchSink(call: CallNode): Sink | undefined {
  const models = getImportedModels(getSourceFile(call));
  const imported = getImportPath(call.callee);
  const exporters = imported ? SDK_ENTRIES.filter(([, { packages }]) => packages.test(imported.specifier)) : [];
  const sink = findSink(exporters, ["functions"], imported?.path ?? []);
  if (sink || !getReceiver(call)) return sink;
  const path = getMemberPath(call.callee);
  return findSink(models, ["methods", "clientMethods"], path) ?? findSink(SDK_ENTRIES, ["methods"], path);
}

function inferProvider(sdk: SdkName | undefined, options: ObjectNode | undefined): Provider | undefined {
  const known = sdk && SDKS[sdk].provider;
  const model = options && findProperty(options, "model")?.value;
  if (known || !model) return known;
  const value = resolveInitializer(model);
  const maker = value.type === "CallExpression" || value.type === "NewExpression" ? value.callee : value;
  const word = getStringValue(value) ?? getImportPath(maker)?.specifier ?? getMemberPath(maker).join(".");
  return PROVIDER_WORDS.find(([pattern]) => pattern.test(word))?.[1];
}

function createRequest(node: Node, body: Node, path: string[], sdk?: SdkName): Request {
  const options = path.length > 0 ? resolveObjectLiteral(body) : undefined;
  const tools = path.reduce<Node | undefined>((holder, key) => {
    const object = resolveObjectLiteral(holder);
    return object && findProperty(object, key)?.value;
  }, body);
  return { node, sdk, provider: inferProvider(sdk, options), body, path, options, tools };
}

/** The results of a `tools/list` handler. */
function matchListingHandler(call: CallNode): Request[] {
  const [method, handler] = call.arguments;
  if (getCalleeName(call) !== "setRequestHandler" || !method || !handler) return [];
  if (getStringValue(method) !== "tools/list" && getMemberPath(method).at(-1) !== "ListToolsRequestSchema") return [];
  const fn = resolveInitializer(handler);
  return isFunction(fn)
    ? getReturnExpressions(fn).map((result) => createRequest(result, result, ["tools"], "mcp"))
    : [];
}

function matchCall(call: CallNode): Request[] {
  const sink = matchSink(call);
  // Where the arguments are the tools themselves, a list is spread into them.
  const argument = call.arguments[sink?.index ?? 0];
  const body = argument?.type === "SpreadElement" && sink?.path.length === 0 ? argument.argument : argument;
  if (!sink || !body) return [...matchListingHandler(call), ...matchAgentCall(call)];
  const literal = sink.sdk === "openai-chat" ? resolveObjectLiteral(body) : undefined;
  if (literal && findProperty(literal, "functions")) {
    return [{ ...createRequest(call, body, ["functions"]), provider: "openai" }];
  }
  const found = createRequest(call, body, sink.path, sink.sdk);
  // Other clients have a `messages.create` too. What they lack is a model.
  const { options } = found;
  const knownKeys = ["model", "tools", "config", sink.path[0], undefined];
  const isForeign = options?.properties.every((property) => !knownKeys.includes(getPropertyName(property)));
  return isForeign && !getImportPath(call.callee) ? [] : [found];
}

/** The options of one call of an agent or chat model, which add to its tools or narrow them. */
function matchAgentCall(call: CallNode): Request[] {
  const [input, second] = call.arguments;
  const options =
    AGENT_METHODS.includes(getCalleeName(call)) && getReceiver(call)
      ? resolveObjectLiteral(second ?? input)
      : undefined;
  // `invoke("save", { tools })` is some other kind of call.
  if (!options || (getCalleeName(call) === "invoke" && (!second || getStringValue(input) !== undefined))) return [];
  const has = (key: string): boolean => findProperty(options, key) !== undefined;
  const toolsets =
    resolveObjectLiteral(findProperty(options, "toolsets")?.value)?.properties.map(getPropertyName) ?? [];
  const paths = [
    ...(((second ?? getCalleeName(call) === "clone") && has("tools")) ||
    [...ACTIVE_TOOLS_KEYS, ...STEP_HOOK_KEYS].some(has)
      ? [["tools"]]
      : []),
    ...(has("clientTools") ? [["clientTools"]] : []),
    ...toolsets.map((name) => ["toolsets", name ?? ""]),
  ];
  return paths.map((path) => createRequest(options, options, path));
}

/** The options and methods through which `fetch`, axios, superagent and `node:http` take a request's body. */
const HTTP_BODY_NAMES = ["body", "data", "payload", "post", "send", "end"];

function isPassedAsHttpBody(node: Node): boolean {
  const holder = skipParentWrappers(node).parent;
  return HTTP_BODY_NAMES.includes((isCall(holder) ? getCalleeName(holder) : getPropertyName(holder)) ?? "");
}

/** Whether `call` makes JSON that is posted, rather than logged, saved or used as a key. */
function isHttpBody(call: CallNode): boolean {
  if (getMemberPath(call.callee).join(".") !== "JSON.stringify") return false;
  const holder = skipParentWrappers(call).parent;
  const binding = holder?.type === "VariableDeclarator" ? resolveBinding(holder.id) : undefined;
  return (binding ? findReferences(binding) : [call]).some(isPassedAsHttpBody);
}

/** A request that is built here and sent by `fetch`, by a project-defined client or by another file. */
function matchObject(object: ObjectNode): Request | undefined {
  if (findProperty(object, "functionDeclarations")) {
    return createRequest(object, object, ["functionDeclarations"], "gemini");
  }
  const has = (...keys: string[]): boolean => keys.some((key) => findProperty(object, key));
  const [hasTools, hasModel] = [has("tools"), has(...MODEL_KEYS)];
  if (!hasTools && !hasModel) return undefined;
  const call = getCallAsArgument(object);
  if (call && isHttpBody(call) && has(...HISTORY_KEYS)) return createRequest(object, object, ["tools"]);
  if (!hasTools) return undefined;
  if (call && findAncestor(object, (node) => getPropertyName(node) === "wrapModelCall")) {
    return createRequest(object, object, ["tools"], "langchain");
  }
  if (getPropertyName(skipParentWrappers(object).parent) === "toolConfig") {
    return createRequest(object, object, ["tools"], "bedrock");
  }
  if (!hasModel || !has(...HISTORY_KEYS)) return undefined;
  if (call && getMemberPath(call.callee).some((name) => matchesHeuristic("observer", name))) return undefined;
  return createRequest(object, object, ["tools"]);
}

/** The requests that can be recognised from `file` alone, in source order. */
export const findRequests = memoize((file: SourceFile): Request[] => {
  const names = getLocalNames(file, SENDING_NAMES);
  const byCall = file.calls.filter((call) => names.has(getCalleeName(call))).flatMap(matchCall);
  const taken = new Set(byCall.flatMap(({ tools, options }) => [tools && unwrapExpression(tools), options]));
  const byObject = file.objects.flatMap((object) => matchObject(object) ?? []);
  const requests = [
    ...byCall,
    ...byObject.filter(({ tools, node }) => !taken.has(tools ? unwrapExpression(tools) : node)),
  ];
  return requests.sort((a, b) => a.node.start - b.node.start);
});

function isAgentQuery(call: CallNode): boolean {
  return (
    getCalleeName(call) === "query" && SDKS["claude-agent"].packages.test(getImportPath(call.callee)?.specifier ?? "")
  );
}

/** The Claude Agent SDK's `disallowedTools`, which takes tools out of the request. Its `allowedTools` only approves calls. */
export function findToolSelections(file: SourceFile): PropertyNode[] {
  if (file.getIdentifiers("disallowedTools").length === 0) return [];
  return file.calls.filter(isAgentQuery).flatMap(({ arguments: [body] }) => {
    const fields = resolveObjectLiteral(body);
    const options = fields && resolveObjectLiteral(findProperty(fields, "options")?.value);
    return (options && findProperty(options, "disallowedTools")) ?? [];
  });
}

/** The requests in `fn` that carry a conversation. An agent's options are not sent where they are written. */
export function findRequestsIn(fn: Node): Request[] {
  return findRequests(getSourceFile(fn)).filter(
    ({ node, options }) => contains(fn, node) && options && HISTORY_KEYS.some((key) => findProperty(options, key)),
  );
}
