import path from "node:path";
import { containsEntry, getAncestorDirectories } from "@prompt-cache/analysis";

let packageRoot: string | undefined;

/** The absolute path of a page, such as `rules/no-sorted-tools`, in the installed package. This module's depth in it depends on the bundler. */
export function getDocsPath(page: string): string {
  packageRoot ??=
    getAncestorDirectories(import.meta.dirname).find((directory) => containsEntry(directory, "docs/rules")) ??
    import.meta.dirname;
  return path.join(packageRoot, "docs", `${page}.md`);
}
