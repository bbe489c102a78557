import { assertUnique, isList, requireName, toRecord, type ToolCollection } from "./collection.ts";
import { isCachePoint } from "./prefix/markers.ts";

export interface OrderMismatch {
  /** Names in the order that no tool has. */
  missing: string[];
  /** Tools that the order does not name, as sorted at the end. */
  unknown: string[];
}

export interface OrderOptions {
  /** Called if the tools and the order do not have the same names. */
  onMismatch?: (mismatch: OrderMismatch) => void;
}

export interface ListOrderOptions<Tool> extends OrderOptions {
  /** Reads the name of a tool that is in no SDK's shape. */
  getName?: (tool: Tool) => string;
}

/**
 * Puts the tools named in `order` first, in that order, and the others behind them, sorted by code unit.
 * The result is a new array or record of the same objects. Throws on a duplicate name.
 */
export function orderTools<Tool>(
  tools: readonly Tool[],
  order: readonly string[],
  options?: ListOrderOptions<Tool>,
): Tool[];
export function orderTools<Tools extends Readonly<Record<string, unknown>>>(
  tools: Tools,
  order: readonly string[],
  options?: OrderOptions,
): Tools;
export function orderTools(
  tools: ToolCollection,
  order: readonly string[],
  options: ListOrderOptions<unknown> = {},
): ToolCollection {
  if (!isList(tools)) return toRecord(orderEntries(Object.entries(tools), order, options));

  const entries = tools.flatMap((tool, index): Entry[] =>
    isCachePoint(tool) ? [] : [[options.getName?.(tool) ?? requireName(tool, index), tool]],
  );
  const orderedEntries = orderEntries(entries, order, options);
  let next = 0;
  return tools.map((tool) => (isCachePoint(tool) ? tool : orderedEntries[next++]?.[1]));
}

type Entry = [name: string, tool: unknown];

function orderEntries(entries: Entry[], order: readonly string[], { onMismatch }: OrderOptions): Entry[] {
  const names = entries.map(([name]) => name);
  assertUnique(names, "the tools");
  assertUnique(order, "the order");

  const byName = new Map(entries);
  const pinned = new Set(order);
  const unknown = names.filter((name) => !pinned.has(name)).sort();
  const missing = order.filter((name) => !byName.has(name));
  if (unknown.length > 0 || missing.length > 0) onMismatch?.({ missing, unknown: [...unknown] });
  return [...order.filter((name) => byName.has(name)), ...unknown].map((name) => [name, byName.get(name)]);
}
