import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { z } from "zod";

const client = new Anthropic();

const ADD_VAT_DESCRIPTION = "Add VAT to an amount.";

const ADD_VAT_SCHEMA = z.object({ amount: z.number() });

const POST_ENTRY_DESCRIPTION = "Post an amount to the ledger.";

// Order is part of the prompt cache's key: add new tools at the end.
const KEEP_BOOKS_TOOL_ORDER = ["add_vat", "post_entry"] as const;

/** Lists the tools in the given order. */
function inOrder<Name extends string, T>(
  order: readonly Name[],
  tools: Record<Name, T>,
): T[] {
  return order.map((name) => tools[name]);
}

export async function keepBooks(entries: number[], content: string) {
  await client.beta.messages.toolRunner({
    model: "claude-opus-5",
    max_tokens: 256,
    messages: [{ role: "user", content }],
    tools: inOrder(KEEP_BOOKS_TOOL_ORDER, {
      add_vat: betaZodTool({
        name: "add_vat",
        description: ADD_VAT_DESCRIPTION,
        inputSchema: ADD_VAT_SCHEMA,
        run: ({ amount }) => (amount * 1.2).toFixed(2),
      }),
      post_entry: betaTool({
        name: "post_entry",
        description: POST_ENTRY_DESCRIPTION,
        inputSchema: { type: "object", properties: { amount: { type: "number" } }, required: ["amount"] },
        run: ({ amount }) => `Entry ${entries.push(Math.round(amount))}`,
      }),
    }),
  });
}

const WEB_SEARCH_TOOL = {
  type: "web_search_20250305",
  name: "web_search",
  max_uses: 3,
} satisfies Anthropic.Beta.BetaToolUnion;

const CITE_TOOL = {
  name: "cite",
  description: "Cite a ruling.",
  input_schema: { type: "object" },
} satisfies Anthropic.Beta.BetaTool;

// Order is part of the prompt cache's key: add new tools at the end.
const RESEARCH_TOOL_ORDER = ["web_search", "cite"] as const;
const RESEARCH_TOOLS = { web_search: WEB_SEARCH_TOOL, cite: CITE_TOOL };

export function research(content: string) {
  return client.beta.messages.create({
    model: "claude-opus-5",
    max_tokens: 256,
    messages: [{ role: "user", content }],
    tools: RESEARCH_TOOL_ORDER.map((name) => RESEARCH_TOOLS[name]),
  });
}
