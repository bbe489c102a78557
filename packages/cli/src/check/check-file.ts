import type { SourceFile } from "@prompt-cache/analysis";
import { getRuleId, PLUGIN_NAME, RULES } from "@prompt-cache/rules";
import type { FileLint, Notice, Rule } from "@prompt-cache/rules";
import type { Role } from "../inventory/roles.ts";
import { applyInlineSettings, findDisablingDirectives, parseDirectives } from "./directives.ts";
import { toCheckMessage } from "./lint-message.ts";
import type { CheckMessage, SuppressedMessage } from "./report.ts";
import { findRuleById, PIN_RULE_ID } from "./rule-settings.ts";
import type { RuleSetting, RuleSettings } from "./rule-settings.ts";

/**
 * These rules read git or the codemod's project-wide graphs, which the project does not record as inputs. They run
 * after the others and on every run, so that the others' results can be cached.
 */
const DEFERRED_RULE_IDS = new Set([PIN_RULE_ID, "prompt-cache/no-inline-tools", "prompt-cache/require-tool-order"]);

/** The outcome of checking one file, as plain data. */
export interface FileReport {
  messages: CheckMessage[];
  suppressedMessages: SuppressedMessage[];
  notices: Notice[];
  /** The role of each item in the file's inventory. */
  roles: Role[];
  /** The deferred rules that have yet to run, and whose prefilter the file passes. */
  deferredRules: [ruleId: string, setting: RuleSetting][];
  /** Whether the audit of the lock has to read the file. */
  mayHavePinnedLists: boolean;
}

function getRuleIndex({ ruleId }: CheckMessage): number {
  return RULES.findIndex((rule) => getRuleId(rule) === ruleId);
}

function compareLocations(a: CheckMessage, b: CheckMessage): number {
  return a.line - b.line || a.column - b.column || getRuleIndex(a) - getRuleIndex(b);
}

/** The messages of `rules`, together with `otherMessages`, split by whether a directive comment disables them. */
function runRules(
  lint: FileLint,
  rules: [Rule, RuleSetting][],
  otherMessages: CheckMessage[],
): Pick<FileReport, "messages" | "suppressedMessages"> {
  const found = rules.flatMap(([rule, { severity, options }]) =>
    lint
      .getFindings(rule, options)
      .map((finding) => toCheckMessage(finding, rule, severity, lint.source as SourceFile)),
  );
  const all = [...found, ...otherMessages].sort(compareLocations);
  const directives = all.length > 0 ? parseDirectives(lint.source as SourceFile) : [];
  const messages: CheckMessage[] = [];
  const suppressedMessages: SuppressedMessage[] = [];
  for (const message of all) {
    const suppressions = findDisablingDirectives(message, directives).map(({ justification }) => ({
      kind: "directive",
      justification,
    }));
    if (suppressions.length === 0) messages.push(message);
    else suppressedMessages.push({ ...message, suppressions });
  }
  return { messages, suppressedMessages };
}

/** Runs every rule but the deferred ones. */
export function checkFile(lint: FileLint, projectSettings: RuleSettings): FileReport {
  const { settings, errors } =
    lint.text.includes(`${PLUGIN_NAME}/`) && lint.source
      ? applyInlineSettings(projectSettings, lint.source)
      : { settings: projectSettings, errors: [] };
  const { immediate = [], deferred = [] } = Object.groupBy(settings, ([rule]) =>
    DEFERRED_RULE_IDS.has(getRuleId(rule)) ? "deferred" : "immediate",
  );
  return {
    ...runRules(lint, immediate, errors),
    roles: lint.mapInventory(({ role }) => role),
    notices: lint.notices,
    deferredRules: deferred.flatMap(([rule, setting]) =>
      lint.passesPrefilter(rule) ? [[getRuleId(rule), setting]] : [],
    ),
    mayHavePinnedLists: lint.passesPrefilter(findRuleById(PIN_RULE_ID) as Rule),
  };
}

/** `report`, with the results of its deferred rules. */
export function runDeferredRules(lint: FileLint, report: FileReport): FileReport {
  const rules = report.deferredRules.map(([id, setting]): [Rule, RuleSetting] => [findRuleById(id) as Rule, setting]);
  const { messages, suppressedMessages } = runRules(lint, rules, report.messages);
  return {
    ...report,
    messages,
    suppressedMessages: [...report.suppressedMessages, ...suppressedMessages].sort(compareLocations),
    notices: [...report.notices, ...lint.notices],
    deferredRules: [],
  };
}
