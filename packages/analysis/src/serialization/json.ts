import { isExact } from "../interpreter/collections.ts";
import { flattenUnion, isSame } from "../interpreter/values.ts";
import type { Collection, Derived, ExternalValue, Value } from "../interpreter/values.ts";
import { getCalleeName, isCall, getMemberPath } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";

/** A value is not a compile-time constant. The message completes a sentence such as "its description …". */
export class NonConstantError extends Error {
  readonly node: Node | undefined;

  constructor(message: string, node?: Node) {
    super(message);
    this.node = node;
  }
}

/** The one value that a choice comes to. */
export function requireSingleValue(value: Value): Exclude<Value, { kind: "union" }> {
  if (value.kind !== "union") return value;
  const [first, ...others] = flattenUnion(value);
  if (first && others.every((other) => isSame(other, first))) return requireSingleValue(first);
  throw new NonConstantError("has more than one possible value", value.node);
}

export function createRuntimeValueError(value: Value): NonConstantError {
  return new NonConstantError("is known only at run time", value.kind === "literal" ? undefined : value.node);
}

export function requireExactEntries(collection: Collection): Collection["entries"] {
  const uncertain = collection.entries.find(
    ({ isSummary: many, guards, computedKey }) => many || computedKey || guards.length > 0,
  );
  if (uncertain?.guards.length) throw new NonConstantError("depends on a condition", uncertain.node);
  if (uncertain || !isExact(collection)) {
    throw new NonConstantError("is known only at run time", uncertain?.node ?? collection.node);
  }
  return collection.entries;
}

/** Gemini's `Type.OBJECT` and its like, whose packages are not read. */
function getEnumMember({ module = "", path }: ExternalValue): string | undefined {
  const [enumName, member] = path.slice(-2);
  if (!/^@google(-cloud)?\//.test(module) || !/^(Schema)?Type$/.test(enumName ?? "")) return undefined;
  return module === "@google/generative-ai" ? member?.toLowerCase() : member;
}

function dedent(text: string): string {
  const indent = Math.min(...(text.match(/(?<=\n)[ \t]*(?=\S)/g) ?? []).map(({ length }) => length));
  return (Number.isFinite(indent) ? text.replace(new RegExp(`\\n[ \\t]{0,${indent}}`, "g"), "\n") : text).trim();
}

/** Deeper than any schema that a provider accepts, so what reaches it is recursive. */
const MAX_DEPTH = 100;
const MAX_VALUES = 100_000;
const MAX_CHARACTERS = 2_000_000;

/** Turns the values in one definition into the JSON that they stand for. It throws NonConstantError rather than guess. */
export class JsonReader {
  readonly #readSchema: (schema: Derived, reader: JsonReader) => unknown;
  #depth = 0;
  #values = 0;
  #characters = 0;

  constructor(readSchema: (schema: Derived, reader: JsonReader) => unknown) {
    this.#readSchema = readSchema;
  }

  /** Runs one level of a recursive reading, within the limits. */
  nested<Result>(read: () => Result): Result {
    if (++this.#depth > MAX_DEPTH || ++this.#values > MAX_VALUES) {
      throw new NonConstantError("is recursive or too large");
    }
    const result = read();
    this.#depth--;
    return result;
  }

  read(input: Value): unknown {
    const value = requireSingleValue(input);
    if (value.kind === "literal" && typeof value.value !== "bigint") {
      if (typeof value.value === "string") this.#characters += value.value.length;
      if (this.#characters > MAX_CHARACTERS) throw new NonConstantError("is too large");
      return value.value;
    }
    if (value.kind === "function") return undefined;
    if (value.kind === "collection") return this.nested(() => this.#collection(value));
    if (value.kind === "derived") return this.nested(() => this.#derived(value));
    const member = value.kind === "external" ? getEnumMember(value) : undefined;
    if (member === undefined) throw createRuntimeValueError(value);
    return member;
  }

  #collection(collection: Collection): unknown {
    const entries = requireExactEntries(collection);
    if (collection.shape === "array") return entries.map(({ value }) => this.read(value()));
    if (collection.shape !== "record") throw createRuntimeValueError(collection);
    return Object.fromEntries(entries.map(({ key, value }) => [key, this.read(value())]));
  }

  #derived(value: Derived): unknown {
    const { node, role, inputs } = value;
    if (role === "schema") return this.#readSchema(value, this);
    if (node.type === "Literal" && "regex" in node) return node.regex.pattern;
    const operands = inputs.map((input) => this.read(input.value()));
    if (node.type === "TemplateLiteral" || (node.type === "BinaryExpression" && role === "text")) {
      if (operands.every((operand) => typeof operand !== "object")) return operands.map(String).join("");
    }
    const name =
      node.type === "TaggedTemplateExpression" ? getMemberPath(node.tag).at(-1) : isCall(node) && getCalleeName(node);
    if (/^(dedent|outdent|stripIndent)$/.test(name || "")) return dedent(operands.join(""));
    const isMath =
      isCall(node) && getMemberPath(node.callee)[0] === "Math" && /^(round|floor|ceil|min|max)$/.test(name || "");
    if (isMath) return Math[name as "min"](...(operands as number[]));
    if (name === "stringify" && operands[1] == null) return JSON.stringify(operands[0], null, operands[2] as number);
    throw new NonConstantError("is computed in a way that is not followed", node);
  }
}
