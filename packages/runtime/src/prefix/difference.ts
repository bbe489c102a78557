import { classifyHistoryChange, type HistoryChange } from "./history.ts";
import { findMismatch } from "./json.ts";
import { SECTIONS, type Field, type Prefix, type Section, type Segment } from "./model.ts";
import { countSharedSegments, findSegmentMismatch, isSameSegment } from "./segments.ts";

export type ChangeKind = "edited" | "inserted" | "appended" | "removed" | "reordered" | "key order only";

/** The first difference between two prompts. */
export interface Change {
  kind: ChangeKind;
  /** `settings` stands for a field such as `model` or `tool_choice`. */
  section: Section | "settings";
  /** The tool's name, if the change is in a tool. */
  tool: string | undefined;
  /** A JSON path into the request body. */
  path: string;
}

export interface Difference {
  change: Change;
  /** The number of leading segments that the two prompts share. */
  sharedCount: number;
  /** Set if messages that were already sent changed. */
  history?: HistoryChange;
}

/** Compares two prompts, section by section in the order of `layout`. */
export function findFirstDifference(before: Prefix, after: Prefix, layout = SECTIONS): Difference | undefined {
  const changedSettings = findChangedFields(before.settings, after.settings);
  let precedingCount = 0;
  for (const section of layout) {
    const setting = changedSettings.find(({ invalidates }) => isInvalidated(section, invalidates));
    if (setting) {
      const change: Change = { kind: "edited", section: "settings", tool: undefined, path: setting.path };
      return { change, sharedCount: precedingCount };
    }
    const compare = section === "messages" ? compareHistories : compareSegments;
    const difference = compare(before[section], after[section]);
    if (difference) return { ...difference, sharedCount: precedingCount + difference.sharedCount };
    precedingCount += before[section].length;
  }
  return undefined;
}

/** Whether invalidating the section `firstInvalidated` also invalidates `section`. */
export function isInvalidated(section: Section, firstInvalidated: Section): boolean {
  return SECTIONS.indexOf(firstInvalidated) <= SECTIONS.indexOf(section);
}

/** Whether `change` only appends messages. */
export function isGrowth(change: Change): boolean {
  return change.section === "messages" && change.kind === "appended";
}

/** The fields that are in only one of the lists, or have different values. */
export function findChangedFields<Item extends Field>(before: readonly Item[], after: readonly Item[]): Item[] {
  const afterByPath = new Map(after.map((field) => [field.path, field]));
  const changed = before.filter(({ path, value }) => findMismatch(value, afterByPath.get(path)?.value, "nowhere"));
  for (const { path } of before) afterByPath.delete(path);
  return [...changed, ...afterByPath.values()];
}

/** Compares two lists of segments of one section. */
export function compareSegments(before: readonly Segment[], after: readonly Segment[]): Difference | undefined {
  const sharedCount = countSharedSegments(before, after);
  const [oldSegment, newSegment] = [before[sharedCount], after[sharedCount]];
  if (!oldSegment) return newSegment && { sharedCount, change: createChange(newSegment, "appended") };
  if (!newSegment) return { sharedCount, change: createChange(oldSegment, "removed") };
  const change = classifyChange(oldSegment, newSegment, before.slice(sharedCount + 1), after.slice(sharedCount + 1));
  return { sharedCount, change };
}

function compareHistories(before: readonly Segment[], after: readonly Segment[]): Difference | undefined {
  const difference = compareSegments(before, after);
  const oldSegment = difference && before[difference.sharedCount];
  if (!oldSegment) return difference;
  const history = classifyHistoryChange(before, after, difference.sharedCount);
  // Repeated messages can make a shifted history look like an edit.
  const change = history === "dropped" ? createChange(oldSegment, "removed") : difference.change;
  return { ...difference, change, history };
}

/** Classifies the replacement of `oldSegment` by `newSegment` from the segments that follow each. */
function classifyChange(oldSegment: Segment, newSegment: Segment, oldRest: Segment[], newRest: Segment[]): Change {
  const isTool = oldSegment.section === "tools";
  const isSameItem = isTool ? (a: Segment, b: Segment) => a.name === b.name : isSameSegment;
  // A message is identified only by its content, which can repeat. If the next pair is equal, nothing has shifted.
  const isInPlace = isTool ? oldSegment.name === newSegment.name : isSameSegment(oldRest[0], newRest[0]);

  if (!isInPlace) {
    const oldDistance = newRest.findIndex((segment) => isSameItem(oldSegment, segment));
    const newDistance = oldRest.findIndex((segment) => isSameItem(newSegment, segment));
    // If both moved, the one that moved further is reported.
    if (oldDistance >= 0 && newDistance >= 0) {
      return createChange(newDistance > oldDistance ? newSegment : oldSegment, "reordered");
    }
    if (oldDistance >= 0) return createChange(newSegment, "inserted");
    if (newDistance >= 0) return createChange(oldSegment, "removed");
  }
  const edit = findSegmentMismatch(oldSegment, newSegment, "nowhere");
  const reordering = edit ? undefined : findSegmentMismatch(oldSegment, newSegment);
  return createChange(oldSegment, reordering ? "key order only" : "edited", (edit ?? reordering)?.path);
}

function createChange(segment: Segment, kind: ChangeKind, path = segment.path): Change {
  return { kind, section: segment.section, tool: segment.section === "tools" ? segment.name : undefined, path };
}
