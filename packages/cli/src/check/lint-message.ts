import { getSourceFile } from "@prompt-cache/analysis";
import type { SourceFile, TraceStep } from "@prompt-cache/analysis";
import { getNodeLocation, getRuleId } from "@prompt-cache/rules";
import type { TextEdit, Finding, Message, Rule } from "@prompt-cache/rules";
import type { Rule as ESLintRule } from "eslint";
import { estimateTokens } from "../inventory/tokens.ts";
import type { CheckMessage, TraceLocation } from "./report.ts";

function formatMessage(rule: Rule, { messageId, data = {} }: Message): string {
  const template = rule.messages[messageId] as string;
  return template.replace(/\{\{\s*(\w+)\s*\}\}/g, (placeholder, key: string) => String(data[key] ?? placeholder));
}

/** ESLint's format has one range per fix, so several edits become one that spans them. */
function mergeEdits(edits: TextEdit[], original: string): ESLintRule.Fix {
  const sorted = edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
  const start = (sorted[0] as TextEdit).start;
  let [text, end] = ["", start];
  for (const edit of sorted) {
    text += original.slice(end, edit.start) + edit.text;
    end = edit.end;
  }
  return { range: [start, end], text };
}

function toTraceLocation({ node, message }: TraceStep): TraceLocation {
  const end = getSourceFile(node).getPosition(node.end);
  return { ...getNodeLocation(node), endLine: end.line, endColumn: end.column, message };
}

/** A finding as ESLint reports it, plus its trace and impact. */
export function toCheckMessage(finding: Finding, rule: Rule, severity: 1 | 2, source: SourceFile): CheckMessage {
  const end = source.getPosition(finding.at.end);
  const suggestions = finding.suggestions?.map(({ edits, ...message }) => ({
    ...message,
    fix: mergeEdits(edits, source.text),
    desc: formatMessage(rule, message),
  }));
  return {
    ruleId: getRuleId(rule),
    severity,
    message: formatMessage(rule, finding),
    ...source.getPosition(finding.at.start),
    messageId: finding.messageId,
    endLine: end.line,
    endColumn: end.column,
    ...(finding.fix?.length && { fix: mergeEdits(finding.fix, source.text) }),
    ...(suggestions?.length && { suggestions }),
    trace: finding.trace?.map(toTraceLocation),
    impact: finding.impact,
    tokens: estimateTokens(finding.followingLength),
  };
}
