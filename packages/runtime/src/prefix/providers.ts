import { SECTIONS, type Prefix, type Provider, type Section } from "./model.ts";

/** How one family of models caches. Prices are multiples of the price of an uncached input token. */
export interface CacheRules {
  provider: Provider;
  /** The models that the row applies to, for display. */
  models: string;
  /** Where reuse can end: at a marker, at a marker or a message's end, or at the first difference. */
  reuse: "marked" | "implicit" | "forward";
  layout: readonly Section[];
  minTokens: number;
  /** A forward match is rounded down to a multiple of this. */
  blockTokens: number;
  maxBreakpoints: number;
  /** How many positions up to a breakpoint are searched for an earlier entry. */
  lookback: number;
  readMultiplier: number;
  writeMultiplier: number;
  /** For a TTL of an hour or more. */
  longWriteMultiplier: number;
  /** The TTL of an entry for which the request sets none. */
  ttlSeconds: number;
  source: string;
  /** The date on which the row was checked. */
  date: string;
}

interface TableRow extends CacheRules {
  /** Absent on each provider's last row, which applies to every other model. */
  pattern?: RegExp;
}

const FORWARD = {
  reuse: "forward",
  layout: SECTIONS,
  blockTokens: 1,
  maxBreakpoints: Infinity,
  lookback: Infinity,
  readMultiplier: 0.1,
  writeMultiplier: 1,
  longWriteMultiplier: 1,
  ttlSeconds: Infinity,
  date: "2027-01-08",
} as const;

const ANTHROPIC = {
  ...FORWARD,
  provider: "anthropic",
  reuse: "marked",
  maxBreakpoints: 4,
  lookback: 20,
  writeMultiplier: 1.25,
  longWriteMultiplier: 2,
  ttlSeconds: 300,
  source: "https://platform.claude.com/docs/en/build-with-claude/prompt-caching",
} as const;

const BEDROCK = {
  ...ANTHROPIC,
  provider: "bedrock",
  source: "https://docs.aws.amazon.com/bedrock/latest/userguide/prompt-caching.html",
  date: "2027-01-02",
} as const;

const OPENAI = {
  ...FORWARD,
  provider: "openai",
  minTokens: 1024,
  blockTokens: 128,
  ttlSeconds: 1800,
  source: "https://developers.openai.com/api/docs/guides/prompt-caching",
} as const;

const OPENAI_IMPLICIT = {
  ...OPENAI,
  reuse: "implicit",
  blockTokens: 1,
  lookback: 21,
  writeMultiplier: 1.25,
  longWriteMultiplier: 2.5,
} as const;

const GEMINI = {
  ...FORWARD,
  provider: "gemini",
  source: "https://ai.google.dev/gemini-api/docs/caching",
  date: "2027-01-02",
} as const;

const CLAUDE_MODELS = [
  {
    models: "Fable, Mythos 5.1 and 5.2",
    pattern: /(?:fable|mythos)-5[-.][12]\b/,
    minTokens: 512,
    readMultiplier: 0.025,
  },
  { models: "Opus, Sonnet 5.5 and 5.6", pattern: /(?:opus|sonnet)-5[-.][56]\b/, minTokens: 512, readMultiplier: 0.05 },
  {
    models: "Opus, Fable, Mythos 5; Haiku 5.5",
    pattern: /(?:opus|fable|mythos)-5(?![-.]\d\b)|haiku-5[-.]5\b/,
    minTokens: 512,
  },
  { models: "Opus 4.5 and 4.6; Haiku 4.5", pattern: /opus-4[-.][56]\b|haiku-4[-.]5\b/, minTokens: 4096 },
  {
    models: "Opus 4, 4.1, 4.8; Sonnet 4 to 5",
    pattern: /opus-4(?![-.][2-79]\b)|sonnet-4|sonnet-5(?![-.]\d\b)/,
    minTokens: 1024,
  },
  { models: "Mythos Preview; Haiku 3.5", pattern: /mythos-preview|3[-.]5-haiku|haiku-3[-.]5\b/, minTokens: 2048 },
];
const OPUS_4_7 = { models: "Opus 4.7", pattern: /opus-4[-.]7\b/ };

/** The first row of a provider that matches the model applies. */
export const PROVIDER_TABLE: readonly TableRow[] = [
  ...CLAUDE_MODELS.map((family) => ({ ...ANTHROPIC, ...family })),
  { ...ANTHROPIC, ...OPUS_4_7, minTokens: 2048 },
  { ...ANTHROPIC, models: "other models", minTokens: 1024 },

  { ...OPENAI_IMPLICIT, models: "GPT-6.1 Sol", pattern: /gpt-6\.1-sol/, readMultiplier: 0.05 },
  { ...OPENAI_IMPLICIT, models: "GPT-5.6 and later", pattern: /gpt-(?:5\.(?:[6-9]|\d\d)|[6-9])/ },
  { ...OPENAI, models: "GPT-5.5", pattern: /gpt-5\.5/, blockTokens: 2048 },
  { ...OPENAI, models: "GPT-5 to 5.4", pattern: /gpt-5/ },
  {
    ...OPENAI,
    models: "GPT-4o, o1, o3-mini",
    pattern: /gpt-4o|\bo1\b|\bo3-mini/,
    readMultiplier: 0.5,
    ttlSeconds: 600,
  },
  { ...OPENAI, models: "GPT-4.1, o3, o4-mini", pattern: /gpt-4\.1|\bo[34]\b/, readMultiplier: 0.25, ttlSeconds: 600 },
  { ...OPENAI, models: "other models" },

  { ...GEMINI, models: "Gemini 2.5", pattern: /gemini-2\.5/, minTokens: 2048 },
  { ...GEMINI, models: "Gemini 3", pattern: /gemini-3/, minTokens: 4096 },
  {
    ...GEMINI,
    models: "Gemini 4",
    pattern: /gemini-4/,
    minTokens: 4096,
    readMultiplier: 0.05,
    source:
      "https://docs.cloud.google.com/gemini-enterprise-agent-platform/models/context-cache/context-cache-overview",
  },
  { ...GEMINI, models: "other models", minTokens: 2048 },

  ...CLAUDE_MODELS.map((family) => ({ ...BEDROCK, ...family })),
  { ...BEDROCK, ...OPUS_4_7, minTokens: 4096 },
  { ...BEDROCK, models: "other models", minTokens: 1024 },

  {
    ...FORWARD,
    provider: "prefix",
    models: "any model",
    pattern: /^/,
    minTokens: 0,
    readMultiplier: 0,
    source: "https://github.com/vllm-project/vllm/blob/main/docs/design/prefix_caching.md",
    date: "2027-01-02",
  },
];

/** Converts a count in the `o200k_base` encoding to the model's own. */
export interface TokenCalibration {
  tokenScale: number;
  /** The tokens of the instructions that the provider adds to a request with tools. */
  toolOverheadTokens: number;
}

/** Both scales are medians of reported over counted tokens in public recordings: see docs/cost.md. */
const CLAUDE_SCALE = 1.17;
/** Anthropic documents about 30% more tokens for the tokenizer that Opus 4.7 introduced. */
const NEWER_CLAUDE_SCALE = 1.5;

/** The overheads are those of Anthropic's pricing page, for a `tool_choice` of `auto`. */
const CLAUDE_CALIBRATIONS: [pattern: RegExp, tokenScale: number, toolOverheadTokens: number][] = [
  [/opus-4[-.]7\b/, NEWER_CLAUDE_SCALE, 675],
  [/opus-4[-.]8\b/, NEWER_CLAUDE_SCALE, 290],
  [/sonnet-5(?![-.]\d\b)/, NEWER_CLAUDE_SCALE, 354],
  [/(?:opus|sonnet|haiku)-[5-9]|fable|mythos/, NEWER_CLAUDE_SCALE, 286],
  [/-4[-.][56]\b/, CLAUDE_SCALE, 496],
  [/3[-.]5-haiku|haiku-3[-.]5\b/, CLAUDE_SCALE, 264],
  [/claude/, CLAUDE_SCALE, 313],
];

export interface ResolvedRules extends CacheRules, TokenCalibration {
  /** No row matches the model, and the overrides do not supply its figures. */
  isAssumed: boolean;
  /** The calibration comes from reported usage. */
  isCalibrated?: boolean;
}

export type RuleOverrides = Partial<
  TokenCalibration &
    Pick<
      CacheRules,
      "layout" | "minTokens" | "blockTokens" | "lookback" | "readMultiplier" | "writeMultiplier" | "ttlSeconds"
    >
>;

export function resolveRules(
  { provider, model = "" }: Pick<Prefix, "provider" | "model">,
  overrides: RuleOverrides = {},
): ResolvedRules {
  const name = model.toLowerCase();
  const row = PROVIDER_TABLE.find((rules) => rules.provider === provider && (rules.pattern?.test(name) ?? true));
  if (!row) throw new Error(`The provider table has no row for ${provider}.`);

  const { pattern, ...rules } = row;
  const calibration = rules.reuse === "marked" ? CLAUDE_CALIBRATIONS.find(([models]) => models.test(name)) : undefined;
  const defined: RuleOverrides = Object.fromEntries(
    Object.entries(overrides).filter(([, value]) => value !== undefined),
  );
  return {
    ...rules,
    tokenScale: calibration?.[1] ?? 1,
    toolOverheadTokens: calibration?.[2] ?? 0,
    ...defined,
    longWriteMultiplier: defined.writeMultiplier ?? rules.longWriteMultiplier,
    isAssumed: !pattern && (defined.minTokens === undefined || defined.readMultiplier === undefined),
  };
}
