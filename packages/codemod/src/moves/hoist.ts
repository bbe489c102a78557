import {
  findBinding,
  findReferences,
  isCall,
  isFunction,
  isReference,
  resolveBinding,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Binding, Node } from "@prompt-cache/analysis";
import { getCommentsIn, isInComment } from "../text/comments.ts";
import type { Span } from "../text/comments.ts";
import type { AttachedComments, EditBuffer } from "../text/edit-buffer.ts";
import { canReprint, getItems, printItems } from "../text/layout.ts";
import { joinWrappedLines } from "../text/line-joining.ts";
import { LOOKAROUND_LENGTH, reindent } from "../text/lines.ts";
import type { NameAllocator } from "../text/names.ts";
import { getConstAssertion } from "../text/snippets.ts";
import { findDiscriminants } from "./constant-type.ts";
import type { ConstantType } from "./constant-type.ts";
import type { Move } from "./move-analyzer.ts";

export interface Constant {
  name: string;
  readonly declaration: { statementIndex: number };
  /** Whether the declaration of a local constant moved, so that the references to that local now name this constant. */
  isDeclaration?: boolean;
}

/** Turns expressions into module constants. Identical ones share a constant. */
export class Hoister {
  readonly #buffer: EditBuffer;
  readonly #names: NameAllocator;
  readonly #hasSatisfies: () => boolean;
  readonly #byText = new Map<string, Constant>();

  constructor(buffer: EditBuffer, names: NameAllocator, hasSatisfies: () => boolean) {
    this.#buffer = buffer;
    this.#names = names;
    this.#hasSatisfies = hasSatisfies;
  }

  /** The name that a local constant has once it has moved: its own, unless that would capture another's uses. */
  rename(variable: Binding, candidates: string[]): string {
    const buffer = this.#buffer;
    const isOuter = (id: Node): boolean =>
      isReference(id) && (resolveBinding(id)?.scope ?? buffer.file.program) === buffer.file.program;
    const hasConflict =
      /^(module|exports|require|__dirname|__filename)$/.test(variable.name) ||
      findBinding(variable.name, buffer.file.program) !== undefined ||
      buffer.file.getIdentifiers(variable.name).some(isOuter);
    if (!hasConflict && this.#names.reserve(variable.name)) return variable.name;
    const name = this.#names.allocate(candidates);
    for (const id of [variable.id, ...findReferences(variable)]) buffer.renameIdentifier(id, variable.name, name);
    return name;
  }

  /** Moves a local constant's whole declaration. */
  hoistDeclaration({ variable, statementIndex }: Move, name: string): Constant {
    const buffer = this.#buffer;
    const statement = variable?.declaration.parent as Node;
    joinWrappedLines(buffer, statement);
    const text = this.#attachComments(buffer.getDedentedText(statement), buffer.detachComments(statement));
    buffer.removeStatement(statement);
    return { name, declaration: buffer.declare(statementIndex, statement.end, text), isDeclaration: true };
  }

  /** Moves an expression to a constant, and replaces it with the constant's name. */
  hoistExpression({ node, statementIndex, isExposed }: Move, candidates: string[], type: ConstantType): Constant {
    const buffer = this.#buffer;
    if (type.typing === "tags" && node.type === "ObjectExpression") {
      for (const tag of findDiscriminants(node)) {
        buffer.replace(tag, getConstAssertion(buffer.style).join(buffer.getText(tag)));
      }
    }
    joinWrappedLines(buffer, node);
    const key = JSON.stringify([
      candidates[0],
      buffer.stripMarkers(buffer.getDedentedText(node)),
      type.typing,
      type.name,
    ]);
    // Sharing must not lose a comment.
    let constant = getCommentsIn(buffer.file, node).length === 0 && !isExposed ? this.#byText.get(key) : undefined;
    if (constant) constant.declaration.statementIndex = Math.min(constant.declaration.statementIndex, statementIndex);
    else {
      const name = this.#names.allocate(candidates);
      const listItem = node.parent?.type === "Property" ? node.parent : node;
      const isListed = /^(Property|ArrayExpression|CallExpression)$/.test(node.parent?.type ?? "");
      const comments: AttachedComments = isListed
        ? buffer.detachComments(listItem, { keepsHeadings: true })
        : { above: [] };
      if (type.name && buffer.style.types === "jsdoc") comments.above.push(`/** @satisfies {${type.name}} */`);
      const text = this.#attachComments(this.#printDeclaration(name, node, type), comments);
      constant = { name, declaration: buffer.declare(statementIndex, node.end, text) };
      if (!isExposed) this.#byText.set(key, constant);
    }
    this.#replaceWithName(node, constant.name);
    return constant;
  }

  #attachComments(code: string, { above, after }: AttachedComments): string {
    return [...above, after ? `${code} ${after}` : code].join(this.#buffer.style.eol);
  }

  #printDeclaration(name: string, node: Node, { typing, name: type }: ConstantType): string {
    const buffer = this.#buffer;
    const { eol, indent, semicolon } = buffer.style;
    const [before, after] = typing === "const" ? getConstAssertion(buffer.style) : ["", ""];
    const written = buffer.style.types === "typescript" ? type : undefined;
    const annotates = written !== undefined && !this.#hasSatisfies();
    const prefix = `const ${name}${annotates ? `: ${written}` : ""} = ${before}`;
    const suffix = (written && !annotates ? ` satisfies ${written}` : after) + semicolon;
    const value = buffer.getDedentedText(node);
    if (buffer.fits(value + suffix, prefix)) return prefix + value + suffix;

    const isText = /^(Literal|BinaryExpression|ConditionalExpression)$/.test(node.type);
    const hadOwnLine = buffer.getLinePrefix(node.start).trim() === "";
    if (isText && (hadOwnLine || buffer.fits(value, buffer.getLinePrefix(node.start)))) {
      return prefix.trimEnd() + eol + indent + reindent(value, "", indent) + suffix;
    }
    const last = isCall(node) ? node.arguments.at(-1) : unwrapExpression(node);
    if (
      !buffer.isOneLine(value) ||
      last?.type !== "ObjectExpression" ||
      last.properties.length === 0 ||
      !canReprint(buffer.file, last)
    ) {
      return prefix + value + suffix;
    }
    const getTextBetween = (start: number, end: number): string => (start < end ? buffer.getText({ start, end }) : "");
    const delimiters = {
      open: `${getTextBetween(node.start, last.start)}{`,
      close: `}${getTextBetween(last.end, node.end)}`,
      expanded: true,
    };
    return prefix + printItems(buffer, getItems(buffer, last), delimiters) + suffix;
  }

  /** A name needs neither the parentheses nor the line of its own that the expression had. */
  #replaceWithName(node: Node, name: string): void {
    const { source } = this.#buffer;
    const parent = node.parent as Node;
    const from = Math.max(parent.start, node.start - LOOKAROUND_LENGTH);
    const opening = /(:|=>|\breturn)\s*(\(\s*)?$/.exec(source.slice(from, node.start));
    const closing = opening?.[2] ? /^\s*\)/.exec(source.slice(node.end, parent.end)) : [""];
    const isWholeValue = parent.type === "Property" || parent.type === "ReturnStatement" || isFunction(parent);
    const span: Span = { start: from + (opening?.index ?? 0), end: node.end + (closing?.[0]?.length ?? 0) };
    if (opening && closing && isWholeValue && !isInComment(this.#buffer.file, span.start)) {
      this.#buffer.replace(span, `${opening[1]} ${name}`);
    } else this.#buffer.replace(node, name);
  }
}
