import { resolveAccessPath } from "../../ast/access-paths.ts";
import { resolveInitializer } from "../../ast/initializers.ts";
import { findEnclosingIterations } from "../../ast/iterations.ts";
import type { Iteration } from "../../ast/iterations.ts";
import { getMutationAt } from "../../ast/mutations.ts";
import {
  findAncestor,
  getCalleeName,
  getEnclosingFunction,
  getMemberName,
  getPropertyName,
  getReceiver,
  isCall,
  skipParentWrappers,
  someNode,
  unwrapExpression,
  walk,
} from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { resolveBinding } from "../../ast/scope.ts";
import { findLocalReferences, getOwnFieldName } from "../../ast/slices.ts";
import { encloses } from "../../ast/source-file.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { getWriteOfValue } from "../../ast/writes.ts";
import { memoize } from "../../memoize.ts";
import { CONTENT_KEYS } from "../../models/histories.ts";
import { findFields } from "../../models/markers.ts";
import { MARKER_KEYS } from "../../models/sdk-models.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";
import type { Rewrite } from "./rewrite.ts";

/** Code that gives a message or block other content. */
export interface ContentEdit {
  /** The assignment, insertion or property. */
  node: Node;
  /** The message or block that is edited or copied. */
  subject: Node;
  value: Node;
  /** Whether the old content is kept and something is added to it. */
  isAddition: boolean;
  isInPlace: boolean;
}

function getContentOwner(node: Node): Node | undefined {
  const value = resolveInitializer(node);
  return value.type === "MemberExpression" && CONTENT_KEYS.includes(getMemberName(value) ?? "")
    ? value.object
    : undefined;
}

/** The message whose content `value` extends, by a template, `+` or a spread. */
function findExtendedMessage(expression: Node): Node | undefined {
  const value = resolveInitializer(expression);
  let operands: (Node | undefined)[] = [];
  if (value.type === "ConditionalExpression") {
    return [value.consequent, value.alternate]
      .filter(({ end }) => end <= expression.end)
      .map(findExtendedMessage)
      .find(Boolean);
  }
  if (value.type === "BinaryExpression" && value.operator === "+") operands = getSummands(value);
  else if (value.type === "TemplateLiteral") operands = value.expressions;
  else if (value.type === "ArrayExpression" && value.elements.length > 1) {
    operands = value.elements.map((element) => (element?.type === "SpreadElement" ? element.argument : undefined));
  }
  return operands.map((operand) => operand && getContentOwner(operand)).find(Boolean);
}

export function getSummands(node: Node): Node[] {
  return node.type === "BinaryExpression" && node.operator === "+" ? [...getSummands(node.left), node.right] : [node];
}

function matchProperty(node: Node & { type: "Property" }): ContentEdit | undefined {
  if (node.parent?.type !== "ObjectExpression") return undefined;
  const extended = findExtendedMessage(node.value);
  const source = node.parent.properties.find(
    (property) => property.type === "SpreadElement" || getPropertyName(property) === "role",
  );
  const role = source?.type === "Property" ? unwrapExpression(source.value) : undefined;
  // `list[index] = { role: "tool", content }` replaces that element.
  const assignment = skipParentWrappers(node.parent).parent;
  const slot =
    assignment?.type === "AssignmentExpression" &&
    assignment.left.type === "MemberExpression" &&
    assignment.left.computed
      ? assignment.left
      : undefined;
  const subject =
    extended ??
    (role && slot) ??
    (source?.type === "SpreadElement" ? source.argument : role?.type === "MemberExpression" ? role.object : undefined);
  return subject && { node, subject, value: node.value, isAddition: extended !== undefined, isInPlace: false };
}

function matchMember(member: Node & { type: "MemberExpression" }): ContentEdit | undefined {
  const mutation = getMutationAt(member);
  const subject = member.object;
  if (mutation?.kind === "assign" && mutation.path.length === 0) {
    const isAddition = mutation.operator === "+=" || findExtendedMessage(mutation.value) !== undefined;
    return { node: mutation.node, subject, value: mutation.value, isAddition, isInPlace: true };
  }
  const value = mutation?.kind === "method" && mutation.path.length === 0 ? mutation.call.arguments.at(-1) : undefined;
  return mutation && value && getWriteOfValue(value)
    ? { node: mutation.node, subject, value, isAddition: true, isInPlace: true }
    : undefined;
}

/** Whether `root` sets a cache marker, which moves on every turn and is no part of the prefix. */
export function setsMarker(root: Node): boolean {
  const namesMarker = (node: Node): boolean =>
    node.type === "Identifier" && (MARKER_KEYS.includes(node.name) || matchesHeuristic("cache", node.name));
  const callsMarkingHelper = (node: Node): boolean =>
    isCall(node) && someNode(resolveInitializer(node.callee), namesMarker);
  return someNode(root, (node) => namesMarker(node) || callsMarkingHelper(node));
}

export const findContentEdits = memoize((file: SourceFile): ContentEdit[] =>
  findFields(file, CONTENT_KEYS).flatMap(
    (field) =>
      (field.type === "Property"
        ? matchProperty(field)
        : field.type === "MemberExpression"
          ? matchMember(field)
          : undefined) ?? [],
  ),
);

/** Where the list that holds an edited element goes: the result of `map`, a list that a loop fills, or the list itself. */
export function getEditedList(
  node: Node,
  list: Node,
  isInPlace: boolean,
  iteration: Iteration | undefined,
): Pick<Rewrite, "results" | "modifiedList" | "modifiesElement"> {
  const outermost = findEnclosingIterations(node).findLast(
    (other) => isCall(other.node) && /map|filter/i.test(getCalleeName(other.node)),
  );
  if (!isInPlace && outermost && iteration && isCall(iteration.node)) return { results: [outermost.node] };
  const lists: Node[] = [];
  let isSlotAssigned = false;
  const scope = iteration?.scope ?? getEnclosingFunction(node) ?? node;
  if (!isInPlace) {
    walk(scope, (inner) => {
      const receiver =
        isCall(inner) && /^(?:push|unshift)$/.test(getCalleeName(inner)) ? getReceiver(inner) : undefined;
      const slot =
        inner.type === "AssignmentExpression" && inner.left.type === "MemberExpression" && inner.left.computed
          ? inner.left.object
          : undefined;
      if (receiver && (iteration || encloses(inner, node))) lists.push(receiver);
      if (
        slot &&
        (iteration || encloses(inner, node) || !findAncestor(node, ({ type }) => type === "ArrayExpression"))
      ) {
        [list, isSlotAssigned] = [slot, true];
      }
    });
    const literal = findAncestor(node, ({ type }) => type === "ArrayExpression");
    if (!isSlotAssigned) {
      return {
        results: literal && !iteration ? [literal] : lists.flatMap((one) => findLocalReferences(unwrapExpression(one))),
      };
    }
  }
  const variables = resolveAccessPath(list).steps.filter(
    ({ node: step, keys }) => keys.length === 0 && (resolveBinding(step) ?? getOwnFieldName(step)),
  );
  return {
    results: variables.flatMap(({ node: variable }) => findLocalReferences(variable)),
    modifiedList: list,
    modifiesElement: isInPlace,
  };
}
