import {
  findAncestor,
  findReferences,
  getCallAsArgument,
  getCallAsCallee,
  getCalleeName,
  getDefinitionAt,
  getEnclosingFunction,
  getMemberPath,
  getPropertyName,
  getRootObject,
  isAuditedSdk,
  isClass,
  isExported,
  isFunction,
  isLoop,
  isModuleLevel,
  isSdkPackage,
  resolveBinding,
  skipParentWrappers,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Binding, CallNode, Node, Project, Request } from "@prompt-cache/analysis";
import { isImmutable, isPrimitive } from "../values/kinds.ts";
import { resolveConstantExpression, traceConstantExpression } from "../values/resolve.ts";
import { splitWords } from "./built-ins.ts";

/** The SDK calls that serialize their tools and keep no reference to them that the caller can read. */
const ONE_SHOT_CALLS = /^(create|parse|stream|runTools|generateContent(Stream)?|generateText|streamText)$/;
/** MCP transports that serialize each message. An in-memory transport hands the objects themselves to its client. */
const SERIALIZING_TRANSPORT = /^(Stdio|SSE|\w*StreamableHTTP)ServerTransport$/;

/** The options of a client, or of one of its calls, that cannot receive a request's objects. `fetch` receives text. */
const CLIENT_OPTIONS = new Set([
  ...splitWords("apiKey authToken baseURL organization project location apiVersion httpOptions timeout maxRetries"),
  ...splitWords("defaultHeaders defaultQuery headers query signal fetch fetchOptions"),
]);
/** The AI SDK options that never receive the tools. `repairToolCall` and `onStart`, among others, do. */
const AI_SDK_OPTIONS = new Set([
  ...splitWords("model tools toolChoice toolOrder activeTools system instructions prompt messages output stopWhen"),
  ...splitWords("maxOutputTokens maxRetries temperature topP topK seed stopSequences reasoning timeout abortSignal"),
  ...splitWords("headers providerOptions experimental_context runtimeContext toolsContext include prepareStep"),
  ...splitWords("onChunk onError onAbort onFinish onEnd onStepFinish onStepEnd"),
]);

/** Whether `options` is an object literal in which every property is a primitive or has a key in `allowedKeys`. */
function hasOnlyOptions(project: Project, options: Node, allowedKeys: ReadonlySet<string>): boolean {
  const value = unwrapExpression(options);
  const check = (node: Node): boolean => hasOnlyOptions(project, node, allowedKeys);
  if (value.type === "ConditionalExpression") return check(value.consequent) && check(value.alternate);
  if (value.type === "LogicalExpression" && value.operator === "&&") return check(value.right);
  if (value.type !== "ObjectExpression") return isPrimitive(project, value);
  return value.properties.every((part) =>
    part.type === "SpreadElement"
      ? check(part.argument)
      : allowedKeys.has(getPropertyName(part) ?? "") || isPrimitive(project, part.value),
  );
}

function getSdkExportName(project: Project, node: Node): string | undefined {
  const { specifier = "", path = [] } = traceConstantExpression(project, node).origins.at(-1)?.external ?? {};
  return isSdkPackage(specifier) ? (path.at(-1) ?? "default") : undefined;
}

/** The call of a method on `reference` or on one of its members, as in `client.beta.messages.create(…)`. */
function getMethodCall(reference: Node): CallNode | undefined {
  let member = skipParentWrappers(reference);
  while (member.parent?.type === "MemberExpression" && member.parent.object === member) {
    member = skipParentWrappers(member.parent);
  }
  return member === skipParentWrappers(reference) ? undefined : getCallAsCallee(member);
}

/** Whether `reference` is evaluated only after `call` has returned, given that `binding` is declared for each call. */
function isEvaluatedAfter(reference: Node, call: CallNode, binding: Binding): boolean {
  const getRegion = (node: Node): Node | undefined =>
    findAncestor(node, (one) => isFunction(one) || isLoop(one) || isClass(one));
  const region = getRegion(binding.id);
  return reference.start > call.end && getRegion(call) === region && getRegion(reference) === region;
}

interface SdkInstance {
  construction: CallNode;
  /** Every call of one of its methods. */
  methodCalls: CallNode[];
}

/**
 * The object whose method `call` invokes, if it is an instance of an SDK's own class that no code can have patched:
 * its variable is not exported, and is used only to call methods.
 */
function resolveSdkInstance(
  project: Project,
  call: CallNode,
  { ignoresLaterUses = false } = {},
): SdkInstance | undefined {
  const { value, origins } = traceConstantExpression(project, getRootObject(call.callee));
  if (value.type !== "NewExpression" || getSdkExportName(project, value.callee) === undefined) return undefined;
  const [origin, alias] = origins;
  if (!origin) return { construction: value, methodCalls: [call] };
  const { binding } = origin;
  if (alias || !binding || isExported(binding)) return undefined;
  const methodCalls = findReferences(binding)
    .filter((reference) => !(ignoresLaterUses && isEvaluatedAfter(reference, call, binding)))
    .map(getMethodCall);
  const name = getCalleeName(call);
  const patchPattern = new RegExp(String.raw`\.prototype\.${RegExp.escape(name)}\s*=[^=]`);
  const isPatched = project.findFilesWithWord(name, patchPattern).length > 0;
  return !isPatched && methodCalls.every((one) => one !== undefined) ? { construction: value, methodCalls } : undefined;
}

/** Whether `call` registers a tool with an MCP server of the SDK's own class, which only reads the definition. */
export function isReadOnlyRegistration(project: Project, call: CallNode): boolean {
  return resolveSdkInstance(project, call, { ignoresLaterUses: true }) !== undefined;
}

/** Whether the result of a `tools/list` handler can reach a client only as JSON text. */
function isSerializedListing(project: Project, result: Node): boolean {
  const handler = getEnclosingFunction(result);
  const registration = handler && getCallAsArgument(handler);
  const isSerializing = ({ arguments: [transport] }: CallNode): boolean => {
    const value = transport && resolveConstantExpression(project, transport);
    return value?.type === "NewExpression" && SERIALIZING_TRANSPORT.test(getSdkExportName(project, value.callee) ?? "");
  };
  const server = registration && resolveSdkInstance(project, registration);
  return server?.methodCalls.filter((call) => getCalleeName(call) === "connect").every(isSerializing) ?? false;
}

/** Whether `node` is a tool whose fields are all immutable or module constants, so that it allocates only itself. */
function isFlatTool(project: Project, node: Node): boolean {
  const definition = getDefinitionAt(unwrapExpression(node), project);
  const isShared = (value: Node): boolean => {
    const binding = resolveBinding(unwrapExpression(value));
    return isImmutable(project, value) || (binding !== undefined && isModuleLevel(binding));
  };
  if (definition?.node !== unwrapExpression(node) || (definition.form === "helper" && !isAuditedSdk(definition.sdk))) {
    return false;
  }
  return definition.fields?.properties.every((part) => part.type === "Property" && isShared(part.value)) ?? false;
}

/**
 * Whether `request` is proven to give `values`, which its body holds, to no code but the SDK's own. A wrapped or
 * subclassed client, middleware, a callback, an agent and an in-process MCP client could each write to them.
 */
export function isReadOnlyRequest(project: Project, { node, body, sdk }: Request, values: Node[]): boolean {
  if (sdk === "mcp") return isSerializedListing(project, body);
  if (node.type !== "CallExpression") return false;
  if (sdk === "ai") {
    // Middleware and the result's `request.body` get copies of the tools, but the original objects inside them.
    return (
      ONE_SHOT_CALLS.test(getSdkExportName(project, node.callee) ?? "") &&
      hasOnlyOptions(project, body, AI_SDK_OPTIONS) &&
      values.every((value) => isFlatTool(project, value))
    );
  }
  // A chat keeps the options that it is created with.
  const isOneShot = ONE_SHOT_CALLS.test(getCalleeName(node)) && !getMemberPath(node.callee).includes("chats");
  const client = isOneShot ? resolveSdkInstance(project, node) : undefined;
  const options = client && [...client.construction.arguments, ...node.arguments.slice(1)];
  return options?.every((one) => hasOnlyOptions(project, one, CLIENT_OPTIONS)) ?? false;
}
