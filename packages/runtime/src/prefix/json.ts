export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at the path `keys`, or undefined if a value along the path is not an object. */
export function getNested(value: unknown, ...keys: string[]): unknown {
  let current = value;
  for (const key of keys) current = isObject(current) ? current[key] : undefined;
  return current;
}

/** `getNested` for a dotted path such as `toolConfig.tools`. */
export function getField(value: unknown, path: string): unknown {
  return getNested(value, ...path.split("."));
}

export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** Undefined for invalid JSON. The parser's error is discarded because it quotes `text`. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `object` itself if it has none of `keys`, otherwise a copy without them. */
export function omitKeys(object: JsonObject, keys: readonly string[]): JsonObject {
  if (!keys.some((key) => key in object)) return object;
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/**
 * Where key order is significant. A tool's JSON is serialized into the prompt. A message is rendered from its fields,
 * and only the arguments of a tool call are serialized as JSON.
 */
export type KeyOrder = "everywhere" | "in arguments" | "nowhere";

const ARGUMENT_KEYS = new Set(["input", "args"]);

/** The innermost values at which two JSON values first differ. */
export interface Mismatch {
  /** Relative to the compared values, such as `.properties.city` or `""`. */
  path: string;
  before: unknown;
  after: unknown;
}

export function findMismatch(before: unknown, after: unknown, keyOrder: KeyOrder): Mismatch | undefined {
  if (before === after) return undefined;
  if (Array.isArray(before) && Array.isArray(after)) {
    for (let index = 0; index < Math.max(before.length, after.length); index++) {
      const mismatch = findMismatch(before[index], after[index], keyOrder);
      if (mismatch) return prependPath(`[${index}]`, mismatch);
    }
    return undefined;
  }
  if (!isObject(before) || !isObject(after)) return { path: "", before, after };

  const beforeKeys = Object.keys(before);
  const afterKeys = Object.keys(after);
  let index = 0;
  for (const key of beforeKeys) {
    if (key !== afterKeys[index++]) {
      if (!Object.hasOwn(after, key)) return { path: formatPathStep(key), before: before[key], after: undefined };
      if (keyOrder === "everywhere") return { path: "", before, after };
    }
    const innerOrder = keyOrder === "in arguments" && ARGUMENT_KEYS.has(key) ? "everywhere" : keyOrder;
    const mismatch = findMismatch(before[key], after[key], innerOrder);
    if (mismatch) return prependPath(formatPathStep(key), mismatch);
  }
  if (afterKeys.length === beforeKeys.length) return undefined;
  const addedKey = afterKeys.find((key) => !Object.hasOwn(before, key)) ?? "";
  return { path: formatPathStep(addedKey), before: undefined, after: after[addedKey] };
}

export function prependPath(path: string, mismatch: Mismatch): Mismatch {
  return { ...mismatch, path: path + mismatch.path };
}

function formatPathStep(key: string): string {
  return /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}
