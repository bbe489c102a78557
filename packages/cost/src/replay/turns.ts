import type { Capture } from "../captures/read-captures.ts";
import {
  ConversationStore,
  countSharedSegments,
  findFirstDifference,
  type Difference,
  type Section,
} from "../prefix.ts";

/** A request with its position in a conversation. `prefix` includes the turns that the server stores. */
export interface ReplayTurn extends Capture {
  index: number;
  /** Numbered from 1 in order of appearance. */
  conversation: number;
  previous: ReplayTurn | undefined;
  /** The first difference from `previous`. */
  difference: Difference | undefined;
  /** For a first turn: the most similar earlier request, if that differs ahead of the messages. */
  divergence: { other: ReplayTurn; difference: Difference } | undefined;
}

/** How many conversations can be in progress at once. */
const MAX_CONVERSATIONS = 1000;

/** Orders `captures` by time if all have one, and assigns them to conversations. */
export function createTurns(captures: Capture[], layout: readonly Section[]): ReplayTurn[] {
  const hasTimes = captures.every(({ time }) => time !== undefined);
  const ordered = hasTimes ? captures.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0)) : captures;
  const store = new ConversationStore<number>({ maxConversations: MAX_CONVERSATIONS, maxCharacters: Infinity }, layout);
  const turns: ReplayTurn[] = [];
  let lastStored: { responseId?: string } | undefined;
  for (const [index, capture] of ordered.entries()) {
    // Without recorded response ids, a continuation is taken to continue the request before it.
    if (lastStored) lastStored.responseId ??= capture.prefix.continuation?.id;
    const { turn, previous, difference, divergence } = store.add(capture.prefix, 0, index);
    turn.responseId = capture.responseId;
    lastStored = turn;
    turns.push({
      ...capture,
      time: hasTimes ? capture.time : undefined,
      prefix: turn.prefix,
      index,
      conversation: 0,
      previous: previous && turns[previous.data],
      difference,
      divergence: divergence && {
        other: turns[divergence.other.data] as ReplayTurn,
        difference: divergence.difference,
      },
    });
  }
  linkResentOpenings(turns, layout);
  let conversationCount = 0;
  for (const turn of turns) turn.conversation = turn.previous?.conversation ?? ++conversationCount;
  return turns;
}

/** An opening that is never continued, and is followed at once by the same messages, is that conversation's retry. */
function linkResentOpenings(turns: ReplayTurn[], layout: readonly Section[]): void {
  const continued = new Set(turns.map((turn) => turn.previous));
  for (const turn of turns) {
    const last = turns[turn.index - 1];
    if (turn.previous || !last || continued.has(last)) continue;
    const [before, after] = [last.prefix.messages, turn.prefix.messages];
    if (before.length !== after.length || countSharedSegments(before, after) < after.length) continue;
    turn.previous = last;
    turn.difference = findFirstDifference(last.prefix, turn.prefix, layout);
    turn.divergence = undefined;
  }
}
