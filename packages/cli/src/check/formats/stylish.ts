import { styleText } from "node:util";
import { formatDocsPath, formatPath } from "../../notices.ts";
import { escapeControlCharacters } from "../../printable.ts";
import { describeImpact, flattenMessages } from "../impact.ts";
import type { CheckMessage, CheckResult, Report } from "../report.ts";
import { findRuleById } from "../rule-settings.ts";
import type { FormatOptions } from "./format-options.ts";
import { formatTrace } from "./trace.ts";

function formatExplanation({ ruleId, trace = [] }: CheckMessage): string[] {
  const rule = findRuleById(ruleId ?? "");
  return [...formatTrace(trace), ...(rule ? [styleText("dim", `See ${formatDocsPath(`rules/${rule.name}`)}`)] : [])];
}

/** A message's row, then its impact and trace at `indent` columns. */
function formatMessage(location: string, message: CheckMessage, indent: number, explain: boolean): string {
  const { severity, ruleId } = message;
  const row = [
    location,
    severity === 2 ? styleText("red", "error") : styleText("yellow", "warning"),
    escapeControlCharacters(message.message),
    ...(ruleId ? [styleText("dim", ruleId)] : []),
  ].join("  ");
  const impact = describeImpact(message);
  const details = [...(impact ? [styleText("dim", impact)] : []), ...(explain ? formatExplanation(message) : [])];
  return [row, ...details.map((line) => " ".repeat(indent) + line)].join("\n");
}

function formatFileSection({ filePath, messages }: CheckResult, explain: boolean): string {
  const width = messages.reduce((widest, { line, column }) => Math.max(widest, `${line}:${column}`.length), 0);
  const rows = messages.map((message) => {
    const position = styleText("dim", `${message.line}:${message.column}`.padEnd(width));
    return formatMessage(`  ${position}`, message, width + 4, explain);
  });
  return `${styleText("underline", formatPath(filePath))}\n${rows.join(explain ? "\n\n" : "\n")}`;
}

export function formatStylish({ results }: Report, { order, explain }: FormatOptions): string {
  const sections =
    order === "file"
      ? results.filter(({ messages }) => messages.length > 0).map((result) => formatFileSection(result, explain))
      : flattenMessages(results, order).map(({ filePath, message }) => {
          const location = styleText("underline", `${formatPath(filePath)}:${message.line}:${message.column}`);
          return formatMessage(location, message, 2, explain);
        });
  return sections.join("\n\n");
}
