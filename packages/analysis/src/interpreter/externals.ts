import { getQualifiedName } from "../models/qualified-names.ts";
import { SCHEMA_LIBRARIES } from "../models/schemas.ts";
import { BUILT_INS } from "./built-ins.ts";
import type { Call } from "./calls.ts";
import { asCollection } from "./collections.ts";
import { callOnCollection, LIST_METHODS } from "./list-methods.ts";
import { readMember } from "./members.ts";
import { callSchema } from "./scalar-methods.ts";
import { createDerived, createExternal, UNKNOWN } from "./values.ts";
import type { ExternalValue, Value } from "./values.ts";

const SCHEMA_CONVERTERS = /^(?:ai|@ai-sdk\/[\w-]+):(?:json|zod|valibot|as)Schema$|^@valibot\/to-json-schema:/;
const LODASH_PREFIX = /^(?:lodash(?:-es)?|es-toolkit(?:\/compat)?|remeda)(?:[/.](\w+)(?:\.js)?)?:(?:_\.)?/;
/** Pure functions that serialization can compute from their arguments. */
const TEXT_FUNCTIONS = /^:JSON\.stringify$|^(?:dedent|ts-dedent|outdent):/;
const MATH_FUNCTIONS = /^:Math\.(?!random$)/;

/** A call of a global, of a third-party function, or of an unresolved callee. */
export function callExternal({ module, path }: ExternalValue, call: Call): Value {
  const { node, args } = call;
  if (module !== undefined) {
    const name = getQualifiedName(module, path);
    const builtIn = BUILT_INS.get(name.replace(LODASH_PREFIX, "lodash:$1"));
    if (builtIn) return builtIn(call);
    if (SCHEMA_LIBRARIES.test(module) || SCHEMA_CONVERTERS.test(name)) {
      return callSchema(undefined, path.at(-1) ?? "", call);
    }
    if (TEXT_FUNCTIONS.test(name)) return createDerived(node, "text", args);
    if (MATH_FUNCTIONS.test(name)) return createDerived(node, "operation", args);
  }
  return createExternal(node, { module, path: [...path, "()"], args });
}

export function callOnExternal(receiver: ExternalValue, method: string, call: Call): Value {
  const { node, args, frame } = call;
  const isLibrary = receiver.module !== undefined && !receiver.path.includes("()");
  // An array is sorted by a function. A database query is sorted by a field's name, or an object of those.
  const criterionKind = method === "sort" && !isLibrary ? args[0]?.value().kind : undefined;
  const sortsInDatabase = criterionKind === "collection" || criterionKind === "literal";
  if (LIST_METHODS.test(method) && !isLibrary && !sortsInDatabase) {
    return callOnCollection(asCollection(receiver, node, frame), method, call) ?? UNKNOWN;
  }
  return callExternal(readMember(receiver, method, node.callee, frame) as ExternalValue, call);
}
