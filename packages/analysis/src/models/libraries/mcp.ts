import type { SdkModel } from "../library-model.ts";

export const mcp: SdkModel = {
  packages: /^(@modelcontextprotocol\/|fastmcp$|mcp-handler$)/,
  isAudited: true,
  toolType: { from: "@modelcontextprotocol/sdk/types.js", name: "Tool", schemaKey: "inputSchema" },
  types: ["Tool"],
};
