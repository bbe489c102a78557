import type { Config } from "../project/config.ts";

export type SourceRowKind = Config["sources"][number]["kind"];
export type SinkRole = Config["sinks"][number]["role"];
export type FlowState = Config["sanitizers"][number]["state"];

/**
 * A row's `name` is `package:member.member`, where a global has no package and `()` marks a call. Without a colon it is
 * the end of a callee's path, as in `store.getMode()`, which also matches the project's own functions.
 */
export interface SourceRow {
  name: string;
  kind: SourceRowKind;
}

/** A call whose argument, or a hook whose result, is part of a prefix. */
export interface SinkRow {
  /** The end of the callee's path, as in `addSystem()`; without `()`, the option or event that takes the hook. */
  name: string;
  role: SinkRole;
  /** The index of the argument. Defaults to 0. */
  argument?: number;
  /** The keys that lead from the argument or result to the value. */
  path?: string[];
  /** The value replaces that of an open conversation, so the call is a change whatever it passes. */
  replaces?: boolean;
}

/** A call whose result no longer varies in one respect. */
export interface SanitizerRow {
  name: string;
  state: FlowState;
}

/** How the result of a library's function is made from its arguments. */
export type Transfer =
  | "identity"
  | "merge"
  | "keys"
  | "values"
  | "entries"
  | "from-entries"
  | "settled"
  | "map"
  | "filter"
  | "pick"
  | "sort"
  | "sort-last"
  | "text"
  | "path-tail"
  | "constant";

/** The data flow of one library, host or project, as data. */
export interface FlowModel {
  sources?: SourceRow[];
  sinks?: SinkRow[];
  sanitizers?: SanitizerRow[];
  transfers?: Partial<Record<Transfer, string[]>>;
  /** Events and methods that a host runs outside a conversation. */
  lifecycle?: Partial<Record<"construction" | "conversation", string[]>>;
}

export function createSources(kind: SourceRowKind, names: string[]): SourceRow[] {
  return names.map((name) => ({ name, kind }));
}

/** `prefix` joined to each of the space-separated `members`. */
export function prefixNames(prefix: string, members: string): string[] {
  return members.split(" ").map((member) => prefix + member);
}
