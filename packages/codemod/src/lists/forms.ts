import type { CallNode, Node, PropertyNode } from "@prompt-cache/analysis";
import type { ListEntry } from "./entries.ts";
import type { ToolList } from "./find-lists.ts";
import type { Push } from "./pushes.ts";

/** Entries that one order list covers. */
export interface NamedRun {
  entries: ListEntry[];
  names: string[];
}

/**
 * How an order list is applied to a list of tools. `node` is the location that is reported.
 * - `lookup`: the tools are looked up by name, in its order. It replaces a following sort, and absorbs following pushes.
 * - `option`: it is passed as each request's `toolOrder`
 * - `rank`: it becomes the comparator of a sort
 */
export type OrderingForm = { node: Node } & (
  | { form: "lookup"; runs: NamedRun[]; sort?: CallNode; pushes: Push[] }
  | { form: "option"; names: string[]; properties: PropertyNode[] }
  | { form: "rank"; names: string[]; sort: CallNode; keyPath: string[] }
);

/** `statementIndex` is that of the top-level statement before which the order list is declared. */
export type Ordering = OrderingForm & { list: ToolList; statementIndex: number };

export type Lookup = Extract<Ordering, { form: "lookup" }>;

/** A list that no order list can drive. */
export interface SkippedList {
  node: Node;
  reason: string;
  /** The names of its tools, as far as the source gives them. */
  tools?: string[];
}

/** The names in each order list that a form needs. */
export function getOrderedNames(form: OrderingForm): string[][] {
  return form.form === "lookup" ? form.runs.map(({ names }) => names) : [form.names];
}

/** Whether a single order list covers every entry. */
export function coversWholeList({ runs, list, pushes }: Lookup): boolean {
  return runs[0]?.entries.length === list.entries.length + pushes.length;
}

/** The node whose inner edits must be applied before those of `ordering`. */
export function getLastEditedNode(ordering: Ordering): Node {
  if (ordering.form === "option") return ordering.properties.at(-1) as Node;
  return (ordering.form === "lookup" ? ordering.pushes.at(-1)?.statement : undefined) ?? ordering.sort ?? ordering.node;
}
