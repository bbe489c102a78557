import { mayContainToolLists } from "@prompt-cache/analysis";
import { createFixes } from "@prompt-cache/codemod";
import { createDisabledTest, toFixOrSuggestion, getMigrationPlan } from "../codemod-findings.ts";
import { defineRule } from "../rule.ts";

export const requireToolOrder = defineRule<"implicit" | "sorted" | "apply">({
  name: "require-tool-order",
  description: "Require an explicit order list for each list of tools",
  recommended: "off",
  fixable: true,
  hasSuggestions: true,
  messages: {
    implicit:
      "Nothing pins the order of these tools, so an edit that moves one re-bills every conversation unnoticed. Drive the list from a TOOL_ORDER.",
    sorted:
      "A sort decides the order of these tools, so a new one lands in the middle and moves those behind it. Write today's order down as a TOOL_ORDER.",
    apply: "Add a TOOL_ORDER. This may change a list's type, so run the type checker afterwards.",
  },
  prefilter: (text, { config }) => mayContainToolLists(text, config),
  check(model) {
    const fixes = createFixes(getMigrationPlan(model), "orderings", createDisabledTest(model, "require-tool-order"));
    return [...fixes].map(([ordering, fix]) => ({
      at: ordering.node,
      messageId: "sort" in ordering && ordering.sort ? "sorted" : "implicit",
      ...toFixOrSuggestion(fix),
    }));
  },
});
