import { mayContainPrompts } from "@prompt-cache/analysis";
import { defineRule } from "../rule.ts";
import { createFinding } from "../wording/finding.ts";

const messages = {
  history:
    "{{cause}}{{where}} puts {{source}} into the system prompt, so each turn re-bills the history behind it. Move it to the last message, and store it there.",
  text: "{{cause}}{{where}} puts {{source}} ahead of stable text in the system prompt, which each new value re-bills. Move it to the last message.",
  marker:
    "{{cause}}{{where}} puts {{source}} ahead of a cache marker, so each new value pays for a write that nothing reads. Move it behind the last marker.",
  "cache-key":
    "The cache key {{cause}} is {{source}}, so no request finds the cache of an earlier one. Use one key for a conversation, or for a shared prefix.",
};

export const noVolatilePrefix = defineRule({
  name: "no-volatile-prefix",
  description: "Disallow clock and random values in a system prompt or a cache key",
  recommended: "error",
  options: {
    properties: {
      allowDate: { type: "boolean", description: "Accept a date with no time, which changes once a day." },
    },
    defaults: { allowDate: true },
    strictOptions: { allowDate: false },
  },
  messages,
  prefilter: (text, { config }) => mayContainPrompts(text, config),
  check: (model, { allowDate }) =>
    model
      .getViolations("volatile-prefix")
      .filter(({ isDate }) => !isDate || !allowDate)
      .map((violation) => createFinding(violation, model, messages, violation.ahead)),
});
