import {
  findProperty,
  getEnclosingFunction,
  getMemberPath,
  getSourceText,
  getStringValue,
  getTypeNames,
  isFunction,
  SDKS,
  skipParentWrappers,
  someNode,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Definition, Node, ObjectNode, Project, Request, SourceFile, ToolType } from "@prompt-cache/analysis";
import { CONTAINERS } from "../ast/literals.ts";
import { findCaptures } from "../safety/captures.ts";
import type { EditBuffer } from "../text/edit-buffer.ts";
import type { TypeImports } from "../text/imports.ts";
import { printString } from "../text/snippets.ts";
import type { Style } from "../text/style.ts";
import type { Move } from "./move-analyzer.ts";

/** A type by name: one that is in scope, or an export of the module `from`. */
export interface TypeName {
  name: string;
  from?: string;
  /** The property of that type, where it is not the type itself. */
  key?: string;
}

/** Queries the type checker for the contextual type of `node`. */
export type ExpectedType = (node: Node) => TypeName | undefined;

/**
 * How a moved literal keeps the literal types that it had from its contextual type:
 * - `named`: `satisfies` a type, where one can be named
 * - `tags`: `as const` on each `type: "…"`
 * - `const`: `as const` on the whole
 */
export type Typing = "named" | "tags" | "const";

export interface TypeOptions {
  /** False to use neither `satisfies` nor the imports that it needs. */
  namesTypes?: boolean;
  /** The typing for a literal whose type has no name. The default depends on the SDK. */
  fallback?: "tags" | "const";
  expectedType?: ExpectedType;
}

export interface ConstantType {
  typing?: Typing;
  name?: string;
  /** Whether it is known to be correct without a type check. */
  isTypeSafe: boolean;
}

/** Whether `node` has no contextual type, so that its type is inferred from itself. */
export function isInferred(node: Node): boolean {
  let outer = node;
  while (CONTAINERS.test(outer.parent?.type ?? "")) outer = outer.parent as Node;
  if (outer.parent?.type === "VariableDeclarator") return !outer.parent.id.typeAnnotation;
  const fn = outer.parent?.type === "ReturnStatement" ? getEnclosingFunction(outer) : undefined;
  return fn?.type === "FunctionDeclaration" && !fn.returnType;
}

/** `T` in `T[]`, `readonly T[]`, `Array<T>` or `Promise<T>`, as `generics` allows. */
function getTypeArgument(type: Node | undefined, generics: RegExp): Node | undefined {
  if (type?.type === "TSTypeOperator") return getTypeArgument(type.typeAnnotation, generics);
  if (type?.type === "TSArrayType") return generics.test("Array") ? type.elementType : undefined;
  if (type?.type !== "TSTypeReference" || !generics.test(getTypeNames(type.typeName).join("."))) return undefined;
  return type.typeArguments?.params.at(-1);
}

/** The type that an annotation or cast gives an expression, directly or as an element of a list. */
function getDeclaredType(node: Node): Node | undefined {
  const parent = node.parent;
  switch (parent?.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
      return parent.typeAnnotation;
    case "VariableDeclarator":
      return parent.id.typeAnnotation?.typeAnnotation;
    case "PropertyDefinition":
      return parent.typeAnnotation?.typeAnnotation;
    case "ConditionalExpression":
      return getDeclaredType(parent);
    case "SpreadElement":
      return getDeclaredType(parent.parent as Node);
    case "ArrayExpression":
      return getElementType(parent);
    case "Property":
      return getTypeArgument(getDeclaredType(parent.parent as Node), /^Record$/);
    case "ReturnStatement":
    case "ArrowFunctionExpression": {
      const result = getEnclosingFunction(node)?.returnType?.typeAnnotation;
      return getTypeArgument(result, /^Promise$/) ?? result;
    }
    default:
      return undefined;
  }
}

export function getElementType(array: Node): Node | undefined {
  return getTypeArgument(getDeclaredType(array), /^(Readonly)?Array$/);
}

function isUsableAtModuleScope(type: Node | undefined): type is Node {
  if (type?.type !== "TSTypeReference") return false;
  const { reason, variables } = findCaptures(type);
  return !reason && variables.size === 0 && !/\bany\b|\n/.test(getSourceText(type));
}

/** Whether the literals at `root` hold a function whose parameters are contextually typed. */
export function hasUntypedHandler(root: Node): boolean {
  const isUntyped = (parameter: Node): boolean => !("typeAnnotation" in parameter && parameter.typeAnnotation);
  return someNode(
    root,
    (node) => isFunction(node) && node.params.some(isUntyped),
    ({ type }) => CONTAINERS.test(type),
  );
}

/** The values that need their literal types in a definition or a JSON Schema, down to the schema's top level. */
export function findDiscriminants(object: ObjectNode): Node[] {
  const type = findProperty(object, "type")?.value;
  const closed = findProperty(object, "additionalProperties")?.value;
  const own = [type, closed].filter((value) => value?.type === "Literal") as Node[];
  if (getStringValue(type) === "object") return own;
  const inner = object.properties.flatMap((part) =>
    part.type === "Property" && part.value.type === "ObjectExpression" ? findDiscriminants(part.value) : [],
  );
  return [...own, ...inner];
}

/** Chooses the types of one file's new constants. */
export class ConstantTypes {
  readonly #project: Project;
  readonly #file: SourceFile;
  readonly #style: Style;
  readonly #imports: TypeImports;
  readonly #namesTypes: boolean;
  readonly #fallback: Typing | undefined;
  readonly #expectedType: ExpectedType | undefined;

  constructor(
    project: Project,
    { file, style }: EditBuffer,
    imports: TypeImports,
    { namesTypes = true, fallback, expectedType }: TypeOptions,
  ) {
    this.#project = project;
    this.#file = file;
    this.#style = style;
    this.#imports = imports;
    this.#namesTypes = namesTypes;
    this.#fallback = fallback;
    this.#expectedType = expectedType;
  }

  /** `satisfies` needs TypeScript 4.9, and only the major version is known. */
  get hasSatisfies(): boolean {
    return (this.#project.getMajorVersion("typescript", this.#file.path) ?? 5) >= 5;
  }

  #getSdkType(request: Request | undefined): ToolType | undefined {
    const sdk = request?.sdk && SDKS[request.sdk];
    if (!sdk || !this.#namesTypes) return undefined;
    const callee = "callee" in request.node ? getMemberPath(request.node.callee) : [];
    const type = (callee.includes("beta") && sdk.betaToolType) || sdk.toolType;
    if (!type) return undefined;
    // A sibling package, such as Gemini's older SDK, has types of its own.
    const dependency = /^(@[^/]+\/)?[^/]+/.exec(type.from)?.[0] ?? "";
    const imported = this.#file.program.body.flatMap((one) =>
      one.type === "ImportDeclaration" ? one.source.value : [],
    );
    const family = imported.filter((specifier) => sdk.packages.test(specifier));
    const isAvailable =
      family.length > 0
        ? family.some((specifier) => `${specifier}/`.startsWith(`${dependency}/`))
        : this.#project.getMajorVersion(dependency, this.#file.path) !== undefined;
    return isAvailable ? type : undefined;
  }

  #inferType(node: Node, fallback: Typing): ConstantType {
    const expected = this.#namesTypes ? this.#expectedType?.(node) : undefined;
    const name = expected?.from ? this.#imports.referenceType(expected.from, expected.name) : expected?.name;
    if (name) {
      return {
        typing: "named",
        name: expected?.key ? this.#printIndexedType(name, expected.key) : name,
        isTypeSafe: false,
      };
    }
    return { typing: this.#fallback ?? fallback, isTypeSafe: false };
  }

  #printIndexedType(type: string, key: string): string {
    return `${type}[${printString(key, this.#style)}]`;
  }

  /** The element type of an array of tools, or the type of a record of them, if it has a name that is certain. */
  getListType(list: Node, request: Request | undefined, hasBuiltIns: boolean): string | undefined {
    const isArray = list.type === "ArrayExpression";
    if (!this.#namesTypes || (!isArray && !this.hasSatisfies)) return undefined;
    const declared = isArray ? getElementType(list) : getDeclaredType(list);
    if (declared) return isUsableAtModuleScope(declared) ? getSourceText(declared) : undefined;
    const type = isInferred(list) || (isArray && hasUntypedHandler(list)) ? undefined : this.#getSdkType(request);
    const name = isArray ? (hasBuiltIns && type?.union) || type?.name : type?.record;
    return type && name ? this.#imports.referenceType(type.from, name) : undefined;
  }

  /** Undefined if its handler would lose the types of its parameters, so that the object has to stay. */
  getDefinitionType({ node, schema }: Definition, move: Move, request: Request | undefined): ConstantType | undefined {
    if (node.type !== "ObjectExpression" || skipParentWrappers(node) !== node || isInferred(node)) {
      return { isTypeSafe: true };
    }
    // The annotation moves with the declaration.
    if (move.variable) return { isTypeSafe: true };
    const declared = getDeclaredType(node);
    if (isUsableAtModuleScope(declared) && this.#namesTypes) {
      return { typing: "named", name: getSourceText(declared), isTypeSafe: true };
    }
    const type = declared || someNode(node, isFunction) ? undefined : this.#getSdkType(request);
    if (type?.record) return { isTypeSafe: false };
    const name = type && this.#imports.referenceType(type.from, (!schema && type.union) || type.name);
    const chosen: ConstantType = name ? { typing: "named", name, isTypeSafe: true } : this.#inferType(node, "tags");
    return chosen.name || !hasUntypedHandler(node) ? chosen : undefined;
  }

  getSchemaType(schema: Node, { form, sdk, node }: Definition, request: Request | undefined): ConstantType {
    if (schema.type !== "ObjectExpression" || (form === "object" && isInferred(node))) return { isTypeSafe: true };
    if (
      !schema.properties.some(
        (part) => part.type === "SpreadElement" || unwrapExpression(part.value).type !== "CallExpression",
      )
    ) {
      // A record of zod schemas.
      return { isTypeSafe: true };
    }
    const type = form === "object" ? this.#getSdkType(request) : undefined;
    if (type && !type.schemaKey) return { isTypeSafe: true };
    const name = type && this.#imports.referenceType(type.from, type.name);
    if (name && type.schemaKey) {
      return { typing: "named", name: this.#printIndexedType(name, type.schemaKey), isTypeSafe: true };
    }
    // Anthropic's helpers infer the handler's input from the schema's literal type.
    return this.#inferType(schema, form === "helper" && sdk === "anthropic" ? "const" : "tags");
  }
}
