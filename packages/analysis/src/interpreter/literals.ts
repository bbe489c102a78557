import { getDefinitionAt } from "../models/definition-index.ts";
import { getPropertyName } from "../ast/nodes.ts";
import type { Node, ObjectNode, PropertyNode } from "../ast/nodes.ts";
import { invoke } from "./calls.ts";
import { asCollection, createCollection, getElements, resolveKey, putEntry, addUnknownEntries } from "./collections.ts";
import { evaluateLazily, evaluate } from "./expressions.ts";
import type { Frame } from "./frame.ts";
import { flattenUnion, createThunk } from "./values.ts";
import type { Collection, Entry } from "./values.ts";

/** An array literal, or any other list of elements and spreads, such as the arguments of `push`. */
export function evaluateArray(node: Node, elements: readonly (Node | null)[], frame: Frame): Collection {
  const array = createCollection("array", node, frame);
  for (const element of elements) {
    if (element?.type === "SpreadElement") {
      const spread = getElements(evaluate(element.argument, frame), element, frame);
      if (!frame.context.consumeSteps(spread.entries.length / 16)) return addUnknownEntries(array);
      array.entries = array.entries.concat(spread.entries);
      array.orderEffects = [...new Set([...array.orderEffects, ...spread.orderEffects])];
      array.isMerged ||= spread.isMerged;
    } else if (element) {
      array.entries.push({ node: element, value: evaluateLazily(element, frame), guards: [] });
    }
  }
  return array;
}

function createPropertyEntry(property: PropertyNode, record: Collection, frame: Frame): Entry {
  const name = getPropertyName(property);
  const key = name === undefined ? resolveKey(evaluateLazily(property.key, frame)) : { key: name };
  const value =
    property.kind === "get"
      ? createThunk(() => invoke(evaluate(property.value, frame), [], property, frame, record))
      : evaluateLazily(property.value, frame);
  return { node: property, ...key, value, guards: [] };
}

export function evaluateObject(node: ObjectNode, frame: Frame): Collection {
  const record = createCollection("record", node, frame);
  const indexesByKey = new Map<string, number>();
  record.tool = getDefinitionAt(node, frame.context.project);
  for (const property of node.properties) {
    if (property.type === "Property") {
      if (property.kind !== "set") putEntry(record.entries, createPropertyEntry(property, record, frame), indexesByKey);
      continue;
    }
    const value = evaluate(property.argument, frame);
    const spread = asCollection(value, property, frame);
    for (const entry of spread.entries) putEntry(record.entries, entry, indexesByKey);
    record.orderEffects.push(...spread.orderEffects);
    record.tool ??= flattenUnion(value).find((copied) => copied.kind === "collection")?.tool;
  }
  return record;
}
