import { sum } from "../counts.ts";
import type { PromptMeasurer } from "../measurer.ts";
import { computeWriteCost, getTokenOffset, type Prompt } from "../prefix.ts";
import type { Repair } from "./repairs.ts";
import { SimulatedCache } from "./simulated-cache.ts";
import type { ReplayTurn } from "./turns.ts";

/** The totals of a sequence of requests. Costs are in uncached input tokens. */
export interface Bill {
  prefixTokens: number;
  readTokens: number;
  writtenTokens: number;
  /** `readTokens` / `prefixTokens`. */
  hitRate: number;
  cost: number;
}

export interface SimulatedBill extends Bill {
  /** Written before the last turn, and read by no later one. */
  unreadWriteTokens: number;
  /** The cost of those writes, less that of sending the tokens uncached. */
  unreadWriteCost: number;
  /** The size of the longest request. */
  maxPromptTokens: number;
}

/** What pricing needs of a prompt. Retaining every turn's segments and offsets would take quadratic memory. */
export interface SimulatedTurn extends Pick<Prompt, "rules" | "checkpoints" | "totalTokens" | "cachedTokens"> {
  readTokens: number;
  toolsEndOffset: number;
}

export interface Simulation {
  turns: SimulatedTurn[];
  bill: SimulatedBill;
}

/** Sends `turns` through an empty cache, each rewritten by `repairs` in order. */
export function simulate(turns: readonly ReplayTurn[], measurer: PromptMeasurer, ...repairs: Repair[]): Simulation {
  const cache = new SimulatedCache();
  const startTime = turns[0]?.time ?? 0;
  const simulated = turns.map((turn): SimulatedTurn => {
    const prompt = measurer.layOut(repairs.reduce((prefix, repair) => repair(prefix, turn), turn.prefix));
    const { rules, checkpoints, totalTokens, cachedTokens, segments, prefix } = prompt;
    const readTokens = cache.send(prompt, Math.round(((turn.time ?? 0) - startTime) / 1000));
    const lastTool = prefix.tools.at(-1);
    const toolsEndOffset = lastTool ? getTokenOffset(prompt, segments.indexOf(lastTool) + 1) : 0;
    return { rules, checkpoints, totalTokens, cachedTokens, readTokens, toolsEndOffset };
  });
  const unread = simulated.slice(0, -1).map((turn, index) => {
    const offset = Math.min(Math.max(turn.readTokens, cache.getLaterReadOffset(index)), turn.cachedTokens);
    return { tokens: turn.cachedTokens - offset, cost: computeWriteCost(turn, offset) };
  });
  const bill = {
    ...computeBill(simulated),
    unreadWriteTokens: sum(unread.map(({ tokens }) => tokens)),
    unreadWriteCost: sum(unread.map(({ tokens, cost }) => cost - tokens)),
    maxPromptTokens: simulated.reduce((max, turn) => Math.max(max, turn.totalTokens), 0),
  };
  return { turns: simulated, bill };
}

/** The bill from the providers' own usage. Undefined unless every one of `turns` has it. */
export function computeRecordedBill(turns: readonly ReplayTurn[], { turns: simulated }: Simulation): Bill | undefined {
  const recorded = simulated.flatMap((turn, index): SimulatedTurn[] => {
    const { inputTokens, cacheReadTokens: readTokens = 0, cacheWriteTokens = 0 } = turns[index]?.usage ?? {};
    if (inputTokens === undefined) return [];
    const isForward = turn.rules.reuse === "forward";
    const cachedTokens = isForward ? inputTokens : readTokens + cacheWriteTokens;
    const ttl = turn.checkpoints.at(-1)?.ttl;
    const checkpoints = [{ segmentCount: 0, tokens: cachedTokens, ttl, isAutomatic: false, isStored: true }];
    return [{ ...turn, checkpoints, totalTokens: inputTokens, cachedTokens, readTokens }];
  });
  return recorded.length === turns.length ? computeBill(recorded) : undefined;
}

function computeBill(turns: SimulatedTurn[]): Bill {
  const prefixTokens = sum(turns.map((turn) => turn.totalTokens));
  const readTokens = sum(turns.map((turn) => turn.readTokens));
  return {
    prefixTokens,
    readTokens,
    writtenTokens: sum(turns.map((turn) => turn.cachedTokens)) - readTokens,
    hitRate: prefixTokens === 0 ? 0 : readTokens / prefixTokens,
    cost: sum(turns.map((turn) => computeCostUpTo(turn, turn.totalTokens))),
  };
}

/** The cost of the first `offset` tokens of `turn`: those read, then those written, then the uncached rest. */
export function computeCostUpTo(turn: SimulatedTurn, offset: number): number {
  const readCost = Math.min(offset, turn.readTokens) * turn.rules.readMultiplier;
  return readCost + computeWriteCost(turn, turn.readTokens, offset) + Math.max(0, offset - turn.cachedTokens);
}
