import { findFirstDifference, type Difference } from "../prefix/difference.ts";
import type { Prefix, Section } from "../prefix/model.ts";
import { resolveContinuation } from "../prefix/read.ts";
import { findPredecessor, isRepeatedOpening } from "./match.ts";

export interface StoreLimits {
  maxConversations: number;
  maxCharacters: number;
}

/** The last request of a conversation. */
export interface Turn<Data> {
  conversation: string;
  /** Whether the caller named the conversation, which excludes it from matching by content. */
  isNamed: boolean;
  number: number;
  /** Includes the earlier turns that the server stores. */
  prefix: Prefix;
  characterCount: number;
  responseId?: string;
  hasFailed?: boolean;
  data: Data;
}

export interface AddedTurn<Data> {
  turn: Turn<Data>;
  previous: Turn<Data> | undefined;
  /** For a first turn: an identical first turn of another conversation, whose entries it can read. */
  duplicate: Turn<Data> | undefined;
  /** The first difference from `previous`. */
  difference: Difference | undefined;
  /** For a first turn: the conversation with the most similar prefix, if that differs ahead of the messages. */
  divergence: { other: Turn<Data>; difference: Difference } | undefined;
}

/** How many recent conversations the first turn of a new one is compared with. */
const DIVERGENCE_CANDIDATE_COUNT = 8;

/** Assigns requests to conversations, and keeps the last request of each recent one. */
export class ConversationStore<Data> {
  readonly #limits: StoreLimits;
  readonly #layout: readonly Section[] | undefined;
  /** Most recently used first. */
  #turns: Turn<Data>[] = [];
  #unnamedCount = 0;

  constructor(limits: StoreLimits, layout?: readonly Section[]) {
    this.#limits = limits;
    this.#layout = layout;
  }

  /** Adds the request `sent`. Without a conversation `name`, it is matched by its messages or by a response id. */
  add(sent: Prefix, characterCount: number, data: Data, name?: string): AddedTurn<Data> {
    const match =
      name === undefined
        ? this.#findByContent(sent)
        : this.#turns.find((turn) => turn.isNamed && turn.conversation === name);
    // An opening that is sent again is a retry only if it failed. Otherwise two users have sent the same greeting.
    const duplicate =
      name === undefined && match && !match.hasFailed && isRepeatedOpening(match.prefix, sent) ? match : undefined;
    const previous = duplicate ? undefined : match;
    const prefix = previous ? resolveContinuation(previous.prefix, sent) : sent;
    const turn: Turn<Data> = {
      conversation: name ?? previous?.conversation ?? String(++this.#unnamedCount),
      isNamed: name !== undefined,
      number: (previous?.number ?? 0) + 1,
      prefix,
      characterCount: characterCount + (sent.continuation && previous ? previous.characterCount : 0),
      data,
    };
    const difference = previous && findFirstDifference(previous.prefix, prefix, this.#layout);
    const divergence = match || sent.continuation ? undefined : this.#findDivergence(prefix);
    this.#replace(previous, turn);
    return { turn, previous, duplicate, difference, divergence };
  }

  #findByContent(sent: Prefix): Turn<Data> | undefined {
    const { continuation, format } = sent;
    const turns = this.#turns.filter((turn) => !turn.isNamed && turn.prefix.format === format);
    if (!continuation) return findPredecessor(turns, sent);
    return turns.find(
      (turn) => turn.responseId === continuation.id || turn.prefix.continuation?.id === continuation.id,
    );
  }

  #findDivergence(prefix: Prefix): AddedTurn<Data>["divergence"] {
    const others = this.#turns.filter((turn) => turn.prefix.model === prefix.model);
    let closest: AddedTurn<Data>["divergence"];
    for (const other of others.slice(0, DIVERGENCE_CANDIDATE_COUNT)) {
      const difference = findFirstDifference(other.prefix, prefix, this.#layout);
      if (!difference || difference.change.section === "messages") return undefined;
      if (!closest || difference.sharedCount > closest.difference.sharedCount) closest = { other, difference };
    }
    return closest;
  }

  #replace(previous: Turn<Data> | undefined, turn: Turn<Data>): void {
    const { maxConversations, maxCharacters } = this.#limits;
    this.#turns = this.#turns.filter((other) => other !== previous);
    if (turn.characterCount <= maxCharacters) this.#turns.unshift(turn);

    let characterCount = this.#turns.reduce((total, other) => total + other.characterCount, 0);
    while (this.#turns.length > maxConversations || characterCount > maxCharacters) {
      characterCount -= this.#turns.pop()?.characterCount ?? 0;
    }
  }
}
