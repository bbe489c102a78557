import { SourceFile, walk } from "@prompt-cache/analysis";
import type { Project } from "@prompt-cache/analysis";
import type { EditedText } from "../text/edit-buffer.ts";
import { checkBindings, findNewConstants } from "./bindings.ts";
import { checkInitialization } from "./initialization.ts";

/** A rewrite whose output does not preserve the program's meaning. It indicates a defect in the planner. */
export class VerificationError extends Error {
  override name = "VerificationError";
}

/** The first template in `output` whose text is not that of a template in `input`. */
function checkTemplates(input: SourceFile, output: SourceFile): string | undefined {
  const collectTemplates = ({ program }: SourceFile): Set<string> => {
    const texts = new Set<string>();
    walk(program, (node) => void (node.type === "TemplateElement" && texts.add(node.value.raw)));
    return texts;
  };
  return collectTemplates(output).isSubsetOf(collectTemplates(input))
    ? undefined
    : "the text of a template would change";
}

/**
 * Parses an edited file again and checks it against `input`, with no knowledge of the plan that produced it.
 * Throws a `VerificationError` if it fails.
 */
export function verifyRewrite(project: Project, input: SourceFile, { text, originalOffsets }: EditedText): void {
  const output = new SourceFile(input.path, text);
  const problem = output.problem
    ? `it would not parse (${output.problem.message})`
    : (checkBindings(input, output, originalOffsets) ??
      checkTemplates(input, output) ??
      checkInitialization(project, output, findNewConstants(input, output, originalOffsets)));
  if (problem) throw new VerificationError(problem);
}
