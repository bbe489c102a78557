import { Agent, tool } from "@openai/agents";
import { z } from "zod";
import { findBooking } from "./find-booking.js";

const LATE_CHECKOUT_DESCRIPTION = "Extend a stay by some hours.";

const LATE_CHECKOUT_SCHEMA = z.object({ hours: z.number() });

const FETCH_BAGS_DESCRIPTION = "Bring a guest's bags down.";

const FETCH_BAGS_SCHEMA = z.object({ count: z.number() });

// Order is part of the prompt cache's key: add new tools at the end.
const PORTER_TOOL_ORDER = ["find_booking", "fetch_bags"] as const;

// Order is part of the prompt cache's key: add new tools at the end.
const RECEPTIONIST_TOOL_ORDER = ["late_checkout", "find_booking"] as const;

/** Lists the tools in the given order. */
function inOrder<Name extends string, T>(order: readonly Name[], tools: Record<Name, T>): T[] {
  return order.map((name) => tools[name]);
}

export function staff(guest: string) {
  // Only the front desk may do this.
  const lateCheckout = tool({
    name: "late_checkout",
    description: LATE_CHECKOUT_DESCRIPTION,
    parameters: LATE_CHECKOUT_SCHEMA,
    execute: ({ hours }) => `Until ${11 + hours}:00`,
  });

  const porter = new Agent({
    name: "Porter",
    model: "gpt-5.6-sol",
    tools: inOrder(PORTER_TOOL_ORDER, {
      find_booking: findBooking,
      fetch_bags: tool({
        name: "fetch_bags",
        description: FETCH_BAGS_DESCRIPTION,
        parameters: FETCH_BAGS_SCHEMA,
        execute: ({ count }) => `${count} bags for ${guest}`,
      }),
    }),
  });
  const receptionist = new Agent({
    name: "Reception",
    model: "gpt-5.6-sol",
    tools: inOrder(RECEPTIONIST_TOOL_ORDER, { late_checkout: lateCheckout, find_booking: findBooking }),
  });
  return [porter, receptionist];
}
