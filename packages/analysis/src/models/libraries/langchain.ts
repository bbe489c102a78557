import type { SdkModel } from "../library-model.ts";

export const langchain: SdkModel = {
  packages: /^(langchain|deepagents|@langchain\/[\w-]+)(\/|$)/,
  isAudited: true,
  helpers: { tool: { handler: 0, config: 1 }, DynamicStructuredTool: { config: 0 }, DynamicTool: { config: 0 } },
  types: ["StructuredTool", "StructuredToolInterface", "DynamicStructuredTool", "Tool"],
  functions: {
    createAgent: ["tools"],
    createReactAgent: ["tools"],
    createToolCallingAgent: ["tools"],
    createDeepAgent: ["tools"],
    createMiddleware: ["tools"],
  },
  methods: { bindTools: [] },
};
