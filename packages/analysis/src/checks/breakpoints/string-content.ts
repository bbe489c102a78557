import { areEquivalent } from "../../ast/equivalence.ts";
import { getListOfLastElement } from "../../ast/iterations.ts";
import { resolveInitializer } from "../../ast/initializers.ts";
import {
  getCalleeName,
  getEnclosingFunction,
  getMemberName,
  getPropertyName,
  isCall,
  someNode,
} from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { getPredicates, getStringComparison } from "../../ast/predicates.ts";
import type { Predicate } from "../../ast/predicates.ts";
import { findLocalMutations } from "../../ast/slices.ts";
import type { MarkerSite } from "../../models/markers.ts";
import type { Violation } from "../violation.ts";

/** `value`, if the predicate is `typeof value === "string"` with the given result. */
function getStringTestOperand(predicate: Predicate, isString: boolean): Node | undefined {
  const { subject, text, isEqual } = getStringComparison(predicate) ?? {};
  return subject?.type === "UnaryExpression" && text === "string" && isEqual === isString
    ? subject.argument
    : undefined;
}

/** The value that a predicate requires to be an array. */
function getArrayTestOperand(predicate: Predicate): Node | undefined {
  const { test, requiredValue } = predicate;
  return isCall(test) && getCalleeName(test) === "isArray" && requiredValue
    ? test.arguments[0]
    : getStringTestOperand(predicate, false);
}

/** Whether `node` is the `content` of a message literal, and is a string. */
function isStringContent(node: Node): boolean {
  if (node.type !== "Property" || getPropertyName(node) !== "content") return false;
  const object = node.parent;
  if (
    object?.type !== "ObjectExpression" ||
    !object.properties.some((property) => getPropertyName(property) === "role")
  ) {
    return false;
  }
  if (resolveInitializer(node.value).type === "TemplateLiteral") return true;
  return getPredicates(node).some((predicate) => {
    const operand = getStringTestOperand(predicate, true);
    return (
      operand !== undefined &&
      someNode(node.value, (inner) => areEquivalent(inner, operand)) &&
      node.value.type !== "ArrayExpression"
    );
  });
}

/** A marker for the last message that is skipped for string content, in a function that builds such content. */
export function checkStringContent({ node }: MarkerSite): Violation[] {
  const fn = getEnclosingFunction(node);
  return getPredicates(node).flatMap((predicate): Violation[] => {
    const content = getArrayTestOperand(predicate);
    if (!fn || content?.type !== "MemberExpression" || getMemberName(content) !== "content") return [];
    const list = getListOfLastElement(content.object);
    const isConverted =
      list &&
      [content.object, list]
        .flatMap(findLocalMutations)
        .some(({ kind, path }) => kind === "assign" && (path.at(-1) === "content" || typeof path.at(-1) === "object"));
    if (!list || isConverted || !someNode(fn, isStringContent)) return [];
    const trace = [
      { node: predicate.test, message: "string content fails this test" },
      { node, message: "so this marker is not set" },
    ];
    return [
      {
        kind: "marker",
        fault: "string-content",
        causeNode: predicate.test,
        sinkNode: node,
        subject: content,
        trace,
        impact: "turn",
      },
    ];
  });
}
