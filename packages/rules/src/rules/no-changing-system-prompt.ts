import { mayContainPrompts } from "@prompt-cache/analysis";
import { defineRule } from "../rule.ts";
import { createFinding } from "../wording/finding.ts";

const messages = {
  turn: "{{cause}}{{where}} changes the system prompt with {{source}}, which re-bills the history. Move it to the end of the messages, and store it there.",
  user: "{{cause}}{{where}} puts {{source}} ahead of long shared text in the system prompt, so users cannot share its cache. Move it behind that text.",
};

export const noChangingSystemPrompt = defineRule({
  name: "no-changing-system-prompt",
  description: "Disallow a system prompt that changes during a conversation, or that starts with a user's data",
  recommended: "warn",
  messages,
  prefilter: (text, { config }) => mayContainPrompts(text, config),
  check: (model) =>
    model
      .getViolations("changing-prompt")
      .map((violation) => createFinding(violation, model, messages, violation.change)),
});
