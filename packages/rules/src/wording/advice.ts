import { inferEndpoint, supportsToolChanges } from "@prompt-cache/analysis";
import type { Endpoint, Project, Request } from "@prompt-cache/analysis";

// Each piece of advice is an imperative clause of at most 100 characters. Without an endpoint it holds on every API.

const REJECT_IN_HANDLER = "reject the call in the tool's handler";

function getEndpoint(request: Request | undefined, project: Project): Endpoint {
  return request ? inferEndpoint(request, project) : { sdk: undefined, api: undefined, modelId: undefined };
}

/** Whether the request is written in the API's own format, rather than in a framework's. */
function isRawRequest({ sdk }: Endpoint): boolean {
  return sdk === "anthropic" || sdk === "openai-chat" || sdk === "openai-responses";
}

function isOpenAI({ api }: Endpoint): boolean {
  return api === "openai-chat" || api === "openai-responses";
}

/** How to restrict the tools that the model may call while `tools` stays the same. */
export function getRestrictionAdvice(request: Request | undefined, project: Project): string {
  const endpoint = getEndpoint(request, project);
  if (isRawRequest(endpoint)) {
    if (isOpenAI(endpoint)) return "set `tool_choice` to `allowed_tools`";
    if (supportsToolChanges(endpoint)) return "append a `tool_removal` block (beta)";
  } else if (endpoint.sdk === "ai") {
    // Unlike `activeTools`, `allowedTools` does not stop the SDK from running an excluded tool.
    if (endpoint.api === "openai-responses") return "set `openai.allowedTools`, and check in `execute`";
    if (supportsToolChanges(endpoint)) return "append `anthropic.toolChanges`, and check in `execute`";
  }
  return REJECT_IN_HANDLER;
}

/** How to make a tool available in the middle of a conversation while `tools` stays the same. */
export function getAdditionAdvice(request: Request | undefined, project: Project): string {
  const endpoint = getEndpoint(request, project);
  if (endpoint.sdk === "openai-responses" && isOpenAI(endpoint)) return "append an `additional_tools` input item";
  if (endpoint.sdk === "anthropic" && supportsToolChanges(endpoint)) {
    return "set `defer_loading` and append a `tool_addition` block (beta)";
  }
  return getRestrictionAdvice(request, project);
}

/** How to get a text reply from one request that still sends the tools. */
export function getTextReplyAdvice(request: Request | undefined, project: Project): string {
  const endpoint = getEndpoint(request, project);
  if (isOpenAI(endpoint) && isRawRequest(endpoint)) return 'set `tool_choice: "none"`';
  if (isOpenAI(endpoint) && endpoint.sdk === "ai") return 'set `toolChoice: "none"`';
  // On Claude a changed `tool_choice` invalidates the messages, and some adapters drop the tools for "none".
  return "ask for a text reply in the last message";
}
