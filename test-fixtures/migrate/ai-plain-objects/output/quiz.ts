import { anthropic } from "@ai-sdk/anthropic";
import { generateText, isStepCount, jsonSchema, tool, type ToolSet } from "ai";
import { z } from "zod";

const SCORE_DESCRIPTION = "Record a score.";

const SCORE_SCHEMA = z.object({ points: z.number() });

const UNDO_DESCRIPTION = "Take back the last score.";

const UNDO_SCHEMA = z.object({});

const HINT_DESCRIPTION = "Give a hint.";

// Order is part of the prompt cache's key: add new tools at the end.
const TOOL_ORDER = ["score", "undo", "hint"] as const;

/** Returns the same tools, with their keys in the given order. */
function withOrder<T extends object>(order: readonly (keyof T)[], tools: T): T {
  const names = order.filter((name) => name in tools);
  const entries = names.map((name) => [name, tools[name]]);
  return { ...Object.fromEntries(entries), ...tools };
}

export async function quiz(prompt: string, scores: number[], settings: { temperature?: number }) {
  const { steps } = await generateText({
    model: anthropic("claude-opus-5"),
    prompt,
    stopWhen: isStepCount(2),
    tools: withOrder(TOOL_ORDER, {
      score: {
        description: SCORE_DESCRIPTION,
        inputSchema: SCORE_SCHEMA,
        execute: async ({ points }, { toolCallId }) => `${toolCallId}: ${scores.push(points)}`,
      },
      ...(scores.length > 0
        ? { undo: tool({ description: UNDO_DESCRIPTION, inputSchema: UNDO_SCHEMA }) }
        : {}),
      hint: tool({
        description: HINT_DESCRIPTION,
        inputSchema: jsonSchema<{ level: number }>({ type: "object", properties: { level: { type: "number" } } }),
        execute: async ({ level }) => "?".repeat(level),
      }),
    } satisfies ToolSet),
    ...settings,
  });
  return steps.flatMap((step) => step.toolResults.map(({ output }) => output));
}
