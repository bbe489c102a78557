import path from "node:path";
import { getRealPath, Projects } from "@prompt-cache/analysis";
import { migrate } from "@prompt-cache/codemod";
import { readLock } from "@prompt-cache/rules";
import { getExclusionReason } from "../select-files.ts";
import { formatMigratedText } from "./formatter.ts";
import { planFile, planModel } from "./plan-file.ts";
import { createWriteScope } from "./write-scope.ts";

/** The parts of jscodeshift's interface that are used. Its printer is not: it would re-indent templates. */
interface FileInfo {
  path: string;
  source: string;
}

interface Api {
  report(message: string): void;
}

const projects = new Projects(getRealPath(process.cwd()));
const isInScope = createWriteScope([]);

/** `prompt-cache migrate` for one file, as a jscodeshift transform. A file with nothing to change is skipped. */
export default async function transform(info: FileInfo, api: Api): Promise<string | undefined> {
  const givenPath = path.resolve(info.path);
  const file = getRealPath(givenPath);
  const project = projects.getProject(path.dirname(file));
  if (getExclusionReason(project, file)) return undefined;

  // Other files may have been rewritten since the last call.
  project.refresh();
  const bom = info.source.startsWith("\uFEFF") ? "\uFEFF" : "";
  project.setText(file, info.source.slice(bom.length));
  const lock = readLock(project.root);
  const plan = planFile(project, file, lock, false);
  if (typeof plan === "string") throw new Error(plan);
  if (!plan) return undefined;

  const [migration] = await migrate([plan], { replan: (model) => planModel(model, lock) });
  if (migration?.failure) throw new Error(migration.failure);
  for (const { line, reason } of migration?.left ?? []) api.report(`line ${line} was left alone: ${reason}`);
  if (migration?.caveat) api.report(`types were not fully checked: ${migration.caveat}`);
  if (!migration || migration.text === plan.model.file.text) return undefined;
  if (isInScope(givenPath) && !isInScope(file)) throw new Error("it is a symbolic link to a file outside the checkout");
  return bom + (await formatMigratedText(plan.model.file, migration.text));
}
