import { FileModel } from "@prompt-cache/analysis";
import type { SourceFile } from "@prompt-cache/analysis";
import { catchFileFailure } from "./errors.ts";
import { createFailedMigration, describeMigration, mergeMigrations } from "./migration.ts";
import type { Migration } from "./migration.ts";
import { planFileMigration } from "./plan.ts";
import type { MigrationPlan } from "./plan.ts";
import { rewriteFile } from "./rewrite.ts";
import type { EditedText } from "./text/edit-buffer.ts";
import type { CheckedRewrite } from "./type-check/checked-rewrites.ts";
import { isTypeChecked } from "./type-check/project-settings.ts";
import { isTypeSafeRewrite } from "./type-check/type-safety.ts";

/** A pass that changes a file removes an inline definition or an unordered list, so few passes are ever needed. */
const MAX_PASSES = 5;

export interface MigrateOptions {
  /** Plans a file again, after a pass has changed its text. */
  replan?: (model: FileModel) => MigrationPlan;
  onProgress?: (doneCount: number, totalCount: number) => void;
}

/** The migration of one file so far. */
interface FileState {
  plan: MigrationPlan;
  migration?: Migration;
  /** Maps a line of the current text to the original one. */
  toOriginalLine: (line: number) => number;
}

function hasEdits({ tools, orderings }: MigrationPlan): boolean {
  return orderings.length > 0 || tools.some(({ whole, parts }) => whole ?? parts.length > 0);
}

/** One pass over `plans`. `currentTexts` holds the files that earlier passes have changed. */
async function rewritePlans(
  plans: MigrationPlan[],
  currentTexts: ReadonlyMap<string, string>,
  onProgress: MigrateOptions["onProgress"],
): Promise<Map<MigrationPlan, CheckedRewrite>> {
  const unchecked = new Map(
    plans
      .filter(hasEdits)
      .map((plan) => [
        plan,
        catchFileFailure((): CheckedRewrite => ({ rewrite: rewriteFile(plan) })) as CheckedRewrite,
      ]),
  );
  const plansToCheck = [...unchecked].flatMap(([plan, { rewrite }]) => {
    return rewrite && isTypeChecked(plan.model.file) && !isTypeSafeRewrite(plan.model, rewrite) ? plan : [];
  });
  if (plansToCheck.length === 0) return unchecked;
  const { findTypeSafeRewrites } = await import("./type-check/checked-rewrites.ts");
  const checked = await findTypeSafeRewrites(plansToCheck, currentTexts, (doneCount) =>
    onProgress?.(doneCount, plansToCheck.length),
  );
  return new Map([...unchecked, ...checked]);
}

/** Maps a line of `output` to one of `input`, by the first identifier at or after it that `input` has too. */
function createLineMap(
  input: SourceFile,
  output: SourceFile,
  { originalOffsets }: EditedText,
): (line: number) => number {
  return (line) => {
    const [offset, originalOffset] = originalOffsets
      .entries()
      .find(([one]) => output.getPosition(one).line >= line) ?? [0, 0];
    return input.getPosition(originalOffset).line - (output.getPosition(offset).line - line);
  };
}

/**
 * Migrates the planned files in memory. One edit can make another possible, so it repeats until a pass changes nothing,
 * which is what a second run would find. The new texts are left in each plan's project.
 */
export async function migrate(
  plans: MigrationPlan[],
  { replan = planFileMigration, onProgress }: MigrateOptions = {},
): Promise<Migration[]> {
  const states = plans.map((plan): FileState => ({ plan, toOriginalLine: (line) => line }));
  const currentTexts = new Map<string, string>();
  for (let passCount = 0; passCount < MAX_PASSES; passCount++) {
    const active = states.filter(({ migration }) => migration?.failure === undefined);
    const results = await rewritePlans(
      active.map(({ plan }) => plan),
      currentTexts,
      onProgress,
    );
    let hasChanged = false;
    for (const state of active) {
      const { plan, migration, toOriginalLine } = state;
      const { project, file } = plan.model;
      const result = results.get(plan) ?? {};
      const current =
        result.failure === undefined ? describeMigration(plan, result) : createFailedMigration(file, result.failure);
      const { rewrite } = result;
      state.migration = migration ?? current;
      if (!rewrite || rewrite.text === file.text) continue;
      hasChanged = true;
      if (migration) state.migration = mergeMigrations(migration, current, toOriginalLine);
      currentTexts.set(file.path, rewrite.text);
      project.setText(file.path, rewrite.text);
      const mapLine = createLineMap(file, project.getSourceFile(file.path) ?? file, rewrite);
      state.toOriginalLine = (line) => toOriginalLine(mapLine(line));
    }
    if (!hasChanged) break;
    for (const state of active) {
      const { project, file } = state.plan.model;
      const source = project.getSourceFile(file.path);
      const plan = source && catchFileFailure(() => replan(FileModel.of(project, source)));
      state.plan = plan && "model" in plan ? plan : { ...state.plan, tools: [], orderings: [] };
    }
  }
  return states.map(({ migration }) => migration as Migration);
}
