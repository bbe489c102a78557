import type { SdkModel } from "../library-model.ts";

export const piAgent: SdkModel = {
  packages: /^@(mariozechner|earendil-works)\/pi-agent-core$/,
  types: ["AgentTool"],
  functions: { Agent: ["initialState", "tools"] },
};
