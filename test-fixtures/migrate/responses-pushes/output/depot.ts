import type { Tool } from "openai/resources/responses/responses";
import { openai } from "./client.js";

const NEXT_STOP_DESCRIPTION = "Give the next stop on the route.";

const REASSIGN_DESCRIPTION = "Give a route to another driver.";

// Order is part of the prompt cache's key: add new tools at the end.
const TOOL_ORDER = ["next_stop", "reassign", "clock_out"] as const;

/** Lists the tools that are present, in the given order. */
function inOrder<Name extends string, T>(
  order: readonly Name[],
  tools: { [Key in Name]?: T },
): T[] {
  const names = order.filter((name) => name in tools);
  return names.map((name) => tools[name] as T);
}

export function dispatch(input: string, role: "driver" | "manager", extras: Tool[]) {
  const tools: Tool[] = inOrder<string, Tool>(TOOL_ORDER, {
    next_stop: {
      type: "function",
      name: "next_stop",
      description: NEXT_STOP_DESCRIPTION,
      parameters: { type: "object", properties: {} },
      strict: false,
    },
    // Drivers must not see this.
    ...(role === "manager" ? {
      reassign: {
        type: "function",
        name: "reassign",
        description: REASSIGN_DESCRIPTION,
        parameters: { type: "object", properties: { driver: { type: "string" } } },
        strict: false,
      },
    } : {}),
    clock_out: { type: "function", name: "clock_out", parameters: null, strict: false },
  });
  tools.push({ type: "web_search" }, ...extras);

  return openai.responses.create({ model: "gpt-5.6-sol", input, tools });
}
