import { setCacheControlOption } from "./ai-sdk-marker.ts";
import { isList, type ToolCollection } from "./collection.ts";
import { isPlainObject } from "./objects.ts";
import { getNested, isObject, omitKeys, type JsonObject } from "./prefix/json.ts";
import type { Segment } from "./prefix/model.ts";
import { readTools, getToolName } from "./prefix/tools.ts";

/** What an SDK reads from a tool that is a class instance, as LangChain's and Mastra's are. */
const INSTANCE_FIELDS = ["name", "description", "schema", "parameters", "inputSchema", "input_schema", "strict"];

/** Fields of a framework's tool that stay in the process. */
const LOCAL_FIELDS = ["outputSchema", "contextSchema", "needsApproval"];

/** A snapshot of the part of each tool that reaches the provider: no handlers and no cache markers. */
export function snapshotTools(tools: ToolCollection): Segment[] {
  const definitions = isList(tools)
    ? tools.map((tool) => serializeTool(tool, getToolName(tool)))
    : Object.entries(tools).map(([name, tool]) => ({
        ...(serializeTool(setCacheControlOption(tool, undefined), name) as object),
        name,
      }));
  return readTools(definitions, "tools");
}

function serializeTool(tool: unknown, name: string | undefined): unknown {
  if (!isObject(tool)) throw new TypeError(`Expected a tool definition, but found ${typeof tool}.`);
  const createSerializationError = (reason: string): TypeError =>
    new TypeError(`Cannot serialize the tool ${JSON.stringify(name)}: ${reason}.`);
  if (typeof tool.description === "function") throw createSerializationError("its description is a function");

  const fields = isPlainObject(tool)
    ? omitKeys(tool, LOCAL_FIELDS)
    : Object.fromEntries(INSTANCE_FIELDS.map((key) => [key, tool[key]]));
  // The replacer reads its holder, because `value` has already been through a schema's own `toJSON`.
  const text = JSON.stringify(fields, function (this: JsonObject, key, value: unknown) {
    const standard = getStandardSchema(this[key]);
    if (!standard) return value;
    const converter = getNested(standard, "jsonSchema") as { input(options: object): unknown } | undefined;
    if (!converter) {
      throw createSerializationError(`its ${key} does not implement Standard JSON Schema, so convert it first`);
    }
    return converter.input({ target: "draft-07" });
  });
  return JSON.parse(text);
}

/** A schema library's interface. JSON Schema that zod has converted has a non-enumerable one too, but is sent unchanged. */
function getStandardSchema(value: unknown): unknown {
  if (isPlainObject(value) && !Object.prototype.propertyIsEnumerable.call(value, "~standard")) return undefined;
  return (value as JsonObject | null | undefined)?.["~standard"];
}
