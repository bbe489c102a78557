import { visitorKeys } from "oxc-parser";
import { unwrapExpression } from "./nodes.ts";
import type { Node } from "./nodes.ts";

function areListsEquivalent(left: (Node | null)[], right: (Node | null)[]): boolean {
  return left.length === right.length && left.every((node, index) => areEquivalent(node, right[index]));
}

/** Whether two expressions have the same syntax tree, apart from casts. Identifiers are compared by name. */
export function areEquivalent(left: Node | null | undefined, right: Node | null | undefined): boolean {
  if (!left || !right) return !left && !right;
  const [a, b] = [unwrapExpression(left), unwrapExpression(right)];
  if (a.type !== b.type) return false;
  if (a.type === "Literal") return a.value === (b as typeof a).value;
  if (a.type === "TemplateElement") return a.value.cooked === (b as typeof a).value.cooked;
  const [first, second] = [a, b] as unknown as [Record<string, unknown>, Record<string, unknown>];
  return (
    ["name", "operator", "computed"].every((key) => first[key] === second[key]) &&
    (visitorKeys[a.type] ?? []).every((key) =>
      areListsEquivalent([first[key]].flat() as Node[], [second[key]].flat() as Node[]),
    )
  );
}
