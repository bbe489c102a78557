import { defineRule } from "../rule.ts";
import { createFinding } from "../wording/finding.ts";

const messages = {
  definition:
    "{{cause}} writes into a definition that other requests share, so they lose their cached prefix. Copy each object on the way to the field first: a spread copies one level.",
  list: "{{cause}} changes a tool list that other requests share, so they lose their cached prefix. Build the whole list at start-up, and check any permission in the handler.",
};

export const noToolMutation = defineRule({
  name: "no-tool-mutation",
  description: "Disallow writing into shared tool definitions and lists while serving a request",
  recommended: "error",
  messages,
  check: (model) =>
    model.getViolations("mutation").map((violation) => createFinding(violation, model, messages, violation.target)),
});
