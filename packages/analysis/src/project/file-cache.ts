import fs from "node:fs";
import { SearchableText } from "../text/searchable-text.ts";
import { SourceFile, describeSyntaxError } from "../ast/source-file.ts";
import { getChangeStamp, describeReadFailure, readText } from "./files.ts";
import type { Stamp } from "./files.ts";
import { MAX_FILE_LENGTH, TOO_LONG, getSkipReason } from "./limits.ts";

const MAX_UTF8_BYTES_PER_UNIT = 3;

/** One version of a file. */
export interface Content {
  readonly text: string | undefined;
  /** Why the file cannot be analyzed. Syntax errors and limits are recorded when it is parsed. */
  problem?: string;
  parsed?: SourceFile;
  /** The host's syntax tree of an unsaved buffer. It is too large to keep for saved files. */
  readonly tree?: object;
}

interface Entry {
  content: Content;
  stamp?: Stamp;
  /** The last snapshot in which `content` was compared with the disk. */
  validatedSnapshot: number;
}

const MISSING: Content = { text: undefined, problem: "it does not exist" };

function readContent(file: string, stats: fs.Stats): Content {
  if (!stats.isFile()) return { text: undefined, problem: "it is not a regular file" };
  if (stats.size > MAX_FILE_LENGTH * MAX_UTF8_BYTES_PER_UNIT) return { text: undefined, problem: TOO_LONG };
  const text = readText(file);
  // What a UTF-16 byte order mark decodes to.
  return text.startsWith("\uFFFD\uFFFD") ? { text: undefined, problem: "it is not UTF-8" } : { text };
}

/** Texts and syntax trees. Each file is compared with the disk once per snapshot, on its first read. */
export class FileCache {
  /** Unsaved contents, which override the disk for this snapshot. */
  readonly buffers = new Map<string, Content>();
  readonly #entries = new Map<string, Entry>();
  readonly #searchables = new Map<string, SearchableText>();
  #snapshot = 0;
  #parsedLength = 0;

  nextSnapshot(): void {
    this.#snapshot++;
    this.buffers.clear();
  }

  /** Sets the content of `file` for this snapshot, and returns whether it changed. */
  set(file: string, text: string, tree?: object): boolean {
    if (this.buffers.get(file)?.text === text) return false;
    // The disk is read only if `text` may equal the saved version, whose syntax tree can then be reused.
    const mayBeSaved = (this.#entries.get(file)?.content.text ?? text) === text;
    if (mayBeSaved && this.getSaved(file).text === text) return this.buffers.delete(file);
    this.buffers.set(file, { text, tree });
    return true;
  }

  get(file: string): Content {
    return this.buffers.get(file) ?? this.getSaved(file);
  }

  getSaved(file: string): Content {
    const entry = this.#entries.get(file);
    if (entry?.validatedSnapshot === this.#snapshot) return entry.content;
    try {
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      if (!stats) return this.#replace(file, { content: MISSING, validatedSnapshot: this.#snapshot });
      const stamp = getChangeStamp(stats);
      if (entry?.stamp === stamp) {
        entry.validatedSnapshot = this.#snapshot;
        return entry.content;
      }
      const content = readContent(file, stats);
      return this.#replace(file, {
        content: entry && content.text !== undefined && content.text === entry.content.text ? entry.content : content,
        stamp,
        validatedSnapshot: this.#snapshot,
      });
    } catch (error) {
      const content = { text: undefined, problem: describeReadFailure(error) };
      return this.#replace(file, { content, validatedSnapshot: this.#snapshot });
    }
  }

  /** `text` with its word filter. The latest version of each file is cached. */
  getSearchable(file: string, text = ""): SearchableText {
    let searchable = this.#searchables.get(file);
    if (searchable?.text !== text) this.#searchables.set(file, (searchable = new SearchableText(text)));
    return searchable;
  }

  parse(file: string, content: Content): Content {
    if (content.parsed || content.problem || content.text === undefined) return content;
    content.problem = getSkipReason(file, content.text, content.tree !== undefined);
    if (content.problem) return content;
    const parsed = (content.parsed = new SourceFile(file, content.text, content.tree));
    if (!this.buffers.has(file)) this.#parsedLength += content.text.length;
    // The parser recovers from some errors. After any other it keeps only the preceding statements.
    if (parsed.problem && (parsed.program.body.at(-1)?.end ?? 0) <= parsed.problem.offset) {
      content.problem = describeSyntaxError(parsed);
    }
    return content;
  }

  /** The total length of the saved texts whose syntax trees are cached. */
  get parsedLength(): number {
    return this.#parsedLength;
  }

  dropTrees(): void {
    for (const { content } of this.#entries.values()) {
      if (content.parsed) content.parsed = content.problem = undefined;
    }
    this.#parsedLength = 0;
  }

  #replace(file: string, entry: Entry): Content {
    const previous = this.#entries.get(file)?.content;
    if (previous?.parsed && previous !== entry.content) this.#parsedLength -= previous.parsed.text.length;
    this.#entries.set(file, entry);
    return entry.content;
  }
}
