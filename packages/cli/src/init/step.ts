import fs from "node:fs";
import path from "node:path";
import { getRealPath } from "@prompt-cache/analysis";
import { formatPath } from "../notices.ts";

/** One change that wires the package into a project. */
export type SetupStep =
  /** `before` is undefined for a new file. */
  | { kind: "edit"; description: string; file: string; before: string | undefined; after: string }
  /** A change that `--write` cannot make safely. */
  | { kind: "manual"; description: string; snippet: string }
  | { kind: "note"; description: string };

export interface ConfigEditor {
  /** Completes "Add ... to <file>". */
  addition: string;
  /** What to add by hand, if `edit` returns undefined. */
  snippet: string;
  /** Receives and returns text with LF line endings and no BOM. Returns undefined if no edit is safe. */
  edit(text: string): string | undefined;
}

/** The first of `names` that exists, in the nearest of `directories` that has one. */
export function findConfigFile(directories: string[], names: string[]): string | undefined {
  return directories
    .flatMap((directory) => names.map((name) => path.join(directory, name)))
    .find((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** Applies `edit` while keeping the BOM and line endings. Returns undefined if a byte of `before` would be lost. */
function editPreservingEncoding(before: string, edit: ConfigEditor["edit"]): string | undefined {
  const bom = before.startsWith("\uFEFF") ? "\uFEFF" : "";
  const encode = (text: string): string => bom + (before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  const text = before.slice(bom.length).replaceAll("\r\n", "\n");
  // U+FFFD is what an invalid UTF-8 sequence decodes to.
  const edited = encode(text) === before && !before.includes("\uFFFD") ? edit(text) : undefined;
  return edited && encode(edited);
}

/** The step that adds to `file`, which is created if it does not exist. */
export function planConfigEdit(file: string, { addition, snippet, edit }: ConfigEditor): SetupStep {
  const before = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined;
  // A package.json names the package as a dependency, and may have a script that runs it.
  const usage = path.basename(file) === "package.json" ? /[":]prompt-cache\// : /prompt-cache(?:["'/]| check)/;
  if (usage.test(before ?? "")) {
    return { kind: "note", description: `${formatPath(file)} already uses prompt-cache.` };
  }
  const description = `Add ${addition} to ${formatPath(file)}`;
  // The target of a link may be shared with other projects.
  const after = getRealPath(file) === file ? editPreservingEncoding(before ?? "", edit) : undefined;
  return after ? { kind: "edit", description, file, before, after } : { kind: "manual", description, snippet };
}
