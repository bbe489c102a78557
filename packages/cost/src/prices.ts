/** Dollars per million uncached input tokens, from Anthropic's and OpenAI's pricing pages of October 2026. */
const LIST_PRICES: Record<string, number> = {
  "claude-fable-5-1": 10,
  "claude-fable-5": 10,
  "claude-mythos-5-1": 10,
  "claude-mythos-5": 10,
  "claude-opus-5-5": 4,
  "claude-opus-5": 5,
  "claude-opus-4-8": 5,
  "claude-opus-4-7": 5,
  "claude-opus-4-6": 5,
  "claude-opus-4-5": 5,
  "claude-sonnet-5-5": 2,
  "claude-sonnet-5": 2,
  "claude-sonnet-4-6": 3,
  "claude-sonnet-4-5": 3,
  "claude-haiku-5-5": 0.1,
  "claude-haiku-4-5": 1,
  "gpt-6-astra": 10,
  "gpt-6-1-sol": 2,
  "gpt-6-sol": 2,
  "gpt-6-luna": 0.1,
  "gpt-5-6-sol": 4,
  "gpt-5-6-terra": 2,
  "gpt-5-6-luna": 0.2,
  "gpt-5-5": 5,
  "gpt-5-4": 2.5,
  "gpt-5-4-mini": 0.75,
  "gpt-5-2": 1.75,
  "gpt-5-1": 1.25,
  "gpt-5": 1.25,
  "gpt-5-mini": 0.25,
  "gpt-4-1": 2,
  "gpt-4-1-mini": 0.4,
  "gpt-4o": 2.5,
  "gpt-4o-mini": 0.15,
};

/** The standard-tier, short-context price of `model`, ignoring a gateway's prefix and a date or version suffix. */
export function findListPrice(model: string | undefined): number | undefined {
  const name = /(?:claude|gpt)-.*/.exec(model?.toLowerCase().replaceAll(".", "-") ?? "")?.[0];
  return name === undefined ? undefined : LIST_PRICES[name.replace(/[-@](?:\d{4}|v\d|latest).*/, "")];
}

/** Converts `cost`, in uncached input tokens, at `price` dollars per million. */
export function toDollars(cost: number, price: number | undefined): number | undefined {
  return price === undefined ? undefined : (cost * price) / 1e6;
}
