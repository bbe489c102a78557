import Anthropic from "@anthropic-ai/sdk";
import { loadTools } from "library-plugins";

const TOOL_ORDER = ["renew", "reserve"] as const;
const TOOLS = {
  renew: { name: "renew_loan", description: "Renew a loan.", input_schema: { type: "object" } },
  reserve: { name: "reserve", description: "Reserve a book.", strict: true, input_schema: { type: "object" } },
};
const staffTools = [{ name: "waive_fine", description: "Waive a fine.", input_schema: { type: "object" } }];

export const KIOSK_TOOLS = [TOOLS.reserve, ...loadTools("kiosk"), TOOLS.renew];

export function ask(messages) {
  const tools = [...TOOL_ORDER.map((name) => TOOLS[name]), ...staffTools, ...loadTools("desk")];
  return new Anthropic().messages.create({ model: "claude-opus-5", max_tokens: 100, messages, tools });
}
