import { parseArgs } from "node:util";
import { applyPlan } from "../migrate/apply.ts";
import { pinLists } from "../migrate/pin-lists.ts";
import { planMigration } from "../migrate/plan.ts";
import { Progress } from "../migrate/progress.ts";
import { formatReport, createReport } from "../migrate/report.ts";
import { createWriteScope } from "../migrate/write-scope.ts";
import { selectFiles } from "../select-files.ts";
import { parseChoice } from "../usage-error.ts";

export const help = `Usage: prompt-cache migrate [paths]... [--write] [--force] [--format text|json]

Moves inline tool definitions into module constants, and makes an explicit TOOL_ORDER
drive each list of tools. Requests stay byte for byte as they were. Whatever cannot be
shown to be safe stays, and is listed with its line and the reason.

  paths         Files and directories to migrate (default: .)
  --write       Change the files and record the order lists in the lock, instead of printing a diff
  --force       With --write, also change files that are uncommitted or outside the checkout
  -f, --format  text (default) or json

The exit status is 1 if a file could not be read, parsed or written. The others still migrate.`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      write: { type: "boolean", default: false },
      force: { type: "boolean", default: false },
      format: { type: "string", short: "f", default: "text" },
    },
  });
  const format = parseChoice("format", values.format, ["text", "json"]);

  const progress = new Progress();
  const selections = selectFiles(positionals);
  const planned = await planMigration(selections, progress).finally(() => progress.clear());
  const isInScope = values.force ? () => true : createWriteScope(positionals);
  const plan = values.write ? applyPlan(planned, isInScope, values.force) : planned;
  // Pinning a file outside the scope would write a lock outside it.
  const selectionsInScope = selections.map(({ project, files }) => ({ project, files: files.filter(isInScope) }));
  const report = createReport(plan, values.write ? pinLists(selectionsInScope, plan) : undefined);
  console.log(format === "json" ? JSON.stringify(report, undefined, 2) : formatReport(report));
  return report.failed.length > 0 ? 1 : 0;
}
