import type { Config } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import type { Node } from "../ast/nodes.ts";
import { getSourceFile } from "../ast/source-file.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { findDefinitions } from "./definitions.ts";
import type { Definition } from "./definitions.ts";

interface Index {
  config: Config;
  definitions: Definition[];
  byNode: Map<Node | undefined, Definition>;
}

const indexes = new WeakMap<SourceFile, Index>();

function getIndex(file: SourceFile, { config }: Project): Index {
  let index = indexes.get(file);
  if (index?.config === config) return index;
  const definitions = findDefinitions(file, config);
  const byNode = new Map(
    definitions.flatMap((found) => [found.node, found.fields].map((node) => [node, found] as const)),
  );
  indexes.set(file, (index = { config, definitions, byNode }));
  return index;
}

export function getDefinitions(file: SourceFile, project: Project): Definition[] {
  return getIndex(file, project).definitions;
}

/** The definition that `node` is, or holds the fields of. */
export function getDefinitionAt(node: Node, project: Project): Definition | undefined {
  return getIndex(getSourceFile(node), project).byNode.get(node);
}
