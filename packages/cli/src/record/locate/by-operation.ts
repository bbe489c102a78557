// Finds the cause of a break among the operations on a list of tools or messages.
import {
  encloses,
  getCalleeName,
  getImportPath,
  getMemberPath,
  getReceiver,
  getSourceText,
  getStringValue,
  isCall,
  skipParentWrappers,
  getPropertyName,
} from "@prompt-cache/analysis";
import type { Node } from "@prompt-cache/analysis";
import { findCondition, findConditionOnPath, type Candidate, type Search } from "./search.ts";

/**
 * For each effect, groups of methods from the most to the least likely.
 * `=` is an assignment to a member, and `take` a `slice` from index 0.
 */
const OPERATIONS = {
  reorder: [
    ["sort", "toSorted", "reverse", "toReversed"],
    ["unshift", "splice", "delete"],
  ],
  select: [
    ["filter", "slice", "take", "splice", "toSpliced", "delete", "pop", "shift"],
    ["push", "unshift", "set", "add", "="],
  ],
  drop: [
    ["slice", "splice", "toSpliced", "shift", "length"],
    ["filter", "pop", "take"],
  ],
  rewrite: [
    ["=", "with", "splice", "toSpliced"],
    ["map", "flatMap"],
  ],
};

const REASONS = {
  reorder: "this operation orders the list",
  select: "this operation decides what is in the list",
  drop: "this operation removes messages",
  rewrite: "this operation changes elements of the list",
};

/** `definitions` are those of the changed tool. */
export function findByOperation(search: Search, definitions: Node[]): Candidate[] {
  const effect = getEffect(search);
  const { listNodes } = search.slice;
  const toCandidates = (nodes: Node[], reason = REASONS[effect]): Candidate[] =>
    [...new Set(nodes)].map((node) => ({ node, reason, isCertain: false }));
  const [likely = [], possible = []] = OPERATIONS[effect].map((names) =>
    listNodes.filter((node) => names.includes(getOperationName(node, search.change.tool) ?? "")),
  );
  const libraryCalls = listNodes.filter((node) => isCall(node) && getImportPath(node.callee)?.specifier.match(/^[^.]/));
  const groups = [
    ...(effect === "select" ? findToolSelectors(search, definitions, likely) : []),
    toCandidates(likely),
    toCandidates(effect === "select" ? listNodes.flatMap((node) => findCondition(node, search) ?? []) : []),
    toCandidates(possible),
    toCandidates(search.change.section === "messages" ? libraryCalls : [], "the history passes through this call"),
  ];
  return groups.find((group) => group.length > 0) ?? [];
}

function getEffect({ change: { kind }, history }: Search): keyof typeof OPERATIONS {
  if (kind === "reordered" || kind === "key order only") return "reorder";
  if (history) return history === "rewritten" ? "rewrite" : "drop";
  return kind === "edited" ? "rewrite" : "select";
}

function getOperationName(node: Node, tool: string | undefined): string | undefined {
  if (isCall(node)) {
    const [name, [start]] = [getReceiver(node) && getCalleeName(node), node.arguments];
    if (name !== "slice") return name;
    // Without an argument it only copies.
    return start && (getSourceText(start) === "0" ? "take" : name);
  }
  // A computed key has an empty name.
  if (node.type === "UnaryExpression") {
    return ["", tool].includes(getMemberPath(node.argument).at(-1)) ? node.operator : undefined;
  }
  if (node.type !== "AssignmentExpression" || node.left.type !== "MemberExpression") return undefined;
  const path = getMemberPath(node.left);
  // `this.messages = …` replaces the list, as an assignment to a variable does.
  return path.at(-1) === "length" ? "length" : path[0] === "this" && path.length === 2 ? undefined : "=";
}

/** The conditions under which the changed tool reaches the list, then the `operations` that name it. */
function findToolSelectors(search: Search, definitions: Node[], operations: Node[]): Candidate[][] {
  const {
    slice,
    change: { tool },
  } = search;
  if (tool === undefined) return [];
  const isTool = (node: Node): boolean =>
    getStringValue(node) === tool ||
    getPropertyName(skipParentWrappers(node).parent) === tool ||
    definitions.some((definition) => encloses(definition, node));
  const conditions = new Set(slice.nodes.filter(isTool).flatMap((node) => findConditionOnPath(node, search) ?? []));
  const namingOperations = operations.filter((node) => {
    const parts = isCall(node) ? node.arguments : [node];
    return parts.some((part) =>
      getSourceText(part)
        .split(/[^\w$-]+/)
        .includes(tool),
    );
  });
  return [[...conditions], namingOperations].map((nodes) =>
    nodes.map((node) => ({ node, reason: "this decides whether the tool is sent", isCertain: nodes.length === 1 })),
  );
}
