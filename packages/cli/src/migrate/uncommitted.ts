import path from "node:path";
import { ProjectError } from "@prompt-cache/analysis";
import { Checkout } from "@prompt-cache/rules";

/** Those of `files` that differ from their last commit, or that git does not track. Outside a checkout, none. */
export function findUncommittedFiles(files: string[]): Set<string> {
  const byCheckout = Map.groupBy(files, (file) => Checkout.find(path.dirname(file)));
  try {
    const found = [...byCheckout].flatMap(([checkout, own]) => {
      const committed = checkout?.listCommittedFiles();
      return committed ? own.filter((file) => !committed.has(file)) : [];
    });
    return new Set(found);
  } catch (cause) {
    const advice = "git cannot tell which files have uncommitted changes. Pass --force to write anyway.";
    throw new ProjectError(`${advice}\n${(cause as Error).message}`, { cause });
  }
}
