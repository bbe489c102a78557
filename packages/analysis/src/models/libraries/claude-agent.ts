import type { SdkModel } from "../library-model.ts";

export const claudeAgent: SdkModel = {
  packages: /^@anthropic-ai\/claude-(agent-sdk|code)(\/|$)/,
  isAudited: true,
  provider: "anthropic",
  helpers: { tool: { name: 0, description: 1, schema: 2, handler: 3 } },
  functions: { createSdkMcpServer: ["tools"] },
};
