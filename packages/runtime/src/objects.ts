import { isObject, omitKeys, type JsonObject } from "./prefix/json.ts";

export function isPlainObject(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  // Not `=== Object.prototype`: an object from another realm, as under Jest, has another one.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * An object like `original` whose visible properties are `entries`. SDK helpers hide their callbacks in
 * non-enumerable properties and symbols, which a spread would lose.
 */
export function rebuildObject(original: object, entries: readonly (readonly [string, unknown])[]): JsonObject {
  const enumerableKeys = new Set<string | symbol>(Object.keys(original));
  const copy: JsonObject = Object.setPrototypeOf(Object.fromEntries(entries), Object.getPrototypeOf(original));
  for (const key of Reflect.ownKeys(original)) {
    const descriptor = Object.getOwnPropertyDescriptor(original, key);
    if (descriptor && !enumerableKeys.has(key)) Object.defineProperty(copy, key, descriptor);
  }
  return copy;
}

/** A copy with one field set, or dropped if `value` is undefined. The caller's definition is never written to. */
export function copyWithField(tool: unknown, key: string, value: unknown): unknown {
  if (!isObject(tool)) return tool;
  const entries = Object.entries(omitKeys(tool, [key]));
  return rebuildObject(tool, value === undefined ? entries : [...entries, [key, value]]);
}
