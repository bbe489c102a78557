import type { SdkModel } from "../library-model.ts";

export const openaiResponses: SdkModel = {
  packages: /^openai(\/|$)/,
  isAudited: true,
  provider: "openai",
  helpers: { zodResponsesFunction: { config: 0 } },
  types: ["FunctionTool", "Tool"],
  toolType: { from: "openai", name: "OpenAI.Responses.FunctionTool", union: "OpenAI.Responses.Tool" },
  methods: { "responses.create": ["tools"], "responses.parse": ["tools"], "responses.stream": ["tools"] },
};
