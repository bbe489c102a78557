import { ENVELOPE_KEYS, getPropertyName, HANDLER_KEYS, SCHEMA_KEYS } from "@prompt-cache/analysis";
import type { Node, Project } from "@prompt-cache/analysis";
import { isImmutable } from "../values/kinds.ts";
import { resolveConstantExpression } from "../values/resolve.ts";

/** A step into any element or property. */
export const ANY = "*";
/** A step into a function's result. */
export const CALL = "()";

/** Marks the step into a member of a class, or of an instance of it. */
const MEMBER = "\0";

const MAX_STEPS = 8;
/** Under these keys a tool holds a string or a function. */
const LEAF_KEYS = new Set(
  ["name", "id", "description", "title", "type", "length", ...HANDLER_KEYS].filter(
    (key) => !ENVELOPE_KEYS.includes(key),
  ),
);
/** Under these keys a tool holds a schema, in which any key can hold an object or array. */
const SCHEMA_CONTAINER_KEYS = new Set([...SCHEMA_KEYS, "jsonSchema", "shape", "providerOptions"]);

/** Whether a value has a tool's keys, so that `LEAF_KEYS` applies, or arbitrary ones. */
type KeyKind = "tool" | "data";

/** The literals that a value may be, where they are known. */
interface Shape {
  project: Project;
  literals: Node[];
}

/** The mutable values that `literals` hold under `key`; undefined if a spread or a call hides some. */
function getMembers({ project, literals }: Shape, key: string | undefined): Node[] | undefined {
  const members: Node[] = [];
  for (const literal of literals) {
    if (literal.type !== "ArrayExpression" && literal.type !== "ObjectExpression") return undefined;
    for (const part of literal.type === "ArrayExpression" ? literal.elements : literal.properties) {
      if (part?.type === "SpreadElement") return undefined;
      if (part?.type !== "Property") members.push(...(part && key !== "length" ? [part] : []));
      else if (key === undefined || (getPropertyName(part) ?? key) === key) members.push(part.value);
    }
  }
  return members
    .filter((member) => !isImmutable(project, member))
    .map((member) => resolveConstantExpression(project, member));
}

/** The keys that lead from an expression's value to the tracked value. With none, the expression is that value or a part of it. */
export class AccessPath {
  readonly #steps: readonly string[];
  readonly #shape: Shape | undefined;
  readonly #keyKind: KeyKind;

  private constructor(steps: readonly string[], shape?: Shape, keyKind: KeyKind = "tool") {
    this.#keyKind = keyKind;
    // Recursion can nest without end. Past the limit, the container is treated as the value itself.
    this.#steps = steps.length > MAX_STEPS ? [] : steps;
    this.#shape = steps.length > MAX_STEPS ? undefined : shape;
  }

  /** The tool that `node` evaluates to. */
  static fromValue(project: Project, node: Node): AccessPath {
    return new AccessPath([], { project, literals: [resolveConstantExpression(project, node)] });
  }

  /** The schema or other data that `node` evaluates to. */
  static fromData(project: Project, node: Node): AccessPath {
    return new AccessPath([], { project, literals: [resolveConstantExpression(project, node)] }, "data");
  }

  /** A value of unknown shape. */
  static unknown(): AccessPath {
    return new AccessPath([]);
  }

  /** Under some key of a fresh object. */
  static anyMember(): AccessPath {
    return new AccessPath([ANY]);
  }

  get id(): string {
    return `${this.#steps.join("/")} ${this.#keyKind} ${this.#shape?.literals.map(({ start }) => start).join() ?? ""}`;
  }

  get isValue(): boolean {
    return this.#steps.length === 0;
  }

  /** Whether the value is known to be an object. A part of one with no known shape may be a string. */
  get isObject(): boolean {
    return this.#shape !== undefined;
  }

  get outerKey(): string | undefined {
    return this.#steps[0]?.replace(MEMBER, "");
  }

  get isInstance(): boolean {
    return this.#steps[0]?.startsWith(MEMBER) ?? false;
  }

  get isInSomeInstance(): boolean {
    return this.#steps.some((step) => step.startsWith(MEMBER));
  }

  prepend(key = ANY): AccessPath {
    return new AccessPath([key, ...this.#steps], this.#shape, this.#keyKind);
  }

  /** The path in a class that has the value in its member `name`, and in each instance of it. */
  prependInstanceMember(name: string): AccessPath {
    return this.prepend(MEMBER + name);
  }

  /** The path in the member `key`, or in any member; undefined if the value cannot be there. */
  readMember(key?: string): AccessPath | undefined {
    const [outer, rest] = [this.outerKey, this.#steps.slice(1)];
    const isLeaf = this.#keyKind === "tool" && LEAF_KEYS.has(key ?? "");
    const keyKind = SCHEMA_CONTAINER_KEYS.has(key ?? "") && rest.length === 0 ? "data" : this.#keyKind;
    if (outer === ANY && rest.length === 0 && !this.#shape && isLeaf) return undefined;
    if (outer !== undefined) {
      const matches = outer === ANY ? key !== "length" : (key ?? outer) === outer;
      return matches ? new AccessPath(rest, this.#shape, keyKind) : undefined;
    }
    const literals = this.#shape && getMembers(this.#shape, key);
    if (this.#shape && literals) {
      return literals.length > 0 ? new AccessPath([], { ...this.#shape, literals }, keyKind) : undefined;
    }
    return isLeaf ? undefined : new AccessPath([], undefined, ENVELOPE_KEYS.includes(key ?? "") ? keyKind : "data");
  }

  /** The path in a shallow copy. */
  shallowCopy(): AccessPath | undefined {
    return this.isValue ? this.readMember()?.prepend() : this;
  }
}
