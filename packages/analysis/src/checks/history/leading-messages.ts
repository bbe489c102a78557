import {
  findProperty,
  getCallAsArgument,
  getCalleeName,
  getReceiver,
  getStringValue,
  skipParentWrappers,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { findLocalReferences } from "../../ast/slices.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { computeDependence } from "../../dependence/expressions.ts";
import type { Project } from "../../project/project.ts";
import { hasHistoryName } from "../../sinks/histories.ts";
import type { Rewrite } from "./rewrite.ts";

/** The history that `message` is put ahead of: `[message, ...history]` or `history.unshift(message)`. */
function findFollowingHistory(message: Node): Pick<Rewrite, "list" | "results" | "modifiedList"> | undefined {
  const { parent } = skipParentWrappers(message);
  const call = getCallAsArgument(message);
  const receiver = call && getCalleeName(call) === "unshift" ? getReceiver(call) : undefined;
  if (receiver && hasHistoryName(receiver)) {
    return { list: receiver, results: findLocalReferences(unwrapExpression(receiver)), modifiedList: receiver };
  }
  if (parent?.type !== "ArrayExpression") return undefined;
  const spread = parent.elements.find(
    (element) => element?.type === "SpreadElement" && element.start > message.end && hasHistoryName(element.argument),
  );
  return spread?.type === "SpreadElement" ? { list: spread.argument, results: [parent] } : undefined;
}

/** A user message with a clock or random value that is put ahead of the history. A system message has its own rules. */
export function findVolatileLeadingMessages(file: SourceFile, project: Project): Rewrite[] {
  return file.objects.flatMap((message): Rewrite[] => {
    const isUserMessage = getStringValue(findProperty(message, "role")?.value) === "user";
    const content = isUserMessage
      ? (findProperty(message, "content") ?? findProperty(message, "parts"))?.value
      : undefined;
    const history = content && findFollowingHistory(message);
    if (!content || !history) return [];
    const dependence = computeDependence(content, { project, path: [], aspect: "content" }).find(
      ({ source, isDateOnly, isIndirect, capturedFor }) =>
        (source.kind === "clock" || source.kind === "random") && !isDateOnly && !isIndirect && !capturedFor,
    );
    return dependence ? [{ fault: "leading", node: content, related: dependence.source.node, ...history }] : [];
  });
}
