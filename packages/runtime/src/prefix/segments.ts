import { asString, findMismatch, getNested, isObject, prependPath, type KeyOrder, type Mismatch } from "./json.ts";
import type { Segment } from "./model.ts";

const INPUT_ROLES = new Set(["user", "tool", "function", "system", "developer", "mcp_approval_response"]);

/** Whether the model produced this message segment. Responses API items have a type in place of a role. */
export function isModelOutput({ name }: Segment): boolean {
  return !INPUT_ROLES.has(name) && !name.endsWith("_output") && !name.endsWith("_result");
}

export function isSameSegment(a: Segment | undefined, b: Segment | undefined): boolean {
  return a !== undefined && a.name === b?.name && findSegmentMismatch(a, b) === undefined;
}

/** The number of leading segments that are the same in `a` and `b`. */
export function countSharedSegments(a: readonly Segment[], b: readonly Segment[]): number {
  const mismatchIndex = a.findIndex((segment, index) => !isSameSegment(segment, b[index]));
  return mismatchIndex === -1 ? a.length : mismatchIndex;
}

/** The first mismatch between two segments, with its path in the body of `after`. */
export function findSegmentMismatch(
  before: Segment,
  after: Segment,
  keyOrder: KeyOrder = before.section === "tools" ? "everywhere" : "in arguments",
): Mismatch | undefined {
  const inValue = findMismatch(before.value, after.value, keyOrder);
  if (inValue) return prependPath(after.path, inValue);
  const inEnvelope = findMismatch(before.envelope?.value, after.envelope?.value, keyOrder);
  return inEnvelope && prependPath((after.envelope ?? after).path, inEnvelope);
}

/** The id of the tool call that `segment` makes or answers, in any API's format. */
export function getCallId({ value, envelope }: Segment): string | undefined {
  const block = isObject(value) ? value : (envelope?.value ?? {});
  const firstCall: unknown = Array.isArray(block.tool_calls) ? block.tool_calls[0] : undefined;
  return asString(
    block.tool_use_id ??
      block.tool_call_id ??
      block.call_id ??
      block.id ??
      getNested(block.toolUse ?? block.toolResult, "toolUseId") ??
      getNested(firstCall, "id"),
  );
}

export function countCommonPrefix(a: string, b: string): number {
  const limit = Math.min(a.length, b.length);
  let count = 0;
  while (count < limit && a.charCodeAt(count) === b.charCodeAt(count)) count++;
  return count;
}

/** The length of the common suffix that does not overlap the first `prefixLength` characters. */
export function countCommonSuffix(a: string, b: string, prefixLength: number): number {
  const limit = Math.min(a.length, b.length) - prefixLength;
  let count = 0;
  while (count < limit && a.charCodeAt(a.length - 1 - count) === b.charCodeAt(b.length - 1 - count)) count++;
  return count;
}
