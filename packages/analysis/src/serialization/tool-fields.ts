import { getInheritanceChain } from "../interpreter/classes.ts";
import { evaluate } from "../interpreter/expressions.ts";
import type { Frame } from "../interpreter/frame.ts";
import { readMember } from "../interpreter/members.ts";
import { unwrapEnvelope, isTool } from "../interpreter/tools.ts";
import { flattenUnion, getStringConstant, UNDEFINED } from "../interpreter/values.ts";
import type { Value } from "../interpreter/values.ts";
import { getDefinitionAt } from "../models/definition-index.ts";
import { SCHEMA_KEYS, SDKS } from "../models/sdk-models.ts";

/** A field of a tool, inside its provider's envelope if it has one. */
export function readToolField(tool: Value, key: string, frame: Frame): Value {
  if (tool.kind !== "collection" && tool.kind !== "instance") return tool;
  return readMember(tool.kind === "collection" ? unwrapEnvelope(tool) : tool, key, tool.node, frame);
}

/** The value of a tool's schema, under whichever key it has it. */
export function readToolSchema(tool: Value, frame: Frame): Value {
  if (tool.kind === "collection") {
    const key = SCHEMA_KEYS.find((candidate) => unwrapEnvelope(tool).entries.some((entry) => entry.key === candidate));
    return readToolField(tool, key ?? "parameters", frame);
  }
  if (tool.kind !== "instance") return tool;
  for (const { node, construction } of getInheritanceChain(tool)) {
    const schema = getDefinitionAt(node, frame.context.project)?.schema;
    if (construction && schema?.parent?.type === "CallExpression") return evaluate(schema, construction);
  }
  const candidates = SCHEMA_KEYS.map((key) => readToolField(tool, key, frame));
  return candidates.find(({ kind }) => kind !== "external") ?? candidates[0] ?? UNDEFINED;
}

/** The name under which a tool is sent. `key` is its key, if it is in a record. */
export function getSentName(tool: Value, key: string | undefined, frame: Frame): string | undefined {
  const sdk = tool.kind === "collection" ? tool.tool?.sdk : undefined;
  if (key !== undefined && sdk && SDKS[sdk].keyedByName) return key;
  const readString = (name: string): string | undefined => getStringConstant(readToolField(tool, name, frame));
  // A provider's built-in tool has a type in place of a name.
  const readType = (): string | undefined => (isTool(tool, frame) ? undefined : readString("type"));
  return readString("name") ?? key ?? readString("id") ?? readType();
}

/** Every name under which a tool may be sent. Empty unless each of them is a constant. */
export function getSentNames(tool: Value, key: string | undefined, frame: Frame): string[] {
  const name = getSentName(tool, key, frame);
  if (name !== undefined) return [name];
  const names = flattenUnion(readToolField(tool, "name", frame)).map(getStringConstant);
  return names.every((alternative) => alternative !== undefined) ? names : [];
}
