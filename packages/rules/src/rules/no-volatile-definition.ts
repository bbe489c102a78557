import { defineRule } from "../rule.ts";
import { createFinding } from "../wording/finding.ts";

const FIX = "Put the value in a message, or look it up in the handler.";

const messages = {
  turn: `{{cause}}{{where}} puts {{source}} into {{field}}, so each new value re-bills the conversation. ${FIX}`,
  conversation: `{{cause}}{{where}} puts {{source}} into {{field}}, so conversations share no prefix. ${FIX}`,
  process: `{{cause}}{{where}} puts {{source}} into {{field}}, so replicas and restarts share no prefix. ${FIX}`,
};

export const noVolatileDefinition = defineRule({
  name: "no-volatile-definition",
  description: "Disallow values that vary with the process, the user or the turn in a tool's definition",
  recommended: "error",
  messages,
  check: (model) =>
    model.getViolations("volatile").map((violation) => {
      const { impact } = violation;
      return createFinding(
        violation,
        model,
        messages,
        impact === "process" || impact === "conversation" ? impact : "turn",
      );
    }),
});
