import { getRelativePath, getSourceFile } from "@prompt-cache/analysis";
import type { Node, Project } from "@prompt-cache/analysis";

/** A position in a file. `filePath` is absolute, and `line` and `column` start at 1. */
export interface SourceLocation {
  filePath: string;
  line: number;
  column: number;
}

/** Code that was not analysed: a whole file or directory, or whatever lies beyond a limit. */
export type Notice =
  { kind: "skipped"; filePath: string; reason: string } | ({ kind: "limit"; reason: string } & SourceLocation);

export function getNodeLocation(node: Node): SourceLocation {
  const file = getSourceFile(node);
  return { filePath: file.path, ...file.getPosition(node.start) };
}

/** The files that the analysis requested in the current snapshot and could not use, other than ignored ones. */
export function getSkippedFiles(project: Project): Notice[] {
  return [...project.skipped]
    .filter(([filePath]) => !project.isIgnored(filePath))
    .map(([filePath, reason]) => ({ kind: "skipped", filePath, reason }));
}

/** `notice` as a sentence. `location` goes after the verb, with its leading space. */
export function describeNotice({ kind, reason }: Notice, location = ""): string {
  return `${kind === "skipped" ? "Skipped" : "Not analysed further"}${location}: ${reason}.`;
}

/** `notice` as a sentence that includes its path, relative to the working directory. */
export function formatNotice(notice: Notice): string {
  const file = getRelativePath(process.cwd(), notice.filePath) || ".";
  return describeNotice(notice, notice.kind === "skipped" ? ` ${file}` : ` at ${file}:${notice.line}:${notice.column}`);
}
