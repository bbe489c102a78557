import { isDeferredFunction } from "../ast/callbacks.ts";
import { contains, findAncestor, skipParentWrappers } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import { encloses } from "../ast/source-file.ts";
import { isAgentLoop } from "../call-graph/execution-phase.ts";
import { flattenFlowPath } from "../dependence/dependence.ts";
import type { Dependence } from "../dependence/dependence.ts";
import type { Project } from "../project/project.ts";
import { readSink } from "../sinks/sink.ts";
import type { Sink } from "../sinks/sink.ts";
import { createViolationBase } from "./reporting.ts";
import type { Violation } from "./violation.ts";

/** Whether a clock or random value is stored, so that it is not read again for each request. */
function isStored(dependence: Dependence, sinkNode: Node): boolean {
  return flattenFlowPath(dependence.flowPath).some((node) => {
    const binding = resolveBinding(node);
    const loop = findAncestor(sinkNode, isAgentLoop);
    const isOuter =
      binding &&
      (findAncestor(node, isDeferredFunction) !== findAncestor(binding.id, isDeferredFunction) ||
        (loop && encloses(loop, node) && !contains(loop, binding.id)));
    const { parent } = skipParentWrappers(node);
    return (
      Boolean(isOuter) ||
      (parent?.type === "LogicalExpression" && parent.left !== skipParentWrappers(node)) ||
      parent?.type === "AssignmentPattern"
    );
  });
}

export function checkCacheKey(sink: Sink, project: Project): Violation[] {
  return readSink(sink, "content", project).flatMap((dependence): Violation[] => {
    const { source, capturedFor, isIndirect, isDateOnly } = dependence;
    if (
      !/^(?:clock|random)$/.test(source.kind) ||
      capturedFor ||
      isIndirect ||
      isDateOnly ||
      isStored(dependence, sink.value)
    ) {
      return [];
    }
    return [
      {
        ...createViolationBase(dependence, sink.value, sink.value, "the cache key", "turn"),
        kind: "volatile-prefix",
        ahead: "cache-key",
        isDate: false,
      },
    ];
  });
}
