import { getEnclosingFunction, isFunction, skipParentWrappers, walk } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getBindingImport } from "../ast/imports.ts";
import { findTypeBinding } from "../ast/scope.ts";
import { SDK_ENTRIES } from "./sdk-models.ts";
import type { SdkName } from "./sdk-models.ts";

/** The names in a type such as `OpenAI.Chat.Tool`, first to last. */
export function getTypeNames(name: Node): string[] {
  if (name.type === "TSQualifiedName") return [...getTypeNames(name.left), name.right.name];
  return name.type === "Identifier" ? [name.name] : [];
}

/** The SDK that exports the tool type called `names` at `at`. */
export function findSdkByToolType(names: string[], at: Node): SdkName | undefined {
  const binding = findTypeBinding(names[0] ?? "", at);
  const imported = binding && getBindingImport(binding);
  if (!imported) return undefined;
  const type = [...imported.path, ...names.slice(1)].at(-1) ?? "";
  return SDK_ENTRIES.find(([, sdk]) => sdk.types?.includes(type) && sdk.packages.test(imported.specifier))?.[0];
}

/** The SDK whose tool type an annotation names, alone or as the element of a collection or promise. */
export function findSdkByAnnotation(annotation: Node | null | undefined): SdkName | undefined {
  let sdk: SdkName | undefined;
  if (!annotation) return undefined;
  walk(annotation, (node) => {
    if (node.type === "TSTypeReference") sdk ??= findSdkByToolType(getTypeNames(node.typeName), node);
    // A type that merely has a tool somewhere inside is not a tool.
    return !sdk && !["TSTypeLiteral", "TSFunctionType", "TSIndexedAccessType"].includes(node.type);
  });
  return sdk;
}

/** The annotation that gives an expression its type: a cast, or that of its variable, array or function. */
export function getContextualAnnotation(node: Node): Node | undefined {
  const outer = skipParentWrappers(node);
  if (outer !== node && "typeAnnotation" in outer && outer.typeAnnotation) {
    const isConst =
      outer.typeAnnotation.type === "TSTypeReference" && getTypeNames(outer.typeAnnotation.typeName)[0] === "const";
    if (!isConst) return outer.typeAnnotation;
  }
  const parent = outer.parent;
  if (parent?.type === "VariableDeclarator") return parent.id.typeAnnotation ?? undefined;
  if (parent?.type === "PropertyDefinition") return parent.typeAnnotation ?? undefined;
  if (parent?.type === "ArrayExpression") return getContextualAnnotation(parent);
  if (parent?.type === "ReturnStatement" || isFunction(parent)) {
    return getEnclosingFunction(outer)?.returnType ?? undefined;
  }
  return undefined;
}
