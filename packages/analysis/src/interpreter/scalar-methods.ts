import { evaluateResult } from "./calls.ts";
import type { Call } from "./calls.ts";
import { asCollection } from "./collections.ts";
import { enterFrame } from "./frame.ts";
import { callOnCollection } from "./list-methods.ts";
import { getConstants } from "./operators.ts";
import { createConstantThunk, createDerived, createLiteral, createThunk, UNDEFINED } from "./values.ts";
import type { Derived, Literal, Operand, Value } from "./values.ts";

const FOLDED_STRING_METHODS =
  /^(trim(Start|End)?|to(Lower|Upper)Case|startsWith|endsWith|includes|slice|substring|replace(All)?|concat|toString)$/;
const TEXT_METHODS = /^(replace(All)?|concat|pad(Start|End))$/;
/** Checks whose later arguments are only the message for when they fail. */
const CHECKS = /^(min|max|length|regex|gte?|lte?|startsWith|endsWith|includes|multipleOf)$/;
/** Methods whose first or second argument holds options, or is the message for when they fail. */
const OPTIONS_FIRST = /^(string|number|boolean|date|int|email|url|uuid|datetime|(non)?(positive|negative)|nonempty)$/;
const OPTIONS_SECOND = /^(enum|nativeEnum|literal|array|object|union)$/;
const MESSAGE_KEYS = /^(message|error|errorMap|\w+_error)$/;
/** A schema library runs these callbacks when it converts the schema, and writes the result into it. */
const EAGER_CALLBACKS = /^(default|prefault|catch|lazy|optional)$/;

/** A validation message is not part of the JSON Schema. */
function removeMessages(options: Value): Value {
  if (options.kind !== "collection") return UNDEFINED;
  return { ...options, entries: options.entries.filter(({ key }) => !MESSAGE_KEYS.test(key ?? "")) };
}

/** A call of zod, TypeBox or the like. Its inputs are what reaches the JSON Schema, so most callbacks are not. */
export function callSchema(receiver: Value | undefined, method: string, { node, args }: Call): Value {
  if (/^(safeP|p)arse/.test(method)) return createDerived(node, "operation", args.slice(0, 1));
  const inputs: Operand[] =
    /[rR]efine$|^(transform|check|pipe)$/.test(method) && receiver
      ? []
      : args.slice(0, CHECKS.test(method) ? 1 : undefined);
  const optionsIndex = [OPTIONS_FIRST, OPTIONS_SECOND].findIndex((methods) => methods.test(method));
  const serializedInputs = inputs.map((input, index) => ({
    node: input.node,
    value: createThunk(() => {
      const value = input.value();
      if (index === optionsIndex) return removeMessages(value);
      if (value.kind !== "function") return value;
      // Evaluated in a new frame, because the callback runs on each conversion.
      return EAGER_CALLBACKS.test(method) ? evaluateResult(enterFrame(value.frame, value.node)) : UNDEFINED;
    }),
  }));
  return createDerived(
    node,
    "schema",
    receiver ? [{ node: node.callee, value: createConstantThunk(receiver) }, ...serializedInputs] : serializedInputs,
  );
}

/** A method of a string, number, date or schema, or of something computed from those. */
export function callOnScalar(receiver: Literal | Derived, method: string, call: Call): Value {
  const { node, args, frame } = call;
  if (receiver.kind === "derived" && receiver.role === "schema") return callSchema(receiver, method, call);
  if (receiver.kind === "literal") {
    if (receiver.value == null) return UNDEFINED;
    const constants = typeof receiver.value === "string" && FOLDED_STRING_METHODS.test(method) && getConstants(args);
    const apply = String.prototype[method as "trim"] as (...args: unknown[]) => string | boolean;
    if (constants) return createLiteral(apply.apply(receiver.value, constants));
  } else if (/^(map|flatMap|filter|sort|toSorted|join)$/.test(method)) {
    const result = callOnCollection(asCollection(receiver, node, frame), method, call);
    if (result) return result;
  }
  return createDerived(node, TEXT_METHODS.test(method) ? "text" : "operation", [
    { node: node.callee, value: createConstantThunk(receiver) },
    ...args,
  ]);
}
