import {
  clipExcerpt,
  ConversationTracker,
  countCommonSuffix,
  createCapture,
  findBreak,
  findListPrice,
  isSuccess,
  loadTokenCounter,
  toDollars,
} from "@prompt-cache/cost";
import type {
  CacheMiss,
  Change,
  ClippedExcerpt,
  PrefixBreak,
  ResponseSummary,
  TrackedRequest,
} from "@prompt-cache/cost";
import type { BreakLocator, BreakSource } from "./locate/locate-break.ts";
import type { RecordEvent, StackFrame } from "./protocol.ts";

/** How many characters ahead of a change, and how many frames, identify a break whose source is already known. */
const KEY_TEXT_LENGTH = 40;
const KEY_FRAME_COUNT = 4;

/** All the changes that one source line caused. `change` and `excerpt` are those of the first. */
export interface BreakGroup extends Pick<PrefixBreak, "change" | "history" | "lostTokens"> {
  excerpt: ClippedExcerpt;
  source: BreakSource;
  count: number;
  /** Undefined if the price of a model is not known. */
  dollars: number | undefined;
  providerReason: string | undefined;
}

/** The misses with one cause other than a break. `change` is that of the first. */
export interface MissGroup extends CacheMiss {
  change: Change | undefined;
  count: number;
}

export interface RecordReport {
  requestCount: number;
  failedRequestCount: number;
  conversationCount: number;
  breaks: BreakGroup[];
  /** Where the prefixes of different conversations first differ. */
  divergences: BreakGroup[];
  otherMisses: MissGroup[];
  /** The request fields that changed within a conversation, and whose effect on the cache is not known. */
  unknownFields: string[];
  /** Why a request could not be analyzed or a source line not be searched for. */
  errors: string[];
}

interface RecordingOptions {
  price: number | undefined;
  /** Receives each request as a line of a capture, in the order in which they were sent. */
  onCapture: ((line: string) => void) | undefined;
}

interface OpenRequest {
  request: TrackedRequest<undefined>;
  time: number;
  frames: StackFrame[];
}

/** Turns the events of a recorded command into a report. */
export class Recording {
  readonly #options: RecordingOptions;
  readonly #openRequests = new Map<string, OpenRequest>();
  /** By request id. A line is undefined until its response has ended, and holds back the later ones. */
  readonly #captureLines = new Map<string, string | undefined>();
  readonly #sources = new Map<string, BreakSource>();
  readonly #groups = { breaks: new Map<string, BreakGroup>(), divergences: new Map<string, BreakGroup>() };
  readonly #misses = new Map<string, MissGroup>();
  readonly #unknownFields = new Set<string>();
  readonly #errors = new Set<string>();
  readonly #counts = { requestCount: 0, failedRequestCount: 0, conversationCount: 0 };
  // Loaded on first use, so that the command does not compete with them while it starts.
  #tracker: ConversationTracker | undefined;
  #locator: BreakLocator | undefined;

  constructor(options: RecordingOptions) {
    this.#options = options;
  }

  /** Does not throw, since the command is still running. */
  async add(event: RecordEvent, body: string): Promise<void> {
    try {
      await (event.type === "request" ? this.#addRequest(event, body) : this.#addResponse(event.id, event.response));
    } catch (error) {
      this.#errors.add(`A request could not be analyzed: ${(error as Error).message}`);
    }
  }

  async finish(): Promise<RecordReport> {
    for (const id of this.#openRequests.keys()) await this.#addResponse(id, {});
    for (const key of this.#groups.breaks.keys()) this.#groups.divergences.delete(key);
    const sortByLoss = (groups: Map<string, BreakGroup>): BreakGroup[] =>
      [...groups.values()].sort((a, b) => b.lostTokens - a.lostTokens);
    return {
      ...this.#counts,
      breaks: sortByLoss(this.#groups.breaks),
      divergences: sortByLoss(this.#groups.divergences),
      otherMisses: [...this.#misses.values()],
      unknownFields: [...this.#unknownFields],
      errors: [...this.#errors],
    };
  }

  async #addRequest({ id, path, time, frames }: RecordEvent & { type: "request" }, body: string): Promise<void> {
    this.#tracker ??= new ConversationTracker({
      countTokens: await loadTokenCounter(),
      maxConversations: 1000,
      maxCharacters: 128_000_000,
    });
    const request = this.#tracker.track({ url: path, body, time });
    if (!request) return;
    this.#counts.requestCount++;
    if (request.turn === 1) this.#counts.conversationCount++;
    for (const field of request.unknownFields) this.#unknownFields.add(field);
    this.#openRequests.set(id, { request, time, frames });
    if (this.#options.onCapture) this.#captureLines.set(id, undefined);
  }

  async #addResponse(id: string, response: Partial<ResponseSummary>): Promise<void> {
    const open = this.#openRequests.get(id);
    if (!open) return;
    this.#openRequests.delete(id);
    if (!isSuccess(response.status)) this.#counts.failedRequestCount++;
    if (this.#options.onCapture) this.#capture(id, open, response);

    const result = open.request.complete(response);
    const { miss, divergence } = result;
    const prefixBreak = findBreak(result);
    if (prefixBreak) await this.#addToGroup("breaks", prefixBreak, open, response.providerReason);
    else if (divergence && !divergence.isAfterLastBreakpoint && isSamePrompt(divergence)) {
      await this.#addToGroup("divergences", divergence, open);
    }
    if (miss && !prefixBreak) {
      const key = `${miss.cause} ${miss.providerReason}`;
      const group = this.#misses.get(key) ?? { ...miss, change: open.request.change, count: 0, lostTokens: 0 };
      this.#misses.set(key, { ...group, count: group.count + 1, lostTokens: group.lostTokens + miss.lostTokens });
    }
  }

  #capture(id: string, { request, time }: OpenRequest, { status, usage }: Partial<ResponseSummary>): void {
    const header = JSON.stringify({ timestamp: new Date(time), model: request.prefix.model, status, usage });
    this.#captureLines.set(id, `${header.slice(0, -1)},"request":${createCapture(request.body)}}`);
    for (const [firstId, line] of this.#captureLines) {
      if (line === undefined) break;
      this.#options.onCapture?.(line);
      this.#captureLines.delete(firstId);
    }
  }

  async #addToGroup(
    list: "breaks" | "divergences",
    prefixBreak: PrefixBreak,
    { request, frames }: OpenRequest,
    providerReason?: string,
  ): Promise<void> {
    const { change, history, excerpt, lostTokens, extraCost } = prefixBreak;
    const source = await this.#locate(prefixBreak, frames);
    const location = source.cause ?? source.request;
    const key = JSON.stringify([
      change.section,
      location?.file,
      location?.line,
      source.cause ? "" : (change.tool ?? history),
    ]);
    const group = this.#groups[list].get(key) ?? {
      change,
      history,
      excerpt: clipExcerpt(excerpt),
      source,
      count: 0,
      lostTokens: 0,
      dollars: 0,
      providerReason,
    };
    const dollars =
      extraCost === 0 ? 0 : toDollars(extraCost, this.#options.price ?? findListPrice(request.prefix.model));
    group.count++;
    group.lostTokens += lostTokens;
    group.dollars = dollars === undefined || group.dollars === undefined ? undefined : group.dollars + dollars;
    this.#groups[list].set(key, group);
  }

  async #locate(prefixBreak: PrefixBreak, frames: StackFrame[]): Promise<BreakSource> {
    const { change, history, excerpt } = prefixBreak;
    // With letters only, a clock or a counter gives the same key on every turn.
    const text =
      change.section === "messages"
        ? ""
        : excerpt.after
            ?.slice(0, excerpt.offset)
            .replace(/\P{L}+/gu, "")
            .slice(-KEY_TEXT_LENGTH);
    const key = JSON.stringify([
      { ...change, path: change.path.replace(/\d+/g, "") },
      history,
      text,
      frames.slice(0, KEY_FRAME_COUNT),
    ]);
    let source = this.#sources.get(key);
    try {
      this.#locator ??= new (await import("./locate/locate-break.ts")).BreakLocator();
      source ??= this.#locator.locate(prefixBreak, frames);
    } catch (error) {
      this.#errors.add(`The search for a source line failed: ${(error as Error).message}`);
      source = { cause: undefined, origin: undefined, alternatives: [], request: frames[0] };
    }
    this.#sources.set(key, source);
    return source;
  }
}

/** Whether the two sides are variants of one prompt. Unrelated agents are expected to share no prefix. */
function isSamePrompt({ change, excerpt: { before = "", after = "", offset } }: PrefixBreak): boolean {
  if (change.section === "tools") return change.kind === "edited" || !change.path.endsWith("[0]");
  if (change.section !== "system") return false;
  const sharedLength = offset + countCommonSuffix(before, after, offset);
  return sharedLength > Math.min(before.length, after.length) / 2;
}
