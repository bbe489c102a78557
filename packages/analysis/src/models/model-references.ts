import { resolveObjectLiteral } from "../ast/initializers.ts";
import {
  getCallAsCallee,
  getCalleeName,
  getMemberName,
  getPropertyName,
  getStringValue,
  isCall,
  skipParentWrappers,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { CallNode, Identifier, MemberNode, Node } from "../ast/nodes.ts";
import { isModuleLevel, resolveBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { memoize } from "../memoize.ts";

const PROVIDER_IDS = /^(?:anthropic|openai|(?:amazon-)?bedrock|gemini|vertex)$/i;

/** The variables that the file passes as `model`, directly or as in `model: openai(id)`. */
const findModelBindings = memoize((file: SourceFile): Binding[] => {
  const passed = file.getIdentifiers("model").flatMap(({ parent }): Node[] => {
    if (
      parent?.type !== "Property" ||
      parent.parent?.type !== "ObjectExpression" ||
      getPropertyName(parent) !== "model"
    ) {
      return [];
    }
    const value = unwrapExpression(parent.value);
    return isCall(value) ? value.arguments.slice(0, 1) : [value];
  });
  return passed
    .flatMap((node) => resolveBinding(unwrapExpression(node)) ?? [])
    .filter((binding) => !isModuleLevel(binding));
});

/** Whether `node` is compared with the id of a provider. Each provider has caches of its own. */
function isComparedWithProvider(node: Node): boolean {
  const parent = skipParentWrappers(node).parent;
  const others =
    parent?.type === "SwitchStatement"
      ? parent.cases.map(({ test }) => test)
      : parent?.type === "BinaryExpression"
        ? [parent.right].filter((right) => right !== skipParentWrappers(node))
        : [];
  return others.some((other) => PROVIDER_IDS.test(getStringValue(other) ?? ""));
}

/** A variable that is initialized with an object literal is traced, whatever its name: `const viewModel = { now }`. */
function isObjectLiteral(node: Node): boolean {
  return resolveObjectLiteral(node) !== undefined;
}

/** Whether an expression names the model. Caches are per model, so what varies with it alone costs nothing. */
export function isModelReference(node: Identifier | MemberNode): boolean {
  const name = node.type === "Identifier" ? node.name : getMemberName(node);
  if (matchesHeuristic("model", name)) {
    return !getCallAsCallee(node) && resolveBinding(node)?.scope.type !== "Program" && !isObjectLiteral(node);
  }
  if (isComparedWithProvider(node)) return true;
  if (node.type !== "Identifier") return false;
  return findModelBindings(getSourceFile(node)).some(
    (binding) => binding.name === name && binding === resolveBinding(node),
  );
}

function isCondition(node: Node): boolean {
  const outer = skipParentWrappers(node);
  const { parent } = outer;
  if (parent?.type === "UnaryExpression") return parent.operator === "!";
  if (parent?.type === "LogicalExpression") {
    return (parent.operator === "&&" && parent.left === outer) || isCondition(parent);
  }
  return (parent?.type === "IfStatement" || parent?.type === "ConditionalExpression") && parent.test === outer;
}

/** Whether `call` tests a property of the model, as `supportsImages(modelId)` and `if (isReasoning(model))` do. */
export function asksAboutModel(call: CallNode): boolean {
  const [subject, ...others] = call.arguments.map(unwrapExpression);
  if ((subject?.type !== "Identifier" && subject?.type !== "MemberExpression") || !isModelReference(subject)) {
    return false;
  }
  const isModelCondition = isCondition(call) && others.every(({ type }) => type === "Literal");
  return isModelCondition || matchesHeuristic("settings", getCalleeName(call));
}
