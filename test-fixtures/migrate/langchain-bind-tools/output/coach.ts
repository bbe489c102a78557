import { ChatAnthropic } from "@langchain/anthropic";
import { tool, type StructuredToolInterface } from "@langchain/core/tools";
import { z } from "zod";

const model = new ChatAnthropic({ model: "claude-opus-5", maxTokens: 512 });

const LOG_WORKOUT_DESCRIPTION = "Record a finished set in the diary.";

const LOG_WORKOUT_SCHEMA = z.object({ lift: z.string(), kg: z.number() });

const ESTIMATE_ONE_REP_MAX_DESCRIPTION = "Estimate the heaviest single lift from a set.";

const ESTIMATE_ONE_REP_MAX_SCHEMA = z.object({ kg: z.number(), reps: z.number().int() });

// Order is part of the prompt cache's key: add new tools at the end.
const TOOL_ORDER = ["log_workout", "estimate_one_rep_max"] as const;

/** Lists the tools in the given order. */
function inOrder<Name extends string, T>(order: readonly Name[], tools: Record<Name, T>): T[] {
  return order.map((name) => tools[name]);
}

export async function coach(diary: string[], message: string) {
  const tools: StructuredToolInterface[] = inOrder(TOOL_ORDER, {
    log_workout: tool(
      async ({ lift, kg }) => {
        diary.push(`${lift} ${kg.toFixed(1)}kg`);
        return `entry ${diary.length}`;
      },
      {
        name: "log_workout",
        description: LOG_WORKOUT_DESCRIPTION,
        schema: LOG_WORKOUT_SCHEMA,
      }
    ),
    // Epley's formula.
    estimate_one_rep_max: tool(({ kg, reps }) => String(kg * (1 + reps / 30)), {
      name: "estimate_one_rep_max",
      description: ESTIMATE_ONE_REP_MAX_DESCRIPTION,
      schema: ESTIMATE_ONE_REP_MAX_SCHEMA,
    }),
  });

  const reply = await model.bindTools(tools).invoke(message);
  const outputs: unknown[] = [];
  for (const call of reply.tool_calls ?? []) {
    outputs.push(await tools.find((t) => t.name === call.name)?.invoke(call.args));
  }
  return outputs;
}
