// Every request field that the model of a prefix knows, by dotted path. Any other field is reported as unknown.
import type { Section } from "./model.ts";

/** Bedrock shares the `claude` entry. */
export type ModelFamily = "claude" | "openai" | "gemini" | "prefix";

/** The first section that a change invalidates, by model family. With no entry, a change has no effect. */
export interface SettingRule extends Partial<Record<ModelFamily, Section | "unknown">> {
  /** The setting's names in the different APIs. */
  paths: string[];
  /** Values, as JSON, that are equivalent to omitting the setting. */
  defaults?: string[];
}

export const CLAUDE_EFFORT_PATHS = ["output_config.effort", "reasoning_effort", "reasoning.effort"];

export const SETTING_RULES: readonly SettingRule[] = [
  { paths: ["cache_salt"], claude: "tools", openai: "tools", gemini: "tools", prefix: "tools" },
  {
    paths: ["tool_choice", "function_call", "toolConfig.toolChoice"],
    claude: "messages",
    gemini: "unknown",
    defaults: ['"auto"', '{"type":"auto"}', '{"type":"auto","disable_parallel_tool_use":false}', '{"auto":{}}'],
  },
  { paths: ["parallel_tool_calls"], claude: "messages", openai: "tools", defaults: ["true"] },
  { paths: ["thinking", "reasoning.max_tokens"], claude: "messages", openai: "unknown", gemini: "unknown" },
  { paths: CLAUDE_EFFORT_PATHS, claude: "messages", openai: "tools", gemini: "unknown" },
  {
    paths: ["output_config.format", "output_format", "response_format", "text.format", "outputConfig.textFormat"],
    claude: "tools",
    openai: "tools",
    gemini: "unknown",
    defaults: ['{"type":"text"}'],
  },
  { paths: ["speed"], claude: "system", defaults: ['"standard"'] },
  { paths: ["verbosity", "text.verbosity"], claude: "unknown", openai: "tools", defaults: ['"medium"'] },
  { paths: ["prompt", "prompt_cache_key"], openai: "tools" },
  { paths: ["service_tier"], openai: "tools", defaults: ['"auto"', '"default"'] },
  { paths: ["context_management"], claude: "unknown", openai: "unknown" },
  { paths: ["cachedContent", "cached_content"], gemini: "tools" },
  {
    paths: [
      "toolConfig.functionCallingConfig",
      "tool_config",
      "thinkingConfig",
      "responseSchema",
      "responseJsonSchema",
    ],
    gemini: "unknown",
  },
];

/** Objects whose fields mean the same as at the top level of a body. */
export const TRANSPARENT_CONTAINERS = new Set([
  "additionalModelRequestFields",
  "config",
  "generationConfig",
  "generation_config",
  "inferenceConfig",
]);

/** Objects whose fields are listed one by one, as in `text.format`. */
export const NAMED_CONTAINERS = new Set(["output_config", "outputConfig", "reasoning", "text", "toolConfig"]);

/** Fields that hold tool definitions or servers, and so possibly credentials. */
export const TOOL_FIELDS = new Set(["tools", "functions", "toolConfig.tools", "mcp_servers"]);

/** Fields that hold the prompt's content, the model or cache options, or that identify the format. */
export const CONTENT_FIELDS = new Set(
  `model modelId anthropic_version system instructions systemInstruction system_instruction messages input contents
   cache_control prompt_cache_options prompt_cache_retention thread conversation previous_response_id
   previous_interaction_id`.split(/\s+/),
);

/** Sampling, transport and metadata fields, which are not rendered into the prompt. */
export const NEUTRAL_FIELDS = new Set(
  `max_tokens max_completion_tokens max_output_tokens maxTokens maxOutputTokens max_tool_calls temperature top_p top_k
   topP topK stop stop_sequences stopSequences seed n candidateCount frequency_penalty presence_penalty
   frequencyPenalty presencePenalty logit_bias logprobs top_logprobs prediction stream stream_options store include
   background metadata requestMetadata labels user safety_identifier safetySettings diagnostics reasoning.summary
   additionalModelResponseFieldPaths`.split(/\s+/),
);
