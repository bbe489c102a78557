import { createSources, prefixNames } from "../flow-model.ts";
import type { FlowModel } from "../flow-model.ts";

export const mcpClients: FlowModel = {
  sources: createSources("listing", [
    "@langchain/mcp-adapters:loadMcpTools()",
    "@langchain/mcp-adapters:MultiServerMCPClient().getTools()",
    ...prefixNames("@openai/", "agents:getAllMcpTools() agents-core:getAllMcpTools()"),
    ...["ai", "@ai-sdk/mcp"].flatMap((name) =>
      prefixNames(`${name}:`, "createMCPClient().tools() experimental_createMCPClient().tools()"),
    ),
    ...prefixNames("@mastra/mcp:MCPClient().", "getTools() getToolsets() listToolsets()"),
  ]),
};
