import { defineRule } from "../rule.ts";
import { createFinding } from "../wording/finding.ts";

const messages = {
  deployment:
    "{{cause}}{{where}} is fixed for a deployment, but it composes {{field}}, so no constant shows what is sent. Write each version as a module constant, and choose between them.",
};

export const preferStaticSchema = defineRule({
  name: "prefer-static-schema",
  description: "Prefer whole constants to a definition that is composed under a deployment's condition",
  recommended: "warn",
  messages,
  check: (model) =>
    model
      .getViolations("branch")
      .filter(({ impact }) => impact === "none")
      .map((violation) => createFinding(violation, model, messages, "deployment")),
});
