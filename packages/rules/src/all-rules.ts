import type { Rule } from "./rule.ts";
import { appendOnlyToolOrder } from "./rules/append-only-tool-order.ts";
import { noChangingSystemPrompt } from "./rules/no-changing-system-prompt.ts";
import { noChangingToolSet } from "./rules/no-changing-tool-set.ts";
import { noConditionalSchema } from "./rules/no-conditional-schema.ts";
import { noHistoryRewrite } from "./rules/no-history-rewrite.ts";
import { noInlineTools } from "./rules/no-inline-tools.ts";
import { noSortedTools } from "./rules/no-sorted-tools.ts";
import { noToolMutation } from "./rules/no-tool-mutation.ts";
import { noUnstableToolOrder } from "./rules/no-unstable-tool-order.ts";
import { noVolatileDefinition } from "./rules/no-volatile-definition.ts";
import { noVolatilePrefix } from "./rules/no-volatile-prefix.ts";
import { preferStaticSchema } from "./rules/prefer-static-schema.ts";
import { requireToolOrder } from "./rules/require-tool-order.ts";
import { validCacheBreakpoint } from "./rules/valid-cache-breakpoint.ts";

export const RULES: readonly Rule[] = [
  noSortedTools,
  noConditionalSchema,
  preferStaticSchema,
  appendOnlyToolOrder,
  noUnstableToolOrder,
  noVolatileDefinition,
  noChangingToolSet,
  noToolMutation,
  validCacheBreakpoint,
  noVolatilePrefix,
  noChangingSystemPrompt,
  noHistoryRewrite,
  noInlineTools,
  requireToolOrder,
];
