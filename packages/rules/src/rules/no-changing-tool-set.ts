import { defineRule } from "../rule.ts";
import { getAdditionAdvice, getRestrictionAdvice, getTextReplyAdvice } from "../wording/advice.ts";
import { createFinding } from "../wording/finding.ts";

const COST = "which re-bills the conversation.";
const FIX = "Send the same tools, and {{advice}}.";

const messages = {
  filter: `{{cause}}{{where}} selects tools by {{source}}, ${COST} ${FIX}`,
  condition: `{{cause}}{{where}} adds or drops tools by {{source}}, ${COST} ${FIX}`,
  "active-tools": `\`activeTools\` drops tools by {{source}}, ${COST} ${FIX}`,
  step: `{{cause}}{{where}} gives some steps other tools, by {{source}}, ${COST} ${FIX}`,
  enabled: `\`isEnabled\` drops the tool by {{source}}, ${COST} ${FIX}`,
  grows: `{{cause}}{{where}} adds a tool during a conversation, ${COST} ${FIX}`,
  replaced: `{{cause}}{{where}} changes the tools during a conversation, ${COST} ${FIX}`,
  swap: `{{cause}}{{where}} picks {{field}} by {{source}}, ${COST} Send one version.`,
  disallowed: `\`disallowedTools\` drops tools by {{source}}, ${COST} Keep it fixed, and refuse the call in \`canUseTool\`.`,
  failure: `A failed listing counts as empty{{where}}, so the server's tools come and go, ${COST} Keep the last listing, and let a call fail instead.`,
  omitted: `This call resends the conversation without all of its tools{{where}}, ${COST} ${FIX}`,
  fork: `{{cause}} gets another agent's history without the tools that were added to it{{where}}, ${COST} Copy the tools too.`,
  "step-library": `{{cause}}{{where}} selects other tools for each step, ${COST} ${FIX}`,
  "tool-choice": `The adapter implements {{cause}}{{where}} by sending fewer tools, ${COST} Leave \`toolChoice\` alone, and state the choice in the last message.`,
};

export const noChangingToolSet = defineRule({
  name: "no-changing-tool-set",
  description: "Disallow a set of tools that changes during a conversation or between users",
  recommended: "warn",
  messages,
  check: (model) =>
    model.getViolations("changing-set").map((violation) => {
      const { change, request } = violation;
      const getAdvice =
        change === "grows" ? getAdditionAdvice : change === "omitted" ? getTextReplyAdvice : getRestrictionAdvice;
      return createFinding(violation, model, messages, change, { advice: getAdvice(request, model.project) });
    }),
});
