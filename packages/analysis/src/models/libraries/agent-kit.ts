import type { SdkModel } from "../library-model.ts";

export const agentKit: SdkModel = {
  packages: /^@inngest\/agent-kit$/,
  helpers: { createTool: { config: 0 } },
  functions: { createAgent: ["tools"], createRoutingAgent: ["tools"] },
};
