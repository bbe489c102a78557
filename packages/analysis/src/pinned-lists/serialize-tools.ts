import { invoke } from "../interpreter/calls.ts";
import { isDeferred } from "../interpreter/deferred-tools.ts";
import type { Frame } from "../interpreter/frame.ts";
import { isTool } from "../interpreter/tools.ts";
import { createConstantThunk, UNKNOWN } from "../interpreter/values.ts";
import type { Value } from "../interpreter/values.ts";
import type { Member } from "./entries.ts";
import type { OrderList } from "./order-list.ts";
import { createToolFinder } from "./tool-finder.ts";
import { EXAMPLE_KEYS, HANDLER_KEYS, MARKER_KEYS } from "../models/sdk-models.ts";
import { requireExactEntries, JsonReader, requireSingleValue, NonConstantError } from "../serialization/json.ts";
import { readParameters, readSchemaCall } from "../serialization/schema.ts";
import { readToolField, readToolSchema } from "../serialization/tool-fields.ts";

/** What a tool sends to the provider, in one form for all SDKs; or why the source does not say. */
export type SerializedTool = { sent: object } | { reason: string };

/** Fields beside the name, description and schema that reach the model, or decide whether the tool does. */
const OTHER_FIELDS = ["strict", ...EXAMPLE_KEYS, "defer_loading", "deferLoading", "format"];

/** SDKs accept a function in place of a description or schema, and call it for each request. */
function callIfFunction(value: Value, frame: Frame): Value {
  return value.kind === "function" ? invoke(value, [createConstantThunk(UNKNOWN)], value.node, frame) : value;
}

function getFieldReaders(input: Value, frame: Frame, reader: JsonReader): [string, () => unknown][] {
  const tool = requireSingleValue(input);
  if (tool.kind === "collection" && !isTool(tool, frame) && readToolSchema(tool, frame).kind === "literal") {
    // A provider's built-in tool is sent as it is written.
    const sent = requireExactEntries(tool).filter(({ key = "" }) => ![...MARKER_KEYS, ...HANDLER_KEYS].includes(key));
    return sent.map(({ key = "", value }) => [key, () => reader.read(value())]);
  }
  if (tool.kind !== "collection" && tool.kind !== "instance") {
    throw new NonConstantError("is not in the project's source");
  }
  const others = tool.kind === "collection" ? OTHER_FIELDS : [];
  return [
    ["description", () => reader.read(callIfFunction(readToolField(tool, "description", frame), frame))],
    ["parameters", () => readParameters(callIfFunction(readToolSchema(tool, frame), frame), reader)],
    ...others.map((key): [string, () => unknown] => [key, () => reader.read(readToolField(tool, key, frame))]),
    // The AI SDK and LangChain keep the flag among a provider's options.
    ...(isDeferred(tool) ? [["defer_loading", () => true] satisfies [string, () => unknown]] : []),
  ];
}

function serializeTool(name: string, { value = UNKNOWN, frame }: Member): SerializedTool {
  let subject = "definition";
  try {
    frame.context.resetBudget();
    const sent: Record<string, unknown> = { name };
    for (const [key, read] of getFieldReaders(value, frame, new JsonReader(readSchemaCall))) {
      subject = key === "parameters" ? "schema" : key;
      sent[key] = read();
    }
    return { sent: JSON.parse(JSON.stringify(sent)) as object };
  } catch (error) {
    if (!(error instanceof NonConstantError)) throw error;
    const location = error.node ? ` (${frame.context.project.formatLocation(error.node)})` : "";
    return { reason: `its ${subject} ${error.message}${location}` };
  }
}

/** What each entry of a list sends. */
export function serializeToolList(list: OrderList): SerializedTool[] {
  const findTools = createToolFinder(list);
  return list.entries.map((entry) => {
    const { name } = entry;
    if (name === null) return { reason: "it is known only at run time" };
    const [first, ...others] = (entry.value ? [entry] : findTools(name)).map((tool) => serializeTool(name, tool));
    if (!first) return { reason: "no definition with that name was found" };
    const agree = others.every((other) => JSON.stringify(other) === JSON.stringify(first));
    return agree ? first : { reason: "several different definitions have that name" };
  });
}
