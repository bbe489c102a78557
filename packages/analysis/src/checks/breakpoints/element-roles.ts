import { resolveAccessPath } from "../../ast/access-paths.ts";
import { findAncestor, getMemberPath, getPropertyName } from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";
import { ENVELOPE_KEYS, TOOL_SCHEMA_KEYS } from "../../models/sdk-models.ts";
import { hasHistoryName } from "../../sinks/histories.ts";

const TOOL_KEYS = [...TOOL_SCHEMA_KEYS, ...ENVELOPE_KEYS];

/** What the elements of `list` are. `marker` is the code that marks them. */
export function getElementRole(list: Node, marker: Node): "tool" | "message" | "block" {
  const isToolField = (node: Node): boolean =>
    getPropertyName(node) === "tools" ||
    (node.type === "ObjectExpression" &&
      node.properties.some((property) => TOOL_KEYS.includes(getPropertyName(property) ?? "")));
  const names = resolveAccessPath(list).steps.flatMap(({ node, keys }) =>
    keys.length === 0 ? getMemberPath(node).slice(-1) : [],
  );
  if (names.some((name) => matchesHeuristic("tool-list", name)) || findAncestor(marker, isToolField)) return "tool";
  return hasHistoryName(list) ? "message" : "block";
}
