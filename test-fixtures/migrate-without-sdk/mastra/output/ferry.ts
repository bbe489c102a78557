import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";

const READ_TIMETABLE_DESCRIPTION = "List the day's crossings.";

const READ_TIMETABLE_SCHEMA = z.object({ day: z.string() });

const BOOK_CROSSING_DESCRIPTION = "Book a crossing.";

const BOOK_CROSSING_SCHEMA = z.object({ at: z.string() });

const CANCEL_CROSSING_DESCRIPTION = "Cancel a crossing.";

const CANCEL_CROSSING_SCHEMA = z.object({ at: z.string() });

// Order is part of the prompt cache's key: add new tools at the end.
const TOOL_ORDER = ["timetable", "book", "cancel"] as const;

/** Returns the same tools, with their keys in the given order. */
function withOrder<T extends object>(order: readonly (keyof T)[], tools: T): T {
  const names = order.filter((name) => name in tools);
  const entries = names.map((name) => [name, tools[name]]);
  return { ...Object.fromEntries(entries), ...tools };
}

export function ferryAgent(passenger: string, isCrew: boolean) {
  return new Agent({
    name: "Ferry desk",
    instructions: "Help with crossings.",
    model: "anthropic/claude-opus-5",
    tools: withOrder(TOOL_ORDER, {
      // The model sees the key, not the id.
      timetable: createTool({
        id: "read-timetable",
        description: READ_TIMETABLE_DESCRIPTION,
        inputSchema: READ_TIMETABLE_SCHEMA,
        execute: async ({ day }) => `No crossings on ${day}`,
      }),
      book: createTool({
        id: "book-crossing",
        description: BOOK_CROSSING_DESCRIPTION,
        inputSchema: BOOK_CROSSING_SCHEMA,
        execute: async ({ at }) => `${passenger} sails at ${at}`,
      }),
      ...(isCrew && {
        cancel: createTool({
          id: "cancel-crossing",
          description: CANCEL_CROSSING_DESCRIPTION,
          inputSchema: CANCEL_CROSSING_SCHEMA,
          execute: async ({ at }) => `Cancelled ${at}`,
        }),
      }),
    }),
  });
}
