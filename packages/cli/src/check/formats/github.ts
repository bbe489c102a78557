import { getRelativePath } from "@prompt-cache/analysis";
import { describeNotice } from "@prompt-cache/rules";
import { describeImpact, flattenMessages } from "../impact.ts";
import type { Report } from "../report.ts";
import { getCheckoutRoot } from "./checkout-root.ts";
import type { FormatOptions } from "./format-options.ts";

function formatCommand(name: string, properties: Record<string, unknown>, message: string): string {
  const pairs = Object.entries(properties)
    .filter(([, value]) => value != null)
    .map(([key, value]) => `${key}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  return `::${name} ${pairs.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}

/** GitHub Actions workflow commands, which become annotations on a pull request. */
export function formatGitHub({ results, notices }: Report, { order, explain }: FormatOptions): string {
  const root = getCheckoutRoot();
  const findings = flattenMessages(results, order).map(({ filePath, message }) => {
    const { severity, line, column, endLine, endColumn, ruleId, trace = [] } = message;
    const columns = endLine === line ? { col: column, endColumn } : {};
    const properties = { file: getRelativePath(root, filePath), line, endLine, ...columns, title: ruleId };
    const steps = (explain ? trace : []).map(
      (step, index) => `${index + 1}. ${getRelativePath(root, step.filePath)}:${step.line}  ${step.message}`,
    );
    const text = [message.message, describeImpact(message) ?? [], steps].flat().join("\n");
    return formatCommand(severity === 2 ? "error" : "warning", properties, text);
  });
  const annotations = notices.map((notice) => {
    const line = notice.kind === "limit" ? notice.line : undefined;
    const properties = { file: getRelativePath(root, notice.filePath), line, title: "prompt-cache" };
    return formatCommand(notice.kind === "skipped" ? "warning" : "notice", properties, describeNotice(notice));
  });
  return [...findings, ...annotations].join("\n");
}
