import type { SdkModel } from "../library-model.ts";

export const ai: SdkModel = {
  packages: /^(ai|@ai-sdk\/provider-utils)$/,
  isAudited: true,
  helpers: { tool: { config: 0 }, dynamicTool: { config: 0 } },
  types: ["Tool", "ToolSet"],
  toolType: { from: "ai", name: "Tool", record: "ToolSet" },
  toolOrderSince: ["ai", 7],
  schemaAdapters: ["jsonSchema", "zodSchema"],
  functions: {
    generateText: ["tools"],
    streamText: ["tools"],
    ToolLoopAgent: ["tools"],
    Experimental_Agent: ["tools"],
  },
  keyedByName: true,
};
