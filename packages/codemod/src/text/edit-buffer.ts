import { walk } from "@prompt-cache/analysis";
import type { Node, SourceFile } from "@prompt-cache/analysis";
import MagicString from "magic-string";
import { getCommentsAbove, getTrailingComment, isHeading } from "./comments.ts";
import type { Span } from "./comments.ts";
import { getIndentAt, getLineStart, LOOKAROUND_LENGTH, reindent } from "./lines.ts";
import type { Style } from "./style.ts";

/** Comments that apply to the whole file, and must stay at its top. */
const FILE_COMMENT =
  /^(#!|\/\/\/|\/\*!)|@(license|file\w*|ts-(no)?check|flow|jsx\w*)\b|copyright|eslint-(disable(?!-)|env)/i;

/** The comments that go with a piece of code, at no indentation. */
export interface AttachedComments {
  above: string[];
  after?: string;
}

interface Declaration {
  statementIndex: number;
  /** Among the declarations with the same `statementIndex`, lower ranks come first. */
  rank: number;
  text: string;
}

/** An edited file, with the offset in the original text of each identifier that was not generated. */
export interface EditedText {
  text: string;
  /** Keyed by the identifier's offset in `text`. */
  originalOffsets: Map<number, number>;
}

/** The first two private-use characters that `text` does not contain. */
function findUnusedCharacters(text: string): [string, string] {
  const unused: string[] = [];
  for (let code = 0xe000; unused.length < 2; code++) {
    if (!text.includes(String.fromCharCode(code))) unused.push(String.fromCharCode(code));
  }
  return unused as [string, string];
}

/**
 * Pending range edits of one file. Inner ranges must be edited before outer ones. Until `finish`:
 * - line feeds inside strings, which are part of a request, are masked so that re-indentation skips them;
 * - each identifier is preceded by a marker with its original offset, which moves with it through every edit.
 */
export class EditBuffer {
  readonly file: SourceFile;
  readonly style: Style;
  /** The original text, with the line feeds in strings masked. */
  readonly source: string;
  readonly #mask: string;
  readonly #markerDelimiter: string;
  readonly #markerPattern: RegExp;
  readonly #edited: MagicString;
  readonly #changes: Span[] = [];
  /** The start of each run of removed lines, by its end. */
  readonly #removedFrom = new Map<number, number>();
  readonly #detached = new Set<number>();
  readonly #declarations: Declaration[] = [];

  constructor(file: SourceFile, style: Style) {
    [this.#mask, this.#markerDelimiter] = findUnusedCharacters(file.text);
    this.#markerPattern = new RegExp(`${this.#markerDelimiter}(\\d+)${this.#markerDelimiter}`, "g");
    const masked = new MagicString(file.text);
    // The key and value of a shorthand property share an offset.
    const identifierOffsets = new Set<number>();
    walk(file.program, ({ type, start, end }) => {
      if (type === "Identifier" || type === "JSXIdentifier") identifierOffsets.add(start);
      if (type !== "TemplateElement" && type !== "Literal" && type !== "JSXText") return;
      for (const { index } of file.text.slice(start, end).matchAll(/\n/g)) {
        masked.overwrite(start + index, start + index + 1, this.#mask);
      }
    });
    this.file = file;
    this.style = style;
    this.source = masked.toString();
    this.#edited = new MagicString(this.source);
    for (const offset of identifierOffsets) this.#edited.prependRight(offset, this.#createMarker(offset));
  }

  #createMarker(offset: number): string {
    return this.#markerDelimiter + offset + this.#markerDelimiter;
  }

  /** `text` as it will be printed, for comparing or measuring it. */
  stripMarkers(text: string): string {
    return text.replace(this.#markerPattern, "");
  }

  /** Renames one declaration or reference. A shorthand property keeps its key. */
  renameIdentifier(id: Node, oldName: string, newName: string): void {
    const key = id.parent?.type === "Property" && id.parent.shorthand ? `${oldName}: ` : "";
    this.replace({ start: id.start, end: id.start + oldName.length }, key + this.#createMarker(id.start) + newName);
  }

  /** The range's text with the edits made so far. */
  getText({ start, end }: Span): string {
    return this.#edited.slice(start, end);
  }

  /** Like `getText`, with the range's base indentation removed. */
  getDedentedText(node: Span): string {
    return reindent(this.getText(node), this.#getBaseIndent(node), "");
  }

  /** `text` is at no indentation, and takes that of the line on which the range starts. */
  replace(span: Span, text: string): void {
    this.#changes.push(span);
    this.#edited.overwrite(span.start, span.end, reindent(text, "", getIndentAt(this.source, span.start)));
  }

  #getBaseIndent({ start, end }: Span): string {
    const written = this.source.slice(start, end);
    // In `[{` … `}]` an object is indented by its closing brace, not by the line on which it opens.
    const closer = /^[[{]/.test(written) ? /\n([ \t]*)[\]}][^\n]*$/.exec(written) : undefined;
    return closer?.[1] ?? getIndentAt(this.source, start);
  }

  /** Whether no edit so far has changed or moved any of the range. */
  isUntouched({ start, end }: Span): boolean {
    return !this.#changes.some((change) => change.start < end && start < change.end);
  }

  isOneLine(text: string): boolean {
    return !text.includes("\n") && !text.includes(this.#mask);
  }

  /** Whether `text` is one line, and fits the file's line width after `linePrefix`. */
  fits(text: string, linePrefix = ""): boolean {
    return (
      this.isOneLine(text) && this.stripMarkers(linePrefix + text).replaceAll("\t", "  ").length <= this.style.width
    );
  }

  /** The text before `offset` on its line. */
  getLinePrefix(offset: number): string {
    return this.source.slice(getLineStart(this.source, offset), offset);
  }

  isDetached(comment: Span): boolean {
    return this.#detached.has(comment.start);
  }

  getCommentText(comment: Span): string {
    return reindent(
      this.source.slice(comment.start, comment.end).trimEnd(),
      getIndentAt(this.source, comment.start),
      "",
    );
  }

  /** Removes the comments above and after `node`, and returns them to be printed with its code. */
  detachComments(node: Span, { keepsHeadings = false } = {}): AttachedComments {
    const all = getCommentsAbove(this.file, node).filter((comment) => !this.isDetached(comment));
    const above = all.slice(all.findLastIndex((comment) => keepsHeadings && isHeading(this.file, comment)) + 1);
    const after = getTrailingComment(this.file, node);
    if (above[0]) this.#edited.remove(above[0].start, node.start);
    if (after) this.#edited.remove(this.source.slice(0, after.start).trimEnd().length, after.end);
    for (const comment of after ? [...above, after] : above) this.#detached.add(comment.start);
    return { above: above.map((comment) => this.getCommentText(comment)), after: after && this.getCommentText(after) };
  }

  /** Removes a statement, with its lines if it has them to itself. */
  removeStatement(statement: Span): void {
    this.#changes.push(statement);
    const { source } = this;
    const first = getCommentsAbove(this.file, statement)[0] ?? statement;
    const last = getTrailingComment(this.file, statement) ?? statement;
    const rest = /^[ \t]*\r?\n/.exec(source.slice(last.end, last.end + LOOKAROUND_LENGTH))?.[0];
    if (rest === undefined || this.getLinePrefix(first.start).trim()) {
      return void this.#edited.remove(statement.start, statement.end);
    }
    const start = getLineStart(source, first.start);
    let end = last.end + rest.length;
    // Also remove the blank line below, unless it still separates two groups of statements.
    const followsBlankLine = /(^|\{|\n)[ \t]*\r?\n$/.test(this.#getTextBefore(start)) || start === 0;
    if (followsBlankLine) end += /^[ \t]*\r?\n/.exec(source.slice(end, end + LOOKAROUND_LENGTH))?.[0].length ?? 0;
    this.#edited.remove(start, end);
    this.#removedFrom.set(end, start);
  }

  /** The last few lines before `offset`, without the statements that have been removed from there. */
  #getTextBefore(offset: number): string {
    let end = offset;
    while (this.#removedFrom.has(end)) end = this.#removedFrom.get(end) as number;
    return this.source.slice(Math.max(0, end - LOOKAROUND_LENGTH), end);
  }

  /** Adds a top-level declaration before the statement at index `statementIndex`. The result can be moved until the end. */
  declare(statementIndex: number, rank: number, text: string): { statementIndex: number; text: string } {
    const declaration = { statementIndex, rank, text };
    this.#declarations.push(declaration);
    return declaration;
  }

  insertAfter(offset: number, text: string): void {
    this.#edited.appendLeft(offset, text);
  }

  /** The offset at which to insert code before a top-level statement and its leading comments. */
  #getOffsetBefore(statement: Node, isFirst: boolean): number {
    const above = getCommentsAbove(this.file, statement);
    const header = isFirst
      ? above.findLastIndex(({ start, end }) => FILE_COMMENT.test(this.source.slice(start, end)))
      : -1;
    const { start } = above[header + 1] ?? statement;
    return /^[\s;]*$/.test(this.getLinePrefix(start)) ? getLineStart(this.source, start) : start;
  }

  #insert(statementIndex: number, block: string): void {
    const { eol, semicolon } = this.style;
    const statement = this.file.program.body[statementIndex];
    const offset = statement ? this.#getOffsetBefore(statement, statementIndex === 0) : this.source.length;
    const before = this.#getTextBefore(offset);
    const gap = /(^|\n[ \t]*\r?\n)$/.test(before) ? "" : before.endsWith("\n") ? eol : eol + eol;
    // Without a semicolon, a statement that opens with a bracket would continue the last new one.
    const guard =
      !semicolon && /^[([`+\-/<]/.test(this.source.charAt(offset)) && offset === statement?.start ? ";" : "";
    this.#edited.appendLeft(offset, gap + block + eol + (statement ? eol + guard : ""));
  }

  finish(): EditedText {
    const { eol } = this.style;
    const ranked = this.#declarations.toSorted((a, b) => a.rank - b.rank);
    for (const [statementIndex, block] of Map.groupBy(ranked, (declaration) => declaration.statementIndex)) {
      this.#insert(statementIndex, block.map(({ text }) => text).join(eol + eol));
    }
    const originalOffsets = new Map<number, number>();
    let removedLength = 0;
    const marked = this.#edited.toString().replaceAll(this.#mask, "\n");
    const text = marked.replace(this.#markerPattern, (marker, originalOffset: string, index: number) => {
      originalOffsets.set(index - removedLength, Number(originalOffset));
      removedLength += marker.length;
      return "";
    });
    return { text, originalOffsets };
  }
}
