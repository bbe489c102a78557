import path from "node:path";
import { containsEntry, getAncestorDirectories } from "@prompt-cache/analysis";
import type { Project, SourceFile } from "@prompt-cache/analysis";
import { isTypeScript } from "../text/style.ts";

// These tests read a tsconfig as text, so that ESLint need not load a compiler. They are conservative.

/** Whether a type checker may read `file`. JavaScript is read only if the file or its project opts in. */
export function isTypeChecked({ path: filePath, text }: SourceFile): boolean {
  if (isTypeScript(filePath) || text.includes("@ts-check")) return true;
  return getAncestorDirectories(path.dirname(filePath)).some(
    (directory) => containsEntry(directory, "tsconfig.json") || containsEntry(directory, "jsconfig.json"),
  );
}

/** Whether the nearest tsconfig itself selects a library with `Object.fromEntries`, which `withOrder` calls. */
export function hasModernLibrary(project: Project, file: SourceFile): boolean {
  const directory = getAncestorDirectories(path.dirname(file.path)).find((one) => containsEntry(one, "tsconfig.json"));
  if (!directory) return true;
  const lines = project.getText(path.join(directory, "tsconfig.json"))?.split("\n") ?? [];
  const text = lines.filter((line) => !/^\s*\/[/*]/.test(line)).join("");
  // A solution-style tsconfig lists no files of its own, and its references decide.
  if (/"(?:files|include)"\s*:\s*\[\s*\]/.test(text)) return false;
  // `lib` defaults to that of `target`, unless an extended tsconfig sets it.
  const setting =
    /"lib"\s*:\s*\[[^\]]{0,500}/.exec(text) ??
    (text.includes('"extends"') ? undefined : /"target"\s*:\s*"\w+"/.exec(text));
  return /"es(?:next|2019|20[2-9]\d)"/i.test(setting?.[0] ?? "");
}
