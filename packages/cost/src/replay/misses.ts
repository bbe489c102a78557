import type { PromptMeasurer } from "../measurer.ts";
import {
  clipExcerpt,
  countReusableTokens,
  createExcerpt,
  diagnoseMiss,
  findChangedFields,
  type CacheMiss,
  type Change,
  type ClippedExcerpt,
  type Observation,
} from "../prefix.ts";
import type { Simulation } from "./simulation.ts";
import type { ReplayTurn } from "./turns.ts";

interface TurnLocation {
  /** The request's number among all that were replayed, from 1. */
  turn: number;
  line: number;
  location: string;
  conversation: number;
}

export interface TurnResult extends TurnLocation {
  /** In the simulation of the requests as sent. */
  readTokens: number;
  recordedReadTokens: number | undefined;
  miss: CacheMiss | undefined;
}

/** A turn that read less than the previous turn of its conversation had cached. */
export interface CacheBreak extends TurnLocation, CacheMiss {
  /** Undefined unless the cause is a change. */
  change: Change | undefined;
  excerpt: ClippedExcerpt | undefined;
  /** The paths of changed fields whose effect on the cache is not known. */
  unknownFields: string[];
}

/** A conversation whose prefix differs from every other one's ahead of the messages. */
export interface Divergence extends TurnLocation {
  /** The most similar earlier conversation. */
  otherConversation: number;
  change: Change;
  excerpt: ClippedExcerpt;
  /** How many of the other's cached tokens this one can read. */
  sharedTokens: number;
}

/** Diagnoses each of `turns` from its recorded usage, or else from `asSent`. */
export function diagnoseTurns(
  turns: readonly ReplayTurn[],
  asSent: Simulation,
  measurer: PromptMeasurer,
): { requests: TurnResult[]; breaks: CacheBreak[]; divergences: Divergence[] } {
  const observe = ({ prefix, usage, time, providerReason, index }: ReplayTurn): Observation => ({
    prompt: measurer.layOut(prefix),
    usage,
    time,
    providerReason,
    simulatedReadTokens: asSent.turns[index]?.readTokens,
  });
  const breaks: CacheBreak[] = [];
  const divergences: Divergence[] = [];
  const requests = turns.map((turn): TurnResult => {
    const { index, line, location, conversation, prefix, previous, difference, divergence } = turn;
    const turnLocation = { turn: index + 1, line, location, conversation };
    const current = observe(turn);
    const { layout } = current.prompt.rules;
    const miss = diagnoseMiss(previous && observe(previous), current, difference);
    if (previous && miss && miss.lostTokens > 0) {
      const isChange = difference && miss.cause.endsWith("-changed");
      breaks.push({
        ...turnLocation,
        ...miss,
        change: isChange ? difference.change : undefined,
        excerpt: isChange ? clipExcerpt(createExcerpt(previous.prefix, prefix, difference, layout)) : undefined,
        unknownFields: findChangedFields(previous.prefix.unknownFields, prefix.unknownFields).map(({ path }) => path),
      });
    }
    if (divergence) {
      const { other } = divergence;
      divergences.push({
        ...turnLocation,
        otherConversation: other.conversation,
        change: divergence.difference.change,
        excerpt: clipExcerpt(createExcerpt(other.prefix, prefix, divergence.difference, layout)),
        sharedTokens: countReusableTokens(measurer.layOut(other.prefix), current.prompt, divergence.difference),
      });
    }
    const readTokens = current.simulatedReadTokens ?? 0;
    return { ...turnLocation, readTokens, recordedReadTokens: turn.usage?.cacheReadTokens, miss };
  });
  return { requests, breaks, divergences };
}
