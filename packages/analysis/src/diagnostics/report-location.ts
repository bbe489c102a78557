import { isDeferredFunction } from "../ast/callbacks.ts";
import { findAncestor } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSourceFile, getSourceText } from "../ast/source-file.ts";
import { getCause } from "../checks/analyze-file.ts";
import type { Analyzer } from "../checks/analyze-file.ts";
import type { Violation } from "../checks/violation.ts";
import { mayContainPrompts, mayContainTools } from "../prefilter.ts";
import { isTestFile } from "../project/files.ts";
import type { Project } from "../project/project.ts";

/** A violation, with the node of the analysed file on which to report it. */
export type LocatedViolation<Kind extends Violation = Violation> = Kind & { at: Node };

function isLinted(file: SourceFile, project: Project): boolean {
  const { path, text } = file;
  return project.memoizeQuery(file, isLinted, () => {
    if (project.isIgnored(path) || isTestFile(project.getRelativePath(path))) return false;
    const searchable = project.getSearchableText(path, text);
    return mayContainTools(searchable, project.config) || mayContainPrompts(searchable, project.config);
  });
}

/** Whether a violation whose cause is in another file is reported by a file nearer to the cause, or by none. */
function isReportedByOtherFile(violation: Violation, file: SourceFile, project: Project, analyze: Analyzer): boolean {
  const { kind, causeNode, trace = [], distance = 0 } = violation;
  const causeFile = getSourceFile(causeNode);
  if (project.isIgnored(causeFile.path)) return true;
  const isNearer = (other: SourceFile): boolean => {
    if (other === file || !isLinted(other, project)) return false;
    return analyze(other, project).violations.some((candidate) => {
      const isSameCause =
        candidate.causeNode === causeNode || (candidate.kind === kind && getCause(candidate) === getCause(violation));
      const distanceDelta = distance - (candidate.distance ?? 0);
      return (
        isSameCause &&
        (other === getSourceFile(candidate.causeNode) ||
          distanceDelta > 0 ||
          (distanceDelta === 0 && other.path < file.path))
      );
    });
  };
  return [...new Set([causeFile, ...trace.map(({ node }) => getSourceFile(node))])].some(isNearer);
}

/**
 * The violations that `file` is the one to report. Several files can lead to one cause: its own file reports it if
 * that has a sink, and otherwise the nearest file on the path does, where the value enters it.
 */
export function locateViolations(file: SourceFile, project: Project, analyze: Analyzer): LocatedViolation[] {
  const located = new Map<string, LocatedViolation>();
  for (const violation of analyze(file, project).violations) {
    const isHere = getSourceFile(violation.causeNode) === file;
    if (!isHere && isReportedByOtherFile(violation, file, project, analyze)) continue;
    const at = isHere ? violation.causeNode : violation.sinkNode;
    // What one function selects is changed together.
    const isSelection = violation.kind === "changing-prompt" || (violation.kind === "changing-set" && !isHere);
    const scope = (isSelection && findAncestor(at, isDeferredFunction)) || at;
    const key = `${violation.kind} ${violation.impact === "none"} ${"isDate" in violation && violation.isDate} ${file.getPosition(scope.start).line}`;
    // So is what one value selects.
    const valueKey =
      violation.kind.startsWith("changing-") &&
      !("change" in violation && violation.change === "step") &&
      violation.source
        ? `${violation.kind} ${getSourceText(violation.source.node)}`
        : key;
    const first = located.get(key) ?? located.get(valueKey);
    if (first) first.related = [...(first.related ?? []), violation.causeNode];
    const kept = first ?? { ...violation, at, ...(isHere ? {} : { repair: undefined }) };
    located.set(key, kept).set(valueKey, kept);
  }
  return [...new Set(located.values())];
}
