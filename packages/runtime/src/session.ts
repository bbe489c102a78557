import { setCacheControlOption } from "./ai-sdk-marker.ts";
import { assertUnique, isList, requireName, toRecord, type ToolCollection } from "./collection.ts";
import { hashJson } from "./hash.ts";
import { isPlainObject, copyWithField } from "./objects.ts";
import { compareSegments, type Change, type ChangeKind } from "./prefix/difference.ts";
import { getNested, type JsonObject } from "./prefix/json.ts";
import { hasLongTtlMarker, isCachePoint } from "./prefix/markers.ts";
import { getDeclarationGroup, isDeferred } from "./prefix/tools.ts";
import { snapshotTools } from "./snapshot-tools.ts";

const PROVIDERS = ["anthropic", "bedrock", "openai", "gemini"] as const;

export type SessionProvider = (typeof PROVIDERS)[number];

export interface SessionOptions<Core, Provider extends SessionProvider = SessionProvider> {
  /** Selects the breakpoint's format. OpenAI and Gemini take none on tools, so there the session only guards the core. */
  provider: Provider;
  /** The tools that every request of the session starts with. */
  core: Core;
  /** The breakpoint's TTL. The default is five minutes. It becomes one hour if a later breakpoint has that TTL. */
  ttl?: "5m" | "1h";
}

export interface CachePoint {
  cachePoint: { type: "default"; ttl?: "5m" | "1h" };
}

interface SessionBase<Core> {
  /** The `fingerprint` of the core. */
  readonly fingerprint: string;
  /** Throws `ToolPrefixViolation` unless `core` sends what the session began with. For a core that is rebuilt. */
  verify(core: Core): void;
}

export interface ListSession<Tool, Marker = never> extends SessionBase<readonly Tool[]> {
  /**
   * The tools for one request: the core, its breakpoint, then `tail`. Throws if the core has changed.
   * `request` is the rest of the request, whose breakpoints determine the shortest valid TTL.
   */
  tools<Tail = never>(tail?: readonly Tail[], request?: object): (Tool | Tail | Marker)[];
}

export interface RecordSession<Core> extends SessionBase<Core> {
  /**
   * The tools for one request: the core, its breakpoint, then `tail`. Throws if the core has changed.
   * `request` is the rest of the request, whose breakpoints determine the shortest valid TTL.
   */
  tools(tail?: undefined, request?: object): Core;
  tools<Tail extends Readonly<Record<string, unknown>>>(tail: Tail, request?: object): Core & Tail;
}

/** The core of a session no longer sends what it did at the start. */
export class ToolPrefixViolation extends Error {
  override name = "ToolPrefixViolation";
  readonly tool: string;
  readonly kind: ChangeKind;
  readonly path: string;

  constructor({ tool = "", kind, path }: Change) {
    super(
      `The session's core changed at the tool ${JSON.stringify(tool)} (${kind}, ${path}), which loses the cached ` +
        "prefix. Move the tool to the tail, or start a new session.",
    );
    this.tool = tool;
    this.kind = kind;
    this.path = path;
  }
}

/** Holds a stable core of tools, with one cache breakpoint at its end and a variable tail after it. */
export function createToolSession<Tool>(
  options: SessionOptions<readonly Tool[], "bedrock">,
): ListSession<Tool, CachePoint>;
export function createToolSession<Tool>(options: SessionOptions<readonly Tool[]>): ListSession<Tool>;
export function createToolSession<Core extends Readonly<Record<string, unknown>>>(
  options: SessionOptions<Core, Exclude<SessionProvider, "bedrock">>,
): RecordSession<Core>;
export function createToolSession(options: SessionOptions<ToolCollection>): SessionBase<ToolCollection> {
  const { provider, core } = options;
  if (!PROVIDERS.includes(provider)) throw new TypeError(`provider must be one of ${PROVIDERS.join(", ")}.`);
  if (provider === "bedrock" && !isList(core)) throw new TypeError("A Bedrock session takes an array of tools.");
  if ((provider === "anthropic" || provider === "bedrock") && isList(core) && !core.every(isPlainObject)) {
    throw new TypeError(
      "A framework would drop a breakpoint set on its tool class. Pass the provider's own definitions.",
    );
  }

  const baseline = snapshotTools(core);
  const names = baseline.map((tool) => tool.name);
  assertUnique(names, "the core");
  if (baseline.every((tool) => isDeferredInAnySdk(tool.value))) {
    throw new TypeError("The core needs at least one tool that is not deferred.");
  }

  const verify = (current: ToolCollection): void => {
    const difference = compareSegments(baseline, snapshotTools(current));
    if (difference) throw new ToolPrefixViolation(difference.change);
  };
  const tools = (tail: ToolCollection = isList(core) ? [] : {}, request?: object): ToolCollection => {
    verify(core);
    // Providers reject a 5-minute breakpoint that precedes a 1-hour one.
    const ttl = hasLongTtlMarker([Object.values(core), Object.values(tail), request]) ? "1h" : options.ttl;
    if (isList(core) && isList(tail)) return joinLists(core, tail, { provider, ttl });
    if (!isList(core) && !isList(tail)) return joinRecords(core, tail, { provider, ttl });
    throw new TypeError("The core and the tail must both be arrays, or both be records.");
  };
  const session = { fingerprint: hashJson(baseline.map((tool) => tool.value)), verify, tools };
  return session;
}

type MarkerOptions = Omit<SessionOptions<unknown>, "core">;

function joinLists(core: readonly unknown[], tail: readonly unknown[], { provider, ttl }: MarkerOptions): unknown[] {
  const head = core.filter((tool) => !isCachePoint(tool));
  const all = [...head, ...tail.filter((tool) => !isCachePoint(tool))];
  // Gemini's groups of declarations have no name of their own.
  const named = all.flatMap((tool) => getDeclarationGroup(tool)?.declarations ?? [tool]);
  assertUnique(named.map(requireName), "the core and the tail");

  const ttlField = ttl && { ttl };
  if (provider === "bedrock") all.splice(head.length, 0, { cachePoint: { type: "default", ...ttlField } });
  if (provider === "gemini") return all.map(copyDeclarations);
  if (provider !== "anthropic") return all;

  const end = head.findLastIndex((tool) => !isDeferredInAnySdk(tool));
  return all.map((tool, index) => {
    if (index === end) return copyWithField(tool, "cache_control", { type: "ephemeral", ...ttlField });
    return getNested(tool, "cache_control") ? copyWithField(tool, "cache_control", undefined) : tool;
  });
}

/** Gemini's SDK rewrites the declarations that it is given, which `verify` would report as a change to the core. */
function copyDeclarations(tool: unknown): unknown {
  const group = getDeclarationGroup(tool);
  if (!group) return tool;
  return { ...(tool as JsonObject), [group.key]: group.declarations.map((one) => ({ ...(one as JsonObject) })) };
}

/** Records are the AI SDK's form, in which a marker is a provider option. */
function joinRecords(core: JsonObject, tail: JsonObject, { provider, ttl }: MarkerOptions): JsonObject {
  const entries = [...Object.entries(core), ...Object.entries(tail)];
  assertUnique(
    entries.map(([name]) => name),
    "the core and the tail",
  );
  if (provider !== "anthropic") return toRecord(entries);

  // The AI SDK drops a marker from a tool that the provider defines, such as web search.
  const end = Object.values(core).findLastIndex(
    (tool) => !isDeferredInAnySdk(tool) && getNested(tool, "type") !== "provider",
  );
  return toRecord(
    entries.map(([name, tool], index) => {
      const marker = index === end ? { type: "ephemeral", ...(ttl && { ttl }) } : undefined;
      return [name, setCacheControlOption(tool, marker)];
    }),
  );
}

/** Anthropic rejects a marker on a deferred tool, or on an MCP toolset that defers its tools by default. */
function isDeferredInAnySdk(tool: unknown): boolean {
  return (
    isDeferred(tool) ||
    isDeferred(getNested(tool, "default_config")) ||
    getNested(tool, "providerOptions", "anthropic", "deferLoading") === true
  );
}
