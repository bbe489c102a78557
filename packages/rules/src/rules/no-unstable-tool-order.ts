import { mayContainPrompts, mayContainTools } from "@prompt-cache/analysis";
import { defineRule } from "../rule.ts";
import { createFinding } from "../wording/finding.ts";
import { quoteText } from "../wording/quote.ts";

const COST = "and a new order re-bills the conversation.";
const SORT = "Sort them by name, with `<`.";

const messages = {
  completion: `{{items}} in the order in which concurrent tasks finish{{where}}, ${COST} Return them from \`Promise.all\`, or sort them.`,
  listing: `{{items}} in an MCP server's order{{where}}, which can change as it restarts, ${COST} ${SORT}`,
  rows: `{{items}} in the order of a query with no ORDER BY{{where}}, ${COST} Order it by a unique column.`,
  directory: `{{items}} in a directory's order{{where}}, which differs between file systems, ${COST} ${SORT}`,
  readded: `{{items}} reordered when an entry is removed and added again{{where}}, ${COST} Replace it in place, or sort.`,
  tie: `{{items}} sorted by a key that can tie{{where}}, over {{source}}, ${COST} End the comparison with a name or id.`,
  "tie-break": "Break ties by a unique field.",
  "return-values": "Return the values from `Promise.all`, and add them in order.",
};

export const noUnstableToolOrder = defineRule({
  name: "no-unstable-tool-order",
  description: "Disallow tools, and lists inside a definition or a system prompt, in an order that nothing guarantees",
  recommended: "error",
  hasSuggestions: true,
  messages,
  prefilter: (text, { config }) => mayContainTools(text, config) || mayContainPrompts(text, config),
  check: (model) =>
    model.getViolations("unordered").map((violation) => {
      const { within } = violation;
      const container =
        typeof within === "object"
          ? `the ${within.part} of ${within.tool ? quoteText(within.tool, 30) : "a tool"}`
          : "the system prompt";
      return createFinding(violation, model, messages, violation.disorder, {
        items: within ? `Items in ${container} are` : "Tools are",
      });
    }),
});
