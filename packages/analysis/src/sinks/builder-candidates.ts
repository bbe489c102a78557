import { isInvokedImmediately } from "../ast/callbacks.ts";
import { getDeclaredName, getReturnExpressions, isFunction, unwrapExpression } from "../ast/nodes.ts";
import type { FunctionNode, Identifier, Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { LISTING_METHOD } from "../models/sdk-models.ts";
import { getTypeNames } from "../models/sdk-types.ts";
import type { Config } from "../project/config.ts";
import { isNamedToolListType } from "./tool-types.ts";

const PRIMITIVE_TYPES = /^TS(?:Void|Boolean|String|Number)Keyword$/;

/** Whether `type` is a primitive or a promise of one. */
function isPrimitiveType(type: Node | null | undefined): boolean {
  if (type?.type === "TSTypeAnnotation") return isPrimitiveType(type.typeAnnotation);
  if (type?.type === "TSArrayType") return isPrimitiveType(type.elementType);
  if (type?.type === "TSUnionType") return isPrimitiveType(type.types[0]);
  if (type?.type !== "TSTypeReference") return PRIMITIVE_TYPES.test(type?.type ?? "");
  return getTypeNames(type.typeName).join() === "Promise" && isPrimitiveType(type.typeArguments?.params[0]);
}

function isCandidate(name: string, type: Node | null | undefined, config: Config): boolean {
  if (config.builders.includes(name)) return true;
  if (name === LISTING_METHOD) return false;
  return isNamedToolListType(type ?? undefined) || (matchesHeuristic("tool-list", name) && !isPrimitiveType(type));
}

/** The functions and exported constants of `file` that may give a tool list, by their name or declared type. */
export function findBuilderCandidates(file: SourceFile, config: Config): (FunctionNode | Identifier)[] {
  const functions = file.functions.filter(
    (fn) =>
      !isInvokedImmediately(fn) &&
      isCandidate(getDeclaredName(fn) ?? "", fn.returnType, config) &&
      getReturnExpressions(fn).length > 0,
  );
  // A constant that is not exported is reached through the code that uses it.
  const isCommonJs = file.getIdentifiers("exports").length > 0;
  const constants = file.program.body.flatMap((statement) => {
    const declaration = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    const { id, init } = (declaration?.type === "VariableDeclaration" && declaration.declarations[0]) || {};
    if (id?.type !== "Identifier" || !init || isFunction(unwrapExpression(init))) return [];
    const isExported =
      declaration !== statement ||
      isCommonJs ||
      file.getIdentifiers(id.name).some(({ parent }) => parent?.type.startsWith("Export"));
    return isExported && isCandidate(id.name, id.typeAnnotation, config) ? id : [];
  });
  return [...constants, ...functions];
}
