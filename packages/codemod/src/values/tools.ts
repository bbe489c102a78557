import {
  ENVELOPE_KEYS,
  evaluate,
  EvaluationContext,
  getDefinitionAt,
  getPropertyName,
  getReturnExpressions,
  getStringValue,
  getToolName,
  isCall,
  isClass,
  isFunction,
} from "@prompt-cache/analysis";
import type { Definition, Node, Project } from "@prompt-cache/analysis";
import { resolveConstantExpression } from "./resolve.ts";

const MAX_DEPTH = 6;

/** The name and definition of the tool that an expression evaluates to, where they resolve. */
export interface ResolvedTool {
  name?: string;
  definition?: Definition;
}

export function resolveString(project: Project, node: Node | undefined): string | undefined {
  return node && getStringValue(resolveConstantExpression(project, node));
}

/** The tool of the first branch, with a name only if all branches have the same one. */
function mergeTools(tools: ResolvedTool[]): ResolvedTool {
  const [first = {}] = tools;
  return { ...first, name: tools.every(({ name }) => name === first.name) ? first.name : undefined };
}

function isFalsyLiteral(node: Node): boolean {
  return (node.type === "Identifier" && node.name === "undefined") || (node.type === "Literal" && !node.value);
}

export function resolveTool(project: Project, node: Node, depth = 0): ResolvedTool {
  if (depth > MAX_DEPTH) return {};
  const value = resolveConstantExpression(project, node);
  const resolveInner = (part: Node): ResolvedTool => resolveTool(project, part, depth + 1);
  const found = getDefinitionAt(value, project);
  const definition = found?.node === value ? found : undefined;
  const name = resolveString(project, definition?.name);
  if (definition && (name !== undefined || value.type !== "ObjectExpression")) return { name, definition };

  if (value.type === "ConditionalExpression") {
    return mergeTools(
      [value.consequent, value.alternate].filter((branch) => !isFalsyLiteral(branch)).map(resolveInner),
    );
  }
  if (value.type === "LogicalExpression") return value.operator === "&&" ? resolveInner(value.right) : {};
  if (value.type === "ObjectExpression") {
    for (const property of value.properties.toReversed()) {
      const key = getPropertyName(property) ?? "";
      if (property.type === "SpreadElement") return resolveInner(property.argument);
      if (key === "name") return { name: resolveString(project, property.value), definition };
      if (ENVELOPE_KEYS.includes(key) && !isFunction(property.value)) return resolveInner(property.value);
    }
  }
  const factory = isCall(value) ? resolveConstantExpression(project, value.callee) : undefined;
  if (isFunction(factory) && !factory.async) {
    const returned = mergeTools(getReturnExpressions(factory).map(resolveInner));
    // The name may come in through the call's arguments.
    return returned.definition && returned.name === undefined
      ? {
          ...returned,
          name: getToolName(evaluate(value, new EvaluationContext(project, "no-callers").getFrameAt(value))),
        }
      : returned;
  }
  return isClass(factory) ? resolveInner(factory) : { definition };
}
