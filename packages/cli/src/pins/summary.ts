import type { OrderList, Project } from "@prompt-cache/analysis";
import {
  diffWithList,
  findBaselineEntry,
  findCommittedList,
  findLockEntry,
  getCommittedProject,
  getMemberIds,
  readLock,
} from "@prompt-cache/rules";
import type { PinnedTool } from "@prompt-cache/rules";
import { findListsInFiles } from "./discovery.ts";
import { formatChanges, formatSection, formatUnevaluatedTools, PROVIDER_CAVEAT } from "./format.ts";
import { getListTools } from "./list-tools.ts";

/** The tools of `list` at the base: from its source there, and from its lock where the source cannot say. */
function getBaseTools(list: OrderList): PinnedTool[] | undefined {
  const base = getCommittedProject(list.project);
  const pinned = base && findBaselineEntry(base.lock, list)?.tools;
  const former = findCommittedList(list);
  if (!former) return pinned;
  const fingerprints = new Map(pinned?.map(({ name, fingerprint }) => [name, fingerprint]));
  return getListTools(former).map((tool) => ({
    ...tool,
    fingerprint: tool.fingerprint ?? fingerprints.get(tool.name) ?? null,
  }));
}

/** What changed in the pinned lists of `files` since the ref given to `setBaseRef`. Empty if nothing did. */
export async function summarizeSinceBase(project: Project, files: readonly string[]): Promise<string> {
  const lock = readLock(project.root);
  const sections: string[] = [];
  let hasCosts = false;
  for (const list of findListsInFiles(project, files, lock)) {
    const before = findLockEntry(lock, list)?.aliasOf ? undefined : getBaseTools(list);
    if (!before) continue;
    const tools = getListTools(list);
    const changes = await formatChanges(list, diffWithList(getMemberIds(before), list), before, tools);
    const lines = [...changes.lines, ...formatUnevaluatedTools(tools)];
    hasCosts ||= changes.hasCost;
    if (lines.length > 0) sections.push(formatSection(list.id, lines));
  }
  return [...sections, ...(hasCosts ? [PROVIDER_CAVEAT] : [])].join("\n\n");
}
