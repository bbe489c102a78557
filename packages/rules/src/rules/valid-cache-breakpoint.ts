import { mayContainPrompts } from "@prompt-cache/analysis";
import { defineRule } from "../rule.ts";
import { createFinding } from "../wording/finding.ts";
import { quoteCode } from "../wording/quote.ts";

const OVER_LIMIT = "{{where}}, and a request with more than four fails. Mark only the last";

const messages = {
  "too-many":
    "This request can have {{count}} cache markers{{where}}, and one with more than four fails. Keep one marker at the end of each part that changes at its own rate.",
  "every-tool": `Every tool in {{subject}} gets a cache marker${OVER_LIMIT} tool.`,
  "every-message": `Any number of messages in {{subject}} get a cache marker${OVER_LIMIT} message.`,
  "every-block": `Any number of blocks from {{subject}} get a cache marker${OVER_LIMIT} block.`,
  "every-turn":
    "Each turn leaves another cache marker in {{subject}}{{where}}, and a request with more than four fails. Mark a copy for each request.",
  "ttl-order":
    "This 1-hour cache marker follows a 5-minute one{{where}}, so the request fails. Give the earlier marker the 1-hour TTL too.",
  deferred:
    "This cache marker is on a tool with {{subject}}{{where}}, so the request fails. Mark the last tool that is not deferred.",
  "untested-deferral":
    "The last tool of {{subject}} gets a cache marker, so the request fails if the client deferred that tool. Mark the last tool without `defer_loading`.",
  "all-deferred":
    "Every tool in {{subject}} is deferred, so the request fails. Add a tool search tool, or send one tool without `defer_loading`.",
  "string-content":
    "The last message gets its cache marker only if {{subject}} is an array, so a string leaves the history uncached. Convert a string to a text block first.",
  dialect:
    "{{subject}} is not a cache marker for this provider's SDK{{where}}, so it caches nothing. Use `{{expectedKey}}`.",
};

export const validCacheBreakpoint = defineRule({
  name: "valid-cache-breakpoint",
  description: "Disallow cache markers that the provider rejects or ignores",
  recommended: "error",
  messages,
  prefilter: (text, { config }) => mayContainPrompts(text, config),
  check: (model) =>
    model.getViolations("marker").map((violation) => {
      const { fault, causeNode, subject = causeNode, count = 0, expectedKey = "" } = violation;
      return createFinding(violation, model, messages, fault, { subject: quoteCode(subject), count, expectedKey });
    }),
});
