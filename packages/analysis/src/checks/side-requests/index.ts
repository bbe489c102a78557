import { getEnclosingFunction } from "../../ast/nodes.ts";
import { encloses } from "../../ast/source-file.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { findRequests } from "../../models/requests.ts";
import type { Project } from "../../project/project.ts";
import type { Violation } from "../violation.ts";
import { checkForks } from "./forks.ts";
import { checkOmittedTools } from "./omitted-tools.ts";
import { checkStepOptions } from "./step-options.ts";
import { checkStrippedTools } from "./stripped-tools.ts";

/** The requests in `file` that continue a conversation with fewer tools than it had. */
export function checkSideRequests(file: SourceFile, project: Project): Violation[] {
  const omitted = checkOmittedTools(file, project);
  const isReported = ({ causeNode }: Violation): boolean =>
    omitted.some((other) => encloses(getEnclosingFunction(other.causeNode) ?? file.program, causeNode));
  return [
    ...omitted,
    ...checkStrippedTools(file, project).filter((violation) => !isReported(violation)),
    ...checkForks(file, project),
    ...findRequests(file).flatMap((request) => checkStepOptions(request, project)),
  ];
}
