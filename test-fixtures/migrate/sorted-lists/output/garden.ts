import Anthropic from "@anthropic-ai/sdk";
import { CATALOGUE } from "./catalogue.js";

const client = new Anthropic();

// Order is part of the prompt cache's key: add new tools at the end.
const TEND_TOOL_ORDER = ["Prune", "mulch", "water"];

export function tend(content: string) {
  const tools = [...CATALOGUE].sort(
    (a, b) => TEND_TOOL_ORDER.indexOf(a.name) - TEND_TOOL_ORDER.indexOf(b.name),
  );
  return client.messages.create({ model: "claude-opus-5", max_tokens: 64, messages: [{ role: "user", content }], tools });
}

const WEIGH_TOOL = {
  name: "weigh",
  description: "Weigh a crop.",
  input_schema: { type: "object" as const },
};

const PICK_TOOL = {
  name: "pick",
  description: "Pick what is ripe.",
  input_schema: { type: "object" as const },
};

const STORE_TOOL = {
  name: "store",
  description: "Store a crop.",
  input_schema: { type: "object" as const },
};

// Order is part of the prompt cache's key: add new tools at the end.
const HARVEST_TOOL_ORDER = ["pick", "store", "weigh"] as const;
const HARVEST_TOOLS = { weigh: WEIGH_TOOL, pick: PICK_TOOL, store: STORE_TOOL };

export function harvest(content: string) {
  return client.messages.create({
    model: "claude-opus-5",
    max_tokens: 64,
    messages: [{ role: "user", content }],
    tools: HARVEST_TOOL_ORDER.map((name) => HARVEST_TOOLS[name]),
  });
}
