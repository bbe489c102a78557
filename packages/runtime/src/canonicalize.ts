import { isPlainObject, rebuildObject } from "./objects.ts";

/**
 * A copy of a definition with the keys of every plain object sorted by code unit. Arrays keep their order; functions
 * and class instances, such as zod schemas, are passed on as they are.
 *
 * Models write a tool's arguments in the order of its schema, so this can change their output.
 */
export function canonicalize<Tool>(tool: Tool): Tool {
  if (Array.isArray(tool)) return tool.map(canonicalize) as Tool;
  if (!isPlainObject(tool)) return tool;
  const keys = Object.keys(tool).sort();
  return rebuildObject(
    tool,
    keys.map((key) => [key, canonicalize(tool[key])]),
  ) as Tool;
}
