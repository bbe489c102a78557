import { defineRule } from "../rule.ts";
import { createFinding } from "../wording/finding.ts";

const FIX = "Send one version, and check the condition in the handler.";

const messages = {
  turn: `{{cause}}{{where}} changes {{field}} with {{source}}, which re-bills the conversation. ${FIX}`,
  split: `{{cause}}{{where}} changes {{field}} with {{source}}, so requests that differ in it share no prefix. ${FIX}`,
  deployment:
    "{{cause}}{{where}} is fixed for a deployment, but changing it changes {{field}} and resets the cache. Write each version as a module constant, and choose between them.",
};

export const noConditionalSchema = defineRule({
  name: "no-conditional-schema",
  description: "Disallow composing a tool's name, description or schema under a condition that varies",
  recommended: "error",
  options: {
    properties: {
      allowDeploymentConditions: { type: "boolean", description: "Accept conditions that are fixed for a deployment." },
    },
    defaults: { allowDeploymentConditions: true },
  },
  messages,
  check: (model, { allowDeploymentConditions }) =>
    model.getViolations("branch").flatMap((violation) => {
      const messageId = violation.impact === "none" ? "deployment" : violation.impact === "turn" ? "turn" : "split";
      return messageId === "deployment" && allowDeploymentConditions
        ? []
        : createFinding(violation, model, messages, messageId);
    }),
});
