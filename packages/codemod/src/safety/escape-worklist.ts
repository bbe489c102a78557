import {
  contains,
  encloses,
  findAncestor,
  findConstantReferences,
  findReferences,
  getInitializer,
  getMemberName,
  getMemberPath,
  getPropertyName,
  getSourceFile,
  isClass,
  isExported,
  isGetter,
  isReference,
  resolveBinding,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Binding, CallNode, ClassNode, FunctionNode, Node, Project } from "@prompt-cache/analysis";
import { isLiteral } from "../ast/literals.ts";
import { isAssigned } from "../ast/nodes.ts";
import { findMemberAccesses, resolveCallee } from "../values/members.ts";
import { resolveOrigin } from "../values/resolve.ts";
import { CALL } from "./access-path.ts";
import type { AccessPath } from "./access-path.ts";
import { READING_FUNCTIONS } from "./built-ins.ts";
import { findOwnThisReferences, findThisReferences } from "./captures.ts";

/** The operations on a value that escape analysis found. */
export class EscapeResult {
  readonly writes: Node[] = [];
  /** Where it passes to code that was not analyzed. Every export is one, since an importer may be such code. */
  readonly escapes: Node[] = [];
  /** The declarations that export it. */
  readonly exports: Node[] = [];
  /** The requests that may pass it to code other than the SDK's own. */
  readonly unprovenRequests: Node[] = [];
  /** Where a tool's handler returns it. */
  readonly handlerResults: Node[] = [];
  /** Where it is sent by an SDK that rewrites it in place. */
  readonly rewrites: Node[] = [];
  /** Where it is sent or printed unchanged. */
  readonly observers: Node[] = [];
  /** Sorts and reversals of a list that holds it. */
  readonly reorders: CallNode[] = [];
  /** Insertions into, and removals from, a list or record that holds it. */
  readonly containerMutations: Node[] = [];

  /** The first location past which the analysis cannot rule out a write. */
  get firstEscape(): Node | undefined {
    return this.escapes[0] ?? this.unprovenRequests[0] ?? this.handlerResults[0];
  }
}

export interface EscapeOptions {
  /** Whether to continue into the files that import an export. This finds more writes and sorts, but proves nothing. */
  followsImporters?: boolean;
}

function readsArguments(fn: FunctionNode): boolean {
  return getSourceFile(fn)
    .getIdentifiers("arguments")
    .some((id) => contains(fn, id) && isReference(id));
}

/** The expressions that hold a value, and the transfer functions for variables, fields and function calls. */
export class EscapeWorklist {
  readonly project: Project;
  readonly result = new EscapeResult();
  readonly queue: [Node, AccessPath][] = [];
  readonly starts: Node[];
  readonly #options: EscapeOptions;
  readonly #seen = new Map<Node, Set<string>>();
  /** The functions that the value was passed to. Their return values flow only to those call sites. */
  readonly #visits = new Map<FunctionNode, { callees: Set<Node>; results: AccessPath[] }>();

  constructor(project: Project, starts: Node[], options: EscapeOptions) {
    this.#options = options;
    this.project = project;
    this.starts = starts;
  }

  recordEscape(site: Node): void {
    this.result.escapes.push(site);
  }

  enqueue(node: Node, accessPath: AccessPath | undefined): void {
    if (!accessPath) return;
    const seen = this.#seen.get(node) ?? new Set();
    if (seen.has(accessPath.id)) return;
    this.#seen.set(node, seen.add(accessPath.id));
    this.queue.push([node, accessPath]);
  }

  /** `binding` is undefined for a default export that has no name, which is then `declaration`. */
  enqueueReferences(binding: Binding | undefined, accessPath: AccessPath, declaration?: Node): void {
    const exported = binding ? isExported(binding) && binding.id : declaration;
    if (exported) {
      this.recordEscape(exported);
      this.result.exports.push(exported);
    }
    const references = binding ? [...findReferences(binding), ...(exported ? this.#findImported(binding) : [])] : [];
    for (const reference of references) if (!isAssigned(reference)) this.enqueue(reference, accessPath);
  }

  #findImported(binding: Binding): Node[] {
    const candidates = this.#options.followsImporters ? findConstantReferences(binding.id, this.project) : [];
    return candidates?.filter((node) => resolveOrigin(this.project, node)?.binding === binding) ?? [];
  }

  /** The value is in the field or method `name` of `owner`, so it flows wherever the class and its instances do. */
  enqueueMember(owner: ClassNode, member: Node, name: string | undefined, accessPath: AccessPath): void {
    if (name?.startsWith("#")) {
      for (const access of findMemberAccesses(name, getSourceFile(owner))) {
        if (!isAssigned(access)) this.enqueue(access, accessPath);
      }
      return;
    }
    // Instances that hold or return instances, as `return this` does, can nest without end.
    if (name === undefined || accessPath.isInSomeInstance) return this.recordEscape(member);
    // A base class reads what its subclasses declare.
    if (owner.superClass) this.recordEscape(member);
    this.enqueueClass(owner, accessPath.prependInstanceMember(name));
  }

  enqueueClass(owner: ClassNode, accessPath: AccessPath): void {
    for (const self of findThisReferences(owner)) this.enqueue(self, accessPath);
    // A decorator receives the class, and can construct it.
    if (owner.decorators.length > 0) this.recordEscape(owner);
    // Skip the search for references to `owner` once the value has escaped.
    if (this.result.escapes.length > 0) return;
    if (owner.type === "ClassExpression") this.enqueue(owner, accessPath);
    else this.enqueueReferences(owner.id ? resolveBinding(owner.id) : undefined, accessPath, owner);
  }

  /** The value is in a literal, whose own methods can read it through `this`. */
  enqueueLiteral(literal: Node, accessPath: AccessPath | undefined): void {
    for (const node of [literal, ...findOwnThisReferences(literal)]) this.enqueue(node, accessPath);
  }

  bindPattern(pattern: Node | null | undefined, accessPath: AccessPath | undefined): void {
    if (!pattern || !accessPath) return;
    switch (pattern.type) {
      case "Identifier":
        return resolveBinding(pattern)
          ? this.enqueueReferences(resolveBinding(pattern), accessPath)
          : this.recordEscape(pattern);
      case "AssignmentPattern":
        return this.bindPattern(pattern.left, accessPath);
      case "ObjectPattern":
        for (const part of pattern.properties) {
          if (part.type === "RestElement") this.bindPattern(part.argument, accessPath.shallowCopy());
          else this.bindPattern(part.value, accessPath.readMember(getPropertyName(part)));
        }
        return;
      case "ArrayPattern":
        for (const [index, part] of pattern.elements.entries()) {
          if (part?.type === "RestElement") this.bindPattern(part.argument, accessPath.shallowCopy());
          else this.bindPattern(part, accessPath.readMember(String(index)));
        }
        return;
      case "MemberExpression":
        return this.storeInto(pattern.object, accessPath.prepend(getMemberName(pattern)), pattern);
      default:
        this.recordEscape(pattern);
    }
  }

  /** The value was stored in `container`, whose other references must be followed too. */
  storeInto(container: Node, accessPath: AccessPath, site: Node): void {
    const target = unwrapExpression(container);
    const owner = target.type === "ThisExpression" ? findAncestor(target, isClass) : undefined;
    const field = accessPath.readMember(accessPath.outerKey);
    if (owner && field) return this.enqueueMember(owner, site, accessPath.outerKey, field);
    if (target.type === "MemberExpression") {
      return this.storeInto(target.object, accessPath.prepend(getMemberName(target)), site);
    }
    const binding = resolveBinding(target);
    const init = getInitializer(binding);
    if (init && isLiteral(unwrapExpression(init)) && !findReferences(binding as Binding).some(isAssigned)) {
      this.enqueueReferences(binding, accessPath);
    } else this.recordEscape(site);
  }

  /** Follows the value into a function's parameter. */
  enterFunction(callee: Node, index: number, accessPath: AccessPath | undefined, call: CallNode): void {
    if (!accessPath) return;
    const fn = resolveCallee(this.project, callee);
    if (!fn && READING_FUNCTIONS.test(getMemberPath(callee).join("."))) {
      return void (accessPath.isObject && this.result.observers.push(call));
    }
    if (!fn?.body || readsArguments(fn)) return this.recordEscape(call);
    if (!this.starts.some((start) => encloses(fn, start))) {
      const visit = this.#visits.get(fn) ?? { callees: new Set(), results: [] };
      this.#visits.set(fn, visit);
      visit.callees.add(callee);
      for (const result of visit.results) this.enqueue(callee, result.prepend(CALL));
    }
    const parameters = (fn.params as Node[]).filter((one) => one.type !== "Identifier" || one.name !== "this");
    const last = parameters.at(-1);
    if (last?.type === "RestElement" && index >= parameters.length - 1) {
      this.bindPattern(last.argument, accessPath.prepend());
    } else this.bindPattern(parameters[index], accessPath);
  }

  returnFrom(fn: FunctionNode | undefined, accessPath: AccessPath): void {
    const visit = fn && this.#visits.get(fn);
    if (visit) {
      visit.results.push(accessPath);
      for (const callee of visit.callees) this.enqueue(callee, accessPath.prepend(CALL));
    } else if (fn?.type === "FunctionDeclaration") {
      this.enqueueReferences(fn.id ? resolveBinding(fn.id) : undefined, accessPath.prepend(CALL), fn);
    } else if (fn) {
      this.enqueue(fn, isGetter(fn.parent) ? accessPath : accessPath.prepend(CALL));
    }
  }
}
