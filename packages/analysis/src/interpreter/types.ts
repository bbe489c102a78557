import { getBindingImport } from "../ast/imports.ts";
import { isClass } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findTypeBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import { getTypeNames } from "../models/sdk-types.ts";
import { findExport, resolveProjectImport } from "../module-graph/exports.ts";
import { getSummaryInstance } from "./classes.ts";
import type { Frame } from "./frame.ts";
import type { Instance, Value } from "./values.ts";

const MAX_REEXPORTS = 8;

/** The project's own interface, alias or class that a type name refers to, in whichever file. */
export function resolveTypeDeclaration(name: Node, frame: Frame): Node | undefined {
  const [first = "", ...members] = getTypeNames(name);
  let binding: Binding | undefined = findTypeBinding(first, name);
  let imported = binding && getBindingImport(binding);
  let location = name;
  for (let reexportCount = 0; imported && reexportCount < MAX_REEXPORTS; reexportCount++) {
    const file = resolveProjectImport(frame.context.project, imported.specifier, location);
    const found = file && findExport(frame.context.project, file, imported.path[0] ?? members.shift() ?? "");
    if (!found || "expression" in found) return found?.expression;
    location = found.node;
    binding = "local" in found ? findTypeBinding(found.local, location) : undefined;
    imported = "from" in found ? found.from : binding && getBindingImport(binding);
  }
  return imported ? undefined : binding?.declaration;
}

/** The named type in an annotation, apart from a promise around it or a null beside it. */
function getSoleTypeName(type: Node | null | undefined): Node | undefined {
  if (type?.type === "TSTypeAnnotation") return getSoleTypeName(type.typeAnnotation);
  if (type?.type === "TSUnionType") {
    const present = type.types.filter((member) => !/^TS(Undefined|Null)Keyword$/.test(member.type));
    return present.length === 1 ? getSoleTypeName(present[0]) : undefined;
  }
  if (type?.type !== "TSTypeReference") return undefined;
  const isWrapper = /^(Promise|Readonly)$/.test(getTypeNames(type.typeName).join());
  return isWrapper ? getSoleTypeName(type.typeArguments?.params[0]) : type.typeName;
}

/** Any instance of the class that an annotation names. */
export function getInstanceOfType(type: Node | null | undefined, frame: Frame): Instance | undefined {
  const name = getSoleTypeName(type);
  const node = name && resolveTypeDeclaration(name, frame);
  return isClass(node) ? getSummaryInstance({ kind: "class", node, frame: frame.context.getFrameAt(node) }) : undefined;
}

/** Attaches `type` to an external value, or replaces the value by an instance if `type` is a class. */
export function applyDeclaredType(value: Value, type: Node | null | undefined, frame: Frame): Value {
  if (!type || value.kind !== "external" || value.type) return value;
  return getInstanceOfType(type, frame) ?? { ...value, type };
}
