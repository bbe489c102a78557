import {
  encloses,
  findReferences,
  getBindingImport,
  getCalleeName,
  getMemberName,
  getMemberPath,
  getReceiver,
  getRootObject,
  getSourceFile,
  isFunction,
  isModuleLevel,
  isReference,
  isSdkPackage,
  matchSdkHelper,
  resolveBinding,
  skipParentWrappers,
  unwrapExpression,
  walk,
} from "@prompt-cache/analysis";
import type { Binding, CallNode, FunctionNode, Node, Project, SourceFile } from "@prompt-cache/analysis";
import { getReceivingCalleeName, isAssigned } from "../ast/nodes.ts";
import {
  getGlobalName,
  getSourcePackage,
  isPrimitiveType,
  isSchemaAdapter,
  isSchemaFunction,
  isTextFunction,
  mayBeFunction,
} from "../values/kinds.ts";
import { mayBeReplaced } from "../values/members.ts";
import { resolveConstantExpression, resolveOrigin, traceConstantExpression } from "../values/resolve.ts";
import type { Origin } from "../values/resolve.ts";
import { AccessPath } from "./access-path.ts";
import { PURE_FUNCTIONS, PURE_METHODS } from "./built-ins.ts";
import { findCaptures } from "./captures.ts";
import { analyzeEscapes } from "./escape-analysis.ts";
import { ImmutabilityChecker, isInvokedImplicitly, SERIALIZED_CALLBACKS } from "./immutability.ts";
import type { UseKind } from "./immutability.ts";
import { findMissingArgumentMember, isNonNullish, mustBeNonNullish } from "./nullness.ts";
import { findFirstReason, quoteNode } from "./skip-reason.ts";
import type { SkipReason } from "./skip-reason.ts";

/** Syntax that only combines its operands. */
const COMBINATORS =
  /^(TemplateLiteral|TemplateElement|(Array|Object|Binary|Logical|Conditional|Chain)Expression|SpreadElement|(Block|If|Return|Switch)Statement|SwitchCase|VariableDeclarator|TS(As|Satisfies|NonNull)Expression|TSTypeAssertion)$/;

/** The state that a check shares with the nested checks of the initializers that it reads. */
interface SharedState {
  visited: Set<Node>;
  escapeReason?: SkipReason;
}

/** Checks that evaluating an expression once, as its module loads, equals evaluating it on every call. */
export class PurityChecker {
  /** The module's own variables that the expression reads as it is evaluated. */
  readonly reads = new Set<Binding>();
  /** The other modules whose values it reads. */
  readonly modules = new Set<SourceFile>();
  readonly #project: Project;
  readonly #root: Node;
  readonly #entered = new Set<Node>();
  readonly #immutability: ImmutabilityChecker;

  readonly #shared: SharedState;

  constructor(project: Project, root: Node, shared: SharedState = { visited: new Set() }) {
    this.#project = project;
    this.#root = root;
    this.#shared = shared;
    this.#immutability = new ImmutabilityChecker(project, shared.visited, {
      onOrigin: (origin) => this.#recordOrigin(origin),
      onEscape: (reason) => (shared.escapeReason ??= reason),
      checkExpression: (node) => new PurityChecker(project, node, shared).getSkipReason(),
      checkCallback: (node) => {
        const inner = new PurityChecker(project, node, shared);
        const reason = inner.#checkCallee(node);
        // A helper that converts a schema immediately runs its lazy parts, which may read later constants.
        for (const binding of inner.reads) this.#recordRead(binding.id);
        for (const module of inner.modules) if (module !== getSourceFile(root)) this.modules.add(module);
        return reason;
      },
    });
  }

  /** The caller checks the variables that the expression captures from enclosing functions. */
  getSkipReason(): SkipReason | undefined {
    return this.#check(this.#root);
  }

  /** After `getSkipReason`: why code that was not analyzed could change a value that the expression reads. */
  get escapeReason(): SkipReason | undefined {
    return this.#shared.escapeReason;
  }

  #check(root: Node): SkipReason | undefined {
    let reason: SkipReason | undefined;
    walk(root, (node) => {
      if (reason) return false;
      if (COMBINATORS.test(node.type) || (node.type === "VariableDeclaration" && node.kind === "const")) return true;
      if (node.type === "UnaryExpression" && node.operator !== "delete") return true;
      if (node.type === "Property" && !isInvokedImplicitly(this.#project, node)) return true;
      reason = this.#checkLeaf(node);
      return false;
    });
    return reason;
  }

  #checkAll(nodes: readonly Node[]): SkipReason | undefined {
    return findFirstReason(nodes, (node) => this.#check(node));
  }

  #checkLeaf(node: Node): SkipReason | undefined {
    if (node.type.startsWith("TS") || node.type === "BreakStatement") return undefined;
    if (isFunction(node)) return this.#checkClosure(node);
    switch (node.type) {
      case "Literal":
        return "regex" in node && /[gy]/.test(node.regex.flags) && !/^replace/.test(getReceivingCalleeName(node))
          ? `holds ${quoteNode(node)}, which keeps state`
          : undefined;
      case "ObjectPattern":
      case "ArrayPattern":
        return this.#checkDefaults(node);
      case "Identifier":
        return isReference(node) ? this.#checkRead(node, classifyUse(node, this.#root)) : undefined;
      case "MemberExpression":
        return this.#checkRead(node, classifyUse(node, this.#root));
      case "TaggedTemplateExpression":
        if (!isTextFunction(this.#project, node.tag) && getMemberPath(node.tag).join(".") !== "String.raw") break;
        this.#recordRead(getRootObject(node.tag));
        return this.#check(node.quasi);
      case "CallExpression":
      case "NewExpression":
        return this.#checkCall(node) ?? this.#checkNonNullish(node);
      case "Property":
        return node.kind === "init" ? `has its own ${quoteNode(node.key)}` : "has a getter or setter";
    }
    return `depends on ${quoteNode(node)}`;
  }

  /** A closure that a called function creates can capture that call's state, which a constant would share between calls. */
  #checkClosure(fn: FunctionNode): SkipReason | undefined {
    const self = fn.id && resolveBinding(fn.id);
    if (self && mayBeMutated(this.#project, self)) return `keeps state in \`${self.name}\``;
    if (encloses(this.#root, fn)) return undefined;
    const state = [...findCaptures(fn).variables].find(
      (one) => one.kind !== "parameter" || mayBeMutated(this.#project, one),
    );
    return state && `keeps state in \`${state.name}\` at ${this.#project.formatLocation(state.id)}`;
  }

  #checkDefaults(pattern: Node): SkipReason | undefined {
    const defaults: Node[] = [];
    walk(pattern, (node) => node.type === "AssignmentPattern" && defaults.push(node.right));
    return this.#checkAll(defaults);
  }

  /** Checks a function that runs while the expression is evaluated. */
  #checkCallee(callee: Node): SkipReason | undefined {
    const unknown = `calls ${quoteNode(callee)}, whose result may change`;
    const { value: fn, origins } = traceConstantExpression(this.#project, callee);
    for (const origin of origins) this.#recordOrigin(origin);
    if (!isFunction(fn) || !fn.body || fn.async || fn.generator || mayBeReplaced(this.#project, callee)) return unknown;
    this.#recordRead(getRootObject(callee));
    if (this.#entered.has(fn)) return undefined;
    this.#entered.add(fn);
    const reason = findFirstReason(fn.params as Node[], (one) => this.#checkDefaults(one)) ?? this.#check(fn.body);
    return reason && (fn === unwrapExpression(callee) ? reason : unknown);
  }

  #checkCall(call: CallNode): SkipReason | undefined {
    const project = this.#project;
    const callee = unwrapExpression(call.callee);
    const receiver = getReceiver(call);
    const method = getCalleeName(call);
    const checkArguments = (runsFunctions: boolean): SkipReason | undefined =>
      findFirstReason(call.arguments, (one) =>
        runsFunctions && mayBeFunction(project, one) ? this.#checkCallee(one) : this.#check(one),
      );

    if (isSchemaFunction(project, callee)) {
      const isSerialized = SERIALIZED_CALLBACKS.test(method);
      const isLibrary = getSourcePackage(project, callee) !== undefined;
      if (isLibrary) this.#recordRead(getRootObject(callee));
      return (
        (receiver && !isLibrary ? this.#check(receiver) : undefined) ??
        checkArguments(false) ??
        (isSerialized ? checkArguments(true) : undefined)
      );
    }
    if (matchSdkHelper(callee) || isSchemaAdapter(project, call) || isTextFunction(project, callee)) {
      this.#recordRead(getRootObject(callee));
      // `jsonSchema` and `zodSchema` call a function argument once, and cache its result.
      return checkArguments(isSchemaAdapter(project, call));
    }
    if (call.type === "NewExpression") return `creates ${quoteNode(call)} on each call`;
    if (PURE_FUNCTIONS.test(getGlobalName(callee))) return checkArguments(true);
    const sortsCopy = method === "sort" && receiver && /^(Array|Call)Expression$/.test(unwrapExpression(receiver).type);
    if (
      receiver &&
      (PURE_METHODS.has(method) || sortsCopy) &&
      !isFunction(resolveConstantExpression(project, callee))
    ) {
      return this.#check(receiver) ?? checkArguments(true);
    }
    return this.#checkCallee(callee) ?? checkArguments(true);
  }

  #checkNonNullish(call: CallNode): SkipReason | undefined {
    const mayBeNullish = mustBeNonNullish(call, this.#root) && !isNonNullish(this.#project, call);
    const missing = mayBeNullish ? call : findMissingArgumentMember(this.#project, call);
    return missing && `needs ${quoteNode(missing)}, which may be missing`;
  }

  #recordRead(node: Node): void {
    const binding = resolveBinding(node);
    if (!binding || !isModuleLevel(binding)) return;
    if (getSourceFile(node) === getSourceFile(this.#root)) this.reads.add(binding);
    // A barrel that imports this file may not have loaded its other re-exports.
    const specifier = getBindingImport(binding)?.specifier;
    const direct =
      specifier && !isSdkPackage(specifier) && this.#project.resolveSourceFile(specifier, getSourceFile(node).path);
    if (direct) this.modules.add(direct);
    const origin = resolveOrigin(this.#project, node);
    if (origin) this.#recordOrigin(origin);
  }

  #recordOrigin({ binding, value }: Origin): void {
    const declaration = binding?.id ?? value;
    if (declaration && getSourceFile(declaration) !== getSourceFile(this.#root)) {
      this.modules.add(getSourceFile(declaration));
    }
  }

  #checkRead(read: Node, use: UseKind): SkipReason | undefined {
    const keys: Node[] = [];
    let root = read;
    for (; root.type === "MemberExpression"; root = unwrapExpression(root.object)) {
      if (root.computed) keys.push(root.property);
    }
    const inKeys = this.#checkAll(keys);
    if (inKeys || root.type !== "Identifier") return inKeys ?? this.#check(root);

    const binding = resolveBinding(root);
    if (!binding) {
      const isFixed = /^(undefined|NaN|Infinity|Boolean|String|Number(\.[A-Z_]+)?|Math\.[A-Z\d_]+)$/;
      return isFixed.test(getMemberPath(read).join(".")) ? undefined : `reads ${quoteNode(read)} on each call`;
    }
    if ([...this.#entered].some((fn) => encloses(fn, binding.id))) return undefined;
    if (!isModuleLevel(binding) && !encloses(this.#root, root)) {
      return `uses the local \`${binding.name}\``;
    }
    this.#recordRead(root);
    // A length is a primitive, but it changes with its array.
    const member = unwrapExpression(read);
    if (member.type === "MemberExpression" && getMemberName(member) === "length") {
      return this.#immutability.getSkipReason(member.object, member.optional ? "read" : "dereferenced");
    }
    return this.#immutability.getSkipReason(read, use);
  }
}

/** Whether `variable` is reassigned, or the object in it may be written to. */
function mayBeMutated(project: Project, variable: Binding): boolean {
  if (findReferences(variable).some(isAssigned)) return true;
  if (isPrimitiveType(variable.id.typeAnnotation?.typeAnnotation)) return false;
  const { writes, firstEscape } = analyzeEscapes(project, variable, AccessPath.unknown());
  return writes.length > 0 || firstEscape !== undefined;
}

function classifyUse(node: Node, root: Node): UseKind {
  if (mustBeNonNullish(node, root)) return "dereferenced";
  let container = skipParentWrappers(node);
  while (container !== root && /^(Property|ObjectExpression|ArrayExpression)$/.test(container.parent?.type ?? "")) {
    container = skipParentWrappers(container.parent as Node);
  }
  return container === root ? "stored" : "read";
}
