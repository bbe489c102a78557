import { styleText } from "node:util";
import { formatCount, plural } from "@prompt-cache/cost/counts";
import { formatRoleCounts, isEmptyInventory } from "../../inventory/roles.ts";
import { countNotices, countProblems } from "../report.ts";
import type { Report } from "../report.ts";
import type { FormatOptions } from "./format-options.ts";

/** Suppressions by a comment are visible in the source, and are not counted. */
const SUPPRESSION_KINDS = { file: "in the suppressions file", base: "already at the base" };

function formatSuppressedCounts({ results }: Report): string {
  const kinds = results.flatMap(({ suppressedMessages }) =>
    suppressedMessages.map(({ suppressions }) => suppressions[0]?.kind),
  );
  const phrases = Object.entries(SUPPRESSION_KINDS).flatMap(([kind, description]) => {
    const count = kinds.filter((other) => other === kind).length;
    return count > 0 ? `${formatCount(count)} ${description}` : [];
  });
  return phrases.length > 0 ? ` Not shown: ${phrases.join(", ")}.` : "";
}

export function formatProblemCount(report: Report): string {
  const { errorCount, warningCount } = countProblems(report);
  const skippedCount = countNotices(report, "skipped");
  const files = plural(report.results.length, "file") + (skippedCount > 0 ? `, ${skippedCount} skipped` : "");
  const problemCount = errorCount + warningCount;
  if (problemCount === 0) return `No problems in ${files}.${formatSuppressedCounts(report)}`;
  const summary = `${plural(problemCount, "problem")} (${plural(errorCount, "error")}, ${plural(warningCount, "warning")}) in ${files}.`;
  return styleText(errorCount > 0 ? "red" : "yellow", summary) + formatSuppressedCounts(report);
}

/** Names the flags that would say more about the report's findings. */
export function formatFlagHints(report: Report, { explain, order }: FormatOptions): string {
  const { errorCount, warningCount } = countProblems(report);
  const problemCount = errorCount + warningCount;
  const hints = [
    ...(problemCount > 0 && !explain ? ["--explain to trace each one"] : []),
    ...(problemCount > 1 && order !== "cost" ? ["--sort cost to rank them"] : []),
  ];
  return hints.length > 0 ? styleText("dim", ` Add ${hints.join(", or ")}.`) : "";
}

/** The closing line, which tells a clean project from one in which the analysis found nothing to check. */
export function formatInventoryCount(report: Report): string {
  const limitCount = countNotices(report, "limit");
  return [
    formatRoleCounts(report.roleCounts),
    ...(limitCount > 0 ? [`The analysis stopped at a limit in ${plural(limitCount, "location")}.`] : []),
    ...(isEmptyInventory(report.roleCounts) ? [] : ["`prompt-cache list` shows them."]),
  ].join(" ");
}
