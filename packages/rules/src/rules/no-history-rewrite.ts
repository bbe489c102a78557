import { mayContainHistories } from "@prompt-cache/analysis";
import { defineRule } from "../rule.ts";
import { createFinding } from "../wording/finding.ts";

const messages = {
  window:
    "{{cause}} drops the oldest message on each turn once the window is full{{where}}, so the whole history is billed again. Drop messages in large batches.",
  query:
    "This query loads only the latest messages{{where}}, so the window slides and the whole history is billed again on each turn. Load from a start that moves in large batches.",
  pruning:
    "{{cause}} prunes messages by their distance from the end{{where}}, so each turn bills sent messages again. Prune in large batches, and store the result.",
  "shared-limit":
    "The limit {{cause}} changes as the history grows{{where}}, so sent messages are cut differently and billed again. Use a constant limit.",
  addition:
    "{{cause}} adds text only to the copy that is sent{{where}}, so that message differs on the next turn and is billed again. Store the message as sent.",
  leading:
    "{{cause}} puts a clock or random value{{where}} ahead of the history, so all of it is billed again on each turn. Move it to the last message, and store it there.",
  volatile:
    "{{cause}} gives old messages a new value on each turn{{where}}, so the history is billed again from there. Compute it once, and store it.",
};

export const noHistoryRewrite = defineRule({
  name: "no-history-rewrite",
  description: "Disallow changes to messages that were already sent",
  recommended: "warn",
  messages,
  prefilter: mayContainHistories,
  check: (model) =>
    model.getViolations("history").map((violation) => createFinding(violation, model, messages, violation.fault)),
});
