import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";

export function ferryAgent(passenger: string, isCrew: boolean) {
  return new Agent({
    name: "Ferry desk",
    instructions: "Help with crossings.",
    model: "anthropic/claude-opus-5",
    tools: {
      // The model sees the key, not the id.
      timetable: createTool({
        id: "read-timetable",
        description: "List the day's crossings.",
        inputSchema: z.object({ day: z.string() }),
        execute: async ({ day }) => `No crossings on ${day}`,
      }),
      book: createTool({
        id: "book-crossing",
        description: "Book a crossing.",
        inputSchema: z.object({ at: z.string() }),
        execute: async ({ at }) => `${passenger} sails at ${at}`,
      }),
      ...(isCrew && {
        cancel: createTool({
          id: "cancel-crossing",
          description: "Cancel a crossing.",
          inputSchema: z.object({ at: z.string() }),
          execute: async ({ at }) => `Cancelled ${at}`,
        }),
      }),
    },
  });
}
