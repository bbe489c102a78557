import { isDeferredFunction } from "../../ast/callbacks.ts";
import { getImportPath } from "../../ast/imports.ts";
import { findAncestor, getCalleeName } from "../../ast/nodes.ts";
import type { CallNode } from "../../ast/nodes.ts";
import { encloses, getSourceFile } from "../../ast/source-file.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { memoize } from "../../memoize.ts";
import type { Project } from "../../project/project.ts";
import { hasHistoryName } from "../../sinks/histories.ts";
import { resolveFunction } from "../../call-graph/function-uses.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";
import type { Violation } from "../violation.ts";
import { findUnstoredTexts, matchLatestAddition } from "./additions.ts";
import { findContentEdits } from "./content-edits.ts";
import { findVolatileLeadingMessages } from "./leading-messages.ts";
import { matchAgedElementCall, matchAgeFilter, matchPruningEdit } from "./pruning.ts";
import { findQueryWindows } from "./queries.ts";
import type { Rewrite } from "./rewrite.ts";
import { findAffectedUse, passesBatchedLimit } from "./verdict.ts";
import { findVolatileContent } from "./volatile-content.ts";
import { matchWindow } from "./windows.ts";

/** The windows and prunings that the syntax of `file` shows. */
const findCuts = memoize((file: SourceFile): Rewrite[] => [
  ...file.calls.flatMap((call) => matchWindow(call) ?? matchAgeFilter(call) ?? matchAgedElementCall(call) ?? []),
  ...findContentEdits(file).flatMap((edit) => matchPruningEdit(edit) ?? []),
]);

/** A call of another workspace package's function that cuts a history. The caller chooses to use it, so it is reported here. */
function matchLibraryCall(call: CallNode, project: Project): Rewrite | undefined {
  const [list] = call.arguments;
  const isImported =
    matchesHeuristic("history", getCalleeName(call)) && getImportPath(call.callee)?.specifier.startsWith(".") === false;
  const callee = isImported && list && hasHistoryName(list) ? resolveFunction(call.callee, project) : undefined;
  if (!callee || project.isSamePackage(getSourceFile(call).path, getSourceFile(callee).path)) return undefined;
  const cut = findCuts(getSourceFile(callee)).find(({ node }) => encloses(callee, node));
  return cut && !passesBatchedLimit(call, project)
    ? { fault: cut.fault, node: call.callee, list, results: [call], related: cut.node }
    : undefined;
}

/** The code in `file` that makes messages which were already sent differ on the next turn. */
export function checkHistories(file: SourceFile, project: Project): Violation[] {
  const rewrites = [
    ...findCuts(file),
    ...file.calls.flatMap((call) => matchLibraryCall(call, project) ?? []),
    ...findContentEdits(file).flatMap((edit) => matchLatestAddition(edit) ?? []),
    ...findUnstoredTexts(file),
    ...findVolatileLeadingMessages(file, project),
    ...findQueryWindows(file),
    ...findVolatileContent(file, project),
  ];
  return rewrites.flatMap((rewrite): Violation[] => {
    const use = findAffectedUse(rewrite, project);
    if (!use) return [];
    const { fault, node } = rewrite;
    const calls = use.path.slice(0, -1);
    const trace = [
      { node, message: "messages that were sent change here" },
      ...calls.map((call) => ({ node: call, message: "pass through this call" })),
      { node: use.node, message: use.kind === "sent" ? "and are sent from here" : "and leave the analyzed code here" },
    ];
    const related = rewrite.related ? [rewrite.related] : calls.slice(0, 1);
    // The cuts in one function are one policy.
    const group = fault === "volatile" || fault === "leading" ? undefined : findAncestor(node, isDeferredFunction);
    return [{ kind: "history", fault, causeNode: node, sinkNode: node, group, related, trace, impact: "turn" }];
  });
}
