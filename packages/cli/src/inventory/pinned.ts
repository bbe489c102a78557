import { getSourceFile, resolveInitializer, resolveList, someNode } from "@prompt-cache/analysis";
import type { InventoryItem, Project } from "@prompt-cache/analysis";
import { findLockedList, findLockEntry } from "@prompt-cache/rules";
import type { Lock } from "@prompt-cache/rules";

/** Whether the lock has a definition's name, or an entry for the list that a tool list is built from. */
export function isPinnedItem(project: Project, lock: Lock, { role, name, node }: InventoryItem): boolean {
  if (role === "definition") return lock.values().some(({ tools }) => tools.some((tool) => tool.name === name));
  const sentList = resolveList(project, node);
  if (sentList && findLockEntry(lock, sentList)) return true;
  return lock.keys().some((id) => {
    const list = findLockedList(project, lock, id);
    return (
      list?.file === getSourceFile(node) &&
      someNode(resolveInitializer(node), (child) => child.type === "Identifier" && child.name === list.declaration.name)
    );
  });
}
