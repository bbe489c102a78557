import type { SortOrder } from "../impact.ts";

export interface FormatOptions {
  order: SortOrder;
  /** Whether to print each trace with code frames. */
  explain: boolean;
}
