import type { SdkModel } from "../library-model.ts";

export const openaiChat: SdkModel = {
  packages: /^openai(\/|$)/,
  isAudited: true,
  provider: "openai",
  helpers: { zodFunction: { config: 0 } },
  types: ["ChatCompletionTool", "ChatCompletionFunctionTool"],
  toolType: { from: "openai", name: "OpenAI.ChatCompletionTool" },
  methods: {
    "completions.create": ["tools"],
    "completions.parse": ["tools"],
    "completions.stream": ["tools"],
    "completions.runTools": ["tools"],
  },
};
