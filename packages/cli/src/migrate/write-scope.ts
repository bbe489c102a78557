import path from "node:path";
import { findCheckout, getRealPath, getRelativePath } from "@prompt-cache/analysis";
import picomatch from "picomatch";

/**
 * A test of whether a file's real path is in the checkout of the working directory, or of one of the command's `paths`.
 * Where there is no checkout, that directory or path stands for it. Any other file was reached through a symbolic link.
 */
export function createWriteScope(paths: string[]): (file: string) => boolean {
  const roots = [".", ...paths].map((given) => {
    const target = path.resolve(picomatch.scan(given).base);
    // The last component is not resolved, since it may itself be such a link.
    const location = path.join(getRealPath(path.dirname(target)), path.basename(target));
    return findCheckout(location) ?? location;
  });
  return (file) => roots.some((root) => !/^\.\.(?:\/|$)/.test(getRelativePath(root, file)));
}
