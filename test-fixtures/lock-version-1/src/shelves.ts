import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

export function registerShelfTools(server: McpServer) {
  server.registerTool("list_shelves", { description: "List the shelves." }, () => ({ content: [] }));
  server.registerTool("read_shelf", { description: "Read a shelf.", inputSchema: { id: z.number().min(1) } }, () => ({ content: [] }));
}
