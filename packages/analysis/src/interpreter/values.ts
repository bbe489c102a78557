import type { ClassNode, FunctionNode, Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import type { Definition } from "../models/definitions.ts";
import type { EvaluationContext } from "./frame.ts";
import type { Frame } from "./frame.ts";

/** A value that is computed on first use, and memoized. */
export type Thunk = () => Value;

export type Value =
  Literal | Derived | ExternalValue | Collection | UnionValue | Closure | ClassValue | Instance | Namespace;

export interface Literal {
  kind: "literal";
  value: string | number | boolean | bigint | null | undefined;
}

/** The result of a pure operation that was not folded. */
export interface Derived {
  kind: "derived";
  node: Node;
  /** `text` is a string that contains its inputs, and `schema` is a call of a schema library. */
  role: "text" | "schema" | "operation";
  inputs: Operand[];
}

export interface Operand {
  node: Node;
  value: Thunk;
}

/** A value from outside the analysed code. */
export interface ExternalValue {
  kind: "external";
  node?: Node;
  /** For a global or a third-party import, and what is reached from one: its package, or "" for a global. */
  module?: string;
  /** The names by which it was reached. A call along the way is "()". */
  path: string[];
  /** The arguments of the call that gave it. */
  args?: Operand[];
  /** Its declared type, as syntax. */
  type?: Node;
}

/** The condition, filtering call or mutation that decides whether an entry is present or a union member is taken. */
export type Guard = Node;

export interface Entry {
  /** The element, property or statement that put it there. */
  node: Node;
  /** Its key in a record or map, if that is known. */
  key?: string;
  /** Its key, if that is computed and not known. */
  computedKey?: Thunk;
  value: Thunk;
  /** The conditions under which it is present. */
  guards: Guard[];
  /** Whether it represents any number of entries. */
  isSummary?: boolean;
  /** The list or record whose unknown entries it represents. */
  spreadSource?: Value;
  /** The entry that it was mapped from. */
  sourceEntry?: Entry;
  /** For an entry of a merged union: the union, and the entry's index in each member that has it. */
  branchIndexes?: { union: UnionValue; indexes: Map<UnionMember, number> };
}

/** An event after which a collection's order at run time may differ from that of its entries. */
export type OrderEffect = DynamicInsertion | SortEffect;

/** An insertion whose index depends on the timing of calls or of concurrent tasks. */
export interface DynamicInsertion {
  kind: "dynamic-insertion";
  node: Node;
}

export interface SortEffect {
  kind: "sort";
  node: Node;
  isReversal: boolean;
  /** The collection before the sort, with its own order effects. */
  input: Collection;
}

/** An array, object, Map or Set: all four are entries in an order. */
export interface Collection {
  kind: "collection";
  shape: "array" | "record" | "map" | "set";
  /** The expression that created it, and the frame in which that ran. */
  node: Node;
  frame: Frame;
  entries: Entry[];
  orderEffects: OrderEffect[];
  /** The definition that this object is, or was copied from. */
  tool?: Definition;
  /** Whether the entries come from several union members, so that their indexes and count are unknown. */
  isMerged?: boolean;
}

export interface UnionMember {
  node: Node;
  value: Thunk;
  guards: Guard[];
}

/** One of several values. Without guards, external code selects the member, for example a caller. */
export interface UnionValue {
  kind: "union";
  node: Node;
  members: UnionMember[];
  /** Whether the members are the arguments that callers pass for the parameter `node`. */
  isOverCallers?: boolean;
}

export interface Closure {
  kind: "function";
  node: FunctionNode;
  frame: Frame;
  self?: Value;
  /** The leading arguments that `bind` fixed. */
  bound?: Thunk[];
}

export interface ClassValue {
  kind: "class";
  node: ClassNode;
  frame: Frame;
}

export interface Instance {
  kind: "instance";
  node: Node;
  classValue: ClassValue;
  /** Absent when it stands for any instance of the class. */
  construction?: { args: Thunk[]; caller: Frame };
}

export interface Namespace {
  kind: "namespace";
  node: Node;
  file: SourceFile;
  frame: Frame;
}

export const UNKNOWN: ExternalValue = { kind: "external", path: [] };
export const UNDEFINED: Literal = { kind: "literal", value: undefined };

export function createLiteral(value: Literal["value"]): Literal {
  return { kind: "literal", value };
}

export function createExternal(node: Node, fields?: Partial<ExternalValue>): ExternalValue {
  return { kind: "external", node, path: [], ...fields };
}

export function createDerived(node: Node, role: Derived["role"], inputs: Operand[]): Derived {
  return { kind: "derived", node, role, inputs };
}

export function createConstantThunk(value: Value): Thunk {
  return () => value;
}

/** A thunk that reads itself gets `UNKNOWN`, which terminates import cycles and recursion. */
export function createThunk(compute: () => Value): Thunk {
  let value: Value | undefined;
  return () => {
    if (value) return value;
    value = UNKNOWN;
    return (value = compute());
  };
}

export function createUnion(node: Node, members: UnionMember[]): Value {
  const [first] = members;
  if (!first) return UNDEFINED;
  return members.length === 1 && first.guards.length === 0 ? first.value() : { kind: "union", node, members };
}

export function isNullish(value: Value): boolean {
  return value.kind === "literal" && value.value == null;
}

/** Whether a value is truthy, if that is certain. */
export function getTruthiness(value: Value): boolean | undefined {
  if (value.kind === "literal") return Boolean(value.value);
  return value.kind === "external" || value.kind === "derived" || value.kind === "union" ? undefined : true;
}

export function getStringConstant(value: Value): string | undefined {
  return value.kind === "literal" && typeof value.value === "string" ? value.value : undefined;
}

/** The members of `value` and of its nested unions. */
export function flattenUnion(value: Value): Value[] {
  if (value.kind !== "union") return [value];
  const found = new Set<Value>().add(value);
  const alternatives: Value[] = [];
  for (const next of found) {
    if (next.kind !== "union") alternatives.push(next);
    else for (const member of next.members) found.add(member.value());
  }
  return alternatives;
}

/** A union whose members are computed on first read, since that can require a search of the project. */
export class LazyUnion implements UnionValue {
  readonly kind = "union";
  readonly node: Node;
  readonly isOverCallers: boolean | undefined;
  /** The union that it was mapped from. */
  source: UnionValue | undefined;
  readonly #findMembers: () => UnionMember[];
  #members: UnionMember[] | undefined;

  constructor({ node, isOverCallers }: Omit<UnionValue, "kind" | "members">, findMembers: () => UnionMember[]) {
    this.node = node;
    this.isOverCallers = isOverCallers;
    this.#findMembers = findMembers;
  }

  get members(): UnionMember[] {
    if (this.#members) return this.#members;
    this.#members = [];
    return (this.#members = this.#findMembers());
  }
}

/** Applies `mapMember` to each member of a union. Nullish members are omitted unless `fillsMissing` is true. */
export function mapUnion(
  value: UnionValue,
  context: EvaluationContext,
  mapMember: (value: Value) => Value,
  fillsMissing = false,
): Value {
  // Unions share members, so without this cache a chain of them would take exponential time.
  const resultsByValue = new Map<Value, Value>();
  const copyUnion = (source: UnionValue): Value =>
    Object.assign(new LazyUnion(source, () => mapMembers(source)), { source });
  const apply = (before: Value): Value => {
    const after =
      resultsByValue.get(before) ??
      (before.kind === "union" ? copyUnion(before) : context.nested(() => mapMember(before)));
    resultsByValue.set(before, after);
    return after;
  };
  // A registry that receives copies of its own entries would otherwise unfold until the budget is spent.
  const isOwnCopy = (value: Value): boolean =>
    value instanceof LazyUnion &&
    !!value.source &&
    (resultsByValue.get(value.source) === value || isOwnCopy(value.source));
  const mapMembers = ({ node: whole, members }: UnionValue): UnionMember[] => {
    const present = members.flatMap(({ node, guards, value: member }) => {
      const before = context.nested(member);
      const isOmitted = (isNullish(before) && !fillsMissing) || isOwnCopy(before);
      return isOmitted ? [] : [{ node, guards, value: createConstantThunk(apply(before)) }];
    });
    const [first = { node: whole, value: createConstantThunk(UNDEFINED) }] = present;
    // If all members are equal, their guards are irrelevant.
    return present.every((member) => isSame(member.value(), first.value())) ? [{ ...first, guards: [] }] : present;
  };
  return apply(value);
}

export function isSame(a: Value, b: Value): boolean {
  return a === b || (a.kind === "literal" && b.kind === "literal" && a.value === b.value);
}
