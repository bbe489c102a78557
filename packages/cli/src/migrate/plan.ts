import fs from "node:fs";
import type { FileModel, Project } from "@prompt-cache/analysis";
import { migrate } from "@prompt-cache/codemod";
import type { Migration, MigrationPlan } from "@prompt-cache/codemod";
import { readLock } from "@prompt-cache/rules";
import type { Lock } from "@prompt-cache/rules";
import type { Selection } from "../select-files.ts";
import { MAX_FILES_TO_PARSE_ALL } from "../select-files.ts";
import type { Progress } from "./progress.ts";
import { formatMigratedText } from "./formatter.ts";
import { planFile, planModel } from "./plan-file.ts";

export interface Failure {
  path: string;
  reason: string;
}

export interface PlannedFile extends Migration {
  root: string;
  /** The file's content, including any BOM, before and after the migration. */
  before: string;
  after: string;
}

export interface RunPlan {
  files: PlannedFile[];
  failures: Failure[];
}

/** Computes every file's migration, and writes nothing. */
export async function planMigration(selections: Selection[], progress: Progress): Promise<RunPlan> {
  const plans: MigrationPlan[] = [];
  const failures: Failure[] = [];
  const total = selections.reduce((sum, { files }) => sum + files.length, 0);
  const locks = new Map<Project, Lock>();
  let readCount = 0;
  for (const { project, files } of selections) {
    const lock = readLock(project.root);
    locks.set(project, lock);
    for (const path of files) {
      progress.show("Reading", ++readCount, total);
      const result = planFile(project, path, lock, total <= MAX_FILES_TO_PARSE_ALL);
      if (typeof result === "string") failures.push({ path, reason: result });
      else if (result) plans.push(result);
    }
  }

  const replan = (model: FileModel): MigrationPlan => planModel(model, locks.get(model.project) as Lock);
  const onProgress = (doneCount: number, totalCount: number): void =>
    progress.show("Checking types", doneCount, totalCount);
  const migrations = await migrate(plans, { replan, onProgress });
  const files: PlannedFile[] = [];
  for (const [index, migration] of migrations.entries()) {
    const { project, file } = (plans[index] as MigrationPlan).model;
    if (migration.failure) failures.push({ path: file.path, reason: migration.failure });
    progress.show("Formatting", index + 1, migrations.length);
    const text = await formatMigratedText(file, migration.text);
    const bom = fs.readFileSync(file.path, "utf8").startsWith("\uFEFF") ? "\uFEFF" : "";
    files.push({ ...migration, text, root: project.root, before: bom + file.text, after: bom + text });
  }
  return { files, failures };
}
