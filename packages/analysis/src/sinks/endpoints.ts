import { getImportPath } from "../ast/imports.ts";
import { findProperty, getCalleeName, getReceiver, getStringValue, isCall, unwrapExpression } from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { resolveConstant } from "../module-graph/constant-values.ts";
import type { Project } from "../project/project.ts";
import type { Request } from "../models/requests.ts";
import { SDKS } from "../models/sdk-models.ts";
import type { SdkName } from "../models/sdk-models.ts";

/** A vendor's own API. A gateway or a compatible server is none of these, whatever format it accepts. */
export type Api = "anthropic-messages" | "openai-chat" | "openai-responses" | "bedrock-converse";

/** What receives a request. A field is undefined where the source does not show it. */
export interface Endpoint {
  sdk: SdkName | undefined;
  api: Api | undefined;
  modelId: string | undefined;
}

const MAX_MEMBER_DEPTH = 5;
const OPENAI_MODEL = /^(?:gpt-(?!oss)|o\d|chatgpt-|codex-)/;
const VENDOR_URL = /^https:\/\/api\.(?:openai|anthropic)\.com(?:\/|$)/;

/** AI SDK provider packages, with the API of their default model factory. */
const ADAPTER_APIS = new Map<string, Api>([
  ["@ai-sdk/anthropic", "anthropic-messages"],
  ["@ai-sdk/google-vertex/anthropic", "anthropic-messages"],
  ["@ai-sdk/amazon-bedrock/anthropic", "anthropic-messages"],
  ["@ai-sdk/amazon-bedrock", "bedrock-converse"],
  ["@ai-sdk/openai", "openai-responses"],
]);

interface Client {
  /** The package that the client comes from. */
  specifier: string | undefined;
  /** Whether its options name a server other than the vendor's. */
  hasCustomUrl: boolean;
}

function hasCustomUrl({ arguments: [argument] }: CallNode, project: Project): boolean {
  const options = argument && resolveConstant(argument, project);
  if (options?.type !== "ObjectExpression") return options !== undefined;
  const url = findProperty(options, "baseURL")?.value;
  return url !== undefined && !VENDOR_URL.test(getStringValue(resolveConstant(url, project)) ?? "");
}

/** The client at the root of a member chain such as `this.client.chat.completions`. */
function resolveClient(node: Node, project: Project, depth = 0): Client {
  const value = resolveConstant(node, project);
  if (isCall(value)) {
    return { specifier: getImportPath(value.callee)?.specifier, hasCustomUrl: hasCustomUrl(value, project) };
  }
  if (value.type === "MemberExpression" && depth < MAX_MEMBER_DEPTH) {
    return resolveClient(value.object, project, depth + 1);
  }
  return { specifier: getImportPath(value)?.specifier, hasCustomUrl: false };
}

/** The API behind an AI SDK model such as `openai.chat("gpt-5")`. */
function inferAdapterApi(model: CallNode, modelId: string | undefined, project: Project): Api | undefined {
  const { specifier = "", hasCustomUrl } = resolveClient(model.callee, project);
  const api = ADAPTER_APIS.get(specifier);
  if (api !== "openai-responses") return hasCustomUrl && !modelId?.includes("claude") ? undefined : api;
  if (hasCustomUrl) return undefined;
  const factory = getReceiver(model) && getCalleeName(model);
  return factory === "chat" ? "openai-chat" : factory === "completion" ? undefined : api;
}

function inferClientApi({ sdk, node }: Request, modelId: string | undefined, project: Project): Api | undefined {
  if (sdk === "bedrock") return "bedrock-converse";
  if (sdk === "openai-agents") {
    return modelId === undefined || OPENAI_MODEL.test(modelId) ? "openai-responses" : undefined;
  }
  if (!isCall(node)) return undefined;
  const { specifier, hasCustomUrl } = resolveClient(unwrapExpression(node.callee), project);
  if (sdk === "anthropic") return hasCustomUrl && !modelId?.includes("claude") ? undefined : "anthropic-messages";
  if (sdk !== "openai-chat" && sdk !== "openai-responses") return undefined;
  // Groq, OpenRouter and others copy the shape of OpenAI's client, but not its options.
  const isVendorClient = specifier !== undefined && SDKS[sdk].packages.test(specifier);
  if (hasCustomUrl || (specifier !== undefined && !isVendorClient)) return undefined;
  return (modelId === undefined ? isVendorClient : OPENAI_MODEL.test(modelId)) ? sdk : undefined;
}

/** The model and API behind `request`, from its client's construction and its `model`, not from the call's shape. */
export function inferEndpoint(request: Request, project: Project): Endpoint {
  const { sdk, options } = request;
  const field = options && (findProperty(options, "model") ?? findProperty(options, "modelId"));
  const model = field && resolveConstant(field.value, project);
  const id = isCall(model) ? model.arguments[0] : model;
  const modelId = getStringValue(id && resolveConstant(id, project));
  if (sdk !== "ai" && sdk !== "mastra") return { sdk, modelId, api: inferClientApi(request, modelId, project) };
  return { sdk, modelId, api: isCall(model) ? inferAdapterApi(model, modelId, project) : undefined };
}

/** Whether the model accepts `tool_addition` and `tool_removal` blocks. */
export function supportsToolChanges({ api, modelId = "" }: Endpoint): boolean {
  return api === "anthropic-messages" && /claude-(?:opus-4-8|(?:opus|fable|mythos)-5)/.test(modelId);
}

/** Whether the model rejects a forced tool choice, which `@ai-sdk/anthropic` emulates by sending that tool alone. */
export function rejectsForcedToolChoice({ api, modelId = "" }: Endpoint): boolean {
  return api === "anthropic-messages" && /claude-(?:(?:opus|sonnet)-5-[56]|fable-5-[12])/.test(modelId);
}
