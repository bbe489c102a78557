import type { Definition, Node, SourceFile } from "@prompt-cache/analysis";
import { coversWholeList, getOrderedNames } from "./lists/forms.ts";
import type { SkippedList } from "./lists/forms.ts";
import { getToolLabel } from "./moves/inline-tools.ts";
import type { MigrationPlan } from "./plan.ts";
import type { CheckedRewrite } from "./type-check/checked-rewrites.ts";

interface SiteReport {
  line: number;
  kind: "tool" | "list";
  /** For a tool, its name. */
  tool?: string;
  /** For a list, the names of its tools. */
  tools?: string[];
  reason: string;
}

/** The result of migrating one file. Line numbers refer to the original text. */
export interface Migration {
  path: string;
  /** The new text, without a BOM. It is the original text if nothing changes. */
  text: string;
  moved: { line: number; tool: string; extent: "whole" | "parts"; constants: string[] }[];
  ordered: { line: number; constant: string; tools: string[] }[];
  /** The definitions and lists that could not be migrated, wholly or in part. */
  left: SiteReport[];
  /** The definitions and lists that need no edit. */
  unchanged: SiteReport[];
  /** Whether a list, or a part of one, has no order list, so that only the lock can pin it. */
  leavesLists: boolean;
  /** Why the type check may have missed an error. */
  caveat?: string;
  /** Why the file could not be migrated at all. */
  failure?: string;
}

export function createFailedMigration({ path, text }: SourceFile, failure: string): Migration {
  return { path, text, moved: [], ordered: [], left: [], unchanged: [], leavesLists: false, failure };
}

export function describeMigration(plan: MigrationPlan, { rewrite, error, caveat }: CheckedRewrite): Migration {
  const { project, file } = plan.model;
  const getLine = (node: Node): number => file.getPosition(node.start).line;
  const describeTool = (definition: Definition): { line: number; tool: string } => ({
    line: getLine(definition.node),
    tool: getToolLabel(project, definition),
  });
  const describeList = ({ node, tools, reason }: SkippedList): SiteReport => ({
    line: getLine(node),
    kind: "list",
    tools,
    reason,
  });
  const sortByLine = (sites: SiteReport[]): SiteReport[] => sites.sort((a, b) => a.line - b.line);

  const { moved = [], ordered = [] } = rewrite ?? {};
  const typeReason =
    error === undefined
      ? "its handler's parameters are contextually typed"
      : `changing it would add a type error (${error})`;
  const skippedTools = plan.tools.flatMap((tool): SiteReport[] => {
    const move = moved.find((one) => one.tool === tool);
    const reason = move?.extent === "whole" ? undefined : (tool.skipReason ?? (move ? undefined : typeReason));
    return reason ? [{ ...describeTool(tool.definition), kind: "tool", reason }] : [];
  });
  const rejectedLists = plan.orderings
    .filter((ordering) => !ordered.some((one) => one.ordering === ordering))
    .map((ordering) => ({ node: ordering.node, tools: getOrderedNames(ordering).flat(), reason: typeReason }));
  const skippedLists = [...plan.skippedLists, ...rejectedLists].map(describeList);
  const unchangedTools = plan.unchangedTools.map(({ definition, unchangedReason }): SiteReport => ({
    ...describeTool(definition),
    kind: "tool",
    reason: unchangedReason,
  }));
  const isPartial = ordered.some(({ ordering }) => ordering.form === "lookup" && !coversWholeList(ordering));
  return {
    path: file.path,
    text: rewrite?.text ?? file.text,
    moved: moved.map(({ tool, extent, constants }) => ({ ...describeTool(tool.definition), extent, constants })),
    ordered: ordered.flatMap(({ ordering, orders }) =>
      orders.map((order) => ({ line: getLine(ordering.node), ...order })),
    ),
    left: sortByLine([...skippedTools, ...skippedLists]),
    unchanged: sortByLine([...unchangedTools, ...plan.unchangedLists.map(describeList)]),
    leavesLists: skippedLists.length > 0 || isPartial,
    caveat,
  };
}

/** Adds to `earlier` the edits of a `later` pass over its text. `toOriginalLine` maps the lines of that text. */
export function mergeMigrations(
  earlier: Migration,
  later: Migration,
  toOriginalLine: (line: number) => number,
): Migration {
  const moved = later.moved.map((one) => ({ ...one, line: toOriginalLine(one.line) }));
  const ordered = later.ordered.map((one) => ({ ...one, line: toOriginalLine(one.line) }));
  const isResolved = ({ kind, line }: SiteReport): boolean =>
    (kind === "list" ? ordered : moved).some((one) => one.line === line) &&
    !later.left.some((one) => one.kind === kind && toOriginalLine(one.line) === line);
  return {
    ...earlier,
    text: later.text,
    moved: [...earlier.moved, ...moved],
    ordered: [...earlier.ordered, ...ordered],
    left: earlier.left.filter((site) => !isResolved(site)),
    leavesLists: earlier.leavesLists || later.leavesLists,
    caveat: earlier.caveat ?? later.caveat,
  };
}
