import type { Node } from "@prompt-cache/analysis";
import type { MigrationPlan } from "./plan.ts";
import { rewriteFile } from "./rewrite.ts";
import type { Rewrite } from "./rewrite.ts";
import { isTypeChecked } from "./type-check/project-settings.ts";
import { isTypeSafeOrdering, isTypeSafeToolMove } from "./type-check/type-safety.ts";

/** Each separate edit takes a pass over the file. Later sites get theirs once these have been applied. */
const MAX_SEPARATE_EDITS = 30;

/** A replacement of one range. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** The edit for one site. A host may apply it automatically only if `isTypeSafe`. */
export interface Fix {
  edit?: TextEdit;
  isTypeSafe: boolean;
}

function computeTextEdit(before: string, after: string): TextEdit {
  const limit = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < limit && before[start] === after[start]) start++;
  while (tail < limit - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, end: before.length - tail, text: after.slice(start, after.length - tail) };
}

/**
 * The fixes for a plan's `tools` or `orderings`, for a host that has no type checker. A linter applies only one of any
 * overlapping edits, and these all insert constants at the same offset. So each type-safe site carries the edit for
 * all type-safe sites, and each other site the edit for every site. A site that `mayBeDisabled` has an edit of its own.
 */
export function createFixes<Key extends "tools" | "orderings">(
  plan: MigrationPlan,
  key: Key,
  mayBeDisabled: (node: Node) => boolean,
): Map<MigrationPlan[Key][number], Fix> {
  type Site = MigrationPlan[Key][number];
  // No rewrite of a file with a syntax error can be verified, even if the parser recovered from it.
  if (plan[key].length === 0 || plan.model.file.problem) return new Map();
  const { model } = plan;
  const rewriteSites = (sites: Site[]): Rewrite => rewriteFile({ ...plan, tools: [], orderings: [], [key]: sites });
  const createEdit = (sites: { site: Site }[]): TextEdit | undefined =>
    sites.length === 0 ? undefined : computeTextEdit(model.file.text, rewriteSites(sites.map(({ site }) => site)).text);

  const { moved, ordered } = rewriteSites(plan[key]);
  const isUntyped = !isTypeChecked(model.file);
  const sites = [
    ...moved.map((one) => ({
      site: one.tool as Site,
      node: one.tool.definition.node,
      isTypeSafe: isUntyped || isTypeSafeToolMove(model, one),
    })),
    ...ordered.map((one) => ({
      site: one.ordering as Site,
      node: one.ordering.node,
      isTypeSafe: isUntyped || isTypeSafeOrdering(model, one),
    })),
  ];
  const separate = sites.filter(({ node }) => mayBeDisabled(node));
  const grouped = sites.filter((site) => !separate.includes(site));
  const typeSafe = grouped.filter(({ isTypeSafe }) => isTypeSafe);
  const typeSafeEdit = createEdit(typeSafe);
  const fullEdit = typeSafe.length < grouped.length ? createEdit(grouped) : undefined;
  return new Map(
    sites.map((one) => {
      const { site, isTypeSafe } = one;
      const index = separate.indexOf(one);
      if (index === -1) return [site, { isTypeSafe, edit: isTypeSafe ? typeSafeEdit : fullEdit }];
      return [site, { isTypeSafe, edit: index < MAX_SEPARATE_EDITS ? createEdit([one]) : undefined }];
    }),
  );
}
