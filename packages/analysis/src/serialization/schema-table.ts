type Json = Record<string, unknown>;

export type Shape = Map<string, Schema>;

export interface Schema {
  json: Json;
  /** Whether an object may leave it out. */
  optional?: boolean;
  /** An object's properties. */
  shape?: Shape;
}

/** A call's arguments, by position. Each is read only if asked for, so error messages need not be constants. */
export interface Arguments {
  count: number;
  json(index: number): unknown;
  schema(index: number): Schema;
  schemas(index: number): Schema[];
  shape(index: number): Shape;
  /** The `description` in an argument of options, if there is one. */
  description(index: number): unknown;
}

type Constructor = (args: Arguments) => Schema;
type Method = (schema: Schema, args: Arguments) => Schema;

function createTable<Entry>(entries: Record<string, Entry>): Map<string, Entry> {
  return new Map(Object.entries(entries).flatMap(([names, entry]) => names.split(" ").map((name) => [name, entry])));
}

function addKeywords(schema: Schema, keywords: unknown): Schema {
  return { ...schema, json: { ...schema.json, ...(keywords as Json | undefined) } };
}

export function createObjectSchema(shape: Shape, keywords?: Json): Schema {
  const properties = Object.fromEntries([...shape].map(([key, { json }]) => [key, json]));
  const required = [...shape].flatMap(([key, { optional }]) => (optional ? [] : key));
  const json = { type: "object", properties, required: required.length > 0 ? required : undefined, ...keywords };
  return { json, shape };
}

/** An object with other properties. As in zod, it stays as strict as it was and loses its description. */
function mapShape(
  { shape = new Map(), json }: Schema,
  change: (properties: [string, Schema][]) => [string, Schema][],
): Schema {
  return createObjectSchema(new Map(change([...shape])), { additionalProperties: json.additionalProperties });
}

function setOptional(schema: Schema, optional: boolean, mask?: unknown): Schema {
  const applies = (key: string): boolean => !mask || Boolean((mask as Json)[key]);
  return mapShape(schema, (properties) =>
    properties.map(([key, value]) => [key, applies(key) ? { ...value, optional } : value]),
  );
}

const pickProperties = (schema: Schema, keys: string[]): Schema =>
  mapShape(schema, () =>
    keys.flatMap((key) => (schema.shape?.has(key) ? [[key, schema.shape.get(key) as Schema]] : [])),
  );
const omitProperties = (schema: Schema, keys: string[]): Schema =>
  mapShape(schema, (all) => all.filter(([key]) => !keys.includes(key)));
const makeOptional = (schema: Schema): Schema => ({ ...schema, optional: true });
const combineSchemas = (keyword: string, schemas: Schema[]): Schema => ({
  json: { [keyword]: schemas.map(({ json }) => json) },
});
const makeNullable = (schema: Schema): Schema => ({
  ...combineSchemas("anyOf", [schema, createTypedSchema("null")]),
  optional: schema.optional,
});
const createTypedSchema = (type: string, keywords?: Json): Schema => ({ json: { type, ...keywords } });
const createArraySchema = ({ json }: Schema): Schema => createTypedSchema("array", { items: json });
const createConstSchema = (value: unknown): Schema =>
  Array.isArray(value)
    ? createEnumSchema(value)
    : createTypedSchema(value === null ? "null" : typeof value, { const: value });

function createEnumSchema(members: unknown): Schema {
  const values = Object.values(members as object);
  return createTypedSchema(typeof values[0], { enum: values });
}

/** `min` and `max` bound a length, a count or a number, depending on the type. */
function addBound(schema: Schema, side: "min" | "max", limit: unknown): Schema {
  const suffix = schema.json.type === "string" ? "Length" : schema.json.type === "array" ? "Items" : "imum";
  return addKeywords(schema, { [side + suffix]: limit });
}

const FORMATS = Object.entries({
  email: "email",
  url: "uri",
  "uuid guid": "uuid",
  datetime: "date-time",
  time: "time",
  duration: "duration",
  ipv4: "ipv4",
  ipv6: "ipv6",
  base64: "base64",
  cuid: "cuid",
  cuid2: "cuid2",
  ulid: "ulid",
  nanoid: "nanoid",
});

/** zod 3 takes a description among the options at `index`. */
function withZodOptions(index: number, construct: Constructor): Constructor {
  return (args) => addKeywords(construct(args), { description: args.description(index) });
}

/** TypeBox writes the options at `index` into the schema. */
function withTypeBoxOptions(index: number, construct: Constructor): Constructor {
  return (args) => addKeywords(construct(args), args.json(index));
}

const readKeys = (args: Arguments, index: number): string[] => args.json(index) as string[];

export const CONSTRUCTORS = createTable<Constructor>({
  ...Object.fromEntries(
    ["string", "number", "boolean", "null"].map((type) => [type, withZodOptions(0, () => createTypedSchema(type))]),
  ),
  ...Object.fromEntries(
    FORMATS.map(([names, format]) => [names, withZodOptions(0, () => createTypedSchema("string", { format }))]),
  ),
  int: withZodOptions(0, () => createTypedSchema("integer")),
  date: withZodOptions(0, () => createTypedSchema("string", { format: "date" })),
  "any unknown": withZodOptions(0, () => ({ json: {} })),
  literal: withZodOptions(1, (args) => createConstSchema(args.json(0))),
  "enum nativeEnum": withZodOptions(1, (args) => createEnumSchema(args.json(0))),
  array: withZodOptions(1, (args) => createArraySchema(args.schema(0))),
  tuple: (args) => createTypedSchema("array", { ...combineSchemas("prefixItems", args.schemas(0)).json }),
  object: withZodOptions(1, (args) => createObjectSchema(args.shape(0))),
  strictObject: (args) => createObjectSchema(args.shape(0), { additionalProperties: false }),
  looseObject: (args) => createObjectSchema(args.shape(0), { additionalProperties: {} }),
  record: (args) =>
    args.count === 1
      ? createTypedSchema("object", { additionalProperties: args.schema(0).json })
      : createTypedSchema("object", { propertyNames: args.schema(0).json, additionalProperties: args.schema(1).json }),
  union: withZodOptions(1, (args) => combineSchemas("anyOf", args.schemas(0))),
  discriminatedUnion: withZodOptions(2, (args) => combineSchemas("oneOf", args.schemas(1))),
  intersection: (args) => combineSchemas("allOf", [args.schema(0), args.schema(1)]),
  "optional Optional": (args) => makeOptional(args.schema(0)),
  nullable: (args) => makeNullable(args.schema(0)),
  nullish: (args) => makeOptional(makeNullable(args.schema(0))),
  preprocess: (args) => args.schema(1),
  "lazy Readonly Unsafe jsonSchema zodSchema asSchema toJSONSchema zodToJsonSchema": (args) => args.schema(0),

  ...Object.fromEntries(
    ["String", "Number", "Integer", "Boolean", "Null"].map((name) => [
      name,
      withTypeBoxOptions(0, () => createTypedSchema(name.toLowerCase())),
    ]),
  ),
  "Any Unknown": withTypeBoxOptions(0, () => ({ json: {} })),
  Literal: withTypeBoxOptions(1, (args) => createConstSchema(args.json(0))),
  Enum: withTypeBoxOptions(1, (args) => createEnumSchema(args.json(0))),
  Array: withTypeBoxOptions(1, (args) => createArraySchema(args.schema(0))),
  Tuple: withTypeBoxOptions(1, (args) => createTypedSchema("array", combineSchemas("items", args.schemas(0)).json)),
  Object: withTypeBoxOptions(1, (args) => createObjectSchema(args.shape(0))),
  Record: withTypeBoxOptions(2, (args) =>
    createTypedSchema("object", { propertyNames: args.schema(0).json, additionalProperties: args.schema(1).json }),
  ),
  Union: withTypeBoxOptions(1, (args) => combineSchemas("anyOf", args.schemas(0))),
  Intersect: withTypeBoxOptions(1, (args) => combineSchemas("allOf", args.schemas(0))),
  Partial: withTypeBoxOptions(1, (args) => setOptional(args.schema(0), true)),
  Required: withTypeBoxOptions(1, (args) => setOptional(args.schema(0), false)),
  Pick: withTypeBoxOptions(2, (args) => pickProperties(args.schema(0), readKeys(args, 1))),
  Omit: withTypeBoxOptions(2, (args) => omitProperties(args.schema(0), readKeys(args, 1))),
});

const createKeywordMethod =
  (name: string): Method =>
  (schema, args) =>
    addKeywords(schema, { [name]: args.json(0) });
const createFixedMethod =
  (keywords: Json): Method =>
  (schema) =>
    addKeywords(schema, keywords);
const createPatternMethod =
  (write: (text: unknown) => string): Method =>
  (schema, args) => {
    const written = { pattern: write(args.json(0)) };
    return addKeywords(
      schema,
      schema.json.pattern ? { allOf: [...((schema.json.allOf as Json[] | undefined) ?? []), written] } : written,
    );
  };

export const METHODS = createTable<Method>({
  ...Object.fromEntries(FORMATS.map(([names, format]) => [names, createFixedMethod({ format })])),
  date: createFixedMethod({ format: "date" }),
  // These act on the value that the model sent, and are not part of the JSON Schema.
  "refine superRefine check transform pipe brand trim toLowerCase toUpperCase finite strip toJSONSchema": (schema) =>
    schema,
  optional: makeOptional,
  nullable: makeNullable,
  nullish: (schema) => makeOptional(makeNullable(schema)),
  describe: createKeywordMethod("description"),
  meta: (schema, args) => addKeywords(schema, args.json(0)),
  "default prefault": (schema, args) => makeOptional(addKeywords(schema, { default: args.json(0) })),
  catch: createKeywordMethod("default"),
  readonly: createFixedMethod({ readOnly: true }),

  "min gte": (schema, args) => addBound(schema, "min", args.json(0)),
  "max lte": (schema, args) => addBound(schema, "max", args.json(0)),
  length: (schema, args) => addBound(addBound(schema, "min", args.json(0)), "max", args.json(0)),
  nonempty: (schema) => addBound(schema, "min", 1),
  gt: createKeywordMethod("exclusiveMinimum"),
  lt: createKeywordMethod("exclusiveMaximum"),
  "multipleOf step": createKeywordMethod("multipleOf"),
  "int safe": createFixedMethod({ type: "integer" }),
  positive: createFixedMethod({ exclusiveMinimum: 0 }),
  negative: createFixedMethod({ exclusiveMaximum: 0 }),
  nonnegative: createFixedMethod({ minimum: 0 }),
  nonpositive: createFixedMethod({ maximum: 0 }),
  regex: createPatternMethod(String),
  includes: createPatternMethod(String),
  startsWith: createPatternMethod((text) => `^${String(text)}.*`),
  endsWith: createPatternMethod((text) => `.*${String(text)}$`),

  array: createArraySchema,
  or: (schema, args) => combineSchemas("anyOf", [schema, args.schema(0)]),
  and: (schema, args) => combineSchemas("allOf", [schema, args.schema(0)]),
  "extend safeExtend merge": (schema, args) => mapShape(schema, (properties) => [...properties, ...args.shape(0)]),
  pick: (schema, args) => pickProperties(schema, Object.keys(args.json(0) as Json)),
  omit: (schema, args) => omitProperties(schema, Object.keys(args.json(0) as Json)),
  partial: (schema, args) => setOptional(schema, true, args.json(0)),
  required: (schema, args) => setOptional(schema, false, args.json(0)),
  strict: createFixedMethod({ additionalProperties: false }),
  "passthrough loose": createFixedMethod({ additionalProperties: {} }),
  catchall: (schema, args) => addKeywords(schema, { additionalProperties: args.schema(0).json }),
});
