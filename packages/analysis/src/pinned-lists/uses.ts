import type { Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import type { Project } from "../project/project.ts";
import { getMembers } from "./entries.ts";
import type { Member } from "./entries.ts";
import { OrderList } from "./order-list.ts";
import { findOrderings } from "./orderings.ts";
import { evaluateList, resolveDeclaration } from "./values.ts";

/** A list of names, with the tools that one expression orders by it. */
export interface ListUse {
  list: OrderList;
  /** The expression that refers to the list. */
  node: Node;
  tools: Member[];
}

function resolveUses(project: Project, file: SourceFile, name: string): ListUse[] {
  return findOrderings(file, name).flatMap(({ order, collection }) => {
    const declaration = resolveDeclaration(project, order);
    const list = declaration && OrderList.get(project, declaration);
    if (!list || list.containsTools) return [];
    const names = new Set(list.names);
    const isListed = (toolName: string | null | undefined): boolean =>
      typeof toolName === "string" && names.has(toolName);
    const members = getMembers(evaluateList(project, collection));
    // A list may name a record's keys, whatever names the tools have.
    const isByKey = members.some(({ key }) => isListed(key));
    const tools = members.map((member) => (isByKey ? { ...member, name: member.key ?? null } : member));
    return tools.some((tool) => tool.isDefinition && isListed(tool.name)) ? [{ list, node: order, tools }] : [];
  });
}

/** The uses in `file` of a list that is declared, there or elsewhere, as `name`. */
export function findListUses(project: Project, file: SourceFile, name: string): ListUse[] {
  const usesByFile = project.memoizePerSnapshot(`uses of ${name}`, () => new Map<SourceFile, ListUse[]>());
  return usesByFile.getOrInsertComputed(file, () => resolveUses(project, file, name));
}
