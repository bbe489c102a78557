import { generateText, tool } from "ai";
import { z } from "zod";
const TOOLS = {
  renew: tool({ description: "B.", inputSchema: z.object({}) }),
  "911": tool({ description: "Emergency.", inputSchema: z.object({}) }),
  reserve: tool({ description: "A.", inputSchema: z.object({}) }),
};
/** @append-only */
export const TOOL_ORDER = ["renew", "911", "reserve"] as const;
export const ask = (prompt: string) => generateText({ model: "anthropic/claude-sonnet-4.5", prompt, tools: Object.fromEntries(TOOL_ORDER.map((name) => [name, TOOLS[name]])) });
