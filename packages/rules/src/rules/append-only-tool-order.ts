import {
  findListUses,
  findOmittedTools,
  findUnknownNames,
  mayContainOrderLists,
  mayContainTools,
  ProjectError,
} from "@prompt-cache/analysis";
import type {
  FileModel,
  ListReference,
  ListUse,
  Node,
  OrderList,
  Project,
  Rearrangement,
} from "@prompt-cache/analysis";
import { compareWithBaseline } from "../lock/baseline.ts";
import { getFirstChangedIndex } from "../lock/changes.ts";
import { Lock } from "../lock/format.ts";
import { appendName, removeElement, restoreOrder } from "../lock/list-edits.ts";
import { getCurrentLock, getLockPath } from "../lock/lock-file.ts";
import {
  findLockedNames,
  findPinnedListNames,
  findPinnedLists,
  findPinnedRearrangements,
  findUnlockedSentLists,
  hasLockedLists,
  isPinned,
} from "../lock/pinned-lists.ts";
import { defineRule } from "../rule.ts";
import type { Finding, TextEdit } from "../rule.ts";
import { MAX_MESSAGE_LENGTH } from "../wording/finding.ts";

const ACCEPT = "run `prompt-cache pin --accept{{baseOption}}`";
const WRITE_OUT = "Write the order out, with new names at the end.";

const messages = {
  inserted: `\`{{name}}\` was inserted at position {{position}} of {{list}}, which moves the {{following}} after it out of the cached prefix. Append it instead, or ${ACCEPT}.`,
  moved: `\`{{name}}\` was moved from position {{formerPosition}} to {{position}} of {{list}}, so the cache is lost from the earlier one on. Move it back, or ${ACCEPT}.`,
  renamed: `\`{{formerName}}\` became \`{{name}}\` at position {{position}} of {{list}}, so the cache is lost from there on. Change it back, or ${ACCEPT}.`,
  removed: `\`{{name}}\` was removed from position {{formerPosition}} of {{list}}, so the cache is lost from there on. Keep it and refuse its calls, or ${ACCEPT}.`,
  unreadable: `\`{{name}}\` can no longer be read at position {{formerPosition}} of {{list}}, so it can move and lose the cache unnoticed. Write it out, or ${ACCEPT}.`,
  reordered: `{{list}} has {{count}} changes other than appending, so the cache is lost from position {{position}}, \`{{name}}\`, on. Restore the order, or ${ACCEPT}.`,
  method: `\`{{method}}\` rearranges {{list}} at run time, which moves tools that are already cached and hides the order that is sent. ${WRITE_OUT}`,
  assignment: `This assignment rearranges {{list}} at run time, which moves tools that are already cached and hides the order that is sent. ${WRITE_OUT}`,
  slices: `Slices put entries into the middle of {{list}}, which moves the tools after them out of the cached prefix. ${WRITE_OUT}`,
  conditional:
    "`{{name}}` is in {{list}} only under a condition, so every name after it moves, and the cache is lost. List it unconditionally, and keep the condition on the tool.",
  duplicate: "`{{name}}` is in {{list}} twice, so its tool has no fixed position or is sent twice. Keep the first.",
  omitted:
    "{{list}} omits the tool `{{name}}`, so it is either left out of the request or sent in a position that nothing pins. Append its name.",
  unknown:
    "No tool is named `{{name}}`, so this entry of {{list}} pins nothing. Correct the name, or remove it and run `prompt-cache pin --accept`.",
  badLock: "{{problem}} No pinned list is checked until then.",
  restoreOrder: "Put the pinned names back in order, and new ones at the end.",
  push: "Add at the end, with `push`.",
  removeDuplicate: "Remove this `{{name}}`.",
  appendName: "Append `{{name}}`.",
};

type MessageId = keyof typeof messages;
type OrderFinding = Finding<MessageId>;
type MessageData = NonNullable<OrderFinding["data"]>;
type SuggestedEdits = [MessageId, TextEdit[] | undefined];
type Reporter = (node: Node, messageId: MessageId, data: MessageData, suggestion?: SuggestedEdits) => OrderFinding;

interface FileLists {
  /** The pinned lists that the file rearranges at run time. */
  rearranged: Set<OrderList>;
  /** The lists that it builds from an order list, and that have no lock entry. */
  sent: Set<OrderList>;
}

/** More changes than this in one list are reported as one finding. */
const MAX_CHANGE_COUNT = 5;

/** `data`, with its longest strings shortened until the message fits in `MAX_MESSAGE_LENGTH`. */
function fitMessage(messageId: MessageId, data: MessageData): MessageData {
  const template = messages[messageId];
  const keys = ["name", "formerName", "list"].filter((key) => template.includes(`{{${key}}}`));
  const values = keys.map((key) => String(data[key]));
  const length = template.replace(/\{\{(\w+)\}\}/g, (_, key: string) => String(data[key])).length;
  const getExcess = (limit: number): number =>
    values.reduce((excess, value) => excess - Math.max(0, value.length - limit), length - MAX_MESSAGE_LENGTH);
  let limit = MAX_MESSAGE_LENGTH;
  while (limit > 8 && getExcess(limit) > 0) limit--;
  const shorten = (value: string): string =>
    value.length > limit ? `${value.slice(0, limit - 1).toWellFormed()}…` : value;
  return { ...data, ...Object.fromEntries(keys.map((key) => [key, shorten(String(data[key]))])) };
}

/** Reports on the list's own nodes if it is in the linted file, and else on the node that refers to it. */
function createReporter({ file, project }: FileModel, { list, node: reference }: ListReference): Reporter {
  return (node, messageId, data, [suggestionId, edits] = [messageId, undefined]) => {
    const isLocal = list.file === file;
    const listName = isLocal ? list.name : `${list.name} (${project.formatLocation(node)})`;
    return {
      at: isLocal ? node : reference,
      impact: "process",
      messageId,
      data: fitMessage(messageId, { ...data, list: listName }),
      suggestions: isLocal && edits ? [{ messageId: suggestionId, data, edits }] : undefined,
    };
  };
}

function checkChanges(list: OrderList, lock: Lock, { rearranged, sent }: FileLists, report: Reporter): OrderFinding[] {
  const { baseline, breakingChanges: changes, baseRef } = compareWithBaseline(list, lock);
  // A change inside a pinned part of this list is reported on that part.
  const hasOwnFinding = (part: OrderList): boolean =>
    !part.parts.includes(list) &&
    (sent.has(part) || isPinned(part, list.file, lock)) &&
    (rearranged.has(part) || compareWithBaseline(part, lock).breakingChanges.length > 0);
  if (changes.length === 0 || list.parts.some(hasOwnFinding)) return [];

  const suggestion: SuggestedEdits = ["restoreOrder", restoreOrder(list, baseline)];
  const baseOption = baseRef === undefined ? "" : ` --base ${baseRef.length > 40 ? "<ref>" : baseRef}`;
  if (changes.length > MAX_CHANGE_COUNT) {
    const data = {
      name: changes[0]?.name ?? "",
      count: changes.length,
      position: getFirstChangedIndex(changes) + 1,
      baseOption,
    };
    return [report(list.declaration.id, "reordered", data, suggestion)];
  }
  return changes.map(({ kind, name, formerName = "", index, formerIndex = index }) => {
    const followingCount = list.entries.length - index - 1;
    const hasRuntimePart = list.names.includes(null, index + 1);
    const following =
      hasRuntimePart || followingCount === 0 ? "tools" : followingCount === 1 ? "tool" : `${followingCount} tools`;
    const data = { name, formerName, position: index + 1, formerPosition: formerIndex + 1, following, baseOption };
    const node = (kind === "removed" ? undefined : list.entries[index]?.element) ?? list.declaration.id;
    return report(node, kind as MessageId, data, suggestion);
  });
}

function checkEntries(list: OrderList, report: Reporter): OrderFinding[] {
  return [
    ...list.duplicates.map(({ name, element }) =>
      report(element, "duplicate", { name }, ["removeDuplicate", removeElement(list, element)]),
    ),
    ...list.leadingConditionalEntries.map(({ name, element }) => report(element, "conditional", { name })),
  ];
}

/** `reportedNames` are the names that already have a finding, because they were removed or mistyped. */
function checkUse(use: ListUse, lock: Lock, reportedNames: Set<unknown>, report: Reporter): OrderFinding[] {
  const { list } = use;
  const [omitted, unknown] = [findOmittedTools(use), findUnknownNames(use)];
  if (omitted.length + unknown.length === 0) return [];
  const { breakingChanges } = compareWithBaseline(list, lock);
  const changedNames = reportedNames.union(
    new Set(breakingChanges.flatMap(({ name, formerName }) => [name, formerName])),
  );
  return [
    ...omitted
      .filter((name) => !changedNames.has(name))
      .map((name) => report(list.declaration.id, "omitted", { name }, ["appendName", appendName(list, name)])),
    ...unknown
      .filter(({ name }) => !changedNames.has(name))
      .map(({ name, element }) => report(element, "unknown", { name })),
  ];
}

function reportRearrangement({ list, node, kind, method = "", insertion }: Rearrangement): OrderFinding {
  const suggestions = insertion && [{ messageId: "push" as const, edits: [{ ...insertion, text: "push(" }] }];
  return {
    at: node,
    impact: "process",
    messageId: kind,
    data: fitMessage(kind, { list: list.name, method }),
    suggestions,
  };
}

function isNamedInLock(project: Project, path: string): boolean {
  return project.getText(getLockPath(project.root))?.includes(`"${project.getRelativePath(path)}#`) ?? false;
}

function reportInvalidLock({ project, file, definitions, requests }: FileModel, error: ProjectError): OrderFinding[] {
  const node = findPinnedLists(project, file, new Lock())[0]?.node;
  if (!node && !isNamedInLock(project, file.path) && definitions.length + requests.length === 0) return [];
  return [{ at: node ?? { start: 0, end: 0 }, messageId: "badLock", data: { problem: error.message } }];
}

export const appendOnlyToolOrder = defineRule<MessageId>({
  name: "append-only-tool-order",
  description: "Allow a pinned list of tools to change only at its end",
  recommended: "error",
  hasSuggestions: true,
  messages,

  prefilter(searchable, project, path) {
    const { text } = searchable;
    if (mayContainOrderLists(text)) return true;
    const lock = getCurrentLock(project);
    if (lock instanceof ProjectError) {
      return mayContainTools(searchable, project.config) || isNamedInLock(project, path);
    }
    return hasLockedLists(project, path, lock) || findLockedNames(lock, text).length > 0;
  },

  check(model) {
    const { project, file } = model;
    const lock = getCurrentLock(project);
    if (lock instanceof ProjectError) return reportInvalidLock(model, lock);

    const rearrangements = findPinnedRearrangements(project, file, lock);
    const rearranged = new Set(rearrangements.map(({ list }) => list));
    const pinned = findPinnedLists(project, file, lock).filter(({ list }) => !rearranged.has(list));
    const sent = new Set(findUnlockedSentLists(project, file, lock).keys());
    const sentReferences = sent.values().map((list) => ({ list, node: list.declaration.id }));
    const changeFindings = [...pinned, ...sentReferences].flatMap((reference) =>
      checkChanges(reference.list, lock, { rearranged, sent }, createReporter(model, reference)),
    );
    const reportedNames = new Set(changeFindings.flatMap(({ data }) => [data?.name, data?.formerName]));
    const useFindings = [...findPinnedListNames(project, file, lock)]
      .flatMap((name) => findListUses(project, file, name))
      .filter(({ list }) => isPinned(list, file, lock))
      .flatMap((use) => checkUse(use, lock, reportedNames, createReporter(model, use)));
    return [
      ...rearrangements.map(reportRearrangement),
      ...changeFindings,
      ...pinned.flatMap((reference) => checkEntries(reference.list, createReporter(model, reference))),
      // A list that is used twice still has each finding once.
      ...new Map(useFindings.map((finding) => [JSON.stringify(finding.data), finding])).values(),
    ];
  },
});
