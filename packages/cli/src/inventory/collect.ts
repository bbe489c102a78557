import { getMemberPath } from "@prompt-cache/analysis";
import type { InventoryItem, Node, Project } from "@prompt-cache/analysis";
import { FileLint, getNodeLocation, getPresetRules, getSkippedFiles, readLock } from "@prompt-cache/rules";
import type { Lock, Notice, SourceLocation } from "@prompt-cache/rules";
import { deduplicateNotices } from "../notices.ts";
import { selectFiles, shouldParseAll } from "../select-files.ts";
import { isPinnedItem } from "./pinned.ts";
import { estimateTokens } from "./tokens.ts";

export interface InventoryEntry extends SourceLocation, Pick<InventoryItem, "role" | "evidence" | "variability"> {
  name: string | null;
  /** The estimated size of its constant text. */
  tokens: number | null;
  /** Null for a system prompt or history, which cannot be pinned. */
  pinned: boolean | null;
}

/** A function whose result the analysis could not classify. */
export interface UnresolvedCall {
  name: string;
  locations: SourceLocation[];
  /** The `promptCache` entry that resolves it, if the result varies by user. */
  configuration: { sources: [{ name: string; kind: "user" }] };
}

/** The output of `list --format json`. */
export interface Inventory {
  definitions: InventoryEntry[];
  /** Tool lists, system prompts and histories. */
  sinks: InventoryEntry[];
  unresolved: UnresolvedCall[];
  incomplete: Notice[];
}

interface CallSite {
  name: string;
  location: SourceLocation;
}

/** Yields nothing for a constructor, or for a callee that no `sources` entry can name, such as `handlers[key]`. */
function toCallSites(node: Node): CallSite[] {
  if (node.type !== "CallExpression") return [];
  // An entry matches the last two names of a callee's path.
  const memberPath = getMemberPath(node.callee).slice(-2);
  const names = memberPath.slice(memberPath.findLastIndex((name) => name === "" || name === "this") + 1);
  return names.length === 0 ? [] : [{ name: `${names.join(".")}()`, location: getNodeLocation(node) }];
}

function toEntry(project: Project, lock: Lock, item: InventoryItem): InventoryEntry {
  const { role, node, name, evidence, variability, textLength } = item;
  return {
    role,
    ...getNodeLocation(node),
    name: name ?? null,
    evidence,
    variability,
    tokens: estimateTokens(textLength) ?? null,
    pinned: role === "definition" || role === "tools" ? isPinnedItem(project, lock, item) : null,
  };
}

/** The most frequent function first. */
function groupCallSites(callSites: CallSite[]): UnresolvedCall[] {
  const unique = new Map(callSites.map((callSite) => [JSON.stringify(callSite), callSite]));
  return [...Map.groupBy(unique.values(), ({ name }) => name)]
    .map(([name, group]): UnresolvedCall => {
      const locations = group.map(({ location }) => location);
      return { name, locations, configuration: { sources: [{ name, kind: "user" }] } };
    })
    .sort((a, b) => b.locations.length - a.locations.length);
}

export function collectInventory(paths: string[]): Inventory {
  const items: { entry: InventoryEntry; callSites: CallSite[] }[] = [];
  const notices: Notice[] = [];
  const selections = selectFiles(paths, undefined, (filePath, reason) =>
    notices.push({ kind: "skipped", filePath, reason }),
  );
  const rules = getPresetRules("recommended").map(([rule]) => rule);
  const parseAll = shouldParseAll(selections);
  for (const { project, files } of selections) {
    const lock = readLock(project.root);
    for (const file of files) {
      const text = project.getText(file);
      if (text === undefined) continue;
      if (parseAll) project.getSourceFile(file);
      const lint = new FileLint(project, file, text);
      // The rules run only so that `list` names the same limits as `check`.
      for (const rule of rules) lint.getFindings(rule);
      const fileItems = lint.mapInventory((item) => ({
        entry: toEntry(project, lock, item),
        callSites: item.unresolved.flatMap(toCallSites),
      }));
      for (const item of fileItems.sort((a, b) => a.entry.line - b.entry.line)) items.push(item);
      notices.push(...lint.notices);
    }
    notices.push(...getSkippedFiles(project));
  }
  const entries = items.map(({ entry }) => entry);
  return {
    definitions: entries.filter(({ role }) => role === "definition"),
    sinks: entries.filter(({ role }) => role !== "definition"),
    unresolved: groupCallSites(items.flatMap(({ callSites }) => callSites)),
    incomplete: deduplicateNotices(notices),
  };
}
