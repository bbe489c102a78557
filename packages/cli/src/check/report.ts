import type { Impact } from "@prompt-cache/analysis";
import type { Notice, SourceLocation } from "@prompt-cache/rules";
import type { ESLint, Linter } from "eslint";
import type { RoleCounts } from "../inventory/roles.ts";

export interface TraceLocation extends SourceLocation {
  endLine?: number;
  endColumn?: number;
  message: string;
}

/** ESLint's message format, with the fields that only `check` reports. */
export interface CheckMessage extends Linter.LintMessage {
  /** From source to sink. */
  trace?: TraceLocation[];
  impact?: Impact;
  /** The estimated number of tokens of constant text that follow the change. */
  tokens?: number;
}

export type SuppressedMessage = CheckMessage & Linter.SuppressedLintMessage;

export interface CheckResult extends ESLint.LintResult {
  messages: CheckMessage[];
  suppressedMessages: SuppressedMessage[];
}

export interface Report {
  results: CheckResult[];
  notices: Notice[];
  roleCounts: RoleCounts;
}

/** A message without a trace gets one step, at its own location. */
function withTrace<Message extends CheckMessage>(filePath: string, message: Message): Message {
  if (message.trace?.length) return message;
  const { line, column, endLine, endColumn } = message;
  return { ...message, trace: [{ filePath, line, column, endLine, endColumn, message: "reported here" }] };
}

export function toResult(
  filePath: string,
  messages: CheckMessage[],
  suppressedMessages: SuppressedMessage[] = [],
): CheckResult {
  const errors = messages.filter(({ severity }) => severity === 2);
  const warnings = messages.filter(({ severity }) => severity === 1);
  return {
    filePath,
    messages: messages.map((message) => withTrace(filePath, message)),
    suppressedMessages: suppressedMessages.map((message) => withTrace(filePath, message)),
    errorCount: errors.length,
    fatalErrorCount: 0,
    warningCount: warnings.length,
    fixableErrorCount: errors.filter(({ fix }) => fix).length,
    fixableWarningCount: warnings.filter(({ fix }) => fix).length,
    usedDeprecatedRules: [],
  };
}

/** Moves the messages that match `predicate` to `suppressedMessages`. `kind` names the mechanism. */
export function suppressMessages(
  result: CheckResult,
  kind: "file" | "base",
  predicate: (message: CheckMessage) => boolean,
): CheckResult {
  const { kept = [], suppressed } = Object.groupBy(result.messages, (message) =>
    predicate(message) ? "suppressed" : "kept",
  );
  if (!suppressed) return result;
  return toResult(result.filePath, kept, [
    ...result.suppressedMessages,
    ...suppressed.map((message) => ({ ...message, suppressions: [{ kind, justification: "" }] })),
  ]);
}

export function countProblems({ results }: Report): { errorCount: number; warningCount: number } {
  return {
    errorCount: results.reduce((sum, { errorCount }) => sum + errorCount, 0),
    warningCount: results.reduce((sum, { warningCount }) => sum + warningCount, 0),
  };
}

export function countNotices({ notices }: Report, kind: Notice["kind"]): number {
  return notices.filter((notice) => notice.kind === kind).length;
}
