import {
  findProperty,
  getInitializer,
  isModuleLevel,
  resolveBinding,
  skipParentWrappers,
} from "@prompt-cache/analysis";
import type { Node, Project, PropertyNode } from "@prompt-cache/analysis";
import { getLiteralParts, getPartValue } from "../ast/literals.ts";
import { getElementType, hasUntypedHandler } from "../moves/constant-type.ts";
import type { ConstantTypes } from "../moves/constant-type.ts";
import type { Constant } from "../moves/hoist.ts";
import { findInsertionIndex } from "../safety/load-order.ts";
import { PurityChecker } from "../safety/purity.ts";
import { getCommentsAbove, getTrailingComment } from "../text/comments.ts";
import type { EditBuffer } from "../text/edit-buffer.ts";
import { getItems, hasComments, isExpanded, printItems, printMapCall } from "../text/layout.ts";
import type { Item } from "../text/layout.ts";
import { getSingleLineParent, predictLinePrefix } from "../text/line-joining.ts";
import { getIndentAt } from "../text/lines.ts";
import { getEnclosingPrefixes, toConstantName } from "../text/names.ts";
import type { NameAllocator } from "../text/names.ts";
import type { ListEntry } from "./entries.ts";
import { coversWholeList, getLastEditedNode } from "./forms.ts";
import type { Lookup, NamedRun, Ordering } from "./forms.ts";
import { HelperDeclarations } from "./helpers.ts";
import type { HelperKind } from "./helpers.ts";
import { OrderConstants } from "./order-constants.ts";
import { convertPushToProperties, convertToProperties } from "./record-items.ts";
import { hasNamedComparator, removeComparator, sortByRank } from "./rewrite-sort.ts";

export interface ListContext {
  project: Project;
  buffer: EditBuffer;
  names: NameAllocator;
  types: ConstantTypes;
  /** The constants that definitions have become, by the expression that each replaced. */
  moved: ReadonlyMap<Node, Constant>;
}

/** The expression that looks up one run of tools, and the order list that it reads. */
interface RunLookup {
  order: string;
  text: string;
  isTypeSafe: boolean;
}

export interface ListRewrite {
  /** The order lists, with the names in each. */
  orders: { constant: string; tools: string[] }[];
  isTypeSafe: boolean;
}

/** Writes the edits that make order lists drive one file's lists of tools. */
export class ListRewriter {
  readonly #context: ListContext;
  readonly #orders: OrderConstants;
  readonly #helpers: HelperDeclarations;
  readonly #records = new Map<string, { name: string; statementIndex: number }>();
  readonly #arrayHelper: HelperKind;

  constructor(context: ListContext, orderings: Ordering[]) {
    this.#context = context;
    this.#orders = new OrderConstants(context.buffer, context.names, orderings);
    this.#helpers = new HelperDeclarations(context.buffer, context.names);
    const hasConditions = orderings.some(
      (one) =>
        one.form === "lookup" &&
        one.list.literal.type === "ArrayExpression" &&
        (one.list.entries.some(({ branches }) => branches) || one.pushes.some(({ condition }) => condition)),
    );
    this.#arrayHelper = hasConditions ? "sparseArray" : "array";
  }

  rewrite(ordering: Ordering): ListRewrite {
    if (ordering.form === "lookup") return this.#rewriteAsLookup(ordering);
    const { name } = this.#orders.declare(
      ordering,
      ordering.names,
      ordering.statementIndex,
      getLastEditedNode(ordering).end,
    );
    if (ordering.form === "option") for (const tools of ordering.properties) this.#addOption(tools, name);
    else sortByRank(this.#context.buffer, ordering.sort, ordering.keyPath, name);
    return {
      orders: [{ constant: name, tools: ordering.names }],
      isTypeSafe: ordering.form === "option" || !hasNamedComparator(ordering.sort),
    };
  }

  #addOption(tools: PropertyNode, order: string): void {
    const { buffer } = this.#context;
    // `planFormattingEdits` expands a one-line object afterward.
    const hasOwnLine =
      buffer.getLinePrefix(tools.start).trim() === "" || getSingleLineParent(buffer, tools.value) !== undefined;
    const separator = hasOwnLine ? `,${buffer.style.eol}` : ", ";
    const pair = [buffer.getDedentedText(tools), `toolOrder: ${order}`];
    // A comment at the end of the line is about the tools, and must stay with them.
    if (getTrailingComment(buffer.file, tools) && getCommentsAbove(buffer.file, tools).length === 0) pair.reverse();
    buffer.replace(tools, pair.join(separator));
  }

  /**
   * The statement index for a module-level record of the run's tools, if all are initialized module constants by then.
   */
  #findRecordIndex({ entries }: NamedRun, { list, statementIndex }: Lookup): number | undefined {
    const { project, moved } = this.#context;
    let minimumIndex = statementIndex;
    for (const { node } of entries) {
      const binding = resolveBinding(node);
      const init = getInitializer(binding);
      // A local whose initializer alone has moved is still out of the record's scope.
      const declared = init && moved.get(init);
      const constant = moved.get(node) ?? (declared?.isDeclaration ? declared : undefined);
      if (constant) {
        minimumIndex = Math.max(minimumIndex, constant.declaration.statementIndex);
        continue;
      }
      const purity = new PurityChecker(project, node);
      if (!binding || !isModuleLevel(binding) || purity.getSkipReason() || purity.escapeReason) return undefined;
      const own = findInsertionIndex(project, list.literal, {
        reads: purity.reads,
        modules: purity.modules,
        minimumIndex,
      });
      if (typeof own === "string") return undefined;
      minimumIndex = own;
    }
    const checked = findInsertionIndex(project, list.literal, { reads: [], modules: [], minimumIndex });
    return typeof checked === "string" ? undefined : checked;
  }

  /** `TOOL_ORDER.map((name) => TOOLS[name])`, for tools that are all module constants. */
  #mapOverRecord(
    ordering: Lookup,
    run: NamedRun,
    items: Item[],
    statementIndex: number,
    linePrefix: string,
  ): RunLookup {
    const { buffer, names } = this.#context;
    const { eol, semicolon } = buffer.style;
    const order = this.#orders.declare(ordering, run.names, statementIndex, getLastEditedNode(ordering).end);
    const key = JSON.stringify([order.name, items.map(({ text }) => buffer.stripMarkers(text))]);
    let record = this.#records.get(key);
    if (!record || hasComments(items) || record.statementIndex > statementIndex) {
      const plural = order.name.replace(/TOOL_ORDER$/, "TOOLS");
      const qualified = getEnclosingPrefixes(ordering.node, buffer.file).map((words) => toConstantName(words, "TOOLS"));
      record = { name: names.allocate([plural, `${plural}_BY_NAME`, ...qualified]), statementIndex };
      const text = printItems(buffer, items, { open: `const ${record.name} = {`, close: `}${semicolon}` });
      if (order.isNew) order.declaration.text += eol + text;
      else buffer.declare(statementIndex, getLastEditedNode(ordering).end + 0.5, text);
      this.#records.set(key, record);
    }
    return {
      order: order.name,
      text: printMapCall(buffer, order.name, `${record.name}[name]`, linePrefix),
      isTypeSafe: true,
    };
  }

  /** `inOrder(TOOL_ORDER, { … })` or `withOrder(TOOL_ORDER, { … })`, which leave the tools where they are. */
  #callHelper(ordering: Lookup, run: NamedRun, items: Item[], linePrefix: string): RunLookup {
    const { buffer, moved, types } = this.#context;
    const { literal, requests } = ordering.list;
    const isArray = literal.type === "ArrayExpression";
    const order = this.#orders.declare(
      ordering,
      run.names,
      ordering.statementIndex,
      getLastEditedNode(ordering).end,
    ).name;
    const helper = this.#helpers.declare(isArray ? this.#arrayHelper : "record", ordering.statementIndex);

    // Object literals that stay inline lose the contextual type of the list.
    const values = [...getLiteralParts(literal), ...ordering.pushes.flatMap(({ tools }) => tools)];
    const inlineValues = values.filter((part) => !moved.has(getPartValue(part)));
    const objects = inlineValues.filter((part) => part.type === "ObjectExpression");
    const losesContextualType = isArray
      ? objects.length > 0
      : skipParentWrappers(literal) === literal && inlineValues.some(hasUntypedHandler);
    const needsType = losesContextualType && buffer.style.types === "typescript";
    const hasBuiltIns = objects.some(
      (one) => findProperty(one, "type") && findProperty(one, "name") && !findProperty(one, "description"),
    );
    const type = needsType ? types.getListType(literal, requests[0], hasBuiltIns) : undefined;

    // An SDK's tool type fits object literals, but may not fit a variable or call beside them.
    const isUniform = !isArray || getElementType(literal) !== undefined || objects.length === inlineValues.length;
    const wasExpanded = isArray
      ? !buffer.isOneLine(buffer.source.slice(literal.start, literal.end))
      : isExpanded(buffer, literal);
    // An inferred element type would give each tool the others' properties as `undefined`, which a JSON type rejects.
    const typeArguments = type && isArray ? `<string, ${type}>` : "";
    const suffix = type && !isArray ? ` satisfies ${type}` : "";
    const delimiters = { open: `${helper}${typeArguments}(${order}, {`, close: `}${suffix})` };
    const text = printItems(buffer, items, { ...delimiters, linePrefix, expanded: wasExpanded && items.length > 1 });
    return { order, text, isTypeSafe: !needsType || (type !== undefined && isUniform) };
  }

  #rewriteAsLookup(ordering: Lookup): ListRewrite {
    const { project, buffer } = this.#context;
    const { list, runs, sort, pushes } = ordering;
    const { literal, entries } = list;
    const isArray = literal.type === "ArrayExpression";
    const inner = getIndentAt(buffer.source, literal.start) + buffer.style.indent;
    const ordered = new Set(runs.flatMap((run) => run.entries));
    const own = isArray
      ? convertToProperties(project, buffer, literal, entries, (entry) => ordered.has(entry))
      : getItems(buffer, literal);
    const itemsByEntry = new Map<ListEntry, Item[]>([
      ...entries.map((entry, i): [ListEntry, Item[]] => [entry, own.slice(i, i + 1)]),
      ...pushes.map((push): [ListEntry, Item[]] => [push.entry, convertPushToProperties(buffer, push, inner)]),
    ]);
    const isWhole = coversWholeList(ordering);
    const linePrefix = isWhole ? predictLinePrefix(buffer, literal) : `${inner}...`;

    const lookups = runs.map((run) => {
      const items = run.entries.flatMap((entry) => itemsByEntry.get(entry)?.splice(0) ?? []);
      const statementIndex = isArray ? this.#findRecordIndex(run, ordering) : undefined;
      const lookup =
        statementIndex === undefined
          ? this.#callHelper(ordering, run, items, linePrefix)
          : this.#mapOverRecord(ordering, run, items, statementIndex, linePrefix);
      itemsByEntry.set(run.entries[0] as ListEntry, [{ text: `...${lookup.text}` }]);
      return { ...lookup, tools: run.names };
    });

    if (sort) removeComparator(buffer, sort);
    if (isWhole) this.#replaceWhole(sort ?? literal, lookups[0]?.text ?? "");
    else {
      const delimiters = isArray
        ? { open: "[", close: "]" }
        : { open: "{", close: "}", expanded: isExpanded(buffer, literal) };
      buffer.replace(
        literal,
        printItems(buffer, [...itemsByEntry.values()].flat(), {
          ...delimiters,
          linePrefix: predictLinePrefix(buffer, literal),
        }),
      );
    }
    return {
      orders: lookups.map(({ order, tools }) => ({ constant: order, tools })),
      isTypeSafe: lookups.every(({ isTypeSafe }) => isTypeSafe) && !(sort && hasNamedComparator(sort)),
    };
  }

  /** A record keeps its `as const` or `satisfies` next to it, inside the call. */
  #replaceWhole(list: Node, call: string): void {
    const { buffer } = this.#context;
    const outer = skipParentWrappers(list);
    const casts = buffer.source.slice(list.end, outer.end);
    const keepsCasts = list.type === "ObjectExpression" && outer.start === list.start && !casts.includes(")");
    if (keepsCasts) {
      buffer.replace(outer, `${call.slice(0, -1)}${casts && buffer.getText({ start: list.end, end: outer.end })})`);
    } else buffer.replace(list, call);
  }
}
