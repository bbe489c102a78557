import { getToolName } from "./prefix/tools.ts";

/** Tools as SDKs take them: an array, or a record whose keys are the names. */
export type ToolCollection = readonly unknown[] | Readonly<Record<string, unknown>>;

export function isList(tools: ToolCollection): tools is readonly unknown[] {
  if (Array.isArray(tools)) return true;
  // A Map, a Set or a promise has no entries of its own, and would be read as an empty record.
  if (typeof tools !== "object" || tools === null || Symbol.iterator in tools || tools instanceof Promise) {
    throw new TypeError("Expected an array or a record of tools.");
  }
  return false;
}

export function requireName(tool: unknown, index: number): string {
  const name = getToolName(tool);
  if (name === undefined) throw new TypeError(`The tool at index ${index} has no name.`);
  return name;
}

export function assertUnique(names: readonly string[], collectionName: string): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) throw new Error(`Duplicate tool name ${JSON.stringify(name)} in ${collectionName}.`);
    seen.add(name);
  }
}

/** A record with its keys in the order given. JavaScript lists integer-like keys first, regardless of insertion order. */
export function toRecord<Tool>(entries: readonly (readonly [string, Tool])[]): Record<string, Tool> {
  const record = Object.fromEntries(entries);
  const reorderedName = Object.keys(record).find((name, index) => name !== entries[index]?.[0]);
  if (reorderedName !== undefined) {
    throw new TypeError(`A record cannot keep the integer-like name "${reorderedName}" at its index. Rename the tool.`);
  }
  return record;
}
