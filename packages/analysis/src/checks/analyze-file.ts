import { checkBreakpoints } from "./breakpoints/index.ts";
import type { Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { encloses } from "../ast/source-file.ts";
import type { Project } from "../project/project.ts";
import { findPromptSinks } from "../sinks/system-prompts.ts";
import { findToolSinks } from "../sinks/tool-fields.ts";
import { findToolListSinks } from "../sinks/tool-lists.ts";
import { checkTool } from "./definitions.ts";
import { checkHistories } from "./history/index.ts";
import { checkMutations } from "./mutations.ts";
import { checkPresence } from "./registrations.ts";
import { checkSideRequests } from "./side-requests/index.ts";
import { checkPrompt } from "./system-prompts.ts";
import { checkToolList } from "./tool-lists.ts";
import type { CheckResult, LimitNotice, Violation } from "./violation.ts";

/** All that the sinks of one file lead to, wherever the causes are. */
export interface FileAnalysis {
  /** One violation for each kind and cause. */
  violations: Violation[];
  limits: LimitNotice[];
}

export type Analyzer = (file: SourceFile, project: Project) => FileAnalysis;

/** Violations of one kind with the same result are one cause. */
export function getCause({ group, causeNode }: Violation): Node {
  return group ?? causeNode;
}

/** Whether fixing `outer` removes `inner` too: a volatile value in the arm of a branch, or in a mutation. */
function subsumes(outer: Violation, inner: Violation): boolean {
  if (outer.kind === inner.kind || outer.impact === "none") return false;
  const { parent } = outer.causeNode;
  if (outer.kind === "branch" && inner.kind === "volatile") {
    return !!parent && (encloses(parent, inner.causeNode) || encloses(inner.causeNode, parent));
  }
  if (outer.kind === "mutation") return encloses(outer.causeNode, inner.causeNode) || outer.group === inner.causeNode;
  // What concurrent tasks insert is not state that changes.
  return outer.kind === "unordered" && inner.source !== undefined && encloses(outer.causeNode, inner.source.node);
}

function mergeViolations(violations: Violation[]): Violation[] {
  const nearestFirst = violations.toSorted(
    (a, b) => (a.distance ?? 0) - (b.distance ?? 0) || a.causeNode.start - b.causeNode.start,
  );
  const merged = [...Map.groupBy(nearestFirst, getCause).values()].flatMap((ofCause) =>
    [...Map.groupBy(ofCause, ({ kind }) => kind).values()].map((same): Violation => {
      const [first] = same as [Violation];
      const related = new Set(same.flatMap((other) => [other.causeNode, ...(other.related ?? [])]));
      related.delete(first.causeNode);
      return { ...first, request: same.find(({ request }) => request)?.request, related: [...related] };
    }),
  );
  return merged.filter((inner) => !merged.some((outer) => subsumes(outer, inner)));
}

function createAnalyzer(check: (file: SourceFile, project: Project) => CheckResult[]): Analyzer {
  return (file, project) =>
    project.memoizeQuery(file, check, () => {
      const results = check(file, project);
      const limits = new Map(results.flatMap((result) => result.limits).map((limit) => [limit.node, limit]));
      return {
        violations: mergeViolations(results.flatMap(({ violations }) => violations)),
        limits: [...limits.values()],
      };
    });
}

export const analyzeTools = createAnalyzer((file, project) => [
  checkMutations(file, project),
  ...findToolSinks(file, project).flatMap((tool) => [
    checkTool(tool, project),
    { violations: checkPresence(tool, project), limits: [] },
  ]),
  ...findToolListSinks(file, project).map((sink) => checkToolList(sink, project)),
  { violations: checkSideRequests(file, project), limits: [] },
]);

export const analyzePrompts = createAnalyzer((file, project) =>
  findPromptSinks(file, project).map((sink) => checkPrompt(sink, project)),
);

export const analyzeBreakpoints = createAnalyzer((file, project) => [
  { violations: checkBreakpoints(file, project), limits: [] },
]);

export const analyzeHistories = createAnalyzer((file, project) => [
  { violations: checkHistories(file, project), limits: [] },
]);
