import type { SdkModel } from "../library-model.ts";

export const mastra: SdkModel = {
  packages: /^@mastra\/(core|mcp)(\/|$)/,
  isAudited: true,
  helpers: { createTool: { config: 0 } },
  functions: { Agent: ["tools"], MCPServer: ["tools"] },
  keyedByName: true,
};
