import {
  loadTokenCounter,
  PromptMeasurer,
  PROVIDERS,
  SECTIONS,
  type CaptureOptions,
  type RuleOverrides,
  type Section,
} from "@prompt-cache/cost";
import { parseChoice, UsageError } from "../usage-error.ts";

/** The flags that override the provider table, for `parseArgs`. */
export const RULE_FLAGS = {
  provider: { type: "string" },
  model: { type: "string" },
  layout: { type: "string" },
  "min-tokens": { type: "string" },
  "block-tokens": { type: "string" },
  lookback: { type: "string" },
  "read-multiplier": { type: "string" },
  "write-multiplier": { type: "string" },
  ttl: { type: "string" },
  "token-scale": { type: "string" },
  "tool-overhead": { type: "string" },
} as const;

export const FORMAT_FLAG = { format: { type: "string", short: "f", default: "text" } } as const;

export const RULE_HELP = `A capture holds request bodies as JSON or JSON Lines, or is a log: HAR, a JSON or YAML
cassette, a nock or batch file, AI SDK devtools, a gateway's export, or an MCP tools/list
result. "file:12" is the request that starts on line 12, and "file#3" the third request.
The provider and model are detected from the request. These flags override their rules:

  --provider <name>       ${PROVIDERS.join(", ")} (a plain forward match)
  --model <name>          The model. Gemini and Bedrock bodies have none
  --layout <order>        The template's order, such as system,tools,messages
  --min-tokens <n>        The shortest prefix that is cached
  --block-tokens <n>      A forward match is rounded down to a multiple of this
  --lookback <n>          Blocks searched before a breakpoint for an earlier entry
  --read-multiplier <x>   The price of a cache read, over that of uncached input
  --write-multiplier <x>  The price of a cache write, over that of uncached input
  --ttl <time>            The default lifetime of an entry: minutes, or 90s, 12m, 2h
  --token-scale <x>       The model's tokens per o200k_base token
  --tool-overhead <n>     The tokens that the provider adds to a request with tools`;

type Values<Flag extends string> = Partial<Record<Flag, string>>;

/** Validates the rule flags, and then loads the tokenizer. */
export async function createCaptureOptions(values: Values<keyof typeof RULE_FLAGS>): Promise<CaptureOptions> {
  const provider = values.provider === undefined ? undefined : parseChoice("provider", values.provider, PROVIDERS);
  const overrides: RuleOverrides = {
    layout: values.layout === undefined ? undefined : parseLayout(values.layout),
    minTokens: parseNumberFlag(values, "min-tokens"),
    blockTokens: parseNumberFlag(values, "block-tokens", 1),
    lookback: parseNumberFlag(values, "lookback", 1),
    readMultiplier: parseNumberFlag(values, "read-multiplier"),
    writeMultiplier: parseNumberFlag(values, "write-multiplier"),
    ttlSeconds: values.ttl === undefined ? undefined : 60 * parseMinutes("ttl", values.ttl),
    tokenScale: parseNumberFlag(values, "token-scale", 0.1),
    toolOverheadTokens: parseNumberFlag(values, "tool-overhead"),
  };
  return { provider, model: values.model, measurer: new PromptMeasurer(await loadTokenCounter(), overrides) };
}

export function parseNumberFlag<Flag extends string>(
  values: Values<Flag>,
  flag: NoInfer<Flag>,
  minimum = 0,
): number | undefined {
  const text = values[flag];
  if (text === undefined) return undefined;
  if (/^(?:\d+|\d*\.\d+)$/.test(text) && Number(text) >= minimum) return Number(text);
  throw new UsageError(`--${flag} must be a plain number, ${minimum} or more, not ${JSON.stringify(text)}.`);
}

const MINUTES_PER_UNIT: Record<string, number> = { s: 1 / 60, m: 1, h: 60, d: 1440 };

export function parseMinutes(flag: string, text: string): number {
  const [, amount, unit = "m"] = /^(\d+|\d*\.\d+)([smhd])?$/.exec(text) ?? [];
  if (amount) return Number(amount) * (MINUTES_PER_UNIT[unit] ?? 1);
  throw new UsageError(`--${flag} must be minutes, or a time such as 90s, 12m or 2h, not ${JSON.stringify(text)}.`);
}

function parseLayout(text: string): Section[] {
  const sections = text.split(",").map((name) => name.trim());
  if (!sections.includes("messages")) sections.push("messages");
  if (sections.length === SECTIONS.length && SECTIONS.every((section) => sections.includes(section))) {
    return sections as Section[];
  }
  throw new UsageError(`--layout must order tools, system and messages, as in system,tools,messages.`);
}
