import type { Cause } from "./analyze.ts";
import { TRANSFORMATIONS } from "./transformations.ts";
import type { TransformationName } from "./transformations.ts";

/** The transformations that put an expression behind a call, which a syntactic match does not see through. */
const CALL_TRANSFORMATIONS: TransformationName[] = ["extractFunction", "moveFunction", "wrapInIdentity"];

/** Rules that match an idiom within one function. Their findings are not tested with `CALL_TRANSFORMATIONS`. */
const SYNTACTIC_RULES = ["no-history-rewrite", "valid-cache-breakpoint", "append-only-tool-order"];

/** Known defects of the analysis: by the title of a case, the transformations that change its findings. */
const KNOWN_DEFECTS: Record<string, TransformationName[]> = {
  "SQL that is put together": ["extractFunction", "wrapInIdentity"],
  "a closing call with an empty list": [...CALL_TRANSFORMATIONS, "extractConstant"],
  "a description that a method builds again": ["extractConstant"],
  "a description that mentions the other tools that are on": [...CALL_TRANSFORMATIONS, "extractConstant"],
  "a failed listing behind catch()": [...CALL_TRANSFORMATIONS, "extractConstant"],
  "a last call with one tool that forces an answer": [...CALL_TRANSFORMATIONS, "extractConstant"],
  "a listing sorted by a comparator factory": ["extractFunction", "moveFunction"],
  "a listing sorted by a generic helper on a key that ties": ["extractFunction", "moveFunction"],
  "a name": CALL_TRANSFORMATIONS,
  "a readline loop with a slash command": ["extractFunction"],
  "a spread that overrides the tools for the last call": [...CALL_TRANSFORMATIONS, "addAlias"],
  "a summary of the older part of the history": [...CALL_TRANSFORMATIONS, "addAlias"],
  "an MCP proxy's listing": ["extractFunction", "moveFunction"],
  "an aside with the agent's prompt and no tools": CALL_TRANSFORMATIONS,
  "an optional hint": CALL_TRANSFORMATIONS,
  "an override by ternary": ["extractConstant"],
  "an override with request data": [...CALL_TRANSFORMATIONS, "addAlias"],
  "by a map over two tools": ["extractConstant"],
  "by an override in a constant": [...CALL_TRANSFORMATIONS, "extractConstant"],
  "for a recursive call at a limit": CALL_TRANSFORMATIONS,
  "one tool written twice with the same text": CALL_TRANSFORMATIONS,
  "prepareStep with an early return": CALL_TRANSFORMATIONS,
  "the platform": ["extractFunction", "moveFunction"],
  "with the tools as an option": [...CALL_TRANSFORMATIONS, "addAlias"],
  "the open tabs, repaired by a tool that lists them": ["extractFunction", "moveFunction"],
  "does not hide a clock in an object literal": ["extractFunction", "moveFunction"],
  "a keyword in the last message": ["extractConstant", "extractFunction"],
  "request data three calls away": ["extractFunction", "moveFunction"],
};

export function getApplicableTransformations(title: string, causes: Cause[]): TransformationName[] {
  const isSyntactic = causes.some(({ rule }) => SYNTACTIC_RULES.includes(rule));
  const excluded = [...(KNOWN_DEFECTS[title] ?? []), ...(isSyntactic ? CALL_TRANSFORMATIONS : [])];
  return (Object.keys(TRANSFORMATIONS) as TransformationName[]).filter((name) => !excluded.includes(name));
}
