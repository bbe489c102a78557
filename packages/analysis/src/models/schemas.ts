import { getImportPath } from "../ast/imports.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import {
  findProperty,
  getCalleeName,
  getMemberPath,
  getReturnExpressions,
  getRootObject,
  getStringValue,
  isCall,
  isFunction,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";

export const SCHEMA_LIBRARIES = /^(zod|typebox|@sinclair\/typebox|valibot|arktype|zod-to-json-schema)(\/|$)/;

/** `z.string().optional()`, `Type.Object(…)`, also where `z` comes through a barrel. */
export function isBuiltSchema(node: Node): boolean {
  let root = unwrapExpression(node);
  if (!isCall(root)) return false;
  while (isCall(root)) root = getRootObject(root.callee);
  if (SCHEMA_LIBRARIES.test(getImportPath(root)?.specifier ?? "")) return true;
  return root.type === "Identifier" && /^(z|zod|Type)$/.test(root.name);
}

/** Whether an expression reads as a JSON Schema, a zod or TypeBox schema, or a record of those. */
export function looksLikeSchema(node: Node): boolean {
  const value = resolveInitializer(node);
  if (isFunction(value)) {
    return getReturnExpressions(value).some(
      (result) => !isFunction(resolveInitializer(result)) && looksLikeSchema(result),
    );
  }
  if (value.type === "ObjectExpression") {
    const type = findProperty(value, "type")?.value;
    if (type && (getStringValue(type) ?? getMemberPath(type).at(-1))?.toLowerCase() === "object") return true;
    return value.properties.some(
      (property) => property.type === "Property" && isBuiltSchema(resolveInitializer(property.value)),
    );
  }
  // What comes from elsewhere is judged by its name.
  const names = [...getMemberPath(node), ...getMemberPath(isCall(value) ? value.callee : value)];
  return isBuiltSchema(value) || names.some((name) => matchesHeuristic("schema", name));
}

/** Which fields of an object schema are left after `.pick({…})`, `.omit({…})` or `.shape.field`. */
export function getFieldFilter(node: Node): ((key: string) => boolean) | undefined {
  if (node.type === "MemberExpression") {
    const [holder, field] = getMemberPath(node).slice(-2);
    return holder === "shape" ? (key) => key === field : undefined;
  }
  const mask = isCall(node) && node.arguments[0] ? resolveInitializer(node.arguments[0]) : undefined;
  if (!isCall(node) || mask?.type !== "ObjectExpression" || !/^(pick|omit)$/.test(getCalleeName(node))) {
    return undefined;
  }
  return (key) => (findProperty(mask, key) !== undefined) === (getCalleeName(node) === "pick");
}
