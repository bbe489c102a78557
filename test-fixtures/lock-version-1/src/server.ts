import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { registerShelfTools } from "./shelves.js";

const server = new McpServer({ name: "library", version: "1.0.0" });
server.registerTool("find_book", { description: "Find a book.", inputSchema: { title: z.string() } }, () => ({ content: [] }));
registerShelfTools(server);
server.registerTool("lend_book", { description: "Lend a book." }, () => ({ content: [] }));
