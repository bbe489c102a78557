import path from "node:path";
import { pathToFileURL } from "node:url";
import { getRelativePath, readText } from "@prompt-cache/analysis";
import { describeNotice, getDocsPath, getRuleId, RULES } from "@prompt-cache/rules";
import type { Notice, Rule } from "@prompt-cache/rules";
import manifest from "../../../../../package.json" with { type: "json" };
import { flattenMessages } from "../impact.ts";
import type { FileMessage } from "../impact.ts";
import type { CheckMessage, Report } from "../report.ts";
import { getCheckoutRoot } from "./checkout-root.ts";
import type { FormatOptions } from "./format-options.ts";

type Region = Pick<CheckMessage, "line" | "column" | "endLine" | "endColumn">;

function toLocation(root: string, file: string, range?: Region): object {
  const uri = getRelativePath(root, file).split("/").map(encodeURIComponent).join("/");
  const region = range && {
    startLine: range.line,
    startColumn: range.column,
    endLine: range.endLine,
    endColumn: range.endColumn,
  };
  return { physicalLocation: { artifactLocation: { uri, uriBaseId: "SRCROOT" }, region } };
}

/** In a SARIF message, braces mark placeholders and square brackets mark links. */
function toMessage(text: string): object {
  return { text: text.replace(/[{}]/g, "$&$&").replace(/\](?=\()/g, "\\]") };
}

/** `help` is the rule's page, and `fullDescription` its first paragraph. Relative links would not resolve on a code host. */
function toRuleDescriptor(rule: Rule): object {
  const page = readText(getDocsPath(`rules/${rule.name}`))
    .replaceAll("\r\n", "\n")
    .replace(/\[([^[\]\n]+)\]\((?!https?:)[^\s()]+\)/g, "$1");
  const [, firstParagraph = rule.description] = page.split("\n\n");
  return {
    id: getRuleId(rule),
    shortDescription: { text: rule.description },
    fullDescription: { text: firstParagraph },
    help: { text: page, markdown: page },
  };
}

function toSarifResult(root: string, { filePath, message }: FileMessage): object {
  const { ruleId, severity, trace = [], impact, tokens } = message;
  const locations = trace.map((step) => ({
    location: { ...toLocation(root, step.filePath, step), message: toMessage(step.message) },
  }));
  return {
    ...(ruleId && { ruleId, ruleIndex: RULES.findIndex((rule) => getRuleId(rule) === ruleId) }),
    level: severity === 2 ? "error" : "warning",
    message: toMessage(message.message),
    locations: [toLocation(root, filePath, message)],
    codeFlows: [{ threadFlows: [{ locations }] }],
    properties: { impact, tokens },
  };
}

function toNotification(root: string, notice: Notice): object {
  return {
    level: notice.kind === "skipped" ? "warning" : "note",
    message: toMessage(describeNotice(notice)),
    locations: [toLocation(root, notice.filePath, notice.kind === "limit" ? notice : undefined)],
  };
}

export function formatSarif({ results, notices }: Report, { order }: FormatOptions): string {
  const root = getCheckoutRoot();
  const toolExecutionNotifications = notices.map((notice) => toNotification(root, notice));
  const run = {
    tool: { driver: { name: "prompt-cache", semanticVersion: manifest.version, rules: RULES.map(toRuleDescriptor) } },
    originalUriBaseIds: { SRCROOT: { uri: pathToFileURL(root + path.sep).href } },
    columnKind: "utf16CodeUnits",
    invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
    results: flattenMessages(results, order).map((message) => toSarifResult(root, message)),
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return JSON.stringify(log, null, 2);
}
