import {
  getMemberName,
  getMemberPath,
  getPropertyName,
  getSourceFile,
  isClass,
  isFunction,
  isPackageImport,
  isReference,
  isSdkPackage,
  unwrapExpression,
  walk,
} from "@prompt-cache/analysis";
import type { Node, NodeOfType, Project } from "@prompt-cache/analysis";
import { getLiteralParts, getPartValue, isLiteral } from "../ast/literals.ts";
import { getReceivingCalleeName } from "../ast/nodes.ts";
import { isImmutable, isPrimitive, isSchema, mayBeFunction } from "../values/kinds.ts";
import { getStaticInitializer, isClassExposed } from "../values/members.ts";
import { isExportedOrigin, resolveConstantExpression, traceConstantExpression } from "../values/resolve.ts";
import type { Origin } from "../values/resolve.ts";
import { PURE_METHODS } from "./built-ins.ts";
import { isNonNullish } from "./nullness.ts";
import { findFirstReason, quoteNode } from "./skip-reason.ts";
import type { SkipReason } from "./skip-reason.ts";
import { findMutations, isWrittenTo } from "./writes.ts";

/** Schema methods whose function runs when the schema is converted, and whose result is sent. */
export const SERIALIZED_CALLBACKS = /^(default|prefault|catch|lazy)$/;

/** How a value is used: stored in a literal, read, or dereferenced, which throws if it or a part of it is nullish. */
export type UseKind = "stored" | "read" | "dereferenced";

/** The checks on code that runs, which `PurityChecker` provides. */
interface Evaluator {
  onOrigin(origin: Origin): void;
  /** Called for an object that no analyzed code writes to, but that other code can reach. */
  onEscape(reason: SkipReason): void;
  checkExpression(node: Node): SkipReason | undefined;
  checkCallback(node: Node): SkipReason | undefined;
}

/** The property of a class or function that a chain such as `Limits.ROWS.length` goes through. */
function findStaticMember(project: Project, chain: Node): { owner: Node; name: string | undefined } | undefined {
  for (let member = chain; member.type === "MemberExpression"; member = unwrapExpression(member.object)) {
    const owner = resolveConstantExpression(project, member.object);
    if (isClass(owner) || isFunction(owner)) return { owner, name: getMemberName(member) };
  }
  return undefined;
}

/** Whether a property can run without an explicit call of it: an accessor, a conversion method, or a function with a built-in method's name. */
export function isInvokedImplicitly(project: Project, property: NodeOfType<"Property">): boolean {
  const key = getPropertyName(property);
  if (property.kind !== "init" || /^(toString|toJSON|valueOf)$/.test(key ?? "")) return true;
  return (key === undefined || key === "sort" || PURE_METHODS.has(key)) && mayBeFunction(project, property.value);
}

/** Checks that the values which modules initialize as they load do not change afterward. */
export class ImmutabilityChecker {
  readonly #project: Project;
  readonly #visited: Set<Node>;
  readonly #evaluator: Evaluator;
  /** The reads that are being checked. One that depends on itself, as in `const rows = rows[0]`, has no value. */
  readonly #inProgress = new Set<Node>();

  constructor(project: Project, visited: Set<Node>, evaluator: Evaluator) {
    this.#project = project;
    this.#visited = visited;
    this.#evaluator = evaluator;
  }

  getSkipReason(node: Node, use: UseKind): SkipReason | undefined {
    if (this.#inProgress.has(node)) return `reads ${quoteNode(node)}, which is set from itself`;
    this.#inProgress.add(node);
    const reason = this.#checkRead(node, use);
    this.#inProgress.delete(node);
    return reason;
  }

  #checkRead(node: Node, use: UseKind): SkipReason | undefined {
    const project = this.#project;
    const { value, origins } = traceConstantExpression(project, node);
    for (const origin of origins) this.#evaluator.onOrigin(origin);
    const unknown = `reads ${quoteNode(node)}, which may change`;
    // The constant stores a reference to the same object, so it reflects later writes as the expression did.
    const isStoredWhole = use === "stored" && unwrapExpression(node).type === "Identifier";

    const external = origins.at(-1)?.external;
    if (external) {
      const isPackage = isPackageImport(project, external.specifier, getSourceFile(value).path);
      return (isStoredWhole && isPackage) || isSdkPackage(external.specifier) ? undefined : unknown;
    }
    if (origins.some((origin) => !origin.value)) return unknown;
    if (origins.some(({ isReassignable }) => isReassignable)) {
      this.#evaluator.onEscape(`reads ${quoteNode(node)}, a CommonJS export that any importer can reassign`);
    }
    if (isStoredWhole) return undefined;
    const writeReason = findFirstReason(origins, (origin) => this.#checkMutations(origin, node));
    if (writeReason) return writeReason;
    const staticMember = findStaticMember(project, value);
    if (staticMember) {
      const { owner, name } = staticMember;
      const initializer = isClass(owner) ? getStaticInitializer(owner, name) : undefined;
      if (!isClass(owner) || !initializer || !isImmutable(project, initializer)) return unknown;
      if (isClassExposed(owner)) this.#evaluator.onEscape(`reads ${quoteNode(node)}, which other code can reassign`);
      return this.getSkipReason(initializer, use) && unknown;
    }
    const checkNonNullish = (part: Node): SkipReason | undefined =>
      isNonNullish(project, part) ? undefined : `reads ${quoteNode(node)}, which may be missing`;
    if (value.type === "MemberExpression" && !isPrimitive(project, value)) {
      if (this.getSkipReason(value.object, "read")) return unknown;
      return use === "dereferenced"
        ? checkNonNullish(value)
        : value.optional
          ? undefined
          : checkNonNullish(value.object);
    }
    const nullishReason = use === "dereferenced" ? checkNonNullish(value) : undefined;
    return nullishReason ?? this.#checkContents(value, use, unknown);
  }

  #checkMutations(origin: Origin, read: Node): SkipReason | undefined {
    const project = this.#project;
    const { write, escape } = findMutations(project, origin);
    const subject = `reads ${origin.binding ? `\`${origin.binding.name}\`` : quoteNode(read)}`;
    if (write) return `${subject}, which is changed at ${project.formatLocation(write)}`;
    if (!escape) return undefined;
    this.#evaluator.onEscape(
      isExportedOrigin(origin)
        ? `${subject}, which is exported and not frozen, so any importer can change it`
        : `${subject}, which may be changed through ${project.formatLocation(escape)}`,
    );
    return undefined;
  }

  #checkContents(value: Node, use: UseKind, unknown: SkipReason): SkipReason | undefined {
    const isInert = isFunction(value) || /^(Class|TSEnum)Declaration$|^Literal$/.test(value.type);
    if (isInert || isPrimitive(this.#project, value) || this.#visited.has(value)) return undefined;
    this.#visited.add(value);
    if (isSchema(this.#project, value)) return this.#checkSchema(value);
    if (isLiteral(value)) {
      return findFirstReason(getLiteralParts(value), (part) => {
        if (part.type === "Property" && isInvokedImplicitly(this.#project, part)) return unknown;
        const inner = part.type === "SpreadElement" ? part.argument : getPartValue(part);
        return this.getSkipReason(inner, use === "stored" ? "read" : use);
      });
    }
    return this.#evaluator.checkExpression(value) && unknown;
  }

  /** A schema is immutable, except for the callbacks that run each time it is converted. */
  #checkSchema(schema: Node): SkipReason | undefined {
    const project = this.#project;
    let reason: SkipReason | undefined;
    walk(schema, (node) => {
      const isBuiltIn =
        node.type === "MemberExpression" && /^(Date|Math|crypto|performance)$/.test(getMemberPath(node)[0] ?? "");
      if (SERIALIZED_CALLBACKS.test(getReceivingCalleeName(node)) && (isBuiltIn || mayBeFunction(project, node))) {
        reason ??= this.#evaluator.checkCallback(node) && `has a default that ${quoteNode(node)} recomputes`;
        return false;
      }
      if (node.type === "Property" && node.kind === "get") {
        reason ??= this.#evaluator.checkCallback(node.value) && `has a field that ${quoteNode(node.key)} recomputes`;
        return false;
      }
      const isName = node.type === "MemberExpression" || (node.type === "Identifier" && isReference(node));
      const value = isName ? resolveConstantExpression(project, node) : node;
      // A schema may keep a reference to the array that it was given.
      if (isName && isLiteral(value) && isWrittenTo(project, node)) {
        reason ??= `reads ${quoteNode(node)}, which is changed`;
      }
      const containsSchemas = isLiteral(value) || isSchema(project, isFunction(value) ? (node.parent as Node) : value);
      if (value !== node && containsSchemas && !this.#visited.has(value)) {
        this.#visited.add(value);
        reason ??= this.#checkSchema(value);
      }
      return !reason;
    });
    return reason;
  }
}
