import path from "node:path";
import { resolveInitializer } from "../ast/initializers.ts";
import { getCalleeName, getMemberName, getMemberPath, getStringValue, isCall, walk } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getSourceFile, getSourceText } from "../ast/source-file.ts";
import { createCollection } from "../interpreter/collections.ts";
import type { Frame } from "../interpreter/frame.ts";
import { createLiteral, createThunk } from "../interpreter/values.ts";
import type { Derived, Literal, Value } from "../interpreter/values.ts";
import type { Project } from "../project/project.ts";
import { JsonReader, NonConstantError } from "../serialization/json.ts";
import { readSchemaCall } from "../serialization/schema.ts";

function readJsonFile(project: Project, file: string): unknown {
  return project.memoizePerSnapshot(`JSON of ${file}`, () => {
    try {
      return JSON.parse(project.getText(file) ?? "") as unknown;
    } catch {
      return undefined;
    }
  });
}

function getJsonMember(json: unknown, key: string | undefined): unknown {
  const hasKey = typeof json === "object" && json !== null && key !== undefined && Object.hasOwn(json, key);
  return hasKey ? (json as Record<string, unknown>)[key] : undefined;
}

/** The JSON file that the argument of `JSON.parse` reads, if its path is written as string literals. */
function findReadFile(project: Project, argument: Node): string | undefined {
  const initializer = resolveInitializer(argument);
  const call = initializer.type === "AwaitExpression" ? initializer.argument : initializer;
  if (!isCall(call) || !/^readFile(?:Sync)?$/.test(getCalleeName(call)) || !call.arguments[0]) return undefined;
  const filePath = resolveInitializer(call.arguments[0]);
  const segments: string[] = [];
  walk(filePath, (node) => void (node.type === "Literal" && segments.push(getStringValue(node) ?? "")));
  const isModuleRelative = /import\.meta|__dirname/.test(getSourceText(filePath));
  const directory = isModuleRelative ? path.dirname(getSourceFile(call).path) : project.root;
  return segments.at(-1)?.endsWith(".json") ? path.join(directory, ...segments) : undefined;
}

function readEnumValues(schema: Derived): unknown[] | undefined {
  try {
    const values = getJsonMember(new JsonReader(readSchemaCall).read(schema), "enum");
    return Array.isArray(values) ? values : undefined;
  } catch (error) {
    if (error instanceof NonConstantError) return undefined;
    throw error;
  }
}

function readStaticData(project: Project, value: Value | undefined): unknown {
  if (value?.kind === "external" && value.node && value.module?.startsWith(".") && value.module.endsWith(".json")) {
    const json = readJsonFile(project, path.resolve(path.dirname(getSourceFile(value.node).path), value.module));
    return value.path.slice(value.path[0] === "default" ? 1 : 0).reduce(getJsonMember, json);
  }
  if (value?.kind !== "derived") return undefined;
  const { node, inputs } = value;
  if (isCall(node) && getMemberPath(node.callee).join(".") === "JSON.parse" && node.arguments[0]) {
    const file = findReadFile(project, node.arguments[0]);
    return file && readJsonFile(project, file);
  }
  if (node.type !== "MemberExpression") return undefined;
  const [object, key] = [inputs[0]?.value(), getMemberName(node)];
  if (object?.kind === "derived" && object.role === "schema" && (key === "options" || key === "enum")) {
    const values = readEnumValues(object);
    return key === "options" ? values : values && Object.fromEntries(values.map((name) => [name, name]));
  }
  return getJsonMember(readStaticData(project, object), key);
}

function convertJson(json: unknown, node: Node, frame: Frame): Value {
  if (typeof json !== "object" || json === null) return createLiteral(json as Literal["value"]);
  const isArray = Array.isArray(json);
  const entries = Object.entries(json).map(([key, member]) => ({
    node,
    key: isArray ? undefined : key,
    value: createThunk(() => convertJson(member, node, frame)),
    guards: [],
  }));
  return createCollection(isArray ? "array" : "record", node, frame, entries);
}

/**
 * The constant behind `value` if it comes from a JSON file or a zod enum, with its entries attributed to `node`. The
 * interpreter leaves both unresolved, since the other rules treat such data as configuration.
 */
export function resolveStaticData(value: Value, node: Node, frame: Frame): Value | undefined {
  const json = readStaticData(frame.context.project, value);
  return json === undefined ? undefined : convertJson(json, node, frame);
}
