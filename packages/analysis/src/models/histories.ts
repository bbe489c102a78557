import { getOption } from "../ast/expressions.ts";
import { getImportPath } from "../ast/imports.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import {
  getCallAsArgument,
  getMemberPath,
  getPropertyName,
  getStringValue,
  skipParentWrappers,
  someNode,
} from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { STEP_HOOK_KEYS } from "./sdk-models.ts";

/** The message types of SDKs and hosts. A project's own type counts if it has a `role`. */
export const MESSAGE_TYPES =
  /^(?:(?:Beta)?MessageParam|ChatCompletionMessageParam|ResponseInput(?:Item)?|AgentInputItem|(?:Model|Core|UI|Base|Agent|MastraDB)Message|LanguageModelV\d(?:Message|Prompt))$/;

/** Fields of a message or block that the model reads. */
export const CONTENT_KEYS = ["content", "parts", "text", "output", "result"];
/** Fields of a block that locate a file. */
export const URL_KEYS = ["url", "image", "image_url", "file_url", "fileUri"];

export const BLOCK_TYPE = /^(?:input_)?(?:text|image|image_url|file|document)$/;

/** Storage SDK functions whose result holds the time of the call, unless an option sets that. */
export const URL_SIGNERS = [
  "getSignedUrl",
  "getSignedUrlPromise",
  "createSignedUrl",
  "presignedGetObject",
  "presignedUrl",
  "generateSasUrl",
];
export const SIGNING_TIME_KEYS = ["signingDate", "accessibleAt", "startsOn"];

/** Hooks that get the history before each request. The host sends what they return or write, and does not store it. */
const HOOK_KEYS = [
  ...STEP_HOOK_KEYS,
  "experimental.chat.messages.transform",
  "transformContext",
  "transformParams",
  "contextHandler",
  "wrapModelCall",
  "callModelInputFilter",
  "preModelHook",
];

/** Whether `use`, a function or a reference to one, is registered as such a hook. */
export function isHistoryHook(use: Node): boolean {
  const call = getCallAsArgument(use);
  if (call) return getStringValue(call.arguments[0]) === "context";
  const { parent } = skipParentWrappers(use);
  const name = parent?.type === "AssignmentExpression" ? getMemberPath(parent.left).at(-1) : getPropertyName(parent);
  return HOOK_KEYS.includes(name ?? "");
}

/** A library function that cuts a history relative to its end. */
interface TrimmerModel {
  packages: RegExp;
  effect: "window" | "pruning";
  /** The history that the call cuts, if its options make the cut move. */
  getHistory(call: CallNode): Node | undefined;
}

export const TRIMMERS = new Map<string, TrimmerModel>([
  [
    "pruneMessages",
    {
      packages: /^ai$/,
      effect: "pruning",
      getHistory({ arguments: [options] }) {
        const policies = ["toolCalls", "reasoning"].flatMap((key) => getOption(options, key) ?? []);
        const isRelative = (node: Node): boolean => getStringValue(node)?.startsWith("before-last") ?? false;
        return policies.some((policy) => someNode(resolveInitializer(policy), isRelative))
          ? getOption(options, "messages")
          : undefined;
      },
    },
  ],
  [
    "trimMessages",
    {
      packages: /^(?:langchain|@langchain\/core\/messages)$/,
      effect: "window",
      getHistory: ({ arguments: [history, options] }) =>
        options && getStringValue(getOption(options, "strategy")) !== "first" ? history : undefined,
    },
  ],
  [
    "takeRight",
    { packages: /^(?:lodash(?:-es)?|es-toolkit)$/, effect: "window", getHistory: (call) => call.arguments[0] },
  ],
]);

export function findTrimmer(call: CallNode): TrimmerModel | undefined {
  const { specifier = "", path = [] } = getImportPath(call.callee) ?? {};
  const model = TRIMMERS.get(path.at(-1) ?? "");
  return model?.packages.test(specifier) ? model : undefined;
}
