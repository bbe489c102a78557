import { parseArgs } from "node:util";
import { readAllCaptures, replayCaptures } from "@prompt-cache/cost";
import { createCaptureOptions, FORMAT_FLAG, parseNumberFlag, RULE_FLAGS, RULE_HELP } from "../cost/flags.ts";
import { REPLAY_FORMATS } from "../cost/render-replay.ts";
import { parseChoice, UsageError } from "../usage-error.ts";

export const help = `Usage: prompt-cache replay <capture>... [options]

Gives the cause of each cache miss in captured requests, and prices them as sent and
with their tools, system prompt and history repaired. Token counts are estimates.

  -f, --format <name>     text (default) or json
  --price <dollars>       The price of a million uncached input tokens

${RULE_HELP}`;

export async function run(args: string[]): Promise<number> {
  const options = { ...FORMAT_FLAG, price: { type: "string" }, ...RULE_FLAGS } as const;
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options });
  const render = REPLAY_FORMATS[parseChoice("format", values.format, ["text", "json"])];
  const price = parseNumberFlag(values, "price");
  if (positionals.length === 0) throw new UsageError("Expected one or more captures.");

  const captureOptions = await createCaptureOptions(values);
  const captures = await readAllCaptures(positionals, captureOptions);
  console.log(render(replayCaptures(captures, captureOptions.measurer), price));
  return 0;
}
