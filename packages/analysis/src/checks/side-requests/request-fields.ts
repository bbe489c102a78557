import { resolveInitializer } from "../../ast/initializers.ts";
import {
  getCalleeName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  isCall,
  isNullishLiteral,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { getNumberValue } from "../../ast/initializers.ts";
import { resolveBinding } from "../../ast/scope.ts";
import { HISTORY_KEYS } from "../../models/sdk-models.ts";

const MAX_COPY_DEPTH = 4;

/** The keys of a history. A `prompt` is a single message. */
export const MESSAGE_LIST_KEYS = HISTORY_KEYS.filter((key) => key !== "prompt");

/** The pattern and the source of `const { a, ...rest } = source`, if `node` is that `rest`. */
export function getRestSource(node: Node): { properties: Node[]; source: Node } | undefined {
  const rest = resolveBinding(node)?.id.parent;
  const declarator = rest?.type === "RestElement" ? rest.parent?.parent : undefined;
  const isRest =
    declarator?.type === "VariableDeclarator" && declarator.id.type === "ObjectPattern" && declarator.end <= node.start;
  return isRest && declarator.init && declarator.id.type === "ObjectPattern"
    ? { properties: declarator.id.properties, source: declarator.init }
    : undefined;
}

/** A field of a request as written, through spreads and rest patterns. Undefined if it is absent, null if that is unknown. */
export function getWrittenField(body: Node, keys: readonly string[], depth = 0): Node | undefined | null {
  const resolved = resolveInitializer(body);
  const isFrozen = isCall(resolved) && getMemberPath(resolved.callee).join(".") === "Object.freeze";
  const value = isFrozen ? unwrapExpression(resolved.arguments[0] ?? resolved) : resolved;
  const hasKey = (property: Node): boolean => keys.includes(getPropertyName(property) ?? "");
  const rest = getRestSource(value);
  if (depth > MAX_COPY_DEPTH) return null;
  if (rest) return rest.properties.some(hasKey) ? undefined : getWrittenField(rest.source, keys, depth + 1);
  if (value.type !== "ObjectExpression") return null;
  const own = value.properties.findLast(hasKey);
  if (own?.type === "Property") return own.value;
  return value.properties
    .map((property) =>
      property.type === "SpreadElement" ? getWrittenField(property.argument, keys, depth + 1) : undefined,
    )
    .findLast((field) => field !== undefined);
}

/** Whether `tools` is absent, `undefined`, `[]` or `{}`. */
export function isEmptyToolList(tools: Node | undefined): boolean {
  const value = tools && unwrapExpression(tools);
  if (value?.type === "ArrayExpression") return value.elements.length === 0;
  return value?.type === "ObjectExpression" ? value.properties.length === 0 : !value || isNullishLiteral(value);
}

/** A history, as the variable or field that stores it and the messages that a request puts ahead of that. */
export interface Conversation {
  store: Node;
  leadingMessages: Node[];
  /** Whether the request adds messages behind it. */
  isExtended: boolean;
}

/** The list that a copy starts with: `[...list, more]`, `list.concat(more)` or `list.slice(0, end)`. */
function getCopiedList(copy: Node): Conversation | undefined {
  if (copy.type === "ArrayExpression") {
    const elements = copy.elements.filter((element) => element !== null);
    const index = elements.findIndex(({ type }) => type === "SpreadElement");
    const spread = elements[index];
    return spread?.type === "SpreadElement"
      ? { store: spread.argument, leadingMessages: elements.slice(0, index), isExtended: index < elements.length - 1 }
      : undefined;
  }
  if (!isCall(copy)) return undefined;
  const [method, store] = [getCalleeName(copy), getReceiver(copy)];
  const keepsStart = method === "concat" || (method === "slice" && getNumberValue(copy.arguments[0]) === 0);
  return store && keepsStart ? { store, leadingMessages: [], isExtended: method === "concat" } : undefined;
}

export function getConversation(history: Node, depth = 0): Conversation {
  const copy = depth < MAX_COPY_DEPTH ? getCopiedList(resolveInitializer(history)) : undefined;
  if (!copy) return { store: unwrapExpression(history), leadingMessages: [], isExtended: false };
  const { store, leadingMessages, isExtended } = getConversation(copy.store, depth + 1);
  return {
    store,
    leadingMessages: [...copy.leadingMessages, ...leadingMessages],
    isExtended: copy.isExtended || isExtended,
  };
}
