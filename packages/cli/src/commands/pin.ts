import { parseArgs } from "node:util";
import { getLockPath } from "@prompt-cache/rules";
import { formatPath } from "../notices.ts";
import { PROVIDER_CAVEAT } from "../pins/format.ts";
import { planJobs } from "../pins/plan.ts";
import { recordAcceptances, writeLock } from "../pins/record.ts";
import { reviewJob } from "../pins/review.ts";
import type { Review } from "../pins/review.ts";
import { escapeControlCharacters } from "../printable.ts";
import { getUnstagedFiles } from "../unstaged.ts";

export const help = `Usage: prompt-cache pin [paths | file#LIST]... [options]

Records pinned lists, and a fingerprint of each tool, in prompt-cache.lock.json.
It prints which tools changed, and about how many tokens follow the first.

  paths            Record the pinned lists in these files and directories (default: .)
  file#LIST        Pin any array or record of tools, or an MCP server, such as src/tools.ts#TOOLS
  --accept         Also record insertions, moves, renames and removals, and drop entries that have no list
  --base <ref>     Also compare with this branch, as check --base does. --accept then records against it
  --skip-unstaged  In a commit hook: leave out untracked files and those with unstaged changes

New lists, appended names and edited definitions are recorded. After any other
change, without --accept, nothing is written and the exit status is 1.`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { accept: { type: "boolean" }, base: { type: "string" }, "skip-unstaged": { type: "boolean" } },
  });
  const jobs = planJobs(positionals, {
    unstagedFiles: getUnstagedFiles(values["skip-unstaged"]),
    baseRef: values.base,
  });
  const reviews: Review[] = [];
  for (const job of jobs) reviews.push(await reviewJob(job));

  const sections = reviews.flatMap((review) => review.sections);
  if (reviews.some(({ hasCosts }) => hasCosts)) sections.push(PROVIDER_CAVEAT);
  if (sections.length > 0) console.log(`${sections.join("\n\n")}\n`);
  else if (jobs.every(({ lists }) => lists.size === 0)) {
    console.log(
      "No pinned list was found. Name a list TOOL_ORDER, run `prompt-cache migrate`, or pin one as file#LIST.",
    );
  }

  if (!values.accept && reviews.some(({ requiresAcceptance }) => requiresAcceptance)) {
    console.error(
      "Nothing was written: a pinned list may only grow at its end, and may not be moved or deleted. Undo the change, or run this again with --accept.",
    );
    return 1;
  }
  for (const { job, next } of reviews) {
    for (const line of values.accept ? recordAcceptances(job, next) : []) console.log(escapeControlCharacters(line));
    const file = formatPath(getLockPath(job.root));
    if (writeLock(job.root, job.lock, next)) console.log(`Wrote ${file}.`);
    else if (job.lists.size > 0 && next.size > 0) console.log(`${file} is up to date.`);
  }
  return 0;
}
