import { formatCount, plural } from "./counts.ts";
import { ATTACHMENT_TOKENS, type Prompt } from "./prefix.ts";

/** A warning reports a defect in the request. A note states an assumption behind a figure. */
export interface Diagnostics {
  warnings: string[];
  notes: string[];
}

export function getDiagnostics(prompt: Prompt): Diagnostics {
  return { warnings: getWarnings(prompt), notes: getNotes(prompt) };
}

function getWarnings({ rules, segments, checkpoints, prefix }: Prompt): string[] {
  const warnings: string[] = [];
  for (const { isStored, isAutomatic, segmentCount, tokens } of checkpoints) {
    // A continued request is measured without the history that the server stores.
    if (isStored || prefix.continuation) continue;
    const subject = isAutomatic ? "prompt" : `prefix marked at ${segments[segmentCount - 1]?.path}`;
    warnings.push(
      `The ${subject} has about ${plural(tokens, "token")}, under the cacheable minimum of ` +
        `${formatCount(rules.minTokens)}, so it is not cached.`,
    );
  }
  if (checkpoints.length === 0) {
    warnings.push(`The request has no cache breakpoint, so under ${rules.provider} none of it counts as cached.`);
  }
  if (checkpoints.length > rules.maxBreakpoints) {
    warnings.push(
      `The request has ${checkpoints.length} breakpoints, and ${rules.provider} takes ${rules.maxBreakpoints}.`,
    );
  }
  const ttls = rules.reuse === "marked" ? checkpoints.map(({ ttl }) => ttl) : [];
  if (ttls.lastIndexOf("1h") > ttls.filter((ttl) => ttl === "1h").length - 1) {
    warnings.push(`A 5-minute breakpoint precedes a 1-hour one, which ${rules.provider} rejects.`);
  }
  return warnings;
}

function getNotes({ rules, segments, prefix }: Prompt): string[] {
  const notes: string[] = [];
  if (rules.isAssumed) {
    const figures = `a minimum of ${plural(rules.minTokens, "token")} and reads at ${rules.readMultiplier}x`;
    notes.push(
      prefix.model === undefined
        ? `The body has no model, so ${figures} are assumed. Set it with --model.`
        : `The provider table has no row for this model, so ${figures} are assumed. See --min-tokens and --read-multiplier.`,
    );
  }
  if (rules.provider === "gemini") {
    notes.push("Gemini documents neither the position of tools nor partial reuse. A forward match is assumed.");
  }
  if (rules.provider === "bedrock") notes.push("Bedrock's best-effort implicit caching is not counted.");
  if (prefix.deferredToolCount > 0) {
    notes.push(`Not counted: ${plural(prefix.deferredToolCount, "deferred tool")}, outside the prefix until loaded.`);
  }
  if (segments.some(({ size }) => size?.attachmentCount)) {
    notes.push(`Each image or file is counted as ${plural(ATTACHMENT_TOKENS, "token")}, whatever its size.`);
  }
  if (prefix.continuation) {
    notes.push("The server stores part of this conversation. Turns that were not captured are not counted.");
  }
  if (rules.isCalibrated) notes.push("Counts are scaled to the recorded usage.");
  else if (rules.tokenScale !== 1) notes.push(`Counts are scaled by ${rules.tokenScale} for this model's tokenizer.`);
  if (rules.toolOverheadTokens > 0 && prefix.tools.length > 0) {
    notes.push(`The first tool includes ${plural(rules.toolOverheadTokens, "token")} of tool-use instructions.`);
  }
  return notes;
}
