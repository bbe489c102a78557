import {
  ENVELOPE_KEYS,
  getCalleeName,
  getMemberPath,
  getReceiver,
  getRootObject,
  resolveBinding,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { CallNode, FunctionNode, Node, Project } from "@prompt-cache/analysis";
import { resolveCallee } from "../values/members.ts";

export interface SortResult {
  names: string[];
  /** The keys that lead from an element to its name: `["name"]`, or `["0"]` for an entry of a record. */
  keyPath?: string[];
}

type Value = string | number | boolean;

/** Thrown on anything that is not a plain comparison of two names. */
class UnsupportedComparatorError extends Error {}

function throwUnsupported(): never {
  throw new UnsupportedComparatorError();
}

/** The keys from a parameter's argument to the variable `id` that the parameter declares. */
function getKeyPath(id: Node, parameter: Node): string[] {
  if (id === parameter) return [];
  const parent = id.parent;
  if (parent?.type === "ArrayPattern") {
    return [...getKeyPath(parent, parameter), String(parent.elements.indexOf(id as never))];
  }
  return parent?.type === "Property" && !parent.computed
    ? [...getKeyPath(parent.parent as Node, parameter), ...getMemberPath(parent.key)]
    : throwUnsupported();
}

/** Interprets a comparator on two names, without running the user's code. */
class Comparator {
  keyPath: string[] | undefined;
  readonly #fn: FunctionNode;
  readonly #locale: string | undefined;
  #names: string[] = [];

  constructor(fn: FunctionNode, locale: string | undefined) {
    this.#fn = fn;
    this.#locale = locale;
  }

  compare(a: string, b: string): number {
    this.#names = [a, b];
    const result = this.#execute(this.#fn.body ?? throwUnsupported());
    return typeof result === "number" ? result : throwUnsupported();
  }

  #execute(node: Node): Value | undefined {
    if (node.type === "ReturnStatement") return this.#evaluate(node.argument ?? throwUnsupported());
    if (node.type === "IfStatement") {
      const branch = this.#evaluate(node.test) ? node.consequent : node.alternate;
      return branch ? this.#execute(branch) : undefined;
    }
    if (node.type !== "BlockStatement") return this.#evaluate(node);
    for (const statement of node.body) {
      const result = this.#execute(statement);
      if (result !== undefined) return result;
    }
    return undefined;
  }

  #readName(node: Node): string {
    const binding = resolveBinding(getRootObject(node));
    const parameters = this.#fn.params as Node[];
    const index = parameters.findIndex(
      ({ start, end }) => binding && start <= binding.id.start && binding.id.end <= end,
    );
    if (!binding || binding.declaration !== this.#fn || index > 1) throwUnsupported();
    this.keyPath = [...getKeyPath(binding.id, parameters[index] as Node), ...getMemberPath(node).slice(1)];
    const [first = "", ...rest] = this.keyPath;
    const isName =
      rest.length === 0 ? first === "name" || first === "0" : ENVELOPE_KEYS.includes(first) && rest.join() === "name";
    return isName ? (this.#names[index] as string) : throwUnsupported();
  }

  #evaluate(expression: Node): Value {
    const node = unwrapExpression(expression);
    switch (node.type) {
      case "Literal":
        return typeof node.value === "number" || typeof node.value === "string" ? node.value : throwUnsupported();
      case "Identifier":
      case "MemberExpression":
        return this.#readName(node);
      case "UnaryExpression":
        return node.operator === "-" ? -Number(this.#evaluate(node.argument)) : throwUnsupported();
      case "ConditionalExpression":
        return this.#evaluate(this.#evaluate(node.test) ? node.consequent : node.alternate);
      case "BinaryExpression": {
        const [a, b] = [this.#evaluate(node.left), this.#evaluate(node.right)];
        const results = { "<": a < b, ">": a > b, "<=": a <= b, ">=": a >= b, "===": a === b, "!==": a !== b };
        return results[node.operator as keyof typeof results] ?? throwUnsupported();
      }
      case "CallExpression": {
        const subject = String(this.#evaluate(getReceiver(node) ?? throwUnsupported()));
        const [other, locale, ...options] = node.arguments.map((argument) => String(this.#evaluate(argument)));
        if (getCalleeName(node) === "toLowerCase") return subject.toLowerCase();
        if (getCalleeName(node) === "toUpperCase") return subject.toUpperCase();
        const isComparison = getCalleeName(node) === "localeCompare" && other !== undefined && options.length === 0;
        return isComparison ? subject.localeCompare(other, locale ?? this.#locale) : throwUnsupported();
      }
      default:
        return throwUnsupported();
    }
  }
}

/** The order that the sort or reversal `call` gives to `names`, if it can be computed statically. */
export function simulateSort(project: Project, call: CallNode, names: string[]): SortResult | undefined {
  if (/reverse/i.test(getCalleeName(call))) return { names: names.toReversed() };
  const fn = call.arguments[0] && resolveCallee(project, call.arguments[0]);
  if (!fn || fn.async) return undefined;
  try {
    // A server with no locale set uses English collation. If this machine's differs, the current order is ambiguous.
    const [inHostLocale, inEnglish] = [undefined, "en"].map((locale) => {
      const comparator = new Comparator(fn, locale);
      const sorted = names.toSorted((a, b) => comparator.compare(a, b));
      // A comparator that ties or contradicts itself gives an order that depends on which tools are present.
      const isStrict = sorted.every((a, i) =>
        sorted.slice(i + 1).every((b) => comparator.compare(a, b) < 0 && comparator.compare(b, a) > 0),
      );
      return isStrict ? { names: sorted, keyPath: comparator.keyPath } : throwUnsupported();
    });
    return inHostLocale?.names.every((name, i) => name === inEnglish?.names[i]) ? inHostLocale : undefined;
  } catch (error) {
    if (error instanceof UnsupportedComparatorError || error instanceof RangeError) return undefined;
    throw error;
  }
}
