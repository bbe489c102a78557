// Finds the cause of a break among the violations that the lint rules would report.
import { FileModel, getSourceFile } from "@prompt-cache/analysis";
import type { Node, ViolationKind } from "@prompt-cache/analysis";
import type { Search } from "./search.ts";

/** The most files that are analyzed for one break. They are those closest to the request. */
const MAX_FILE_COUNT = 12;

function getViolationKinds({ change: { section, kind } }: Search): ViolationKind[] {
  if (section === "system") return ["volatile-prefix", "changing-prompt"];
  if (section === "messages") return ["history"];
  if (section !== "tools") return [];
  if (kind === "reordered") return ["sort", "unordered"];
  return kind === "edited" || kind === "key order only"
    ? ["volatile", "branch", "mutation", "unordered"]
    : ["changing-set", "mutation"];
}

/** The causes of the violations that can explain the change, and whose value reaches the request. */
export function findViolationCauses(search: Search): Node[] {
  const { project, slice, change } = search;
  const { nodes } = slice;
  const files = [...new Set(nodes.map(getSourceFile))].slice(0, MAX_FILE_COUNT);
  const violations = files.flatMap((file) =>
    getViolationKinds(search).flatMap((kind) => FileModel.of(project, file).getViolations(kind)),
  );
  // A finding can be on a part of an expression, such as the name of a method.
  const reachesRequest = (node: Node): boolean =>
    [node, node.parent, node.parent?.parent].some((outer) => outer && slice.has(outer));
  const causes = violations
    .filter(
      (violation) =>
        !("within" in violation) ||
        typeof violation.within !== "object" ||
        [undefined, change.tool].includes(violation.within.tool),
    )
    .filter(({ causeNode, sinkNode, trace = [] }) =>
      [causeNode, sinkNode, ...trace.map(({ node }) => node)].some(reachesRequest),
    )
    .map(({ causeNode }) => causeNode);
  return [...new Set(causes)];
}
