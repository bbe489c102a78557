import { anthropic } from '@ai-sdk/anthropic';
import { generateText, isStepCount, tool } from 'ai';
import { z } from 'zod';

const RATES = { GBP: 1.17, USD: 0.92 };

const SPLIT_BILL_TOOL = tool({
  description: 'Split a bill evenly between diners.',
  inputSchema: z.object({ total: z.number(), diners: z.number().int().positive() }),
  execute: async ({ total, diners }) => ({ each: total / diners }),
});

const CONVERT_CURRENCY_TOOL = tool({
  description: 'Convert an amount to euros.',
  inputSchema: z.object({ currency: z.enum(['USD', 'GBP']), amount: z.number() }),
  execute: async ({ currency, amount }) => {
    const result = amount * RATES[currency];
    return { euros: result };
  },
});

const ASK_APPROVAL_DESCRIPTION = 'Ask a manager to approve the expense.';

const ASK_APPROVAL_SCHEMA = z.object({ reason: z.string() });

// Order is part of the prompt cache's key: add new tools at the end.
const TOOL_ORDER = ['splitBill', 'convertCurrency', 'askApproval'] as const;

export async function reviewExpense(prompt: string) {
  const result = await generateText({
    model: anthropic('claude-opus-5'),
    stopWhen: isStepCount(3),
    prompt,
    tools: {
      splitBill: SPLIT_BILL_TOOL,
      convertCurrency: CONVERT_CURRENCY_TOOL,
      // No execute: the client shows a dialog.
      askApproval: tool({
        description: ASK_APPROVAL_DESCRIPTION,
        inputSchema: ASK_APPROVAL_SCHEMA,
        providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } },
      }),
    },
    toolOrder: TOOL_ORDER,
  });

  return result.steps
    .flatMap(step => step.staticToolResults)
    .map(r => (r.toolName === 'convertCurrency' ? r.output.euros.toFixed(2) : r.toolName));
}
