import { planFormattingEdits } from "./formatting-edits.ts";
import { getLastEditedNode } from "./lists/forms.ts";
import type { Ordering } from "./lists/forms.ts";
import { ListRewriter } from "./lists/rewrite-list.ts";
import type { ListRewrite } from "./lists/rewrite-list.ts";
import { ConstantTypes } from "./moves/constant-type.ts";
import type { TypeOptions } from "./moves/constant-type.ts";
import { Hoister } from "./moves/hoist.ts";
import { MovePlanner } from "./moves/plan-moves.ts";
import type { MovedTool } from "./moves/plan-moves.ts";
import type { MigrationPlan } from "./plan.ts";
import { EditBuffer } from "./text/edit-buffer.ts";
import type { EditedText } from "./text/edit-buffer.ts";
import { TypeImports } from "./text/imports.ts";
import { NameAllocator } from "./text/names.ts";
import { getStyle } from "./text/style.ts";
import { verifyRewrite } from "./verify/verify-rewrite.ts";

export interface RewriteOptions extends TypeOptions {
  /** False to move descriptions and schemas only. */
  whole?: boolean;
  /** True to give JavaScript its types in JSDoc comments. */
  jsDoc?: boolean;
}

export interface OrderedList extends ListRewrite {
  ordering: Ordering;
}

export interface Rewrite extends EditedText {
  moved: MovedTool[];
  ordered: OrderedList[];
}

/** Applies a plan to its file's text. Throws a `VerificationError` rather than return a result that fails verification. */
export function rewriteFile({ model, tools, orderings }: MigrationPlan, options: RewriteOptions = {}): Rewrite {
  const { project, file } = model;
  const style = getStyle(project, file);
  const buffer = new EditBuffer(file, { ...style, types: style.types ?? (options.jsDoc ? "jsdoc" : undefined) });
  const names = new NameAllocator(file);
  const types = new ConstantTypes(project, buffer, new TypeImports(buffer, names), options);
  const planner = new MovePlanner(buffer, new Hoister(buffer, names, () => types.hasSatisfies), types);
  const moved = tools.flatMap((tool) => planner.add(tool, options.whole ?? true) ?? []);

  const lists = new ListRewriter({ project, buffer, names, types, moved: planner.moved }, orderings);
  const ordered: OrderedList[] = [];
  const listTasks = orderings.map((ordering) => ({
    node: getLastEditedNode(ordering),
    run: () => ordered.push({ ordering, ...lists.rewrite(ordering) }),
  }));

  // In this order every node comes after the nodes inside it, and otherwise as in the source.
  const tasks = [...planner.tasks, ...planFormattingEdits(buffer, moved, orderings), ...listTasks];
  for (const task of tasks.sort((a, b) => a.node.end - b.node.end || b.node.start - a.node.start)) task.run();
  const edited = buffer.finish();
  verifyRewrite(project, file, edited);
  return { ...edited, moved, ordered };
}
