import { getOutermostList, resolveAccessPath } from "../../ast/access-paths.ts";
import { areEquivalent } from "../../ast/equivalence.ts";
import { resolveInitializer } from "../../ast/initializers.ts";
import { findEnclosingIterations, findLoopExits } from "../../ast/iterations.ts";
import {
  findAncestor,
  findProperty,
  getCallAsArgument,
  getCalleeName,
  getEnclosingFunction,
  getPropertyName,
  getStringValue,
  isCall,
  skipParentWrappers,
  someNode,
} from "../../ast/nodes.ts";
import type { CallNode, Node, ObjectNode } from "../../ast/nodes.ts";
import { isDeferredFunction } from "../../ast/callbacks.ts";
import { getPredicates, getStringComparison } from "../../ast/predicates.ts";
import { findLocalMutations } from "../../ast/slices.ts";
import { encloses } from "../../ast/source-file.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";
import { findBoundary, mentionsRole } from "./boundaries.ts";
import { getEditedList, getSummands, setsMarker } from "./content-edits.ts";
import type { ContentEdit } from "./content-edits.ts";
import { findAgeTest, getValuePredicates } from "./pruning.ts";
import type { Rewrite } from "./rewrite.ts";

/** The list of which `subject` is, or lies within, the latest message. */
function findListOfLatest(subject: Node): Node | undefined {
  const { element, list } = getOutermostList(resolveAccessPath(subject)) ?? {};
  if (!element || !list) return undefined;
  const selector = element.type === "MemberExpression" ? element.property : element;
  const loop = findEnclosingIterations(element).find(
    (iteration) => iteration.isReversed && areEquivalent(iteration.list, list),
  );
  const isFirstFromEnd = loop
    ? findLoopExits(loop).length > 0
    : isCall(element) &&
      getCalleeName(element) === "find" &&
      someNode(list, (node) => isCall(node) && /^(?:reverse|toReversed)$/.test(getCalleeName(node)));
  const boundary = isFirstFromEnd ? undefined : findBoundary(selector);
  return isFirstFromEnd || (boundary && boundary.kind !== "count") ? list : undefined;
}

/** Whether `fn`, or a function of its file that it calls, names the user role. */
function selectsUserMessage(fn: Node): boolean {
  const callsSelector = (node: Node): boolean =>
    isCall(node) && mentionsRole(resolveInitializer(node.callee), /^user$/);
  return mentionsRole(fn, /^user$/) || someNode(fn, callsSelector);
}

/** Text that is added to the latest user message only. */
export function matchLatestAddition(edit: ContentEdit): Rewrite | undefined {
  const { node, subject, value, isAddition, isInPlace } = edit;
  const fn = isAddition ? findAncestor(node, isDeferredFunction) : undefined;
  if (!fn || !selectsUserMessage(fn) || setsMarker(value)) return undefined;
  const iterations = findEnclosingIterations(node);
  const predicates = [...getPredicates(node, fn), ...getValuePredicates(value)];
  // A reply grows as it is streamed.
  if (
    predicates.some(
      (predicate) => getStringComparison(predicate)?.isEqual && mentionsRole(predicate.test, /^assistant$/),
    )
  ) {
    return undefined;
  }
  const iteration = iterations.find((one) => findAgeTest(predicates, one));
  const list = iteration?.list ?? findListOfLatest(subject);
  // A converter that merges neighbouring messages does so on every turn alike.
  const isConverting =
    !iteration &&
    iterations.some(
      (one) =>
        one.list &&
        !one.isReversed &&
        findLocalMutations(list ?? node).some(
          (mutation) => mutation.kind === "method" && encloses(one.scope, mutation.node),
        ),
    );
  if (!list || isConverting) return undefined;
  return { fault: "addition", node, list, ...getEditedList(node, list, isInPlace, iteration) };
}

function getUserContent(object: ObjectNode): Node | undefined {
  return getStringValue(findProperty(object, "role")?.value) === "user"
    ? findProperty(object, "content")?.value
    : undefined;
}

/** The operands of a template or concatenation. */
function getTextOperands(text: Node): Node[] {
  const value = resolveInitializer(text);
  if (value.type === "ConditionalExpression") {
    return [value.consequent, value.alternate].flatMap((branch) =>
      branch.type === "Identifier" ? [] : getTextOperands(branch),
    );
  }
  return value.type === "TemplateLiteral"
    ? value.expressions
    : value.type === "BinaryExpression"
      ? getSummands(value)
      : [];
}

function isStored(message: Node): boolean {
  const { parent } = skipParentWrappers(message);
  const call = getCallAsArgument(
    parent?.type === "Property" ? (parent.parent as Node) : parent?.type === "ArrayExpression" ? parent : message,
  );
  const name = call && getCalleeName(call);
  return (
    name === "push" ||
    (name === "create" && parent?.type === "Property" && getPropertyName(parent) === "data") ||
    matchesHeuristic("store-call", name)
  );
}

/** Whether `call` stores one of `texts` with its role as another argument: `saveMessage(id, "user", text)`. */
function storesUserText(call: CallNode, texts: Node[]): boolean {
  const isText = (argument: Node): boolean => texts.some((text) => areEquivalent(text, argument));
  return (
    call.arguments.some((argument) => getStringValue(argument) === "user") &&
    call.arguments.some(isText) &&
    matchesHeuristic("store-call", getCalleeName(call))
  );
}

/** A user message that is sent behind the history with more text than the same function stores. */
export function findUnstoredTexts(file: SourceFile): Rewrite[] {
  const messages = file.objects.filter(getUserContent);
  return messages.flatMap((sent): Rewrite[] => {
    const list = skipParentWrappers(sent).parent;
    const history =
      list?.type === "ArrayExpression"
        ? list.elements.find((element) => element?.type === "SpreadElement" && element.end < sent.start)
        : undefined;
    if (!list || history?.type !== "SpreadElement") return [];
    const content = getUserContent(sent) as Node;
    const operands = getTextOperands(content);
    const stored = messages.find(
      (other) =>
        getEnclosingFunction(other) === getEnclosingFunction(sent) &&
        isStored(other) &&
        operands.some((operand) => areEquivalent(operand, getUserContent(other))),
    );
    const store =
      stored ??
      file.calls.find(
        (call) => storesUserText(call, operands) && getEnclosingFunction(call) === getEnclosingFunction(sent),
      );
    return store ? [{ fault: "addition", node: content, list: history.argument, results: [list], related: store }] : [];
  });
}
