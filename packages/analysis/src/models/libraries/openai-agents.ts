import type { SdkModel } from "../library-model.ts";

export const openaiAgents: SdkModel = {
  packages: /^@openai\/agents(-core|-realtime)?(\/|$)/,
  isAudited: true,
  provider: "openai",
  helpers: { tool: { config: 0 } },
  types: ["Tool", "FunctionTool"],
  functions: { Agent: ["tools"], RealtimeAgent: ["tools"] },
  methods: { "Agent.create": ["tools"] },
};
