import { parseArgs } from "node:util";
import { FORMAT_FLAG, parseNumberFlag } from "../cost/flags.ts";
import { EventReader } from "../record/event-reader.ts";
import { OutputFile } from "../record/output-file.ts";
import { Recording } from "../record/recording.ts";
import { RECORD_FORMATS } from "../record/render.ts";
import { startCommand } from "../record/start-command.ts";
import { parseChoice, UsageError } from "../usage-error.ts";

export const help = `Usage: prompt-cache record [options] -- <command> [arguments]

Runs a Node command and observes the model requests of its processes and workers. When
it ends, reports on standard error each break of the prompt cache: the text before and
after, the tokens and money lost, and the source line.

  -o, --output <file>     Also save the requests, for map, diff and replay
  --report <file>         Write the report to a file instead of standard error
  -f, --format <name>     text (default) or json
  --price <dollars>       The price of a million uncached input tokens

Exit status: the command's if it failed, else 1 after a break, else 0.
It is 2 if the command could not be started.`;

const OPTIONS = {
  ...FORMAT_FLAG,
  output: { type: "string", short: "o" },
  report: { type: "string" },
  price: { type: "string" },
} as const;

export async function run(args: string[]): Promise<number> {
  const separatorIndex = args.indexOf("--");
  const [command, ...commandArgs] = separatorIndex === -1 ? [] : args.slice(separatorIndex + 1);
  if (!command) throw new UsageError('Name the command after "--", as in: prompt-cache record -- node app.js');
  const { values } = parseArgs({ args: args.slice(0, separatorIndex), options: OPTIONS });
  const render = RECORD_FORMATS[parseChoice("format", values.format, ["text", "json"])];
  const price = parseNumberFlag(values, "price");
  const captureFile = values.output === undefined ? undefined : new OutputFile("output", values.output);
  const reportFile = values.report === undefined ? undefined : new OutputFile("report", values.report);
  if (captureFile && captureFile.path === reportFile?.path) {
    throw new UsageError("--output and --report name the same file.");
  }

  const recording = new Recording({ price, onCapture: captureFile && ((line) => captureFile.writeLine(line)) });
  const reader = new EventReader();
  let status: number;
  try {
    const { exit } = await startCommand(command, commandArgs, reader.session);
    for await (const { event, body } of reader.readUntil(exit)) await recording.add(event, body);
    status = await exit;
  } finally {
    reader.close();
  }

  const report = await recording.finish();
  if (reportFile) reportFile.writeLine(render(report));
  else console.error(`\n${render(report)}`);
  for (const file of [captureFile, reportFile]) file?.close();
  return status || (report.breaks.length > 0 ? 1 : 0);
}
