import type { Node } from "../ast/nodes.ts";
import type { OrderSourceKind } from "../dependence/dependence.ts";
import type { Request } from "../models/requests.ts";
import type { PartName } from "../sinks/tool-fields.ts";

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** A mechanical way out of a violation, as edits to the file of its cause. */
export interface Suggestion<Kind extends string> {
  kind: Kind;
  edits: TextEdit[];
}

/** One location on the path from a source to a sink. */
export interface TraceStep {
  node: Node;
  message: string;
}

/** What a violation costs: every turn is billed again, users share no prefix, restarts share none, or the request fails. */
export type Impact = "turn" | "conversation" | "process" | "rejected" | "none";

export interface ViolationBase {
  /** The code to change, in whichever file. */
  causeNode: Node;
  /** Where the value enters the analysed file on its way to the sink. */
  sinkNode: Node;
  /** Violations that share this are one cause. Defaults to `causeNode`. */
  group?: Node;
  /** Other locations with the same cause, or that explain it. */
  related?: Node[];
  /** The expression that really varies, and what it is. */
  source?: { node: Node; description: string };
  /** The request that is affected, where one is known. Advice depends on its endpoint. */
  request?: Request;
  /** From source to sink. Defaults to `causeNode`, then `sinkNode`. */
  trace?: TraceStep[];
  /** The number of steps from source to sink. Of several sinks, the nearest reports a cause. */
  distance?: number;
  /** Defaults to `turn`. */
  impact?: Impact;
  /** The number of characters of constant text that the source shows behind the change. */
  followingLength?: number;
}

/** A location at which the analysis stopped before it had an answer. */
export interface LimitNotice {
  node: Node;
  /** Completes "Not analysed further: ". */
  reason: string;
}

/** What one sink's check found. */
export interface CheckResult {
  violations: Violation[];
  limits: LimitNotice[];
}

/** The part of a definition that a violation is in. */
export interface ToolField {
  tool: string | undefined;
  part: PartName;
}

export type SortFault = "order" | "locale" | "rank" | "after-marker" | "reverse" | "shuffle";
export type MarkerFault =
  | "too-many"
  | `every-${"tool" | "message" | "block" | "turn"}`
  | "ttl-order"
  | "deferred"
  | "untested-deferral"
  | "all-deferred"
  | "string-content"
  | "dialect";
export type HistoryFault = "window" | "query" | "pruning" | "shared-limit" | "addition" | "leading" | "volatile";
export type SetChange =
  | "filter"
  | "condition"
  | "active-tools"
  | "step"
  | "enabled"
  | "swap"
  | "grows"
  | "omitted"
  | "fork"
  | "step-library"
  | "tool-choice"
  | "disallowed"
  | "failure"
  | "replaced";

/** Something in the code that can change a request's prefix. */
export type Violation = ViolationBase &
  (
    | { kind: "sort"; fault: SortFault; repair?: Suggestion<"code-units" | "sort-tail"> }
    | { kind: "branch"; within: ToolField }
    | {
        kind: "unordered";
        disorder: OrderSourceKind | "tie";
        within?: ToolField | "system-prompt";
        repair?: Suggestion<"tie-break" | "return-values">;
      }
    | { kind: "volatile"; within: ToolField }
    | { kind: "changing-set"; change: SetChange; within?: ToolField }
    | { kind: "mutation"; target: "definition" | "list" }
    | { kind: "history"; fault: HistoryFault }
    | { kind: "marker"; fault: MarkerFault; subject?: Node; count?: number; expectedKey?: string }
    | { kind: "volatile-prefix"; ahead: "history" | "text" | "marker" | "cache-key"; isDate: boolean }
    | { kind: "changing-prompt"; change: "turn" | "user" }
  );

export type ViolationKind = Violation["kind"];
export type ViolationOfKind<Kind extends ViolationKind> = Extract<Violation, { kind: Kind }>;
