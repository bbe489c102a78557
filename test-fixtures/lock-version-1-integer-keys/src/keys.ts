import { generateText, tool } from "ai";
import { z } from "zod";
export const TOOLS = {
  renew: tool({ description: "B.", inputSchema: z.object({}) }),
  "911": tool({ description: "Emergency.", inputSchema: z.object({}) }),
  reserve: tool({ description: "A.", inputSchema: z.object({}) }),
  "311": tool({ description: "City.", inputSchema: z.object({}) }),
};
export const TOOL_ORDER = Object.keys(TOOLS);
export const ask = (prompt: string) => generateText({ model: "anthropic/claude-sonnet-4.5", prompt, tools: TOOLS });
