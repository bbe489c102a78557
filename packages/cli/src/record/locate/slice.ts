import {
  findAncestor,
  findConstantReferences,
  findReferences,
  getBindingImport,
  getBoundIdentifiers,
  getCalleeName,
  getConstructor,
  getMemberName,
  getPropertyName,
  getReceiver,
  getReturnExpressions,
  getSourceFile,
  INSERTING_METHODS,
  isCall,
  isClass,
  isExported,
  isFunction,
  resolveBinding,
  STEP_HOOK_KEYS,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Binding, CallNode, ClassNode, FunctionNode, Node, ObjectNode, Project } from "@prompt-cache/analysis";
import { findMutations } from "./mutations.ts";
import { findCallees, findCallers, isBuiltInMethod, resolveImport } from "./resolve.ts";

/** A property name, any property, or the names of a request field, which is searched for at any depth. */
type Key = string | typeof ANY_KEY | readonly string[];

const ANY_KEY = Symbol("any key");
const MAX_KEY_COUNT = 6;
const MAX_STEP_COUNT = 20_000;

/** Methods whose arguments are predicates or indexes, which contribute no value to the result. */
const SELECTING_METHODS = new Set(["filter", "find", "findLast", "slice", "sort", "toSorted", "at", "get"]);

/** An expression whose value, or the member of it at `keys`, flows into the slice's root. */
interface Step {
  node: Node;
  keys: readonly Key[];
  /** Whether the value is inside an element of the root, and so does not decide the root's length or order. */
  isElement: boolean;
  /** The step that is one closer to the root. */
  successor: Step | undefined;
}

/**
 * The expressions and mutations that a value may be computed from. Unlike the analysis, which must stay silent when
 * in doubt, it over-approximates: the change is known to have happened, and the slice only narrows the search.
 */
export class BackwardSlice {
  /** In the order of their distance from the root. */
  readonly #members = new Map<Node, Step>();
  readonly #queue: Step[] = [];
  readonly #visited = new Map<Node, Set<string>>();
  readonly #project: Project;
  readonly #stackCalls: CallNode[];

  /** With `fieldNames`, the root is the field of one of those names in any of `roots`. */
  constructor(project: Project, stackCalls: CallNode[], roots: Node[], fieldNames?: readonly string[]) {
    this.#project = project;
    this.#stackCalls = stackCalls;
    for (const root of roots) this.#add(root, undefined, fieldNames ? [fieldNames] : []);
    for (const step of this.#queue) this.#visit(step);
  }

  get nodes(): Node[] {
    return [...this.#members.keys()];
  }

  /** The nodes that compute a list as a whole, rather than one of its elements. */
  get listNodes(): Node[] {
    return this.nodes.filter((node) => !this.#members.get(node)?.isElement);
  }

  has(node: Node): boolean {
    return this.#members.has(node);
  }

  /** `node`, then each node through which its value reaches the root. */
  getPathToRoot(node: Node): Node[] {
    const path = [node];
    for (let step = this.#members.get(node)?.successor; step; step = step.successor) path.push(step.node);
    return path;
  }

  #add(
    node: Node | null | undefined,
    successor: Step | undefined,
    keys = successor?.keys ?? [],
    entersElement = false,
  ): void {
    if (!node || keys.length > MAX_KEY_COUNT || this.#queue.length >= MAX_STEP_COUNT) return;
    const isElement = Boolean(successor?.isElement) || (entersElement && keys.length === 0);
    const step = { node: unwrapExpression(node), keys, isElement, successor };
    const states = this.#visited.get(step.node) ?? new Set();
    const state = `${isElement} ${keys.map(String).join(".")}`;
    if (states.has(state)) return;
    this.#visited.set(step.node, states.add(state));
    this.#queue.push(step);
    const known = this.#members.get(step.node);
    if (keys.length === 0 && (!known || (known.isElement && !isElement))) this.#members.set(step.node, step);
  }

  #visit(step: Step): void {
    const { node, keys } = step;
    const addAll = (nodes: Node[], entersElement = false): void =>
      nodes.forEach((part) => this.#add(part, step, keys, entersElement));
    if (isFunction(node)) return addAll(getReturnExpressions(node));
    if (isClass(node)) return this.#visitField(node, step);
    if (isCall(node)) return this.#visitCall(node, step);
    switch (node.type) {
      case "Identifier": {
        const binding = resolveBinding(node);
        return binding && this.#visitBinding(binding, step);
      }
      case "ThisExpression": {
        const owner = findAncestor(node, isClass);
        return owner && this.#visitField(owner, step);
      }
      case "MemberExpression":
        return this.#add(node.object, step, [(node.computed ? undefined : getMemberName(node)) ?? ANY_KEY, ...keys]);
      case "ObjectExpression":
        return this.#visitObject(node, step);
      case "ArrayExpression":
        for (const element of node.elements) {
          if (element?.type === "SpreadElement") this.#add(element, step);
          else this.#add(element, step, keys[0] === ANY_KEY ? keys.slice(1) : keys, true);
        }
        return;
      case "TemplateLiteral":
        return addAll(node.expressions, true);
      case "TaggedTemplateExpression":
        return addAll([node.quasi]);
      case "ConditionalExpression":
        return addAll([node.consequent, node.alternate]);
      case "LogicalExpression":
      case "BinaryExpression":
        return addAll([node.left, node.right], node.type === "BinaryExpression");
      case "AwaitExpression":
      case "SpreadElement":
        return addAll([node.argument]);
    }
  }

  #visitObject(object: ObjectNode, step: Step): void {
    const [key, ...remainingKeys] = step.keys;
    const matches = new Set(object.properties.filter((property) => matchesKey(key, getPropertyName(property))));
    for (const property of object.properties) {
      const mayHoldField = matches.size === 0 || STEP_HOOK_KEYS.includes(getPropertyName(property) ?? "");
      if (property.type === "SpreadElement") this.#add(property, step);
      // A tool's handler is not sent.
      else if (key === undefined && isFunction(property.value) && property.kind !== "get") continue;
      else if (matches.has(property)) this.#add(property.value, step, remainingKeys, key === undefined);
      else if (Array.isArray(key) && mayHoldField) this.#add(property.value, step);
    }
  }

  #visitCall(call: CallNode, step: Step): void {
    const { functions, isExact } = findCallees(this.#project, call);
    for (const fn of functions) this.#add(fn, step);
    // The arguments of a known function are reached through its parameters.
    if (isExact) return;
    const [name, receiver] = [getCalleeName(call), getReceiver(call)];
    const isBuiltIn = receiver !== undefined && isBuiltInMethod(name);
    if (!isBuiltIn) this.#add(call.callee, step);
    if (isBuiltIn || isCall(receiver) || Array.isArray(step.keys[0])) this.#add(receiver, step);
    if (isBuiltIn && SELECTING_METHODS.has(name)) return;
    for (const argument of call.arguments) {
      this.#add(
        argument,
        step,
        step.keys,
        isBuiltIn && INSERTING_METHODS.has(name) && argument.type !== "SpreadElement",
      );
    }
  }

  #visitBinding(binding: Binding, step: Step): void {
    const { declaration, id } = binding;
    const imported = getBindingImport(binding);
    if (imported) {
      const nameCount = imported.path.length === 0 && typeof step.keys[0] === "string" ? 1 : 0;
      const path = [...imported.path, ...(step.keys.slice(0, nameCount) as string[])];
      const target = resolveImport(this.#project, { ...imported, path }, id);
      if (target) this.#add(target.node, step, [...target.path, ...step.keys.slice(nameCount)]);
    } else if (binding.kind === "function" || binding.kind === "class") {
      return this.#add(declaration, step);
    } else {
      this.#visitPattern(id, declaration, step);
    }
    const references = isExported(binding) ? findConstantReferences(id, this.#project) : undefined;
    this.#visitMutations(references ?? findReferences(binding), step, step.keys);
  }

  /** Adds the initializer or the arguments that `id`, which can be inside a destructuring pattern, is taken from. */
  #visitPattern(id: Node, declaration: Node, step: Step): void {
    let [pattern, keys] = [id, step.keys];
    for (; pattern.parent && pattern.parent !== declaration; pattern = pattern.parent) {
      const { parent } = pattern;
      if (parent.type === "AssignmentPattern") this.#add(parent.right, step, keys);
      if (parent.type === "Property") keys = [getPropertyName(parent) ?? ANY_KEY, ...keys];
    }
    if (declaration.type === "VariableDeclarator") {
      const loop = declaration.parent?.parent;
      this.#add(declaration.init ?? (loop?.type === "ForOfStatement" ? loop.right : undefined), step, keys);
    } else if (isFunction(declaration)) {
      const index = (declaration.params as Node[]).indexOf(pattern);
      for (const call of this.#findCallers(declaration, step)) this.#add(call.arguments[index], step, keys);
    }
  }

  /** The call through which the slice entered `fn`, or else every call of it. */
  #findCallers(fn: FunctionNode, step: Step): CallNode[] {
    for (let inner: Step | undefined = step; inner; inner = inner.successor) {
      const call = inner.successor?.node;
      if (inner.node !== fn || !isCall(call)) continue;
      return call.arguments.some((argument) => unwrapExpression(argument) === fn) ? [] : [call];
    }
    return findCallers(this.#project, fn, this.#stackCalls);
  }

  #visitField(owner: ClassNode, step: Step): void {
    const [name, ...keys] = step.keys;
    if (typeof name !== "string") return;
    for (const member of owner.body.body) {
      if (getPropertyName(member) === name && "value" in member) this.#add(member.value, step, keys);
    }
    for (const parameter of getConstructor(owner)?.params ?? []) {
      const [id] = parameter.type === "TSParameterProperty" ? getBoundIdentifiers(parameter.parameter) : [];
      if (id?.name === name) this.#add(id, step, keys);
    }
    const references = getSourceFile(owner)
      .getIdentifiers(name)
      .flatMap(({ parent }) =>
        parent?.type === "MemberExpression" && parent.object.type === "ThisExpression" ? parent : [],
      )
      .filter((reference) => findAncestor(reference, isClass) === owner);
    this.#visitMutations(references, step, keys);
  }

  #visitMutations(references: readonly Node[], step: Step, keys: readonly Key[]): void {
    for (const mutation of findMutations(this.#project, references, { includesParts: keys.length === 0 })) {
      const { node, path } = mutation;
      if (!path.every((name, index) => typeof name !== "string" || matchesKey(keys[index], name))) continue;
      const remainingKeys = keys.slice(path.length);
      this.#add(node, step, remainingKeys);
      if (mutation.kind === "assign") this.#add(mutation.value, step, remainingKeys, path.length > keys.length);
    }
  }
}

function matchesKey(key: Key | undefined, name: string | undefined): boolean {
  if (key === undefined || key === ANY_KEY) return true;
  return name !== undefined && (typeof key === "string" ? key === name : key.includes(name));
}
