import type { JsonObject } from "./json.ts";

export type RequestFormat = "anthropic" | "openai-chat" | "openai-responses" | "gemini" | "bedrock";

export const PROVIDERS = ["anthropic", "openai", "gemini", "bedrock", "prefix"] as const;

/** Whose cache rules apply. `prefix` is a plain forward match, as on a self-hosted server. */
export type Provider = (typeof PROVIDERS)[number];

export type Section = "tools" | "system" | "messages";

/** The order in which hosted providers render a request into the prompt. */
export const SECTIONS: readonly Section[] = ["tools", "system", "messages"];

export interface Breakpoint {
  ttl?: string;
}

export interface SegmentSize {
  /** As counted by the tokenizer, before any scaling to the model. */
  textTokens: number;
  attachmentCount: number;
}

/** The smallest part of a prompt at whose end a cache entry can stop: a tool, or one content block. */
export interface Segment {
  section: Section;
  /** The JSON path in the request body, such as `tools[3]`. */
  path: string;
  /** The tool's name, or the message's role. */
  name: string;
  /** The content without cache markers. A plain text block is normalized to a string. */
  value: unknown;
  /** On a message's first block: the message's other fields, such as `tool_calls`. */
  envelope?: { path: string; value: JsonObject };
  breakpoint?: Breakpoint;
  /** Whether this is the last block of its message. */
  isMessageEnd?: boolean;
  /** Memoized by `measureSegment`. */
  size?: SegmentSize;
}

export interface Field {
  path: string;
  value: unknown;
}

/** A request field that adds no segment to the prompt, but is part of the cache key. */
export interface Setting extends Field {
  /** The first section that a change of this field invalidates. */
  invalidates: Section;
}

/** The parts of a request that determine its cache key. */
export interface Prefix extends Record<Section, Segment[]> {
  format: RequestFormat;
  provider: Provider;
  model: string | undefined;
  /** Only the settings that differ from their default. */
  settings: Setting[];
  /** Fields whose effect on this provider's cache is not known. Their values may be credentials. */
  unknownFields: Field[];
  /** Every tool as sent, including the deferred ones. */
  definitions: unknown[];
  /** How many of `definitions` are not in `tools`. */
  deferredToolCount: number;
  /** The request's own cache options. `automatic` is undefined if the provider's default applies. */
  caching: { automatic: boolean | undefined; ttl: string | undefined };
  /** Set if the server stores the earlier turns, so that the body has only the new ones. */
  continuation: { id: string; keepsTools: boolean } | undefined;
}
