import { getContentId, type PromptMeasurer } from "../measurer.ts";
import {
  alignHistories,
  countSharedSegments,
  getInputsFrom,
  isModelOutput,
  type Prefix,
  type Segment,
} from "../prefix.ts";
import type { ReplayTurn } from "./turns.ts";

/** Rewrites the prefix of a turn. Call it once for each turn, in order: it can keep state for each conversation. */
export type Repair = (prefix: Prefix, turn: ReplayTurn) => Prefix;

/** The tools of one conversation. */
export interface ToolSets {
  /** The tools that every turn sends unchanged, in the first turn's order. */
  core: Segment[];
  /** Every tool that any turn sends, in its first position and with its first definition. */
  union: Segment[];
  /** The tools of `union` that a later turn redefines. */
  editedNames: Set<string>;
}

export function findToolSets(turns: readonly ReplayTurn[]): ToolSets {
  const firstByName = new Map<string, Segment>();
  const editedNames = new Set<string>();
  let core = turns[0]?.prefix.tools ?? [];
  for (const { prefix } of turns) {
    const contentIds = new Set(prefix.tools.map(getContentId));
    core = core.filter((tool) => contentIds.has(getContentId(tool)));
    for (const tool of prefix.tools) {
      if (getContentId(firstByName.getOrInsert(tool.name, tool)) !== getContentId(tool)) editedNames.add(tool.name);
    }
  }
  return { core, union: [...firstByName.values()], editedNames };
}

/** Puts `stable` ahead of `tail`. The tools' marker, or a new one if `addsMarker`, goes on the last of `stable`. */
export function replaceTools(prefix: Prefix, stable: Segment[], tail: Segment[], addsMarker: boolean): Prefix {
  // A shorter TTL must not precede a longer one.
  const ttl =
    prefix.caching.ttl ?? [...prefix.system, ...prefix.messages].find(({ breakpoint }) => breakpoint)?.breakpoint?.ttl;
  const marker = prefix.tools.findLast((tool) => tool.breakpoint)?.breakpoint ?? (addsMarker ? { ttl } : undefined);
  const tools = [...stable, ...tail].map((tool, index) =>
    setBreakpoint(tool, index === stable.length - 1 ? marker : undefined),
  );
  return { ...prefix, tools };
}

/** The tools of `prefix` that are not in `core`, in the order sent. */
export function getTail(prefix: Prefix, core: readonly Segment[]): Segment[] {
  const coreIds = new Set(core.map(getContentId));
  return prefix.tools.filter((tool) => !coreIds.has(getContentId(tool)));
}

export function hasChanged({ previous, prefix }: ReplayTurn, section: "tools" | "system" | "messages"): boolean {
  if (!previous) return false;
  const [before, after] = [previous.prefix[section], prefix[section]];
  const isResized = section !== "messages" && before.length !== after.length;
  return isResized || countSharedSegments(before, after) < before.length;
}

/** Keeps each conversation's first system prompt, and sends the lines that a turn changes as a message that stays. */
export function createSystemRepair(measurer: PromptMeasurer): Repair {
  const states = new Map<number, { system: Segment[]; messages: Segment[]; updates: [index: number, Segment][] }>();
  return (prefix, turn) => {
    const state = states.getOrInsert(turn.conversation, { system: prefix.system, messages: [], updates: [] });
    // An update is lost together with the messages around it.
    const sharedCount = countSharedSegments(state.messages, prefix.messages);
    state.updates = state.updates.filter(([index]) => index < sharedCount);
    state.messages = prefix.messages;

    const value = turn.previous && hasChanged(turn, "system") ? findNewLines(turn.previous.prefix, turn.prefix) : "";
    if (value) {
      const update = measurer.internSegment({ section: "messages", name: "system", path: "messages", value });
      state.updates.push([Math.max(sharedCount, prefix.messages.length - 1), update]);
    }
    const updatesByIndex = Map.groupBy(state.updates, ([index]) => index);
    const messages: Segment[] = [];
    prefix.messages.forEach((segment, index) => {
      for (const [, update] of updatesByIndex.get(index) ?? []) messages.push(update);
      messages.push(segment);
    });
    return { ...prefix, system: state.system, messages };
  };
}

/** The lines of the system prompt of `after` that `before` does not have. In a long line, its changed sentences. */
function findNewLines(before: Prefix, after: Prefix): string {
  const splitLines = ({ system }: Prefix): string[] =>
    system.flatMap(({ value }) => (typeof value === "string" ? value : JSON.stringify(value)).split(/\n|(?<=\. )/));
  const oldLines = new Set(splitLines(before));
  return splitLines(after)
    .filter((line) => !oldLines.has(line))
    .join("\n");
}

/** Keeps every message of a conversation as it was first sent, and appends only each turn's new ones. */
export function createHistoryRepair(): Repair {
  const histories = new Map<number, Segment[]>();
  return (prefix, turn) => {
    const kept = histories.get(turn.conversation) ?? [];
    const added = prefix.messages.slice(findFirstNewIndex(turn));
    histories.set(turn.conversation, [...kept, ...added.map((segment) => setBreakpoint(segment, undefined))]);

    const messages = [...kept, ...added];
    const marker = prefix.messages.findLast(({ breakpoint }) => breakpoint)?.breakpoint;
    const last = messages.at(-1);
    if (marker && last && !added.some(({ breakpoint }) => breakpoint)) {
      messages[messages.length - 1] = setBreakpoint(last, marker);
    }
    return { ...prefix, messages };
  };
}

/** The index of the first message segment that the previous turn did not send in any form. */
function findFirstNewIndex(turn: ReplayTurn): number {
  const [before, after] = [turn.previous?.prefix.messages ?? [], turn.prefix.messages];
  if (!hasChanged(turn, "messages")) return before.length;
  const alignment = alignHistories(before, after);
  if (alignment) return alignment.afterIndex + 1 + getInputsFrom(after, alignment.afterIndex + 1).length;
  const outputIndex = after.findIndex(isModelOutput);
  return outputIndex === -1 ? Math.max(0, after.length - 1) : outputIndex;
}

function setBreakpoint(segment: Segment, breakpoint: Segment["breakpoint"]): Segment {
  return segment.breakpoint === breakpoint ? segment : { ...segment, breakpoint };
}
