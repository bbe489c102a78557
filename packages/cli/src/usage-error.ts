/** An invalid command line. Its message is followed by a reference to `--help`. */
export class UsageError extends Error {
  override name = "UsageError";
}

export function parseChoice<Choice extends string>(flag: string, value: string, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw new UsageError(`--${flag} must be one of ${choices.join(", ")}, not ${JSON.stringify(value)}.`);
}
