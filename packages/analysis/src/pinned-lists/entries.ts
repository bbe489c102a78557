import type { Node } from "../ast/nodes.ts";
import { asCollection } from "../interpreter/collections.ts";
import type { Frame } from "../interpreter/frame.ts";
import { isTool } from "../interpreter/tools.ts";
import { flattenUnion, getStringConstant, getTruthiness } from "../interpreter/values.ts";
import type { Collection, Entry, Value } from "../interpreter/values.ts";
import { MARKER_KEYS } from "../models/sdk-models.ts";
import { getSentNames } from "../serialization/tool-fields.ts";
import { resolveStaticData } from "./static-data.ts";

/** One name or tool in a list, or one part of the list that is known only at run time. */
export interface Member {
  /** Null for a run-time part. */
  name: string | null;
  /** For a run-time part, the normalized expression that supplies it. It starts with `...` unless it is one tool. */
  source?: string;
  /** Whether it is a run-time part that stands for any number of tools. */
  isSummary?: boolean;
  /** For such a part, the list whose unknown entries it stands for. */
  spreadSource?: Value;
  /** Whether it is a run-time part that stands for a selection by index from the members after it. */
  isSelection?: boolean;
  /** Its key, if the list is a record. */
  key?: string;
  /** The element, property or statement that adds it, in any file. */
  node: Node;
  isConditional: boolean;
  /** The tool, unless the member is only a name. */
  value?: Value;
  /** Whether `value` is a definition in the project's source. */
  isDefinition: boolean;
  frame: Frame;
  branchIndexes?: Entry["branchIndexes"];
}

export function isNamed<Item extends Member>(member: Item): member is Item & { name: string } {
  return member.name !== null;
}

/** Starts the id of a run-time part. No provider allows it in a tool's name. */
const RUNTIME_PREFIX = "\0";

/** What identifies a member in a comparison: its name or its source. Null if it has neither. */
export function getMemberId({ name, source }: Pick<Member, "name" | "source">): string | null {
  return name ?? (source === undefined ? null : RUNTIME_PREFIX + source);
}

export function isRuntimeId(id: string): boolean {
  return id.startsWith(RUNTIME_PREFIX);
}

/** The name or the source in a member id. */
export function formatMemberId(id: string): string {
  return isRuntimeId(id) ? id.slice(RUNTIME_PREFIX.length) : id;
}

export function createRuntimeMember(node: Node, frame: Frame): Member {
  return { name: null, node, isSummary: true, isConditional: true, isDefinition: false, frame };
}

function getNestedTools(value: Value | undefined, frame: Frame): Collection | undefined {
  const declarations =
    value?.kind === "collection" ? value.entries.find(({ key }) => key === "functionDeclarations") : undefined;
  return declarations && asCollection(declarations.value(), declarations.node, frame);
}

function isMarker(value: Value): boolean {
  return value.kind === "collection" && value.entries.length === 1 && MARKER_KEYS.includes(value.entries[0]?.key ?? "");
}

/** The members that a summary entry stands for: those of its JSON or enum source, or else one run-time part. */
function getSummaryMembers({ node, spreadSource, sourceEntry, guards }: Entry, frame: Frame): Member[] {
  const data = spreadSource && resolveStaticData(spreadSource, node, frame);
  if (data?.kind !== "collection") return [{ ...createRuntimeMember(node, frame), spreadSource }];
  return getMembers(data).map((member) => ({
    ...member,
    isConditional: guards.length > 0,
    // A mapped element keeps its position, but its value is not the data's.
    ...(sourceEntry && { name: member.name ?? member.key ?? null, value: undefined }),
  }));
}

function getSingleMembers({ node, key, value: readValue, guards }: Entry, frame: Frame): Member[] {
  const value = readValue();
  const alternatives = flattenUnion(value).map(
    (alternative) => resolveStaticData(alternative, node, frame) ?? alternative,
  );
  const present = alternatives.filter((alternative) => getTruthiness(alternative) !== false && !isMarker(alternative));
  const nested = getNestedTools(present[0], frame);
  if (nested) return getMembers(nested);

  const common = { key, node, isConditional: guards.length > 0 || alternatives.length > 1, frame };
  const members = present.flatMap((alternative): Member[] => {
    // A record of ranks or labels does not order by the position of its keys.
    if (alternative.kind === "literal") {
      return [{ ...common, name: (key === undefined && getStringConstant(alternative)) || null, isDefinition: false }];
    }
    const names = getSentNames(alternative, key, frame);
    return (names.length > 0 ? names : [null]).map((name) => ({
      ...common,
      name,
      isConditional: common.isConditional || names.length > 1,
      value: present.length === 1 ? alternative : value,
      isDefinition: alternative.kind !== "external" && isTool(alternative, frame),
    }));
  });
  return [...new Map(members.map((member) => [member.name, member])).values()];
}

export function getEntryMembers(entry: Entry, frame: Frame): Member[] {
  frame.context.resetBudget();
  const members = entry.isSummary ? getSummaryMembers(entry, frame) : getSingleMembers(entry, frame);
  const { branchIndexes } = entry;
  return branchIndexes ? members.map((member) => ({ branchIndexes, ...member })) : members;
}

const MAX_ARRAY_INDEX = 2 ** 32 - 2;

/** The indexes of `entries` in iteration order. An object lists its integer-like keys first, in ascending order. */
export function getIterationOrder({ shape, entries }: Collection): number[] {
  const indexes = [...entries.keys()];
  const getRank = (index: number): number => {
    const key = entries[index]?.key ?? "";
    return Math.min(/^(?:0|[1-9]\d*)$/.test(key) ? Number(key) : Infinity, MAX_ARRAY_INDEX + 1);
  };
  return shape === "record" ? indexes.sort((a, b) => getRank(a) - getRank(b)) : indexes;
}

/** The names or tools in an array or record, in order. */
export function getMembers(collection: Collection): Member[] {
  const { entries, frame, tool, node } = collection;
  // One tool is a record too, and its fields are not tools.
  if (tool) return [createRuntimeMember(node, frame)];
  return getIterationOrder(collection).flatMap((index) => getEntryMembers(entries[index] as Entry, frame));
}
