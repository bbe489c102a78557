import { parseArgs } from "node:util";
import { collectInventory } from "../inventory/collect.ts";
import { renderInventory } from "../inventory/render.ts";
import { parseChoice } from "../usage-error.ts";

export const help = `Usage: prompt-cache list [paths] [options]

Lists every tool definition, tool list, system prompt and history that the analysis finds in
files, directories or globs (default: the working directory), then what it could not resolve.

  -f, --format <name>  text (default) or json

Exit status: 0, or 2 if the command could not run.`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { format: { type: "string", short: "f", default: "text" } },
  });
  const format = parseChoice("format", values.format, ["text", "json"]);
  const inventory = collectInventory(positionals);
  console.log(format === "json" ? JSON.stringify(inventory, null, 2) : renderInventory(inventory));
  return 0;
}
