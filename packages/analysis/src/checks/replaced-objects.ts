import { areEquivalent } from "../ast/equivalence.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getMutations } from "../ast/mutations.ts";
import { contains, getMemberName, getRootObject } from "../ast/nodes.ts";
import type { MemberNode, Node } from "../ast/nodes.ts";
import { findReferences, resolveBinding } from "../ast/scope.ts";
import { evaluate } from "../interpreter/expressions.ts";
import type { Frame } from "../interpreter/frame.ts";
import { readMember } from "../interpreter/members.ts";
import type { Value } from "../interpreter/values.ts";

/** The right side of the last assignment to `member`, if that assignment dominates the read. */
function findReplacement(member: MemberNode): Node | undefined {
  const binding = resolveBinding(getRootObject(member));
  const last = (binding ? getMutations(findReferences(binding)) : [])
    .map(({ node }) => node)
    .filter((node) => node.type === "AssignmentExpression")
    .findLast(({ left, end }) => end <= member.start && areEquivalent(left, member));
  const block = last?.parent?.type === "ExpressionStatement" ? last.parent.parent : undefined;
  return last?.operator === "=" && block?.type === "BlockStatement" && contains(block, member) ? last.right : undefined;
}

/**
 * The object at `node`, if it or a holder of it was just replaced, as by `tools[i] = { ...tools[i] }`. Evaluation alone
 * cannot tell that: where `i` is not known, it takes `tools[i]` for any element.
 */
export function resolveReplacedObject(node: Node, frame: Frame): Value | undefined {
  const member = resolveInitializer(node);
  if (member.type !== "MemberExpression") return undefined;
  const replacement = findReplacement(member);
  if (replacement) return evaluate(replacement, frame);
  const holder = resolveReplacedObject(member.object, frame);
  return holder && readMember(holder, getMemberName(member) ?? "", member, frame);
}
