import {
  getCalleeName,
  getEnclosingFunction,
  getReceiver,
  isCall,
  skipParentWrappers,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node, NodeOfType } from "../ast/nodes.ts";
import { getSourceFile } from "../ast/source-file.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { asCollection } from "../interpreter/collections.ts";
import { evaluate } from "../interpreter/expressions.ts";
import type { Collection } from "../interpreter/values.ts";
import type { Project } from "../project/project.ts";
import { mergeBranches } from "./branches.ts";
import type { Branches } from "./branches.ts";
import { getListName, isForwarding, matchDeclaration } from "./declarations.ts";
import type { ListDeclaration } from "./declarations.ts";
import { getEntryMembers, getIterationOrder, getMemberId, getMembers, isNamed } from "./entries.ts";
import type { Member } from "./entries.ts";
import { applyPermutation, findAppliedPermutations } from "./permutations.ts";
import { traceRegistrations } from "./registrations.ts";
import type { Registration } from "./registration-tracer.ts";
import { assignSources, describeSource, disambiguateSources, getSelectionParts } from "./runtime-parts.ts";
import { evaluateDeclaredList, getEnclosingDeclaration, resolveDeclaration } from "./values.ts";

export interface ListEntry extends Member {
  /** The node in the list's own file that contributes it. */
  element: Node;
  /** Set on consecutive entries that come from the branches of one condition. */
  branches?: Branches;
}

export type NamedEntry = ListEntry & { name: string };

interface ListContent {
  entries: ListEntry[];
  version1Names: (string | null)[];
  /** Set if the list is an MCP server or a function that registers tools. */
  registrations?: Registration[];
  isSorted: boolean;
  isPermuted: boolean;
}

/** A named list in the source: tool names, an array or record of tools, or the tools registered on an MCP server. */
export class OrderList {
  readonly project: Project;
  readonly declaration: ListDeclaration;
  readonly file: SourceFile;
  /** Unique in its file: `TOOL_ORDER`, `Agent.run.toolOrder`. */
  readonly name: string;
  /** `path#name`, the list's key in the lock. */
  readonly id: string;
  #cachedContent: ListContent | undefined;
  #names: (string | null)[] | undefined;
  #memberIds: string[] | undefined;

  private constructor(project: Project, declaration: ListDeclaration) {
    this.project = project;
    this.declaration = declaration;
    this.file = getSourceFile(declaration.node);
    this.name = getListName(declaration.node) ?? declaration.name;
    this.id = getListId(project, this.file.path, this.name);
  }

  static get(project: Project, declaration: ListDeclaration): OrderList {
    const lists = project.memoizePerSnapshot(OrderList, () => new Map<Node, OrderList>());
    return lists.getOrInsertComputed(declaration.node, () => new OrderList(project, declaration));
  }

  get #content(): ListContent {
    if (this.#cachedContent) return this.#cachedContent;
    const collection = evaluateDeclaredList(this.project, this.declaration);
    const registrations = traceRegistrations(this.declaration, collection);
    return (this.#cachedContent = registrations
      ? this.#readRegistrations(registrations)
      : this.#readCollection(collection));
  }

  #readRegistrations(registrations: Registration[]): ListContent {
    const entries = registrations.map((registration) => ({
      ...registration,
      element: this.#getOwnNode(registration.callSite),
    }));
    return {
      entries: disambiguateSources(this.#dropHiddenRepeats(entries), new Set()),
      version1Names: registrations.filter(({ isDirect }) => isDirect).map(({ name }) => name),
      registrations,
      isSorted: registrations.some(({ isSorted }) => isSorted),
      isPermuted: false,
    };
  }

  #readCollection(collection: Collection): ListContent {
    const elements = new Set(this.elements);
    const { members, writtenMembers } = this.#assignElements(collection);
    const permutations = members.some(({ value }) => value)
      ? findAppliedPermutations(this.declaration, collection)
      : [];
    const ordered = mergeBranches(assignSources(permutations.reduce(applyPermutation, members), elements));
    const entries = disambiguateSources(this.#dropHiddenRepeats(ordered), elements);
    const sorts = collection.orderEffects.filter(
      (effect) => effect.kind === "sort" && effect.input.entries.some(({ isSummary }) => !isSummary),
    );
    return {
      entries: this.#getForwardedEntries(entries) ?? entries,
      version1Names: writtenMembers.filter(({ isSelection }) => !isSelection).map(({ name }) => name),
      isSorted: sorts.length > permutations.filter(({ kind }) => kind === "sort").length,
      isPermuted: permutations.length > 0,
    };
  }

  get #forwardedList(): OrderList | undefined {
    const target = isForwarding(this.declaration) && resolveDeclaration(this.project, this.declaration.value);
    return target && !isForwarding(target) ? OrderList.get(this.project, target) : undefined;
  }

  /** The entries of the list that this one forwards unchanged, so that run-time parts have the same source in both. */
  #getForwardedEntries(ownEntries: ListEntry[]): ListEntry[] | undefined {
    const entries = this.#forwardedList?.entries;
    const joinNames = (members: Member[]): string => members.flatMap(({ name }) => name ?? []).join();
    return entries && joinNames(entries) === joinNames(ownEntries)
      ? entries.map((entry) => ({ ...entry, element: this.declaration.id }))
      : undefined;
  }

  #getOwnNode(node: Node): Node {
    return getSourceFile(node) === this.file ? node : this.declaration.id;
  }

  /**
   * The members of `collection`, each with the element of the list's literal that contributes it. `members` is in
   * iteration order, and `writtenMembers` in source order.
   */
  #assignElements(collection: Collection): { members: ListEntry[]; writtenMembers: ListEntry[] } {
    const { frame } = collection;
    if (collection.tool) {
      const members = getMembers(collection).map((member) => ({ ...member, element: this.declaration.id }));
      return { members, writtenMembers: members };
    }
    // Two calls of one function contribute entries with the same node, so each node has a queue of elements.
    const elementsByNode = new Map<Node, Node[]>();
    for (const element of this.elements) {
      frame.context.resetBudget();
      const spread = element.type === "SpreadElement" && evaluate(element.argument, frame.context.getFrameAt(element));
      const entries = spread ? asCollection(spread, element, frame).entries : [{ node: element }];
      for (const { node } of entries) elementsByNode.getOrInsert(node, []).push(element);
    }
    const selections = new Set<Node>();
    const groups = collection.entries.map((entry) => {
      const element = elementsByNode.get(entry.node)?.shift();
      return [...getSelectionParts(entry, frame, selections), ...getEntryMembers(entry, frame)].map((member) => ({
        ...member,
        element: member.node === entry.node && element ? element : this.#getOwnNode(member.node),
      }));
    });
    return {
      members: getIterationOrder(collection).flatMap((index) => groups[index] ?? []),
      writtenMembers: groups.flat(),
    };
  }

  /** A Set or a helper may drop a repeated name, so a repeat counts only where two written elements contribute it. */
  #dropHiddenRepeats(entries: ListEntry[]): ListEntry[] {
    const value = unwrapFreeze(this.declaration.value);
    const isConcatenation = isCall(value) && getCalleeName(value) === "concat";
    const firstEntries = new Map<string | null, ListEntry>();
    return entries.filter((entry) => {
      const first = firstEntries.getOrInsert(entry.name, entry);
      if (first === entry || entry.name === null) return true;
      return isConcatenation
        ? first.node !== entry.node
        : this.literal !== undefined && first.element !== entry.element;
    });
  }

  /** The whole list, in the order that is sent. */
  get entries(): ListEntry[] {
    return this.#content.entries;
  }

  get names(): (string | null)[] {
    return (this.#names ??= this.entries.map(({ name }) => name));
  }

  /** Each entry's `getMemberId`. */
  get memberIds(): string[] {
    return (this.#memberIds ??= this.entries.map((entry) => getMemberId(entry) as string));
  }

  /** The ids that the spreads and calls which contribute named entries would have if they were unreadable. */
  get readableSourceIds(): Set<string | null> {
    const nodes = new Set(this.entries.filter(isNamed).map(({ element }) => element));
    const getSource = (node: Node): string =>
      this.registrations && isCall(node)
        ? describeSource(node.callee, true, false)
        : describeSource(node, node.type === "SpreadElement");
    return new Set(nodes.values().map((node) => getMemberId({ name: null, source: getSource(node) })));
  }

  /**
   * The names as version 1 of the lock records them: in the order written, and without the tools that other functions
   * register.
   */
  get version1Names(): (string | null)[] {
    return this.#content.version1Names;
  }

  get registrations(): Registration[] | undefined {
    return this.#content.registrations;
  }

  /** Whether the source gives any entry's name. */
  get isReadable(): boolean {
    return this.names.some((name) => name !== null);
  }

  /** Whether named entries are sorted at run time, so that `entries` is not in the order that is sent. */
  get isSorted(): boolean {
    return this.#content.isSorted;
  }

  /** Whether `toolOrder`, `orderTools` or a sort by rank decides the order of `entries`. */
  get isPermuted(): boolean {
    return this.#content.isPermuted;
  }

  /** Whether the entries are tools, not names. */
  get containsTools(): boolean {
    return this.entries.some(({ name, value }) => name !== null && value);
  }

  /** The unconditional entries that repeat an earlier name. */
  get duplicates(): NamedEntry[] {
    const seen = new Set<string>();
    return this.entries
      .filter(isNamed)
      .filter(({ name, isConditional }) => !isConditional && seen.size === seen.add(name).size);
  }

  /** The conditional names that precede an unconditional one. A list of tools has none, since conditions belong there. */
  get leadingConditionalEntries(): NamedEntry[] {
    if (this.containsTools) return [];
    const named = this.entries.filter(isNamed);
    const leading = named.slice(
      0,
      Math.max(
        0,
        named.findLastIndex(({ isConditional }) => !isConditional),
      ),
    );
    return leading.filter(
      ({ isConditional, element }, index) => isConditional && element !== leading[index - 1]?.element,
    );
  }

  /** The other named lists that are spread into this one, or whose elements or registrations contribute its entries. */
  get parts(): OrderList[] {
    const spreads = this.elements.flatMap((element) => (element.type === "SpreadElement" ? element.argument : []));
    const containers = new Set(
      this.entries.flatMap(({ node }) => (this.registrations ? getEnclosingFunction(node) : node.parent) ?? []),
    );
    const declarations = [
      this.#forwardedList?.declaration,
      ...spreads.map((node) => resolveDeclaration(this.project, node)),
      ...[...containers].map((node) => matchDeclaration(node) ?? getEnclosingDeclaration(skipParentWrappers(node))),
    ];
    const parts = declarations.flatMap((declaration) => (declaration ? OrderList.get(this.project, declaration) : []));
    return [...new Set(parts)].filter((part) => part !== this);
  }

  /** The literal that the list is written as, if it is one. */
  get literal(): NodeOfType<"ArrayExpression" | "ObjectExpression"> | undefined {
    const value = unwrapFreeze(this.declaration.value);
    return value.type === "ArrayExpression" || value.type === "ObjectExpression" ? value : undefined;
  }

  /** The elements or properties of that literal. */
  get elements(): Node[] {
    const { literal } = this;
    if (literal?.type !== "ArrayExpression") return literal?.properties ?? [];
    return literal.elements.filter((element) => element !== null);
  }
}

/** The expression inside casts and `Object.freeze`. */
export function unwrapFreeze(node: Node): Node {
  const value = unwrapExpression(node);
  const isFreeze = isCall(value) && getCalleeName(value) === "freeze" && getReceiver(value);
  return isFreeze && value.arguments[0] ? unwrapExpression(value.arguments[0]) : value;
}

/** The key under which the lock holds a list. */
export function getListId(project: Project, file: string, name: string): string {
  return `${project.getRelativePath(file)}#${name}`;
}

/** The path and the name in a list's id. */
export function splitListId(id: string): { path: string; name: string } {
  // A path can contain a `#`, and so can the name of a private field, where it follows a dot.
  const separator = [...id.matchAll(/(?<=[^.#])#(?=.)/gs)].at(-1)?.index;
  return separator === undefined
    ? { path: id, name: "" }
    : { path: id.slice(0, separator), name: id.slice(separator + 1) };
}
