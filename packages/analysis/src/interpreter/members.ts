import { isLastIndex } from "../ast/initializers.ts";
import type { Node } from "../ast/nodes.ts";
import { readField, readStatic } from "./classes.ts";
import { asCollection, isExact, joinElements } from "./collections.ts";
import type { Frame } from "./frame.ts";
import { readExport } from "./modules.ts";
import { containsTools } from "./tools.ts";
import {
  createConstantThunk,
  createDerived,
  createLiteral,
  createThunk,
  createUnion,
  mapUnion,
  UNDEFINED,
  UNKNOWN,
} from "./values.ts";
import type { Collection, ExternalValue, Operand, UnionMember, Value } from "./values.ts";

function readExternalMember(object: ExternalValue, name: string): ExternalValue {
  return { ...object, path: [...object.path, name], type: undefined };
}

/** The value under a key of a record or map. */
export function readEntry(record: Collection, key: string, node: Node, frame: Frame): Value {
  const members: UnionMember[] = [];
  for (const entry of record.entries.toReversed()) {
    if (entry.key === key) {
      members.push(entry);
      if (entry.guards.length === 0) return createUnion(node, members);
      break;
    }
    const { spreadSource } = entry;
    if (entry.key !== undefined) continue;
    const value =
      spreadSource && !entry.sourceEntry ? createThunk(() => readMember(spreadSource, key, node, frame)) : entry.value;
    members.push({ node: entry.node, value, guards: [] });
  }
  return createUnion(
    node,
    members.length === 0 ? [] : [...members, { node, value: createConstantThunk(UNDEFINED), guards: [] }],
  );
}

function getCollectionSize(list: Collection, node: Node): Value {
  return isExact(list)
    ? createLiteral(list.entries.length)
    : createDerived(node, "operation", [{ node, value: createConstantThunk(list) }]);
}

export function readElement(list: Collection, index: number, node: Node): Value {
  const prefix = index < 0 ? list : { ...list, entries: list.entries.slice(0, index + 1) };
  if (isExact(prefix)) return list.entries.at(index)?.value() ?? UNDEFINED;
  return joinElements(list, node);
}

function readCollectionMember(object: Collection, name: string, node: Node, frame: Frame): Value {
  if (object.shape === "record") return readEntry(object, name, node, frame);
  if (name === "length" || name === "size") return getCollectionSize(object, node);
  return /^\d+$/.test(name) ? readElement(object, Number(name), node) : UNKNOWN;
}

export function readMember(object: Value, name: string, node: Node, frame: Frame): Value {
  switch (object.kind) {
    case "collection":
      return readCollectionMember(object, name, node, frame);
    case "external":
      return readExternalMember(object, name);
    case "instance":
      return readField(object, name);
    case "class":
      return readStatic(object, name);
    case "namespace":
      return readExport(object, name);
    case "derived":
      return createDerived(node, object.role === "schema" ? "schema" : "operation", [
        { node, value: createConstantThunk(object) },
      ]);
    case "literal":
      return typeof object.value === "string" && name === "length" ? createLiteral(object.value.length) : UNDEFINED;
    case "function":
      return UNKNOWN;
    case "union":
      return mapUnion(object, frame.context, (member) => readMember(member, name, node, frame));
  }
}

/** `object[key]` or `map.get(key)`, where `key` is not a literal. */
export function readComputedMember(object: Value, key: Operand, node: Node, frame: Frame): Value {
  const name = key.value();
  const isMap = object.kind === "collection" && object.shape === "map";
  if (name.kind === "literal") {
    return isMap
      ? readEntry(object, String(name.value), node, frame)
      : readMember(object, String(name.value), node, frame);
  }
  if (object.kind === "external") return readExternalMember(object, "");
  if (object.kind === "derived" || object.kind === "literal") {
    return createDerived(node, "operation", [{ node, value: createConstantThunk(object) }, key]);
  }
  const list = asCollection(object, node, frame);
  // `tools[tools.length - 1]` is the last tool, rather than a lookup by an unknown key.
  if (isLastIndex(key.node) && containsTools(list, frame)) return readElement(list, -1, node);
  const { entries } = list;
  return entries.length === 0
    ? UNKNOWN
    : createUnion(
        node,
        entries.map((entry) => ({ ...entry, guards: [key.node, ...entry.guards] })),
      );
}
