// Templates that are filled in at run time, by `replace` or a template engine.
import path from "node:path";
import {
  getCalleeName,
  getPropertyName,
  getSourceFile,
  getSourceText,
  getStringValue,
  getImportPath,
  isCall,
  skipParentWrappers,
} from "@prompt-cache/analysis";
import type { Node, Project } from "@prompt-cache/analysis";

/** `{{name}}`, `{name}` or `${name}`. The name is the only group. */
export const PLACEHOLDER = /\$?\{\{?\s{0,2}([\w.]{1,60})\s{0,2}\}\}?/;

const TEMPLATE_FILE = /\.(?:md|txt|hbs|mustache|njk|j2|prompt)(?:\?raw)?$/;

/** The text of `node` if it is a string, or of the template file that it names or is imported from. */
export function getTemplateText(project: Project, node: Node): string | undefined {
  const text = getStringValue(node);
  const name = text ?? (node.type === "Identifier" ? getImportPath(node)?.specifier : undefined);
  if (name === undefined || name.includes("\n") || !TEMPLATE_FILE.test(name)) return text;
  const directories = [path.dirname(getSourceFile(node).path), project.root];
  const texts = directories.map((directory) => project.getText(path.join(directory, name.replace(/\?raw$/, ""))));
  return texts.find((candidate) => candidate !== undefined) ?? text;
}

/** Among `nodes`, the `replace` call or the property that supplies the value of the placeholder `name`. */
export function findPlaceholderValue(nodes: Node[], name: string): Node | undefined {
  const isReplacement = (node: Node): boolean => {
    const [pattern] = isCall(node) && /^replace(?:All)?$/.test(getCalleeName(node)) ? node.arguments : [];
    return (
      pattern !== undefined &&
      getSourceText(pattern)
        .split(/[^\w.]+/)
        .includes(name)
    );
  };
  const key = name.split(".").at(-1);
  return nodes.find(isReplacement) ?? nodes.find((node) => getPropertyName(skipParentWrappers(node).parent) === key);
}
