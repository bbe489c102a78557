import { createFinding } from "../wording/finding.ts";
import { isCall, ProjectError } from "@prompt-cache/analysis";
import type { FileModel, Node } from "@prompt-cache/analysis";
import { getCurrentLock } from "../lock/lock-file.ts";
import { findPinnedRearrangements } from "../lock/pinned-lists.ts";
import { defineRule } from "../rule.ts";

const PIN = "Pin today's order in a TOOL_ORDER, and sort only the tools that arrive at run time.";

/** A sort of a pinned list itself is reported by `append-only-tool-order`, whose advice fits it. */
function sortsPinnedList({ project, file }: FileModel, method: Node): boolean {
  const lock = getCurrentLock(project);
  const rearrangements = lock instanceof ProjectError ? [] : findPinnedRearrangements(project, file, lock);
  return rearrangements.some(({ node }) => isCall(node) && node.callee.end === method.end);
}

const messages = {
  order: `Sorting these tools{{where}} puts each new one in the middle of the list, which moves all the tools behind it. ${PIN}`,
  reverse: `Reversing these tools{{where}} puts each new one first, which moves all the others. ${PIN}`,
  shuffle: `Shuffling these tools{{where}} gives each request its own prefix, so none is read from the cache. ${PIN}`,
  rank: `Ranking these tools by score or use{{where}} reorders them between requests, and each reorder re-bills the whole conversation. ${PIN}`,
  locale:
    "These tools are sorted in the host's locale{{where}}, so machines can send different orders and miss each other's cache. Compare with `<`, and pin your own tools in a TOOL_ORDER.",
  "after-marker":
    "These tools are sorted after one got its cache marker{{where}}, so the marker can leave the end of the list and the tools behind it go uncached. Put them in order first, then mark the last one.",
  "code-units": "Compare by code unit, which is the same on every machine.",
  "sort-tail": "Sort only the tools that arrive at run time. This changes the order once.",
};

export const noSortedTools = defineRule({
  name: "no-sorted-tools",
  description: "Disallow sorting tools in a way that moves them",
  recommended: "error",
  hasSuggestions: true,
  messages,
  check: (model) =>
    model
      .getViolations("sort")
      .filter(({ at }) => !sortsPinnedList(model, at))
      .map((violation) => createFinding(violation, model, messages, violation.fault)),
});
