import { UNDEFINED } from "../interpreter/values.ts";
import type { Collection, Derived, Value } from "../interpreter/values.ts";
import { getCalleeName, isCall, isFunction, getMemberName, getRootObject, unwrapExpression } from "../ast/nodes.ts";
import { getImportPath } from "../ast/imports.ts";
import { requireExactEntries, requireSingleValue, createRuntimeValueError, NonConstantError } from "./json.ts";
import type { JsonReader } from "./json.ts";
import { CONSTRUCTORS, METHODS, createObjectSchema } from "./schema-table.ts";
import type { Arguments, Schema, Shape } from "./schema-table.ts";

function isSchemaCall(value: Value): value is Derived {
  return value.kind === "derived" && value.role === "schema";
}

/** The properties in a record of schemas, or in an object schema's `shape`. */
function readShape(input: Value, reader: JsonReader): Shape {
  const value = requireSingleValue(input);
  if (isSchemaCall(value)) {
    const isShape = value.node.type === "MemberExpression" && getMemberName(value.node) === "shape";
    const { shape } = readSchema(isShape ? (value.inputs[0]?.value() as Value) : value, reader);
    if (shape) return shape;
  }
  if (value.kind !== "collection") throw createRuntimeValueError(value);
  const properties = value.entries.flatMap((entry): [string, Schema][] => {
    if (entry.spreadSource && isSchemaCall(entry.spreadSource) && entry.guards.length === 0) {
      return [...readShape(entry.spreadSource, reader)];
    }
    requireExactEntries({ ...value, entries: [entry] });
    return [[entry.key ?? "", readSchema(entry.value(), reader)]];
  });
  return new Map(properties);
}

function createArgumentReader(operands: Derived["inputs"], reader: JsonReader): Arguments {
  const getArgument = (index: number): Value => operands[index]?.value() ?? UNDEFINED;
  return {
    count: operands.length,
    json: (index) => reader.read(getArgument(index)),
    schema: (index) => readSchema(getArgument(index), reader),
    shape: (index) => (operands[index] ? readShape(getArgument(index), reader) : new Map()),
    schemas: (index) => {
      const list = requireSingleValue(getArgument(index));
      if (list.kind !== "collection") throw createRuntimeValueError(list);
      return requireExactEntries(list).map(({ value }) => readSchema(value(), reader));
    },
    description: (index) => {
      const options = requireSingleValue(getArgument(index));
      const entry =
        options.kind === "collection" ? options.entries.find(({ key }) => key === "description") : undefined;
      return entry && reader.read(entry.value());
    },
  };
}

function buildSchema({ node, inputs }: Derived, reader: JsonReader): Schema {
  const [first] = inputs;
  if (node.type === "MemberExpression" && first) {
    const property = readShape(first.value(), reader).get(getMemberName(node) ?? "");
    if (property) return property;
  }
  if (!isCall(node)) throw new NonConstantError("is computed in a way that is not followed", node);
  const name = getCalleeName(node);
  if (first?.node === node.callee) {
    // `check` takes callbacks, which stay in the process, and constraints, which do not.
    const hidesConstraints =
      name === "check" && !node.arguments.every((argument) => isFunction(unwrapExpression(argument)));
    const method = hidesConstraints ? undefined : METHODS.get(name);
    if (method) return method(readSchema(first.value(), reader), createArgumentReader(inputs.slice(1), reader));
  } else if (!/^(valibot|arktype)/.test(getImportPath(getRootObject(node.callee))?.specifier ?? "")) {
    const constructor = CONSTRUCTORS.get(name);
    if (constructor) return constructor(createArgumentReader(inputs, reader));
  }
  throw new NonConstantError(`calls ${name}, whose JSON Schema is not known`, node);
}

function readSchema(input: Value, reader: JsonReader): Schema {
  const value = requireSingleValue(input);
  if (isSchemaCall(value)) return reader.nested(() => buildSchema(value, reader));
  const json = reader.read(value);
  if (typeof json !== "object" || json === null) throw createRuntimeValueError(value);
  return { json: { ...json } };
}

/** The JSON Schema that a zod or TypeBox expression converts to, less what the converter adds of its own. */
export function readSchemaCall(value: Derived, reader: JsonReader): unknown {
  return readSchema(value, reader).json;
}

/** A tool's parameters: JSON Schema, a schema library's object, or MCP's bare record of zod schemas. */
export function readParameters(input: Value, reader: JsonReader): unknown {
  const value = requireSingleValue(input);
  const isShape =
    value.kind === "collection"
      ? value.entries.some((entry) => isSchemaCall(entry.spreadSource ?? entry.value())) && !isJsonSchema(value)
      : isSchemaCall(value) && value.node.type === "MemberExpression" && getMemberName(value.node) === "shape";
  return isShape ? createObjectSchema(readShape(value, reader)).json : reader.read(value);
}

function isJsonSchema({ entries }: Collection): boolean {
  return entries.some(({ key, value }) => key === "type" && value().kind === "literal");
}
