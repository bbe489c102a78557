import { createFixes, getToolLabel } from "@prompt-cache/codemod";
import { createDisabledTest, toFixOrSuggestion, getMigrationPlan } from "../codemod-findings.ts";
import { defineRule } from "../rule.ts";

export const noInlineTools = defineRule<"whole" | "parts" | "apply">({
  name: "no-inline-tools",
  description: "Require tool definitions to be module constants",
  recommended: "off",
  fixable: true,
  hasSuggestions: true,
  messages: {
    whole:
      "{{tool}} is defined inline, where a value that changes between requests can slip into it and re-bill the whole conversation. Move it to a module constant.",
    parts:
      "{{tool}} is described inline, where a value that changes between requests can slip in and re-bill the whole conversation. Move its description and schema to module constants.",
    apply: "Move inline tools. This may change their types, so run the type checker afterwards.",
  },
  check(model) {
    const fixes = createFixes(getMigrationPlan(model), "tools", createDisabledTest(model, "no-inline-tools"));
    return [...fixes].map(([{ definition, whole }, fix]) => ({
      at: definition.node,
      messageId: whole ? "whole" : "parts",
      data: { tool: `\`${getToolLabel(model.project, definition)}\`` },
      ...toFixOrSuggestion(fix),
    }));
  },
});
