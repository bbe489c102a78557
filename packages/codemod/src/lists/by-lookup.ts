import {
  getCalleeName,
  getMemberName,
  getPropertyName,
  getSourceFile,
  getSourceText,
  SDKS,
  skipParentWrappers,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Node, Project } from "@prompt-cache/analysis";
import { getLiteralParts, isLiteral } from "../ast/literals.ts";
import { ADDERS } from "../safety/built-ins.ts";
import type { EscapeResult } from "../safety/escape-worklist.ts";
import { canReprint } from "../text/layout.ts";
import { isPrimitive } from "../values/kinds.ts";
import { resolveTool } from "../values/tools.ts";
import { getKnownNames, getNamedRuns, getNestedBranches, sortAsObjectKeys } from "./entries.ts";
import type { ToolList } from "./find-lists.ts";
import type { OrderingForm, SkippedList } from "./forms.ts";
import { findFoldablePushes } from "./pushes.ts";

/** Whether `mutation` inserts another named tool, which an order list for the literal alone would omit. */
function addsTool(project: Project, mutation: Node): boolean {
  const assignment = mutation.parent?.type === "AssignmentExpression" ? [mutation.parent.right] : [];
  const added =
    mutation.type === "CallExpression" && ADDERS.has(getCalleeName(mutation)) ? mutation.arguments : assignment;
  return added.some((node) => {
    const { name, definition } = node.type === "SpreadElement" ? {} : resolveTool(project, node);
    return (
      definition && (name ?? (mutation.type === "MemberExpression" ? getMemberName(mutation) : undefined)) !== undefined
    );
  });
}

/** Looks up by name each run of two or more named tools. */
export function planLookup(
  project: Project,
  list: ToolList,
  escapeResult: EscapeResult,
): OrderingForm | SkippedList | undefined {
  const { literal } = list;
  const skip = (reason: string): SkippedList => ({ node: literal, reason });
  const pushes = findFoldablePushes(project, list);
  const entries = [...list.entries, ...pushes.map(({ entry }) => entry)];
  const addition = escapeResult.containerMutations.find(
    (mutation) => addsTool(project, mutation) && !pushes.some(({ calls }) => calls.includes(mutation)),
  );
  if (addition) return skip(`more tools are added to it at ${project.formatLocation(addition)}`);

  const isRecord = literal.type === "ObjectExpression";
  const runs = getNamedRuns(entries)
    .map((run) => ({ entries: run, names: isRecord ? sortAsObjectKeys(getKnownNames(run)) : getKnownNames(run) }))
    .filter(({ names }) => names.length > 1);
  if (runs.length > 0) return { form: "lookup", node: literal, runs, pushes };
  if (getKnownNames(entries).length > 1) {
    return skip("its named tools are separated by entries that have no name in the source");
  }
  const isInlineEntry = (part: Node): boolean =>
    !/^(SpreadElement|Property)$/.test(part.type) && !isPrimitive(project, part);
  const unnamed = getLiteralParts(literal).filter((part) => isInlineEntry(part) && !isLiteral(unwrapExpression(part)));
  return unnamed.length > 0 && getLiteralParts(literal).filter(isInlineEntry).length > 1
    ? skip("the names of its tools cannot be read from the source")
    : undefined;
}

/** Why a lookup by name would not give the list that the literal gives. */
export function getLookupSkipReason(project: Project, list: ToolList, names: string[]): string | undefined {
  const { literal } = list;
  const literals = [literal, ...getNestedBranches(project, list.entries)];
  if (!literals.every((one) => canReprint(getSourceFile(one), one))) return "it has a hole, or an entry in parentheses";
  const inherited = names.find((name) => name in Object.prototype);
  if (inherited) return `every object has a property called \`${inherited}\``;
  if (literal.type === "ArrayExpression") {
    const isTuple = skipParentWrappers(literal) !== literal && /\bconst$/.test(getSourceText(literal.parent as Node));
    return isTuple ? "it is a tuple, whose type a lookup would lose" : undefined;
  }
  const isKeyedByName = list.requests.every(({ sdk }) => !sdk || SDKS[sdk].keyedByName);
  const keysAreNames = literal.properties.every(
    (part) => part.type !== "Property" || resolveTool(project, part.value).name === getPropertyName(part),
  );
  return isKeyedByName || keysAreNames ? undefined : "its keys are not the names of its tools";
}
