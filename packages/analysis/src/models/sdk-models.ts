import { LIBRARY_MODELS } from "./libraries/index.ts";
import type { SdkModel } from "./library-model.ts";

export type { SdkModel, ToolType } from "./library-model.ts";

export type SdkName = keyof typeof LIBRARY_MODELS;

/** Everything that the analysis knows about particular SDKs. */
export const SDKS: Record<SdkName, SdkModel> = LIBRARY_MODELS;
export const SDK_ENTRIES = Object.entries(SDKS) as [SdkName, SdkModel][];

/** Fields that hold a schema only in a tool. */
export const TOOL_SCHEMA_KEYS = ["input_schema", "inputSchema", "parametersJsonSchema"];
/** Fields that hold a tool's schema, and that are also common outside tools. */
export const LOOSE_SCHEMA_KEYS = ["parameters", "schema", "args"];
export const SCHEMA_KEYS = [...TOOL_SCHEMA_KEYS, ...LOOSE_SCHEMA_KEYS];
/** Fields with sample inputs, which the model is shown beside the schema. */
export const EXAMPLE_KEYS = ["input_examples", "inputExamples"];
export const HANDLER_KEYS = ["execute", "handler", "run", "func", "function", "invoke", "call", "callback", "cb"];
/** Fields of a hosted MCP tool that reach the model, with the part that each stands for. */
export const HOSTED_FIELDS = new Map<string, "name" | "description">([
  ["server_label", "name"],
  ["server_description", "description"],
]);

/** Fields under which a provider's format nests the definition. */
export const ENVELOPE_KEYS = ["function", "toolSpec", "custom"];
/** Fields that hold a request's conversation. */
export const HISTORY_KEYS = ["messages", "input", "contents", "prompt"];
/** Fields that name a request's model. A body for Bedrock's InvokeModel has only the API version. */
export const MODEL_KEYS = ["model", "anthropic_version"];
/** Fields that hold a request's system prompt. */
export const SYSTEM_KEYS = [
  "system",
  "instruction",
  "instructions",
  "systemPrompt",
  "systemPrompts",
  "systemInstruction",
];
/** Fields that mark the end of a cached prefix. */
export const MARKER_KEYS = ["cache_control", "cacheControl", "cachePoint"];
export const DEFERRED_KEYS = ["defer_loading", "deferLoading"];
/** Fields that narrow a request's tools by name before it is sent. */
export const ACTIVE_TOOLS_KEYS = ["activeTools", "experimental_activeTools"];
/** Hooks whose result overrides a request's options for one step or call. */
export const STEP_HOOK_KEYS = ["prepareStep", "experimental_prepareStep", "prepareCall"];
/** MCP's call for a server's tools. A function of this name is a listing too, and is checked where its result is sent. */
export const LISTING_METHOD = "listTools";

/** Whether `specifier` names an audited SDK, whose model replaces its source. */
export function isSdkPackage(specifier: string): boolean {
  return SDK_ENTRIES.some(([, { packages, isAudited }]) => isAudited && packages.test(specifier));
}

export function isAuditedSdk(sdk: SdkName | undefined): boolean {
  return sdk !== undefined && SDKS[sdk].isAudited === true;
}

/** The key of `rows` that matches the end of a member path: its last two names, or else its last name. */
export function findRowKey(rows: object | undefined, path: string[]): string | undefined {
  return rows && [path.slice(-2).join("."), path.at(-1) ?? ""].find((key) => Object.hasOwn(rows, key));
}

/** The last name of each key of `rows`. */
export function getRowNames(rows: object = {}): string[] {
  return Object.keys(rows).map((key) => key.slice(key.lastIndexOf(".") + 1));
}
