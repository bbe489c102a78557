// Finds the changed tool's definition, and the part of it that changed.
import { FileModel, getPropertyName, getSourceFile, getStringValue, skipParentWrappers } from "@prompt-cache/analysis";
import type { Definition, Node } from "@prompt-cache/analysis";
import { parseFilesWithWord, resolveConstant } from "./resolve.ts";
import type { Candidate, Search } from "./search.ts";
import { BackwardSlice } from "./slice.ts";

/** The definitions of the changed tool: those that are known to reach the request, or else all of that name. */
export function findDefinitions({ project, slice, change: { tool } }: Search): Node[] {
  if (!tool) return [];
  const hasName = ({ name, node }: Definition): boolean => {
    if (name) return getStringValue(resolveConstant(project, name)) === tool;
    // A tool in a record is named by its key.
    const holders = slice.getPathToRoot(node).map((step) => skipParentWrappers(step).parent);
    return getPropertyName(holders.find((holder) => holder?.type === "Property")) === tool;
  };
  const files = new Set([...slice.nodes.map(getSourceFile), ...parseFilesWithWord(project, tool)]);
  const nodes = [...files]
    .flatMap((file) => FileModel.of(project, file).definitions.filter(hasName))
    .map(({ node }) => node);
  return nodes.some((node) => slice.has(node)) ? nodes.filter((node) => slice.has(node)) : nodes;
}

/** In each of `definitions`, the innermost property that the change's path names. */
export function findChangedProperties({ project, stackCalls, change }: Search, definitions: Node[]): Candidate[] {
  return definitions.map((definition) => {
    let node = definition;
    for (const key of change.path.match(/[a-z_$][\w$-]*/gi)?.slice(1) ?? []) {
      const { nodes } = new BackwardSlice(project, stackCalls, [node]);
      node = nodes.find((value) => getPropertyName(skipParentWrappers(value).parent) === key) ?? node;
    }
    const reason = node === definition ? "the tool is defined here" : "this is the changed part of the tool";
    return { node, reason, isCertain: false };
  });
}
