import { pathToFileURL } from "node:url";
import { ProjectError } from "@prompt-cache/analysis";
import { getDocsPath } from "@prompt-cache/rules";
import type { Finding, Rule, TextEdit } from "@prompt-cache/rules";
import type { JSONSchema, TSESLint } from "@typescript-eslint/utils";
// The package's main entry loads ESLint and TypeScript. This subpath loads neither.
import { RuleCreator } from "@typescript-eslint/utils/eslint-utils";
import { getFileLint } from "./file-lints.ts";
import type { RuleContext } from "./file-lints.ts";
import { emitNotices } from "./notices.ts";

type ReportDescriptor = TSESLint.ReportDescriptor<string>;

const createRule = RuleCreator<{ recommended: boolean }>((name) => pathToFileURL(getDocsPath(`rules/${name}`)).href);

function toFixFunction(edits: TextEdit[]): TSESLint.ReportFixFunction {
  return () => edits.map(({ start, end, text }) => ({ range: [start, end], text }));
}

function toReport({ at, messageId, data, fix, suggestions }: Finding, { sourceCode }: RuleContext): ReportDescriptor {
  return {
    messageId,
    data,
    loc: { start: sourceCode.getLocFromIndex(at.start), end: sourceCode.getLocFromIndex(at.end) },
    fix: fix && toFixFunction(fix),
    suggest: suggestions?.map(({ edits, ...suggestion }) => ({ ...suggestion, fix: toFixFunction(edits) })),
  };
}

function getReports(rule: Rule, context: RuleContext, options: object | undefined): ReportDescriptor[] {
  try {
    const lint = getFileLint(context);
    if (!lint) return [];
    const findings = lint.getFindings(rule, options);
    emitNotices(lint);
    return findings.map((finding) => toReport(finding, context));
  } catch (error) {
    if (!(error instanceof ProjectError)) throw error;
    // An exception would discard every other plugin's diagnostics for as long as a package.json is invalid.
    return [{ loc: { line: 1, column: 0 }, messageId: "invalidProject", data: { reason: error.message } }];
  }
}

export function toESLintRule(rule: Rule): TSESLint.RuleModule<string, object[]> {
  const properties = rule.options?.properties as Record<string, JSONSchema.JSONSchema4> | undefined;
  return createRule<object[], string>({
    name: rule.name,
    meta: {
      type: rule.recommended === "off" ? "suggestion" : "problem",
      docs: { description: rule.description, recommended: rule.recommended !== "off" },
      messages: { ...rule.messages, invalidProject: "{{reason}}" },
      fixable: rule.fixable ? "code" : undefined,
      hasSuggestions: rule.hasSuggestions,
      schema: properties ? [{ type: "object", properties, additionalProperties: false }] : [],
      defaultOptions: rule.options && [rule.options.defaults],
    },
    create(context, [options]) {
      const reports = getReports(rule, context, options);
      return reports.length === 0 ? {} : { Program: () => reports.forEach((report) => context.report(report)) };
    },
  });
}
