import type { Capture } from "../captures/read-captures.ts";
import { formatCount, plural, sum } from "../counts.ts";
import { getDiagnostics, type Diagnostics } from "../diagnostics.ts";
import type { PromptMeasurer } from "../measurer.ts";
import type { Prompt } from "../prefix.ts";
import { diagnoseTurns, type CacheBreak, type Divergence, type TurnResult } from "./misses.ts";
import {
  createHistoryRepair,
  createSystemRepair,
  findToolSets,
  getTail,
  hasChanged,
  replaceTools,
  type Repair,
  type ToolSets,
} from "./repairs.ts";
import {
  computeCostUpTo,
  computeRecordedBill,
  simulate,
  type Bill,
  type SimulatedBill,
  type Simulation,
} from "./simulation.ts";
import { createTurns, type ReplayTurn } from "./turns.ts";

export interface Replay extends Diagnostics {
  /** The first turn, for its provider and model. */
  first: Prompt;
  turns: number;
  conversations: number;
  /** From the providers' usage, if every turn has it. */
  recorded: Bill | undefined;
  asSent: SimulatedBill;
  coreAndTail: SimulatedBill & { coreTools: string[] };
  frozen: SimulatedBill & { tools: string[] };
  /** Undefined if no system prompt changed. */
  stableSystem: SimulatedBill | undefined;
  /** Undefined if every history only grew. */
  appendOnlyHistory: SimulatedBill | undefined;
  /** The repairs of all the sections that changed. Undefined if fewer than two did. */
  allRepairs: SimulatedBill | undefined;
  requests: TurnResult[];
  breaks: CacheBreak[];
  divergences: Divergence[];
  /** How many turns changed the tools. */
  toolChanges: number;
  /** Tool changes per turn: as captured, and above which freezing is cheaper (undefined if it never is). */
  toolChangeRate: number;
  breakEvenRate: number | undefined;
}

/** Prices `captures` as sent and with each applicable repair, and diagnoses every miss. */
export function replayCaptures(captures: Capture[], measurer: PromptMeasurer): Replay {
  const successful = captures.filter(({ hasFailed }) => !hasFailed);
  if (!successful[0]) throw new Error(`None of the ${plural(captures.length, "recorded request")} succeeded.`);
  measurer.calibrate(successful);
  const turns = createTurns(successful, measurer.layOut(successful[0].prefix).rules.layout);
  const conversations = Map.groupBy(turns, (turn) => turn.conversation);
  const toolSets = conversations.values().map(findToolSets).toArray();
  const getToolSets = (turn: ReplayTurn): ToolSets => toolSets[turn.conversation - 1] as ToolSets;
  const getNames = (key: "core" | "union"): string[] => [
    ...new Set(toolSets.flatMap((sets) => sets[key].map(({ name }) => name))),
  ];

  const takesMarker = ({ prefix }: ReplayTurn): boolean =>
    prefix.provider === "anthropic" || prefix.provider === "bedrock";
  const splitTools: Repair = (prefix, turn) => {
    const { core } = getToolSets(turn);
    return replaceTools(prefix, core, getTail(prefix, core), takesMarker(turn));
  };
  const freezeTools: Repair = (prefix, turn) => replaceTools(prefix, getToolSets(turn).union, [], takesMarker(turn));
  // Adds no breakpoint, so that the break-even rate measures freezing alone.
  const freezeOnly: Repair = (prefix, turn) => replaceTools(prefix, getToolSets(turn).union, [], false);

  const toolChanges = turns.filter((turn) => hasChanged(turn, "tools")).length;
  const hasSystemChange = turns.some((turn) => hasChanged(turn, "system"));
  const hasHistoryChange = turns.some((turn) => hasChanged(turn, "messages"));
  const toolChangeRate = toolChanges / Math.max(1, turns.length - conversations.size);
  const runSimulation = (...repairs: Repair[]): Simulation => simulate(turns, measurer, ...repairs);
  const asSent = runSimulation();
  const changedSectionCount = [toolChanges > 0, hasSystemChange, hasHistoryChange].filter(Boolean).length;
  return {
    first: measurer.layOut((turns[0] as ReplayTurn).prefix),
    turns: turns.length,
    conversations: conversations.size,
    recorded: computeRecordedBill(turns, asSent),
    asSent: asSent.bill,
    coreAndTail: { ...runSimulation(splitTools).bill, coreTools: getNames("core") },
    frozen: { ...runSimulation(freezeTools).bill, tools: getNames("union") },
    stableSystem: hasSystemChange ? runSimulation(createSystemRepair(measurer)).bill : undefined,
    appendOnlyHistory: hasHistoryChange ? runSimulation(createHistoryRepair()).bill : undefined,
    allRepairs:
      changedSectionCount > 1
        ? runSimulation(freezeOnly, createHistoryRepair(), createSystemRepair(measurer)).bill
        : undefined,
    ...diagnoseTurns(turns, asSent, measurer),
    toolChanges,
    toolChangeRate,
    breakEvenRate: toolChanges > 0 ? findBreakEvenRate(asSent, runSimulation(freezeOnly), toolChangeRate) : undefined,
    ...getReplayDiagnostics(turns, asSent, measurer, {
      editedToolCount: new Set(toolSets.flatMap(({ editedNames }) => [...editedNames])).size,
      failedCount: captures.length - successful.length,
    }),
  };
}

/** Sending unused tools costs the same at any rate of change, while the cost of the changes is proportional to it. */
function findBreakEvenRate(asSent: Simulation, frozen: Simulation, toolChangeRate: number): number | undefined {
  const unusedToolCost = sum(
    frozen.turns.map((turn, index) => {
      const extraTokens = turn.totalTokens - (asSent.turns[index]?.totalTokens ?? 0);
      return computeCostUpTo(turn, turn.toolsEndOffset) - computeCostUpTo(turn, turn.toolsEndOffset - extraTokens);
    }),
  );
  const changeCost = asSent.bill.cost - (frozen.bill.cost - unusedToolCost);
  return changeCost < 1 ? undefined : (toolChangeRate * Math.max(0, unusedToolCost)) / changeCost;
}

function getReplayDiagnostics(
  turns: ReplayTurn[],
  { bill, turns: simulated }: Simulation,
  measurer: PromptMeasurer,
  { editedToolCount, failedCount }: { editedToolCount: number; failedCount: number },
): Diagnostics {
  const longest = turns[simulated.findIndex((turn) => turn.totalTokens === bill.maxPromptTokens)] as ReplayTurn;
  const { warnings, notes } = getDiagnostics(measurer.layOut(longest.prefix));
  if (bill.unreadWriteCost > 0) {
    warnings.push(
      `Writes are paid for and never read: ${formatCount(bill.unreadWriteTokens)} of the ` +
        `${plural(bill.writtenTokens, "token")} written as sent.`,
    );
  }
  if (turns.length === 1) notes.push("The capture holds one request, so nothing could be read from the cache.");
  if (editedToolCount > 0) {
    notes.push(`The frozen set keeps the first definition of ${plural(editedToolCount, "edited tool")}.`);
  }
  if (failedCount > 0) notes.push(`Skipped: ${plural(failedCount, "failed request")}.`);
  if (longest.time === undefined) notes.push("Not every request has a time, so no entry expires.");
  notes.push(...new Set(turns.flatMap(({ note }) => note ?? [])));
  return { warnings, notes };
}
