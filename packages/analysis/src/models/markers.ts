import { getImportPath } from "../ast/imports.ts";
import { resolveBinding } from "../ast/scope.ts";
import { getOwnFieldName } from "../ast/slices.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getMutationAt } from "../ast/mutations.ts";
import {
  findProperty,
  getMemberName,
  getPropertyName,
  getStringValue,
  isCall,
  isFunction,
  isNullishLiteral,
  getRootObject,
  skipParentWrappers,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { memoize } from "../memoize.ts";
import { HISTORY_KEYS, MARKER_KEYS, SYSTEM_KEYS } from "./sdk-models.ts";

/** Anthropic and Bedrock reject a request with more markers. */
export const MAX_MARKERS = 4;

/** The sections of a prefix, in order. */
export const SECTIONS = ["tools", "system", "messages"] as const;
export type Section = (typeof SECTIONS)[number];

/** Fields whose keys are provider names. */
export const PROVIDER_OPTIONS_KEYS = ["providerOptions", "providerMetadata", "experimental_providerMetadata"];

/** The marker keys that an AI SDK adapter reads under each provider name. */
export const ADAPTER_MARKER_KEYS = new Map([
  ["anthropic", ["cacheControl", "cache_control"]],
  ["bedrock", ["cachePoint"]],
  ["amazonBedrock", ["cachePoint"]],
]);

/** Code that sets a cache marker. */
export interface MarkerSite {
  /** The property or the assignment. */
  node: Node;
  key: string;
  value: Node;
  /** For an assignment, the object that receives the marker. */
  target?: Node;
}

export function getSection(key: string | undefined): Section | undefined {
  if (key === "tools" || key === "toolConfig") return "tools";
  return SYSTEM_KEYS.includes(key ?? "") ? "system" : HISTORY_KEYS.includes(key ?? "") ? "messages" : undefined;
}

/** False for an HTTP header, a schema, a flag, and a marker that is copied from another object. */
function mayBeNewMarker(node: Node): boolean {
  const value = resolveInitializer(node);
  if (value.type === "ObjectExpression") {
    const type = findProperty(value, "type")?.value;
    // A converter takes the type from its input.
    if (type) return resolveBinding(getRootObject(type))?.kind !== "parameter";
    return value.properties[0]?.type === "SpreadElement";
  }
  if (value.type === "ConditionalExpression") {
    return [value.consequent, value.alternate].some((branch) => branch.end <= node.end && mayBeNewMarker(branch));
  }
  if (value.type === "MemberExpression") {
    return getOwnFieldName(value) !== undefined || !MARKER_KEYS.includes(getMemberName(value) ?? "");
  }
  if (isCall(value)) return getImportPath(getRootObject(value.callee))?.specifier !== "zod";
  return !isNullishLiteral(value) && !isFunction(value) && !/Literal$|^ArrayExpression$/.test(value.type);
}

/** The site that `node`, a property or an assignment, is. */
export function getMarkerSite(node: Node): MarkerSite | undefined {
  let site: MarkerSite | undefined;
  if (node.type === "Property" && node.parent?.type === "ObjectExpression") {
    site = { node, key: getPropertyName(node) ?? "", value: node.value };
  } else if (node.type === "AssignmentExpression") {
    const left = unwrapExpression(node.left);
    if (left.type === "MemberExpression" && left.object.type !== "ThisExpression") {
      site = { node, key: getMemberName(left) ?? "", value: node.right, target: left.object };
    }
  }
  return site && MARKER_KEYS.includes(site.key) && mayBeNewMarker(site.value) ? site : undefined;
}

/** The properties and member accesses in `file` that are named one of `keys`, quoted or not. */
export function findFields(file: SourceFile, keys: readonly string[]): Node[] {
  const unquoted = file.getIdentifiersIn(keys).flatMap((id) => {
    const { parent } = id;
    const isName =
      parent?.type === "Property" ? parent.key === id : parent?.type === "MemberExpression" && parent.property === id;
    return isName && parent ? parent : [];
  });
  const quoted = file.objects.flatMap(({ properties }) =>
    properties.filter((property) => "key" in property && keys.includes(getStringValue(property.key) ?? "")),
  );
  return [...new Set([...unquoted, ...quoted])];
}

export const findMarkerSites = memoize((file: SourceFile): MarkerSite[] =>
  findFields(file, MARKER_KEYS).flatMap((field) => {
    const outer = skipParentWrappers(field);
    const isTarget = outer.parent?.type === "AssignmentExpression" && outer.parent.left === outer;
    return getMarkerSite(isTarget ? (outer.parent as Node) : field) ?? [];
  }),
);

/** The code in `file` that takes a marker off an object: by `delete`, by assigning nothing, or by a rest pattern. */
export const findMarkerRemovals = memoize((file: SourceFile): Node[] =>
  findFields(file, [...MARKER_KEYS, ...PROVIDER_OPTIONS_KEYS]).filter((field) => {
    if (field.type === "Property") {
      return field.parent?.type === "ObjectPattern"
        ? field.parent.properties.at(-1)?.type === "RestElement"
        : isNullishLiteral(field.value);
    }
    const mutation = getMutationAt(field);
    return mutation?.kind === "delete" || (mutation?.kind === "assign" && isNullishLiteral(mutation.value));
  }),
);
