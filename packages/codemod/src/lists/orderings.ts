import { findProperty, getSourceFile, skipParentWrappers } from "@prompt-cache/analysis";
import type { CallNode, FileModel, Project } from "@prompt-cache/analysis";
import { MAX_TOOLS } from "../limits.ts";
import { AccessPath } from "../safety/access-path.ts";
import { analyzeEscapes } from "../safety/escape-analysis.ts";
import type { EscapeResult } from "../safety/escape-worklist.ts";
import { findInsertionIndex } from "../safety/load-order.ts";
import { getLookupSkipReason, planLookup } from "./by-lookup.ts";
import { planOrderOption } from "./by-option.ts";
import { planSortReplacement } from "./by-sort.ts";
import { getKnownNames } from "./entries.ts";
import type { ToolList } from "./find-lists.ts";
import { getOrderedNames } from "./forms.ts";
import type { Ordering, OrderingForm, SkippedList } from "./forms.ts";

/** The sorts and reversals that decide the order in which a list is sent. */
function findSorts({ requests, reorders }: ToolList, escapeResult: EscapeResult): CallNode[] {
  // If the list reaches a request, a sorted copy that does not reach it has another purpose.
  const inPlace = escapeResult.reorders.filter(
    (call) => requests.length === 0 || skipParentWrappers(call).parent?.type === "ExpressionStatement",
  );
  return [...new Set([...reorders, ...inPlace])];
}

function chooseForm(model: FileModel, list: ToolList): OrderingForm | SkippedList | undefined {
  const { project } = model;
  const escapeResult = analyzeEscapes(project, [list.literal], AccessPath.anyMember(), { followsImporters: true });
  const sorts = findSorts(list, escapeResult);
  const named = getKnownNames(list.entries).length;
  // A sort of only run-time tools makes their order deterministic, and stays.
  if (sorts.length > 0) return named > 0 ? planSortReplacement(model, list, sorts) : undefined;
  return (
    (named > 1 ? planOrderOption(project, list, escapeResult) : undefined) ?? planLookup(project, list, escapeResult)
  );
}

/** Why a form would not give the tools that the list gives. */
function getFormSkipReason(project: Project, list: ToolList, form: OrderingForm): string | undefined {
  const names =
    form.form === "lookup" ? getKnownNames([...list.entries, ...form.pushes.map(({ entry }) => entry)]) : form.names;
  const duplicate = names.find((name, i) => names.indexOf(name) !== i);
  if (duplicate !== undefined) return `it has two tools called \`${duplicate}\``;
  return form.form === "lookup" ? getLookupSkipReason(project, list, names) : undefined;
}

/** Finds the order list's statement index, ahead of every reader. */
function locateOrderList(project: Project, list: ToolList, form: OrderingForm): Ordering | SkippedList {
  const readers = form.form === "option" ? form.properties : [form.node];
  let earliest = Infinity;
  for (const reader of readers) {
    const statementIndex = findInsertionIndex(project, reader, { reads: [], modules: [] });
    if (typeof statementIndex === "string") return { node: form.node, reason: `it ${statementIndex}` };
    earliest = Math.min(earliest, statementIndex);
  }
  return { ...form, list, statementIndex: earliest };
}

/** Plans the order list for `list`. Undefined if it has one already, or has fewer than two named tools. */
export function planOrdering(model: FileModel, list: ToolList): Ordering | SkippedList | undefined {
  const { project, file } = model;
  const { literal, requests } = list;
  const isInFile = getSourceFile(literal) === file;
  if (!isInFile && list.reorders.length === 0) return undefined;
  if (requests.some(({ options }) => options && findProperty(options, "toolOrder"))) return undefined;
  if (list.entries.length > MAX_TOOLS) {
    return isInFile ? { node: literal, reason: `it has more than ${MAX_TOOLS} entries` } : undefined;
  }

  const form = chooseForm(model, list);
  if (!form || "reason" in form) return form;
  if (getOrderedNames(form).flat().length < 2) return undefined;
  const reason = getFormSkipReason(project, list, form);
  return reason ? { node: form.node, reason } : locateOrderList(project, list, form);
}
