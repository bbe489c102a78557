import type { SdkModel } from "../library-model.ts";

export const anthropic: SdkModel = {
  packages: /^@anthropic-ai\/(sdk|bedrock-sdk|vertex-sdk|foundry-sdk)(\/|$)/,
  isAudited: true,
  provider: "anthropic",
  helpers: { betaZodTool: { config: 0 }, betaTool: { config: 0 }, betaStandardSchemaTool: { config: 0 } },
  types: ["Tool", "ToolUnion", "BetaTool", "BetaToolUnion"],
  toolType: {
    from: "@anthropic-ai/sdk",
    name: "Anthropic.Tool",
    union: "Anthropic.ToolUnion",
    schemaKey: "input_schema",
  },
  betaToolType: {
    from: "@anthropic-ai/sdk",
    name: "Anthropic.Beta.BetaTool",
    union: "Anthropic.Beta.BetaToolUnion",
    schemaKey: "input_schema",
  },
  methods: {
    "messages.create": ["tools"],
    "messages.stream": ["tools"],
    "messages.parse": ["tools"],
    "messages.toolRunner": ["tools"],
    "messages.thread": ["tools"],
  },
};
