import Anthropic from "@anthropic-ai/sdk";

export interface Venue {
  title: string;
  dishes: string[];
}

const client = new Anthropic();

const CALL_WAITER_TOOL = {
  name: "call_waiter",
  description: "Call a waiter to the table.",
  input_schema: { type: "object", properties: { venue: { type: "string" } } },
} satisfies Anthropic.Tool;

// Order is part of the prompt cache's key: add new tools at the end.
const TOOL_ORDER = ["reserve_table", "order_dish", "call_waiter"] as const;

/** Lists the tools in the given order. */
function inOrder<Name extends string, T>(
  order: readonly Name[],
  tools: Record<Name, T>,
): T[] {
  return order.map((name) => tools[name]);
}

export async function host(venue: Venue, guestSays: string) {
  const { dishes } = venue;
  const response = await client.messages.create({
    model: "claude-opus-5",
    max_tokens: 400,
    tools: inOrder<string, Anthropic.Tool>(TOOL_ORDER, {
      reserve_table: {
        name: "reserve_table",
        description: `Reserve a table at ${venue.title}.`,
        input_schema: { type: "object", properties: { guests: { type: "integer" } }, required: ["guests"] },
      },
      order_dish: {
        name: "order_dish",
        description: "Order one dish from the menu.",
        input_schema: {
          type: "object",
          properties: { dish: { type: "string", enum: dishes } }, // differs per venue
        },
      },
      call_waiter: CALL_WAITER_TOOL,
    }),
    messages: [{ role: "user", content: guestSays }],
  });
  return response.content;
}
