import { parseArgs } from "node:util";
import { diffPrompts, computeImpact, readCapture, resolveContinuation, type Traffic } from "@prompt-cache/cost";
import {
  createCaptureOptions,
  FORMAT_FLAG,
  parseNumberFlag,
  parseMinutes,
  RULE_FLAGS,
  RULE_HELP,
} from "../cost/flags.ts";
import { DIFF_FORMATS } from "../cost/render-diff.ts";
import { parseChoice, UsageError } from "../usage-error.ts";

const DEFAULT_PREFILL = 25_000;

export const help = `Usage: prompt-cache diff <before> <after> [options]

Shows the first difference between two captured requests, and estimates how much of
the first one's cached prefix the second keeps and loses.

  -f, --format <name>     text (default), json or markdown
  --price <dollars>       The price of a million uncached input tokens
  --rpm <n>               Requests per minute that miss the cache because of the change
  --window <time>         The duration of those misses: minutes, or 90s, 12m, 2h
  --prefill <n>           Prefill speed in tokens per second (default ${DEFAULT_PREFILL})

${RULE_HELP}

Exit status: 0 nothing cached is lost, 1 something is, 2 invalid arguments or captures.`;

const TRAFFIC_FLAGS = {
  price: { type: "string" },
  rpm: { type: "string" },
  window: { type: "string" },
  prefill: { type: "string" },
} as const;

export async function run(args: string[]): Promise<number> {
  const options = { ...FORMAT_FLAG, ...TRAFFIC_FLAGS, ...RULE_FLAGS };
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options });
  const render = DIFF_FORMATS[parseChoice("format", values.format, ["text", "json", "markdown"])];
  const traffic = parseTraffic(values);
  const [beforeFile, afterFile, extra] = positionals;
  if (!beforeFile || !afterFile || extra) throw new UsageError("Expected two captured requests: before and after.");

  const captureOptions = await createCaptureOptions(values);
  const first = await readCapture(beforeFile, captureOptions);
  const second = await readCapture(afterFile, captureOptions);
  const { measurer } = captureOptions;
  measurer.calibrate([first.usage?.inputTokens ? first : second]);
  const before = measurer.layOut(first.prefix);
  const diff = diffPrompts(before, measurer.layOut(resolveContinuation(first.prefix, second.prefix)));
  if (first.note) diff.notes.push(first.note);
  console.log(render({ before, diff, traffic, impact: computeImpact(diff, traffic) }));
  return diff.lostTokens > 0 ? 1 : 0;
}

function parseTraffic(values: Partial<Record<keyof typeof TRAFFIC_FLAGS, string>>): Traffic {
  if ((values.rpm === undefined) !== (values.window === undefined)) {
    throw new UsageError("--rpm and --window must be given together: the requests affected are their product.");
  }
  return {
    price: parseNumberFlag(values, "price"),
    requestsPerMinute: parseNumberFlag(values, "rpm"),
    windowMinutes: values.window === undefined ? undefined : parseMinutes("window", values.window),
    prefillTokensPerSecond: parseNumberFlag(values, "prefill", 1) ?? DEFAULT_PREFILL,
  };
}
