import {
  contains,
  ENVELOPE_KEYS,
  findProperty,
  getEnclosingFunction,
  getReceiver,
  getSourceFile,
  getSourceText,
  isCall,
  isFunction,
  SCHEMA_KEYS,
  skipParentWrappers,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Definition, FileModel, Node, Request } from "@prompt-cache/analysis";
import { getLockName } from "./ast/containers.ts";
import { MAX_TOOLS } from "./limits.ts";
import { getKnownNames } from "./lists/entries.ts";
import { findLists } from "./lists/find-lists.ts";
import type { ToolList } from "./lists/find-lists.ts";
import type { Ordering, SkippedList } from "./lists/forms.ts";
import { planOrdering } from "./lists/orderings.ts";
import { getToolLabel, planToolMove } from "./moves/inline-tools.ts";
import type { InlineTool, UnchangedTool } from "./moves/inline-tools.ts";
import { MoveAnalyzer } from "./moves/move-analyzer.ts";

/** The edits that the codemod can make in one file, and the sites that it skips. */
export interface MigrationPlan {
  model: FileModel;
  tools: InlineTool[];
  orderings: Ordering[];
  skippedLists: SkippedList[];
  /** The definitions and lists that need no edit. With the fields above, they account for all of the file's. */
  unchangedTools: UnchangedTool[];
  unchangedLists: SkippedList[];
}

export interface PlanOptions {
  /** Whether the lock pins the list with this name in this file. Such a list is left as it is. */
  isLocked?: (name: string) => boolean;
  /** Whether a comment disables the rule for the tool or list at `node`. */
  isDisabled?: (node: Node, kind: "tool" | "list") => boolean;
}

/** An object that is a tool only because a request lists it, such as a provider's own `{ type, name }`. */
function findListedDefinitions({ definitions }: FileModel, lists: ToolList[]): Definition[] {
  const listed = lists.filter(({ literal, requests }) => literal.type === "ArrayExpression" && requests.length > 0);
  return listed
    .flatMap(({ entries }) =>
      entries.filter(({ names, branches }) => names && !branches).map(({ node }) => unwrapExpression(node)),
    )
    .flatMap((node): Definition[] => {
      if (node.type !== "ObjectExpression" || definitions.some((one) => one.node === node)) return [];
      const inner = ENVELOPE_KEYS.map((key) => findProperty(node, key)?.value).find(
        (value) => value?.type === "ObjectExpression",
      );
      const fields = inner ?? node;
      const findField = (keys: string[]): Node | undefined =>
        keys.map((key) => findProperty(fields, key)?.value).find(Boolean);
      const parts = {
        name: findField(["name"]),
        description: findField(["description"]),
        schema: findField(SCHEMA_KEYS),
      };
      return parts.name ? [{ form: "object", node, fields, ...parts }] : [];
    });
}

/** The request in whose list a definition is written. */
function findRequest({ node }: Definition, lists: ToolList[]): Request | undefined {
  const fn = getEnclosingFunction(node);
  const list = lists.findLast(({ literal }) => contains(literal, node) && getEnclosingFunction(literal) === fn);
  // A list that is mapped or filtered before it is sent may not have the request's format.
  const isAsSent =
    list &&
    (list.isDirect || !isCall(skipParentWrappers(list.literal).parent?.parent)) &&
    !isFunction(list.literal.parent);
  return isAsSent ? list.requests[0] : undefined;
}

/** The first of each run of calls that register tools with one MCP server. */
function findRegistrationRuns({ project, definitions }: FileModel): SkippedList[] {
  const calls = definitions.flatMap((definition) => {
    const { form, node } = definition;
    const server = form === "registration" && isCall(node) ? getReceiver(node) : undefined;
    return server && node.parent?.type === "ExpressionStatement"
      ? { node: node.parent, server, label: getToolLabel(project, definition) }
      : [];
  });
  const runs = Map.groupBy(
    calls,
    ({ node, server }) => `${getEnclosingFunction(node)?.start} ${getSourceText(server)}`,
  );
  const reason = "a server lists its tools in the order of these registration calls, which no array can drive";
  return [...runs.values()].flatMap((run) =>
    run[0] && run.length > 1 ? { node: run[0].node, reason, tools: run.map(({ label }) => label) } : [],
  );
}

const DISABLED_REASON = "a comment disables its rule";

export function planFileMigration(model: FileModel, { isLocked, isDisabled }: PlanOptions = {}): MigrationPlan {
  const plan: MigrationPlan = {
    model,
    tools: [],
    orderings: [],
    skippedLists: [],
    unchangedTools: [],
    unchangedLists: [],
  };
  const excess = model.definitions[MAX_TOOLS];
  if (excess) {
    return { ...plan, skippedLists: [{ node: excess.node, reason: `its file defines more than ${MAX_TOOLS} tools` }] };
  }
  const lists = findLists(model);
  const ownLists = lists.filter(({ literal }) => getSourceFile(literal) === model.file);
  const analyzer = new MoveAnalyzer(model);
  const definitions = [...model.definitions, ...findListedDefinitions(model, ownLists)];
  for (const definition of definitions.sort((a, b) => a.node.start - b.node.start)) {
    const tool = isDisabled?.(definition.node, "tool")
      ? { definition, unchangedReason: DISABLED_REASON }
      : planToolMove(model, analyzer, definition, findRequest(definition, ownLists));
    if ("unchangedReason" in tool) plan.unchangedTools.push(tool);
    else plan.tools.push(tool);
  }

  const listPlans = lists.flatMap((list) => {
    const listPlan = planOrdering(model, list);
    const tools = getKnownNames(list.entries);
    if (!listPlan && ownLists.includes(list)) {
      const reason =
        tools.length < 2 ? "it names fewer than two tools" : "a `toolOrder`, or a sort elsewhere, orders it";
      plan.unchangedLists.push({ node: list.literal, reason, tools });
    }
    return listPlan ? { tools, ...listPlan } : [];
  });
  // Several lists can feed one sort.
  const byNode = Map.groupBy([...listPlans, ...findRegistrationRuns(model)], ({ node }) => node);
  for (const [node, group] of byNode) {
    const listPlan = group[0] as Ordering | SkippedList;
    const tools = group.flatMap((one) => one.tools ?? []);
    if (isDisabled?.(node, "list")) plan.unchangedLists.push({ node, tools, reason: DISABLED_REASON });
    else if (isLocked?.(getLockName(node) ?? "")) plan.unchangedLists.push({ node, tools, reason: "the lock pins it" });
    else if ("form" in listPlan) plan.orderings.push(listPlan);
    else plan.skippedLists.push({ ...listPlan, tools });
  }
  return plan;
}
