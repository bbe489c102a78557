import { parseArgs } from "node:util";
import { mapPrompt, readAllCaptures } from "@prompt-cache/cost";
import { createCaptureOptions, FORMAT_FLAG, RULE_FLAGS, RULE_HELP } from "../cost/flags.ts";
import { renderMap } from "../cost/render-map.ts";
import { formatPromptJson } from "../cost/format.ts";
import { isListArgument } from "../pins/list-argument.ts";
import { mapList } from "../pins/map-list.ts";
import { parseChoice, UsageError } from "../usage-error.ts";

export const help = `Usage: prompt-cache map <request.json> [more requests] [options]
       prompt-cache map <file#LIST> [--format json]

Lays a captured request out in the provider's prefix order: each tool, system block
and message with its offset, its estimated tokens, and what an edit there would lose.
Given more requests, such as another user's, it marks the first segment that varies.

Given a list in the source, such as src/agent.ts#TOOL_ORDER, it lays out the tools
with how often each was edited, and says what putting the most stable first would save.

  -f, --format <name>     text (default) or json

${RULE_HELP}`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { ...FORMAT_FLAG, ...RULE_FLAGS },
  });
  const format = parseChoice("format", values.format, ["text", "json"]);
  if (positionals.length === 0) throw new UsageError("Expected a captured request, or a list as file#LIST.");
  const list = positionals.find(isListArgument);
  if (list) {
    const hasMore = positionals.length > 1 || Object.keys(RULE_FLAGS).some((flag) => flag in values);
    if (hasMore) throw new UsageError("A list must be the only argument, and takes no option but --format.");
    console.log(await mapList(list, format));
    return 0;
  }

  const options = await createCaptureOptions(values);
  const [first, ...others] = await readAllCaptures(positionals, options);
  const { measurer } = options;
  measurer.calibrate([first]);
  const prompt = measurer.layOut(first.prefix);
  const map = mapPrompt(
    prompt,
    others.values().map(({ prefix }) => measurer.layOut(prefix)),
  );
  if (first.note) map.notes.push(first.note);
  console.log(format === "json" ? formatPromptJson(prompt, map) : renderMap(prompt, map, others.length + 1));
  return 0;
}
