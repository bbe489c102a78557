import { getImportedSpecifiers } from "../../ast/imports.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { createSources, prefixNames } from "../flow-model.ts";
import type { FlowModel } from "../flow-model.ts";

export const vscode: FlowModel = {
  sources: [
    ...createSources("live", [
      ...prefixNames("vscode:window.", "visibleTextEditors activeTextEditor tabGroups terminals activeTerminal"),
      "vscode:workspace.textDocuments",
      "vscode:languages.getDiagnostics()",
    ]),
    ...createSources("environment", ["vscode:env", "vscode:workspace.getConfiguration()"]),
  ],
};

/** Whether the JSX of a file is a prompt, rather than a user interface. */
export function isPromptTsxFile(file: SourceFile): boolean {
  return getImportedSpecifiers(file).some((specifier) => specifier.endsWith("prompt-tsx"));
}
