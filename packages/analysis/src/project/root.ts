import path from "node:path";
import picomatch from "picomatch";
import { getAncestorDirectories, containsEntry, getRelativePath } from "./files.ts";
import { tryReadManifest } from "./manifest.ts";

const MONOREPO_FILES = ["pnpm-workspace.yaml", "turbo.json", "lerna.json", "nx.json"];

function isWorkspaceOf(directory: string, member: string): boolean {
  if (MONOREPO_FILES.some((name) => containsEntry(directory, name))) return true;
  const { workspaces } = tryReadManifest(directory) ?? {};
  const globs = Array.isArray(workspaces) ? workspaces : (workspaces?.packages ?? []);
  const relative = getRelativePath(directory, member);
  return globs.some(
    (glob) => !glob.startsWith("!") && picomatch.isMatch(`${relative}/package.json`, path.posix.join(glob, "**")),
  );
}

/** The top of the git work tree that holds `directory`. */
export function findCheckout(directory: string): string | undefined {
  return [...getAncestorDirectories(directory)].find((ancestor) => containsEntry(ancestor, ".git"));
}

/**
 * The directory that holds the configuration and the lock for code in `directory`: the nearest package, or the
 * monorepo that it belongs to. With no package.json it is the git checkout, and failing that `undefined`.
 */
export function findRoot(directory: string): string | undefined {
  let root: string | undefined;
  for (const ancestor of getAncestorDirectories(directory)) {
    if (containsEntry(ancestor, "package.json") && (root === undefined || isWorkspaceOf(ancestor, root))) {
      root = ancestor;
    }
    if (containsEntry(ancestor, ".git")) return root ?? ancestor;
  }
  return root;
}
