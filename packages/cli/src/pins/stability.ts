import type { OrderList } from "@prompt-cache/analysis";
import { loadTokenCounter, layOutSegments } from "@prompt-cache/cost";
import type { SegmentPosition, Diagnostics } from "@prompt-cache/cost";
import { Checkout, parseCommittedLock, getLockPath, readLock } from "@prompt-cache/rules";
import type { PinnedTool } from "@prompt-cache/rules";
import { findEditedIndexes, getListTools } from "./list-tools.ts";
import { findOrderProblems } from "./discovery.ts";

const MAX_COMMITS = 200;

export interface StabilityRow extends SegmentPosition {
  /** Null for a part of the list that is known only at run time. */
  name: string | null;
  edits: number;
  /** Why its tokens and edits are not known. They then count as 0. */
  notEvaluated: string | undefined;
}

export interface StabilityMap extends Diagnostics {
  list: string;
  totalTokens: number;
  tokensAfterTools: number | undefined;
  rows: StabilityRow[];
  /** The commits of the lock that have this list, and those among them that edited a tool. */
  commits: number;
  commitsWithEdits: number;
  /** What those edits lose under a forward match, with today's sizes in today's order. */
  lostTokens: number;
  /** The same with the least edited tools first, unless that saves nothing. */
  stableFirst: { order: (string | null)[]; lostTokens: number; savedTokens: number; oneTimeLoss: number } | undefined;
}

/** The list's entry in each commit of the lock that has one, oldest first. */
function readHistory({ project, id }: OrderList): { versions: PinnedTool[][]; notes: string[] } {
  const checkout = Checkout.find(project.root);
  const file = getLockPath(project.root);
  const commits = checkout?.listCommits(file, MAX_COMMITS) ?? [];
  const versions = commits.flatMap((commit) => {
    const tools = parseCommittedLock(checkout?.readFile(commit, file)).get(id)?.tools;
    return tools ? [tools] : [];
  });
  const notes = [
    versions.length === 0 && "No commit of the lock has this list, so no edits are known. Pin it, and commit the lock.",
    commits.length === MAX_COMMITS && `Only the lock's last ${MAX_COMMITS} commits were read.`,
    checkout?.isShallow() && "This clone is shallow, so earlier edits are missing.",
  ];
  return { versions, notes: notes.filter((note) => typeof note === "string") };
}

/** What the edits lose in all, each from the first tool that it touched. */
function sumLostTokens(rows: readonly StabilityRow[], edits: readonly Set<string | null>[]): number {
  return edits.reduce((total, edited) => total + (rows.find(({ name }) => edited.has(name))?.lostOnEdit ?? 0), 0);
}

/** Lays a list out from its source, with how often each tool was edited and what another order would have saved. */
export async function mapStability(list: OrderList): Promise<StabilityMap> {
  // A lock that cannot be used is an error here too, although only its history is needed.
  readLock(list.project.root);
  const { versions, notes } = readHistory(list);
  const present = new Set(list.names);
  const edits = versions
    .map((tools, index) =>
      findEditedIndexes(versions[index - 1] ?? [], tools).map((toolIndex) => tools[toolIndex]?.name ?? null),
    )
    .map((names) => new Set(names.filter((name) => present.has(name))))
    .filter(({ size }) => size > 0);

  const countTokens = await loadTokenCounter();
  const { tokensAfterTools } = list.project.config;
  const sized = getListTools(list).map(({ name, serialized }) => ({
    name,
    tokens: "sent" in serialized ? countTokens(serialized.sent) : 0,
    edits: edits.filter((edited) => edited.has(name)).length,
    notEvaluated: "reason" in serialized ? serialized.reason : undefined,
  }));
  const rows = layOutSegments(sized, tokensAfterTools);
  const lostTokens = sumLostTokens(rows, edits);

  // Nothing shows that a tool which cannot be evaluated is stable, so those go last.
  const getVolatility = (row: (typeof sized)[number]): number =>
    row.notEvaluated ? Number.MAX_SAFE_INTEGER : row.edits;
  const reordered = layOutSegments(
    sized.toSorted((a, b) => getVolatility(a) - getVolatility(b)),
    tokensAfterTools,
  );
  const savedTokens = lostTokens - sumLostTokens(reordered, edits);
  const firstMoved = rows.find(({ name }, index) => name !== reordered[index]?.name);
  return {
    list: list.id,
    totalTokens: rows[0]?.lostOnEdit ?? 0,
    tokensAfterTools,
    rows,
    commits: versions.length,
    commitsWithEdits: edits.length,
    lostTokens,
    stableFirst:
      firstMoved && savedTokens > 0
        ? {
            order: reordered.map(({ name }) => name),
            lostTokens: lostTokens - savedTokens,
            savedTokens,
            oneTimeLoss: firstMoved.lostOnEdit,
          }
        : undefined,
    warnings: findOrderProblems(list).map((problem) => `This may not be the order that is sent: ${problem}.`),
    notes,
  };
}
