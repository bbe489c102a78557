import { areEquivalent } from "../../ast/equivalence.ts";
import {
  getConstructor,
  getEnclosingFunction,
  getMemberName,
  isClass,
  skipParentWrappers,
  someNode,
  unwrapExpression,
} from "../../ast/nodes.ts";
import { isInsertion } from "../../ast/mutations.ts";
import type { CallNode, Node } from "../../ast/nodes.ts";
import { findLocalMutations, getOwnFieldName } from "../../ast/slices.ts";
import { encloses, getSourceFile } from "../../ast/source-file.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";
import { resolveTargets } from "../../call-graph/targets.ts";
import type { Project } from "../../project/project.ts";
import type { Violation } from "../violation.ts";
import { getConversation } from "./request-fields.ts";

/** The write by which a method adds to the `tools` that the constructed class starts with. */
function findLateInsertion(construction: CallNode, project: Project): Node | undefined {
  const owner = resolveTargets(construction.callee, project)[0]?.node;
  if (!isClass(owner)) return undefined;
  const field = getSourceFile(owner)
    .getIdentifiers("tools")
    .find(({ parent }) => !!parent && encloses(owner, parent) && getOwnFieldName(parent) === "tools")?.parent;
  return field
    ? findLocalMutations(field).find(
        (mutation) => isInsertion(mutation) && getEnclosingFunction(mutation.node) !== getConstructor(owner),
      )?.node
    : undefined;
}

/** A new agent that is given another one's history, but not the tools that were added to that one. */
export function checkForks(file: SourceFile, project: Project): Violation[] {
  return file.calls.flatMap((construction): Violation[] => {
    const { parent } = skipParentWrappers(construction);
    if (construction.type !== "NewExpression" || parent?.type !== "VariableDeclarator") return [];
    const copy = findLocalMutations(parent.id).find(
      ({ kind, path: [key] }) => kind === "assign" && typeof key === "string" && matchesHeuristic("history", key),
    );
    const source = copy?.kind === "assign" ? getConversation(copy.value).store : undefined;
    if (!copy || source?.type !== "MemberExpression" || getMemberName(source) !== copy.path[0]) return [];
    const original = unwrapExpression(source.object);
    const passesOriginal = construction.arguments.some((argument) => areEquivalent(argument, original));
    const mentionsTools = someNode(
      getEnclosingFunction(construction) ?? file.program,
      (node) => node.type === "Identifier" && matchesHeuristic("tool-list", node.name),
    );
    const insertion = passesOriginal || mentionsTools ? undefined : findLateInsertion(construction, project);
    if (!insertion) return [];
    const trace = [
      { node: insertion, message: "tools are added to the original here" },
      { node: copy.node, message: "and only its history is copied" },
    ];
    return [
      {
        kind: "changing-set",
        change: "fork",
        causeNode: construction,
        sinkNode: construction,
        related: [insertion],
        trace,
        impact: "turn",
      },
    ];
  });
}
