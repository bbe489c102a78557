import { getConstructor, getPropertyName, isCall, isClass, walk } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { getBoundIdentifiers } from "../ast/scope.ts";
import { getDefinitionAt } from "../models/definition-index.ts";
import { ENVELOPE_KEYS, HANDLER_KEYS, LOOSE_SCHEMA_KEYS, TOOL_SCHEMA_KEYS } from "../models/sdk-models.ts";
import { findSdkByAnnotation } from "../models/sdk-types.ts";
import { isMcpListing } from "../models/unordered-sources.ts";
import { getInheritanceChain, readField } from "./classes.ts";
import type { Frame } from "./frame.ts";
import { resolveTypeDeclaration } from "./types.ts";
import { flattenUnion, getStringConstant } from "./values.ts";
import type { Collection, Entry, Value } from "./values.ts";

/** The record that holds a tool's fields, inside its provider's envelope if it has one. */
export function unwrapEnvelope(tool: Collection): Collection {
  const inner = tool.entries.find(({ key }) => ENVELOPE_KEYS.includes(key ?? ""))?.value();
  return inner?.kind === "collection" ? inner : tool;
}

/** A tool's own name, if it has one and that is a constant. In a record of tools the key counts instead. */
export function getToolName(tool: Value): string | undefined {
  if (tool.kind === "instance") {
    return getStringConstant(readField(tool, "name")) ?? getStringConstant(readField(tool, "id"));
  }
  if (tool.kind !== "collection") return undefined;
  const { entries } = unwrapEnvelope(tool);
  // An `id` beside a name is not sent.
  const entry = entries.find(({ key }) => key === "name") ?? entries.find(({ key }) => key === "id");
  return entry && getStringConstant(entry.value());
}

function getMemberNames(declaration: Node, frame: Frame, depth: number): string[] {
  const names: string[] = [];
  const inherit = (name: Node | null): void => {
    const base = name && depth > 0 ? resolveTypeDeclaration(name, frame) : undefined;
    if (base) names.push(...getMemberNames(base, frame, depth - 1));
  };
  if (isClass(declaration)) {
    inherit(declaration.superClass);
    const parameters = ((getConstructor(declaration)?.params ?? []) as Node[])
      .flatMap(getBoundIdentifiers)
      .map(({ name }) => name);
    return [...names, ...parameters, ...declaration.body.body.flatMap((member) => getPropertyName(member) ?? [])];
  }
  walk(declaration, (node) => {
    if (node.type === "TSInterfaceHeritage") inherit(node.expression);
    if (node.type === "TSTypeReference") inherit(node.typeName);
    if (node.type === "TSTypeReference" && findSdkByAnnotation(node)) names.push("description", "inputSchema");
    const key = getPropertyName(node);
    if (key !== undefined) names.push(key);
    return key === undefined && node.type !== "TSTypeParameterDeclaration";
  });
  return names;
}

/** Whether an annotation names an SDK's tool type, or a type of the project with a tool's fields. */
function isToolType(type: Node | null | undefined, frame: Frame): boolean {
  if (!type) return false;
  if (findSdkByAnnotation(type)) return true;
  const names = getMemberNames(type, frame, 3);
  const has = (keys: string[]): boolean => keys.some((key) => names.includes(key));
  return (
    has(["description"]) && (has([...TOOL_SCHEMA_KEYS, "schema"]) || (has(LOOSE_SCHEMA_KEYS) && has(HANDLER_KEYS)))
  );
}

export function isTool(value: Value, frame: Frame): boolean {
  return flattenUnion(value).some((member) => {
    if (member.kind === "collection") return member.tool !== undefined;
    if (member.kind === "external") return isToolType(member.type, frame);
    return (
      member.kind === "instance" &&
      getInheritanceChain(member).some(({ node }) => getDefinitionAt(node, frame.context.project))
    );
  });
}

/** Enough entries to tell what a list holds, without reading the file of every one. */
const SAMPLE_SIZE = 6;

function isListing(value: Value | undefined): boolean {
  return value?.kind === "external" && isCall(value.node) && isMcpListing(value.node, value.module);
}

export function containsTools({ tool, entries }: Collection, frame: Frame): boolean {
  const isToolEntry = ({ value, spreadSource, sourceEntry }: Entry): boolean =>
    (!sourceEntry && isListing(spreadSource)) || isTool(value(), frame);
  return tool === undefined && entries.slice(0, SAMPLE_SIZE).some(isToolEntry);
}
